#pragma once

#include <orrery/assets/material.h>
#include <orrery/core/geometry.h>
#include <orrery/core/handle.h>
#include <orrery/core/shared_array.h>

#include <glm/ext/vector_uint4_sized.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace orrery {

/// How vertices are joined.
enum class PrimitiveMode : std::uint8_t { Points, Lines, LineLoop, LineStrip, Triangles, TriangleStrip, TriangleFan };

/// What is added to each vertex at a weight of 1. Each array is empty or has one element per vertex.
struct MorphTarget {
    SharedArray<glm::vec3> positions;
    SharedArray<glm::vec3> normals;
    SharedArray<glm::vec3> tangents;
    std::vector<SharedArray<glm::vec2>> texcoords;
    std::vector<SharedArray<glm::vec4>> colors;
};

/// One draw. Each vertex array is empty or as long as `positions`; without positions there is nothing to draw.
/// Sets are indexed by their number in the file: `texcoords[1]` is TEXCOORD_1.
struct Primitive {
    PrimitiveMode mode = PrimitiveMode::Triangles;
    SharedArray<glm::vec3> positions;
    SharedArray<glm::vec3> normals;
    SharedArray<glm::vec4> tangents; ///< `w` is the handedness.
    std::vector<SharedArray<glm::vec2>> texcoords;
    std::vector<SharedArray<glm::vec4>> colors;    ///< Linear RGBA.
    std::vector<SharedArray<glm::u16vec4>> joints; ///< Indices into `Skin::joints`; see `Mesh::joint_count`.
    std::vector<SharedArray<glm::vec4>> weights;   ///< One set for each set of `joints`.
    SharedArray<std::uint32_t> indices;            ///< All in range. Empty means every vertex, in order.
    std::vector<MorphTarget> targets;              ///< No more than `Mesh::morph_weights`.
    Handle<Material> material;                     ///< Null means `Material{}`.
};

/// Geometry in its own space.
struct Mesh {
    std::string name;
    std::vector<Primitive> primitives;
    SharedArray<float> morph_weights; ///< The default weight of each morph target.
    Box bounds;                       ///< Around all `positions`, before morphing and skinning.
    std::uint32_t joint_count = 0;    ///< One above the highest joint that a vertex names. A skin may have fewer.
    SharedArray<Box> morph_bounds;    ///< For each morph target, around what it adds to positions. May be left empty.
};

} // namespace orrery
