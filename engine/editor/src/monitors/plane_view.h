#pragma once

#include <glm/vec2.hpp>
#include <imgui.h>

namespace orrery::editor {

/// A window on a plane, which dragging moves and the wheel zooms. It works in doubles, since a map can be vast.
class PlaneView {
public:
    /// The limits are in pixels for each unit of the plane.
    PlaneView(double least_scale, double most_scale) : least_scale_(least_scale), most_scale_(most_scale) {}

    /// Takes `size` pixels of ImGui's window as one widget, and deals with the mouse. Returns whether that has moved
    /// it.
    bool interact(const char* id, ImVec2 size);
    /// Whether the mouse is over it and is not dragging.
    bool hovered() const { return hovered_; }
    /// Whether the left button has just been let go without a drag.
    bool clicked() const { return clicked_; }

    /// Shows all of a rectangle, as far as the limits allow.
    void fit(glm::dvec2 low, glm::dvec2 high);
    void set_centre(glm::dvec2 centre) { centre_ = centre; }
    void set_scale(double scale);
    double scale() const { return scale_; }

    /// The corners of what is shown, on the plane.
    glm::dvec2 low() const { return centre_ - size_ / (2 * scale_); }
    glm::dvec2 high() const { return centre_ + size_ / (2 * scale_); }

    ImVec2 to_screen(glm::dvec2 point) const;
    glm::dvec2 to_plane(ImVec2 pixel) const;

private:
    double least_scale_;
    double most_scale_;
    double scale_ = 1;
    glm::dvec2 centre_{0};
    glm::dvec2 corner_{0};
    glm::dvec2 size_{1};
    bool hovered_ = false;
    bool clicked_ = false;
    bool dragged_ = false;
};

} // namespace orrery::editor
