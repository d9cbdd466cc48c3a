#pragma once

#include <orrery/assets/mesh.h>
#include <orrery/core/entity.h>
#include <orrery/reflect/annotate.h>

#include <glm/vec3.hpp>

#include <vector>

struct ORRERY_REFLECT() Agent {
    ORRERY_FIELD(1) glm::vec3 facing { 0, 0, 1 };
    ORRERY_FIELD(2, min = 0) float strength = 0;
};

struct ORRERY_REFLECT() Health {
    ORRERY_FIELD(1, max = 100) float points = 100;
};

// States

struct ORRERY_REFLECT() Wandering {};

struct ORRERY_REFLECT() Attacking {
    ORRERY_FIELD(1) orrery::Entity prey;
    ORRERY_FIELD(2) glm::vec3 to_prey { 0 };
    ORRERY_FIELD(3) std::uint32_t rest = 0; ///< Ticks before the next blow.
};

struct ORRERY_REFLECT() Staggered {};

struct ORRERY_REFLECT() Dying {};

struct ORRERY_REFLECT() Dead {};

// Events

struct ORRERY_REFLECT() Sighted {
    ORRERY_FIELD(1) orrery::Entity target;
    ORRERY_FIELD(2) orrery::Entity prey;
};

struct ORRERY_REFLECT() Lost {
    ORRERY_FIELD(1) orrery::Entity target;
};

/// P1
struct ORRERY_REFLECT() Contact {
    ORRERY_FIELD(1) orrery::Entity attacker;
    ORRERY_FIELD(2) orrery::Entity victim;
};

struct ORRERY_REFLECT() Damage {
    ORRERY_FIELD(1) orrery::Entity target;
    ORRERY_FIELD(2) float amount = 0;
};

struct ORRERY_REFLECT() Hurt {
    ORRERY_FIELD(1) orrery::Entity target;
    ORRERY_FIELD(2) float amount = 0;
};

struct ORRERY_REFLECT() Killed {
    ORRERY_FIELD(1) orrery::Entity target;
};

/// P3
struct ORRERY_REFLECT() Effect {
    ORRERY_FIELD(1) glm::vec3 place { 0 };
    ORRERY_FIELD(2) bool death = false;
};

/// Room for one more agent.
struct ORRERY_REFLECT() Vacancy {};

// Resources

struct ORRERY_REFLECT() Meadow {
    ORRERY_FIELD(1, min = 0) float radius = 0;
    ORRERY_FIELD(2) orrery::Handle<orrery::Mesh> mesh;
    ORRERY_FIELD(3) std::uint64_t spawned = 0;
};

/// One of the agents in each cell of the meadow. It is made anew each tick.
struct ORRERY_REFLECT() Grid {
    ORRERY_FIELD(1, transient) std::vector<orrery::Entity> cells;
    ORRERY_FIELD(2, transient) std::uint32_t side = 0;
};
