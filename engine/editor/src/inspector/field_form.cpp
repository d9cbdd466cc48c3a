// A form's frame: what it is about, when its edits are made, and its headings.

#include "field_form.h"

#include "ui.h"

#include <orrery/reflect/detail/objects.h>

#include <imgui_internal.h>

#include <algorithm>
#include <cmath>

namespace orrery::editor {

void FieldForm::begin(Workspace& space) {
    space_ = &space;
    const Entity primary = subject_ == Subject::Selection ? space.selection.primary() : Entity{};
    const std::array era{space.world.epoch(), space.openings()};
    subject_changed_ = primary != shown_ || era != era_;
    shown_ = primary;
    era_ = era;

    const bool escaped = (bout_.under_way() || boxes_.in_use()) && ImGui::IsKeyPressed(ImGuiKey_Escape, false);
    if (escaped || subject_changed_) {
        escaped ? bout_.cancel(space) : bout_.finish(space);
        // Widgets have the same ids for every entity, so that what is folded stays so. None may stay active.
        if (bout_widget_ != 0 && ImGui::GetActiveID() == bout_widget_) ImGui::ClearActiveID();
        boxes_.let_go();
        bout_widget_ = 0;
    }
    if (escaped) ImGui::SetKeyOwner(ImGuiKey_Escape, ImGui::GetID("escape"), ImGuiInputFlags_LockUntilRelease);
    if (subject_changed_) turn_ = {};

    const float unit = ImGui::GetFontSize();
    const float width = ImGui::GetContentRegionAvail().x;
    left_ = ImGui::GetCursorScreenPos().x;
    column_ = left_ + std::round(std::clamp(width * 0.37F, 4 * unit, 12 * unit));
    right_ = left_ + width;
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, std::round(unit / 5));
}

void FieldForm::end() {
    ImGui::PopStyleVar();
    boxes_.end_frame();
    for (const std::function<void()>& call : std::exchange(later_, {})) call();
    // A shortcut may save or play, which must not find the edit made on some targets only.
    const bool shortcut = bout_.partial() && ImGui::GetIO().KeyCtrl && !ImGui::IsAnyMouseDown();
    if (shortcut || bout_widget_ == 0 || ImGui::GetActiveID() != bout_widget_) {
        bout_.finish(*space_);
        bout_widget_ = 0;
        turn_.starts = nullptr;
    }
}

std::span<const Entity> FieldForm::targets() const {
    return subject_ == Subject::Selection ? space_->selection.entities() : std::span(&shown_, 1);
}

void FieldForm::submit(FieldEdit edit) {
    later([this, edit = std::move(edit)] {
        bout_.finish(*space_);
        apply_to_all(*space_, targets(), edit);
    });
}

void FieldForm::propose(ImGuiID widget, FieldEdit edit) {
    // A tick must not see the 0 that is on the way to 0.5.
    const bool wait = boxes_.typed_into(widget) && space_->playback.running();
    later([this, widget, wait, edit = std::move(edit)] {
        if (std::exchange(bout_widget_, widget) != widget) bout_.finish(*space_);
        wait ? bout_.hold_back(*space_, targets(), edit) : bout_.propose(*space_, targets(), edit);
    });
}

FieldEdit FieldForm::edit(const FieldPlace& place, Change change) const {
    return {"Set " + std::string(type_title(place.name())),
            [&space = *space_, place, change = std::move(change)](Entity entity) -> Result<> {
                const void* const present = place.in(find_object(space.world, entity, *place.schema));
                if (!present) return {};
                const AnyValue value = change(entity, present);
                return entity ? space.edits.set(entity, place.schema->name, place.path, value)
                              : space.edits.set_resource(place.schema->name, place.path, value);
            }};
}

FieldEdit FieldForm::edit(const FieldPlace& place, AnyValue value) const {
    return edit(place, [value = std::move(value)](Entity, const void*) { return value; });
}

AnyValue FieldForm::read(const FieldPlace& place) const {
    return detail::read_value(place.in(object_), *place.type, space_->world.schemas());
}

bool FieldForm::differs(const FieldPlace& place) {
    return subject_ == Subject::Selection && differences_.differs(*space_, place);
}

BoxLook FieldForm::look(const FieldPlace& place, float width) {
    const ImVec2 low = ImGui::GetCursorScreenPos();
    const ImVec2 high(low.x + width, low.y + ImGui::GetFrameHeight());
    const bool mixed = ImGui::IsRectVisible(low, high) && differs(place);
    if (mixed) mark(panel_, place.name() + ":mixed", low, high);
    return {width, mixed};
}

std::optional<FieldPicker::Picked> FieldForm::pick(bool pressed, const PickerChoices& choices) {
    if (pressed) picker_.open();
    return picker_.show(choices, subject_changed_);
}

bool FieldForm::begin_menu(bool wanted) const {
    if (wanted) ImGui::OpenPopup("menu");
    if (!ImGui::BeginPopup("menu")) return false;
    if (subject_changed_ || ImGui::IsKeyPressed(ImGuiKey_Escape, false)) ImGui::CloseCurrentPopup();
    return true;
}

bool FieldForm::menu_item(const char* name, bool enabled) const {
    const bool chosen = ImGui::MenuItem(name, nullptr, false, enabled);
    mark(panel_, std::string("menu/") + name);
    return chosen && !subject_changed_;
}

bool FieldForm::heading(std::string_view title, ImU32 color, bool open_at_first) {
    const float unit = ImGui::GetFontSize();
    ImGui::Dummy({0, 0});
    const ImVec2 low = ImGui::GetCursorScreenPos();
    const ImVec2 high(low.x + ImGui::GetContentRegionAvail().x, low.y + ImGui::GetFrameHeight());
    bool& open = *ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID("open"), open_at_first);
    if (ImGui::InvisibleButton("heading", {std::max(high.x - low.x - icon_room(), 1.0F), high.y - low.y})) open = !open;

    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(low, high, ImGui::GetColorU32(ImGui::IsItemHovered() ? ImGuiCol_ButtonHovered : ImGuiCol_Button),
                       ImGui::GetStyle().FrameRounding);
    ImGui::RenderArrow(&list, {low.x + 0.15F * unit, low.y + ImGui::GetStyle().FramePadding.y + 0.15F * unit},
                       ImGui::GetColorU32(ImGuiCol_TextDisabled), open ? ImGuiDir_Down : ImGuiDir_Right, 0.7F);
    draw_fitted({low.x + std::round(1.3F * unit), low.y}, high.x - icon_room(), title, color);
    return open;
}

void FieldForm::section(const FormSection& section) {
    const Schema& schema = *section.schema;
    section_ = &section;
    object_ = find_object(space_->world, shown_, schema);
    const FieldPlace whole(schema, section.engine_kept || section.read_only);
    const bool added = section.overridden(nullptr);
    const bool changed = added || std::ranges::any_of(schema.fields, [&](const SchemaField& field) {
                             return section.overridden(&field);
                         });

    ImGui::PushID(&schema);
    const ImU32 plain = ImGui::GetColorU32(section.engine_kept ? ImGuiCol_TextDisabled : ImGuiCol_Text);
    const bool open = heading((added ? "+ " : "") + std::string(type_title(schema.name)),
                              changed ? colors::overridden : plain, !section.engine_kept);
    mark(panel_, schema.name);
    if (added) mark(panel_, schema.name + ":overridden");
    field_tip(schema.name + (section.engine_kept ? "\nThe engine keeps it." : added ? "\nThe prefab lacks it." : ""));
    if (!whole.attributes.read_only) {
        bool wanted = ImGui::IsItemHovered() && ImGui::IsMouseReleased(ImGuiMouseButton_Right);
        beside();
        wanted |= icon_button("more", FieldIcon::Dots, "");
        mark(panel_, schema.name + ":menu");
        if (begin_menu(wanted)) {
            if (menu_item("Reset to defaults")) {
                FieldEdit reset = edit(whole, whole.default_value(space_->world.schemas()));
                reset.label = "Reset " + std::string(type_title(schema.name));
                submit(std::move(reset));
            }
            if (added && menu_item("Revert to prefab")) section.revert(nullptr);
            if (section.remove && menu_item("Remove")) section.remove();
            ImGui::EndPopup();
        }
    }
    if (open) show_fields(whole, schema, 0);
    ImGui::PopID();
}

} // namespace orrery::editor
