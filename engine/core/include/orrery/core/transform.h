#pragma once

// The components that place an entity: right-handed, Y up, metres, column vectors. They are plain data and live in
// `core` so that a reader of snapshots can name them without linking the world.

#include <orrery/core/geometry.h>

#include <glm/gtc/quaternion.hpp>

#include <optional>

namespace orrery {

/// Where an entity is relative to its parent: scaled, then rotated, then moved. Keep `rotation` at unit length.
struct Transform {
    glm::vec3 position{0};
    glm::quat rotation = glm::quat::wxyz(1, 0, 0, 0);
    glm::vec3 scale{1};

    static Transform at(glm::vec3 position) { return {.position = position}; }
    static Transform at(float x, float y, float z) { return at({x, y, z}); }

    Affine matrix() const;

    friend bool operator==(const Transform&, const Transform&) = default;
};

/// The part of a local matrix that a `Transform` cannot hold. It applies first: local = transform * shear.
/// Reparenting adds and removes it as needed.
struct Shear {
    glm::mat3 matrix{1};
};

/// parent's world * local, as of the last propagation. Every entity with a `Transform` has one; it is read-only.
struct WorldTransform : Affine {};

/// A box around an entity, in its own space.
struct Bounds : Box {};

/// A box around the transformed `Bounds`, as of the last propagation. Every entity with a `Transform` and `Bounds`
/// has one; it is read-only.
struct WorldBounds : Box {};

/// A matrix as components.
struct Decomposition {
    Transform transform;
    std::optional<Shear> shear; ///< Set only where `transform` alone would lose something.
};

/// Splits any finite affine matrix, mirrored and singular ones included, exactly up to rounding.
Decomposition decompose(const glm::dmat4& matrix);

} // namespace orrery
