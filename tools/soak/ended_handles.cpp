#include "ended_handles.h"

#include <orrery/assets/assets.h>
#include <orrery/world/world.h>

#include <format>

namespace soak {

using namespace orrery;

// The first half keeps the oldest for good, whose slots are reused most often. The second has the newest.
std::size_t EndedHandles::place_for(std::uint64_t added) {
    return added < kept ? added : kept / 2 + added % (kept / 2);
}

void EndedHandles::add_entity(Entity entity) {
    entities_[place_for(entities_added_++)] = entity;
}

void EndedHandles::add_asset(std::uint64_t bits) {
    assets_[place_for(assets_added_++)] = bits;
}

void EndedHandles::follow(const World& world) {
    const std::span<const Entity> living = world.entities();
    for (Entity& entity : followed_) {
        if (world.alive(entity)) continue;
        if (entity) add_entity(entity);
        entity = living.empty() ? Entity{} : living[random_.below(static_cast<std::uint32_t>(living.size()))];
    }
}

Result<> EndedHandles::check(const World& world, bool all) {
    const auto& assets = world.resource<Assets>();
    for (std::size_t left = all ? kept : 64; left > 0; --left) {
        const std::size_t place = next_checked_++ % kept;
        if (const Entity entity = entities_[place];
            world.alive(entity) || world.has<Transform>(entity) || world.parent(entity) || world.active(entity))
            return Error{"an entity that had ended resolves"};
        if (const std::uint64_t bits = assets_[place];
            place < assets_added_ && (assets.state(bits) != LoadState::Absent || assets.get(Handle<Mesh>(bits)) ||
                                      assets.get(Handle<Model>(bits))))
            return Error{std::format("an asset that had ended resolves, to \"{}\"", assets.name(bits))};
    }
    return {};
}

} // namespace soak
