#pragma once

#include <orrery/input/binding.h>

#include <bitset>
#include <optional>

namespace orrery::detail {

bool is_finite(glm::vec2 value);

/// What the devices hold now, and which player has which gamepad.
class Devices {
public:
    /// False if the event is malformed or repeats what is known.
    bool apply(const DeviceEvent& event);

    /// Before its scale. Zero for motion and the wheel, which have no position.
    glm::vec2 read(const InputBinding& binding, std::uint8_t player) const;

    std::optional<std::uint8_t> gamepad_of(std::uint8_t player) const;
    void swap_gamepads(std::uint8_t player, std::uint8_t other);

private:
    struct Gamepad {
        std::optional<std::uint8_t> id; // Empty while the player has none.
        std::bitset<static_cast<std::size_t>(GamepadButton::Left) + 1> buttons;
        std::array<glm::vec2, 4> axes{};
    };

    bool apply_to_gamepad(const DeviceEvent& event);
    bool down(DeviceButton button, const Gamepad& gamepad) const;

    std::bitset<static_cast<std::size_t>(KeyCode::International2) + 1> keys_;
    std::bitset<static_cast<std::size_t>(MouseButton::Forward) + 1> mouse_;
    std::array<Gamepad, DeviceEvent::max_gamepads> gamepads_; // By player.
    glm::vec2 pointer_{0};
    bool focused_ = true;
};

} // namespace orrery::detail
