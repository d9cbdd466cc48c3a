#include "mesh_data.h"

#include "interpolation.h"
#include "shader_data.h"

#include <glm/gtc/packing.hpp>

#include <algorithm>
#include <cstring>
#include <map>

namespace orrery::rendering {
namespace {

constexpr std::uint64_t max_mesh_bytes = std::uint64_t{2} << 30;

template <class T>
T value_or(const SharedArray<T>& values, std::size_t index, T otherwise = T(0)) {
    return index < values.size() ? values[index] : otherwise;
}

template <class T>
T value_or(const std::vector<SharedArray<T>>& sets, std::size_t set, std::size_t index, T otherwise = T(0)) {
    return set < sets.size() ? value_or(sets[set], index, otherwise) : otherwise;
}

rhi::Topology topology_of(PrimitiveMode mode) {
    if (mode == PrimitiveMode::Points) return rhi::Topology::Points;
    return mode < PrimitiveMode::Triangles ? rhi::Topology::Lines : rhi::Topology::Triangles;
}

std::vector<std::uint32_t> list_indices(const Primitive& primitive) {
    const std::size_t count = primitive.indices.empty() ? primitive.positions.size() : primitive.indices.size();
    const auto vertex = [&](std::size_t at) { return value_or(primitive.indices, at, static_cast<std::uint32_t>(at)); };
    std::vector<std::uint32_t> list;
    const auto add = [&](auto... corners) {
        if (((vertex(corners) < primitive.positions.size()) && ...)) (list.push_back(vertex(corners)), ...);
    };
    for (std::size_t at = 0; at < count; ++at) {
        switch (primitive.mode) {
        case PrimitiveMode::Points: add(at); break;
        case PrimitiveMode::Lines:
            if (at % 2 == 1) add(at - 1, at);
            break;
        case PrimitiveMode::LineLoop:
            if (count > 1) add(at, (at + 1) % count);
            break;
        case PrimitiveMode::LineStrip:
            if (at > 0) add(at - 1, at);
            break;
        case PrimitiveMode::Triangles:
            if (at % 3 == 2) add(at - 2, at - 1, at);
            break;
        case PrimitiveMode::TriangleStrip:
            if (at > 1) add(at - 2, at - 1 + at % 2, at - at % 2);
            break;
        case PrimitiveMode::TriangleFan:
            if (at > 1) add(at - 1, at, std::size_t{0});
            break;
        }
    }
    return list;
}

// A target stores position, normal, tangent, coordinates and colour in this order, up to the last that any target has.
std::uint32_t morph_stride(const Primitive& primitive) {
    std::uint32_t stride = 0;
    for (const MorphTarget& target : primitive.targets) {
        stride = std::max({stride, 1U, target.normals.empty() ? 0U : 2U, target.tangents.empty() ? 0U : 3U,
                           target.texcoords.empty() ? 0U : 4U, target.colors.empty() ? 0U : 5U});
    }
    return stride;
}

// Primitives that index into the same arrays, as one mesh with many materials often does, share their vertices.
using VertexSource = std::pair<std::size_t, std::array<const void*, 6>>;

VertexSource source_of(const Primitive& primitive) {
    const auto set = [](const auto& sets, std::size_t index) {
        return index < sets.size() ? sets[index].data() : nullptr;
    };
    return {primitive.positions.size(),
            {primitive.positions.data(), primitive.normals.data(), primitive.tangents.data(),
             set(primitive.texcoords, 0), set(primitive.texcoords, 1), set(primitive.colors, 0)}};
}

template <class T>
void put(std::byte*& to, const T& value) {
    std::memcpy(to, &value, sizeof(T));
    to += sizeof(T);
}

void write_vertices(const Primitive& primitive, std::byte* to) {
    for (std::size_t at = 0; at < primitive.positions.size(); ++at) {
        put(to, Vertex{.position = primitive.positions[at],
                       .normal = value_or(primitive.normals, at),
                       .texcoords = {value_or(primitive.texcoords, 0, at), value_or(primitive.texcoords, 1, at)},
                       // glTF has tangents ignored where normals are missing.
                       .tangent = primitive.normals.empty() ? glm::vec4(0) : value_or(primitive.tangents, at),
                       .color = glm::packHalf4x16(value_or(primitive.colors, 0, at, glm::vec4(1)))});
    }
}

void write_influences(const Primitive& primitive, const PackedPrimitive& packed, std::byte* to) {
    for (std::size_t at = 0; at < packed.vertices && packed.joint_sets > 0; ++at) {
        const Influence influence = influence_on(primitive, packed.joint_sets, at);
        for (std::size_t set = 0; set < packed.joint_sets; ++set) {
            put(to, glm::vec4(influence.joints[set]));
            put(to, influence.weights[set]);
        }
    }
    for (const MorphTarget& target : primitive.targets) {
        for (std::size_t at = 0; at < packed.vertices; ++at) {
            const std::array<glm::vec4, 5> offsets{
                {{value_or(target.positions, at), 0},
                 {primitive.normals.empty() ? glm::vec3(0) : value_or(target.normals, at), 0},
                 {value_or(target.tangents, at), 0},
                 {value_or(target.texcoords, 0, at), value_or(target.texcoords, 1, at)},
                 value_or(target.colors, 0, at)}};
            for (std::size_t field = 0; field < packed.morph_stride; ++field) put(to, offsets[field]);
        }
    }
}

} // namespace

Sphere Sphere::around(const Box& box) {
    if (box.empty()) return {};
    return {box.min / 2.0F + box.max / 2.0F, glm::length(box.max - box.min) / 2};
}

std::uint32_t joint_sets(const Primitive& primitive) {
    return static_cast<std::uint32_t>(std::min<std::size_t>({primitive.joints.size(), primitive.weights.size(), 2}));
}

Influence influence_on(const Primitive& primitive, std::uint32_t sets, std::size_t vertex) {
    Influence result;
    float total = 0;
    for (std::size_t set = 0; set < sets; ++set) {
        const glm::u16vec4 joints = value_or(primitive.joints[set], vertex);
        const glm::vec4 weights = value_or(primitive.weights[set], vertex);
        for (int index = 0; index < 4; ++index) {
            if (!std::isnormal(weights[index]) || weights[index] < 0) continue;
            result.joints[set][index] = joints[index];
            result.weights[set][index] = weights[index];
            total += weights[index];
        }
    }
    if (!std::isnormal(total)) return {};
    for (glm::vec4& weights : result.weights) weights /= total;
    return result;
}

MeshReach::MeshReach(const Mesh& mesh) {
    Box all;
    Box rigid;
    std::vector<Box> moved;
    for (const Primitive& primitive : mesh.primitives) {
        const std::uint32_t sets = joint_sets(primitive);
        Box box;
        const auto include = [&](std::size_t vertex) {
            const glm::vec3 position = primitive.positions[vertex];
            const bool usable = finite(position);
            if (usable) box.enclose(position);
            bool skinned = false;
            const Influence influence = sets > 0 ? influence_on(primitive, sets, vertex) : Influence{};
            for (std::size_t set = 0; set < sets; ++set) {
                for (int index = 0; index < 4; ++index) {
                    if (influence.weights[set][index] == 0) continue;
                    const std::size_t joint = influence.joints[set][index];
                    moved.resize(std::max(moved.size(), joint + 1));
                    if (usable) moved[joint].enclose(position);
                    skinned = true;
                }
            }
            if (usable && !skinned) rigid.enclose(position);
        };
        // Where primitives share their vertices, the indices say which are whose.
        if (!primitive.indices.empty() && primitive.indices.size() < primitive.positions.size()) {
            for (const std::uint32_t vertex : primitive.indices) {
                if (vertex < primitive.positions.size()) include(vertex);
            }
        } else {
            for (std::size_t vertex = 0; vertex < primitive.positions.size(); ++vertex) include(vertex);
        }
        all.enclose(box);
        centres.push_back(Sphere::around(box).centre);

        morphs.resize(std::max(morphs.size(), primitive.targets.size()));
        for (std::size_t target = 0; target < primitive.targets.size(); ++target) {
            for (const glm::vec3 offset : primitive.targets[target].positions) {
                if (finite(offset)) morphs[target] = std::max(morphs[target], glm::length(offset));
            }
        }
    }
    whole = Sphere::around(all);
    unskinned = Sphere::around(rigid);
    for (const Box& box : moved) joints.push_back(Sphere::around(box));
}

Result<PackedMesh> pack(const Mesh& mesh) {
    PackedMesh result;
    std::vector<std::vector<std::uint32_t>> lists;
    std::map<VertexSource, std::uint64_t> vertex_blocks;
    std::uint64_t size = 0;
    const auto reserve = [&](std::uint64_t bytes) { return std::exchange(size, size + bytes); };
    for (std::uint32_t source = 0; source < mesh.primitives.size(); ++source) {
        const Primitive& primitive = mesh.primitives[source];
        std::vector<std::uint32_t> list = list_indices(primitive);
        if (list.empty()) continue;
        const std::uint64_t vertices = primitive.positions.size();
        PackedPrimitive packed{.source = source,
                               .topology = topology_of(primitive.mode),
                               .vertices = static_cast<std::uint32_t>(vertices),
                               .indices = static_cast<std::uint32_t>(list.size()),
                               .joint_sets = joint_sets(primitive),
                               .morph_targets = static_cast<std::uint32_t>(primitive.targets.size()),
                               .morph_stride = morph_stride(primitive)};
        packed.influence_bytes = vertices * sizeof(glm::vec4) *
                                 (std::size_t{2} * packed.joint_sets + primitive.targets.size() * packed.morph_stride);
        size = aligned_for_binding(size);
        packed.influences_at = reserve(packed.influence_bytes);
        const auto [block, added] = vertex_blocks.try_emplace(source_of(primitive), size);
        if (added) reserve(vertices * sizeof(Vertex));
        packed.vertices_at = block->second;
        packed.indices_at = reserve(list.size() * sizeof(std::uint32_t));
        if (size > max_mesh_bytes) return Error{"it needs more than the 2 GiB that one mesh may take on the device"};
        result.primitives.push_back(packed);
        lists.push_back(std::move(list));
    }

    result.bytes.resize(size);
    for (std::size_t index = 0; index < lists.size(); ++index) {
        const PackedPrimitive& packed = result.primitives[index];
        const Primitive& primitive = mesh.primitives[packed.source];
        write_influences(primitive, packed, &result.bytes[packed.influences_at]);
        if (vertex_blocks.erase(source_of(primitive)) > 0) write_vertices(primitive, &result.bytes[packed.vertices_at]);
        std::memcpy(&result.bytes[packed.indices_at], lists[index].data(), packed.indices * sizeof(std::uint32_t));
    }
    return result;
}

} // namespace orrery::rendering
