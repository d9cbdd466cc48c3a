#pragma once

#include <orrery/world/world.h>

namespace orrery::detail {

/// What the engine's other parts need of a world, and users do not.
struct WorldAccess {
    template <class T>
    static Pool& pool(World& world) {
        return world.pool<T>();
    }

    static Pool& pool(World& world, const ComponentType& type) { return world.pool(type); }
    /// Null if the type has never been used.
    static Pool* find_pool(const World& world, TypeKey key) { return world.find_pool(key); }
    /// In an order that differs between a world and its restored copy, and so must decide nothing.
    static const std::vector<Pool*>& pools(const World& world);

    /// Adds or replaces a living entity's component, moved from `value`.
    static void add(World& world, Entity entity, Pool& pool, void* value) {
        world.add_values(entity, std::array{World::Value{&pool, value}});
    }
    static void remove(World& world, Entity entity, Pool& pool) { world.remove_value(entity, pool); }

    /// Whether a living entity was switched off itself, whatever its ancestors.
    static bool switched_off(const World& world, Entity entity);
    static std::span<const Entity> living(const World& world);
    /// Rises whenever an entity ends.
    static std::uint64_t ended(const World& world);

    /// Moves from `value`. A resource that exists keeps its address.
    static void move_to_resource(World& world, const ObjectType& type, void* value);
    static void remove_resource(World& world, TypeKey key) { world.store_resource(key, nullptr); }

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

/// An entity as messages name it: `3v0`, or `3v0 "Hip"` if it has a `Name`.
std::string describe(const World& world, Entity entity);

/// Whether the components of a pool follow from others, and so are never saved, copied or written.
inline bool is_derived(TypeKey type) {
    return type == type_key<WorldTransform> || type == type_key<WorldBounds> || type == type_key<PersistentId>;
}

} // namespace orrery::detail
