#pragma once

#include "jolt.h"
#include "specs.h"

#include <orrery/assets/assets.h>

#include <unordered_map>

namespace orrery::detail {

using ShapeRef = JPH::RefConst<JPH::Shape>;

/// The hulls and triangle trees of meshes, each built once and shared by all colliders at any scale.
class MeshShapes {
public:
    struct Found {
        ShapeRef shape;                ///< Null if the mesh is not ready, or with a problem.
        const char* problem = nullptr; ///< As in `problem_of`.
        std::uint64_t id = 0;
        std::uint64_t digest = 0;
    };

    const Found& find(const Assets& assets, Handle<Mesh> mesh, ColliderShape shape);

    /// The same for the mesh of a part, which may be from another process.
    const Found& find(const Assets& assets, const PartSpec& part);

    /// Forgets each mesh that has arrived, changed or gone since it was asked for. False if there is none.
    bool refresh(const Assets& assets);

private:
    struct Entry {
        LoadState state = LoadState::Absent;
        std::uint32_t version = 0;
        std::optional<Found> hull;
        std::optional<Found> triangles;
    };

    std::unordered_map<Handle<Mesh>, Entry> entries_;
    std::unordered_map<std::uint64_t, Handle<Mesh>> by_id_;
    Found absent_{.problem = "its Collider names no mesh, or one that has gone"};
};

/// A box, sphere or capsule around the origin.
ShapeRef primitive_shape(const PartSpec& part);

/// All the parts as one shape. Null if a mesh is missing, or if Jolt cannot number so many pieces.
ShapeRef body_shape(std::span<const PartSpec> parts, MeshShapes& meshes, const Assets& assets);

/// The index of the part that a piece of such a shape belongs to.
std::size_t part_index(const JPH::Shape& shape, const JPH::SubShapeID& piece);

ShapeRef empty_shape();

} // namespace orrery::detail
