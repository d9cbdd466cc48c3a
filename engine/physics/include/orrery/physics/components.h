#pragma once

// What gameplay writes and reads. The system "orrery.step_physics" takes in every change, once a tick, and writes the
// results back. A value that it cannot use raises an alert that names the entity. An entity's `Layers` are those of its
// body, trigger or character; without the component its mask is 1.

#include <orrery/assets/mesh.h>
#include <orrery/core/entity.h>

#include <glm/geometric.hpp>

#include <cstdint>

namespace orrery {

enum class ColliderShape : std::uint8_t {
    Box,
    Sphere,
    Capsule, ///< Along Y.
    Convex,  ///< The hull of a mesh's vertices.
    Mesh,    ///< A mesh's triangles, solid from the front. Not for a dynamic body or a trigger.
};

/// A shape in the entity's own space, scaled with it. It is part of the nearest `RigidBody` on the entity or above it,
/// and static if there is none. The entity needs a `Transform`.
struct Collider {
    ColliderShape shape = ColliderShape::Box;
    glm::vec3 size{1};   ///< Of a box: its whole width, height and depth.
    float radius = 0.5F; ///< Of a sphere or capsule.
    float height = 2;    ///< Of a capsule, with its caps.
    Handle<Mesh> mesh{}; ///< The collider appears when the mesh is ready, and follows reloads.
    glm::vec3 offset{0}; ///< Moves the shape from the entity's origin.
    float friction = 0.5F;
    float restitution = 0; ///< From 0, no bounce, to 1.
    /// A trigger stops nothing and is part of no body. It reports the characters and the dynamic and kinematic bodies
    /// that overlap it.
    bool trigger = false;

    static Collider box(glm::vec3 size) { return {.size = size}; }
    static Collider sphere(float radius) { return {.shape = ColliderShape::Sphere, .radius = radius}; }
    static Collider capsule(float radius, float height) {
        return {.shape = ColliderShape::Capsule, .radius = radius, .height = height};
    }
    static Collider convex(Handle<Mesh> mesh) { return {.shape = ColliderShape::Convex, .mesh = mesh}; }
    static Collider triangles(Handle<Mesh> mesh) { return {.shape = ColliderShape::Mesh, .mesh = mesh}; }

    /// `Collider::sphere(1).as_trigger()`
    [[nodiscard]] Collider as_trigger() const {
        Collider copy = *this;
        copy.trigger = true;
        return copy;
    }
};

enum class BodyKind : std::uint8_t {
    Static,    ///< Is wherever its `Transform` says, and carries nothing along.
    Kinematic, ///< Travels in one tick to where its `Transform` says, and pushes and carries what it meets.
    Dynamic,   ///< Physics writes its `Transform`. Any other change of its place in the world is a teleport.
};

/// Makes one body of the colliders on the entity and below it. The entity needs a `Transform`. Vectors are in world
/// space, and angles in radians.
struct RigidBody {
    /// The bits of `locked`: world axes.
    static constexpr std::uint8_t move_x = 1, move_y = 2, move_z = 4, turn_x = 8, turn_y = 16, turn_z = 32;

    BodyKind kind = BodyKind::Dynamic;
    float mass = 1; ///< Kilograms.
    float linear_damping = 0.05F;
    float angular_damping = 0.05F;
    float gravity_factor = 1;
    std::uint8_t locked = 0;
    bool continuous = false; ///< Sweeps its way, so that it passes through nothing thin at speed.
    bool may_sleep = true;

    /// Of the centre of mass. Physics writes these for dynamic and kinematic bodies; gameplay may for dynamic ones.
    glm::vec3 velocity{0};
    glm::vec3 angular_velocity{0};

    /// Add to these. The next step applies them to a dynamic body, at its centre of mass, and clears them.
    glm::vec3 impulse{0};
    glm::vec3 angular_impulse{0};
    glm::vec3 force{0};
    glm::vec3 torque{0};

    /// An impulse at `arm` from the centre of mass, which also turns the body.
    void add_impulse(glm::vec3 amount, glm::vec3 arm) {
        impulse += amount;
        angular_impulse += glm::cross(arm, amount);
    }
};

/// An upright capsule that walks, with its feet at the entity's origin. It needs a `Transform`, and takes the place of
/// a `RigidBody` and a solid `Collider`. Physics writes the position, and any other change of it is a teleport.
/// Rotation and scale are gameplay's, and do not affect the capsule.
struct CharacterController {
    float radius = 0.35F;
    float height = 1.8F;
    float max_slope = 0.87F;   ///< The steepest ground that it walks up, in radians: 50 degrees.
    float step_height = 0.35F; ///< The highest step that it walks up, or down without falling.
    float mass = 70;           ///< What it weighs on a dynamic body.
    float strength = 500;      ///< The most newtons with which it pushes one.
    float gravity_factor = 1;

    /// Where it tries to go, in metres a second, on the ground and in the air. It stays until changed; Y is not used.
    glm::vec3 desired_velocity{0};
    /// Above 0, the next step launches it upwards at this speed, grounded or not, and clears this.
    float jump_speed = 0;
    /// Upwards; 0 on the ground. Physics keeps it, and gameplay may write it, as to end a fall.
    float vertical_speed = 0;

    // The results of the last step.

    glm::vec3 velocity{0};        ///< How it really moved, less `ground_velocity`: what animation wants.
    glm::vec3 ground_velocity{0}; ///< How its ground carried it. It keeps the level part while in the air.
    glm::vec3 ground_normal{0};   ///< Zero in the air.
    Entity ground;                ///< The body that it stands on, or null.
    bool grounded = false;        ///< False on a slope that is too steep.

    friend bool operator==(const CharacterController&, const CharacterController&) = default;
};

} // namespace orrery
