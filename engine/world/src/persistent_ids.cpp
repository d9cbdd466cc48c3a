// Persistent ids, as World offers them.

#include "world_state.h"

#include <orrery/core/random.h>
#include <orrery/world/detail/ended_ids.h>

namespace orrery {

PersistentId World::identify(Entity entity) {
    if (!alive(entity)) return {};
    if (const auto* const own = get<PersistentId>(entity)) return *own;
    detail::WorldState& state = restructure();
    PersistentId id = PersistentId::derive(state.id_salt, entity.bits());
    while (state.by_id.find(id)) id = PersistentId::derive(id.bits(), entity.bits());
    state.set_id(entity, id);
    return id;
}

Result<> World::identify(Entity entity, PersistentId id) {
    if (!alive(entity)) return Error{"entity " + to_string(entity) + " has ended"};
    if (!id) return Error{"entity " + detail::describe(*this, entity) + " cannot have the null id"};
    const Entity owner = resolve({id});
    if (owner == entity) return {};
    if (owner) return Error{"the id \"" + to_string(id) + "\" belongs to entity " + detail::describe(*this, owner)};
    restructure().set_id(entity, id);
    return {};
}

Entity World::resolve(SoftRef reference) const {
    return state_->by_id.find(reference.id);
}

void World::salt_ids(std::uint64_t salt) {
    std::uint64_t& own = restructure().id_salt;
    own = RandomStream(own).fork(salt).bits();
}

void detail::prefetch_id(World& world, PersistentId id) {
    WorldAccess::state(world).by_id.prefetch(id);
}

std::function<void(PersistentId)> detail::exchange_ended_id_hook(World& world, std::function<void(PersistentId)> hook) {
    return std::exchange(WorldAccess::state(world).ended_id_hook, std::move(hook));
}

} // namespace orrery
