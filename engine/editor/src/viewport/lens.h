#pragma once

#include <orrery/render/view.h>

#include <glm/geometric.hpp>
#include <glm/vec2.hpp>

#include <array>
#include <optional>

namespace orrery::editor::viewport {

inline bool is_finite(glm::dvec3 vector) {
    return !glm::any(glm::isnan(vector * 0.0));
}

inline glm::dvec3 unit_or(glm::dvec3 vector, glm::dvec3 otherwise) {
    const double length = glm::length(vector);
    return length > 1e-30 && is_finite(vector) ? vector / length : otherwise;
}

/// Bit 0 of `index` picks the side along X, bit 1 along Y and bit 2 along Z.
inline glm::vec3 corner_of(const Box& box, int index) {
    return {(index & 1 ? box.max : box.min).x, (index & 2 ? box.max : box.min).y, (index & 4 ? box.max : box.min).z};
}

/// How far along the segment its nearest point is, from 0 to 1.
double nearest_along(glm::dvec2 point, glm::dvec2 from, glm::dvec2 to);

/// Goes between the world and the pixels of a picture, counted from its top left, as the renderer does. A depth is a
/// distance from the eye along `forward`. Any view gives a finite lens.
struct Lens {
    Lens(const View& view, glm::dvec2 pixels);

    double depth(glm::dvec3 point) const { return glm::dot(point - eye, forward); }
    /// Empty if the point is nearer than the near plane, or not finite.
    std::optional<glm::dvec2> project(glm::dvec3 point) const;
    /// The ends of the part of a segment that is in view.
    std::optional<std::array<glm::dvec3, 2>> clip(glm::dvec3 from, glm::dvec3 to) const;
    /// `eye + ray(pixel) * depth` is what the pixel shows at that depth.
    glm::dvec3 ray(glm::dvec2 pixel) const;
    /// How many pixels a point in view moves for each metre that it sets out along `direction`.
    glm::dvec2 velocity(glm::dvec3 point, glm::dvec3 direction) const;
    /// The depth at which the pixel shows a plane. Empty if that is out of sight.
    std::optional<double> meet_plane(glm::dvec2 pixel, glm::dvec3 point, glm::dvec3 normal) const;

    friend bool operator==(const Lens&, const Lens&) = default;

    glm::dvec2 size;
    glm::dvec3 eye;
    glm::dvec3 forward;
    glm::dvec3 right;
    glm::dvec3 up;
    double field_of_view;
    double focal; ///< Pixels in a metre, at a depth of one.
    double focus; ///< The distance to the view's target.
    double near_plane;
};

} // namespace orrery::editor::viewport
