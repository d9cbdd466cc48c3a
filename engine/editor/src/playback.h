#pragma once

#include <orrery/app/app.h>
#include <orrery/editing/document.h>
#include <orrery/rollback/checkpoint.h>

#include <deque>

namespace orrery::editor {

/// Play, pause, step and stop, and the checkpoints of the timeline. No call but `after_tick` may be made within a
/// gesture.
class Playback {
public:
    /// A tick of this play that can be gone back to.
    struct Stop {
        std::uint64_t tick = 0;
        std::size_t entities = 0;
        Checkpoint checkpoint;
    };

    struct TickTime {
        std::uint64_t tick = 0;
        float microseconds = 0;
    };

    Playback(App& app, Document& document, std::uint32_t checkpoint_ticks);

    /// Whether the edited world has been set aside, paused or not.
    bool playing() const { return document_.playing(); }
    /// Whether ticks follow the clock.
    bool running() const { return playing() && !app_.clock().paused(); }

    /// Starts, or goes on after a pause.
    Result<> play();
    void pause();
    /// Pauses, after starting if need be, and asks for one tick.
    Result<> step();
    /// Brings back the edited world.
    Result<> stop();

    /// Oldest first.
    const std::deque<Stop>& stops() const { return stops_; }
    const std::deque<TickTime>& tick_times() const { return tick_times_; }

    /// Pauses, and makes the world what it was at one of `stops`. The later ones stay until a tick is run.
    Result<> scrub(std::uint64_t tick);

    /// The loop calls this after each tick.
    Result<> after_tick(double microseconds);

private:
    /// Makes room by giving up the oldest, but not the one of tick `spared`.
    Result<> add_stop(std::optional<std::uint64_t> spared = std::nullopt);

    App& app_;
    Document& document_;
    std::uint32_t checkpoint_ticks_;
    std::deque<Stop> stops_;
    std::deque<TickTime> tick_times_;
};

} // namespace orrery::editor
