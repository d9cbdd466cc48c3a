#pragma once

// What an app passes to its renderer and reports of it, without the graphics interface.

#include <cstdint>

namespace orrery {

/// Where the matrices of two ticks are blended.
enum class Interpolator : std::uint8_t {
    Compute, ///< In a shader, on the compute queue.
    Cpu,     ///< On the renderer's thread. This is the reference.
};

struct RendererOptions {
    Interpolator interpolator = Interpolator::Compute;
    std::uint32_t samples = 4;        ///< For anti-aliasing. 1 turns it off.
    std::uint32_t shadow_size = 2048; ///< Texels along the side of the shadow map. 0 turns shadows off.
};

/// What one frame drew.
struct FrameStatistics {
    std::uint64_t drawn = 0;     ///< Instances in view. Each of an entity's `MeshCopies` is one.
    std::uint64_t culled = 0;    ///< Instances out of view.
    std::uint64_t draws = 0;     ///< Draw calls for meshes, those for shadows included.
    std::uint64_t triangles = 0; ///< In those calls.
};

} // namespace orrery
