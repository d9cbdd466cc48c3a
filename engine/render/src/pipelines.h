#pragma once

#include <orrery/assets/material.h>
#include <orrery/rhi/device.h>

namespace orrery::rendering {

constexpr rhi::Format scene_format = rhi::Format::Rgba8Srgb;
constexpr rhi::Format depth_format = rhi::Format::Depth32;

enum class Program : std::uint8_t { Mesh, Shadow, Cutout, Lines, Finish, Interpolate };

/// Fields that a program has no use for keep their defaults.
struct PipelineKey {
    Program program = Program::Mesh;
    rhi::Topology topology = rhi::Topology::Triangles;
    AlphaMode alpha = AlphaMode::Opaque;
    bool deformed = false;
    bool textured = false;
    bool double_sided = false;
    bool mirrored = false;
    rhi::Format target = rhi::Format::None;

    friend bool operator==(const PipelineKey&, const PipelineKey&) = default;
};

/// Makes each pipeline when it is first needed: a scene uses few of the possible ones, and each takes time to compile.
class Pipelines {
public:
    Pipelines(rhi::Device& device, std::uint32_t samples) : device_(device), samples_(samples) {}
    Pipelines(const Pipelines&) = delete;
    Pipelines& operator=(const Pipelines&) = delete;
    ~Pipelines();

    Result<rhi::Pipeline> fetch(const PipelineKey& key);

private:
    rhi::Device& device_;
    std::uint32_t samples_;
    std::vector<std::pair<PipelineKey, rhi::Pipeline>> made_;
};

} // namespace orrery::rendering
