#pragma once

#include <orrery/app/command_line.h>
#include <orrery/app/run.h>
#include <orrery/app/sequence.h>
#include <orrery/assets/assets.h>
#include <orrery/input/controls.h>
#include <orrery/rollback/history.h>
#include <orrery/scene/detail/publisher.h>
#include <orrery/schedule/fixed_step.h>
#include <orrery/schedule/schedule.h>
#include <orrery/serialize/save_report.h>
#include <orrery/serialize/scene_file.h>

namespace orrery {

class Scripts;

namespace detail {
class Display;
struct EditorAccess;
struct EditorRun;
class SnapshotThread;
class Ticker;
} // namespace detail

struct AppOptions {
    /// The most ticks that one frame may run to catch up.
    std::uint32_t catch_up_budget = FixedStep::default_budget;
    /// With two, a tick waits for a slow reader of snapshots. With three it never does.
    std::size_t snapshot_slots = 3;
    /// When requested assets arrive. Without it, a headless run waits for them by rule, and any other does not wait.
    std::optional<Arrival> arrival;
    AlertOptions alerts;
    RendererOptions rendering;
    /// Whether a window opens with the panel of timings, which F1 shows and hides.
    bool show_statistics = true;
};

/// A world, its schedule and assets, the fixed-step loop, and a second thread that reads and draws snapshots.
/// The scene and animation plugins are installed. Apps in one process share nothing. Call each from one thread,
/// which for a window is the program's main thread.
class App {
public:
    explicit App(const AppOptions& options = {});
    ~App();
    App(const App&) = delete;
    App& operator=(const App&) = delete;

    World& world() { return world_; }
    Schedule& schedule() { return schedule_; }
    Assets& assets() { return world_.resource<Assets>(); }
    Schemas& schemas() { return world_.schemas(); }
    Events& events() { return schedule_.events(); }
    Alerts& alerts() { return schedule_.alerts(); }

    /// For pause, single step and time scale. Use it between ticks, from a system that takes `World&`, or in
    /// `on_frame`.
    FixedStep& clock() { return clock_; }

    /// For binding devices to actions. The first call gives the world its `Input` resource, so make it before a load.
    Controls& controls();

    /// For loading Lua scripts. Make the first call before a load. In a build without Lua, a call fails to link.
    Scripts& scripts();

    /// The game's own flags. They are parsed before start-up systems run. One that has the name of an engine's flag
    /// takes its place.
    CommandLine& flags() { return flags_; }

    /// See `Schedule::add_system`.
    template <class Function>
    SystemBuilder add_system(std::string name, Function function) {
        return schedule_.add_system(std::move(name), std::move(function));
    }

    /// Adds a system that runs once before the first tick, and sees all that those added this way before have done.
    /// A function that takes an `AsyncWorld` and returns a `Task` is started as one, and runs once those have.
    template <class Function>
    void start(Function function) {
        if constexpr (std::is_invocable_r_v<Task<>, Function&, AsyncWorld>) {
            start([function = std::move(function)](Tasks tasks) { tasks.start(function); });
        } else {
            add_startup([&](const std::string& name) { return add_system(name, std::move(function)); });
        }
    }

    /// Adds a `StateMachine` as a system.
    template <class Machine>
    SystemBuilder add_machine(const Machine& machine) {
        return machine.install(schedule_);
    }

    /// Adds systems that run one after another.
    SystemSequence in_order(Phase phase) { return {schedule_, phase}; }

    /// See `Schedule::on`.
    template <class T>
    void on(std::function<void(World&, const T&)> handler) {
        schedule_.on<T>(std::move(handler));
    }

    /// Calls `hook` on the app's thread with each alert, between ticks. Without a hook, warnings are printed by a run
    /// from the command line. Quit and fatal alerts end the run either way.
    void on_alert(std::function<void(const Alert&)> hook) { alert_hooks_.push_back(std::move(hook)); }

    void add_plugin(const Plugin& plugin) { schedule_.add_plugin(plugin); }

    /// Puts a component into the snapshots that has no schema to give it a `SnapshotTier`.
    template <class T>
    void include_in_snapshots() {
        publisher_.include<T>();
    }

    /// Calls `reader` on the second thread with the newest snapshot, whenever that thread is free and there is a new
    /// one. It may skip ticks, but not the last. It must not touch the world. If it throws, the run fails.
    void on_snapshot(std::function<void(const Snapshot&)> reader) { readers_.push_back(std::move(reader)); }

    /// Calls `hook` on the app's thread before each frame's ticks, also while paused. Frames follow the display, so it
    /// cannot change the simulation, only when it runs. A run whose clock is stopped fails unless it has a hook or a
    /// window.
    void on_frame(std::function<void(const World&, FixedStep&, AppExit&)> hook) {
        frame_hooks_.push_back(std::move(hook));
    }

    /// Calls `hook` on the app's thread before each tick that is neither replayed nor simulated again. What it gives to
    /// `controls()` or to a `Sender` enters with that tick, and is recorded. For an autopilot, or a network.
    void before_tick(std::function<void(const World&)> hook) { tick_hooks_.push_back(std::move(hook)); }

    /// For leasing snapshots yourself, from any thread. A lease held during a run needs a slot of its own.
    SnapshotExchange& snapshots() { return exchange_; }

    /// Writes the whole state of the simulation, as `save_simulation` does. Between ticks only: before or after a run,
    /// or in `on_frame`. Here and in `load`, a relative path starts from the working folder.
    Result<SaveReport> save(const std::filesystem::path& path, const SaveOptions& options = {});

    /// Goes on exactly from a save, with its tick, seed and step; or switches to a scene. Either way start-up systems
    /// do not run. Returns the warnings. On failure nothing has changed. Between ticks only, and not in a replay.
    Result<std::vector<std::string>> load(const std::filesystem::path& path);
    Result<std::vector<std::string>> load(const SceneFile& file);

    /// From now on, keeps the last `ticks` ticks of each run to go back to. Call it before a run or in `before_run`.
    /// The history lasts as long as the app.
    TickHistory& keep_history(std::uint32_t ticks);

    /// Null unless a history is kept.
    TickHistory* history() { return history_.get(); }

    /// `TickHistory::rewind`, after which the snapshots show the result. Between ticks only, and not in a replay.
    Result<> rewind(std::uint32_t ticks);

    /// `TickHistory::resimulate` on the run's workers, likewise. Call it in `before_tick` or `on_frame`. Refused while
    /// recording, since the recording holds those ticks as they were.
    Result<> resimulate(std::uint32_t ticks);

    /// Whether a recording is being replayed. It does its own loads and rewinds, and the player's input is ignored.
    bool replaying() const;

    /// Calls `hook` at the start of each run, when the flags have been parsed and before `options.load` is read.
    /// Unlike a start-up system it runs for a loaded game too, so it can add the assets that a save names.
    /// Its failure ends the run.
    void before_run(std::function<Result<>(const RunOptions& options)> hook) { run_hooks_.push_back(std::move(hook)); }

    /// Runs until `options.ticks` more ticks are done or a system or an alert asks to exit. It can be called again to
    /// go on.
    Result<RunReport> run(const RunOptions& options);

    /// Runs as the command line says, also until Ctrl-C, and prints the report or the failure. Returns the exit
    /// status: 0 for success, 1 for bad input or a failed run, 2 for wrong usage.
    int run(int argc, const char* const* argv);

private:
    friend class detail::Ticker;
    friend struct detail::EditorAccess;

    void add_startup(FunctionRef<SystemBuilder(const std::string& name)> add);
    /// All that comes before the first tick of a run.
    Result<> begin_run(const RunOptions& options);
    Result<> begin_scripts(const RunOptions& options);
    void reload_scripts(FunctionRef<void(const std::string&)> warn);
    Result<> run_frames(const RunOptions& options, detail::Display* display, detail::SnapshotThread& reader,
                        FunctionRef<bool()> interrupted, RunReport& report);
    Result<> run_editor(const RunOptions& options, FunctionRef<bool(FunctionRef<void(const std::string&)>)> interrupted,
                        FunctionRef<void(const std::string&)> warn, RunReport& report);
    void begin_frame(detail::Display* display);
    Result<> run_tick(RunReport& report);
    /// `load` and `rewind` as a replay does them too.
    Result<std::vector<std::string>> go_on_from(const SceneFile& file);
    Result<> go_back(std::uint32_t ticks);
    /// After the world has been replaced between ticks.
    void show_world();
    Result<> save_at_end(const RunOptions& options, FunctionRef<void(const std::string&)> warn);
    /// Hands over the alerts that wait, and says whether one of them ends the run.
    bool handle_alerts(FunctionRef<void(const std::string&)> warn);
    /// `keep_going` is asked once a frame, with the number of ticks done.
    Result<RunReport> run(const RunOptions& options, FunctionRef<bool(std::uint64_t ticks)> keep_going,
                          FunctionRef<void(const std::string&)> warn);

    World world_;
    Schedule schedule_;
    SnapshotExchange exchange_;
    detail::SnapshotPublisher publisher_{world_, exchange_};
    FixedStep clock_;
    CommandLine flags_;
    std::unique_ptr<Controls> controls_;
    std::shared_ptr<Scripts> scripts_; // Not unique, which would need the type in a build without Lua.
    std::unique_ptr<TickHistory> history_;
    detail::Ticker* ticker_ = nullptr; // During a run.
    std::vector<std::function<void(const World&)>> tick_hooks_;
    std::vector<std::function<void(const Snapshot&)>> readers_;
    std::vector<std::function<void(const World&, FixedStep&, AppExit&)>> frame_hooks_;
    std::vector<std::function<Result<>(const RunOptions&)>> run_hooks_;
    std::vector<std::function<void(const Alert&)>> alert_hooks_;
    std::function<Result<>(detail::EditorRun&)> editor_;
    std::optional<Arrival> arrival_;
    RendererOptions rendering_;
    bool show_statistics_;
    unsigned startup_systems_ = 0;
};

} // namespace orrery
