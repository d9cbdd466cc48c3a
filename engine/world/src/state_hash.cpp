// The state hash, and the schemas of the world's own components.

#include "world_state.h"

#include <orrery/world/detail/state_parts.h>
#include <orrery/world/detail/world_access.h>

#include <algorithm>

namespace orrery {
namespace {

void hash_structure(Hasher& hasher, const detail::WorldState& state) {
    hasher.add(state.current_scene.bits());
    state.scenes.each([&](SceneId scene, const std::string& name) {
        hasher.add(scene.bits());
        hasher.add(name);
    });
    hasher.add(std::uint64_t{state.entities.living().size()});
    for (const Entity entity : state.entities.living()) {
        hasher.add(entity.bits());
        hasher.add(state.entities[entity].scene);
        hasher.add(state.entities[entity].switched_off);
        if (!state.hierarchy.contains(entity)) continue;
        hasher.add(state.hierarchy.parent(entity).bits());
        hasher.add(state.hierarchy.next_sibling(entity).bits());
    }
    hasher.add(std::uint64_t{state.entities.reusable().size()});
    for (const Entity entity : state.entities.reusable()) hasher.add(entity.bits());
    hasher.add(state.id_salt);
    hasher.add_bytes(state.ids.entities(), state.ids.rows() * sizeof(Entity));
    hasher.add_bytes(state.ids.column<PersistentId>(), state.ids.rows() * sizeof(PersistentId));
}

using Kind = detail::StatePart::Kind;

/// Calls `visit(id, kind, add)` for each component type and resource in use, where `add(hasher)` hashes its values.
/// A type that is not in use is left out, so no hash depends on which plugins registered schemas.
template <class Visit>
void each_type(const World& world, detail::AssetIds asset_ids, Visit visit) {
    const Schemas& schemas = world.schemas();
    for (const auto& [id, schema] : schemas.all()) {
        const detail::Pool* const pool = detail::WorldAccess::find_pool(world, schema.type->key);
        if (pool && pool->count() > 0) {
            visit(id, Kind::Component, [&](Hasher& hasher) {
                hasher.add(pool->count());
                for (detail::Row row = 0; row < pool->rows(); ++row) {
                    if (!pool->entities()[row]) continue;
                    hasher.add(pool->entities()[row].bits());
                    detail::hash_fields(hasher, schema, pool->at(row), schemas, asset_ids);
                }
            });
        }
        if (const void* const resource = detail::WorldAccess::find_resource(world, schema.type->key))
            visit(id, Kind::Resource,
                  [&](Hasher& hasher) { detail::hash_fields(hasher, schema, resource, schemas, asset_ids); });
    }
}

} // namespace

void detail::add_builtin_schemas(Schemas& schemas) {
    schemas.add<Name>("orrery.Name").field(1, "text", &Name::text);
    schemas.add<Layers>("orrery.Layers").field(1, "mask", &Layers::mask);
    schemas.add<Transform>("orrery.Transform")
        .field(1, "position", &Transform::position)
        .field(2, "rotation", &Transform::rotation)
        .field(3, "scale", &Transform::scale);
    schemas.add<Shear>("orrery.Shear").field(1, "matrix", &Shear::matrix);
    schemas.add<WorldTransform>("orrery.WorldTransform", {.tier = SnapshotTier::Frequent})
        .field(1, "rows", &Affine::rows);
    schemas.add<Bounds>("orrery.Bounds").field(1, "min", &Box::min).field(2, "max", &Box::max);
    schemas.add<WorldBounds>("orrery.WorldBounds", {.tier = SnapshotTier::Frequent})
        .field(1, "min", &Box::min)
        .field(2, "max", &Box::max);
}

std::uint64_t detail::hash_world(const World& world) {
    return hash_world(world, [](std::uint64_t handle_bits) { return handle_bits; });
}

std::uint64_t detail::hash_world(const World& world, detail::AssetIds asset_ids) {
    WorldAccess::assert_not_in_system(world);
    Hasher hasher;
    hash_structure(hasher, WorldAccess::state(const_cast<World&>(world)));
    each_type(world, asset_ids, [&](std::uint64_t id, Kind kind, auto add) {
        hasher.add(kind == Kind::Resource ? ~id : id);
        add(hasher);
    });
    return hasher.digest();
}

void detail::hash_parts(const World& world, detail::AssetIds asset_ids, StateParts& parts) {
    WorldAccess::assert_not_in_system(world);
    parts.clear();
    const auto add_part = [&](std::uint64_t id, Kind kind, auto add) {
        Hasher hasher;
        add(hasher);
        parts.push_back({id, kind, hasher.digest()});
    };
    const WorldState& state = WorldAccess::state(const_cast<World&>(world));
    add_part(0, Kind::Entities, [&](Hasher& hasher) { hash_structure(hasher, state); });
    each_type(world, asset_ids, add_part);
}

detail::StateParts detail::differing_parts(const StateParts& first, const StateParts& second) {
    const auto key = [](const StatePart& part) { return std::pair(part.schema, part.kind); };
    StateParts parts;
    std::ranges::set_union(first, second, std::back_inserter(parts), {}, key, key);
    std::erase_if(parts, [&](const StatePart& part) {
        return std::ranges::count(first, part) > 0 && std::ranges::count(second, part) > 0;
    });
    return parts;
}

std::string detail::describe_part(Kind kind, std::string_view type_name) {
    if (kind == Kind::Entities) return "the entities or their hierarchy";
    return (kind == Kind::Component ? "component " : "resource ") + std::string(type_name);
}

std::string detail::describe_difference(const StateParts& first, const StateParts& second, const SchemaTable& schemas) {
    std::string text;
    for (const StatePart& part : differing_parts(first, second)) {
        const Schema* const schema = schemas.find(part.schema);
        if (!text.empty()) text += ", ";
        text += describe_part(part.kind, schema ? schema->name : std::to_string(part.schema));
    }
    return text;
}

std::vector<TypeKey> World::unhashed_types() const {
    std::vector<TypeKey> types;
    for (const detail::Pool* known : state_->pools) {
        if (known->count() > 0 && known != &state_->ids) types.push_back(known->component().key);
    }
    for (const auto& resource : state_->resources) types.push_back(resource.key);
    std::erase_if(types, [&](TypeKey type) { return schemas().find(type) != nullptr; });
    return types;
}

} // namespace orrery
