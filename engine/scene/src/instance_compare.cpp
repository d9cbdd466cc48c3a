#include "instance.h"

#include <orrery/reflect/detail/objects.h>
#include <orrery/serialize/detail/unknown.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::detail {
namespace {

const void* find_object(const Pool* pool, Entity entity) {
    return pool && pool->contains(entity) ? pool->at(pool->find_row(entity)) : nullptr;
}

/// Takes over what was stated, as far as the part still has it to say.
void add_stated(const World& world, PartState& part) {
    const StatedOverrides& stated = world.get<PrefabPart>(part.entity)->stated;
    const auto* const unknown = world.get<UnknownData>(part.entity);
    const auto unknown_item = [&](std::uint64_t type) { return unknown ? unknown->find(type) : nullptr; };
    const auto has = [&](const Schema& schema) {
        return find_object(WorldAccess::find_pool(world, schema.type->key), part.entity) != nullptr;
    };

    part.own_parent |= stated.parent;
    part.own_activity |= stated.activity;
    for (const auto [type, id] : stated.fields) {
        const Schema* const schema = world.schemas().find(type);
        const FieldRecord* const kept = unknown_item(type) ? unknown_item(type)->value.get<FieldRecord>() : nullptr;
        if (schema ? !has(*schema) : !kept) continue;
        const SchemaField* const field = schema ? schema->field(id) : nullptr;
        if (field ? !field->attributes.transient : kept && kept->find(id)) part.fields[type].insert(id);
        if (!schema) part.fields[type];
    }
    for (const std::uint64_t type : stated.without) {
        const Schema* const schema = world.schemas().find(type);
        if (schema ? !has(*schema) : unknown_item(type) != nullptr) part.without.insert(type);
    }
}

void compare_component(const World& world, const Schema& schema, const void* own, const void* base, const PartMap& map,
                       PartState& part) {
    if (!own) return base ? void(part.without.insert(schema.id)) : void();
    if (!base) part.fields[schema.id];
    for (const SchemaField& field : schema.fields) {
        if (field.attributes.transient) continue;
        if (base) {
            AnyValue expected = read_value(field.in(base), *field.type, world.schemas());
            map.remap().apply(expected);
            // A file cannot tell a handle that has gone stale from a null one.
            AnyValue actual = read_value(field.in(own), *field.type, world.schemas());
            Remap{[&](Entity entity) { return world.alive(entity) ? entity : Entity{}; },
                  [](PersistentId id) { return id; }}
                .apply(actual);
            if (actual == expected) continue;
        }
        part.fields[schema.id].insert(field.id);
    }
}

} // namespace

InstanceState compare_instance(const World& world, Entity holder, std::span<const Entity> parts, const Staged& prefab) {
    const World& base = prefab.world;
    const auto* const holder_id = world.get<PersistentId>(holder);
    PartMap map(prefab, holder_id ? *holder_id : PersistentId{});
    InstanceState state;
    std::vector<std::pair<Entity, PartState*>> pairs;
    for (const Entity entity : parts) {
        const PersistentId id = fold_path(split_path(world.get<PrefabPart>(entity)->path));
        const auto [entry, added] = state.emplace(id, PartState{entity});
        const Entity source = added ? base.resolve({id}) : Entity{};
        if (!source) continue;
        map.set(source, entity);
        pairs.emplace_back(source, &entry->second);
    }
    const auto expected_parent = [&](Entity source) { return base.parent(source) ? map(base.parent(source)) : holder; };
    for (const Entity source : prefab.entities) {
        if (!map(source) && expected_parent(source)) state[*base.get<PersistentId>(source)].removed = true;
    }
    for (const auto& [source, part] : pairs) {
        part->own_parent = !expected_parent(source) || world.parent(part->entity) != expected_parent(source);
        part->own_activity = WorldAccess::switched_off(world, part->entity) != WorldAccess::switched_off(base, source);
        add_stated(world, *part);
    }
    for (const auto& [id, schema] : world.schemas().all()) {
        const Pool* const own_pool = WorldAccess::find_pool(world, schema.type->key);
        const Pool* const base_pool = WorldAccess::find_pool(base, schema.type->key);
        if ((!own_pool && !base_pool) || !can_be_overridden(schema)) continue;
        for (const auto& [source, part] : pairs) {
            compare_component(world, schema, find_object(own_pool, part->entity), find_object(base_pool, source), map,
                              *part);
        }
    }
    return state;
}

} // namespace orrery::detail
