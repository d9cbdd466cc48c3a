#pragma once

#include <orrery/app/app.h>
#include <orrery/editing/document.h>
#include <orrery/rollback/checkpoint.h>

#include <deque>
#include <utility>

namespace orrery::editor {

/// Play, pause, step and stop, and the checkpoints of the timeline. No call but `after_tick` may be made within a
/// gesture.
class Playback {
public:
    /// A tick of this play that can be gone back to.
    struct Stop {
        std::uint64_t tick = 0;
        std::size_t entities = 0;
        SimulationCheckpoint checkpoint;
    };

    struct TickTime {
        std::uint64_t tick = 0;
        float microseconds = 0;
    };

    Playback(App& app, Document& document, std::uint32_t checkpoint_ticks);

    /// Whether the edited world has been set aside, paused or not.
    bool playing() const { return document_.playing(); }
    /// Whether the editor lets the game run. The game may still pause its own clock.
    bool running() const { return playing() && !paused_; }

    /// Starts, or goes on after a pause.
    Result<> play();
    void pause() { paused_ = true; }
    /// Pauses, after starting if need be, and asks for one tick.
    Result<> step();
    /// Brings back the edited world.
    Result<> stop();

    /// Oldest first.
    const std::deque<Stop>& stops() const { return stops_; }
    const std::deque<TickTime>& tick_times() const { return tick_times_; }

    /// Pauses, and makes the world what it was at one of `stops`. The later ones stay until a tick or an edit.
    Result<> scrub(std::uint64_t tick);

    /// For the loop: how many ticks `step` has asked for since the last call.
    std::uint32_t take_steps() { return std::exchange(steps_, 0); }
    /// The loop calls this after each tick.
    Result<> after_tick(double microseconds);

private:
    void drop_stops_from(std::uint64_t tick);
    /// Makes room by giving up the oldest, but not the one of tick `spared`.
    Result<> add_stop(std::optional<std::uint64_t> spared = std::nullopt);

    App& app_;
    Document& document_;
    std::uint32_t checkpoint_ticks_;
    std::deque<Stop> stops_;
    std::deque<TickTime> tick_times_;
    std::uint64_t kept_version_ = 0; // Of the edits, when the world last was what a stop holds.
    std::uint32_t steps_ = 0;
    bool paused_ = false;
};

} // namespace orrery::editor
