#pragma once

#include "entity_table.h"
#include "group.h"
#include "hierarchy.h"
#include "id_table.h"

#include <orrery/core/detail/slot_map.h>
#include <orrery/world/detail/world_access.h>

namespace orrery {
struct FieldWrite;
}

namespace orrery::detail {

/// Everything that a world holds, and the steps that keep its parts consistent. `World` checks the arguments.
class WorldState {
public:
    explicit WorldState(const WorldOptions& options);

    void enrol(Pool& pool);

    Entity create(Entity parent);

    /// Adds or replaces a component, with all that follows from it.
    void add(Entity entity, Pool& pool, void* value);
    /// Makes an entity that has no transform a node.
    void add_transform(Entity entity, Entity parent, Transform& local);
    void ensure_transform(Entity entity);
    /// The entity has the component.
    void remove(Entity entity, Pool& pool);

    /// No other entity has the id.
    void set_id(Entity entity, PersistentId id);

    void mark_for_destruction(Entity entity, ChildPolicy children);
    void destroy(Entity entity, ChildPolicy children);
    /// Skips stale and repeated handles.
    void destroy(std::span<const Entity> doomed, ChildPolicy children);
    /// Destroys the marked entities, unless a loop or a barrier is still open.
    void destroy_marked();

    /// The caller has ruled out a cycle.
    void reparent(Entity node, Entity parent, const std::optional<Decomposition>& new_local);
    void detach_children(Entity node);
    /// In double precision, so that a transform that is kept through many reparentings does not drift.
    glm::dmat4 compute_world_matrix(Entity entity) const;
    /// Passes activity and scene down to a subtree whose root has a new parent or was switched.
    void inherit(Entity root);

    template <class Visit>
    void each_pool_of(Entity entity, Visit visit) {
        each_pool_in(entities[entity].pools, [&](Pool& pool) {
            if (pool.contains(entity)) visit(pool);
        });
    }

    template <class Visit>
    void each_pool_in(std::uint64_t bits, Visit visit) {
        for (; bits != 0; bits &= bits - 1) {
            for (std::size_t number = std::countr_zero(bits); number < pools.size(); number += 64)
                visit(*pools[number]);
        }
    }

    static std::uint64_t bit_of(const Pool& pool) { return std::uint64_t{1} << pool.number % 64; }

    struct Resource {
        TypeKey key;
        std::shared_ptr<void> value;
    };

    /// Ends its resources last first, since a later one may use an earlier one.
    struct Resources : std::vector<Resource> {
        ~Resources() {
            while (!empty()) pop_back();
        }
    };

    // Components end before the resources that they may point into.
    Resources resources;
    Schemas schemas;
    World::Registry registry;
    EntityTable entities;
    TransformPools transforms;
    Hierarchy hierarchy;
    Pool& ids;
    IdTable by_id;
    std::uint64_t id_salt = 0;
    std::uint64_t epoch = 0;
    /// Names the present structure, so that a checkpoint that has it need copy only values. Any change makes it 0.
    std::uint64_t arrangement = 0;
    std::uint64_t arrangements = 0; ///< How many have been named.
    std::vector<std::weak_ptr<const std::function<void(const FieldWrite&)>>> write_observers;
    std::vector<std::function<void()>> propagation_hooks;
    std::function<void(PersistentId)> ended_id_hook;
    std::vector<Pool*> pools;
    std::vector<std::unique_ptr<Group>> groups;
    SlotMap<std::string, SceneTag> scenes;
    SceneId current_scene;
    bool any_switched_off = false; ///< Now or earlier. Spares a save a pass over every entity.
    unsigned open_loops = 0;
    unsigned open_barriers = 0;

private:
    void insert(Entity entity, Pool& pool, void* value);
    void erase(Entity entity, Pool& pool);
    void end_id(PersistentId id);
    void end_ids(std::span<const Entity> ending);
    void add_world_bounds(Entity entity);
    void release(std::span<const Entity> ending);
    bool set_inactive(Entity entity, bool inactive);

    std::vector<std::pair<Entity, ChildPolicy>> marked_;
    std::vector<Entity> ending_; // Scratch.
};

/// Registers the schemas of the components that the world itself defines.
void add_builtin_schemas(Schemas& schemas);

} // namespace orrery::detail
