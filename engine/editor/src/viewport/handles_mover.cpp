#include "handles_mover.h"

#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

namespace orrery::editor::viewport {
namespace {

/// Above what a chain of float matrices rounds by, and below what can be seen.
constexpr double squareness = 5e-5;

glm::dmat3 linear_part(const Affine* matrix) {
    return matrix ? glm::dmat3(matrix->column(0), matrix->column(1), matrix->column(2)) : glm::dmat3(1);
}

glm::dmat3 unit_columns(const glm::dmat3& matrix) {
    return {unit_or(matrix[0], {}), unit_or(matrix[1], {}), unit_or(matrix[2], {})};
}

bool spans_space(const glm::dmat3& matrix) {
    return std::abs(glm::determinant(unit_columns(matrix))) > 1e-6;
}

glm::dmat3 rotation_of(const Transform& transform) {
    return glm::mat3_cast(glm::normalize(glm::dquat(transform.rotation)));
}

bool nearly_diagonal(const glm::dmat3& matrix, glm::dvec3 diagonal) {
    for (int column = 0; column < 3; ++column) {
        glm::dvec3 rest = matrix[column];
        rest[column] -= diagonal[column];
        if (glm::length(rest) > squareness * std::abs(diagonal[column])) return false;
    }
    return true;
}

/// The linear part of a motion, in the space of one parent.
struct LocalMotion {
    explicit LocalMotion(const glm::dmat3& matrix)
        : linear(matrix),
          turn(glm::quat_cast(matrix)),
          only_turns(nearly_diagonal(glm::transpose(matrix) * matrix, glm::dvec3(1))) {}

    /// Changes as few fields as it can, so that the others keep their bits and do not become overrides.
    void change(Decomposition& local) const {
        Transform& transform = local.transform;
        if (only_turns) {
            transform.rotation = glm::normalize(turn * glm::dquat(transform.rotation));
            return;
        }
        const glm::dmat3 rotation = rotation_of(transform);
        const glm::dmat3 own = glm::transpose(rotation) * linear * rotation;
        if (const glm::dvec3 factors(own[0][0], own[1][1], own[2][2]); nearly_diagonal(own, factors)) {
            transform.scale = glm::dvec3(transform.scale) * factors;
            return;
        }
        const Affine before = transform.matrix();
        const glm::dmat3 shear(local.shear.value_or(Shear{}).matrix);
        const glm::vec3 position = transform.position;
        local = decompose(glm::dmat4(linear * linear_part(&before) * shear));
        local.transform.position = position;
    }

    glm::dmat3 linear;
    glm::dquat turn;
    bool only_turns;
};

AnyValue field_value(glm::vec3 vector) {
    return AnyValue::list({vector.x, vector.y, vector.z});
}

AnyValue field_value(glm::quat rotation) {
    return AnyValue::list({rotation.x, rotation.y, rotation.z, rotation.w});
}

AnyValue field_value(const glm::mat3& matrix) {
    return AnyValue::list({field_value(matrix[0]), field_value(matrix[1]), field_value(matrix[2])});
}

} // namespace

std::optional<HandleFrame> handle_frame(World& world, std::span<const Entity> tops, Entity aligned) {
    const Lookup<const WorldTransform> places = world.lookup<const WorldTransform>();
    HandleFrame frame;
    double count = 0;
    for (const Entity entity : tops) {
        const WorldTransform* const place = places.get(entity);
        if (!place || !is_finite(place->position())) continue;
        frame.pivot += glm::dvec3(place->position());
        ++count;
    }
    if (count == 0) return std::nullopt;
    frame.pivot /= count;
    if (const auto* const own = world.get<Transform>(aligned)) {
        // Without its own scale and shear, which come before these axes and may be zero.
        const glm::dmat3 axes = linear_part(places.get(world.parent(aligned))) * rotation_of(*own);
        if (spans_space(axes)) frame.axes = unit_columns(axes);
    }
    return frame;
}

Mover::Mover(World& world, Edits& edits, std::span<const Entity> tops, glm::dvec3 pivot)
    : world_(world), edits_(edits), transforms_(world.lookup<Transform>()), pivot_(pivot) {
    members_.reserve(tops.size());
    for (const Entity entity : tops) {
        const Transform* const transform = transforms_.get(entity);
        if (!transform) continue;
        const glm::dmat3 above = linear_part(world.get<WorldTransform>(world.parent(entity)));
        const bool known = !parents_.empty() && parents_.back().linear == above;
        const glm::vec3 origin = world.get<WorldTransform>(entity)->position();
        if (!is_finite(origin) || (!known && !spans_space(above))) {
            ++stuck_;
            continue;
        }
        if (!known) parents_.push_back({above, glm::inverse(above)});
        const auto* const shear = world.get<Shear>(entity);
        members_.push_back({entity, *transform, origin, shear ? std::optional(*shear) : std::nullopt,
                            static_cast<std::uint32_t>(parents_.size() - 1)});
    }
}

template <class Component, class Field>
Result<> Mover::write(Member& member, std::size_t which, Field Component::* field, const Field& start,
                      const Field& value) {
    bool& edited = member.edited[which];
    // A field that the motion leaves alone stays with the game, if that is running.
    if (!edited && value == start) return {};
    const Edit<Component> component = world_.edit<Component>(member.entity);
    if (edited && members_.size() > crowd) {
        // Observers hear only of an edit that changes something.
        (*component).*field = finishing_ ? start : value;
        if (!finishing_) return {};
    }
    if ((*world_.get<Component>(member.entity)).*field == value) return {};
    constexpr std::array paths{"position", "rotation", "scale", "matrix"};
    const char* const type = std::is_same_v<Component, Shear> ? "orrery.Shear" : "orrery.Transform";
    edited = true;
    return edits_.set(member.entity, type, paths[which], field_value(value));
}

Result<> Mover::write(Member& member, const Decomposition& local) {
    const Transform& start = member.start;
    Result<> result = write(member, 0, &Transform::position, start.position, local.transform.position);
    if (result) result = write(member, 1, &Transform::rotation, start.rotation, local.transform.rotation);
    if (result) result = write(member, 2, &Transform::scale, start.scale, local.transform.scale);
    if (!result || (!local.shear && !member.shear && !member.edited[3])) return result;

    // A shear that is no longer needed stays until the end, or the step would grow each time that it came and went.
    if (!world_.has<Shear>(member.entity)) result = edits_.add(member.entity, "orrery.Shear");
    const glm::mat3 matrix = local.shear.value_or(Shear{}).matrix;
    if (result) result = write(member, 3, &Shear::matrix, member.shear.value_or(Shear{}).matrix, matrix);
    if (result && finishing_ && member.edited[3] && matrix == glm::mat3(1))
        result = edits_.remove(member.entity, "orrery.Shear");
    return result;
}

Result<> Mover::apply(const Motion& motion) {
    const glm::dmat3 growth = motion.linear - glm::dmat3(1);
    const bool only_shifts = growth == glm::dmat3(0);
    LocalMotion within(motion.linear);
    const Parent* within_parent = nullptr;
    for (Member& member : members_) {
        if (!transforms_.has(member.entity)) continue;
        const Parent& parent = parents_[member.parent];
        Decomposition local{member.start, member.shear};

        const glm::dvec3 step = parent.inverse * (growth * (glm::dvec3(member.origin) - pivot_) + motion.shift);
        // What rounding leaves on the other axes would show in the inspector as 3e-17.
        const double noise = 1e-9 * (std::abs(step.x) + std::abs(step.y) + std::abs(step.z));
        for (int axis = 0; axis < 3; ++axis) {
            float& position = local.transform.position[axis];
            if (std::abs(step[axis]) > noise) position = static_cast<float>(position + step[axis]);
        }
        if (!only_shifts) {
            if (std::exchange(within_parent, &parent) != &parent)
                within = LocalMotion(parent.inverse * motion.linear * parent.linear);
            within.change(local);
        }
        if (Result<> written = write(member, local); !written) return written;
    }
    return {};
}

Result<> Mover::finish() {
    finishing_ = true;
    for (Member& member : members_) {
        const Transform* const transform = transforms_.get(member.entity);
        if (!transform) continue;
        Decomposition local{member.start, member.shear};
        if (member.edited[0]) local.transform.position = transform->position;
        if (member.edited[1]) local.transform.rotation = transform->rotation;
        if (member.edited[2]) local.transform.scale = transform->scale;
        if (const auto* const shear = world_.get<Shear>(member.entity); shear && member.edited[3]) local.shear = *shear;
        if (Result<> written = write(member, local); !written) return written;
    }
    return {};
}

} // namespace orrery::editor::viewport
