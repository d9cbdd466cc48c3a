#include "plane_view.h"

#include "ui.h"

#include <glm/common.hpp>

#include <algorithm>
#include <cmath>

namespace orrery::editor {

bool PlaneView::interact(const char* id, ImVec2 size) {
    constexpr double zoom_per_notch = 1.2;
    constexpr double pixels_per_notch = 60;
    corner_ = to_glm(ImGui::GetCursorScreenPos());
    size_ = glm::max(to_glm(size), 1.0F);
    const bool released = ImGui::InvisibleButton(id, to_imgui(size_), ImGuiButtonFlags_MouseButtonMask_);
    ImGui::SetItemKeyOwner(ImGuiKey_MouseWheelY); // Or the window would scroll too.

    const ImGuiIO& io = ImGui::GetIO();
    glm::dvec2 shift(0);
    if (ImGui::IsItemActivated()) dragged_ = false;
    for (const ImGuiMouseButton button : {ImGuiMouseButton_Left, ImGuiMouseButton_Right, ImGuiMouseButton_Middle}) {
        if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(button)) continue;
        shift = to_glm(dragged_ ? io.MouseDelta : ImGui::GetMouseDragDelta(button));
        dragged_ = true;
    }
    hovered_ = ImGui::IsItemHovered() && !(ImGui::IsItemActive() && dragged_);
    clicked_ = released && !dragged_ && ImGui::IsMouseReleased(ImGuiMouseButton_Left);

    if (hovered_) shift.x += (io.MouseWheelH + (io.KeyShift ? io.MouseWheel : 0)) * pixels_per_notch;
    if (hovered_ && !io.KeyShift && io.MouseWheel != 0) {
        const glm::dvec2 held = to_plane(io.MousePos);
        set_scale(scale_ * std::pow(zoom_per_notch, io.MouseWheel));
        centre_ += held - to_plane(io.MousePos);
    }
    centre_ -= shift / scale_;
    return shift != glm::dvec2(0);
}

void PlaneView::fit(glm::dvec2 low, glm::dvec2 high) {
    const glm::dvec2 scales = size_ / glm::max(high - low, 1e-9);
    set_scale(std::min(scales.x, scales.y));
    centre_ = (low + high) / 2.0;
}

void PlaneView::set_scale(double scale) {
    scale_ = std::clamp(scale, least_scale_, most_scale_);
}

ImVec2 PlaneView::to_screen(glm::dvec2 point) const {
    return to_imgui(glm::round(corner_ + size_ / 2.0 + (point - centre_) * scale_));
}

glm::dvec2 PlaneView::to_plane(ImVec2 pixel) const {
    return centre_ + (glm::dvec2(to_glm(pixel)) - corner_ - size_ / 2.0) / scale_;
}

} // namespace orrery::editor
