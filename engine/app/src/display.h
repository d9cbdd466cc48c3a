#pragma once

#include "event_router.h"

#include <orrery/app/detail/overlay.h>
#include <orrery/app/run.h>
#include <orrery/render/renderer.h>
#include <orrery/schedule/fixed_step.h>
#include <orrery/schedule/schedule.h>

#include <mutex>

namespace orrery::detail {

/// The time on the screen, in ticks. It runs at the simulation's pace, and stays between the two ticks of the snapshot,
/// so a late tick makes it wait and never makes it go back.
class DisplayTime {
public:
    /// The fraction to draw a snapshot of `tick` at, after this many ticks' worth of display time.
    float advance(std::uint64_t tick, double elapsed_ticks) {
        const auto last = static_cast<double>(tick);
        now_ = std::clamp(now_ + elapsed_ticks, last - 1, last);
        return static_cast<float>(now_ - (last - 1));
    }

private:
    double now_ = 0;
};

/// A window and all that draws in it.
class Display {
public:
    // On the app's thread.

    static Result<std::unique_ptr<Display>> open(const RunOptions& options, const RendererOptions& rendering,
                                                 bool show_statistics = true);

    /// Handles the window's events for this long, or until it is closed.
    void wait(double seconds);
    /// After each `wait`: passes those events on to the game's controls, if it has any.
    void feed(Controls* controls);
    bool closed() const;
    /// Carries out what was asked for in the overlay, and tells it how the run is going.
    void exchange(Schedule& schedule, FixedStep& clock);

    // On the thread that draws.

    /// Waits for a picture to draw on. False if there is none, as while the window is minimised.
    Result<bool> begin_frame();
    /// Without a fraction, the display keeps its own time. Without a picture, it only lets go of what has gone.
    Result<> draw(const Snapshot& snapshot, std::optional<float> fraction);
    Result<> present();

    /// Once that thread has ended.
    const RenderReport& report() const { return report_; }
    const std::optional<View>& view() const { return view_; }

private:
    using Clock = std::chrono::steady_clock;

    void move_origin(glm::dvec3 origin);
    void steer(const Snapshot& snapshot, const WindowState& window);

    // They end in the reverse order.
    std::unique_ptr<Window> window_;
    std::unique_ptr<rhi::Device> device_;
    std::unique_ptr<Renderer> renderer_;
    std::unique_ptr<Overlay> overlay_;

    mutable std::mutex mutex_; // Guards these four.
    EventRouter router_;
    std::shared_ptr<const RunStatus> status_ = std::make_shared<RunStatus>();
    Requests requests_;
    double ticks_per_second_ = 0;

    // The app's thread's.
    std::vector<DeviceEvent> events_;
    std::vector<SystemTime> earlier_times_;
    Clock::time_point next_status_;

    // The drawing thread's.
    rhi::Texture picture_;
    DisplayTime time_;
    Clock::time_point last_frame_ = Clock::now();
    WindowState earlier_window_;
    std::optional<View> view_; // Unless the game's camera or the renderer chooses it.
    View drawn_view_;
    glm::dvec3 origin_{0}; // What those two are relative to.
    bool steered_ = false;
    bool vsync_ = true;
    bool statistics_at_first_ = true;
    RenderReport report_;
};

/// A renderer without a window, for `--screenshot`. It is made before the run, so that a lack of Vulkan costs no run.
class Screenshot {
public:
    /// Whether a picture can be written there, and nothing else be lost.
    static Result<> check(const std::filesystem::path& path);
    static Result<Screenshot> prepare(const RunOptions& options, const RendererOptions& rendering);

    Result<RenderReport> take(const Snapshot& snapshot, const RunOptions& options, const std::optional<View>& view);

private:
    std::unique_ptr<rhi::Device> device_;
    std::unique_ptr<Renderer> renderer_;
};

} // namespace orrery::detail
