#include "forms.h"
#include "scalars.h"
#include "state.h"

#include <algorithm>
#include <bit>

namespace orrery::detail::text {
namespace {

void write_numbers(JsonWriter& json, std::string_view key, std::span<const std::uint32_t> numbers) {
    if (numbers.empty()) return;
    json.key(key).open_rows(numbers.size());
    for (const std::uint32_t number : numbers) json.number(number);
    json.close();
}

void write_handles(JsonWriter& json, std::string_view key, std::span<const Entity> handles) {
    if (handles.empty()) return;
    json.key(key).open_rows(handles.size());
    for (const Entity handle : handles) json.string(spell_handle(handle));
    json.close();
}

void write_type_ids(JsonWriter& json, std::span<const std::uint64_t> ids, JsonWriter::Layout layout) {
    json.open_list(layout);
    for (const std::uint64_t id : ids) json.string(spell_type_id(id));
    json.close();
}

/// A list with an object of one line for each item, unless there are none.
template <class Items, class WriteMembers>
void write_objects(JsonWriter& json, std::string_view key, const Items& items, WriteMembers write_members) {
    if (items.empty()) return;
    json.key(key).open_list();
    for (const auto& item : items) {
        json.open_object(JsonWriter::OneLine);
        write_members(item);
        json.close();
    }
    json.close();
}

void write_orders(JsonWriter& json, const SceneData& data, const std::unordered_map<Entity, std::uint32_t>& positions) {
    const auto write_order = [&](std::string_view key, std::span<const Entity> entities) {
        if (std::ranges::is_sorted(entities, {}, [&](Entity entity) { return positions.at(entity); })) return;
        std::vector<std::uint32_t> slots(entities.size());
        std::ranges::transform(entities, slots.begin(), &Entity::index);
        write_numbers(json, key, slots);
    };
    json.key("order").open_object();
    write_order("entities", data.structure.entities);
    write_order("inactive", data.structure.switched_off);
    write_order("ids", data.structure.identified);
    write_order("children", data.structure.children);
    std::map<std::string_view, std::span<const Entity>> columns;
    for (const StoredColumn& column : data.columns) columns[data.types->at(column.type).name] = column.entities;
    json.key("components").open_object();
    for (const auto& [name, entities] : columns) write_order(name, entities);
    json.close();
    json.close();
}

} // namespace

void write_state(JsonWriter& json, const SceneData& data, const std::unordered_map<Entity, std::uint32_t>& positions,
                 const std::filesystem::path& file) {
    const StoredState& state = *data.state;
    const Continuation& world = state.world;
    json.open_object();
    json.key("tick").number(state.moment.tick);
    json.key("seed").number(state.moment.seed);
    json.key("step").raw(spell_number(std::bit_cast<std::uint64_t>(state.moment.step), {ValueKind::Float, 8}));
    json.key("id_salt").number(world.id_salt);
    json.key("slots").number(world.slots);
    write_handles(json, "reusable", world.reusable);

    write_objects(json, "scenes", world.scenes, [&](const Continuation::SceneSlot& scene) {
        json.key("name").string(scene.name);
        json.key("generation").number(scene.generation);
        if (!scene.used) json.key("used").boolean(false);
    });
    json.key("current_scene").number(world.current_scene);
    write_numbers(json, "free_scenes", world.free_scenes);

    write_numbers(json, "holes", world.holes);
    write_handles(json, "bounded", world.bounded);
    if (!world.groups.empty()) {
        json.key("groups").open_list();
        for (const std::vector<std::uint64_t>& group : world.groups) write_type_ids(json, group, JsonWriter::OneLine);
        json.close();
    }
    write_objects(json, "unseen", world.unseen, [&](const Continuation::Unseen& unseen) {
        json.key("reader").string(unseen.reader);
        write_handles(json, "entities", unseen.entities);
    });
    write_type_ids(json.key("known_types"), state.known_types, JsonWriter::LineEach);

    // In order of the path as it is written, which does not depend on where the project lies.
    std::map<std::string, std::string_view> assets;
    for (const auto& [path, name] : state.asset_names) assets.emplace(relative_asset_path(path, file), name);
    write_objects(json, "assets", assets, [&](const auto& asset) {
        json.key("file").string(asset.first);
        json.key("name").string(asset.second);
    });
    write_orders(json, data, positions);
    json.close();
}

} // namespace orrery::detail::text
