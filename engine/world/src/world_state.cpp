#include "world_state.h"

#include <ranges>

namespace orrery::detail {

WorldState::WorldState(const WorldOptions& options)
    : entities(registry.storage<Entity>(), options.last_generation),
      transforms{registry.storage<Transform>(), registry.storage<WorldTransform>(), registry.storage<Shear>(),
                 registry.storage<Bounds>(), registry.storage<WorldBounds>()},
      hierarchy(transforms),
      ids(registry.storage<PersistentId>()),
      current_scene(scenes.insert("main")) {
    for (Pool* pool : {&transforms.locals, &transforms.worlds, &transforms.shears, &transforms.bounds,
                       &transforms.world_bounds, &ids}) {
        enrol(*pool);
    }
    add_builtin_schemas(schemas);
}

void WorldState::enrol(Pool& pool) {
    pool.number = static_cast<std::uint32_t>(pools.size());
    pools.push_back(&pool);
}

Entity WorldState::create(Entity parent) {
    if (!parent) return entities.create({.scene = current_scene.index()});
    return entities.create({.scene = entities[parent].scene, .inactive = entities[parent].inactive});
}

void WorldState::add(Entity entity, Pool& pool, void* value) {
    if (const Row row = pool.find_row(entity); row != no_row) return pool.replace(row, value);
    if (&pool == &transforms.locals) return add_transform(entity, {}, *static_cast<Transform*>(value));
    insert(entity, pool, value);
    if (&pool == &transforms.bounds && hierarchy.contains(entity)) add_world_bounds(entity);
}

void WorldState::add_transform(Entity entity, Entity parent, Transform& local) {
    EntityRecord& record = entities[entity];
    hierarchy.insert(entity, parent, local, !record.inactive);
    record.pools |= bit_of(transforms.locals) | bit_of(transforms.worlds);
    if (transforms.bounds.contains(entity)) add_world_bounds(entity);
}

void WorldState::ensure_transform(Entity entity) {
    if (hierarchy.contains(entity)) return;
    Transform identity;
    add_transform(entity, {}, identity);
}

void WorldState::add_world_bounds(Entity entity) {
    const Affine& world = *Lookup<const WorldTransform>(transforms.worlds).get(entity);
    WorldBounds box{Lookup<const Bounds>(transforms.bounds).get(entity)->transformed(world)};
    insert(entity, transforms.world_bounds, &box);
}

void WorldState::remove(Entity entity, Pool& pool) {
    if ((&pool == &transforms.locals || &pool == &transforms.bounds) && transforms.world_bounds.contains(entity)) {
        erase(entity, transforms.world_bounds);
    }
    if (&pool == &transforms.locals) {
        detach_children(entity);
        hierarchy.erase({&entity, 1});
        return inherit(entity);
    }
    erase(entity, pool);
    if (&pool == &transforms.shears && hierarchy.contains(entity)) {
        transforms.locals.mark(transforms.locals.find_row(entity));
    }
}

void WorldState::insert(Entity entity, Pool& pool, void* value) {
    EntityRecord& record = entities[entity];
    pool.insert(entity, value, !record.inactive);
    record.pools |= bit_of(pool);
    if (pool.group) pool.group->admit(entity);
}

void WorldState::erase(Entity entity, Pool& pool) {
    if (pool.group) pool.group->evict(entity);
    pool.erase_row(static_cast<Row>(pool.index(entity)));
}

void WorldState::set_id(Entity entity, PersistentId id) {
    if (const PersistentId* const old = Lookup<const PersistentId>(ids).get(entity)) end_id(*old);
    by_id.insert(id, entity);
    add(entity, ids, &id);
}

void WorldState::end_id(PersistentId id) {
    by_id.erase(id);
    if (ended_id_hook) ended_id_hook(id);
}

void WorldState::end_ids(std::span<const Entity> ending) {
    const auto id_at = [&](std::size_t index) {
        return index < ending.size() ? ids.find_value<PersistentId>(ending[index]) : nullptr;
    };
    for (std::size_t ahead = 0; ahead < ending.size() + id_lookahead; ++ahead) {
        if (const PersistentId* const id = id_at(ahead)) by_id.prefetch(*id);
        if (const PersistentId* const id = id_at(ahead - id_lookahead)) end_id(*id);
    }
}

void WorldState::mark_for_destruction(Entity entity, ChildPolicy children) {
    if (entities[entity].marked) return;
    marked_.emplace_back(entity, children);
    entities[entity].marked = true;
}

void WorldState::destroy_marked() {
    if (open_loops > 0 || open_barriers > 0) return;
    ++open_barriers; // A component's destructor may run a loop, whose end would come back here.
    // NOLINTNEXTLINE(modernize-loop-convert): such a loop can mark more.
    for (std::size_t next = 0; next < marked_.size(); ++next) {
        const auto [entity, children] = marked_[next];
        if (entities.alive(entity)) destroy(entity, children);
    }
    --open_barriers;
    marked_.clear();
}

void WorldState::destroy(Entity entity, ChildPolicy children) {
    if (!hierarchy.contains(entity)) return release({&entity, 1});
    if (children == ChildPolicy::Detach) detach_children(entity);
    ending_.clear();
    hierarchy.walk(entity, [&](Entity node) { return ending_.push_back(node), true; });
    hierarchy.erase(ending_);
    release(ending_);
}

void WorldState::destroy(std::span<const Entity> doomed, ChildPolicy children) {
    // In batches, which are small enough to stay in the cache from one pool to the next.
    std::array<Entity, 256> batch;
    std::size_t count = 0;
    for (const Entity next : doomed | std::views::reverse) {
        if (!entities.alive(next)) continue;
        if (hierarchy.contains(next)) {
            destroy(next, children);
        } else if (!std::exchange(entities[next].ending, true)) {
            batch[batch.size() - ++count] = next;
            if (count == batch.size()) release(std::span(batch).last(std::exchange(count, 0)));
        }
    }
    release(std::span(batch).last(count));
}

// Last first: removing the end of a pool moves nothing, and the ids come up for reuse in the order given.
void WorldState::release(std::span<const Entity> ending) {
    arrangement = 0; // The end of a loop comes here without World::restructure.
    std::uint64_t bits = 0;
    for (const Entity entity : ending) bits |= entities[entity].pools;
    each_pool_in(bits, [&](Pool& pool) {
        if (&pool == &transforms.locals || &pool == &transforms.worlds) return;
        if (&pool == &ids) end_ids(ending);
        if (pool.group) {
            for (const Entity entity : ending | std::views::reverse) pool.group->evict(entity);
        }
        pool.erase_each(ending);
    });
    for (const Entity entity : ending | std::views::reverse) entities.release(entity);
}

void WorldState::reparent(Entity node, Entity parent, const std::optional<Decomposition>& new_local) {
    if (new_local) {
        Decomposition parts = *new_local;
        add(node, transforms.locals, &parts.transform);
        if (parts.shear) {
            add(node, transforms.shears, &*parts.shear);
        } else if (transforms.shears.contains(node)) {
            remove(node, transforms.shears);
        }
    }
    hierarchy.reparent(node, parent);
    inherit(node);
}

void WorldState::detach_children(Entity node) {
    if (!hierarchy.first_child(node)) return;
    const glm::dmat4 world = compute_world_matrix(node);
    while (const Entity child = hierarchy.first_child(node)) {
        hierarchy.reparent(child, {});
        reparent(child, {}, decompose(world * compute_world_matrix(child)));
    }
}

glm::dmat4 WorldState::compute_world_matrix(Entity entity) const {
    glm::dmat4 world(1);
    if (!hierarchy.contains(entity)) return world;
    for (Entity node = entity; node; node = hierarchy.parent(node)) {
        if (const Row row = transforms.shears.find_row(node); row != no_row) {
            world = glm::dmat4(glm::dmat3(transforms.shears.column<Shear>()[row].matrix)) * world;
        }
        const Transform& local = transforms.locals.column<Transform>()[transforms.locals.index(node)];
        glm::dmat4 matrix = glm::mat4_cast(glm::dquat(local.rotation));
        for (int axis = 0; axis < 3; ++axis) matrix[axis] *= local.scale[axis];
        matrix[3] = {local.position, 1};
        world = matrix * world;
    }
    return world;
}

void WorldState::inherit(Entity root) {
    if (!hierarchy.contains(root)) return set_inactive(root, entities[root].switched_off), void();
    hierarchy.walk(root, [&](Entity node) {
        EntityRecord& record = entities[node];
        const Entity parent = hierarchy.parent(node);
        const bool moved = parent && std::exchange(record.scene, entities[parent].scene) != entities[parent].scene;
        return set_inactive(node, record.switched_off || (parent && entities[parent].inactive)) || moved;
    });
}

/// Returns whether that is a change.
bool WorldState::set_inactive(Entity entity, bool inactive) {
    if (std::exchange(entities[entity].inactive, inactive) == inactive) return false;
    each_pool_of(entity, [&](Pool& pool) { pool.set_active(pool.find_row(entity), !inactive); });
    each_pool_of(entity, [&](Pool& pool) {
        if (pool.group) inactive ? pool.group->evict(entity) : pool.group->admit(entity);
    });
    return true;
}

} // namespace orrery::detail
