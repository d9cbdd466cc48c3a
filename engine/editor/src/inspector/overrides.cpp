#include "overrides.h"

#include "ui.h"

#include <algorithm>
#include <chrono>
#include <format>

namespace orrery::editor {
namespace {

std::string describe_override(const PrefabOverride& which) {
    const std::string type(type_title(which.component));
    switch (which.kind) {
    case PrefabOverride::Kind::Field: return type + '.' + which.field;
    case PrefabOverride::Kind::AddedComponent: return type + " added";
    case PrefabOverride::Kind::RemovedComponent: return type + " removed";
    case PrefabOverride::Kind::RemovedPart: return "Removed";
    case PrefabOverride::Kind::Parent: return "Parent";
    case PrefabOverride::Kind::Activity: break;
    }
    return "Activity";
}

} // namespace

void InspectorOverrides::update(Workspace& space) {
    constexpr unsigned frames_between = 30;
    constexpr std::chrono::milliseconds noticeable(4);
    World& world = space.world;
    const Entity entity = space.selection.primary();
    if (entity == entity_ && epoch_ == world.epoch()) {
        if (revision_ == space.revision()) return;
        const bool busy = space.in_gesture() || (space.playback.running() && version_ == space.edits.version());
        if (busy && (slow_ || ++frames_waited_ < frames_between)) return;
    }
    const auto* const part = world.get<PrefabPart>(entity);
    const std::string path = part ? part->path : "";
    *this = {};
    entity_ = entity;
    instance_ = part ? part->instance : world.has<PrefabInstance>(entity) ? entity : Entity{};
    revision_ = space.revision();
    version_ = space.edits.version();
    epoch_ = world.epoch();
    if (!instance_) return;

    const auto start = std::chrono::steady_clock::now();
    Result<std::vector<PrefabOverride>> found = prefab_overrides(world, instance_);
    slow_ = std::chrono::steady_clock::now() - start > noticeable;
    problem_ = found.error().message;
    if (found) overrides_ = *std::move(found);
    if (entity_ != instance_) std::erase_if(overrides_, [&](const PrefabOverride& each) { return each.path != path; });
}

const PrefabOverride* InspectorOverrides::find(PrefabOverride::Kind kind, std::string_view component,
                                               std::string_view field) const {
    if (entity_ == instance_) return nullptr;
    const auto found = std::ranges::find_if(overrides_, [&](const PrefabOverride& each) {
        return each.kind == kind && each.component == component && each.field == field;
    });
    return found == overrides_.end() ? nullptr : &*found;
}

const PrefabOverride* InspectorOverrides::find(const Schema& schema, const SchemaField* field) const {
    return field ? find(PrefabOverride::Kind::Field, schema.name, field->name)
                 : find(PrefabOverride::Kind::AddedComponent, schema.name);
}

void InspectorOverrides::revert(Workspace& space, FieldForm& form, const PrefabOverride& which) const {
    form.later([&space, instance = instance_, which] { space.report(space.edits.revert(instance, which)); });
}

void InspectorOverrides::revert_selected(Workspace& space, FieldForm& form, const PrefabOverride& which) {
    form.submit({"Revert " + describe_override(which), [&space, which](Entity each) -> Result<> {
                     const auto* const part = space.world.get<PrefabPart>(each);
                     if (!part) return {};
                     const Entity instance = part->instance;
                     PrefabOverride own = which;
                     own.path = part->path;
                     const Result<std::vector<PrefabOverride>> all = prefab_overrides(space.world, instance);
                     if (!all) return all.error();
                     return std::ranges::find(*all, own) == all->end() ? Result<>{} : space.edits.revert(instance, own);
                 }});
}

void InspectorOverrides::revert_all(Workspace& space, FieldForm& form) const {
    form.later([this, &space] {
        if (entity_ == instance_) return void(space.report(space.edits.revert_all(instance_)));
        Transaction all(space.edits, "Revert the part's overrides");
        for (const PrefabOverride& which : overrides_) {
            if (!space.report(space.edits.revert(instance_, which))) return;
        }
        all.commit();
    });
}

void InspectorOverrides::show(Workspace& space, FieldForm& form) const {
    const auto* const instance = space.world.get<PrefabInstance>(instance_);
    if (!instance) return;
    const bool part = entity_ != instance_;
    const std::string file(space.world.resource<Assets>().name(instance->prefab));
    ImGui::PushID("prefab");
    const bool open = FieldForm::heading((part ? "Part of " : "Instance of ") + file, colors::overridden, true);
    mark("inspector", "prefab");
    field_tip(file);
    if (part) {
        beside();
        if (icon_button("instance", FieldIcon::GoTo, "Select the instance"))
            form.later([&space, holder = instance_] { space.selection.set(holder); });
        mark("inspector", "prefab:go");
    }
    if (open && !problem_.empty()) {
        ImGui::PushTextWrapPos();
        text(colors::failure, problem_);
        ImGui::PopTextWrapPos();
    } else if (open) {
        const std::size_t count = overrides_.size();
        const float button = ImGui::CalcTextSize("Revert all").x + 2 * ImGui::GetStyle().FramePadding.x;
        const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
        ImGui::AlignTextToFramePadding();
        dim_text(count == 0 ? "No overrides" : std::format("{} override{}", count, count == 1 ? "" : "s"));
        ImGui::SameLine(right - button);
        ImGui::BeginDisabled(count == 0);
        if (ImGui::Button("Revert all")) revert_all(space, form);
        ImGui::EndDisabled();
        mark("inspector", "revert_all");

        constexpr std::size_t rows_in_view = 8;
        const float height = ImGui::GetFrameHeightWithSpacing();
        if (count > 0) {
            ImGui::BeginChild("overrides", {0, height * static_cast<float>(std::min(count, rows_in_view))});
            ImGuiListClipper clipper;
            clipper.Begin(static_cast<int>(count), height);
            while (clipper.Step()) {
                for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
                    ImGui::PushID(index);
                    show_override(space, form, overrides_[index]);
                    ImGui::PopID();
                }
            }
            ImGui::EndChild();
        }
    }
    ImGui::PopID();
}

void InspectorOverrides::show_override(Workspace& space, FieldForm& form, const PrefabOverride& which) const {
    const std::string what = describe_override(which);
    const Entity part = prefab_part(space.world, instance_, which.path);
    const std::string who = space.world.has<Name>(part) ? space.name_of(part) : which.path;
    const ImVec2 low = ImGui::GetCursorScreenPos();
    const float width = std::max(ImGui::GetContentRegionAvail().x - icon_room(), 1.0F);
    if (ImGui::InvisibleButton("override", {width, ImGui::GetFrameHeight()}) && part)
        form.later([&space, part] { space.selection.set(part); });
    mark("inspector", "override/" + which.path + '/' + what);
    field_tip(which.path + '\n' + what);
    if (ImGui::IsItemHovered() && part && part != entity_) {
        ImGui::GetWindowDrawList()->AddRectFilled(low, ImGui::GetItemRectMax(),
                                                  ImGui::GetColorU32(ImGuiCol_FrameBgHovered));
    }
    const float margin = std::round(ImGui::GetFontSize() * 0.7F);
    const float split = entity_ == instance_ ? std::round(low.x + width * 0.38F) : low.x + margin;
    draw_fitted({low.x + margin, low.y}, split - margin / 2, who, ImGui::GetColorU32(ImGuiCol_Text));
    draw_fitted({split, low.y}, low.x + width, what, colors::overridden);
    beside();
    if (icon_button("revert", FieldIcon::Revert, "Revert to the prefab")) revert(space, form, which);
    mark("inspector", "revert/" + which.path + '/' + what);
}

} // namespace orrery::editor
