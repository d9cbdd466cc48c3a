#pragma once

#include <orrery/replay/recording.h>
#include <orrery/schedule/schedule.h>
#include <orrery/serialize/scene_file.h>

namespace orrery {

struct RecorderOptions {
    RecordedProgram program;
    /// Is told of what a replay will lack: a type of outside event without a schema, or a hot reload.
    std::function<void(const std::string&)> warn;
};

/// Writes what comes into a schedule from outside, and the hashes that follow, for a `Replayer`. `--record` uses one.
/// The schedule must outlive it. Call it between ticks, in this order:
///
///     create, [loaded], Schedule::start, started, { before_tick, Schedule::tick, after_tick | loaded }, finish
///
/// It notices a `TickHistory::rewind` by itself. Other changes to the world between ticks are not recorded. Every error
/// starts with the path and is final; the file then still replays up to its last whole tick.
class Recorder {
public:
    /// Writes nothing yet: an earlier recording is replaced only by the first `after_tick` or by `finish`. Fails if
    /// the path cannot be written, holds another kind of file, or is being recorded or replayed.
    /// A relative path starts from the working folder.
    static Result<Recorder> create(Schedule& schedule, const std::filesystem::path& path, RecorderOptions options = {});

    /// Without `finish`, the recording counts as cut off.
    ~Recorder();
    Recorder(Recorder&& other) noexcept;
    Recorder& operator=(Recorder&& other) noexcept;

    /// After a save or a scene has replaced the world. The recording gets a copy.
    Result<> loaded(const SceneFile& file);

    /// Notes the seed, the step and the state after start-up.
    Result<> started();

    /// Around each live tick, and never around one that is simulated again. When `after_tick` returns, the tick is with
    /// the operating system.
    Result<> before_tick();
    Result<> after_tick();

    /// Marks the recording as whole, and puts it on the disk. Writes nothing if start-up or the first tick failed.
    Result<> finish();

private:
    struct State;

    explicit Recorder(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

} // namespace orrery
