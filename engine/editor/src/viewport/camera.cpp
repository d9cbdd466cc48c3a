#include "camera.h"

#include <orrery/snapshot/drawn.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace orrery::editor::viewport {

OrbitCamera::OrbitCamera(const View& view, const WorldOrigin& origin) {
    const Lens lens(view, {1, 1});
    target_ = origin.position + lens.eye + lens.forward * lens.focus;
    distance_ = lens.focus;
    field_of_view_ = lens.field_of_view;
    look_from(-lens.forward);
    // Straight down, only the view's own right tells which way is ahead.
    if (std::abs(lens.forward.y) > 1 - 1e-9) yaw_ = std::atan2(-lens.right.z, lens.right.x);
}

glm::dmat3 OrbitCamera::axes() const {
    const glm::dvec3 right(std::cos(yaw_), 0, -std::sin(yaw_));
    const glm::dvec3 back(std::sin(yaw_) * std::cos(pitch_), std::sin(pitch_), std::cos(yaw_) * std::cos(pitch_));
    return {right, glm::cross(back, right), back};
}

View OrbitCamera::view(const WorldOrigin& origin) const {
    const glm::dmat3 turned = axes();
    return {.eye = origin.to_world(target_ + turned[2] * distance_),
            .target = origin.to_world(target_),
            .up = turned[1],
            .field_of_view = static_cast<float>(field_of_view_),
            .near_plane = static_cast<float>(distance_ / 500)};
}

void OrbitCamera::orbit(glm::dvec2 turn) {
    yaw_ -= turn.x;
    pitch_ = std::clamp(pitch_ + turn.y, -std::numbers::pi / 2, std::numbers::pi / 2);
}

void OrbitCamera::look(glm::dvec2 turn) {
    const glm::dvec3 before = axes()[2];
    orbit(turn);
    target_ += (before - axes()[2]) * distance_;
}

void OrbitCamera::pan(glm::dvec2 drag) {
    fly(glm::dvec3(-drag.x, drag.y, 0) * (2 * std::tan(field_of_view_ / 2)));
}

void OrbitCamera::fly(glm::dvec3 step) {
    target_ += axes() * glm::dvec3(step.x, step.y, -step.z) * distance_;
}

void OrbitCamera::zoom(double factor) {
    distance_ = std::clamp(distance_ * factor, 1e-3, 1e8);
}

void OrbitCamera::refocus(double factor) {
    const double before = distance_;
    zoom(factor);
    target_ += axes()[2] * (before - distance_);
}

void OrbitCamera::look_from(glm::dvec3 side) {
    const double level = std::hypot(side.x, side.z);
    yaw_ = level > 0 ? std::atan2(side.x, side.z) : 0;
    pitch_ = std::atan2(side.y, level);
}

void OrbitCamera::frame(const Box& box, const WorldOrigin& origin, double aspect) {
    if (box.empty() || !is_finite(box.min) || !is_finite(box.max)) return;
    const glm::dvec3 centre = (glm::dvec3(box.min) + glm::dvec3(box.max)) / 2.0;
    target_ = origin.position + centre;
    if (box.min == box.max) {
        distance_ = std::min(distance_, 10.0);
        return;
    }
    constexpr double margin = 1.25;
    const glm::dvec2 slope = glm::dvec2(aspect, 1) * std::tan(field_of_view_ / 2) / margin;
    const glm::dmat3 to_eye = glm::transpose(axes());
    double needed = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const glm::dvec3 point = to_eye * (glm::dvec3(corner_of(box, corner)) - centre);
        const double aside = std::max(std::abs(point.x) / slope.x, std::abs(point.y) / slope.y);
        needed = std::max({needed, point.z + aside, point.z * margin});
    }
    zoom(needed / distance_);
}

std::optional<View> scene_camera_view(World& world) {
    std::optional<View> best;
    std::int32_t priority = 0;
    world.query<const Camera>().each([&](Entity entity, const Camera& camera) {
        const auto* const followed = world.active(camera.follow) ? world.get<WorldTransform>(camera.follow) : nullptr;
        const auto* const place = followed ? followed : world.get<WorldTransform>(entity);
        if (!place || !is_finite(place->position()) || (best && camera.priority <= priority)) return;
        priority = camera.priority;
        best = View{.eye = place->position(), .target = place->position(), .field_of_view = camera.field_of_view};
        if (followed) {
            best->eye += camera.offset;
            best->target.y += camera.look_height;
        } else {
            best->target -= glm::vec3(unit_or(place->column(2), {0, 0, 1}) * 10.0);
            best->up = place->column(1);
        }
    });
    return best;
}

} // namespace orrery::editor::viewport
