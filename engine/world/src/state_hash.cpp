// The state hash, and the schemas of the world's own components.

#include "world_state.h"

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

} // namespace

void detail::add_builtin_schemas(Schemas& schemas) {
    schemas.add<Name>("orrery.Name").field(1, "text", &Name::text);
    schemas.add<Layers>("orrery.Layers").field(1, "mask", &Layers::mask);
    schemas.add<Transform>("orrery.Transform")
        .field(1, "position", &Transform::position)
        .field(2, "rotation", &Transform::rotation)
        .field(3, "scale", &Transform::scale);
    schemas.add<Shear>("orrery.Shear").field(1, "matrix", &Shear::matrix);
    schemas.add<WorldTransform>("orrery.WorldTransform", {.tier = Tier::Frequent}).field(1, "rows", &Affine::rows);
    schemas.add<Bounds>("orrery.Bounds").field(1, "min", &Box::min).field(2, "max", &Box::max);
    schemas.add<WorldBounds>("orrery.WorldBounds", {.tier = Tier::Frequent})
        .field(1, "min", &Box::min)
        .field(2, "max", &Box::max);
}

std::uint64_t World::state_hash() const {
    return state_hash([](std::uint64_t handle_bits) { return handle_bits; });
}

std::uint64_t World::state_hash(AssetIds asset_ids) const {
    assert_not_in_system();
    Hasher hasher;
    hash_structure(hasher, *state_);
    // A type that is not in use adds nothing, so the hash does not depend on which plugins registered schemas.
    for (const auto& [id, schema] : schemas().all()) {
        if (const detail::Pool* const found = find_pool(schema.type->key); found && found->count() > 0) {
            hasher.add(id);
            hasher.add(found->count());
            for (detail::Row row = 0; row < found->rows(); ++row) {
                if (!found->entities()[row]) continue;
                hasher.add(found->entities()[row].bits());
                hash_fields(hasher, schema, found->at(row), schemas(), asset_ids);
            }
        }
        if (const void* const resource = find_resource(schema.type->key)) {
            hasher.add(~id);
            hash_fields(hasher, schema, resource, schemas(), asset_ids);
        }
    }
    return hasher.digest();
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
