#pragma once

#include <orrery/world/world.h>

namespace orrery::detail {

/// What the engine's other parts need of a world, and users do not.
struct WorldAccess {
    template <class T>
    static Pool& pool(World& world) {
        return world.pool<T>();
    }

    template <class QueryTerm>
    static Term term(World& world) {
        return world.term<QueryTerm>();
    }

    static void* find_resource(const World& world, TypeKey key) { return world.find_resource(key); }

    /// While set, the structure is fixed and direct use of the world is a mistake.
    static void set_systems_running(World& world, bool running) { world.systems_running_ = running; }
    static bool systems_running(const World& world) { return world.systems_running_; }

    static void assert_not_in_system(const World& world) { world.assert_not_in_system(); }
    static WorldState& state(World& world) { return *world.state_; }
    static WorldState& restructure(World& world) { return world.restructure(); }
};

} // namespace orrery::detail
