#include <orrery/window/detail/window.h>

#ifdef ORRERY_WITH_WINDOW

#include "gamepad.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>
// After Vulkan, or it declares no surfaces.
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <cstdlib>
#include <mutex>
#include <utility>

namespace orrery::detail {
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

std::optional<KeyCode> key_code(int key) {
    // Stretches in which both count alike.
    struct Run {
        int first;
        int last;
        KeyCode code;
    };
    static constexpr std::array<Run, 15> runs{{
        {GLFW_KEY_A, GLFW_KEY_Z, KeyCode::A},
        {GLFW_KEY_0, GLFW_KEY_9, KeyCode::Digit0},
        {GLFW_KEY_F1, GLFW_KEY_F24, KeyCode::F1},
        {GLFW_KEY_KP_0, GLFW_KEY_KP_EQUAL, KeyCode::Numpad0},
        {GLFW_KEY_ESCAPE, GLFW_KEY_END, KeyCode::Escape},
        {GLFW_KEY_CAPS_LOCK, GLFW_KEY_PAUSE, KeyCode::CapsLock},
        {GLFW_KEY_LEFT_SHIFT, GLFW_KEY_MENU, KeyCode::LeftShift},
        {GLFW_KEY_SPACE, GLFW_KEY_SPACE, KeyCode::Space},
        {GLFW_KEY_APOSTROPHE, GLFW_KEY_APOSTROPHE, KeyCode::Apostrophe},
        {GLFW_KEY_COMMA, GLFW_KEY_SLASH, KeyCode::Comma},
        {GLFW_KEY_SEMICOLON, GLFW_KEY_SEMICOLON, KeyCode::Semicolon},
        {GLFW_KEY_EQUAL, GLFW_KEY_EQUAL, KeyCode::Equal},
        {GLFW_KEY_LEFT_BRACKET, GLFW_KEY_RIGHT_BRACKET, KeyCode::LeftBracket},
        {GLFW_KEY_GRAVE_ACCENT, GLFW_KEY_GRAVE_ACCENT, KeyCode::Grave},
        {GLFW_KEY_WORLD_1, GLFW_KEY_WORLD_2, KeyCode::International1},
    }};
    for (const Run& run : runs) {
        if (key >= run.first && key <= run.last)
            return static_cast<KeyCode>(static_cast<int>(run.code) + key - run.first);
    }
    return std::nullopt;
}

static_assert(GLFW_JOYSTICK_LAST + 1 == DeviceEvent::max_gamepads);
static_assert(GLFW_GAMEPAD_BUTTON_DPAD_LEFT == static_cast<int>(GamepadButton::Left));

/// Empty for a joystick that is absent, or whose layout GLFW does not know.
std::optional<GamepadReading> read_gamepad(int joystick) {
    GLFWgamepadstate state;
    if (glfwGetGamepadState(joystick, &state) != GLFW_TRUE) return std::nullopt;
    return GamepadReading{std::to_array(state.buttons), std::to_array(state.axes)};
}

} // namespace

struct Window::Native {
    ~Native() {
        if (handle) glfwDestroyWindow(handle);
        if (cursor) glfwDestroyCursor(cursor);
    }

    static Native& of(GLFWwindow* window) { return *static_cast<Native*>(glfwGetWindowUserPointer(window)); }

    void add(const DeviceEvent& event) {
        events.push_back(event);
        const std::scoped_lock lock(mutex);
        state.count(event);
    }

    // Where a point is not a pixel, as on Wayland, the pointer comes in points.
    void move_pointer(glm::dvec2 to) {
        glm::ivec2 points;
        glfwGetWindowSize(handle, &points.x, &points.y);
        const glm::dvec2 from = std::exchange(pointer, to).value_or(to);
        if (points.x > 0 && points.y > 0) add(DeviceEvent::pointer(to / glm::dvec2(points), to - from));
    }

    void listen() const {
        glfwSetScrollCallback(handle, [](GLFWwindow* window, double, double amount) {
            if (amount != 0) of(window).add(DeviceEvent::wheel(static_cast<float>(amount)));
        });
        glfwSetCursorPosCallback(handle,
                                 [](GLFWwindow* window, double x, double y) { of(window).move_pointer({x, y}); });
        // The way that it went outside the window is not motion.
        glfwSetCursorEnterCallback(handle, [](GLFWwindow* window, int) { of(window).pointer.reset(); });
        glfwSetMouseButtonCallback(handle, [](GLFWwindow* window, int button, int action, int) {
            if (button <= static_cast<int>(MouseButton::Forward))
                of(window).add(DeviceEvent::button(static_cast<MouseButton>(button), action == GLFW_PRESS));
        });
        glfwSetKeyCallback(handle, [](GLFWwindow* window, int key, int, int action, int) {
            if (const std::optional<KeyCode> code = key_code(key); code && action != GLFW_REPEAT)
                of(window).add(DeviceEvent::button(*code, action == GLFW_PRESS));
        });
        glfwSetCharCallback(handle,
                            [](GLFWwindow* window, unsigned typed) { of(window).add(DeviceEvent::text(typed)); });
        glfwSetWindowFocusCallback(
            handle, [](GLFWwindow* window, int gained) { of(window).add(DeviceEvent::focus(gained != GLFW_FALSE)); });
    }

    void measure() {
        glm::ivec2 pixels{0};
        float scale = 1;
        if (glfwGetWindowAttrib(handle, GLFW_ICONIFIED) == GLFW_FALSE)
            glfwGetFramebufferSize(handle, &pixels.x, &pixels.y);
        glfwGetWindowContentScale(handle, &scale, nullptr);
        const bool closing = glfwWindowShouldClose(handle) != GLFW_FALSE;
        const std::scoped_lock lock(mutex);
        state.size = pixels;
        state.scale = scale;
        state.closing = closing;
    }

    std::shared_ptr<void> library;
    GLFWwindow* handle = nullptr;
    std::vector<DeviceEvent> events;
    std::array<std::optional<GamepadReading>, DeviceEvent::max_gamepads> gamepads;
    std::optional<glm::dvec2> pointer;
    bool captured = false;
    PointerShape shape = PointerShape::Arrow;
    GLFWcursor* cursor = nullptr;
    std::mutex mutex; // Guards the state.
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
    for (std::uint8_t gamepad = 0; gamepad < DeviceEvent::max_gamepads; ++gamepad) {
        const std::optional<GamepadReading> now = read_gamepad(gamepad);
        report_changes(gamepad, std::exchange(native_->gamepads[gamepad], now), now, native_->events);
    }
}

void Window::take_events(std::vector<DeviceEvent>& events) {
    events.insert(events.end(), native_->events.begin(), native_->events.end());
    native_->events.clear();
}

void Window::capture_pointer(bool captured) {
    if (std::exchange(native_->captured, captured) == captured) return;
    glfwSetInputMode(native_->handle, GLFW_CURSOR, captured ? GLFW_CURSOR_DISABLED : GLFW_CURSOR_NORMAL);
    native_->pointer.reset();
}

void Window::set_pointer_shape(PointerShape shape) {
    if (std::exchange(native_->shape, shape) == shape) return;
    constexpr std::array shapes{GLFW_ARROW_CURSOR, GLFW_IBEAM_CURSOR, GLFW_POINTING_HAND_CURSOR, GLFW_RESIZE_EW_CURSOR,
                                GLFW_RESIZE_NS_CURSOR};
    GLFWcursor* const old = std::exchange(native_->cursor, glfwCreateStandardCursor(shapes[static_cast<int>(shape)]));
    glfwSetCursor(native_->handle, native_->cursor);
    if (old) glfwDestroyCursor(old);
}

void Window::set_title(const std::string& title) {
    glfwSetWindowTitle(native_->handle, title.c_str());
}

void Window::stay_open() {
    glfwSetWindowShouldClose(native_->handle, GLFW_FALSE);
    native_->measure();
}

std::string Window::clipboard() const {
    const char* const text = glfwGetClipboardString(native_->handle);
    return text ? text : "";
}

void Window::set_clipboard(const std::string& text) {
    glfwSetClipboardString(native_->handle, text.c_str());
}

KeyCode Window::letter_on(KeyCode key) const {
    for (int native = GLFW_KEY_APOSTROPHE; native <= GLFW_KEY_RIGHT_BRACKET; ++native) {
        const char* const name = key_code(native) == key ? glfwGetKeyName(native, 0) : nullptr;
        if (name && name[0] >= 'a' && name[0] <= 'z') return static_cast<KeyCode>(name[0] - 'a');
    }
    return key;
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

namespace orrery::detail {

struct Window::Native {};

bool Window::available() {
    return false;
}

Result<std::unique_ptr<Window>> Window::open(const std::string& /*title*/, glm::uvec2 /*size*/, void (* /*vulkan*/)()) {
    return Error{"this build has no windows; configure it with ORRERY_WITH_WINDOW"};
}

// No window exists to call these on.
void Window::wait(double /*seconds*/) {}
void Window::take_events(std::vector<DeviceEvent>& /*events*/) {}
void Window::capture_pointer(bool /*captured*/) {}
void Window::set_pointer_shape(PointerShape /*shape*/) {}
void Window::set_title(const std::string& /*title*/) {}
void Window::stay_open() {}
std::string Window::clipboard() const {
    return {};
}
void Window::set_clipboard(const std::string& /*text*/) {}
KeyCode Window::letter_on(KeyCode key) const {
    return key;
}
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

void WindowState::count(const DeviceEvent& event) {
    using Kind = DeviceEvent::Kind;
    constexpr std::array keys{KeyCode::Escape, KeyCode::F1, KeyCode::Home};
    if (event.kind == Kind::Pointer) pointer = event.value * glm::vec2(size);
    if (event.kind == Kind::Wheel) scrolled += event.value.x;
    if (event.kind == Kind::Mouse && event.code <= Middle && down(static_cast<Button>(event.code)) != event.on)
        ++button_changes[event.code];
    for (std::size_t index = 0; index < keys.size(); ++index) {
        if (event == DeviceEvent::button(keys[index], true)) ++key_presses[index];
    }
}

Window::Window(std::unique_ptr<Native> native) : native_(std::move(native)) {}

Window::~Window() = default;

} // namespace orrery::detail
