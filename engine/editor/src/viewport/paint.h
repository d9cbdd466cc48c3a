#pragma once

#include "handles.h"
#include "markers.h"
#include "ui.h"

#include <string>

namespace orrery::editor::viewport {

/// The colour with its opacity multiplied.
ImU32 faded(ImU32 color, double opacity);
ImU32 axis_color(int axis);

/// Draws over the picture, in ImGui's current window. Pixels count from the picture's top left.
class Painter {
public:
    Painter(const Lens& lens, glm::vec2 corner);

    void wire(glm::dvec3 from, glm::dvec3 to, ImU32 color, float thickness = 1) const;
    void marker(Marker::Kind kind, glm::dvec2 pixel, ImU32 color) const;
    /// Also marks the grips, as "viewport/handle.x" and so on.
    void handles(const Handles& handles, std::optional<Grip> hovered) const;
    void drag(const HandleDrag& drag, glm::dvec2 pointer) const;
    void rectangle(glm::dvec2 low, glm::dvec2 high) const;
    /// On a dark plate, and kept within the picture.
    void label(glm::dvec2 pixel, const std::string& words, ImU32 color) const;

private:
    ImVec2 at(glm::dvec2 pixel) const { return to_imgui(corner_ + glm::vec2(pixel)); }
    void path(std::span<const glm::dvec2> points) const;
    void shape(const HandleShape& shape, Tool tool, ImU32 color, bool lit) const;

    ImDrawList& list_;
    const Lens& lens_;
    glm::vec2 corner_;
    float unit_; // A pixel, at the display's scale.
};

} // namespace orrery::editor::viewport
