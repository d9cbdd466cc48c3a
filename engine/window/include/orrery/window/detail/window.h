#pragma once

#include <orrery/core/result.h>
#include <orrery/window/device_event.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace orrery::detail {

/// What a window has been told so far. Motion and presses are running totals, so that a reader that looks seldom
/// misses none.
struct WindowState {
    enum Button : std::uint8_t { Left, Right, Middle };
    enum Key : std::uint8_t { Escape, F1, Home };

    glm::uvec2 size{0};    ///< In pixels; zero while it is minimised.
    float scale = 1;       ///< How much larger than usual text should be drawn.
    glm::vec2 pointer{-1}; ///< In pixels from the top left.
    double scrolled = 0;
    /// How often each button has gone down or up. It is down while that is odd.
    std::array<std::uint32_t, 3> button_changes{};
    std::array<std::uint32_t, 3> key_presses{};
    bool closing = false;

    bool down(Button button) const { return button_changes[button] % 2 == 1; }

    /// Adds an event to the totals, if it is of a kind that they count.
    void count(const DeviceEvent& event);
};

enum class PointerShape : std::uint8_t { Arrow, Text, Hand, LeftRight, UpDown };

/// A window to present to with Vulkan. Make, use and destroy it on the program's main thread, except as stated.
class Window {
public:
    /// Whether this build has windows, and the environment names a display.
    static bool available();

    /// The size is in points, which a display of high density scales. `vulkan` is the loader's `vkGetInstanceProcAddr`.
    static Result<std::unique_ptr<Window>> open(const std::string& title, glm::uvec2 size, void (*vulkan)());
    ~Window();

    /// Handles events, after waiting at most this long for one, and then looks at the gamepads.
    void wait(double seconds);

    /// Appends what the devices have done since the last call, in order. Keys do not repeat.
    void take_events(std::vector<DeviceEvent>& events);

    /// Hides the pointer and keeps it in the window, so that its motion has no bounds.
    void capture_pointer(bool captured);

    void set_pointer_shape(PointerShape shape);
    void set_title(const std::string& title);

    /// Takes back `WindowState::closing`, so that the user can be asked first.
    void stay_open();

    /// UTF-8. Empty if the clipboard holds no text.
    std::string clipboard() const;
    void set_clipboard(const std::string& text);

    /// The Latin letter that the user's layout has on a key, for shortcuts such as Ctrl+Z; or else the key itself.
    KeyCode letter_on(KeyCode key) const;

    /// From any thread.
    WindowState state() const;

    /// The instance extensions that a surface needs; none if there is no Vulkan.
    std::vector<std::string> vulkan_extensions() const;
    /// Takes a `VkInstance` and gives a `VkSurfaceKHR`, which must be destroyed before the window. From any thread.
    Result<std::uint64_t> create_surface(void* instance) const;

private:
    struct Native;

    explicit Window(std::unique_ptr<Native> native);

    std::unique_ptr<Native> native_;
};

} // namespace orrery::detail
