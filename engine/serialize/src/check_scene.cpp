#include "check/checks.h"
#include "forms.h"

#include <orrery/core/detail/tick_step.h>

namespace orrery::detail {
namespace {

Result<> check_scene_slots(const Continuation& world, std::size_t entities) {
    const std::vector<Continuation::SceneSlot>& scenes = world.scenes;
    const auto is_loaded = [&](std::uint32_t slot) { return slot < scenes.size() && scenes[slot].used; };
    const auto refuse = [](std::uint32_t slot, const char* cause) {
        return Error{"scene slot " + std::to_string(slot) + ' ' + cause};
    };

    for (std::uint32_t slot = 0; slot < scenes.size(); ++slot) {
        if (scenes[slot].generation > SceneId::last_generation) return refuse(slot, "is past its last generation");
    }
    std::vector<bool> freed(scenes.size());
    for (const std::uint32_t slot : world.free_scenes) {
        if (slot >= scenes.size() || scenes[slot].used || freed[slot]) {
            return refuse(slot, "is listed as free, but is missing, in use or listed twice");
        }
        freed[slot] = true;
    }
    if (!is_loaded(world.current_scene)) return refuse(world.current_scene, "is the current one, but is not in use");
    if (!world.scene_of.empty() && world.scene_of.size() != entities) {
        return Error{"the entities and their scenes differ in number"};
    }
    const auto stray = std::ranges::find_if_not(world.scene_of, is_loaded);
    return stray == world.scene_of.end() ? Result<>{} : refuse(*stray, "has entities, but is not in use");
}

Result<> check_state(const SceneData& data) {
    const StoredState& state = *data.state;
    if (!data.parts.empty()) return Error{"a save cannot have parts of prefabs"};
    if (!is_tick_step(state.moment.step)) {
        return Error{"the step is " + AnyValue(state.moment.step).describe() + ", and must be 1e-9 to 1e9 seconds"};
    }
    if (!strictly_ascending(state.known_types)) return Error{"the known types are out of order"};
    return check_scene_slots(state.world, data.structure.entities.size());
}

/// For columns and for resources.
template <class Stored>
Result<> check_type_order(const std::vector<Stored>& all, const TypeTable& types, const std::string& what) {
    if (!strictly_ascending(all, &Stored::type)) return Error{"the " + what + " are out of order, or repeat a type"};
    for (const Stored& stored : all) {
        if (types.contains(stored.type)) continue;
        return Error{"the " + what + " include the type " + std::to_string(stored.type) + ", which is not described"};
    }
    return {};
}

Result<> check_columns(const SceneData& data, Roster& roster) {
    if (Result<> ordered = check_type_order(data.columns, *data.types, "columns"); !ordered) return ordered;
    for (const StoredColumn& column : data.columns) {
        const Result<> rows = column.entities.empty() ? Error{"it is empty"} : roster.check_subset(column.entities);
        if (!rows) return Error{"the column of " + data.types->at(column.type).name + ": " + rows.error().message};
    }
    return {};
}

} // namespace

Result<> check_scene(const SceneData& data, const SceneLimits& limits) {
    if (!data.types) return Error{"there is no table of types"};
    const Continuation* const world = data.state ? &data.state->world : nullptr;
    Result<Roster> roster = Roster::make(data.structure, world, limits.entities);
    if (!roster) return roster.error();

    Result<> checked = check_ids(data.structure, *roster);
    if (!checked) return checked;
    checked = roster->check_subset(data.structure.switched_off);
    if (!checked) return Error{"the entities that are switched off: " + checked.error().message};
    if (world) checked = check_state(data);
    if (checked) checked = check_hierarchy(data.structure, world, *roster);
    if (checked) checked = check_columns(data, *roster);
    if (checked) checked = check_type_order(data.resources, *data.types, "resources");
    if (checked) checked = check_parts(data, *roster);
    return checked;
}

} // namespace orrery::detail
