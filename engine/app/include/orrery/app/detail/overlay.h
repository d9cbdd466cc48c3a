#pragma once

#include <orrery/render/renderer.h>
#include <orrery/schedule/profile.h>
#include <orrery/window/detail/window.h>

namespace orrery::detail {

/// What the app's thread tells the overlay, a few times a second.
struct RunStatus {
    std::size_t entities = 0;
    bool paused = false;
    std::vector<SystemTime> systems; ///< With means since the last status.
};

/// What the user has asked for in the overlay.
struct Requests {
    bool toggle_pause = false;
    std::uint32_t steps = 0;
};

/// The game's HUD, and over it the panel of frame and system times. It belongs to the thread that draws.
class Overlay {
public:
    struct Panel {
        const WindowState& window;
        const RunStatus& status;
        const FrameStatistics& last_frame;
        float seconds; ///< Since the last frame.
        bool shown;
    };

    struct Content {
        const Snapshot& snapshot;
        const View& view;
        float fraction;
        rhi::Size size;
        const Panel* panel = nullptr; ///< Null without a window.
    };

    /// Whether this build has ImGui.
    static bool available();
    /// For targets of this format, which is sRGB.
    static Result<std::unique_ptr<Overlay>> create(rhi::Device& device, rhi::Format format);
    ~Overlay();

    /// Lays it out, and uploads what `record` needs.
    Result<Requests> prepare(const Content& content);
    void record(rhi::CommandList& list) const;

    /// Where the panel was last laid out. Empty if it was hidden.
    rhi::Rect panel_area() const;

private:
    struct State;

    explicit Overlay(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace orrery::detail
