#include "file_picker.h"

#include "ui.h"

#include <orrery/core/detail/lower_case.h>

#include <imgui_stdlib.h>

#include <algorithm>
#include <utility>

namespace orrery::editor {
namespace {

bool has_scene_ending(const std::filesystem::path& file) {
    const std::string extension = detail::lower_case(file.extension().string());
    return extension == ".json" || extension == ".bin";
}

} // namespace

FilePicker::FilePicker(const std::filesystem::path& file, bool to_save) : to_save_(to_save) {
    enter(file.parent_path());
    if (to_save) name_ = offered_ = file.filename().string();
}

void FilePicker::enter(const std::filesystem::path& folder) {
    folder_ = folder.lexically_normal();
    entries_.clear();
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder_, error), end; !error && entry != end;
         entry.increment(error)) {
        std::error_code ignored;
        const bool is_file = !entry->is_directory(ignored);
        std::string name = entry->path().filename().string();
        if (!name.starts_with('.') && (!is_file || has_scene_ending(name)))
            entries_.push_back({is_file, std::move(name)});
    }
    trouble_ = error ? "This folder cannot be read: " + error.message() : "";
    std::ranges::sort(entries_);
    if (folder_.has_relative_path()) entries_.insert(entries_.begin(), {false, ".."});
}

std::string FilePicker::show_entries() {
    std::string chosen;
    const float em = ImGui::GetFontSize();
    if (ImGui::BeginChild("entries", {36 * em, 16 * em}, ImGuiChildFlags_FrameStyle)) {
        if (!trouble_.empty()) text(colors::failure, trouble_);
        ImGuiListClipper clipper;
        clipper.Begin(static_cast<int>(entries_.size()));
        while (clipper.Step()) {
            for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
                const Entry& entry = entries_[row];
                ImGui::PushID(row);
                if (ImGui::Selectable("##entry", entry.name == name_, ImGuiSelectableFlags_AllowDoubleClick)) {
                    if (entry.is_file) name_ = entry.name;
                    if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) chosen = entry.name;
                }
                mark("dialog", entry.name);
                ImGui::SameLine(0, 0);
                entry.is_file ? text(entry.name) : text(colors::accent, entry.name + '/');
                ImGui::PopID();
            }
        }
    }
    ImGui::EndChild();
    return chosen;
}

std::optional<std::filesystem::path> FilePicker::show() {
    dim_text(folder_.string());
    const std::string clicked = show_entries();
    if (std::exchange(focus_name_, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(36 * ImGui::GetFontSize());
    bool chosen = ImGui::InputTextWithHint("##name", "A name or a path", &name_,
                                           ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    mark("dialog", "name");
    chosen |= ImGui::Button(to_save_ ? "Save" : "Open");
    mark("dialog", to_save_ ? "Save" : "Open");
    if (clicked.empty() && (!chosen || name_.empty())) return std::nullopt;

    std::filesystem::path path = folder_ / (clicked.empty() ? name_ : clicked);
    if (std::error_code ignored; is_directory(path, ignored)) {
        enter(path);
        if (clicked.empty()) name_ = offered_;
        focus_name_ = true;
        return std::nullopt;
    }
    if (to_save_ && !has_scene_ending(path)) path += path.extension() == ".scene" ? ".json" : ".scene.json";
    return path.lexically_normal();
}

} // namespace orrery::editor
