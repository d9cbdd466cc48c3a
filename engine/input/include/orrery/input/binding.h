#pragma once

#include <orrery/window/device_event.h>

#include <array>
#include <variant>

namespace orrery {

/// Anything that is either down or up.
using DeviceButton = std::variant<KeyCode, MouseButton, GamepadButton>;

enum class MouseAxis : std::uint8_t {
    Pointer,   ///< A vector from (0, 0) at the window's top left to (1, 1). It is never held.
    Motion,    ///< A vector: the points moved since the last tick, with y down. It is never held.
    Wheel,     ///< An axis: the notches turned away from the user since the last tick. It is never held.
    WheelUp,   ///< A button that each notch presses once.
    WheelDown, ///< Likewise.
};

/// One way to work an action. A key, a button or an axis converts to one.
struct InputBinding {
    enum class Kind : std::uint8_t { Button, TwoButtons, FourButtons, Gamepad, Mouse };

    InputBinding(DeviceButton button) : buttons{button} {}
    InputBinding(KeyCode key) : buttons{key} {}
    InputBinding(MouseButton button) : buttons{button} {}
    InputBinding(GamepadButton button) : buttons{button} {}
    InputBinding(GamepadAxis axis) : kind(Kind::Gamepad), gamepad_axis(axis) {}
    InputBinding(MouseAxis axis) : kind(Kind::Mouse), mouse_axis(axis) {}

    /// Two buttons as an axis. Together they cancel.
    static InputBinding axis(DeviceButton negative, DeviceButton positive);
    /// Four buttons as a vector, in the order of WASD. A diagonal has length 1 too.
    static InputBinding vector(DeviceButton up, DeviceButton left, DeviceButton down, DeviceButton right);
    static InputBinding wasd() { return vector(KeyCode::W, KeyCode::A, KeyCode::S, KeyCode::D); }
    static InputBinding arrows() { return vector(KeyCode::Up, KeyCode::Left, KeyCode::Down, KeyCode::Right); }
    static InputBinding dpad() {
        return vector(GamepadButton::Up, GamepadButton::Left, GamepadButton::Down, GamepadButton::Right);
    }

    /// Multiplies the value: for sensitivity, or to invert an axis.
    [[nodiscard]] InputBinding scaled(glm::vec2 factors) const;
    /// A stick or trigger gives 0 within this radius, and rises evenly from there to 1.
    [[nodiscard]] InputBinding with_dead_zone(float radius) const;

    Kind kind = Kind::Button;
    std::array<DeviceButton, 4> buttons{};
    GamepadAxis gamepad_axis{};
    MouseAxis mouse_axis{};
    glm::vec2 scale{1};
    float dead_zone = 0.15F;

    friend bool operator==(const InputBinding&, const InputBinding&) = default;
};

} // namespace orrery
