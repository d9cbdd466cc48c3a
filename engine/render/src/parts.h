#pragma once

#include "draw_list.h"
#include "pipelines.h"

namespace orrery::rendering {

/// The draw calls for meshes. A part is one primitive of one batch, with its material, textures and pipelines.
class Parts {
public:
    Parts(Resources& resources, Pipelines& pipelines) : resources_(resources), pipelines_(pipelines) {}

    /// Fetches what the batches that survived culling need. `white` stands in for the textures that a material lacks.
    Result<> fetch(const Snapshot& snapshot, DrawList& list, rhi::Texture white);

    /// One for each part. The functions below need them on the device, at `blocks`.
    std::span<const PartBlock> blocks() const { return blocks_; }

    void draw_shadows(rhi::CommandList& commands, rhi::BufferRange blocks, std::uint32_t cascade,
                      FrameStatistics& statistics) const;
    void draw_opaque(rhi::CommandList& commands, rhi::BufferRange blocks, FrameStatistics& statistics) const;
    void draw_blended(rhi::CommandList& commands, rhi::BufferRange blocks, std::span<const InstanceRun> runs,
                      FrameStatistics& statistics) const;

private:
    struct Part {
        const Batch* batch;
        const PackedPrimitive* primitive;
        rhi::Pipeline pipeline;        // Null if the camera sees none of the batch.
        rhi::Pipeline shadow_pipeline; // Null if it casts no shadow.
        std::array<rhi::Texture, material_textures> textures;
        std::array<rhi::Sampler, material_textures> samplers;
        bool blended;
    };

    Result<> add(const Snapshot& snapshot, const Batch& batch, const PackedPrimitive& primitive, rhi::Texture white);
    void draw(rhi::CommandList& commands, rhi::BufferRange blocks, const InstanceRun& run, bool shadow,
              FrameStatistics& statistics) const;

    Resources& resources_;
    Pipelines& pipelines_;
    const Material default_material_{};
    std::vector<Part> parts_;
    std::vector<PartBlock> blocks_;
};

} // namespace orrery::rendering
