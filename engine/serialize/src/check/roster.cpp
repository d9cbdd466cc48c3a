#include "roster.h"

#include <algorithm>

namespace orrery::detail {
namespace {

// These two have no early exit, so that they are vectorised.

bool counts_from_zero(std::span<const Entity> entities) {
    std::uint64_t differences = 0;
    for (std::size_t at = 0; at < entities.size(); ++at) differences |= entities[at].bits() ^ at;
    return differences == 0;
}

bool ascends(std::span<const Entity> entities) {
    std::uint64_t descents = 0;
    for (std::size_t at = 1; at < entities.size(); ++at) descents += entities[at - 1].bits() >= entities[at].bits();
    return descents == 0;
}

} // namespace

Result<Roster> Roster::make(const Structure& structure, const Continuation* world, std::uint32_t most_slots) {
    Roster roster(structure, world != nullptr);
    const std::uint64_t listed = roster.size_ + (world ? world->reusable.size() : 0);
    const std::uint64_t slots = world ? world->slots : listed;
    if (slots > most_slots) {
        return Error{"there are " + std::to_string(slots) + " entity slots, and the limit is " +
                     std::to_string(most_slots)};
    }
    if (slots < listed || slots > listed + most_retired) {
        return Error{"there cannot be " + std::to_string(slots) + " entity slots if " + std::to_string(listed) +
                     " are living or reusable"};
    }
    if (listed == roster.size_ && counts_from_zero(structure.entities)) return roster;
    if (!world) return Error{"the entities of a scene that is no save must be numbered from 0, in generation 0"};
    if (const Result<> indexed = roster.index_slots(*world); !indexed) return indexed.error();
    return roster;
}

Result<> Roster::index_slots(const Continuation& world) {
    slots_.resize(world.slots);
    const auto claim = [&](Entity entity, std::uint32_t position) {
        if (!entity || entity.index() >= slots_.size() || slots_[entity.index()].generation != Slot{}.generation) {
            return false;
        }
        slots_[entity.index()] = {entity.generation(), position};
        return true;
    };
    const auto refuse = [](const char* kind, Entity entity) {
        return Error{std::string("the ") + kind + " entity " + to_string(entity) + " has no slot of its own"};
    };
    std::uint32_t next = 0;
    for (const Entity entity : structure_->entities) {
        if (!claim(entity, next++)) return refuse("living", entity);
    }
    for (const Entity entity : world.reusable) {
        if (!claim(entity, absent)) return refuse("reusable", entity);
    }
    return {};
}

Result<> Roster::check_subset(std::span<const Entity> entities) {
    if (entities.empty() || is_table(entities)) return {};
    if (slots_.empty() && entities.back().bits() < size_ && ascends(entities)) return {};

    met_in_.resize(size_);
    const std::uint32_t call = ++calls_;
    std::uint32_t previous = 0;
    for (const Entity entity : entities) {
        const std::uint32_t at = position(entity);
        if (at == absent) return Error{describe(entity) + " is not living"};
        if (std::exchange(met_in_[at], call) == call) return Error{describe(entity) + " is there twice"};
        if (!save_ && at < std::exchange(previous, at)) return Error{describe(entity) + " is out of order"};
    }
    return {};
}

std::string Roster::describe(Entity entity) const {
    const auto row =
        static_cast<std::size_t>(std::ranges::find(structure_->identified, entity) - structure_->identified.begin());
    const bool has_id = row < std::min(structure_->identified.size(), structure_->ids.size());
    return "entity " + (has_id ? '"' + to_string(structure_->ids[row]) + '"' : to_string(entity));
}

} // namespace orrery::detail
