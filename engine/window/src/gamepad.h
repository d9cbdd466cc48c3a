#pragma once

#include <orrery/window/device_event.h>

#include <array>
#include <optional>
#include <vector>

namespace orrery::detail {

/// A gamepad as GLFW gives it.
struct GamepadReading {
    std::array<unsigned char, 15> buttons{}; ///< In the order of `GamepadButton`.
    /// The x and y of each stick, with y down, and then the triggers, which go from -1 to 1.
    std::array<float, 6> axes{0, 0, 0, 0, -1, -1};

    glm::vec2 value(GamepadAxis axis) const {
        const auto index = static_cast<std::size_t>(axis);
        return index < 2 ? glm::vec2(axes[2 * index], -axes[2 * index + 1]) : glm::vec2((axes[index + 2] + 1) / 2, 0);
    }
};

/// Appends the events that lead from one reading to the next. An empty one is of a gamepad that is not plugged in.
inline void report_changes(std::uint8_t gamepad, const std::optional<GamepadReading>& before,
                           const std::optional<GamepadReading>& now, std::vector<DeviceEvent>& events) {
    if (before.has_value() != now.has_value()) events.push_back(DeviceEvent::plug(gamepad, now.has_value()));
    if (!now) return;
    const GamepadReading old = before.value_or(GamepadReading{});
    for (std::size_t button = 0; button < old.buttons.size(); ++button) {
        if (now->buttons[button] != old.buttons[button])
            events.push_back(
                DeviceEvent::button(static_cast<GamepadButton>(button), now->buttons[button] != 0, gamepad));
    }
    using enum GamepadAxis;
    for (const GamepadAxis axis : {LeftStick, RightStick, LeftTrigger, RightTrigger}) {
        if (now->value(axis) != old.value(axis)) events.push_back(DeviceEvent::axis(axis, now->value(axis), gamepad));
    }
}

} // namespace orrery::detail
