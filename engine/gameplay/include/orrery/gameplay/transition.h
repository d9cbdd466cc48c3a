#pragma once

#include <orrery/schedule/schedule.h>

namespace orrery {

/// The event of a transition that is taken after some ticks.
struct StateTimeout {
    Entity target;
};

/// What an enter or exit action is given. It has the world to itself.
struct StateTransition {
    Entity entity;
    World& world;
    Events& events;
    Commands commands; ///< Applied when the machine has run.
    Time time;
    RandomStream random; ///< For this entity, state and tick.
};

} // namespace orrery
