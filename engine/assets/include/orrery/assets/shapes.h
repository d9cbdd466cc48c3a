#pragma once

// Meshes for prototypes and tests, with normals and bounds. Give them to `Assets::add`.

#include <orrery/assets/mesh.h>

namespace orrery {

Mesh box_mesh(const Box& box, Handle<Material> material = {});

/// Centred on the origin, like `Collider::box`.
inline Mesh box_mesh(glm::vec3 size, Handle<Material> material = {}) {
    return box_mesh(Box{size * -0.5F, size * 0.5F}, material);
}

Mesh sphere_mesh(float radius, Handle<Material> material = {});

} // namespace orrery
