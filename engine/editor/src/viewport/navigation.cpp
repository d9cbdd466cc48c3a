#include "navigation.h"

#include "bounds.h"
#include "paint.h"
#include "picking.h"
#include "ui.h"

#include <imgui_internal.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace orrery::editor::viewport {

void Navigation::update(Workspace& space, bool game_camera, glm::dvec2 size) {
    size_ = size;
    if (std::exchange(opening_, space.openings()) != space.openings()) start_document(space);
    const bool just_asked = !std::exchange(game_camera_, game_camera);
    if (!space.playback.playing()) {
        playing_.reset();
        through_game_ = false;
    } else if (game_camera && (space.playback.running() || just_asked || !playing_)) {
        playing_.reset();
        through_game_ = true;
        mode_ = Mode::None;
    } else {
        take_over(space);
    }
}

void Navigation::start_document(Workspace& space) {
    const WorldOrigin origin = world_origin(space.world);
    editing_ = {};
    if (const std::optional<View> seen = scene_camera_view(space.world)) {
        editing_ = OrbitCamera(*seen, origin);
        // A camera that follows nothing has no target to orbit, so what is in the middle of its picture serves.
        const Lens lens(*seen, size_);
        if (const std::optional<Pick> ahead = pick(space.world, lens, size_ / 2.0))
            editing_.refocus(ahead->depth / lens.focus);
    } else {
        editing_.frame(box_around_all(space.world), origin, size_.x / size_.y);
    }
}

std::optional<View> Navigation::view(const Workspace& space) const {
    if (through_game_) return std::nullopt;
    return playing_.value_or(editing_).view(world_origin(space.world));
}

OrbitCamera& Navigation::take_over(const Workspace& space) {
    if (!space.playback.playing()) return editing_;
    if (!playing_) playing_ = through_game_ ? OrbitCamera(space.stage.drawn, world_origin(space.world)) : editing_;
    through_game_ = false;
    return *playing_;
}

void Navigation::frame(Workspace& space) {
    const Box box = space.selection.empty() ? box_around_all(space.world)
                                            : box_around(space.world, space.selection.tops(space.world));
    take_over(space).frame(box, world_origin(space.world), size_.x / size_.y);
}

void Navigation::steer(const Workspace& space) {
    const ImGuiIO& io = ImGui::GetIO();
    if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
        const double factor = std::pow(0.85, io.MouseWheel);
        // The speed of flight goes by the distance to the target.
        mode_ == Mode::Fly ? take_over(space).refocus(1 / factor) : take_over(space).zoom(factor);
    }
    if (!ImGui::IsItemActive()) {
        mode_ = Mode::None;
        return;
    }
    if (ImGui::IsItemActivated()) {
        if (ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
            mode_ = Mode::Fly;
        } else if (ImGui::IsMouseDown(ImGuiMouseButton_Middle) || io.KeyAlt) {
            mode_ = io.KeyShift ? Mode::Pan : Mode::Orbit;
        }
        return;
    }
    if (mode_ == Mode::None) return;
    // Or letting go of Alt would lead to the menus.
    for (const ImGuiKey key : {ImGuiKey_LeftAlt, ImGuiKey_RightAlt}) ImGui::SetKeyOwner(key, ImGui::GetItemID());
    if (mode_ == Mode::Fly) fly(space);

    const glm::dvec2 moved = to_glm(io.MouseDelta);
    if (moved == glm::dvec2(0)) return;
    const glm::dvec2 turn = moved * (0.1 / ImGui::GetFontSize());
    switch (mode_) {
    case Mode::Orbit: take_over(space).orbit(turn); break;
    case Mode::Pan: take_over(space).pan(moved / size_.y); break;
    case Mode::Fly: take_over(space).look(turn / 2.0); break;
    case Mode::None: break;
    }
}

void Navigation::fly(const Workspace& space) {
    const ImGuiIO& io = ImGui::GetIO();
    const auto between = [](ImGuiKey less, ImGuiKey more) { return ImGui::IsKeyDown(more) - ImGui::IsKeyDown(less); };
    const glm::dvec3 way(between(ImGuiKey_A, ImGuiKey_D), between(ImGuiKey_Q, ImGuiKey_E),
                         between(ImGuiKey_S, ImGuiKey_W));
    if (way == glm::dvec3(0) || io.KeyCtrl) return;
    take_over(space).fly(glm::normalize(way) * (std::min<double>(io.DeltaTime, 0.1) * (io.KeyShift ? 3 : 0.8)));
}

void Navigation::show_axes(const Workspace& space, const Lens& lens, glm::vec2 middle) {
    const float unit = ImGui::GetFontSize();
    const float radius = 0.56F * unit;
    const auto side_of = [](int end) { return glm::dmat3(end < 3 ? 1 : -1)[end % 3]; };
    const auto spot_of = [&](int end) {
        return middle + glm::vec2(glm::dot(side_of(end), lens.right), -glm::dot(side_of(end), lens.up)) * (1.9F * unit);
    };
    std::array ends{0, 1, 2, 3, 4, 5};
    std::ranges::stable_sort(ends, {}, [&](int end) { return glm::dot(side_of(end), lens.forward); });

    // The nearest get the pointer first, and are drawn last.
    constexpr std::array names{"axis.x", "axis.y", "axis.z", "axis.-x", "axis.-y", "axis.-z"};
    int hovered = -1;
    for (const int end : ends) {
        ImGui::SetCursorScreenPos(to_imgui(spot_of(end) - radius));
        if (ImGui::InvisibleButton(names[end], {2 * radius, 2 * radius})) {
            const bool there = glm::dot(side_of(end), lens.forward) < -0.9999;
            take_over(space).look_from(there ? -side_of(end) : side_of(end));
        }
        if (ImGui::IsItemHovered()) hovered = end;
        mark("viewport", names[end]);
    }
    std::ranges::reverse(ends);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (const int end : ends) {
        const ImU32 color = axis_color(end % 3);
        const ImVec2 spot = to_imgui(spot_of(end));
        if (end < 3) {
            list.AddLine(to_imgui(middle - 0.5F), to_imgui(spot_of(end) - 0.5F), color, unit / 7.5F);
            list.AddCircleFilled(spot, radius, color);
            const std::array<char, 2> letter{"XYZ"[end]};
            const glm::vec2 low = glm::round(spot_of(end) - to_glm(ImGui::CalcTextSize(letter.data())) / 2.0F);
            list.AddText(to_imgui(low), IM_COL32(12, 14, 18, 255), letter.data());
        } else {
            list.AddCircleFilled(spot, radius * 0.7F, IM_COL32(20, 22, 26, 170));
            list.AddCircle(spot, radius * 0.7F, color, 0, unit / 12);
        }
        if (end == hovered) list.AddCircle(spot, radius + 1, IM_COL32_WHITE, 0, unit / 10);
    }
}

} // namespace orrery::editor::viewport
