#include "shapes.h"

#include <orrery/core/hash.h>

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>

namespace orrery::detail {
namespace {

ShapeRef create(const JPH::ShapeSettings& settings) {
    const JPH::ShapeSettings::ShapeResult result = settings.Create();
    return result.IsValid() ? ShapeRef(result.Get()) : nullptr;
}

/// False if an index is out of range, as it can be in a mesh that a program has added.
bool add_triangles(const Primitive& primitive, std::uint32_t base, JPH::IndexedTriangleList& triangles) {
    const std::size_t count = primitive.indices.empty() ? primitive.positions.size() : primitive.indices.size();
    const auto at = [&](std::size_t corner) {
        return base + (primitive.indices.empty() ? static_cast<std::uint32_t>(corner) : primitive.indices[corner]);
    };
    for (const std::uint32_t index : primitive.indices) {
        if (index >= primitive.positions.size()) return false;
    }
    for (std::size_t last = 2; last < count; ++last) {
        if (primitive.mode == PrimitiveMode::Triangles && last % 3 == 2) {
            triangles.emplace_back(at(last - 2), at(last - 1), at(last), 0U);
        } else if (primitive.mode == PrimitiveMode::TriangleStrip) {
            triangles.emplace_back(at(last - 2 + last % 2), at(last - 1 - last % 2), at(last), 0U);
        } else if (primitive.mode == PrimitiveMode::TriangleFan) {
            triangles.emplace_back(at(0), at(last - 1), at(last), 0U);
        }
    }
    return true;
}

ShapeRef hull_of(const JPH::VertexList& vertices) {
    JPH::ConvexHullShapeSettings settings;
    for (const JPH::Float3& vertex : vertices) settings.mPoints.emplace_back(vertex);
    ShapeRef hull = create(settings);
    if (!hull) return nullptr;
    // Jolt takes a flat hull, and then divides by its mass.
    const float reach = hull->GetLocalBounds().GetSize().ReduceMax();
    return hull->GetVolume() > 1e-6F * reach * reach * reach ? hull : nullptr;
}

MeshShapes::Found build(const Mesh& mesh, ColliderShape shape) {
    JPH::VertexList vertices;
    JPH::IndexedTriangleList triangles;
    for (const Primitive& primitive : mesh.primitives) {
        if (primitive.positions.empty()) continue;
        if (shape == ColliderShape::Mesh &&
            !add_triangles(primitive, static_cast<std::uint32_t>(vertices.size()), triangles))
            return {.problem = "its Collider's mesh has an index that is out of range"};
        for (const glm::vec3& position : primitive.positions) {
            if (!within(position, max_size)) return {.problem = "its Collider's mesh must lie within 100,000"};
            vertices.emplace_back(position.x, position.y, position.z);
        }
    }
    Hasher hasher;
    hasher.add(std::uint64_t{vertices.size()});
    for (const JPH::Float3& vertex : vertices) hasher.add_bytes(&vertex, sizeof vertex);
    for (const JPH::IndexedTriangle& triangle : triangles) hasher.add_bytes(triangle.mIdx, sizeof triangle.mIdx);

    MeshShapes::Found found{.digest = hasher.digest() | 1};
    if (shape == ColliderShape::Convex) {
        found.shape = hull_of(vertices);
        if (!found.shape) found.problem = "its Collider's mesh is flat, and so has no hull";
    } else {
        found.shape = create(JPH::MeshShapeSettings(std::move(vertices), std::move(triangles)));
        if (!found.shape) found.problem = "its Collider's mesh has no triangle with an area, or too many";
    }
    return found;
}

ShapeRef part_shape(const PartSpec& part, MeshShapes& meshes, const Assets& assets) {
    if (!uses_mesh(part.shape)) return primitive_shape(part);
    const ShapeRef& shape = meshes.find(assets, part).shape;
    if (!shape || part.size == glm::vec3(1)) return shape;
    return new JPH::ScaledShape(shape, to_jolt(part.size));
}

} // namespace

const MeshShapes::Found& MeshShapes::find(const Assets& assets, Handle<Mesh> mesh, ColliderShape shape) {
    const LoadState state = assets.state(mesh);
    if (state == LoadState::Absent) return absent_;
    Entry& entry = entries_.try_emplace(mesh, Entry{state, assets.version(mesh)}).first->second;
    std::optional<Found>& found = shape == ColliderShape::Convex ? entry.hull : entry.triangles;
    if (found) return *found;
    found = state == LoadState::Ready ? build(*assets.get(mesh), shape) : Found{};
    if (state == LoadState::Failed) found->problem = "its Collider's mesh failed to load";
    found->id = assets.stable_id(mesh.bits());
    by_id_[found->id] = mesh;
    return *found;
}

const MeshShapes::Found& MeshShapes::find(const Assets& assets, const PartSpec& part) {
    if (!assets.get(by_id_[part.mesh])) {
        for (const Handle<Mesh> mesh : assets.all<Mesh>()) by_id_[assets.stable_id(mesh.bits())] = mesh;
    }
    return find(assets, by_id_[part.mesh], part.shape);
}

bool MeshShapes::refresh(const Assets& assets) {
    const auto outdated = [&](const auto& entry) {
        return assets.state(entry.first) != entry.second.state || assets.version(entry.first) != entry.second.version;
    };
    if (std::erase_if(entries_, outdated) == 0) return false;
    std::erase_if(by_id_, [&](const auto& entry) { return !entries_.contains(entry.second); });
    return true;
}

ShapeRef primitive_shape(const PartSpec& part) {
    if (part.shape == ColliderShape::Box) {
        const JPH::Vec3 half = to_jolt(part.size / 2.0F);
        return new JPH::BoxShape(half, std::min(JPH::cDefaultConvexRadius, half.ReduceMin() / 10));
    }
    const float half_cylinder = part.size.y / 2 - part.size.x;
    if (half_cylinder < min_size) return new JPH::SphereShape(part.size.x);
    return new JPH::CapsuleShape(half_cylinder, part.size.x);
}

ShapeRef body_shape(std::span<const PartSpec> parts, MeshShapes& meshes, const Assets& assets) {
    if (parts.empty()) return empty_shape();
    JPH::StaticCompoundShapeSettings compound;
    for (std::uint32_t index = 0; index < parts.size(); ++index) {
        const Pose& pose = parts[index].pose;
        ShapeRef shape = part_shape(parts[index], meshes, assets);
        if (!shape || (parts.size() == 1 && pose == Pose{})) return shape;
        if (parts.size() == 1)
            return new JPH::RotatedTranslatedShape(to_jolt(pose.position), to_jolt(pose.rotation), shape);
        compound.AddShape(to_jolt(pose.position), to_jolt(pose.rotation), shape, index);
    }
    return create(compound);
}

std::size_t part_index(const JPH::Shape& shape, const JPH::SubShapeID& piece) {
    if (shape.GetType() != JPH::EShapeType::Compound) return 0;
    const auto& compound = static_cast<const JPH::CompoundShape&>(shape);
    JPH::SubShapeID rest;
    return compound.GetCompoundUserData(compound.GetSubShapeIndexFromID(piece, rest));
}

ShapeRef empty_shape() {
    return new JPH::EmptyShape;
}

} // namespace orrery::detail
