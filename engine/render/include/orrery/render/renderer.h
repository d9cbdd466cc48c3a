#pragma once

#include <orrery/assets/image.h>
#include <orrery/render/options.h>
#include <orrery/render/view.h>
#include <orrery/rhi/device.h>
#include <orrery/snapshot/drawn.h>
#include <orrery/snapshot/snapshot.h>

#include <functional>
#include <memory>
#include <optional>

namespace orrery {

/// How to draw one snapshot once.
struct Frame {
    rhi::Texture target; ///< A window's picture, or a texture made with `target` and one sample.
    rhi::Size size;      ///< Of the target.
    rhi::Format format = rhi::Format::Rgba8Srgb; ///< Of the target: `Rgba8`, `Bgra8` or their sRGB forms.
    float fraction = 1;                          ///< 0 shows the tick before the snapshot's, and 1 its own.
    float seconds = 0;                           ///< Display time since the last frame, for a following camera.
    /// Without one, the snapshot's `Camera` is used, and without that a view that frames everything.
    std::optional<View> view;
    /// Called with the frame's view before anything is recorded, so it may submit uploads. Its failure is the frame's.
    std::function<Result<>(const View&)> prepare_overlay;
    /// Records into the last pass, which draws on `target` with one sample and no depth. It must not end the pass.
    std::function<void(rhi::CommandList&)> overlay;
    std::span<const DebugLine> lines; ///< Drawn as the snapshot's are, for what is no part of the simulation.
};

struct DrawnFrame {
    rhi::Token token; ///< Completes when the target holds the picture.
    FrameStatistics statistics;
    View view; ///< The one that was used.
};

/// The versions of meshes and images that the renderer has met, by stage. It pins each until the last stage.
struct ResourceCounts {
    std::uint64_t resident = 0;    ///< In the newest snapshot that was drawn.
    std::uint64_t marked = 0;      ///< So far: found to be gone from the newest snapshot, or replaced there.
    std::uint64_t still_drawn = 0; ///< Marked, and used by a frame that has not been seen to complete.
    std::uint64_t confirmed = 0;   ///< So far: marked, then freed because its last frame completed.

    friend bool operator==(const ResourceCounts&, const ResourceCounts&) = default;
};

/// Draws snapshots. It belongs to the thread that uses its device, and must not outlive that device.
class Renderer {
public:
    /// Fails if the device cannot meet the options.
    static Result<std::unique_ptr<Renderer>> create(rhi::Device& device, const RendererOptions& options = {});

    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;
    /// Never waits: the device frees what is in use when its frames complete.
    ~Renderer();

    /// Submits a frame. It needs the snapshot only until it returns, and waits only if two frames are in flight.
    /// What is missing or not finite is left out. Fails on a bad `frame`, for lack of memory, or on a lost device.
    Result<DrawnFrame> draw(const Snapshot& snapshot, const Frame& frame);

    /// Draws into a texture of its own, waits, and returns the sRGB picture. `frame.target` is not used.
    Result<Image> capture(const Snapshot& snapshot, const Frame& frame);

    /// Marks what the snapshot no longer has, and frees what is marked and no longer drawn. `draw` does this too: call
    /// it while there is nothing to draw on. Never waits.
    void reclaim(const Snapshot& snapshot);

    ResourceCounts resources() const;

private:
    class State;

    explicit Renderer(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace orrery
