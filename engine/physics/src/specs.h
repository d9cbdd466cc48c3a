#pragma once

// A body as plain numbers. Jolt's body is made from these alone, so equal specs mean that it can stay, and a stored
// spec makes it again in any process. They have no padding, and are stored as they lie.

#include <orrery/core/transform.h>
#include <orrery/physics/components.h>

#include <array>
#include <optional>
#include <span>

namespace orrery::detail {

/// Beyond these, Jolt's arithmetic overflows or means nothing.
inline constexpr float min_size = 1e-4F;
inline constexpr float max_size = 1e5F;
inline constexpr float max_position = 1e7F;
inline constexpr float max_push = 1e9F;
inline constexpr float max_speed = 500;

/// False for NaN.
inline bool within(float value, float low, float high) {
    return value >= low && value <= high;
}
inline bool within(glm::vec3 vector, float low, float high) {
    return within(vector.x, low, high) && within(vector.y, low, high) && within(vector.z, low, high);
}
inline bool within(glm::vec3 vector, float limit) {
    return within(vector, -limit, limit);
}

struct Pose {
    glm::vec3 position{0};
    glm::quat rotation = glm::quat::wxyz(1, 0, 0, 0);

    friend bool operator==(const Pose&, const Pose&) = default;
};

enum class BodyRole : std::uint32_t { Static, Kinematic, Dynamic, Character, Trigger };

struct BodySpec {
    Entity carrier; ///< For a trigger, the body that it rides on and so does not see.
    BodyRole role = BodyRole::Static;
    std::uint32_t layers = 1;
    float mass = 1;
    float linear_damping = 0;
    float angular_damping = 0;
    float gravity_factor = 0;
    std::uint32_t locked = 0;
    std::uint16_t continuous = 0;
    std::uint16_t may_sleep = 1;

    friend bool operator==(const BodySpec&, const BodySpec&) = default;
};
static_assert(sizeof(BodySpec) == 40);

struct PartSpec {
    Entity collider;
    std::uint64_t mesh = 0;   ///< Its stable id.
    std::uint64_t digest = 0; ///< Of its geometry.
    Pose pose;                ///< Within the body.
    glm::vec3 size{0};        ///< Of a box; the radius and height of a sphere or capsule; the scale of a mesh.
    float friction = 0;
    float restitution = 0;
    ColliderShape shape = ColliderShape::Box;
    std::array<std::uint8_t, 7> unused{};

    friend bool operator==(const PartSpec&, const PartSpec&) = default;
};
static_assert(sizeof(PartSpec) == 80);

inline bool uses_mesh(ColliderShape shape) {
    return shape == ColliderShape::Convex || shape == ColliderShape::Mesh;
}

/// Whether they differ by no more than the rounding that a turning parent causes.
bool alike(std::span<const PartSpec> first, std::span<const PartSpec> second);

/// What is wrong with a component, to follow the name of its entity; null if nothing is.
const char* problem_of(const Transform& transform);
const char* problem_of(const Collider& collider);
const char* problem_of(const RigidBody& body);
const char* problem_of(const CharacterController& character);

/// A world matrix as a rigid pose and a rest, which goes into the shapes: scale, mirroring and shear.
struct Placement {
    Pose pose;
    glm::dmat4 rest{1};
};

/// None under a singular parent.
std::optional<Placement> place(const Transform& local, const Shear* shear, const Affine* parent);

/// The inverse: sets the position and rotation that `place` turns into `pose`.
void unplace(const Pose& pose, const Affine* parent, Transform& local);

glm::dmat4 local_matrix(const Transform& local, const Shear* shear);

/// A sound collider under `matrix`, without its mesh. None if that scales it to nothing.
std::optional<PartSpec> fit(const Collider& collider, const glm::dmat4& matrix);

} // namespace orrery::detail
