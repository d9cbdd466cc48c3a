#include "listing.h"

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace orrery::editor::listing {
namespace {

float row_text_top(float row_top) {
    return row_top + std::floor((row_height() - ImGui::GetFontSize()) / 2);
}

} // namespace

float row_height() {
    return std::round(ImGui::GetFontSize() * 1.35F);
}

void draw_icon(Icon icon, ImVec2 corner, ImU32 color) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float radius = ImGui::GetFontSize() * 0.42F;
    const float thickness = std::max(1.0F, std::round(radius / 6));
    const ImVec2 middle(corner.x + row_height() / 2, corner.y + row_height() / 2);
    // Points go clockwise, from -1 to 1.
    const auto trace = [&](std::initializer_list<ImVec2> points) {
        for (const ImVec2 point : points) list.PathLineTo({middle.x + point.x * radius, middle.y + point.y * radius});
    };
    const auto fill = [&](std::initializer_list<ImVec2> points, float opacity = 1) {
        trace(points);
        list.PathFillConvex(ImGui::GetColorU32(color, opacity));
    };
    const auto stroke = [&](std::initializer_list<ImVec2> points, ImDrawFlags flags = 0) {
        trace(points);
        list.PathStroke(color, flags, thickness);
    };
    constexpr float side = 0.87F;
    switch (icon) {
    case Icon::Dot: return list.AddCircleFilled(middle, radius * 0.4F, color);
    case Icon::Ring: return list.AddCircle(middle, radius * 0.55F, color, 0, thickness);
    case Icon::Box:
        stroke({{0, -1}, {side, -0.5F}, {side, 0.5F}, {0, 1}, {-side, 0.5F}, {-side, -0.5F}}, ImDrawFlags_Closed);
        stroke({{-side, -0.5F}, {0, 0}, {side, -0.5F}});
        return stroke({{0, 0}, {0, 1}});
    case Icon::SolidBox:
        fill({{0, -1}, {side, -0.5F}, {0, 0}, {-side, -0.5F}});
        fill({{-side, -0.5F}, {0, 0}, {0, 1}, {-side, 0.5F}}, 0.55F);
        return fill({{0, 0}, {side, -0.5F}, {side, 0.5F}, {0, 1}}, 0.28F);
    case Icon::Layers:
        fill({{0, -1}, {1, -0.45F}, {0, 0.1F}, {-1, -0.45F}});
        stroke({{-1, 0}, {0, 0.55F}, {1, 0}});
        return stroke({{-1, 0.45F}, {0, 1}, {1, 0.45F}});
    case Icon::Folder:
        fill({{-1, -0.8F}, {-0.25F, -0.8F}, {0.15F, -0.35F}, {-1, -0.35F}});
        return fill({{-1, -0.5F}, {1, -0.5F}, {1, 0.8F}, {-1, 0.8F}});
    case Icon::Page:
        return stroke({{-0.7F, -0.9F}, {0.2F, -0.9F}, {0.7F, -0.4F}, {0.7F, 0.9F}, {-0.7F, 0.9F}}, ImDrawFlags_Closed);
    }
}

float draw_label(std::string_view label, ImVec2 corner, float right, ImU32 color) {
    if (right <= corner.x) return corner.x;
    constexpr std::size_t more_than_fits = 1024;
    std::string line(label.substr(0, more_than_fits));
    std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
    const char* const end = line.data() + line.size();
    const ImVec2 size = ImGui::CalcTextSize(line.data(), end);
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::RenderTextEllipsis(ImGui::GetWindowDrawList(), {corner.x, row_text_top(corner.y)},
                              {right, corner.y + row_height()}, right, line.data(), end, &size);
    ImGui::PopStyleColor();
    return std::min(corner.x + size.x, right);
}

float draw_note(std::string_view note, ImVec2 top_right, ImU32 color) {
    const std::string line(note);
    const float left = top_right.x - ImGui::CalcTextSize(line.c_str()).x;
    ImGui::GetWindowDrawList()->AddText({left, row_text_top(top_right.y)}, color, line.c_str());
    return left;
}

bool search_field(std::string& search, const char* hint, float width) {
    ImGui::SetNextItemWidth(width);
    return ImGui::InputTextWithHint("##search", hint, &search,
                                    ImGuiInputTextFlags_EscapeClearsAll | ImGuiInputTextFlags_EnterReturnsTrue);
}

} // namespace orrery::editor::listing
