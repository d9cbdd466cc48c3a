#include "field_form.h"
#include "overrides.h"
#include "panel.h"
#include "types.h"
#include "ui.h"

#include <orrery/serialize/detail/unknown.h>
#include <orrery/world/detail/undoing.h>
#include <orrery/world/detail/world_access.h>

#include <imgui_internal.h>

#include <algorithm>
#include <format>

namespace orrery::editor {
namespace {

/// The components of an entity, in the order of showing.
struct InspectedComponents {
    InspectedComponents(World& world, Entity entity) {
        detail::each_pool_of(world, entity, [&](const detail::Pool& pool) {
            const TypeKey key = pool.component().key;
            // The top of the panel shows the first two.
            if (key == type_key<Name> || key == type_key<PersistentId> || key == type_key<detail::UnknownData>) return;
            if (const Schema* const schema = world.schemas().find(key)) {
                (is_engine_kept_component(*schema) ? kept : editable).push_back(schema);
            } else {
                unshown.emplace_back(key->name, "no schema");
            }
        });
        sort_types(editable);
        sort_types(kept);
        std::ranges::stable_partition(editable,
                                      [](const Schema* each) { return each->type->key == type_key<Transform>; });
        if (const auto* const unknown = world.get<detail::UnknownData>(entity)) {
            for (const detail::UnknownData::Item& item : unknown->items) {
                const auto stored = item.types->find(item.type);
                if (item.value.is_null() || stored == item.types->end()) continue;
                unshown.emplace_back(stored->second.name,
                                     world.schemas().find(item.type) ? "unknown fields" : "unknown");
            }
        }
        std::ranges::sort(unshown);
    }

    std::vector<const Schema*> editable;
    std::vector<const Schema*> kept;
    std::vector<std::pair<std::string, std::string_view>> unshown; ///< Each with the reason.
};

class InspectorPanel final : public Panel {
public:
    void show(Workspace& space) override {
        form_.begin(space);
        overrides_.update(space);
        if (const Entity entity = space.selection.primary(); space.world.alive(entity)) {
            const bool read_only = !space.edits.editable(entity);
            ImGui::BeginDisabled(read_only);
            show_activity(space, entity);
            ImGui::SameLine();
            show_name(space, entity);
            ImGui::EndDisabled();
            show_identity(space, entity);
            if (read_only) show_other_scene(space.world, entity);
            const InspectedComponents components(space.world, entity);
            for (const Schema* schema : components.editable) show_component(space, *schema, read_only);
            ImGui::BeginDisabled(read_only);
            show_add(space);
            // Above the fields, the list would move them from under the pointer as it grows.
            overrides_.show(space, form_);
            ImGui::EndDisabled();
            show_unshown(components);
            for (const Schema* schema : components.kept) form_.section({.schema = schema, .engine_kept = true});
        } else {
            dim_text("Nothing is selected.");
        }
        form_.end();
    }

private:
    /// Marks the last widget, and offers to revert it, if `which` is not null.
    void show_override(Workspace& space, const char* name, const PrefabOverride* which) {
        if (!which) return;
        ImGui::GetWindowDrawList()->AddRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), colors::overridden,
                                            ImGui::GetStyle().FrameRounding);
        mark("inspector", std::string(name) + ":overridden");
        ImGui::PushID(name);
        if (form_.begin_menu(ImGui::IsItemHovered() && ImGui::IsMouseReleased(ImGuiMouseButton_Right))) {
            if (form_.menu_item("Revert to prefab")) InspectorOverrides::revert_selected(space, form_, *which);
            ImGui::EndPopup();
        }
        ImGui::PopID();
    }

    void show_activity(Workspace& space, Entity entity) {
        const auto is_on = [&](Entity each) { return !detail::WorldAccess::switched_off(space.world, each); };
        bool on = is_on(entity);
        if (const std::array now{space.revision(), space.selection.version()}; std::exchange(compared_, now) != now) {
            mixed_activity_ =
                std::ranges::any_of(space.selection.entities(), [&](Entity each) { return is_on(each) != on; });
        }
        ImGui::PushItemFlag(ImGuiItemFlags_MixedValue, mixed_activity_);
        if (ImGui::Checkbox("##active", &on))
            form_.submit({on ? "Activate" : "Deactivate",
                          [&space, on](Entity each) { return space.edits.set_active(each, on); }});
        ImGui::PopItemFlag();
        mark("inspector", "active");
        if (mixed_activity_) mark("inspector", "active:mixed");
        field_tip("Active");
        show_override(space, "active", overrides_.find(PrefabOverride::Kind::Activity));
    }

    void show_name(Workspace& space, Entity entity) {
        const Schema& schema = *space.world.schemas().find<Name>();
        const SchemaField& field = schema.fields.front();
        const auto* const name = space.world.get<Name>(entity);
        const BoxLook look{ImGui::GetContentRegionAvail().x,
                           form_.differs(FieldPlace(schema, false).member(schema, field))};
        const std::optional<std::string> typed =
            form_.boxes().text("##name", name ? name->text : "", look, space.name_of(entity).c_str());
        mark("inspector", "name");
        if (typed) {
            form_.propose(ImGui::GetID("##name"), {"Rename", [&space, wanted = *typed](Entity each) {
                                                       return space.edits.rename(each, wanted);
                                                   }});
        }
        const PrefabOverride* const changed = overrides_.find(schema, &field);
        show_override(space, "name", changed ? changed : overrides_.find(schema, nullptr));
    }

    static void show_identity(Workspace& space, Entity entity) {
        const auto* const id = space.world.get<PersistentId>(entity);
        dim_text(id ? "Id " + to_string(*id) : "No id yet");
        mark("inspector", "id");
        field_tip(id ? "The persistent id. Click to copy it." : "It gets a persistent id when the scene is saved.");
        if (id && ImGui::IsItemClicked()) ImGui::SetClipboardText(to_string(*id).c_str());

        const std::size_t count = space.selection.entities().size();
        const std::string note = count > 1 ? std::format("{} selected", count) : "Entity " + to_string(entity);
        ImGui::SameLine();
        ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                             std::max(ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(note.c_str()).x, 0.0F));
        count > 1 ? text(colors::warning, note) : dim_text(note);
        if (count > 1) field_tip("An edit applies to all that have the component. Values in this colour differ.");
        if (!space.world.active(entity) && !detail::WorldAccess::switched_off(space.world, entity))
            dim_text("An ancestor is inactive.");
    }

    static void show_other_scene(const World& world, Entity entity) {
        ImGui::PushTextWrapPos();
        text(colors::warning, std::format("Read-only: it is in the scene \"{}\", which is not saved with this one.",
                                          *world.scene_name(world.scene_of(entity))));
        ImGui::PopTextWrapPos();
        mark("inspector", "other_scene");
    }

    void show_component(Workspace& space, const Schema& schema, bool read_only) {
        const auto remove = [&space, &schema](Entity each) {
            return find_object(space.world, each, schema) ? space.edits.remove(each, schema.name) : Result<>{};
        };
        form_.section({
            .schema = &schema,
            .read_only = read_only,
            .remove = [&] { form_.submit({"Remove " + std::string(type_title(schema.name)), remove}); },
            .overridden = [&](const SchemaField* field) { return overrides_.find(schema, field) != nullptr; },
            .revert =
                [&](const SchemaField* field) {
                    InspectorOverrides::revert_selected(space, form_, *overrides_.find(schema, field));
                },
        });
    }

    void show_add(Workspace& space) {
        ImGui::Spacing();
        const bool pressed = ImGui::Button("Add component", {ImGui::GetContentRegionAvail().x, 0});
        mark("inspector", "add");
        const AddableTypes types(space, false);
        if (const auto picked = form_.pick(pressed, types.choices())) {
            const Schema& schema = types.schema(picked->key);
            form_.submit({"Add " + std::string(type_title(schema.name)), [&space, &schema](Entity each) {
                              return find_object(space.world, each, schema) ? Result<>{}
                                                                            : space.edits.add(each, schema.name);
                          }});
        }
        ImGui::Spacing();
    }

    static void show_unshown(const InspectedComponents& components) {
        for (const auto& [name, reason] : components.unshown) {
            const ImVec2 low = ImGui::GetCursorScreenPos();
            const float right = low.x + ImGui::GetContentRegionAvail().x;
            const float split = right - ImGui::CalcTextSize(std::string(reason).c_str()).x - 1;
            const bool from_file = reason != "no schema";
            const std::size_t scope = name.rfind("::", name.find('<'));
            draw_fitted(low, split - ImGui::GetFontSize() / 2, name.substr(scope == std::string::npos ? 0 : scope + 2),
                        ImGui::GetColorU32(ImGuiCol_Text));
            draw_fitted({split, low.y}, right, reason, ImGui::GetColorU32(ImGuiCol_TextDisabled));
            ImGui::Dummy({right - low.x, ImGui::GetFrameHeight()});
            mark("inspector", (from_file ? "unknown/" : "unreflected/") + name);
            field_tip(name + (from_file ? "\nThe file has data that this program does not know. Saving keeps it."
                                        : "\nWithout a schema it is neither shown, saved nor hashed."));
        }
    }

    FieldForm form_{"inspector", FieldForm::Subject::Selection};
    InspectorOverrides overrides_;
    std::array<std::uint64_t, 2> compared_{}; // The revision and the selection's version.
    bool mixed_activity_ = false;
};

} // namespace

std::unique_ptr<Panel> make_inspector_panel() {
    return std::make_unique<InspectorPanel>();
}

} // namespace orrery::editor
