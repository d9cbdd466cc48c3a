#pragma once

// The simulation's side of input. `Controls` is the devices' side.

#include <orrery/core/hash.h>

#include <glm/vec2.hpp>

#include <vector>

namespace orrery {

struct Plugin;

/// Something that a player can do: `constexpr InputAction jump{"jump"}`. Saves and recordings know it by its name's
/// hash.
struct InputAction {
    constexpr InputAction() = default;
    constexpr explicit InputAction(std::string_view name) : id(hash_name(name)) {}

    /// The same action of another player. The first is 0.
    [[nodiscard]] constexpr InputAction for_player(std::uint8_t number) const {
        InputAction action = *this;
        action.player = number;
        return action;
    }

    std::uint64_t id = 0;
    std::uint8_t player = 0;

    friend constexpr auto operator<=>(const InputAction&, const InputAction&) = default;
};

/// The event by which an action reaches the simulation. A system that skips ticks reads these to miss no press.
struct ActionChanged {
    InputAction action;
    glm::vec2 value{0};
    bool held = false;
    bool pressed = false;
};

/// A resource: the actions in this tick. It is up to date before any task or system of the tick runs.
class Input {
public:
    /// True in exactly one tick for each press. The action is held in that tick, however short the press was.
    bool pressed(InputAction action) const { return find(action).pressed; }
    /// True in the tick that ends a hold. The next press may come in the same tick.
    bool released(InputAction action) const { return find(action).released; }
    bool held(InputAction action) const { return find(action).held; }

    /// 1 for a button that is down, from 0 to 1 for a trigger, and the x of a vector.
    float axis(InputAction action) const { return find(action).value.x; }
    /// From keys or a stick: x to the right and y up, and no longer than 1.
    glm::vec2 vector(InputAction action) const { return find(action).value; }

private:
    friend class Controls;
    friend Plugin input_plugin();

    struct Entry {
        InputAction action;
        glm::vec2 value{0};
        bool held = false;
        bool pressed = false;
        bool released = false;
    };

    Entry find(InputAction action) const;
    void forget_edges();
    void apply(const ActionChanged& change);

    std::vector<Entry> entries_; // In order of action, and none at rest, so that the hash does not depend on the past.
};

/// Adds `Input`, and keeps it up to date with the `ActionChanged` events. `Controls` installs it.
[[nodiscard]] Plugin input_plugin();

} // namespace orrery
