#pragma once

#include <glm/vec3.hpp>

#include <array>
#include <cstdint>

namespace orrery {

/// A resource that systems may change. A change wakes every body.
struct PhysicsSettings {
    glm::vec3 gravity{0, -9.81F, 0}; ///< Characters feel only its Y.
    std::uint32_t sub_steps = 1;     ///< Collision steps in a tick, from 1 to 16.
    /// For each layer, the layers that it passes through and that its triggers do not see. Two things collide if some
    /// layer of one and some layer of the other do not ignore each other, either way round.
    std::array<std::uint32_t, 32> ignored{};

    /// Takes bit numbers, and not masks. Aborts unless both are below 32.
    void set_collides(unsigned layer, unsigned other, bool collides);

    friend bool operator==(const PhysicsSettings&, const PhysicsSettings&) = default;
};

/// Memory is set aside for these. A tick that passes one fails, with an error that names it.
struct PhysicsOptions {
    std::uint32_t max_bodies = 65'536;   ///< Characters and triggers count too.
    std::uint32_t max_pairs = 65'536;    ///< Pairs whose bounds overlap, with at least one body awake.
    std::uint32_t max_contacts = 32'768; ///< Touching surfaces among those pairs.
};

} // namespace orrery
