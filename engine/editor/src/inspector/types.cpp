#include "types.h"

#include "field_place.h"

#include <orrery/world/detail/world_access.h>

#include <algorithm>
#include <array>

namespace orrery::editor {
namespace {

// By name, since a program need not link the modules that have them.
constexpr auto engine_kept_components =
    std::to_array<std::string_view>({"AnimatedPart", "AnimatedWeights", "AwaitingGround", "CellMember", "HeldPose",
                                     "HeldWeights", "ModelInstance", "ModelPart", "PhysicsSuspended", "PrefabInstance",
                                     "PrefabPart", "RenderingSuspended", "WorldBounds", "WorldTransform"});
constexpr auto engine_settings = std::to_array<std::string_view>({"PhysicsSettings", "StreamingSettings"});
/// These are components even while no system or entity has used them.
constexpr auto engine_plain_components =
    std::to_array<std::string_view>({"Animator",   "Appearance", "Bounds",       "Camera",       "CharacterController",
                                     "ClipMixer",  "Collider",   "HudBar",       "HudText",      "Layers",
                                     "Lighting",   "MeshCopies", "MeshInstance", "MorphWeights", "RigidBody",
                                     "ScriptData", "Shear",      "SkinJoints",   "Streamed",     "StreamingSource",
                                     "Transform"});

bool is_engine_type(const Schema& schema) {
    return schema.name.starts_with("orrery.");
}

bool is_engine_type_among(const Schema& schema, std::span<const std::string_view> titles) {
    return is_engine_type(schema) && std::ranges::find(titles, type_title(schema.name)) != titles.end();
}

bool is_type_of_a_field(const Schema& schema, const Schemas& schemas) {
    for (const auto& [id, owner] : schemas.all()) {
        for (const SchemaField& field : owner.fields) {
            for (const ValueType* type = field.type; type && &owner != &schema; type = type->element) {
                if (type->key == schema.type->key) return true;
            }
        }
    }
    return false;
}

} // namespace

bool is_engine_kept_component(const Schema& schema) {
    return detail::is_derived(schema.type->key) || is_engine_type_among(schema, engine_kept_components);
}

bool is_engine_kept_resource(const Schema& schema) {
    return is_engine_type(schema) && !is_engine_type_among(schema, engine_settings);
}

void sort_types(std::vector<const Schema*>& schemas) {
    std::ranges::sort(schemas, {}, [](const Schema* schema) {
        return std::pair(is_engine_type(*schema), std::string_view(schema->name));
    });
}

std::string_view AddableTypes::doubt(const Schema& schema) const {
    const World& world = space_.world;
    if (is_engine_type_among(schema, engine_settings)) return resources_ ? "" : "a resource";
    if (is_engine_type_among(schema, engine_plain_components) ||
        detail::WorldAccess::find_pool(world, schema.type->key))
        return resources_ ? "a component" : "";
    if (find_object(world, {}, schema)) return "a resource";
    const std::vector<ChannelReport> channels = space_.app.events().report();
    if (std::ranges::find(channels, schema.type->key->name, &ChannelReport::name) != channels.end()) return "an event";
    if (is_type_of_a_field(schema, world.schemas())) return "a field's type";
    return is_engine_type(schema) ? "the engine's" : "";
}

std::vector<std::uint64_t> AddableTypes::find(std::string_view search) const {
    const World& world = space_.world;
    std::vector<const Schema*> offered;
    for (const auto& [id, schema] : world.schemas().all()) {
        if (!matches_search(type_title(schema.name), search) && schema.name != search) continue;
        const auto lacks = [&](Entity entity) { return !find_object(world, entity, schema); };
        const bool kept = resources_ ? is_engine_kept_resource(schema)
                                     : is_engine_kept_component(schema) || schema.type->key == type_key<Name>;
        if (!kept && (resources_ ? lacks({}) : std::ranges::any_of(space_.selection.entities(), lacks)))
            offered.push_back(&schema);
    }
    sort_types(offered);
    std::ranges::stable_partition(offered, [&](const Schema* schema) { return doubt(*schema).empty(); });
    // So that a whole name and Enter add that very type.
    std::ranges::stable_partition(
        offered, [&](const Schema* schema) { return type_title(schema->name).size() == search.size(); });
    std::vector<std::uint64_t> keys(offered.size());
    std::ranges::transform(offered, keys.begin(), &Schema::id);
    return keys;
}

PickerChoices AddableTypes::choices() const {
    return {[this](std::string_view search) { return find(search); },
            [this](std::uint64_t key, std::string_view) {
                const std::string_view remark = doubt(schema(key));
                return PickerRow{std::string(type_title(schema(key).name)), std::string(remark), !remark.empty()};
            }};
}

const Schema& AddableTypes::schema(std::uint64_t key) const {
    return *space_.world.schemas().find(key);
}

} // namespace orrery::editor
