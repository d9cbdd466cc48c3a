#include "specs.h"

#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>

namespace orrery::detail {
namespace {

float largest(glm::vec3 vector) {
    return std::max({std::abs(vector.x), std::abs(vector.y), std::abs(vector.z)});
}

bool singular(const glm::dmat3& matrix) {
    const double box = glm::length(matrix[0]) * glm::length(matrix[1]) * glm::length(matrix[2]);
    return !(std::abs(glm::determinant(matrix)) > 1e-9 * box);
}

/// The rotation whose X axis lies along the first column, and whose XY plane holds the second. Scale does not affect
/// it, and it can be undone through any parent.
glm::dmat3 upright(const glm::dmat3& matrix, bool mirrored) {
    const glm::dvec3 x = glm::normalize(mirrored ? -matrix[0] : matrix[0]);
    const glm::dvec3 y = glm::normalize(matrix[1] - x * glm::dot(x, matrix[1]));
    return {x, y, glm::cross(x, y)};
}

glm::quat to_quaternion(const glm::dmat3& rotation) {
    return glm::quat(glm::normalize(glm::quat_cast(rotation)));
}

glm::dmat3 stretch(const Transform& local, const Shear* shear) {
    const glm::dmat3 scale(local.scale.x, 0, 0, 0, local.scale.y, 0, 0, 0, local.scale.z);
    return shear ? scale * glm::dmat3(shear->matrix) : scale;
}

glm::dmat3 rotation_of(glm::quat rotation) {
    return glm::mat3_cast(glm::normalize(glm::dquat(rotation)));
}

} // namespace

bool alike(std::span<const PartSpec> first, std::span<const PartSpec> second) {
    return std::ranges::equal(first, second, [](const PartSpec& one, PartSpec other) {
        constexpr float tolerance = 2e-5F;
        const glm::quat turn = one.pose.rotation * glm::conjugate(other.pose.rotation);
        const bool near = largest(one.pose.position - other.pose.position) <=
                              tolerance * std::max(1.0F, largest(one.pose.position)) &&
                          largest({turn.x, turn.y, turn.z}) <= tolerance &&
                          glm::all(glm::lessThanEqual(glm::abs(one.size - other.size), tolerance * glm::abs(one.size)));
        other.pose = one.pose;
        other.size = one.size;
        return near && one == other;
    });
}

const char* problem_of(const Transform& transform) {
    if (!within(transform.position, max_position)) return "its Transform's position must be within 1e7";
    if (!within(glm::dot(transform.rotation, transform.rotation), 1e-6F, 1e6F))
        return "its Transform's rotation must have unit length";
    if (!within(transform.scale, max_position)) return "its Transform's scale must be within 1e7";
    return nullptr;
}

const char* problem_of(const Collider& collider) {
    const bool round = collider.shape == ColliderShape::Sphere || collider.shape == ColliderShape::Capsule;
    if (collider.shape > ColliderShape::Mesh) return "its Collider's shape is unknown";
    if (collider.shape == ColliderShape::Box && !within(collider.size, min_size, max_size))
        return "its Collider's size must be from 0.0001 to 100,000";
    if (round && !within(collider.radius, min_size, max_size))
        return "its Collider's radius must be from 0.0001 to 100,000";
    if (collider.shape == ColliderShape::Capsule && !within(collider.height, 2 * collider.radius, max_size))
        return "its Collider's height must be from twice the radius to 100,000";
    if (!within(collider.offset, max_size)) return "its Collider's offset must be within 100,000";
    if (!within(collider.friction, 0, 1e3F)) return "its Collider's friction must be from 0 to 1,000";
    if (!within(collider.restitution, 0, 1)) return "its Collider's restitution must be from 0 to 1";
    if (collider.trigger && collider.shape == ColliderShape::Mesh)
        return "a triangle mesh has no inside, and cannot be a trigger; use a convex Collider";
    return nullptr;
}

const char* problem_of(const RigidBody& body) {
    if (body.kind > BodyKind::Dynamic) return "its RigidBody's kind is unknown";
    if (body.kind != BodyKind::Dynamic) return nullptr;
    if (!within(body.mass, 1e-3F, 1e9F)) return "its RigidBody's mass must be from 0.001 to 1e9";
    if (!within(body.linear_damping, 0, 1e3F) || !within(body.angular_damping, 0, 1e3F))
        return "its RigidBody's damping must be from 0 to 1,000";
    if (!within(body.gravity_factor, -1e3F, 1e3F)) return "its RigidBody's gravity_factor must be within 1,000";
    return nullptr;
}

const char* problem_of(const CharacterController& character) {
    if (!within(character.radius, 0.01F, 100)) return "its CharacterController's radius must be from 0.01 to 100";
    if (!within(character.height, 2 * character.radius, 1e3F))
        return "its CharacterController's height must be from twice the radius to 1,000";
    if (!within(character.max_slope, 0.02F, 1.571F))
        return "its CharacterController's max_slope must be from 0.02 to pi/2 radians";
    if (!within(character.step_height, 0, character.height))
        return "its CharacterController's step_height must be from 0 to its height";
    if (!within(character.mass, 0, 1e6F) || !within(character.strength, 0, max_push))
        return "its CharacterController's mass must be from 0 to 1e6, and its strength from 0 to 1e9";
    if (!within(character.gravity_factor, -1e3F, 1e3F))
        return "its CharacterController's gravity_factor must be within 1,000";
    return nullptr;
}

std::optional<Placement> place(const Transform& local, const Shear* shear, const Affine* parent) {
    if (!parent) return Placement{{local.position, glm::normalize(local.rotation)}, glm::dmat4(stretch(local, shear))};
    const glm::dmat4 above(parent->matrix());
    const glm::dmat3 linear(above);
    if (singular(linear)) return std::nullopt;
    const glm::dmat3 turned = linear * rotation_of(local.rotation);
    const glm::dmat3 rotation = upright(turned, glm::determinant(linear) < 0);
    return Placement{{glm::vec3(above * glm::dvec4(local.position, 1)), to_quaternion(rotation)},
                     glm::dmat4(glm::transpose(rotation) * turned * stretch(local, shear))};
}

void unplace(const Pose& pose, const Affine* parent, Transform& local) {
    if (!parent) {
        local.position = pose.position;
        local.rotation = pose.rotation;
        return;
    }
    const glm::dmat3 linear{glm::dmat4(parent->matrix())};
    if (singular(linear)) return;
    const glm::dmat3 inverse = glm::inverse(linear);
    local.position = inverse * (glm::dvec3(pose.position) - glm::dvec3(parent->position()));
    local.rotation = to_quaternion(upright(inverse * rotation_of(pose.rotation), glm::determinant(linear) < 0));
}

glm::dmat4 local_matrix(const Transform& local, const Shear* shear) {
    glm::dmat4 matrix(rotation_of(local.rotation) * stretch(local, shear));
    matrix[3] = glm::dvec4(local.position, 1);
    return matrix;
}

std::optional<PartSpec> fit(const Collider& collider, const glm::dmat4& matrix) {
    const glm::dmat3 linear(matrix);
    if (singular(linear)) return std::nullopt;
    const glm::dmat3 rotation = upright(linear, glm::determinant(linear) < 0);
    const glm::vec3 scale(glm::dot(rotation[0], linear[0]), glm::dot(rotation[1], linear[1]),
                          glm::dot(rotation[2], linear[2]));
    PartSpec part{.pose = {glm::vec3(matrix * glm::dvec4(collider.offset, 1)), to_quaternion(rotation)},
                  .friction = collider.friction,
                  .restitution = collider.restitution,
                  .shape = collider.shape};
    float thinnest = 0;
    if (collider.shape == ColliderShape::Sphere) {
        thinnest = part.size.x = collider.radius * largest(scale);
    } else if (collider.shape == ColliderShape::Capsule) {
        thinnest = part.size.x = collider.radius * largest({scale.x, 0, scale.z});
        part.size.y = collider.height * std::abs(scale.y);
    } else {
        part.size = collider.shape == ColliderShape::Box ? collider.size * glm::abs(scale) : scale;
        thinnest = std::min({std::abs(part.size.x), std::abs(part.size.y), std::abs(part.size.z)});
    }
    if (thinnest < min_size / 2) return std::nullopt;
    return part;
}

} // namespace orrery::detail
