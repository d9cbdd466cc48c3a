#pragma once

#include <orrery/render/view.h>
#include <orrery/window/detail/window.h>

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

namespace orrery::detail {

/// The view after the pointer has gone from one state to the next: the left button turns it about its target, the
/// others slide it, and the wheel moves it nearer. Empty if the pointer has done none of that.
inline std::optional<View> orbit(View view, const WindowState& before, const WindowState& now) {
    const auto held = [&](WindowState::Button button) { return before.down(button) && now.down(button); };
    const bool slides = held(WindowState::Right) || held(WindowState::Middle);
    const glm::vec2 drag = (now.pointer - before.pointer) / static_cast<float>(std::max(now.size.y, 1U));
    const bool dragged = (slides || held(WindowState::Left)) && drag != glm::vec2(0);
    const glm::vec3 offset = view.eye - view.target;
    float distance = glm::length(offset);
    if ((!dragged && now.scrolled == before.scrolled) || !std::isnormal(distance)) return std::nullopt;

    constexpr float radians_per_height = 4;
    constexpr float steepest = 1.55F;
    float yaw = std::atan2(offset.x, offset.z);
    float pitch = std::asin(std::clamp(offset.y / distance, -1.0F, 1.0F));
    if (dragged && slides) {
        // The target's plane follows the pointer.
        const glm::vec3 right(std::cos(yaw), 0, -std::sin(yaw));
        const glm::vec3 up = glm::cross(offset / distance, right);
        view.target += (up * drag.y - right * drag.x) * (2 * distance * std::tan(view.field_of_view / 2));
    } else if (dragged) {
        yaw -= drag.x * radians_per_height;
        pitch += drag.y * radians_per_height;
    }
    pitch = std::clamp(pitch, -steepest, steepest);
    distance = std::clamp(distance * std::pow(0.88F, static_cast<float>(now.scrolled - before.scrolled)), 1e-5F, 1e7F);
    view.eye = view.target +
               distance * glm::vec3(std::cos(pitch) * std::sin(yaw), std::sin(pitch), std::cos(pitch) * std::cos(yaw));
    view.up = {0, 1, 0};
    view.near_plane = 0;
    return view;
}

} // namespace orrery::detail
