#include "devices.h"

#include <orrery/core/assert.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace orrery {

InputBinding InputBinding::axis(DeviceButton negative, DeviceButton positive) {
    InputBinding binding(negative);
    binding.kind = Kind::TwoButtons;
    binding.buttons[1] = positive;
    return binding;
}

InputBinding InputBinding::vector(DeviceButton up, DeviceButton left, DeviceButton down, DeviceButton right) {
    InputBinding binding(up);
    binding.kind = Kind::FourButtons;
    binding.buttons = {up, left, down, right};
    return binding;
}

InputBinding InputBinding::scaled(glm::vec2 factors) const {
    InputBinding binding = *this;
    binding.scale *= factors;
    return binding;
}

InputBinding InputBinding::with_dead_zone(float radius) const {
    InputBinding binding = *this;
    binding.dead_zone = radius;
    return binding;
}

namespace detail {
namespace {

template <std::size_t Count>
bool change(std::bitset<Count>& buttons, const DeviceEvent& event) {
    if (event.code >= Count || buttons[event.code] == event.on) return false;
    buttons[event.code] = event.on;
    return true;
}

template <std::size_t Count, class Code>
bool is_set(const std::bitset<Count>& buttons, const Code* code) {
    return code && static_cast<std::size_t>(*code) < Count && buttons[static_cast<std::size_t>(*code)];
}

// By length, not axis by axis, so that a stick keeps its direction.
glm::vec2 beyond_dead_zone(glm::vec2 value, float radius) {
    const float length = glm::length(value);
    return length > radius ? value / length * ((std::min(length, 1.0F) - radius) / (1 - radius)) : glm::vec2(0);
}

} // namespace

bool is_finite(glm::vec2 value) {
    return std::isfinite(value.x) && std::isfinite(value.y);
}

bool Devices::apply(const DeviceEvent& event) {
    if (!is_finite(event.value) || !is_finite(event.motion)) return false;
    using enum DeviceEvent::Kind;
    switch (event.kind) {
    case Key: return change(keys_, event);
    case Mouse: return change(mouse_, event);
    case Pointer: pointer_ = glm::clamp(event.value, 0.0F, 1.0F); return true;
    case Wheel: return true;
    case Text: return false;
    case Focus:
        // Their releases will go to another window. Gamepads go on reporting.
        if (!event.on) keys_.reset(), mouse_.reset();
        focused_ = event.on;
        return true;
    default: return event.gamepad < DeviceEvent::max_gamepads && apply_to_gamepad(event);
    }
}

bool Devices::apply_to_gamepad(const DeviceEvent& event) {
    using Kind = DeviceEvent::Kind;
    auto gamepad = std::ranges::find(gamepads_, std::optional(event.gamepad), &Gamepad::id);
    if (event.kind == Kind::Plug && !event.on) {
        if (gamepad != gamepads_.end()) *gamepad = {};
        return true;
    }
    // There are as many places as ids.
    if (gamepad == gamepads_.end()) gamepad = std::ranges::find_if(gamepads_, [](const Gamepad& it) { return !it.id; });
    gamepad->id = event.gamepad;
    if (event.kind == Kind::Gamepad) return change(gamepad->buttons, event);
    if (event.kind != Kind::Axis || event.code >= gamepad->axes.size()) return false;
    gamepad->axes[event.code] = glm::clamp(event.value, -1.0F, 1.0F);
    return true;
}

bool Devices::down(DeviceButton button, const Gamepad& gamepad) const {
    return is_set(keys_, std::get_if<KeyCode>(&button)) || is_set(mouse_, std::get_if<MouseButton>(&button)) ||
           is_set(gamepad.buttons, std::get_if<GamepadButton>(&button));
}

glm::vec2 Devices::read(const InputBinding& binding, std::uint8_t player) const {
    const Gamepad gamepad = focused_ && player < gamepads_.size() ? gamepads_[player] : Gamepad{};
    const auto button = [&](std::size_t index) { return down(binding.buttons[index], gamepad) ? 1.0F : 0.0F; };
    using Kind = InputBinding::Kind;
    switch (binding.kind) {
    case Kind::Button: return {button(0), 0};
    case Kind::TwoButtons: return {button(1) - button(0), 0};
    case Kind::FourButtons: return beyond_dead_zone({button(3) - button(1), button(0) - button(2)}, 0);
    case Kind::Gamepad:
        return beyond_dead_zone(gamepad.axes[static_cast<std::size_t>(binding.gamepad_axis)], binding.dead_zone);
    default: return binding.mouse_axis == MouseAxis::Pointer ? pointer_ : glm::vec2(0);
    }
}

std::optional<std::uint8_t> Devices::gamepad_of(std::uint8_t player) const {
    return player < gamepads_.size() ? gamepads_[player].id : std::nullopt;
}

void Devices::swap_gamepads(std::uint8_t player, std::uint8_t other) {
    ORRERY_CHECK(std::max(player, other) < gamepads_.size(), "only players 0 to 15 can have a gamepad");
    std::swap(gamepads_[player], gamepads_[other]);
}

} // namespace detail
} // namespace orrery
