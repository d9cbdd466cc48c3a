// The widgets for what refers to an entity, an asset or a scene.

#include "assets/dragged.h"
#include "field_form.h"
#include "ui.h"

#include <orrery/assets/detail/asset_access.h>
#include <orrery/assets/detail/inventory.h>

#include <algorithm>
#include <cstring>
#include <format>
#include <set>

namespace orrery::editor {
namespace {

/// In a picker of handles: what was typed, in place of one. No handle has these bits.
constexpr std::uint64_t typed_in_picker = Entity().bits();

std::string id_text_of(const World& world, Entity entity) {
    const auto* const id = world.get<PersistentId>(entity);
    return id ? to_string(*id) : "";
}

Entity entity_in_payload(const ImGuiPayload& payload) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, payload.Data, sizeof bits);
    return Entity(bits);
}

/// Whether a reference would still lead there after saving and opening. Only an id leads into another scene, and one
/// that is given out now would not be saved.
bool can_refer_to(const Workspace& space, const FieldPlace& place, Entity target) {
    return space.edits.editable(target) ||
           (place.type->kind == ValueKind::SoftReference && space.world.has<PersistentId>(target));
}

/// By name or id. One that has exactly that name or id comes first.
std::vector<std::uint64_t> search_entities(const Workspace& space, const FieldPlace& place, std::string_view search) {
    const World& world = space.world;
    const Entity by_id = world.resolve({PersistentId::parse(search).value_or(PersistentId())});
    std::vector<std::uint64_t> found, others;
    for (const Entity entity : world.entities()) {
        if (!can_refer_to(space, place, entity)) continue;
        if (search.empty()) {
            others.push_back(entity.bits());
            continue;
        }
        const std::string name = space.name_of(entity);
        if (entity == by_id || name == search) {
            found.push_back(entity.bits());
        } else if (matches_search(name, search)) {
            others.push_back(entity.bits());
        }
    }
    found.insert(found.end(), others.begin(), others.end());
    return found;
}

/// The handle in what is being dragged that suits a field, if there is one.
std::optional<std::uint64_t> dragged_handle_for(const Placeable& dragged, TypeKey type) {
    if (type == type_key<Model> && dragged.model) return dragged.model.bits();
    if (type == type_key<Prefab> && dragged.prefab) return dragged.prefab.bits();
    if (type == type_key<Mesh> && dragged.mesh) return dragged.mesh.bits();
    return std::nullopt;
}

/// "Fox.glb#mesh/0" for "models/Fox.glb#mesh/0".
std::string_view without_folders(std::string_view asset) {
    return asset.substr(detail::split_asset_path(asset).first.rfind('/') + 1);
}

bool dragged_file_suits(const Placeable& dragged, TypeKey type) {
    const std::string file = dragged.file.filename().string();
    const bool scene = file.ends_with(".scene.json") || file.ends_with(".scene.bin");
    return !file.empty() && type == (scene ? type_key<Prefab> : type_key<Model>);
}

} // namespace

void FieldForm::show_clear(const FieldPlace& place, bool anything) {
    beside();
    ImGui::BeginDisabled(!anything || place.attributes.read_only);
    if (icon_button("clear", FieldIcon::Cross, "Clear"))
        submit(edit(place, fresh_value(*place.type, {}, space_->world.schemas())));
    ImGui::EndDisabled();
    mark(panel_, place.name() + ":clear");
}

void FieldForm::refer_to(const FieldPlace& place, Entity target) {
    World& world = space_->world;
    if (!world.alive(target)) return space_->log(Message::Kind::Failure, place.name() + ": that entity has ended");
    if (!can_refer_to(*space_, place, target))
        return space_->log(Message::Kind::Failure, place.name() + ": that entity is not saved with this scene");
    if (place.type->kind == ValueKind::EntityHandle) return submit(edit(place, AnyValue(target)));
    // Not before the edit is made, since giving out an id is a change of structure.
    submit(edit(place, [&world, target](Entity, const void*) { return SoftRef{world.identify(target)}; }));
}

void FieldForm::show_entity(const FieldPlace& place, float width) {
    Workspace& space = *space_;
    const World& world = space.world;
    const AnyValue value = read(place);
    const auto* const soft = value.get<SoftRef>();
    const Entity target = soft ? world.resolve(*soft) : value.as<Entity>();
    const bool set = soft ? static_cast<bool>(*soft) : static_cast<bool>(target);
    const bool there = world.alive(target);
    const std::string shown = there  ? space.name_of(target)
                              : !set ? "None"
                              : soft ? to_string(soft->id) + " (not loaded)"
                                     : to_string(target) + " (ended)";
    const ImU32 color =
        set && !there && !soft ? colors::failure : ImGui::GetColorU32(there ? ImGuiCol_Text : ImGuiCol_TextDisabled);

    ImGui::BeginDisabled(place.attributes.read_only);
    const BoxLook style = look(place, width - 2 * icon_room());
    const bool pressed = choice_button("entity", shown, color, style);
    mark(panel_, place.name());
    if (there && ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled))
        field_tip(std::format("{}\n{} {}", shown, to_string(target), id_text_of(world, target)));
    if (!place.attributes.read_only && ImGui::BeginDragDropTarget()) {
        if (const ImGuiPayload* const payload = ImGui::AcceptDragDropPayload(entity_payload))
            refer_to(place, entity_in_payload(*payload));
        ImGui::EndDragDropTarget();
    }
    ImGui::EndDisabled();

    const auto find = [&](std::string_view search) {
        std::vector<std::uint64_t> found = search_entities(space, place, search);
        // A soft reference may lead into a file that is not loaded.
        const std::optional<PersistentId> id = PersistentId::parse(search);
        if (soft && id && *id && !world.resolve({*id})) found.push_back(typed_in_picker);
        return found;
    };
    const auto describe = [&](std::uint64_t key, std::string_view search) -> PickerRow {
        if (key == typed_in_picker) return {std::string(search), "an id that is not loaded"};
        const Entity entity(key);
        const Entity parent = world.parent(entity);
        if (!world.alive(entity)) return {to_string(entity), "ended", true};
        return {space.name_of(entity), parent ? "in " + space.name_of(parent) : id_text_of(world, entity)};
    };
    if (const auto picked = pick(pressed, {find, describe})) {
        picked->key == typed_in_picker ? submit(edit(place, AnyValue(SoftRef{PersistentId(picked->search)})))
                                       : refer_to(place, Entity(picked->key));
    }

    beside();
    ImGui::BeginDisabled(!there);
    if (icon_button("go", FieldIcon::GoTo, "Select it")) later([&space, target] { space.selection.set(target); });
    ImGui::EndDisabled();
    mark(panel_, place.name() + ":go");
    show_clear(place, set || style.mixed);
}

void FieldForm::show_asset(const FieldPlace& place, float width) {
    Workspace& space = *space_;
    Assets& assets = space.world.resource<Assets>();
    const TypeKey type = place.type->asset;
    const std::uint64_t bits = read(place).as<AssetRef>().handle_bits;
    const bool set = static_cast<bool>(Handle<void>(bits));
    const LoadState state = assets.state(bits);
    const bool broken = set && (state == LoadState::Absent || state == LoadState::Failed);
    const std::string shown = !set                         ? "None"
                              : state == LoadState::Absent ? "(unloaded)"
                                                           : std::string(assets.name(bits));
    const ImU32 color = broken ? colors::failure
                               : ImGui::GetColorU32(state == LoadState::Ready ? ImGuiCol_Text : ImGuiCol_TextDisabled);

    const auto use = [&](std::uint64_t handle) {
        if (assets.state(handle) == LoadState::Absent)
            return space.log(Message::Kind::Failure, place.name() + ": that asset has been unloaded");
        submit(edit(place, AnyValue(AssetRef{handle, type, {}})));
    };
    const auto load = [&](const std::filesystem::path& file) {
        later([this, &assets, place, file, type] {
            const Result<std::uint64_t> loaded = detail::AssetAccess::load(assets, file, type);
            space_->touch();
            if (space_->report(loaded))
                apply_to_all(*space_, targets(), edit(place, AnyValue(AssetRef{*loaded, type, {}})));
        });
    };

    const BoxLook style = look(place, width - icon_room());
    const bool pressed = choice_button("asset", without_folders(shown), color, style);
    mark(panel_, place.name());
    if (set && ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled))
        field_tip(state == LoadState::Failed ? assets.error(bits) : shown);
    if (!place.attributes.read_only && ImGui::BeginDragDropTarget()) {
        const Placeable& dragged = space.dragged_asset;
        const std::optional<std::uint64_t> handle = dragged_handle_for(dragged, type);
        if ((handle || dragged_file_suits(dragged, type)) && ImGui::AcceptDragDropPayload(asset_payload))
            handle ? use(*handle) : load(dragged.file);
        if (const std::optional<DraggedAsset> loaded = dragged_loaded_asset();
            loaded && loaded->type == type && ImGui::AcceptDragDropPayload(loaded_asset_payload))
            use(loaded->bits);
        ImGui::EndDragDropTarget();
    }

    const auto find = [&](std::string_view search) {
        std::vector<std::uint64_t> found = detail::ready_of_type(assets, type);
        std::erase_if(found, [&](std::uint64_t handle) { return !matches_search(assets.name(handle), search); });
        if (search.find('.') != std::string_view::npos && !detail::AssetAccess::find(assets, search, type))
            found.push_back(typed_in_picker);
        return found;
    };
    const auto describe = [&](std::uint64_t key, std::string_view search) -> PickerRow {
        if (key == typed_in_picker) return {std::string(search), "load this file"};
        return {std::string(assets.name(key)), key == bits ? "current" : ""};
    };
    if (const auto picked = pick(pressed, {find, describe}))
        picked->key == typed_in_picker ? load(picked->search) : use(picked->key);
    show_clear(place, set || style.mixed);
}

void FieldForm::show_scene(const FieldPlace& place, float width) {
    const World& world = space_->world;
    const auto name_of = [&](SceneId scene) -> std::string {
        const std::string* const name = world.scene_name(scene);
        return name ? *name : scene ? "(unloaded)" : "None";
    };
    const SceneId scene = read(place).as<SceneId>();
    const BoxLook style = look(place, width - icon_room());
    const bool pressed =
        choice_button("scene", name_of(scene),
                      ImGui::GetColorU32(world.scene_name(scene) ? ImGuiCol_Text : ImGuiCol_TextDisabled), style);
    mark(panel_, place.name());

    const auto find = [&](std::string_view search) {
        std::set<std::uint64_t> scenes{world.current_scene().bits()};
        for (const Entity entity : world.entities()) scenes.insert(world.scene_of(entity).bits());
        std::erase_if(scenes, [&](std::uint64_t key) { return !matches_search(name_of(SceneId(key)), search); });
        return std::vector(scenes.begin(), scenes.end());
    };
    const auto describe = [&](std::uint64_t key, std::string_view) { return PickerRow{name_of(SceneId(key))}; };
    if (const auto picked = pick(pressed, {find, describe})) submit(edit(place, AnyValue(SceneId(picked->key))));
    show_clear(place, scene || style.mixed);
}

} // namespace orrery::editor
