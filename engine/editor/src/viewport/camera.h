#pragma once

#include "lens.h"

#include <orrery/scene/origin.h>
#include <orrery/world/world.h>

namespace orrery::editor::viewport {

/// The editor's own camera: upright, at a distance from a target. It keeps absolute positions, so neither a shift of
/// the origin nor a restore that takes one back moves it.
class OrbitCamera {
public:
    OrbitCamera() = default;
    /// Sees what the view does, but for any roll.
    OrbitCamera(const View& view, const WorldOrigin& origin);

    View view(const WorldOrigin& origin) const;

    /// Both turn right and down, in radians. The first keeps the target in place, and the second the eye.
    void orbit(glm::dvec2 turn);
    void look(glm::dvec2 turn);
    /// Drags what is at the target's distance right and down, in heights of the picture.
    void pan(glm::dvec2 drag);
    /// Right, up and forwards, in distances to the target.
    void fly(glm::dvec3 step);
    /// Both multiply the distance. The first moves the eye, and the second the target.
    void zoom(double factor);
    void refocus(double factor);

    /// Looks at the target from this side.
    void look_from(glm::dvec3 side);
    /// Fits a box into the picture, without turning. For a point it stays close to the distance that it has.
    void frame(const Box& box, const WorldOrigin& origin, double aspect);

private:
    /// Right, up and backwards.
    glm::dmat3 axes() const;

    glm::dvec3 target_{0};
    double distance_ = 12;
    double yaw_ = -0.5;
    double pitch_ = 0.45; // Of the eye, above the target.
    double field_of_view_ = View{}.field_of_view;
};

/// What the `Camera` of the highest priority sees when at rest. Empty if none has a place.
std::optional<View> scene_camera_view(World& world);

} // namespace orrery::editor::viewport
