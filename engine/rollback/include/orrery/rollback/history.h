#pragma once

#include <orrery/events/outside_events.h>
#include <orrery/schedule/schedule.h>

namespace orrery {

/// The last ticks of a simulation: for each a `SimulationCheckpoint`, what came in from outside, and the commands of
/// tasks.
///
/// Use it between ticks, on the schedule's thread. A schedule has one at most, and must outlive it. It starts afresh
/// after a load, any other restore, a tick that failed or that it did not run, a hot reload, or a change to the
/// systems.
class TickHistory {
public:
    /// Keeps up to `capacity` ticks. Aborts on 0.
    TickHistory(Schedule& schedule, std::uint32_t capacity);
    ~TickHistory();
    TickHistory(const TickHistory&) = delete;
    TickHistory& operator=(const TickHistory&) = delete;

    /// Call it in place of `Schedule::tick`. Also fails as `SimulationCheckpoint::take` does.
    Result<> tick(WorkerPool& workers);

    /// How many ticks it can go back now.
    std::uint32_t size() const;
    std::uint32_t capacity() const;

    /// Forgets all ticks, and keeps up to `capacity` from now on. Aborts on 0.
    void set_capacity(std::uint32_t capacity);

    /// Forgets all ticks. Call it after changing the world between ticks, since a re-simulation would undo that.
    void clear();

    /// Goes back `ticks` ticks and gives them up, as `SimulationCheckpoint::restore` does. Fails if that is more than
    /// `size()`.
    Result<> rewind(std::uint32_t ticks);

    /// What came in at the start of a tick; null unless it is kept. Change it, and `resimulate` from before that tick.
    /// Lasts until the next `tick`, `rewind` or `clear`.
    OutsideEvents* outside_events(std::uint64_t tick);

    /// Goes back `ticks` ticks and runs them again with their outside events. Tasks do not run: their commands are
    /// applied again. Fails, and changes nothing, if that is more than `size()` or one of those commands could not be
    /// copied; and otherwise as a tick does.
    Result<> resimulate(std::uint32_t ticks, WorkerPool& workers);

    /// Call it after each `tick`. Resimulates up to `ticks` ticks, and fails if one does not end with the state hash
    /// that it had. The error names the first such tick and what differs.
    Result<> check(std::uint32_t ticks, WorkerPool& workers);

private:
    struct State;

    std::unique_ptr<State> state_;
};

} // namespace orrery
