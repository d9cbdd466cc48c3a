#include "lens.h"

#include <algorithm>
#include <cmath>

namespace orrery::editor::viewport {

double nearest_along(glm::dvec2 point, glm::dvec2 from, glm::dvec2 to) {
    const glm::dvec2 span = to - from;
    const double squared = glm::dot(span, span);
    return squared > 0 ? std::clamp(glm::dot(point - from, span) / squared, 0.0, 1.0) : 0;
}

Lens::Lens(const View& view, glm::dvec2 pixels)
    : size(glm::max(pixels, 1.0)),
      eye(is_finite(view.eye) ? view.eye : View{}.eye),
      forward(unit_or(glm::dvec3(view.target) - eye, {0, 0, -1})),
      right(glm::cross(forward, unit_or(view.up, {0, 1, 0}))),
      field_of_view(view.field_of_view > 0 ? std::clamp(view.field_of_view, 1e-4F, 3.1F) : View{}.field_of_view),
      focal(size.y / 2 / std::tan(field_of_view / 2)),
      focus(glm::distance(glm::dvec3(view.target), eye)) {
    if (glm::length(right) < 1e-5)
        right = glm::cross(forward, std::abs(forward.z) < 0.7 ? glm::dvec3(0, 0, -1) : glm::dvec3(0, 1, 0));
    right = glm::normalize(right);
    up = glm::cross(right, forward);
    if (!std::isnormal(focus)) focus = 1;
    near_plane = std::isnormal(view.near_plane) && view.near_plane > 0 ? view.near_plane : focus / 100;
}

std::optional<glm::dvec2> Lens::project(glm::dvec3 point) const {
    const double distance = depth(point);
    if (!std::isfinite(distance) || distance < near_plane) return std::nullopt;
    return size / 2.0 + glm::dvec2(glm::dot(point - eye, right), -glm::dot(point - eye, up)) * (focal / distance);
}

std::optional<std::array<glm::dvec3, 2>> Lens::clip(glm::dvec3 from, glm::dvec3 to) const {
    if (!is_finite(from) || !is_finite(to)) return std::nullopt;
    const glm::dvec2 slope = size / (2 * focal);
    const std::array inwards{forward, forward * slope.x + right, forward * slope.x - right, forward * slope.y + up,
                             forward * slope.y - up};
    double first = 0;
    double last = 1;
    for (std::size_t side = 0; side < inwards.size(); ++side) {
        // A little beyond the near plane, so that the ends can be projected in spite of rounding.
        const double offset = side == 0 ? near_plane * 1.001 : 0;
        const double start = glm::dot(from - eye, inwards[side]) - offset;
        const double end = glm::dot(to - eye, inwards[side]) - offset;
        if (start < 0 && end < 0) return std::nullopt;
        if (start < 0) first = std::max(first, start / (start - end));
        if (end < 0) last = std::min(last, start / (start - end));
    }
    if (first > last) return std::nullopt;
    return std::array{glm::mix(from, to, first), glm::mix(from, to, last)};
}

glm::dvec3 Lens::ray(glm::dvec2 pixel) const {
    const glm::dvec2 slope = (pixel - size / 2.0) / focal;
    return forward + right * slope.x - up * slope.y;
}

glm::dvec2 Lens::velocity(glm::dvec3 point, glm::dvec3 direction) const {
    const double distance = depth(point);
    const glm::dvec3 across = direction - (point - eye) * (glm::dot(direction, forward) / distance);
    return glm::dvec2(glm::dot(across, right), -glm::dot(across, up)) * (focal / distance);
}

std::optional<double> Lens::meet_plane(glm::dvec2 pixel, glm::dvec3 point, glm::dvec3 normal) const {
    const double approach = glm::dot(ray(pixel), normal);
    if (std::abs(approach) < 1e-12) return std::nullopt;
    const double distance = glm::dot(point - eye, normal) / approach;
    return distance >= near_plane ? std::optional(distance) : std::nullopt;
}

} // namespace orrery::editor::viewport
