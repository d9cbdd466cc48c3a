#include "paint.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace orrery::editor::viewport {
namespace {

constexpr ImU32 lit_grip = IM_COL32(255, 226, 80, 255);
constexpr ImU32 plain_grip = IM_COL32(235, 235, 235, 255);
/// Under a line, so that it shows on any background.
constexpr ImU32 grip_shadow = IM_COL32(0, 0, 0, 150);

ImU32 grip_color(Grip grip) {
    return grip == Grip::Centre ? plain_grip : axis_color(axis_of(grip));
}

} // namespace

ImU32 faded(ImU32 color, double opacity) {
    const double alpha = (color >> IM_COL32_A_SHIFT & 0xFF) * std::clamp(opacity, 0.0, 1.0);
    return (color & ~IM_COL32_A_MASK) | static_cast<ImU32>(std::lround(alpha)) << IM_COL32_A_SHIFT;
}

ImU32 axis_color(int axis) {
    return std::array{colors::x, colors::y, colors::z}[axis];
}

Painter::Painter(const Lens& lens, glm::vec2 corner)
    : list_(*ImGui::GetWindowDrawList()), lens_(lens), corner_(corner), unit_(ImGui::GetFontSize() / 15) {}

void Painter::path(std::span<const glm::dvec2> points) const {
    for (const glm::dvec2 point : points) list_.PathLineTo(at(point));
}

void Painter::wire(glm::dvec3 from, glm::dvec3 to, ImU32 color, float thickness) const {
    const auto seen = lens_.clip(from, to);
    const auto start = seen ? lens_.project((*seen)[0]) : std::nullopt;
    const auto end = seen ? lens_.project((*seen)[1]) : std::nullopt;
    if (!start || !end) return;
    path(std::array{*start, *end});
    list_.PathStroke(color, ImDrawFlags_None, thickness * unit_);
}

void Painter::marker(Marker::Kind kind, glm::dvec2 pixel, ImU32 color) const {
    const auto beside = [&](double x, double y) { return at(glm::round(pixel) + glm::dvec2(x, y) * double{unit_}); };
    if (kind == Marker::Kind::Empty) {
        list_.AddQuadFilled(beside(0, -6.5), beside(6.5, 0), beside(0, 6.5), beside(-6.5, 0), grip_shadow);
        list_.AddQuad(beside(0, -4.5), beside(4.5, 0), beside(0, 4.5), beside(-4.5, 0), color, 1.3F * unit_);
        return;
    }
    list_.AddCircleFilled(beside(0, 0), 11 * unit_, IM_COL32(20, 22, 26, 230));
    if (kind == Marker::Kind::Camera) {
        list_.AddRectFilled(beside(-7, -4), beside(2, 4), color, 1.5F * unit_);
        list_.AddTriangleFilled(beside(1, 0), beside(7, -4), beside(7, 4), color);
        return;
    }
    list_.AddCircleFilled(beside(0, 0), 3.2F * unit_, color);
    for (int ray = 0; ray < 8; ++ray) {
        const glm::dvec2 way(std::cos(ray * std::numbers::pi / 4), std::sin(ray * std::numbers::pi / 4));
        for (const double distance : {5.0, 8.0}) list_.PathLineTo(beside(way.x * distance, way.y * distance));
        list_.PathStroke(color, ImDrawFlags_None, 1.2F * unit_);
    }
}

void Painter::shape(const HandleShape& shape, Tool tool, ImU32 color, bool lit) const {
    const std::span<const glm::dvec2> points = shape.points;
    const float weight = (lit ? 3.2F : shape.grip == Grip::Centre ? 1.5F : 2.4F) * unit_;
    const auto stroke = [&](std::span<const glm::dvec2> line, ImDrawFlags flags, float thickness) {
        path(line);
        list_.PathStroke(grip_shadow, flags, thickness + 2 * unit_);
        path(line);
        list_.PathStroke(color, flags, thickness);
    };
    const auto knob = [&](glm::dvec2 middle, double half) {
        list_.AddRectFilled(at(middle - (half + 1) * unit_), at(middle + (half + 1) * unit_), grip_shadow, 2 * unit_);
        list_.AddRectFilled(at(middle - half * unit_), at(middle + half * unit_), color, unit_);
    };
    switch (shape.kind) {
    case HandleShape::Kind::Arc: stroke(points, ImDrawFlags_None, weight); break;
    case HandleShape::Kind::Patch:
        path(points);
        list_.PathFillConvex(faded(color, lit ? 0.7 : 0.35));
        path(points);
        list_.PathStroke(color, ImDrawFlags_Closed, 1.3F * unit_);
        break;
    case HandleShape::Kind::Dot:
        if (tool == Tool::Scale) return knob(points[0], 5.5);
        list_.AddCircleFilled(at(points[0]), 6 * unit_, grip_shadow);
        list_.AddCircleFilled(at(points[0]), 4.8F * unit_, color);
        break;
    case HandleShape::Kind::Arm: {
        if (tool == Tool::Scale) {
            stroke(points, ImDrawFlags_None, weight);
            return knob(points[1], 5);
        }
        const glm::dvec2 ahead = glm::normalize(points[1] - points[0]) * double{unit_};
        const glm::dvec2 aside(-ahead.y, ahead.x);
        const glm::dvec2 neck = points[1] - ahead * 11.0;
        const std::array head{points[1] + ahead * 5.0, neck + aside * 5.5, neck - aside * 5.5};
        path(head);
        list_.PathStroke(grip_shadow, ImDrawFlags_Closed, 2 * unit_);
        stroke(std::array{points[0], neck + ahead}, ImDrawFlags_None, weight);
        path(head);
        list_.PathFillConvex(color);
        break;
    }
    }
}

void Painter::handles(const Handles& handles, std::optional<Grip> hovered) const {
    constexpr std::array names{"handle.x",  "handle.y",  "handle.z",     "handle.yz",
                               "handle.zx", "handle.xy", "handle.centre"};
    for (const HandleShape& each : handles.shapes()) {
        const bool lit = each.grip == hovered;
        shape(each, handles.tool(), lit ? lit_grip : grip_color(each.grip), lit);
        mark("viewport", names[static_cast<std::size_t>(each.grip)], at(each.hold() - 2.0), at(each.hold() + 2.0));
    }
}

void Painter::drag(const HandleDrag& drag, glm::dvec2 pointer) const {
    const Handles& before = drag.handles();
    const HandleFrame& frame = before.frame();
    if (before.tool() == Tool::Rotate) {
        const std::vector<glm::dvec2> swept = drag.swept();
        // Without soft edges, or the seams between the slices would show.
        const ImDrawListFlags flags = std::exchange(list_.Flags, list_.Flags & ~ImDrawListFlags_AntiAliasedFill);
        for (std::size_t index = 1; index < swept.size(); ++index)
            list_.AddTriangleFilled(at(before.centre()), at(swept[index - 1]), at(swept[index]), faded(lit_grip, 0.22));
        list_.Flags = flags;
        for (const glm::dvec2 end : {swept.front(), swept.back()}) {
            path(std::array{before.centre(), end});
            list_.PathStroke(lit_grip, ImDrawFlags_None, 1.3F * unit_);
        }
    } else if (drag.grip() != Grip::Centre) {
        const glm::dvec3 pivot = frame.pivot + drag.motion().shift;
        for (int axis = 0; axis < 3; ++axis) {
            const glm::dvec3 far = frame.axes[axis] * (1000 * lens_.depth(frame.pivot));
            if (involves(drag.grip(), axis)) wire(pivot - far, pivot + far, faded(axis_color(axis), 0.8));
        }
    }
    const Handles now(before.tool(), {frame.pivot + drag.motion().shift, frame.axes}, lens_, before.reach());
    for (const HandleShape& each : now.shapes()) {
        const bool lit = each.grip == drag.grip();
        shape(each, now.tool(), lit ? lit_grip : faded(grip_color(each.grip), 0.45), lit);
    }
    label(pointer + glm::dvec2(18 * unit_), drag.amount(), plain_grip);
}

void Painter::rectangle(glm::dvec2 low, glm::dvec2 high) const {
    list_.AddRectFilled(at(low), at(high), faded(colors::accent, 0.15));
    list_.AddRect(at(low), at(high), colors::accent, 0, ImDrawFlags_None, unit_);
}

void Painter::label(glm::dvec2 pixel, const std::string& words, ImU32 color) const {
    const glm::dvec2 padding = glm::round(glm::dvec2(6, 3) * double{unit_});
    const glm::dvec2 size = glm::dvec2(to_glm(ImGui::CalcTextSize(words.c_str()))) + 2.0 * padding;
    const glm::dvec2 low = glm::round(glm::max(glm::min(pixel, lens_.size - size - padding.x), padding.x));
    list_.AddRectFilled(at(low), at(low + size), IM_COL32(20, 22, 26, 245), 3 * unit_);
    list_.AddText(at(low + padding), color, words.c_str());
}

} // namespace orrery::editor::viewport
