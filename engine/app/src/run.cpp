// A run of an app: its start, its frames and its end.

#include "display.h"
#include "output.h"
#include "snapshot_thread.h"
#include "ticker.h"

#include <orrery/app/app.h>
#include <orrery/app/detail/editor_run.h>
#include <orrery/platform/file.h>
#include <orrery/scene/simulation.h>
#include <orrery/serialize/detail/save_world.h>
#include <orrery/window/detail/window.h>

#include <cmath>

namespace orrery {
namespace {

using Clock = std::chrono::steady_clock;

/// Says how long each frame lasted: by the clock, after waiting for the frame's end, or headless by decree.
class FramePacer {
public:
    FramePacer(const RunOptions& options, detail::Display* display) : options_(options), display_(display) {}

    double next_frame(const FixedStep& clock, double step) {
        double length = 1 / options_.fps;
        if (options_.headless) return length;
        if (!display_) {
            std::this_thread::sleep_until(last_ + std::chrono::duration<double>(length));
        } else if (options_.latency == Latency::SameFrame) {
            display_->wait(0); // Drawing sets the pace.
        } else {
            // The display keeps its own time, and moves evenly only if ticks come when they are due.
            if (!clock.paused() && clock.time_scale() > 0)
                length = std::min(length, (1 - clock.fraction()) * step / clock.time_scale());
            display_->wait(length - std::chrono::duration<double>(Clock::now() - last_).count());
        }
        const Clock::time_point now = Clock::now();
        return std::chrono::duration<double>(now - std::exchange(last_, now)).count();
    }

private:
    const RunOptions& options_;
    detail::Display* display_;
    Clock::time_point last_ = Clock::now();
};

void restart(FixedStep& clock) {
    if (clock.paused()) clock.set_paused(false);
    if (clock.time_scale() == 0) clock.set_time_scale(1);
}

/// Refuses to write anything over a recording that the run reads or writes.
Result<> check_recordings(const RunOptions& options) {
    for (const std::filesystem::path& recording : {options.record, options.replay}) {
        for (const std::filesystem::path& output :
             {options.save, options.trace, options.graph, options.screenshot, options.script_stubs}) {
            if (recording.empty() || output.empty()) continue;
            std::error_code ignored;
            const auto resolve = [&](const std::filesystem::path& path) {
                return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
            };
            if (resolve(recording) == resolve(output))
                return Error{output.string() + ": is the run's recording, and would be lost; give another name"};
        }
    }
    return {};
}

Result<> check_editing(const RunOptions& options) {
    if (!options.record.empty() || !options.replay.empty())
        return Error{"--edit cannot go with --record or --replay, since a recording holds no edits"};
    if (!options.headless && !options.opens_window())
        return Error{"the editor needs a window, and there is none; --headless --screenshot F.png draws it"};
    return options.screenshot.empty() ? Result<>{} : detail::Screenshot::check(options.screenshot);
}

Result<> write_graph(Schedule& schedule, const std::filesystem::path& path) {
    if (path.empty()) return {};
    const Result<std::string> graph = schedule.graph();
    return graph ? write_file(path, *graph) : graph.error();
}

Result<> write_trace(const Schedule& schedule, const std::filesystem::path& path) {
    return path.empty() ? Result<>{} : write_file(path, detail::format_trace(schedule.trace()));
}

void describe_end(Schedule& schedule, RunReport& report) {
    const World& world = schedule.world();
    report.entities = world.entity_count();
    report.state_hash = state_hash(world);
    report.seed = schedule.seed();
    report.systems = schedule.system_times();
    report.mean_barrier_us = schedule.mean_barrier_us();
    report.commands = schedule.command_report();
    report.channels = schedule.events().report();
    std::erase_if(report.channels, [](const ChannelReport& channel) { return channel.sent == 0; });
    report.alerts = schedule.alerts().report();
    report.tasks = schedule.task_count();
    for (const TypeKey type : detail::unsaved_types(world)) {
        if (type != type_key<AppExit>) report.unhashed.emplace_back(type->name);
    }
}

} // namespace

bool RunOptions::opens_window() const {
    return !headless && !no_window && detail::Window::available();
}

Result<RunReport> App::run(const RunOptions& options) {
    return run(options, [](std::uint64_t) { return true; }, [](const std::string&) {});
}

Result<> App::begin_run(const RunOptions& options) {
    if (Result<> apart = check_recordings(options); !apart) return apart;
    if (Result<> possible = options.edit ? check_editing(options) : Result<>{}; !possible) return possible;
    if (Result<> opened = ticker_->open(); !opened) return opened;
    for (const auto& hook : run_hooks_) {
        if (Result<> done = hook(options); !done) return done;
    }
    if (options.edit && !editor_) return Error{"this program has no editor; link orrery::editor, and call add_editor"};
    // So that a path that cannot be written does not cost a whole run.
    for (const std::filesystem::path& path : {options.save, options.trace}) {
        if (Result<> possible = path.empty() ? Result<>{} : check_writable(path); !possible) return possible;
    }
    if (Result<> safe = SceneFile::check_output(options.save, schemas()); !safe) return safe;
    assets().set_arrival(arrival_.value_or(options.headless ? Arrival::after(1) : Arrival::when_finished()));
    if (Result<> watching = options.watch ? assets().watch(true) : Result<>{}; !watching) return watching;
    if (options.strict) schedule_.set_strict(true);
    if (Result<> loaded = begin_scripts(options); !loaded) return loaded;
    if (!options.trace.empty()) schedule_.start_trace();
    world_.resource<AppExit>() = {};
    if (Result<> started = ticker_->start(); !started) return started;
    clock_.set_step(schedule_.step());
    return write_graph(schedule_, options.graph);
}

bool App::handle_alerts(FunctionRef<void(const std::string&)> warn) {
    bool quit = false;
    alerts().drain([&](const Alert& alert) {
        quit |= alert.kind == Alert::Kind::Quit;
        for (const auto& hook : alert_hooks_) hook(alert);
        if (!alert_hooks_.empty() || alert.kind != Alert::Kind::Warning) return;
        warn(std::string(alert.text) + (alert.count > 1 ? " (" + std::to_string(alert.count) + " times)" : ""));
    });
    return quit || !alerts().health();
}

void App::begin_frame(detail::Display* display) {
    events().bus().receive(); // Also while paused, so that a lossy channel keeps the newest.
    if (controls_) controls_->begin_frame();
    for (const auto& hook : frame_hooks_) hook(world_, clock_, world_.resource<AppExit>());
    if (display) display->exchange(schedule_, clock_);
    if (controls_) controls_->set_paused(clock_.stopped() || replaying());
}

Result<> App::run_tick(RunReport& report) {
    if (Result<> ticked = ticker_->tick(); !ticked) return ticked;
    const double tick_us = ticker_->tick_us();
    report.mean_tick_us += (tick_us - report.mean_tick_us) / static_cast<double>(++report.ticks);
    report.max_tick_us = std::max(report.max_tick_us, tick_us);
    return {};
}

Result<> App::run_editor(const RunOptions& options,
                         FunctionRef<bool(FunctionRef<void(const std::string&)>)> interrupted,
                         FunctionRef<void(const std::string&)> warn, RunReport& report) {
    const auto tick = [&]() -> Result<double> {
        const Result<> ticked = run_tick(report);
        return ticked ? Result<double>(ticker_->tick_us()) : ticked.error();
    };
    detail::EditorRun run{options, rendering_, report, ticker_->from_save(), interrupted, tick, warn};
    return editor_(run);
}

Result<> App::run_frames(const RunOptions& options, detail::Display* display, detail::SnapshotThread& reader,
                         FunctionRef<bool()> interrupted, RunReport& report) {
    const auto done = [&] {
        return interrupted() || report.ticks == options.ticks || ticker_->at_end() ||
               world_.resource<AppExit>().requested || reader.failed();
    };
    std::optional<std::uint64_t> shown_whole;
    for (FramePacer pacer(options, display); !done() && !(display && display->closed()); ++report.frames) {
        begin_frame(display);
        if (clock_.stopped() && frame_hooks_.empty() && !display) {
            return Error{"the clock was stopped on tick " + std::to_string(schedule_.ticks()) +
                         ", and no on_frame hook could start it again"};
        }
        // A system that stops the clock stops it at its own tick, however many the frame had left.
        const bool stepping = clock_.paused() || clock_.time_scale() == 0;
        const double seconds = pacer.next_frame(clock_, schedule_.step());
        if (display) display->feed(controls_.get());
        for (std::uint32_t due = clock_.advance(seconds); due > 0 && !done() && (stepping || !clock_.stopped());
             --due) {
            if (Result<> ticked = run_tick(report); !ticked) return ticked;
        }
        // The recording goes on past a system's pause, and here no player could end it.
        if (replaying() && !display && !stepping) restart(clock_);
        // A stopped clock shows its last tick whole, and going on must not step back from there.
        if (clock_.stopped()) shown_whole = report.ticks;
        reader.end_frame(shown_whole == report.ticks ? 1 : static_cast<float>(clock_.fraction()));
    }
    return {};
}

Result<> App::save_at_end(const RunOptions& options, FunctionRef<void(const std::string&)> warn) {
    if (options.save.empty()) return {};
    const Result<SaveReport> saved = save(options.save, {options.compress});
    if (!saved) return saved.error();
    for (const TypeKey type : saved->left_out)
        warn(options.save.string() + ": " + std::string(type->name) + " has no schema, and is not saved");
    if (schedule_.task_count() > 0) warn(options.save.string() + ": tasks are still running, and are not saved");
    return {};
}

Result<RunReport> App::run(const RunOptions& options, FunctionRef<bool(std::uint64_t)> keep_going,
                           FunctionRef<void(const std::string&)> warn) {
    if (!(options.fps > 0) || !std::isfinite(options.fps)) return Error{"the frame rate must be above zero"};
    if (options.width == 0 || options.height == 0) return Error{"a picture must be at least one pixel wide and high"};
    const Result<std::unique_ptr<WorkerPool>> pool = WorkerPool::create(options.workers, options.pinning);
    if (!pool) return pool.error();
    WorkerPool& workers = **pool;

    RunReport report{.workers = workers.threads()};
    const auto add_warning = [&](const std::string& warning) { warn(report.warnings.emplace_back(warning)); };
    detail::Ticker ticker(*this, options, workers, add_warning);
    if (const Result<> begun = begin_run(options); !begun) return begun.error();
    if (exchange_.published() == 0) publisher_.publish(schedule_.ticks());

    Result<detail::Screenshot> screenshot = detail::Screenshot();
    const bool takes_screenshot = !options.screenshot.empty() && !options.edit;
    if (takes_screenshot) screenshot = detail::Screenshot::prepare(options, rendering_);
    if (!screenshot) return screenshot.error();
    Result<std::unique_ptr<detail::Display>> opened = nullptr;
    if (options.opens_window() && !options.edit) opened = detail::Display::open(options, rendering_, show_statistics_);
    if (!opened) return Error{opened.error().message + " (--headless and --no-window run without a window)"};
    detail::Display* const display = opened->get();
    if (!options.opens_window() && !options.headless && !options.no_window)
        add_warning("there is no display, so this runs without a window");

    detail::SnapshotThread reader(exchange_, readers_, display, options.edit ? Latency::OneFrame : options.latency);
    if (const Result<> pinned = workers.pin_beside(reader.thread(), options.pinning); !pinned) return pinned.error();
    bool interrupted = false;
    const auto ask = [&] {
        if (options.watch) reload_scripts(add_warning);
        return interrupted |= handle_alerts(warn) || !keep_going(report.ticks);
    };
    const auto ask_for_editor = [&](FunctionRef<void(const std::string&)> log) {
        if (options.watch) reload_scripts(log);
        return handle_alerts(log) || !keep_going(report.ticks) || reader.failed();
    };
    const Result<> outcome = options.edit ? run_editor(options, ask_for_editor, add_warning, report)
                                          : run_frames(options, display, reader, ask, report);
    if (outcome && ticker.replaying() && !ticker.at_end() && report.ticks != options.ticks) {
        add_warning(options.replay.string() + ": the run ended after " + std::to_string(report.ticks) +
                    " ticks, and the rest of the recording was not compared");
    }
    const Result<> finished = ticker.finish();

    const Result<SnapshotReport> snapshots = reader.finish();
    const Result<> traced = write_trace(schedule_, options.trace);
    if (!outcome) return outcome.error();
    if (const Result<> saved = save_at_end(options, add_warning); !saved) return saved.error();
    if (!finished) return finished.error();
    if (const Result<> health = alerts().health(); !health) return health.error();
    if (!snapshots) return snapshots.error();
    if (!traced) return traced.error();
    if (takes_screenshot) {
        const Result<RenderReport> taken =
            screenshot->take(*exchange_.lease(), options, display ? display->view() : std::nullopt);
        if (!taken) return taken.error();
        report.render = *taken;
    }
    if (display) report.render = display->report();
    report.snapshots = *snapshots;
    report.resimulated = ticker.resimulated();
    report.dropped_seconds = clock_.dropped_seconds();
    describe_end(schedule_, report);
    return report;
}

} // namespace orrery
