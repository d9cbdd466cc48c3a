#pragma once

#include <orrery/replay/recording.h>
#include <orrery/schedule/schedule.h>
#include <orrery/serialize/scene_file.h>

namespace orrery {

struct ReplayerOptions {
    /// What runs now.
    RecordedProgram program;
    /// Does again a load that `Recorder::loaded` was told of. Without it, a recording with a load fails there.
    std::function<Result<>(const SceneFile& file)> load;
    /// Likewise for a rewind, after which `Schedule::ticks` must be `tick`.
    std::function<Result<>(std::uint64_t tick)> rewind;
    /// Is told that the recording was cut off, and of what cannot be repeated or compared.
    std::function<void(const std::string&)> warn;
};

/// Feeds a recording to a schedule, and fails at the first tick whose state differs. `--replay` uses one. Call it
/// between ticks, in this order:
///
///     open, attach, Schedule::start, started, { before_tick, Schedule::tick, after_tick } until at_end, finish
///
/// Every error starts with the path and is final.
class Replayer {
public:
    /// Checks the whole file against its checksums, a piece at a time. Damage is an error; a missing tail is not.
    /// A relative path starts from the working folder.
    static Result<Replayer> open(const std::filesystem::path& path, const RecordingLimits& limits = {});

    ~Replayer();
    Replayer(Replayer&& other) noexcept;
    Replayer& operator=(Replayer&& other) noexcept;

    const RecordedProgram& program() const;
    std::uint64_t seed() const;
    /// How many ticks were run. Those that were rewound count.
    std::uint64_t length() const;
    /// Whether the run that was recorded never got to `Recorder::finish`.
    bool cut_off() const;

    /// Sets the seed and the step, and does the load that the run began with, if any. Until `finish` or its end, the
    /// replayer discards live outside events and says when assets arrive. The schedule must outlive it.
    Result<> attach(Schedule& schedule, ReplayerOptions options = {});

    /// Compares the state after start-up.
    Result<> started();

    /// Whether every tick has been replayed. `before_tick` then aborts.
    bool at_end() const;

    /// Does the loads and rewinds that came before the tick, and lines up its events and assets.
    Result<> before_tick();
    /// Compares. The error names the tick, the types that differ, and the likely cause if one is known.
    Result<> after_tick();

    /// At the end, does the loads and rewinds that followed the last tick. In any case the schedule is live again.
    Result<> finish();

private:
    struct State;

    explicit Replayer(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace orrery
