#include "saving.h"

#include "edits.h"
#include "ui.h"

#include <imgui_stdlib.h>

namespace orrery::editor {

void SavePrefabPopup::open(const Workspace& space, Entity entity) {
    entity_ = entity;
    epoch_ = space.world.epoch();
    name_ = space.name_of(entity);
    error_.clear();
    ImGui::OpenPopup("saving");
}

bool SavePrefabPopup::show(Workspace& space, const std::filesystem::path& folder) {
    if (!ImGui::BeginPopup("saving")) return false;
    const std::filesystem::path& root = space.app.assets().root();
    text("Save as a prefab in " + (root.filename() / folder).string());
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(ImGui::GetFontSize() * 14);
    bool accepted =
        ImGui::InputText("##name", &name_, ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    mark("assets/saving", "name");
    ImGui::SameLine(0, ImGui::GetStyle().ItemInnerSpacing.x);
    dim_text(".scene.json");
    ImGui::SameLine();
    accepted |= ImGui::Button("Save");
    mark("assets/saving", "Save");
    if (!error_.empty()) text(colors::failure, error_);

    const bool gone = epoch_ != space.world.epoch() || !space.world.alive(entity_);
    bool written = false;
    if (accepted && !gone) {
        const Result<> saved = save_as_prefab(space, entity_, root / folder, name_);
        error_ = saved.error().message;
        written = space.report(saved);
    }
    if (written || gone || ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
    return written;
}

} // namespace orrery::editor
