#include "checks.h"

#include <orrery/serialize/detail/scene_data.h>

namespace orrery::detail {
namespace {

Error refuse(const StoredPart& part, const std::string& cause) {
    std::string path;
    for (const PersistentId id : part.path) path += (path.empty() ? "" : "/") + to_string(id);
    return {"the part \"" + path + "\" " + cause};
}

Result<> check_alone(const StoredPart& part, const TypeTable& types) {
    if (part.path.size() < 2 || !std::ranges::all_of(part.path, is_valid)) {
        return refuse(part, "needs a path of two ids or more");
    }
    const auto is_known = [&](std::uint64_t type) { return types.contains(type); };
    if (!strictly_ascending(part.without) || !std::ranges::all_of(part.without, is_known)) {
        return refuse(part, "goes without types that are out of order or not described");
    }
    for (const StoredPart::Fields& fields : part.overridden) {
        if (!is_known(fields.type)) return refuse(part, "overrides a type that is not described");
        const StoredType& type = types.at(fields.type);
        const auto is_field = [&](std::uint32_t id) { return type.field(id) != nullptr; };
        if (!strictly_ascending(fields.ids) || !std::ranges::all_of(fields.ids, is_field)) {
            return refuse(part, "overrides fields of " + type.name + " that are out of order or not described");
        }
        if (std::ranges::binary_search(part.without, type.id)) {
            return refuse(part, "both has " + type.name + " and goes without it");
        }
    }
    return {};
}

Result<> check_paths_differ(const std::vector<StoredPart>& parts) {
    std::vector<const StoredPart*> sorted;
    sorted.reserve(parts.size());
    for (const StoredPart& part : parts) sorted.push_back(&part);
    std::ranges::sort(sorted, {}, &StoredPart::path);
    const auto repeated = std::ranges::adjacent_find(sorted, {}, &StoredPart::path);
    return repeated == sorted.end() ? Result<>{} : refuse(**repeated, "is there twice");
}

/// Columns and `overridden` are both in order of type, so each part ticks off its entries as its rows go by.
Result<> check_rows(const SceneData& data, std::span<const Entity> entities, const Roster& roster) {
    std::vector<std::uint32_t> part_at(data.structure.entities.size(), Roster::absent);
    for (std::uint32_t index = 0; index < entities.size(); ++index) part_at[roster.position(entities[index])] = index;
    for (const Entity entity : data.structure.identified) {
        const std::uint32_t index = part_at[roster.position(entity)];
        if (index != Roster::absent) return refuse(data.parts[index], "has an id of its own");
    }

    const char* const mismatch = "does not list the overridden fields of exactly the components that it has";
    std::vector<std::size_t> ticked(data.parts.size());
    for (const StoredColumn& column : data.columns) {
        const std::span<const Entity> rows = column.entities;
        for (const Entity entity : roster.is_table(rows) ? entities : rows) {
            const std::uint32_t index = part_at[roster.position(entity)];
            if (index == Roster::absent) continue;
            const StoredPart& part = data.parts[index];
            const std::size_t entry = ticked[index]++;
            if (entry == part.overridden.size() || part.overridden[entry].type != column.type)
                return refuse(part, mismatch);
        }
    }
    for (std::size_t index = 0; index < ticked.size(); ++index) {
        if (ticked[index] != data.parts[index].overridden.size()) return refuse(data.parts[index], mismatch);
    }
    return {};
}

} // namespace

Result<> check_parts(const SceneData& data, Roster& roster) {
    if (data.parts.empty()) return {};
    std::vector<Entity> entities;
    entities.reserve(data.parts.size());
    for (const StoredPart& part : data.parts) {
        if (Result<> alone = check_alone(part, *data.types); !alone) return alone;
        entities.push_back(part.entity);
    }
    if (const Result<> subset = roster.check_subset(entities); !subset)
        return Error{"the parts: " + subset.error().message};
    if (Result<> paths = check_paths_differ(data.parts); !paths) return paths;
    return check_rows(data, entities, roster);
}

} // namespace orrery::detail
