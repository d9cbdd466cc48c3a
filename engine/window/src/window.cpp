#include <orrery/window/window.h>

#ifdef ORRERY_WITH_WINDOW

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>
// After Vulkan, or it declares no surfaces.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <cstdlib>
#include <mutex>

namespace orrery {
namespace {

Error failure(const std::string& what) {
    const char* reason = nullptr;
    glfwGetError(&reason);
    return {what + ": " + (reason ? reason : "GLFW gives no reason")};
}

[[maybe_unused]] bool named(const char* variable) {
    const char* const value = std::getenv(variable); // NOLINT(concurrency-mt-unsafe)
    return value && *value != 0;
}

/// GLFW is started for the first window of the process, and stopped after the last. All of them are the main thread's.
std::shared_ptr<void> start_glfw(void (*vulkan)()) {
    static std::weak_ptr<void> running;
    if (std::shared_ptr<void> library = running.lock()) return library;
#ifdef __linux__
    // Left to choose, it tries Wayland first, whose library complains on standard error.
    glfwInitHint(GLFW_PLATFORM, named("WAYLAND_DISPLAY") ? GLFW_ANY_PLATFORM : GLFW_PLATFORM_X11);
#endif
    glfwInitVulkanLoader(reinterpret_cast<PFN_vkGetInstanceProcAddr>(vulkan));
    if (glfwInit() != GLFW_TRUE) return nullptr;
    std::shared_ptr<void> library(&running, [](void*) { glfwTerminate(); });
    running = library;
    return library;
}

} // namespace

struct Window::Native {
    ~Native() {
        if (handle) glfwDestroyWindow(handle);
    }

    template <class Change>
    static void update(GLFWwindow* window, Change change) {
        Native& native = *static_cast<Native*>(glfwGetWindowUserPointer(window));
        const std::scoped_lock lock(native.mutex);
        change(native.state);
    }

    void listen() const {
        glfwSetScrollCallback(handle, [](GLFWwindow* window, double, double amount) {
            update(window, [&](WindowState& now) { now.scrolled += amount; });
        });
        glfwSetCursorPosCallback(handle, [](GLFWwindow* window, double x, double y) {
            // Where a point is not a pixel, as on Wayland, the pointer comes in points.
            glm::ivec2 points;
            glm::ivec2 pixels;
            glfwGetWindowSize(window, &points.x, &points.y);
            glfwGetFramebufferSize(window, &pixels.x, &pixels.y);
            const double ratio = points.x > 0 ? static_cast<double>(pixels.x) / points.x : 1;
            update(window, [&](WindowState& now) { now.pointer = glm::dvec2(x, y) * ratio; });
        });
        glfwSetMouseButtonCallback(handle, [](GLFWwindow* window, int button, int action, int) {
            if (button > WindowState::Middle) return;
            update(window, [&](WindowState& now) {
                if (now.down(static_cast<WindowState::Button>(button)) != (action == GLFW_PRESS))
                    ++now.button_changes[button];
            });
        });
        glfwSetKeyCallback(handle, [](GLFWwindow* window, int key, int, int action, int) {
            constexpr std::array keys{GLFW_KEY_ESCAPE, GLFW_KEY_F1, GLFW_KEY_HOME};
            for (std::size_t index = 0; index < keys.size(); ++index) {
                if (key == keys[index] && action == GLFW_PRESS)
                    update(window, [&](WindowState& now) { ++now.key_presses[index]; });
            }
        });
    }

    void measure() const {
        glm::ivec2 pixels{0};
        float scale = 1;
        if (glfwGetWindowAttrib(handle, GLFW_ICONIFIED) == GLFW_FALSE)
            glfwGetFramebufferSize(handle, &pixels.x, &pixels.y);
        glfwGetWindowContentScale(handle, &scale, nullptr);
        const bool closing = glfwWindowShouldClose(handle) != GLFW_FALSE;
        update(handle, [&](WindowState& now) { now.size = pixels, now.scale = scale, now.closing = closing; });
    }

    std::shared_ptr<void> library;
    GLFWwindow* handle = nullptr;
    std::mutex mutex;
    WindowState state;
};

bool Window::available() {
#ifdef __linux__
    return named("DISPLAY") || named("WAYLAND_DISPLAY");
#else
    return true;
#endif
}

Result<std::unique_ptr<Window>> Window::open(const std::string& title, glm::uvec2 size, void (*vulkan)()) {
    auto native = std::make_unique<Native>();
    native->library = start_glfw(vulkan);
    if (!native->library) return failure("the display cannot be opened");
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    native->handle =
        glfwCreateWindow(static_cast<int>(size.x), static_cast<int>(size.y), title.c_str(), nullptr, nullptr);
    if (!native->handle) return failure("the window cannot be opened");
    glfwSetWindowUserPointer(native->handle, native.get());
    native->listen();
    native->measure();
    return std::unique_ptr<Window>(new Window(std::move(native)));
}

void Window::wait(double seconds) {
    seconds > 0 ? glfwWaitEventsTimeout(seconds) : glfwPollEvents();
    native_->measure();
}

WindowState Window::state() const {
    const std::scoped_lock lock(native_->mutex);
    return native_->state;
}

std::vector<std::string> Window::vulkan_extensions() const {
    std::uint32_t count = 0;
    const char** const names = glfwGetRequiredInstanceExtensions(&count);
    return {names, names + count};
}

Result<std::uint64_t> Window::create_surface(void* instance) const {
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    if (glfwCreateWindowSurface(static_cast<VkInstance>(instance), native_->handle, nullptr, &surface) != VK_SUCCESS)
        return failure("Vulkan cannot present to the window");
    return reinterpret_cast<std::uint64_t>(surface);
}

#else

namespace orrery {

struct Window::Native {};

bool Window::available() {
    return false;
}

Result<std::unique_ptr<Window>> Window::open(const std::string& /*title*/, glm::uvec2 /*size*/, void (* /*vulkan*/)()) {
    return Error{"this build has no windows; configure it with ORRERY_WITH_WINDOW"};
}

// No window exists to call these on.
void Window::wait(double /*seconds*/) {}
WindowState Window::state() const {
    return {};
}
std::vector<std::string> Window::vulkan_extensions() const {
    return {};
}
Result<std::uint64_t> Window::create_surface(void* /*instance*/) const {
    return Error{"this build has no windows"};
}

#endif

Window::Window(std::unique_ptr<Native> native) : native_(std::move(native)) {}

Window::~Window() = default;

} // namespace orrery
