#pragma once

// What the panels share on top of ImGui. Sizes are in multiples of `ImGui::GetFontSize()`, so that they follow the
// display's scale. Colours are opaque where they can be, since blending is in linear light.

#include <glm/vec2.hpp>
#include <imgui.h>

#include <map>
#include <string>
#include <string_view>

namespace orrery::editor {

/// The texture that stands for the picture of the scene.
constexpr ImTextureID scene_picture = 1;

/// The types of drag and drop. The first carries an `Entity`. The second carries nothing: see
/// `Workspace::dragged_asset`.
constexpr const char* entity_payload = "orrery.entity";
constexpr const char* asset_payload = "orrery.asset";

namespace colors {
constexpr ImU32 accent = IM_COL32(86, 156, 234, 255);
constexpr ImU32 selected = IM_COL32(255, 170, 51, 255);
constexpr ImU32 overridden = IM_COL32(120, 190, 255, 255);
constexpr ImU32 good = IM_COL32(110, 200, 120, 255);
constexpr ImU32 warning = IM_COL32(235, 190, 80, 255);
constexpr ImU32 failure = IM_COL32(245, 110, 100, 255);
constexpr ImU32 x = IM_COL32(232, 76, 76, 255);
constexpr ImU32 y = IM_COL32(120, 204, 72, 255);
constexpr ImU32 z = IM_COL32(72, 136, 240, 255);
} // namespace colors

inline ImVec2 to_imgui(glm::vec2 vector) {
    return {vector.x, vector.y};
}

inline glm::vec2 to_glm(ImVec2 vector) {
    return {vector.x, vector.y};
}

/// Shows any text as it is: neither % nor ## means anything.
inline void text(std::string_view line) {
    ImGui::TextUnformatted(line.data(), line.data() + line.size());
}

inline void text(ImU32 color, std::string_view line) {
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    text(line);
    ImGui::PopStyleColor();
}

inline void dim_text(std::string_view line) {
    text(ImGui::GetColorU32(ImGuiCol_TextDisabled), line);
}

/// Where named things were in the last frame, in pixels, so that a test can point at them as a user would.
struct Landmark {
    glm::vec2 low;
    glm::vec2 high;
};
using Landmarks = std::map<std::string, Landmark, std::less<>>;

/// Names a place `panel/name`, if landmarks are being kept.
inline void mark(std::string_view panel, std::string_view name, ImVec2 low, ImVec2 high) {
    if (auto* const landmarks = static_cast<Landmarks*>(ImGui::GetIO().UserData))
        (*landmarks)[std::string(panel).append("/").append(name)] = {to_glm(low), to_glm(high)};
}

/// Names the last widget, if it is in view.
inline void mark(std::string_view panel, std::string_view name) {
    if (ImGui::IsItemVisible()) mark(panel, name, ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
}

} // namespace orrery::editor
