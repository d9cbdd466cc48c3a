#include "field_picker.h"

#include "field_boxes.h"
#include "ui.h"

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <algorithm>

namespace orrery::editor {

bool matches_search(std::string_view text, std::string_view search) {
    const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
    while (!search.empty()) {
        const std::string_view word = search.substr(0, search.find(' '));
        if (!word.empty() && std::ranges::search(text, word, {}, lower, lower).empty()) return false;
        search.remove_prefix(std::min(word.size() + 1, search.size()));
    }
    return true;
}

void FieldPicker::open() {
    search_.clear();
    ImGui::OpenPopup("picker");
}

std::optional<FieldPicker::Picked> FieldPicker::show(const PickerChoices& choices, bool stale) {
    if (!ImGui::IsPopupOpen("picker")) return std::nullopt;
    const ImGuiStyle& style = ImGui::GetStyle();
    const ImVec2 low = ImGui::GetItemRectMin(), high = ImGui::GetItemRectMax();
    const ImVec2 size(std::max(ImGui::GetFontSize() * 20, high.x - low.x),
                      ImGui::GetFrameHeight() * 11 + style.WindowPadding.y * 2);
    const ImVec2 screen = ImGui::GetMainViewport()->Size;
    ImGui::SetNextWindowPos({std::max(std::min(low.x, screen.x - size.x - style.WindowPadding.x), 0.0F),
                             high.y + size.y <= screen.y ? high.y : std::max(low.y - size.y, 0.0F)});
    ImGui::SetNextWindowSize(size);
    if (!ImGui::BeginPopup("picker", ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav)) return std::nullopt;

    const bool appearing = ImGui::IsWindowAppearing();
    if (appearing) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-1);
    const bool searched = ImGui::InputTextWithHint("##search", "Search", &search_) || appearing;
    mark(panel_, "search");
    if (searched) {
        found_ = choices.find(search_);
        current_ = 0;
    }
    const int move = int{ImGui::IsKeyPressed(ImGuiKey_DownArrow)} - int{ImGui::IsKeyPressed(ImGuiKey_UpArrow)};
    current_ = std::max(std::min(current_ + move, static_cast<int>(found_.size()) - 1), 0);

    std::optional<std::uint64_t> key = show_rows(choices, searched || move != 0);
    const bool entered = ImGui::IsKeyPressed(ImGuiKey_Enter, false) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter, false);
    if (entered && !appearing && !found_.empty()) key = found_[current_];
    if (key || stale || ImGui::IsKeyPressed(ImGuiKey_Escape, false)) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
    return key && !stale ? std::optional(Picked{*key, search_}) : std::nullopt;
}

std::optional<std::uint64_t> FieldPicker::show_rows(const PickerChoices& choices, bool follow) {
    std::optional<std::uint64_t> picked;
    const float height = ImGui::GetFrameHeight();
    const float margin = ImGui::GetStyle().FramePadding.x;
    ImGui::BeginChild("rows", {}, ImGuiChildFlags_None, ImGuiWindowFlags_NoNav);
    if (follow) {
        const float top = height * static_cast<float>(current_);
        ImGui::SetScrollY(std::min(std::max(ImGui::GetScrollY(), top + height - ImGui::GetWindowHeight()), top));
    }
    if (found_.empty()) dim_text("Nothing matches.");
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(0, 0));
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(found_.size()), height);
    while (clipper.Step()) {
        for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
            const PickerRow row = choices.describe(found_[index], search_);
            ImGui::PushID(index);
            if (ImGui::Selectable("##row", index == current_, ImGuiSelectableFlags_None, {0, height}))
                picked = found_[index];
            ImGui::PopID();
            mark(panel_, "pick/" + row.name);
            const ImVec2 low = ImGui::GetItemRectMin();
            const float right = ImGui::GetItemRectMax().x - margin;
            const float remark = std::max(right - ImGui::CalcTextSize(row.remark.c_str()).x - 1, (low.x + right) / 2);
            const ImU32 dim = ImGui::GetColorU32(ImGuiCol_TextDisabled);
            draw_fitted({low.x + margin, low.y}, remark - margin, row.name,
                        row.dim ? dim : ImGui::GetColorU32(ImGuiCol_Text));
            draw_fitted({remark, low.y}, right, row.remark, dim);
        }
    }
    ImGui::PopStyleVar();
    ImGui::EndChild();
    return picked;
}

} // namespace orrery::editor
