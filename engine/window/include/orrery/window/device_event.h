#pragma once

// What keyboards, mice and gamepads report. Games may store these numbers, so new names go at the end.

#include <glm/vec2.hpp>

#include <cstdint>

namespace orrery {

// clang-format off
/// A key by its position, named for what a US keyboard has there: `W` is above `S` on every layout.
enum class KeyCode : std::uint8_t {
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
    F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12, F13, F14, F15, F16, F17, F18, F19, F20, F21, F22, F23, F24,
    Numpad0, Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7, Numpad8, Numpad9,
    NumpadDecimal, NumpadDivide, NumpadMultiply, NumpadSubtract, NumpadAdd, NumpadEnter, NumpadEqual,
    Escape, Enter, Tab, Backspace, Insert, Delete, Right, Left, Down, Up, PageUp, PageDown, Home, End,
    CapsLock, ScrollLock, NumLock, PrintScreen, Pause,
    LeftShift, LeftControl, LeftAlt, LeftSuper, RightShift, RightControl, RightAlt, RightSuper, Menu,
    Space, Apostrophe, Comma, Minus, Period, Slash, Semicolon, Equal, LeftBracket, Backslash, RightBracket, Grave,
    International1, International2,
};

enum class MouseButton : std::uint8_t { Left, Right, Middle, Back, Forward };

/// By position too: `South` is A on an Xbox pad, and the cross on a PlayStation's.
enum class GamepadButton : std::uint8_t {
    South, East, West, North, LeftBumper, RightBumper, Back, Start, Guide, LeftStick, RightStick,
    Up, Right, Down, Left,
};
// clang-format on

/// A stick goes from -1 to 1, with x to the right and y up. A trigger goes from 0 to 1, in x.
enum class GamepadAxis : std::uint8_t { LeftStick, RightStick, LeftTrigger, RightTrigger };

/// One thing that a device did. A window makes them, and so may a test.
struct DeviceEvent {
    enum class Kind : std::uint8_t { Key, Mouse, Pointer, Wheel, Focus, Gamepad, Axis, Plug, Text };

    static constexpr std::uint8_t max_gamepads = 16;

    static DeviceEvent button(KeyCode key, bool down) { return {Kind::Key, static_cast<std::uint8_t>(key), down}; }
    static DeviceEvent button(MouseButton button, bool down) {
        return {Kind::Mouse, static_cast<std::uint8_t>(button), down};
    }
    static DeviceEvent button(GamepadButton button, bool down, std::uint8_t gamepad = 0) {
        return {Kind::Gamepad, static_cast<std::uint8_t>(button), down, gamepad};
    }
    static DeviceEvent axis(GamepadAxis axis, glm::vec2 value, std::uint8_t gamepad = 0) {
        return {Kind::Axis, static_cast<std::uint8_t>(axis), false, gamepad, value};
    }
    /// `position` goes from (0, 0) at the window's top left to (1, 1). `motion` is in points, with y down.
    static DeviceEvent pointer(glm::vec2 position, glm::vec2 motion) {
        return {.kind = Kind::Pointer, .value = position, .motion = motion};
    }
    /// In notches, positive away from the user.
    static DeviceEvent wheel(float notches) { return {.kind = Kind::Wheel, .value = {notches, 0}}; }
    static DeviceEvent focus(bool gained) { return {.kind = Kind::Focus, .on = gained}; }
    static DeviceEvent plug(std::uint8_t gamepad, bool in) {
        return {.kind = Kind::Plug, .on = in, .gamepad = gamepad};
    }

    /// A character that was typed, by the keyboard's layout or an input method. It repeats while its key is held.
    static DeviceEvent text(char32_t typed) { return {.kind = Kind::Text, .character = typed}; }

    Kind kind = Kind::Key;
    std::uint8_t code = 0; ///< Of the key, button or axis.
    bool on = false;       ///< Down, focused or plugged in.
    std::uint8_t gamepad = 0;
    glm::vec2 value{0};
    glm::vec2 motion{0};
    char32_t character = 0;

    friend bool operator==(const DeviceEvent&, const DeviceEvent&) = default;
};

} // namespace orrery
