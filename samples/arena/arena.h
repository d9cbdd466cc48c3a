#pragma once

// A fight against waves of enemies, written with nothing but Orrery's public API.

#include "art/art.h"
#include "components.h"

#include <orrery/orrery.h>

namespace arena {

namespace actions {

inline constexpr orrery::InputAction move{"move"};
inline constexpr orrery::InputAction jump{"jump"};
inline constexpr orrery::InputAction attack{"attack"};
inline constexpr orrery::InputAction restart{"restart"};

} // namespace actions

/// The bits of `Layers::mask`.
namespace layers {

enum : std::uint8_t { Ground, Hero, Enemy, Prop, Corpse, Trigger };

constexpr std::uint32_t mask(auto... numbers) {
    return ((1U << numbers) | ...);
}

} // namespace layers

struct Options {
    bool autopilot = false;
    bool autopilot_if_headless = true;
    std::string quick_save = "arena.scene.bin";
};

/// Adds the whole game. `options` is read when a run starts, and must outlive the app.
void add_game(orrery::App& app, const Options& options);

// Its parts. Each adds its systems after those of the one before.

/// Keys, the autopilot, and what happens outside the simulation: pause, quick save and load, and rewinding.
void add_controls(orrery::App& app, const Options& options);
/// What enemies want.
void add_minds(orrery::App& app);
/// Blows, and what a fighter does with what it wants.
void add_fighters(orrery::App& app);
/// The level, waves, pickups, score and restart.
void add_match(orrery::App& app, const Art& art);
void add_hud(orrery::App& app);
/// The script that is the mind of stalkers. It comes last, since it names systems of the other parts.
void add_stalkers(orrery::App& app);

/// Hands a grunt over to that script. In a build without Lua it stays a grunt.
void make_stalker(orrery::World& world, orrery::Entity grunt);

orrery::Result<orrery::Entity> spawn_hero(orrery::World& world, const Art& art);
orrery::Result<orrery::Entity> spawn_enemy(orrery::World& world, const Art& art, glm::vec3 place, bool brute);
void spawn_hud(orrery::World& world, orrery::Entity hero);

inline constexpr glm::vec3 up{0, 1, 0};

inline glm::vec3 level(glm::vec3 vector) {
    return {vector.x, 0, vector.z};
}

/// The level direction from one place to another; zero if one is above the other.
inline glm::vec3 towards(glm::vec3 from, glm::vec3 to) {
    const glm::vec3 way = level(to - from);
    const float length = glm::length(way);
    return length > 1e-3F ? way / length : glm::vec3(0);
}

inline glm::vec3 forward(const orrery::Transform& transform) {
    return transform.rotation * glm::vec3(0, 0, 1);
}

} // namespace arena
