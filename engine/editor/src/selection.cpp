#include "selection.h"

#include <algorithm>

namespace orrery::editor {

void Selection::set(Entity entity) {
    set(std::span(&entity, 1));
}

void Selection::set(std::span<const Entity> entities) {
    const std::vector<Entity> chosen(entities.begin(), entities.end()); // They may be its own.
    order_.clear();
    members_ = {};
    ++version_;
    for (const Entity entity : chosen) add(entity);
}

void Selection::add(Entity entity) {
    if (!entity || !members_.insert(entity).second) return;
    order_.push_back(entity);
    ++version_;
}

void Selection::toggle(Entity entity) {
    if (members_.erase(entity) == 0) return add(entity);
    std::erase(order_, entity);
    ++version_;
}

std::vector<Entity> Selection::tops(const World& world) const {
    std::vector<Entity> tops;
    for (const Entity entity : order_) {
        Entity above = world.parent(entity);
        while (above && !contains(above)) above = world.parent(above);
        if (!above && world.alive(entity)) tops.push_back(entity);
    }
    return tops;
}

void Selection::drop_dead(const World& world) {
    const auto drop = [&](Entity entity) { return !world.alive(entity) && members_.erase(entity) > 0; };
    if (std::erase_if(order_, drop) > 0) ++version_;
}

} // namespace orrery::editor
