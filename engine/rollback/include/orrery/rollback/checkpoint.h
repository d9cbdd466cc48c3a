#pragma once

#include <orrery/schedule/schedule.h>

namespace orrery {

/// The state of a simulation between two ticks, in memory: the tick, the seed, the entities and the ids to come,
/// scenes, all components in their order, the resources that have a schema, what each system has yet to see of changes
/// and events, and what plugins keep. It keeps the assets that those name from being unloaded.
///
/// Use it between ticks, on the schedule's thread. The schedule must outlive it.
class SimulationCheckpoint {
public:
    /// Holds nothing until `take`.
    explicit SimulationCheckpoint(Schedule& schedule);
    ~SimulationCheckpoint();
    SimulationCheckpoint(SimulationCheckpoint&& other) noexcept;
    SimulationCheckpoint& operator=(SimulationCheckpoint&& other) noexcept;

    /// Replaces what it holds, in the same memory. Fails, and then holds nothing, before start-up has run or if a
    /// component or a resource with a schema cannot be copied.
    Result<> take();

    /// Makes the simulation what it was, as often as you like, and starts a new epoch. The ticks that follow give out
    /// the same handles again, so one that was kept from after the checkpoint may come to name another entity.
    /// The tasks that have run or begun since are cancelled. Fails if it holds nothing; or, with all else restored,
    /// if a plugin cannot restore its state.
    Result<> restore();

    /// How many ticks had been completed, if it holds anything.
    std::optional<std::uint64_t> tick() const;

private:
    friend class TickHistory;
    struct State;

    Result<> take_without_assets();

    std::unique_ptr<State> state_;
};

} // namespace orrery
