#include "parts.h"

#include <algorithm>
#include <cmath>

namespace orrery::rendering {
namespace {

// In the order of part.glsl.
constexpr std::array<MaterialTexture Material::*, material_textures> texture_fields{
    &Material::base_color_texture, &Material::metallic_roughness_texture, &Material::normal_texture,
    &Material::occlusion_texture, &Material::emissive_texture};

bool is_srgb(MaterialTexture Material::* field) {
    return field == &Material::base_color_texture || field == &Material::emissive_texture;
}

void write_transform(const MaterialTexture& texture, glm::vec4* rows) {
    const auto& [offset, rotation, scale] = texture.transform;
    const float cosine = std::cos(rotation);
    const float sine = std::sin(rotation);
    rows[0] = {cosine * scale.x, sine * scale.y, offset.x, texture.texcoord == 1 ? 1 : 0};
    rows[1] = {-sine * scale.x, cosine * scale.y, offset.y, 0};
}

PartBlock block_of(const Material& material, const PackedPrimitive& primitive) {
    return {.base_color = material.base_color,
            .emissive = material.emissive,
            // A blended surface casts a shadow where it is more there than not.
            .alpha_cutoff = material.alpha_mode == AlphaMode::Mask ? material.alpha_cutoff : 0.5F,
            .metallic = std::clamp(material.metallic, 0.0F, 1.0F),
            .roughness = material.roughness,
            .normal_scale = material.normal_scale,
            .occlusion_strength = material.occlusion_strength,
            .joint_sets = primitive.joint_sets,
            .morph_targets = primitive.morph_targets,
            .morph_stride = primitive.morph_stride,
            .vertices = primitive.vertices};
}

bool casts(const Batch& batch) {
    return std::any_of(batch.count.begin() + 1, batch.count.end(), [](std::uint32_t count) { return count > 0; });
}

} // namespace

Result<> Parts::fetch(const Snapshot& snapshot, DrawList& list, rhi::Texture white) {
    parts_.clear();
    blocks_.clear();
    for (Batch& batch : list.batches()) {
        if (batch.count[0] == 0 && !casts(batch)) continue;
        ResidentMesh& mesh = *batch.key.mesh;
        if (Result<> fetched = resources_.fetch(mesh); !fetched) return fetched;
        for (const PackedPrimitive& primitive : mesh.primitives) {
            if (Result<> added = add(snapshot, batch, primitive, white); !added) return added;
            if (!parts_.back().blended) continue;
            list.add_blended(batch, static_cast<std::uint32_t>(parts_.size() - 1),
                             mesh.reach.centres[primitive.source]);
        }
    }
    return {};
}

Result<> Parts::add(const Snapshot& snapshot, const Batch& batch, const PackedPrimitive& primitive,
                    rhi::Texture white) {
    const Material* found = snapshot.asset(batch.key.material);
    if (!found) found = snapshot.asset(batch.key.mesh->mesh.primitives[primitive.source].material);
    const Material& material = found ? *found : default_material_;

    Part part{.batch = &batch, .primitive = &primitive, .blended = material.alpha_mode == AlphaMode::Blend};
    PartBlock block = block_of(material, primitive);
    for (std::size_t index = 0; index < material_textures; ++index) {
        const MaterialTexture& texture = material.*texture_fields[index];
        const Result<rhi::Texture> image = resources_.fetch(snapshot, texture.image, is_srgb(texture_fields[index]));
        if (!image) return image.error();
        const Result<rhi::Sampler> sampler = resources_.fetch(*image ? texture.sampler : TextureSampler{});
        if (!sampler) return sampler.error();
        part.textures[index] = *image ? *image : white;
        part.samplers[index] = *sampler;
        if (!*image) continue;
        block.textures |= 1U << index;
        write_transform(texture, &block.transforms[2 * index]);
    }

    const bool triangles = primitive.topology == rhi::Topology::Triangles;
    const bool deformed = batch.key.deformed && primitive.influence_bytes > 0;
    if (batch.count[0] > 0) {
        const Result<rhi::Pipeline> pipeline = pipelines_.fetch({.topology = primitive.topology,
                                                                 .alpha = material.alpha_mode,
                                                                 .deformed = deformed,
                                                                 .textured = block.textures != 0,
                                                                 .double_sided = !triangles || material.double_sided,
                                                                 .mirrored = triangles && batch.key.mirrored});
        if (!pipeline) return pipeline.error();
        part.pipeline = *pipeline;
    }
    if (triangles && casts(batch)) {
        const Result<rhi::Pipeline> pipeline =
            pipelines_.fetch({.program = material.alpha_mode == AlphaMode::Opaque ? Program::Shadow : Program::Cutout,
                              .deformed = deformed,
                              .double_sided = material.double_sided,
                              .mirrored = !material.double_sided && batch.key.mirrored});
        if (!pipeline) return pipeline.error();
        part.shadow_pipeline = *pipeline;
    }
    parts_.push_back(part);
    blocks_.push_back(block);
    return {};
}

void Parts::draw_shadows(rhi::CommandList& commands, rhi::BufferRange blocks, std::uint32_t cascade,
                         FrameStatistics& statistics) const {
    for (std::uint32_t index = 0; index < parts_.size(); ++index) {
        const Batch& batch = *parts_[index].batch;
        if (!parts_[index].shadow_pipeline) continue;
        draw(commands, blocks, {index, batch.first[1 + cascade], batch.count[1 + cascade]}, true, statistics);
    }
}

void Parts::draw_opaque(rhi::CommandList& commands, rhi::BufferRange blocks, FrameStatistics& statistics) const {
    for (std::uint32_t index = 0; index < parts_.size(); ++index) {
        const Batch& batch = *parts_[index].batch;
        if (!parts_[index].blended) draw(commands, blocks, {index, batch.first[0], batch.count[0]}, false, statistics);
    }
}

void Parts::draw_blended(rhi::CommandList& commands, rhi::BufferRange blocks, std::span<const InstanceRun> runs,
                         FrameStatistics& statistics) const {
    for (const InstanceRun& run : runs) draw(commands, blocks, run, false, statistics);
}

void Parts::draw(rhi::CommandList& commands, rhi::BufferRange blocks, const InstanceRun& run, bool shadow,
                 FrameStatistics& statistics) const {
    if (run.count == 0) return;
    const Part& part = parts_[run.part];
    const PackedPrimitive& primitive = *part.primitive;
    const rhi::Buffer mesh = part.batch->key.mesh->buffer;
    const rhi::BufferRange block{blocks.buffer, blocks.offset + run.part * sizeof(PartBlock), sizeof(PartBlock)};

    commands.set_pipeline(shadow ? part.shadow_pipeline : part.pipeline);
    commands.bind(slot::part, block);
    // The slot must hold something, even where the shader never reads it.
    commands.bind(slot::influences, primitive.influence_bytes > 0
                                        ? rhi::BufferRange(mesh, primitive.influences_at, primitive.influence_bytes)
                                        : blocks);
    for (std::uint32_t index = 0; index < (shadow ? 1 : material_textures); ++index) {
        commands.bind(slot::first_texture + index, part.textures[index], part.samplers[index]);
    }
    commands.set_vertices(0, {mesh, primitive.vertices_at, primitive.vertices * sizeof(Vertex)});
    commands.set_indices({mesh, primitive.indices_at, primitive.indices * sizeof(std::uint32_t)});
    commands.draw_indexed({.count = primitive.indices, .instances = run.count, .first_instance = run.first});

    ++statistics.draws;
    if (primitive.topology == rhi::Topology::Triangles) {
        statistics.triangles += std::uint64_t{primitive.indices} / 3 * run.count;
    }
}

} // namespace orrery::rendering
