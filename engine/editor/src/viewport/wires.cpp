#include "wires.h"

#include <orrery/assets/assets.h>
#include <orrery/snapshot/drawn.h>

#if __has_include(<orrery/physics/components.h>)
#include <orrery/physics/components.h>
#endif

#include <algorithm>
#include <cmath>
#include <numbers>

namespace orrery::editor::viewport {

void box_wires(const Box& box, const Affine& matrix, DrawWire draw) {
    for (int corner = 0; corner < 8; ++corner) {
        for (const int bit : {1, 2, 4}) {
            if (corner & bit) continue;
            draw(matrix.transform_point(corner_of(box, corner)), matrix.transform_point(corner_of(box, corner | bit)));
        }
    }
}

void arc_wires(glm::dvec3 centre, glm::dvec3 first, glm::dvec3 second, double turns, DrawWire draw) {
    const int pieces = static_cast<int>(std::ceil(32 * turns));
    glm::dvec3 from = centre + first;
    for (int piece = 1; piece <= pieces; ++piece) {
        const double angle = 2 * std::numbers::pi * turns * piece / pieces;
        const glm::dvec3 to = centre + first * std::cos(angle) + second * std::sin(angle);
        draw(from, to);
        from = to;
    }
}

#if __has_include(<orrery/physics/components.h>)

namespace {

void capsule_wires(glm::dvec3 centre, const glm::dmat3& axes, double radius, double height, DrawWire draw) {
    const glm::dvec3 half = axes[1] * std::max(height / 2 - radius, 0.0);
    const glm::dmat3 arms = axes * radius;
    for (const double end : {-1.0, 1.0}) {
        arc_wires(centre + half * end, arms[0], arms[2], 1, draw);
        for (const glm::dvec3 side : {arms[0], arms[2]}) {
            arc_wires(centre + half * end, side, arms[1] * end, 0.5, draw);
            draw(centre + side * end - half, centre + side * end + half);
        }
    }
}

} // namespace

void collider_wires(const World& world, Entity entity, DrawWire draw) {
    const auto* const place = world.get<WorldTransform>(entity);
    if (!place) return;
    if (const auto* const character = world.get<CharacterController>(entity)) {
        const glm::vec3 middle = place->position() + glm::vec3(0, character->height / 2, 0);
        capsule_wires(middle, glm::dmat3(1), character->radius, character->height, draw);
    }
    const auto* const collider = world.get<Collider>(entity);
    if (!collider) return;
    const glm::dmat3 axes(unit_or(place->column(0), {1, 0, 0}), unit_or(place->column(1), {0, 1, 0}),
                          unit_or(place->column(2), {0, 0, 1}));
    const double width = std::max(glm::length(place->column(0)), glm::length(place->column(2)));
    const double tallness = glm::length(place->column(1));
    const Affine moved = *place * Transform::at(collider->offset).matrix();
    switch (collider->shape) {
    case ColliderShape::Box: box_wires({collider->size / -2.0F, collider->size / 2.0F}, moved, draw); break;
    case ColliderShape::Sphere:
        capsule_wires(moved.position(), axes, collider->radius * std::max(width, tallness), 0, draw);
        break;
    case ColliderShape::Capsule:
        capsule_wires(moved.position(), axes, collider->radius * width, collider->height * tallness, draw);
        break;
    case ColliderShape::Convex:
    case ColliderShape::Mesh:
        if (const Mesh* const mesh = world.resource<Assets>().get(collider->mesh); mesh && !mesh->bounds.empty())
            box_wires(mesh->bounds, moved, draw);
        break;
    }
}

#else

void collider_wires(const World&, Entity, DrawWire) {}

#endif

void camera_wires(const World& world, Entity entity, double length, double aspect, DrawWire draw) {
    const auto* const camera = world.get<Camera>(entity);
    const auto* const place = world.get<WorldTransform>(entity);
    if (!camera || !place || world.active(camera->follow)) return;
    const glm::vec3 ahead = unit_or(-place->column(2), {0, 0, -1});
    const Lens lens({place->position(), place->position() + ahead, place->column(1), camera->field_of_view},
                    {aspect * 1000, 1000});
    const std::array<glm::dvec2, 4> corners{{{0, 0}, {lens.size.x, 0}, lens.size, {0, lens.size.y}}};
    for (std::size_t corner = 0; corner < 4; ++corner) {
        const glm::dvec3 point = lens.eye + lens.ray(corners[corner]) * length;
        draw(lens.eye, point);
        draw(point, lens.eye + lens.ray(corners[(corner + 1) % 4]) * length);
    }
}

void grid_wires(const Lens& lens, const WorldOrigin& origin,
                FunctionRef<void(glm::dvec3 from, glm::dvec3 to, double strength, int axis)> draw) {
    const double radius = 1.6 * std::max(lens.focus, std::abs(lens.eye.y + origin.position.y));
    const double level = std::log10(radius / 5);
    const double spacing = std::pow(10, std::floor(level));
    // The fine lines have gone by the time that every tenth takes their place.
    const double fine = 0.55 * (1 - (level - std::floor(level)));
    const glm::dvec3 middle = origin.position + lens.eye + lens.forward * lens.focus;
    constexpr int pieces = 12;
    for (const int along : {0, 2}) {
        const int aside = 2 - along;
        const double first = std::ceil((middle[aside] - radius) / spacing);
        for (int index = 0; index < 2 * radius / spacing; ++index) {
            const double line = first + index;
            const double offset = (line * spacing - middle[aside]) / radius;
            if (std::abs(offset) >= 1) continue;
            const double half = std::sqrt(1 - offset * offset);
            const double weight = std::fmod(line, 10) != 0 ? fine : std::fmod(line, 100) != 0 ? 0.55 + fine * 0.8 : 1;
            const auto at = [&](double part) {
                glm::dvec3 point(0);
                point[aside] = line * spacing;
                point[along] = middle[along] + part * half * radius;
                return point - origin.position;
            };
            for (int piece = -pieces; piece < pieces; piece += 2) {
                const double fade = 1 - std::hypot(offset, half * (piece + 1) / pieces);
                draw(at(1.0 * piece / pieces), at((piece + 2.0) / pieces), weight * fade, line == 0 ? along : -1);
            }
        }
    }
}

} // namespace orrery::editor::viewport
