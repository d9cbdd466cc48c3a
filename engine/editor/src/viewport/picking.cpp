#include "picking.h"

#include "surface.h"

#include <orrery/scene/model.h>
#include <orrery/scene/prefab.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

namespace orrery::editor::viewport {
namespace {

constexpr double missed = std::numeric_limits<double>::infinity();
/// In pixels.
constexpr double reach_of_lines = 4;

/// Finds the depths at which one pixel shows things.
class PixelProbe {
public:
    PixelProbe(const Lens& lens, glm::dvec2 pixel) : lens_(lens), pixel_(pixel), ray_(lens.ray(pixel)) {}

    /// No deeper than anything in the box that it hits.
    double box(const Box& box) const {
        if (box.empty()) return missed;
        const glm::dvec3 low = glm::dvec3(box.min) - lens_.eye;
        const glm::dvec3 high = glm::dvec3(box.max) - lens_.eye;
        const double slack = glm::length(glm::max(-low, high)) * reach_of_lines / lens_.focal;
        double enter = lens_.near_plane;
        double leave = missed;
        for (int axis = 0; axis < 3; ++axis) {
            const double speed = std::abs(ray_[axis]) > 1e-30 ? ray_[axis] : 1e-30;
            const double first = (low[axis] - slack) / speed;
            const double second = (high[axis] + slack) / speed;
            enter = std::max(enter, std::min(first, second));
            leave = std::min(leave, std::max(first, second));
        }
        return enter <= leave ? enter : missed;
    }

    double copy(Surface& surface, std::size_t index) const {
        double nearest = missed;
        for (const Primitive& part : surface.mesh().primitives) {
            const double front = surface.double_sided(part) ? 0 : surface.mirrored(index) ? -1 : 1;
            nearest = std::min(nearest, primitive(part, surface.vertices(part, index), front));
        }
        return nearest;
    }

private:
    double primitive(const Primitive& part, std::span<const glm::vec3> vertices, double front) const {
        if (vertices.empty()) return missed;
        const std::size_t count = part.indices.empty() ? vertices.size() : part.indices.size();
        const auto at = [&](std::size_t index) {
            const std::size_t vertex = part.indices.empty() ? index : part.indices[index];
            return glm::dvec3(vertices[std::min(vertex, vertices.size() - 1)]);
        };
        double nearest = missed;
        const auto each = [&](std::size_t needed, std::size_t stride, auto depth) {
            for (std::size_t first = 0; first + needed <= count; first += stride)
                nearest = std::min(nearest, depth(first));
        };
        const auto segment = [&](std::size_t first) { return line(at(first), at((first + 1) % count)); };
        const auto face = [&](std::size_t first) { return triangle(at(first), at(first + 1), at(first + 2), front); };
        switch (part.mode) {
        case PrimitiveMode::Points: each(1, 1, [&](std::size_t first) { return line(at(first), at(first)); }); break;
        case PrimitiveMode::Lines: each(2, 2, segment); break;
        case PrimitiveMode::LineLoop: each(1, 1, segment); break;
        case PrimitiveMode::LineStrip: each(2, 1, segment); break;
        case PrimitiveMode::Triangles: each(3, 3, face); break;
        case PrimitiveMode::TriangleStrip:
            each(3, 1, [&](std::size_t first) {
                return triangle(at(first), at(first + 1), at(first + 2), first % 2 == 0 ? front : -front);
            });
            break;
        case PrimitiveMode::TriangleFan:
            each(3, 1, [&](std::size_t first) { return triangle(at(0), at(first + 1), at(first + 2), front); });
            break;
        }
        return nearest;
    }

    /// `front` is 1 if only the side from which the corners run anticlockwise is drawn, -1 for the other, and 0 for
    /// both.
    double triangle(glm::dvec3 first, glm::dvec3 second, glm::dvec3 third, double front) const {
        const glm::dvec3 normal = glm::cross(second - first, third - first);
        const double approach = glm::dot(normal, ray_);
        if (approach == 0 || approach * front > 0) return missed;
        // The ray passes each edge on the same side. Neighbours work out the same number for the edge that they share,
        // so nothing slips between them.
        const auto inside = [&](glm::dvec3 from, glm::dvec3 to) {
            return glm::dot(glm::cross(from - lens_.eye, to - lens_.eye), ray_) * approach >= 0;
        };
        if (!inside(first, second) || !inside(second, third) || !inside(third, first)) return missed;
        const double depth = glm::dot(normal, first - lens_.eye) / approach;
        return depth >= lens_.near_plane ? depth : missed;
    }

    double line(glm::dvec3 from, glm::dvec3 to) const {
        const auto seen = lens_.clip(from, to);
        const auto start = seen ? lens_.project((*seen)[0]) : std::nullopt;
        const auto end = seen ? lens_.project((*seen)[1]) : std::nullopt;
        if (!start || !end) return missed;
        const double along = nearest_along(pixel_, *start, *end);
        if (glm::distance(pixel_, glm::mix(*start, *end, along)) > reach_of_lines) return missed;
        return 1 / glm::mix(1 / lens_.depth((*seen)[0]), 1 / lens_.depth((*seen)[1]), along);
    }

    const Lens& lens_;
    glm::dvec2 pixel_;
    glm::dvec3 ray_;
};

/// The part of the world that a rectangle of the picture shows.
class PickedPyramid {
public:
    PickedPyramid(const Lens& lens, glm::dvec2 low, glm::dvec2 high) : eye_(lens.eye), near_plane_(lens.near_plane) {
        const std::array rays{lens.ray(low), lens.ray({high.x, low.y}), lens.ray(high), lens.ray({low.x, high.y})};
        for (std::size_t side = 0; side < 4; ++side) inwards_[side] = glm::cross(rays[side], rays[(side + 1) % 4]);
        inwards_[4] = lens.forward;
    }

    bool holds(Surface& surface, std::size_t copy) const {
        const Box box = surface.bounds(copy);
        if (box.empty()) return false;
        const glm::dvec3 centre = (glm::dvec3(box.min) + glm::dvec3(box.max)) / 2.0;
        bool in_doubt = false;
        for (std::size_t side = 0; side < inwards_.size(); ++side) {
            const double spread = glm::dot(glm::abs(inwards_[side]), glm::dvec3(box.max) - centre);
            if (height(side, centre) < -spread) return false;
            in_doubt |= height(side, centre) < spread;
        }
        return !in_doubt || std::ranges::all_of(surface.mesh().primitives, [&](const Primitive& primitive) {
            return std::ranges::all_of(surface.vertices(primitive, copy),
                                       [&](glm::vec3 point) { return holds(point); });
        });
    }

private:
    double height(std::size_t side, glm::dvec3 point) const {
        return glm::dot(point - eye_, inwards_[side]) - (side == 4 ? near_plane_ : 0);
    }

    bool holds(glm::dvec3 point) const {
        for (std::size_t side = 0; side < inwards_.size(); ++side) {
            if (height(side, point) < 0) return false;
        }
        return true;
    }

    glm::dvec3 eye_;
    double near_plane_;
    std::array<glm::dvec3, 5> inwards_{};
};

bool is_part(const World& world, Entity entity) {
    return world.has<ModelPart>(entity) || world.has<PrefabPart>(entity);
}

bool is_instance(const World& world, Entity entity) {
    return world.has<ModelInstance>(entity) || world.has<PrefabInstance>(entity);
}

} // namespace

std::optional<Pick> pick(World& world, const Lens& lens, glm::dvec2 pixel) {
    struct Candidate {
        double depth;
        Entity entity;
        std::size_t copy;
    };
    const PixelProbe probe(lens, pixel);
    Surface surface(world);
    std::vector<Candidate> candidates;
    surface.each_drawn([&](Entity entity) {
        for (std::size_t copy = 0; copy < surface.copies(); ++copy) {
            const double depth = probe.box(surface.bounds(copy));
            if (depth < missed) candidates.push_back({depth, entity, copy});
        }
    });
    std::ranges::stable_sort(candidates, {}, &Candidate::depth);

    Pick nearest{.depth = missed};
    for (const Candidate& candidate : candidates) {
        if (candidate.depth > nearest.depth) break;
        surface.take(candidate.entity);
        const double depth = probe.copy(surface, candidate.copy);
        if (depth < nearest.depth) nearest = {candidate.entity, depth};
    }
    return nearest.entity ? std::optional(nearest) : std::nullopt;
}

std::vector<Entity> pick_within(World& world, const Lens& lens, glm::dvec2 low, glm::dvec2 high) {
    std::vector<Entity> found;
    if (low.x >= high.x || low.y >= high.y) return found;
    const PickedPyramid pyramid(lens, low, high);
    Surface surface(world);
    surface.each_drawn([&](Entity entity) {
        for (std::size_t copy = 0; copy < surface.copies(); ++copy) {
            if (pyramid.holds(surface, copy)) return found.push_back(entity);
        }
    });
    return found;
}

// By the hierarchy, and not by the instances that parts name: a part that was moved out of its own stands alone.
std::vector<Entity> nesting_of(const World& world, Entity entity) {
    std::vector<Entity> nesting{entity};
    while (is_part(world, entity)) {
        entity = world.parent(entity);
        if (is_instance(world, entity)) nesting.push_back(entity);
    }
    std::ranges::reverse(nesting);
    return nesting;
}

std::vector<Entity> outermost_of(const World& world, std::span<const Entity> entities) {
    std::unordered_map<Entity, Entity> above; // For each part that has been passed: its outermost instance, or null.
    std::vector<Entity> way;
    std::vector<Entity> result;
    result.reserve(entities.size());
    for (const Entity entity : entities) {
        Entity top = entity;
        for (; is_part(world, top) && !above.contains(top); top = world.parent(top)) way.push_back(top);
        Entity outermost = is_part(world, top) ? above.at(top) : Entity{};
        for (; !way.empty(); way.pop_back()) {
            if (!outermost && is_instance(world, top)) outermost = top;
            top = way.back();
            above[top] = outermost;
        }
        result.push_back(outermost ? outermost : entity);
    }
    return result;
}

} // namespace orrery::editor::viewport
