#include "handles.h"

#include <algorithm>
#include <cmath>

namespace orrery::editor::viewport {
namespace {

bool patch_holds(std::span<const glm::dvec2> corners, glm::dvec2 pixel) {
    std::size_t left = 0;
    for (std::size_t index = 0; index < corners.size(); ++index) {
        const glm::dvec2 edge = corners[(index + 1) % corners.size()] - corners[index];
        const glm::dvec2 offset = pixel - corners[index];
        left += edge.x * offset.y > edge.y * offset.x ? 1 : 0;
    }
    return left == 0 || left == corners.size();
}

} // namespace

glm::dvec3 across(glm::dvec3 axis, glm::dvec3 towards) {
    if (glm::length(glm::cross(axis, towards)) < 1e-6)
        towards = std::abs(axis.x) < 0.7 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0);
    return glm::normalize(towards - axis * glm::dot(towards, axis));
}

glm::dvec2 HandleShape::hold() const {
    switch (kind) {
    case Kind::Arm: return glm::mix(points[0], points[1], 0.85);
    case Kind::Arc: return points[points.size() * 3 / 8];
    case Kind::Patch: return (points[0] + points[2]) / 2.0;
    case Kind::Dot: break;
    }
    return points[0];
}

Handles::Handles(Tool tool, const HandleFrame& frame, const Lens& lens, double reach)
    : tool_(tool), frame_(frame), lens_(lens), reach_(reach) {
    const std::optional<glm::dvec2> centre = lens.project(frame.pivot);
    if (!centre || glm::any(glm::greaterThan(glm::abs(*centre - lens.size / 2.0), lens.size / 2.0 + 2 * reach))) return;
    centre_ = *centre;
    length_ = reach * lens.depth(frame.pivot) / lens.focal;
    to_eye_ = glm::normalize(lens.eye - frame.pivot);

    if (tool == Tool::Rotate) {
        for (const Grip grip : {Grip::Centre, Grip::X, Grip::Y, Grip::Z}) add_ring(grip);
        return;
    }
    for (const Grip grip : {Grip::YZ, Grip::ZX, Grip::XY}) {
        if (std::abs(glm::dot(normal_of(grip), to_eye_)) < 0.2) continue;
        const glm::dvec2 first = arm(frame.axes[(axis_of(grip) + 1) % 3]);
        const glm::dvec2 second = arm(frame.axes[(axis_of(grip) + 2) % 3]);
        constexpr double inner = 0.28;
        constexpr double outer = 0.5;
        shapes_.push_back({grip,
                           HandleShape::Kind::Patch,
                           {centre_ + (first + second) * inner, centre_ + first * outer + second * inner,
                            centre_ + (first + second) * outer, centre_ + first * inner + second * outer}});
    }
    for (const Grip grip : {Grip::X, Grip::Y, Grip::Z}) {
        const glm::dvec2 tip = arm(frame.axes[axis_of(grip)]);
        if (glm::length(tip) < 0.22 * reach) continue;
        const glm::dvec2 gap = glm::normalize(tip) * (0.1 * reach);
        shapes_.push_back({grip, HandleShape::Kind::Arm, {centre_ + gap, centre_ + tip}});
    }
    shapes_.push_back({Grip::Centre, HandleShape::Kind::Dot, {centre_}});
}

glm::dvec3 Handles::normal_of(Grip plane) const {
    return glm::normalize(glm::cross(frame_.axes[(axis_of(plane) + 1) % 3], frame_.axes[(axis_of(plane) + 2) % 3]));
}

void Handles::add_ring(Grip grip) {
    const glm::dvec3 axis = grip == Grip::Centre ? to_eye_ : frame_.axes[axis_of(grip)];
    const glm::dvec3 front = across(axis, to_eye_);
    const glm::dmat2 arms = glm::dmat2(arm(front), arm(glm::cross(axis, front))) * (is_axis(grip) ? 1 : outer_ring);
    // Its far side would only be in the way, until it faces the eye.
    const double half = std::acos(-0.2 / std::max(glm::dot(front, to_eye_), 0.2));
    constexpr int pieces = 64;
    HandleShape& ring = shapes_.emplace_back(HandleShape{grip, HandleShape::Kind::Arc});
    for (int index = 0; index <= pieces; ++index) {
        const double angle = half * (2.0 * index / pieces - 1);
        ring.points.push_back(centre_ + arms * glm::dvec2(std::cos(angle), std::sin(angle)));
    }
}

std::optional<Grip> Handles::grip_at(glm::dvec2 pixel) const {
    std::optional<Grip> nearest;
    double least = 0.09 * reach_;
    for (const HandleShape& shape : shapes_) {
        double distance = least;
        if (shape.kind == HandleShape::Kind::Dot) {
            if (glm::distance(pixel, centre_) < 0.11 * reach_) return shape.grip;
        } else if (shape.kind == HandleShape::Kind::Patch) {
            // It gives way to an arm that crosses it, but only close to that.
            if (patch_holds(shape.points, pixel)) distance = 0.02 * reach_;
        } else {
            for (std::size_t index = 1; index < shape.points.size(); ++index) {
                const glm::dvec2 from = shape.points[index - 1];
                const glm::dvec2 to = shape.points[index];
                distance = std::min(distance, glm::distance(pixel, glm::mix(from, to, nearest_along(pixel, from, to))));
            }
        }
        if (distance >= least) continue;
        least = distance;
        nearest = shape.grip;
    }
    return nearest;
}

} // namespace orrery::editor::viewport
