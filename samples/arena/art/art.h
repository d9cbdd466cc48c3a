#pragma once

// The game's models and its level, all generated. North is -Z and east is +X.

#include <orrery/animation/animation.h>

#include <array>

namespace arena {

/// A skinned figure, with its feet at the origin, facing +Z.
///
/// Its clips are "idle", "walk", "run", "jump", "fall", "attack", "hurt" and "die". The blend "move" holds the first
/// three, and its parameter is the speed in m/s. "walk" and "run" have "step" markers, and "attack" has "strike".
struct Figure {
    orrery::Handle<orrery::Model> model;
    orrery::Handle<orrery::Mesh> weapon; ///< Attach it to `weapon_bone`, with no offset.
    float height = 0;
    float radius = 0;     ///< Of a capsule around the body.
    float walk_speed = 0; ///< At which the feet do not slide, in m/s.
    float run_speed = 0;
    float attack_seconds = 0;
    float strike_seconds = 0; ///< When the blow lands.
};

inline constexpr const char* weapon_bone = "hand.R";

/// Each mesh has its bounds, and is centred on its origin unless it says otherwise.
struct Art {
    Figure hero;  ///< 1.8 m, with a sword. It walks at 1.6 m/s and runs at 6; its attack takes 0.45 s.
    Figure grunt; ///< 1.3 m, with a club. It has the hero's clips.
    Figure brute; ///< 2.6 m, with a club. Its attack takes 1.3 s, and lands after a wind-up of 0.8 s.

    orrery::Handle<orrery::Mesh> crate;    ///< 1 m each way.
    orrery::Handle<orrery::Mesh> barrel;   ///< Radius 0.45 m, 1.1 m high.
    orrery::Handle<orrery::Mesh> ball;     ///< Radius 0.5 m.
    orrery::Handle<orrery::Mesh> platform; ///< 3 x 0.4 x 3 m.
    orrery::Handle<orrery::Mesh> pad;      ///< Radius 1.1 m, lying on its origin, and too flat to need a collider.
    orrery::Handle<orrery::Mesh> heart;    ///< 0.6 m wide.
    orrery::Handle<orrery::Mesh> gem;      ///< 0.6 m high.
    orrery::Handle<orrery::Mesh> spark;    ///< 0.2 m, and glowing.

    orrery::Handle<orrery::Mesh> level;           ///< The arena, to draw at the origin.
    orrery::Handle<orrery::Mesh> landscape;       ///< What lies outside it, likewise.
    orrery::Handle<orrery::Mesh> level_collision; ///< Triangles for a static mesh collider. Not to be drawn.
    orrery::Lighting lighting;
};

/// Adds the art to `assets`, under names that start with "arena/".
Art make_art(orrery::Assets& assets);

/// Places in the level. Each is a point on the ground unless it says otherwise.
namespace places {

inline constexpr float arena_radius = 15;
inline constexpr float open_radius = 8.5F; ///< Within this, the level has nothing but floor.
inline constexpr float terrace_height = 2;
inline constexpr float tower_height = 4;

inline constexpr glm::vec3 hero_start{0, 0, 3};

/// Just inside each gate. The way from there to the middle is clear.
inline constexpr std::array<glm::vec3, 3> gates{{{-11.26F, 0, -6.5F}, {-12.22F, 0, 4.45F}, {11.26F, 0, 6.5F}}};

inline constexpr glm::vec3 ground_pad{-5, 0, 8};
inline constexpr glm::vec3 tower_pad{12.1F, tower_height, -2.6F};

inline constexpr glm::vec3 stairs_foot{0, 0, -8.5F}; ///< The stairs rise northwards from here to the terrace.
inline constexpr glm::vec3 terrace{0, terrace_height, -14};
inline constexpr glm::vec3 tower{11.7F, tower_height, -3.2F};

/// The platform's centre at each end of its straight path: level with the terrace, and with the tower.
inline constexpr glm::vec3 platform_low{4, terrace_height - 0.2F, -10.45F};
inline constexpr glm::vec3 platform_high{7.7F, tower_height - 0.2F, -3.2F};

/// Each has room for a stack three crates wide along X.
inline constexpr std::array<glm::vec3, 3> crate_stacks{{{-5.5F, 0, -7.5F}, {5, 0, 8.5F}, {-9.5F, 0, -0.5F}}};
inline constexpr std::array<glm::vec3, 4> barrels{
    {{-13, 0, -1.5F}, {-13.2F, 0, -0.4F}, {12.6F, 0, 2.2F}, {-6.6F, 0, -11.8F}}};
inline constexpr glm::vec3 ball{4, 0, -2};

/// The gems' centres, a metre above the ground: four in the arena, three on the terrace and one on the tower.
inline constexpr std::array<glm::vec3, 8> gems{{{-7, 1, 3},
                                                {7, 1, 3},
                                                {-3.5F, 1, -4.5F},
                                                {0, 1, 9},
                                                {-3.2F, 3, -13.5F},
                                                {0, 3, -14.8F},
                                                {3.2F, 3, -13.5F},
                                                {10.7F, 5, -4.2F}}};

} // namespace places
} // namespace arena
