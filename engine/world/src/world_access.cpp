#include <orrery/world/detail/world_access.h>

#include "world_state.h"

#include <orrery/world/detail/declared_resource.h>
#include <orrery/world/detail/propagation_hook.h>
#include <orrery/world/detail/undoing.h>

namespace orrery::detail {

const std::vector<Pool*>& WorldAccess::pools(const World& world) {
    return world.state_->pools;
}

void on_propagated(World& world, std::function<void()> hook) {
    WorldAccess::state(world).propagation_hooks.push_back(std::move(hook));
}

void* find_declared_resource(World& world, TypeKey key) {
    const WorldState::Resources& resources = WorldAccess::state(world).resources;
    const auto found = std::ranges::find(resources, key, &WorldState::Resource::key);
    return found == resources.end() ? nullptr : found->value.get();
}

bool WorldAccess::switched_off(const World& world, Entity entity) {
    return world.state_->entities[entity].switched_off;
}

std::span<const Entity> WorldAccess::living(const World& world) {
    return world.state_->entities.living();
}

std::uint64_t WorldAccess::ended(const World& world) {
    return world.state_->entities.ended();
}

void WorldAccess::move_to_resource(World& world, const ObjectType& type, void* value) {
    WorldState::Resources& resources = world.restructure().resources;
    const auto found = std::ranges::find(resources, type.component->key, &WorldState::Resource::key);
    if (found != resources.end()) return type.move_to_resource(found->value, value);
    std::shared_ptr<void> made;
    type.move_to_resource(made, value);
    resources.push_back({type.component->key, std::move(made)});
}

void hold_slot(World& world, Entity ended) {
    WorldAccess::restructure(world).entities.hold(ended);
}

void free_slot(World& world, Entity ended) {
    WorldAccess::restructure(world).entities.free(ended);
}

void revive(World& world, Entity ended, Entity parent, SceneId scene, Transform* local) {
    WorldState& state = WorldAccess::restructure(world);
    state.entities.revive(ended, {.scene = parent ? state.entities[parent].scene : scene.index(),
                                  .inactive = parent && state.entities[parent].inactive});
    if (parent) state.ensure_transform(parent);
    if (local) state.add_transform(ended, parent, *local);
}

Entity next_sibling(World& world, Entity child) {
    return WorldAccess::state(world).hierarchy.next_sibling(child);
}

void move_before(World& world, Entity child, Entity sibling) {
    WorldAccess::restructure(world).hierarchy.move_before(child, sibling);
}

void each_pool_of(World& world, Entity entity, FunctionRef<void(Pool&)> visit) {
    WorldAccess::state(world).each_pool_of(entity, visit);
}

void tell_observers(World& world, const FieldWrite& write) {
    // A copy, because an observer may make or end others.
    for (const auto& observer : std::vector(WorldAccess::state(world).write_observers)) {
        if (const auto function = observer.lock()) (*function)(write);
    }
}

} // namespace orrery::detail
