#include "readouts.h"

#include "ui.h"

#include <algorithm>
#include <format>

namespace orrery::editor {

std::string duration_readout(double microseconds) {
    if (microseconds < 99.95) return std::format("{:.1f} us", microseconds);
    if (microseconds < 999.5) return std::format("{:.0f} us", microseconds);
    return std::format("{:.{}f} ms", microseconds / 1000, microseconds < 9995 ? 2 : 1);
}

std::string count_readout(std::uint64_t count) {
    std::string digits = std::to_string(count);
    for (std::size_t end = digits.size(); end > 3;) digits.insert(end -= 3, 1, ',');
    return digits;
}

std::string unqualified_name(std::string_view type) {
    // Clang's spelling, whose space would otherwise begin a name.
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    std::string name;
    while (!type.empty()) {
        if (type.starts_with(anonymous)) {
            type.remove_prefix(anonymous.size());
        } else if (type.starts_with("::")) {
            name.erase(name.find_last_of("<, ") + 1);
            type.remove_prefix(2);
        } else {
            name += type.front();
            type.remove_prefix(1);
        }
    }
    return name;
}

void right_readout(std::string_view figure, ImU32 color) {
    const float width = ImGui::CalcTextSize(figure.data(), figure.data() + figure.size()).x;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(ImGui::GetContentRegionAvail().x - width, 0.0F));
    text(color, figure);
}

void readout_row(std::string_view label, std::string_view value) {
    if (value.empty()) return;
    ImGui::TableNextColumn();
    dim_text(label);
    ImGui::TableNextColumn();
    ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + 28 * ImGui::GetFontSize());
    text(value);
    ImGui::PopTextWrapPos();
}

void color_key(ImU32 color) {
    const float size = ImGui::GetFontSize();
    ImGui::Dummy({0.7F * size, size});
    const glm::vec2 corner = to_glm(ImGui::GetItemRectMin()) + glm::vec2(0, 0.15F * size);
    ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(corner), to_imgui(corner + 0.7F * size), color, 0.12F * size);
    ImGui::SameLine(0, 0.4F * size);
}

void centred_notice(std::string_view panel, std::string_view headline, std::string_view advice) {
    const float left = ImGui::GetCursorPosX();
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const auto centre = [&](std::string_view line) {
        const float width = ImGui::CalcTextSize(line.data(), line.data() + line.size()).x;
        ImGui::SetCursorPosX(left + std::max((room.x - width) / 2, 0.0F));
    };
    ImGui::SetCursorPosY(ImGui::GetCursorPosY() + std::max(room.y / 2 - ImGui::GetTextLineHeightWithSpacing(), 0.0F));
    ImGui::PushTextWrapPos(0);
    centre(headline);
    text(headline);
    mark(panel, "notice");
    centre(advice);
    dim_text(advice);
    ImGui::PopTextWrapPos();
}

} // namespace orrery::editor
