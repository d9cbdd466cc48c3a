#pragma once

// All the state of the game. Since it has schemas, it is saved, hashed, replayed and rewound with no further code.

#include <orrery/core/entity.h>
#include <orrery/reflect/annotate.h>

#include <glm/vec3.hpp>

#include <cstdint>

namespace arena {

/// A resource.
struct ORRERY_REFLECT() Match {
    ORRERY_FIELD(1) orrery::Entity hero;
    ORRERY_FIELD(2) std::uint32_t score = 0;
    ORRERY_FIELD(3) std::uint32_t best = 0; ///< It lasts through a restart.
    ORRERY_FIELD(4) std::uint32_t wave = 0;
    ORRERY_FIELD(5) std::uint32_t to_come = 0;    ///< The enemies of this wave that have yet to enter.
    ORRERY_FIELD(6) std::uint32_t countdown = 20; ///< Ticks until the next of them does.
    ORRERY_FIELD(7) std::uint32_t kills = 0;
};

// Fighters: the hero and the enemies

struct ORRERY_REFLECT() Fighter {
    ORRERY_FIELD(1, min = 0) float speed = 6;
    ORRERY_FIELD(2, min = 0) float damage = 10;
    ORRERY_FIELD(3, min = 0) float reach = 2;
    ORRERY_FIELD(4, min = 0) float poise = 0; ///< A blow that does no more damage than this does not stagger.
    ORRERY_FIELD(5) glm::vec3 knockback { 0 };
};

struct ORRERY_REFLECT() Health {
    ORRERY_FIELD(1, min = 0) float points = 100;
    ORRERY_FIELD(2, min = 1) float most = 100;
};

/// What the player or a mind wants. What comes of it is up to the body's state.
struct ORRERY_REFLECT() Steering {
    ORRERY_FIELD(1) glm::vec3 move { 0 }; ///< Level, and no longer than 1.
    ORRERY_FIELD(2) glm::vec3 face { 0 }; ///< Zero to face the way that it moves.
};

struct ORRERY_REFLECT() Hero {};

struct ORRERY_REFLECT() Enemy {
    ORRERY_FIELD(1) std::uint32_t bounty = 0;
};

// The states of a body

struct ORRERY_REFLECT() Moving {};
struct ORRERY_REFLECT() Jumping {};
struct ORRERY_REFLECT() Falling {};
struct ORRERY_REFLECT() Attacking {};
struct ORRERY_REFLECT() Staggered {};
struct ORRERY_REFLECT() Dying {};
struct ORRERY_REFLECT() Dead {};

// The states of an enemy's mind

struct ORRERY_REFLECT() Prowling {};
struct ORRERY_REFLECT() Chasing {};
struct ORRERY_REFLECT() Circling {};

/// In place of those: an enemy whose mind is stalker.lua.
struct ORRERY_REFLECT() Stalker {};

// The level

/// Goes to and fro, and slows down at each end.
struct ORRERY_REFLECT() Shuttle {
    ORRERY_FIELD(1) glm::vec3 from { 0 };
    ORRERY_FIELD(2) glm::vec3 to { 0 };
    ORRERY_FIELD(3, min = 1) float seconds = 8; ///< There and back.
    ORRERY_FIELD(4) float phase = 0;
};

struct ORRERY_REFLECT() Teleporter {
    ORRERY_FIELD(1) glm::vec3 exit { 0 };
};

struct ORRERY_REFLECT() Pickup {
    ORRERY_FIELD(1) std::uint32_t score = 0;
    ORRERY_FIELD(2, min = 0) float health = 0;
};

struct ORRERY_REFLECT() Spark {
    ORRERY_FIELD(1) glm::vec3 velocity { 0 };
    ORRERY_FIELD(2) float life = 1; ///< From 1 to 0.
};

// The display

struct ORRERY_REFLECT() ScoreLine {};

/// A text that fades when its time is up.
struct ORRERY_REFLECT() Banner {
    ORRERY_FIELD(1) float seconds = 0;
};

// Events

struct ORRERY_REFLECT() JumpWanted {
    ORRERY_FIELD(1) orrery::Entity target;
};

struct ORRERY_REFLECT() AttackWanted {
    ORRERY_FIELD(1) orrery::Entity target;
};

struct ORRERY_REFLECT() Landed {
    ORRERY_FIELD(1) orrery::Entity target;
};

struct ORRERY_REFLECT() LostFooting {
    ORRERY_FIELD(1) orrery::Entity target;
};

struct ORRERY_REFLECT() Sighted {
    ORRERY_FIELD(1) orrery::Entity target;
};

struct ORRERY_REFLECT() LostSight {
    ORRERY_FIELD(1) orrery::Entity target;
};

struct ORRERY_REFLECT() Blow {
    ORRERY_FIELD(1) orrery::Entity target;
    ORRERY_FIELD(2) float damage = 0;
    ORRERY_FIELD(3) glm::vec3 direction { 0 };
};

struct ORRERY_REFLECT() Hurt {
    ORRERY_FIELD(1) orrery::Entity target;
};

struct ORRERY_REFLECT() Killed {
    ORRERY_FIELD(1) orrery::Entity target;
};

/// A shower of sparks.
struct ORRERY_REFLECT() Burst {
    ORRERY_FIELD(1) glm::vec3 place { 0 };
    ORRERY_FIELD(2) std::uint32_t count = 8;
};

enum class ORRERY_REFLECT() News : std::uint8_t { Wave, Defeat, Saved, Loaded, NotSaved, NotLoaded };

/// For the banner. Those about saves come from outside the simulation.
struct ORRERY_REFLECT() Announcement {
    ORRERY_FIELD(1) News news = News::Wave;
};

} // namespace arena
