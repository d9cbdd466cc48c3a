#include "handles.h"

#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <utility>

namespace orrery::editor::viewport {
namespace {

/// Near the horizon a pixel is worth any distance, so a drag goes no more than this many times as deep as it began.
constexpr double farthest_drag = 50;
constexpr double full_turn = 2 * std::numbers::pi;

double snapped(double value, double step, bool snap) {
    return snap ? std::round(value / step) * step : value;
}

std::string with_decimals(double value, int decimals) {
    std::array<char, 64> digits{};
    std::snprintf(digits.data(), digits.size(), "%.*f", decimals, value + 0.0); // The sum is never -0.
    return digits.data();
}

} // namespace

HandleDrag::HandleDrag(Handles handles, Grip grip, glm::dvec2 pixel)
    : handles_(std::move(handles)), grip_(grip), start_(pixel), last_(pixel) {
    if (grip == Grip::Centre) {
        axis_ = handles_.tool() == Tool::Rotate ? handles_.to_eye_ : handles_.lens_.forward;
    } else {
        axis_ = is_axis(grip) ? handles_.frame().axes[axis_of(grip)] : handles_.normal_of(grip);
    }
    const glm::dvec3 front = across(axis_, handles_.to_eye_);
    ring_ = {handles_.arm(front), handles_.arm(glm::cross(axis_, front))};
    edge_on_ = std::abs(glm::dot(axis_, handles_.to_eye_)) < 0.25;
}

void HandleDrag::follow(glm::dvec2 pixel, bool snap) {
    switch (handles_.tool()) {
    case Tool::Move: move(pixel, snap); break;
    case Tool::Rotate: turn(pixel, snap); break;
    case Tool::Scale: scale(pixel, snap); break;
    }
    last_ = pixel;
}

// How far from the pivot the point of the axis is that the picture shows nearest to the pixel.
double HandleDrag::along_axis(glm::dvec2 pixel) const {
    const Lens& lens = handles_.lens_;
    const glm::dvec2 velocity = lens.velocity(handles_.frame().pivot, axis_);
    const double unforeshortened = glm::dot(pixel - handles_.centre(), velocity) / glm::dot(velocity, velocity);
    const double recession = glm::dot(axis_, lens.forward) / lens.depth(handles_.frame().pivot);
    if (unforeshortened * recession > 1 - 1 / farthest_drag) return (farthest_drag - 1) / recession;
    return unforeshortened / (1 - unforeshortened * recession);
}

void HandleDrag::move(glm::dvec2 pixel, bool snap) {
    const HandleFrame& frame = handles_.frame();
    const Lens& lens = handles_.lens_;
    glm::dvec3 amounts{0};
    if (is_axis(grip_)) {
        amounts[axis_of(grip_)] = along_axis(pixel) - along_axis(start_);
    } else {
        const std::optional<double> from = lens.meet_plane(start_, frame.pivot, axis_);
        const std::optional<double> to = lens.meet_plane(pixel, frame.pivot, axis_);
        if (from && to && *to < *from * farthest_drag) offset_ = lens.ray(pixel) * *to - lens.ray(start_) * *from;
        amounts = glm::inverse(frame.axes) * offset_;
        if (grip_ != Grip::Centre) amounts[axis_of(grip_)] = 0;
    }

    const double power = std::floor(std::log10(handles_.length_ * 0.7));
    const int decimals = std::clamp(static_cast<int>(-power) + (snap ? 0 : 2), 0, 9);
    amount_.clear();
    for (int axis = 0; axis < 3; ++axis) {
        amounts[axis] = snapped(amounts[axis], std::pow(10, power), snap);
        if (!involves(grip_, axis)) continue;
        if (!amount_.empty()) amount_ += "   ";
        amount_.append(1, "XYZ"[axis]).append(" ").append(with_decimals(amounts[axis], decimals)).append(" m");
    }
    motion_.shift = frame.axes * amounts;
}

// The angle from the ring's nearest point to the one that lies towards the pixel.
double HandleDrag::bearing(glm::dvec2 pixel) const {
    const glm::dvec2 offset = pixel - handles_.centre();
    if (edge_on_) return glm::dot(offset, ring_[1]) / glm::dot(ring_[1], ring_[1]);
    const glm::dvec2 round = glm::inverse(ring_) * offset;
    return std::atan2(round.y, round.x);
}

void HandleDrag::turn(glm::dvec2 pixel, bool snap) {
    const double step = bearing(pixel) - bearing(last_);
    turned_ += edge_on_ ? step : std::remainder(step, full_turn);
    // The sum of the steps there and back is not quite zero.
    angle_ = std::abs(turned_) < 1e-9 ? 0 : snapped(turned_, full_turn / 24, snap);
    motion_.linear = glm::mat3_cast(glm::angleAxis(angle_, axis_));
    amount_ = is_axis(grip_) ? std::string{"XYZ"[axis_of(grip_)], ' '} : std::string();
    amount_.append(with_decimals(glm::degrees(angle_), snap ? 0 : 1)).append(" deg");
}

std::vector<glm::dvec2> HandleDrag::swept() const {
    constexpr int pieces = 48;
    const double sweep = std::fmod(angle_, full_turn);
    std::vector<glm::dvec2> points;
    for (int index = 0; index <= pieces; ++index) {
        const double angle = bearing(start_) + sweep * index / pieces;
        const glm::dvec2 arm = ring_ * glm::dvec2(std::cos(angle), std::sin(angle));
        points.push_back(handles_.centre() + arm * (is_axis(grip_) ? 1 : outer_ring));
    }
    return points;
}

void HandleDrag::scale(glm::dvec2 pixel, bool snap) {
    const glm::dmat3& axes = handles_.frame().axes;
    const glm::dvec2 moved = pixel - start_;
    double factor = 1;
    if (grip_ == Grip::Centre) {
        factor = std::exp2(std::clamp((moved.x - moved.y) / handles_.reach(), -20.0, 20.0));
    } else {
        const glm::dvec3 outwards = is_axis(grip_) ? axis_ : axes[0] + axes[1] + axes[2] - axes[axis_of(grip_)];
        const glm::dvec3 direction = unit_or({handles_.arm(outwards), 0}, {1, 0, 0});
        const double held = glm::dot(start_ - handles_.centre(), glm::dvec2(direction));
        factor += glm::dot(moved, glm::dvec2(direction)) / std::max(held, 0.3 * handles_.reach());
    }
    factor = std::max(snap ? std::round(factor * 10) / 10 : factor, snap ? 0.1 : 0.01);

    glm::dmat3 growth(0);
    amount_.clear();
    for (int axis = 0; axis < 3; ++axis) {
        if (!involves(grip_, axis)) continue;
        growth[axis][axis] = factor - 1;
        if (grip_ != Grip::Centre) amount_ += "XYZ"[axis];
    }
    motion_.linear = glm::dmat3(1) + (grip_ == Grip::Centre ? growth : axes * growth * glm::inverse(axes));
    amount_.append(amount_.empty() ? "" : " ").append(with_decimals(factor * 100, snap ? 0 : 1)).append(" %");
}

} // namespace orrery::editor::viewport
