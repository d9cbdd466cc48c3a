#include <orrery/world/detail/world_access.h>

#include "world_state.h"

#include <orrery/world/detail/propagation_hook.h>

namespace orrery::detail {

const std::vector<Pool*>& WorldAccess::pools(const World& world) {
    return world.state_->pools;
}

void on_propagated(World& world, std::function<void()> hook) {
    WorldAccess::state(world).propagation_hooks.push_back(std::move(hook));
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

} // namespace orrery::detail
