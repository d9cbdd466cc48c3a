#pragma once

// What the renderer derives from a mesh: its reach, for culling, and the bytes that go to the device.

#include <orrery/assets/mesh.h>
#include <orrery/core/result.h>
#include <orrery/rhi/types.h>

namespace orrery::rendering {

struct Sphere {
    glm::vec3 centre{0};
    float radius = -1; ///< Negative if it is empty.

    static Sphere around(const Box& box);
};

/// The joints that move one vertex, from the first two sets. The weights add up to 1, or are all 0.
struct Influence {
    std::array<glm::u16vec4, 2> joints{};
    std::array<glm::vec4, 2> weights{};
};

std::uint32_t joint_sets(const Primitive& primitive);
Influence influence_on(const Primitive& primitive, std::uint32_t sets, std::size_t vertex);

/// Where the vertices of a mesh can be. It trusts neither `Mesh::bounds` nor `Mesh::joint_count`.
struct MeshReach {
    explicit MeshReach(const Mesh& mesh);

    Sphere whole;
    Sphere unskinned;               ///< Around the vertices that no joint moves.
    std::vector<Sphere> joints;     ///< Around those that each joint moves.
    std::vector<float> morphs;      ///< The longest offset in each target.
    std::vector<glm::vec3> centres; ///< Of each primitive.
};

/// Where one primitive lies in its mesh's buffer. Strips, fans and loops have become lists.
struct PackedPrimitive {
    std::uint32_t source = 0; ///< An index into `Mesh::primitives`.
    rhi::Topology topology = rhi::Topology::Triangles;
    std::uint64_t vertices_at = 0;
    std::uint64_t indices_at = 0;
    std::uint64_t influences_at = 0;
    std::uint64_t influence_bytes = 0;
    std::uint32_t vertices = 0;
    std::uint32_t indices = 0;
    std::uint32_t joint_sets = 0;
    std::uint32_t morph_targets = 0;
    std::uint32_t morph_stride = 0;
};

struct PackedMesh {
    std::vector<PackedPrimitive> primitives; ///< Those with something to draw.
    std::vector<std::byte> bytes;
};

/// Fails, before allocating it, if the result would exceed 2 GiB.
Result<PackedMesh> pack(const Mesh& mesh);

} // namespace orrery::rendering
