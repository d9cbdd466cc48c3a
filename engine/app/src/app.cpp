#include <orrery/app/app.h>

#include "hud.h"
#include "ticker.h"

#include <orrery/animation/animation.h>
#include <orrery/platform/detail/read_file.h>
#include <orrery/platform/file.h>
#include <orrery/scene/simulation.h>
#include <orrery/serialize/detail/paths.h>

#if __has_include(<orrery/script/scripts.h>)
#include <orrery/script/scripts.h>
#endif

namespace orrery {
namespace {

Error no_history() {
    return {"cannot go back in time without a history; call App::keep_history before the run"};
}

Error during_replay(const std::string& what) {
    return {"cannot " + what + " during a replay"};
}

} // namespace

App::App(const AppOptions& options)
    : schedule_(world_, options.alerts),
      exchange_(options.snapshot_slots),
      clock_(schedule_.step(), options.catch_up_budget),
      arrival_(options.arrival),
      rendering_(options.rendering),
      show_statistics_(options.show_statistics) {
    publisher_.include(events());
    world_.set_resource(AppExit{});
    add_plugin(scene_plugin());
    add_plugin(animation_plugin());
    detail::add_hud_schemas(schemas());
    add_system("orrery.publish_snapshot", [this](World&, const Time& time, WorkerPool& workers) {
        if (!schedule_.resimulating()) publisher_.publish(time.tick, &workers);
    }).in(Phase::Publish);
}

App::~App() = default;

Controls& App::controls() {
    if (!controls_) controls_ = std::make_unique<Controls>(schedule_);
    return *controls_;
}

#if __has_include(<orrery/script/scripts.h>)

Scripts& App::scripts() {
    if (!scripts_) scripts_ = std::make_shared<Scripts>(schedule_);
    return *scripts_;
}

Result<> App::begin_scripts(const RunOptions& options) {
    if (!options.script_stubs.empty()) {
        const std::string stubs = script_stubs(schemas());
        const std::string_view first_line = std::string_view(stubs).substr(0, stubs.find('\n'));
        const Result<std::string> start = detail::read_file_start(options.script_stubs, first_line.size());
        if (start && !start->empty() && *start != first_line)
            return Error{options.script_stubs.string() +
                         ": is not a file of stubs, and would be lost; give another name"};
        if (Result<> written = write_file(options.script_stubs, stubs); !written) return written;
    }
    if (!options.script.empty()) {
        // A flag's path starts from the working folder, and a script's would from the asset root.
        if (Result<> loaded = scripts().load(detail::absolute_or_given(options.script)); !loaded) return loaded;
    }
    return options.watch && scripts_ ? scripts_->watch() : Result<>{};
}

void App::reload_scripts(FunctionRef<void(const std::string&)> warn) {
    if (!scripts_) return;
    for (const Error& error : scripts_->reload_changed()) warn(error.message + " (the old script goes on)");
}

#else

Result<> App::begin_scripts(const RunOptions& options) {
    const std::filesystem::path& file = options.script.empty() ? options.script_stubs : options.script;
    return file.empty() ? Result<>{} : Error{file.string() + ": this program was built without Lua (ORRERY_WITH_LUA)"};
}

void App::reload_scripts(FunctionRef<void(const std::string&)> /*warn*/) {}

#endif

void App::add_startup(FunctionRef<SystemBuilder(const std::string&)> add) {
    const auto name = [](unsigned number) { return number == 1 ? "start" : "start_" + std::to_string(number); };
    SystemBuilder system = add(name(++startup_systems_)).in(Phase::Startup).then_barrier();
    if (startup_systems_ > 1) system.after(name(startup_systems_ - 1));
}

Result<SaveReport> App::save(const std::filesystem::path& path, const SaveOptions& options) {
    Result<SaveReport> saved = save_simulation(schedule_, path, options);
    if (saved) std::erase(saved->left_out, type_key<AppExit>);
    return saved;
}

Result<std::vector<std::string>> App::load(const std::filesystem::path& path) {
    const Result<SceneFile> file = read_simulation(schedule_, path);
    return file ? load(*file) : file.error();
}

Result<std::vector<std::string>> App::load(const SceneFile& file) {
    if (replaying()) return during_replay("load " + file.path().string());
    return go_on_from(file);
}

Result<std::vector<std::string>> App::go_on_from(const SceneFile& file) {
    Result<std::vector<std::string>> warnings = load_simulation(schedule_, file);
    if (!warnings) return warnings;
    if (ticker_) ticker_->loaded(file);
    show_world();
    return warnings;
}

TickHistory& App::keep_history(std::uint32_t ticks) {
    ORRERY_CHECK(!ticker_ || !ticker_->started(), "call keep_history before the run, or in before_run");
    if (history_) {
        history_->set_capacity(ticks);
    } else {
        history_ = std::make_unique<TickHistory>(schedule_, ticks);
    }
    return *history_;
}

Result<> App::rewind(std::uint32_t ticks) {
    return replaying() ? during_replay("rewind") : go_back(ticks);
}

Result<> App::go_back(std::uint32_t ticks) {
    Result<> rewound = history_ ? history_->rewind(ticks) : no_history();
    if (rewound) show_world();
    return rewound;
}

Result<> App::resimulate(std::uint32_t ticks) {
    ORRERY_CHECK(ticker_, "call resimulate in before_tick or on_frame; outside a run, use TickHistory::resimulate");
    if (replaying()) return during_replay("simulate again");
    if (ticker_->recording()) return Error{"cannot simulate again while recording"};
    Result<> simulated = history_ ? history_->resimulate(ticks, ticker_->workers()) : no_history();
    if (simulated) show_world();
    return simulated;
}

bool App::replaying() const {
    return ticker_ && ticker_->replaying();
}

void App::show_world() {
    clock_.set_step(schedule_.step());
    world_.propagate();
    publisher_.publish(schedule_.ticks());
}

} // namespace orrery
