#include "pipelines.h"

#include "shader_data.h"

#include <shaders/cutout.frag.h>
#include <shaders/finish.frag.h>
#include <shaders/finish.vert.h>
#include <shaders/interpolate.comp.h>
#include <shaders/line.frag.h>
#include <shaders/line.vert.h>
#include <shaders/mesh.frag.h>
#include <shaders/mesh.vert.h>
#include <shaders/mesh.vert_cutout.h>
#include <shaders/mesh.vert_shadow.h>

#include <cstddef>

namespace orrery::rendering {
namespace {

using rhi::Format;

// Each variant of mesh.vert reads the first few.
rhi::GraphicsPipelineDesc reading_meshes(const PipelineKey& key, std::size_t attributes) {
    rhi::GraphicsPipelineDesc desc{.constants = {key.deformed},
                                   .vertex_buffers = {{sizeof(Vertex), false}, {sizeof(Instance), true}},
                                   .attributes = {{0, Format::Rgba32Uint, 0, 1},
                                                  {1, Format::Rgb32Float, offsetof(Vertex, position)},
                                                  {2, Format::Rgba32Float, offsetof(Vertex, texcoords)},
                                                  {3, Format::Rgba16Float, offsetof(Vertex, color)},
                                                  {4, Format::Rgb32Float, offsetof(Vertex, normal)},
                                                  {5, Format::Rgba32Float, offsetof(Vertex, tangent)}},
                                   .depth_compare = rhi::Compare::GreaterEqual,
                                   .depth_write = true,
                                   .depth_format = depth_format};
    desc.attributes.resize(attributes);
    return desc;
}

rhi::GraphicsPipelineDesc for_meshes(const PipelineKey& key, std::uint32_t samples) {
    const bool blended = key.alpha == AlphaMode::Blend;
    rhi::GraphicsPipelineDesc desc = reading_meshes(key, 6);
    desc.vertex = orrery_render_shaders::mesh_vert;
    desc.fragment = orrery_render_shaders::mesh_frag;
    desc.constants = {key.deformed, key.textured, key.alpha == AlphaMode::Mask, blended,
                      key.topology == rhi::Topology::Triangles};
    desc.topology = key.topology;
    desc.cull = key.double_sided ? rhi::Cull::None : rhi::Cull::Back;
    desc.front_face = key.mirrored ? rhi::FrontFace::Clockwise : rhi::FrontFace::CounterClockwise;
    desc.blend = blended ? rhi::Blend::Premultiplied : rhi::Blend::None;
    desc.depth_write = !blended;
    desc.color_format = scene_format;
    desc.samples = samples;
    desc.name = blended ? "blended meshes" : "meshes";
    return desc;
}

rhi::GraphicsPipelineDesc for_shadows(const PipelineKey& key) {
    const bool cutout = key.program == Program::Cutout;
    rhi::GraphicsPipelineDesc desc = reading_meshes(key, cutout ? 4 : 2);
    desc.vertex = cutout ? orrery_render_shaders::mesh_vert_cutout : orrery_render_shaders::mesh_vert_shadow;
    if (cutout) desc.fragment = orrery_render_shaders::cutout_frag;
    desc.cull = key.double_sided ? rhi::Cull::None : rhi::Cull::Back;
    // The shadow map's y is not flipped, so it holds a mirror image.
    desc.front_face = key.mirrored ? rhi::FrontFace::CounterClockwise : rhi::FrontFace::Clockwise;
    desc.depth_bias = {.slope = -1};
    desc.name = cutout ? "cut-out shadows" : "shadows";
    return desc;
}

rhi::GraphicsPipelineDesc for_lines(std::uint32_t samples) {
    return {.vertex = orrery_render_shaders::line_vert,
            .fragment = orrery_render_shaders::line_frag,
            .vertex_buffers = {{sizeof(LineVertex)}},
            .attributes = {{0, Format::Rgb32Float, offsetof(LineVertex, position)},
                           {1, Format::Rgba32Float, offsetof(LineVertex, color)}},
            .topology = rhi::Topology::Lines,
            .blend = rhi::Blend::Premultiplied,
            .depth_compare = rhi::Compare::GreaterEqual,
            .color_format = scene_format,
            .depth_format = depth_format,
            .samples = samples,
            .name = "debug lines"};
}

rhi::GraphicsPipelineDesc describe(const PipelineKey& key, std::uint32_t samples) {
    if (key.program == Program::Mesh) return for_meshes(key, samples);
    if (key.program == Program::Lines) return for_lines(samples);
    if (key.program != Program::Finish) return for_shadows(key);
    return {.vertex = orrery_render_shaders::finish_vert,
            .fragment = orrery_render_shaders::finish_frag,
            .constants = {key.target == Format::Rgba8 || key.target == Format::Bgra8},
            .color_format = key.target,
            .name = "finish"};
}

} // namespace

Pipelines::~Pipelines() {
    for (const auto& [key, pipeline] : made_) device_.destroy(pipeline);
}

Result<rhi::Pipeline> Pipelines::fetch(const PipelineKey& key) {
    for (const auto& [known, pipeline] : made_) {
        if (known == key) return pipeline;
    }
    Result<rhi::Pipeline> made = key.program == Program::Interpolate
                                     ? device_.create_compute_pipeline(
                                           {.shader = orrery_render_shaders::interpolate_comp, .name = "interpolate"})
                                     : device_.create_graphics_pipeline(describe(key, samples_));
    if (made) made_.emplace_back(key, *made);
    return made;
}

} // namespace orrery::rendering
