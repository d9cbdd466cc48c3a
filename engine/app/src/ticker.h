#pragma once

#include <orrery/app/app.h>
#include <orrery/replay/recorder.h>
#include <orrery/replay/replayer.h>

namespace orrery::detail {

/// Runs the ticks of one run, with all that surrounds each: input or a replay, the history, the recording and the
/// rollback check. The app knows of it for as long as it lives.
class Ticker {
public:
    using Warn = FunctionRef<void(const std::string&)>;

    Ticker(App& app, const RunOptions& options, WorkerPool& workers, Warn warn);
    ~Ticker();
    Ticker(const Ticker&) = delete;
    Ticker& operator=(const Ticker&) = delete;

    /// Before anything is loaded: opens the files.
    Result<> open();
    /// Loads what the run starts from, and runs start-up if that is still due.
    Result<> start();
    Result<> tick();
    /// Also after a failure, so that the recording holds every tick that was completed.
    Result<> finish();

    /// The world has been replaced with this. A failure to record that ends the run at the next tick.
    void loaded(const SceneFile& file);

    bool started() const { return started_; }
    /// Whether the last file that was loaded is a save.
    bool from_save() const { return from_save_; }
    bool replaying() const { return attached_; }
    bool recording() const { return recorder_.has_value(); }
    bool at_end() const { return attached_ && replayer_->at_end(); }
    WorkerPool& workers() const { return workers_; }
    /// Of the last tick, without what surrounds it.
    double tick_us() const { return tick_us_; }
    std::uint64_t resimulated() const { return resimulated_; }

private:
    RecordedProgram program() const { return {options_.title, options_.game_flags}; }
    Result<> attach_replay();
    Result<> load_start();
    /// Gives the recording a save of the world that an earlier run, a load or a hook has left.
    Result<> record_start();
    Result<> take_input();
    Result<> check_rollback();

    App& app_;
    const RunOptions& options_;
    WorkerPool& workers_;
    Warn warn_;
    std::optional<Replayer> replayer_;
    std::optional<Recorder> recorder_;
    Result<> recorded_;
    std::uint32_t own_history_ = 0; // How many ticks the game keeps for itself.
    bool resumed_;                  // Whether the run goes on from a state that is in no file that it has loaded.
    bool started_ = false;
    bool from_save_ = false;
    bool attached_ = false;
    double tick_us_ = 0;
    std::uint64_t resimulated_ = 0;
};

} // namespace orrery::detail
