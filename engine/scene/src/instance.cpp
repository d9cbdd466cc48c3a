#include "instance.h"

#include <orrery/world/detail/world_access.h>

#include <ranges>

namespace orrery::detail {

bool can_be_overridden(const Schema& schema) {
    return !is_derived(schema.type->key) && schema.type->key != type_key<PrefabPart>;
}

PersistentId fold_path(std::span<const PersistentId> path) {
    PersistentId id;
    for (const PersistentId step : path | std::views::reverse)
        id = id ? PersistentId::derive(step.bits(), id.bits()) : step;
    return id;
}

std::vector<PersistentId> split_path(std::string_view path) {
    std::vector<PersistentId> steps;
    for (const auto step : path | std::views::split('/')) {
        const std::optional<PersistentId> id = PersistentId::parse({step.begin(), step.end()});
        if (!id) return {};
        steps.push_back(*id);
    }
    return steps;
}

std::string join_path(std::span<const PersistentId> path) {
    std::string text;
    for (const PersistentId step : path) text += (text.empty() ? "" : "/") + to_string(step);
    return text;
}

std::string path_in_prefab(const Staged& prefab, Entity source) {
    const auto* const nested = prefab.world.get<PrefabPart>(source);
    const std::string id = to_string(*prefab.world.get<PersistentId>(nested ? nested->instance : source));
    return nested ? id + '/' + nested->path : id;
}

} // namespace orrery::detail
