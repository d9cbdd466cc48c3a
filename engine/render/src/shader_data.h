#pragma once

// The layouts that the shaders read. The files in shaders/ say what each field means.

#include <orrery/rhi/types.h>

#include <glm/glm.hpp>

namespace orrery::rendering {

constexpr std::uint32_t none = 0xFFFF'FFFF;
constexpr std::size_t max_cascades = 4;
constexpr std::size_t material_textures = 5;

namespace slot {
constexpr std::uint32_t frame = 0;
constexpr std::uint32_t part = 1;
constexpr std::uint32_t matrices = 2;
constexpr std::uint32_t deformations = 3;
constexpr std::uint32_t influences = 4;
constexpr std::uint32_t earlier_pass = 5; // The shadow map, or the scene.
constexpr std::uint32_t first_texture = 6;
} // namespace slot

constexpr std::uint64_t aligned_for_binding(std::uint64_t bytes) {
    return (bytes + rhi::bind_alignment - 1) / rhi::bind_alignment * rhi::bind_alignment;
}

struct FrameBlock {
    glm::vec3 eye;
    float exposure;
    glm::vec3 forward;
    float shadow_end;
    glm::vec3 right;
    float tile_texels;
    glm::vec3 up;
    float tile_share;
    glm::vec3 to_sun;
    float depth_bias;
    glm::vec4 sun;
    glm::vec4 sky;
    glm::vec4 ground;
    std::array<glm::vec4, 3> light;
    glm::vec4 splits;
    std::array<glm::vec4, max_cascades> cascades;
};

struct PartBlock {
    glm::vec4 base_color;
    glm::vec3 emissive;
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    std::uint32_t textures;
    std::uint32_t joint_sets;
    std::uint32_t morph_targets;
    std::uint32_t morph_stride;
    std::uint32_t vertices;
    std::array<std::uint32_t, 3> padding;
    std::array<glm::vec4, 2 * material_textures> transforms;
    glm::vec4 end_padding;
};
static_assert(sizeof(PartBlock) == rhi::bind_alignment, "each block of an array is bound on its own");

/// A normal or a tangent of zero stands for one that the mesh lacks.
struct Vertex {
    glm::vec3 position;
    glm::vec3 normal;
    glm::vec4 texcoords; ///< Two sets.
    glm::vec4 tangent;
    std::uint64_t color; ///< Four halves.
};

struct Instance {
    std::uint32_t matrix;
    std::uint32_t deformation;
    std::uint64_t tint; ///< Four halves.
};

struct LineVertex {
    glm::vec3 position;
    glm::vec4 color;
};

struct InterpolationWork {
    std::uint32_t count;
    float fraction;
};

} // namespace orrery::rendering
