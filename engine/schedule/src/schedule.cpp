#include <orrery/schedule/schedule.h>

#include "stage_runner.h"

#include <orrery/core/detail/tick_step.h>
#include <orrery/platform/detail/zone.h>

#include <map>
#include <set>

namespace orrery {
namespace {

double microseconds(detail::Clock::duration duration) {
    return std::chrono::duration<double, std::micro>(duration).count();
}

/// Lets a save hold what the callable has yet to see of changes and events.
void name_readers(detail::Callable& callable, const std::string& name) {
    const auto& trackers = callable.signature.trackers;
    for (std::size_t index = 0; index < trackers.size(); ++index)
        trackers[index]->name = name + '#' + std::to_string(index);
    // Counted within each channel, so that another parameter does not rename them.
    std::map<const detail::EventLog*, unsigned> counts;
    for (detail::EventCursor& cursor : callable.signature.cursors)
        cursor.name = name + '#' + std::to_string(counts[&cursor.log()]++);
}

/// Thrown out of the stages for a failure that is no system's.
struct Stop {
    const char* what;
    std::exception_ptr exception;
};

/// Runs a step between stages, and names `what` in its failure.
template <class Step>
void attempt(const char* what, Step step) {
    try {
        if (const Result<> result = step(); !result) detail::throw_failure(result.error());
    } catch (...) {
        throw Stop{what, std::current_exception()};
    }
}

} // namespace

struct Schedule::State {
    State(World& target, AlertOptions alerts) : services(target, std::move(alerts)), world(target) {}

    /// Runs the stages of start-up if `tick` is 0, and else those of a tick.
    Result<> run(WorkerPool& workers, std::uint64_t tick);
    void run_stages(const detail::TickContext& context);
    void begin(const detail::TickContext& context);
    void request_needs();
    void end_startup(Result<> outcome);
    Phase add_phase(Phase neighbour, bool after, std::string name);

    void outdate() { built = false, ++revision; }
    void check_between_ticks() const { ORRERY_CHECK(!running, "a system cannot do this; call it between ticks"); }

    detail::PlannedServices services;
    World& world;
    std::vector<std::function<void(World&, std::uint64_t)>> tick_hooks;
    std::vector<detail::PhaseEntry> phases{
        {Phase::Startup, "Startup"},     {Phase::Input, "Input"},         {Phase::Gameplay, "Gameplay"},
        {Phase::Physics, "Physics"},     {Phase::Animation, "Animation"}, {Phase::Cleanup, "Cleanup"},
        {Phase::Transform, "Transform"}, {Phase::Publish, "Publish"},
    };
    std::set<std::string> plugins;
    std::vector<PluginState> plugin_states;
    detail::CommandMemory memory;
    std::vector<std::unique_ptr<detail::System>> systems;
    std::vector<detail::Stage>& stages = services.stages;
    std::vector<detail::StageRunner> runners;

    std::uint64_t seed = 0;
    std::uint64_t ticks = 0;
    double step = 1.0 / 60;

    std::uint64_t ticks_run = 0; ///< Unlike `ticks`, not those before a `resume`.
    std::uint64_t revision = 0;
    CommandReport report;
    CommandReport repeated; ///< Of ticks that are run again, whose commands have been counted.
    detail::Clock::duration barrier_time{};
    ScheduleTrace trace;
    std::exception_ptr exception;
    bool strict = false;
    bool built = false;
    std::optional<Result<>> startup; ///< How it went, once it has run.
    bool running = false;
    bool tracing = false;
};

Result<> Schedule::State::run(WorkerPool& workers, std::uint64_t tick) {
    exception = nullptr;
    running = true;
    const auto stop = [&](const std::string& what, const std::exception_ptr& thrown) {
        running = false;
        exception = thrown;
        services.tasks.tick = ticks;
        const std::string when = tick == 0 ? "at start-up" : "on tick " + std::to_string(tick);
        return Error{what + " failed " + when + ": " + detail::describe_exception(exception)};
    };
    try {
        run_stages({world, services, workers, memory, services.tasks.repeating() ? repeated : report, barrier_time,
                    tracing ? &trace : nullptr, tick, step, RandomStream(seed).fork(tick)});
    } catch (const detail::SystemFailure& failure) {
        return stop("system \"" + failure.system->name + '"', failure.exception);
    } catch (const Stop& failure) {
        return stop(failure.what, failure.exception);
    } catch (...) {
        running = false;
        throw;
    }
    running = false;
    return {};
}

void Schedule::State::begin(const detail::TickContext& context) {
    detail::Bus& bus = services.events.bus();
    bus.add_workers(context.workers.threads());
    bus.begin_tick(context.tick);
    services.tasks.tick = context.tick;
    if (context.tick > 0) {
        attempt("a plugin", [&] {
            for (const auto& hook : tick_hooks) hook(world, context.tick);
            return Result<>{};
        });
    }
    attempt("delivering events", [&] { return bus.barrier(); });
    attempt("a task", [&] { return services.tasks.run(context.report, context.tick); });
}

// Besides the two systems that propagate, whatever was moved between ticks or after "orrery.propagate" is caught here,
// so that no tick starts, publishes or ends with a stale matrix. With nothing to do, that costs next to nothing.
void Schedule::State::run_stages(const detail::TickContext& context) {
    ORRERY_ZONE("tick");
    begin(context);
    world.propagate(&context.workers);
    for (std::size_t index = 0; index < stages.size(); ++index) {
        const Phase phase = stages[index].phase;
        if ((phase == Phase::Startup) != (context.tick == 0)) continue;
        if (phase == Phase::Publish) world.propagate(&context.workers);
        runners[index].run(context);
        attempt("delivering events", [&] { return services.events.bus().barrier(); });
        // What a task did after Publish would be missing from this tick's snapshot, so it waits for the next tick.
        const bool ends_phase = index + 1 == stages.size() || stages[index + 1].phase != phase;
        if (!ends_phase || phase == Phase::Publish) continue;
        ORRERY_ZONE("tasks");
        attempt("a task", [&] { return services.tasks.run(context.report); });
    }
    world.propagate(&context.workers);
}

void Schedule::State::request_needs() {
    for (const auto& system : systems) {
        for (detail::Need& need : system->needs) {
            if (!need.path.empty())
                need.asset = world.resource<Assets>().request(std::exchange(need.path, {}), need.type);
        }
    }
}

void Schedule::State::end_startup(Result<> outcome) {
    startup = std::move(outcome);
    // They will not read again, so nothing need be recorded for them.
    for (const auto& system : systems) {
        if (system->phase != Phase::Startup) continue;
        system->body->signature.trackers.clear();
        system->body->signature.inboxes.clear();
        system->body->signature.cursors.clear();
        system->conditions.clear();
    }
}

Phase Schedule::State::add_phase(Phase neighbour, bool after, std::string name) {
    check_between_ticks();
    const auto place = std::ranges::find(phases, neighbour, &detail::PhaseEntry::id);
    ORRERY_CHECK(place != phases.end(), "place a phase next to one of the same schedule");
    ORRERY_CHECK(after || neighbour != Phase::Startup, "no phase can come before Startup; use add_phase_after");
    ORRERY_CHECK(std::ranges::count(phases, name, &detail::PhaseEntry::name) == 0,
                 "there is a phase named " + name + " already; choose another name");
    const auto id = static_cast<Phase>(phases.size());
    phases.insert(after ? place + 1 : place, {id, std::move(name)});
    return id;
}

Schedule::Schedule(World& world, AlertOptions alerts) : state_(std::make_unique<State>(world, std::move(alerts))) {
    const auto propagate = [](World& target, WorkerPool& workers) { target.propagate(&workers); };
    add_system("orrery.propagate_before_physics", propagate).in(Phase::Physics).change().opens_phase = true;
    add_system("orrery.propagate", propagate).in(Phase::Transform).change().opens_phase = true;
}

// Tasks go first: their locals may refer to what a system has captured.
Schedule::~Schedule() {
    state_->services.tasks.cancel_all();
}

detail::Services& Schedule::services() {
    return state_->services;
}

std::size_t Schedule::task_count() const {
    return state_->services.tasks.count();
}

void Schedule::on_tick_start(std::function<void(World&, std::uint64_t)> hook) {
    state_->check_between_ticks();
    state_->tick_hooks.push_back(std::move(hook));
}

SystemBuilder Schedule::add_callable(std::string name, std::unique_ptr<detail::Callable> body) {
    ORRERY_CHECK(!detail::WorldAccess::systems_running(world()),
                 "add systems between ticks, or from one that takes World&");
    auto system = std::make_unique<detail::System>();
    system->name_hash = hash_name(name);
    system->trace_name = static_cast<std::uint32_t>(state_->trace.names.size());
    system->name = state_->trace.names.emplace_back(std::move(name));
    system->body = std::move(body);
    name_readers(*system->body, system->name);
    state_->outdate();
    return {*this, *state_->systems.emplace_back(std::move(system))};
}

bool Schedule::remove_system(std::string_view name) {
    state_->check_between_ticks();
    if (std::erase_if(state_->systems, [&](const auto& system) { return system->name == name; }) == 0) return false;
    state_->runners.clear();
    state_->stages.clear();
    state_->outdate();
    return true;
}

Phase Schedule::add_phase_before(Phase next, std::string name) {
    return state_->add_phase(next, false, std::move(name));
}

Phase Schedule::add_phase_after(Phase previous, std::string name) {
    return state_->add_phase(previous, true, std::move(name));
}

void Schedule::add_plugin(const Plugin& plugin) {
    if (state_->plugins.insert(plugin.name).second) plugin.install(*this);
}

void Schedule::add_plugin_state(PluginState state) {
    ORRERY_CHECK(std::ranges::count(state_->plugin_states, state.name, &PluginState::name) == 0,
                 "there is a state named " + state.name + " already; choose another name");
    state_->plugin_states.push_back(std::move(state));
}

std::span<const PluginState> Schedule::plugin_states() const {
    return state_->plugin_states;
}

void Schedule::set_seed(std::uint64_t seed) {
    state_->seed = seed;
}

std::uint64_t Schedule::seed() const {
    return state_->seed;
}

void Schedule::set_step(double seconds) {
    ORRERY_CHECK(detail::is_tick_step(seconds), "give a step of 1e-9 to 1e9 seconds");
    ORRERY_CHECK(state_->ticks == 0, "set the step before the first tick; to change the pace, scale the time");
    state_->step = seconds;
}

double Schedule::step() const {
    return state_->step;
}

void Schedule::set_strict(bool strict) {
    state_->strict = strict;
    state_->outdate();
}

bool Schedule::strict() const {
    return state_->strict;
}

Result<> Schedule::build() {
    state_->check_between_ticks();
    if (state_->built) return {};
    Result<std::vector<detail::Stage>> stages = detail::plan(state_->systems, state_->phases, state_->strict);
    if (!stages) return stages.error();
    state_->runners.clear();
    state_->stages = *std::move(stages);
    for (const detail::Stage& stage : state_->stages) state_->runners.emplace_back(stage);
    for (const auto& system : state_->systems) system->planned = true;
    state_->built = true;
    return {};
}

Result<> Schedule::start(WorkerPool& workers) {
    if (Result<> built = build(); !built) return built;
    if (!state_->startup) state_->end_startup(state_->run(workers, 0));
    return *state_->startup ? build() : *state_->startup; // Start-up may have added systems.
}

void Schedule::resume(std::uint64_t ticks, double step) {
    state_->check_between_ticks();
    ++state_->revision;
    state_->ticks = 0;
    set_step(step);
    state_->services.tasks.tick = state_->ticks = ticks;
    state_->services.tasks.cancel_orphans();
    state_->end_startup({});
}

bool Schedule::running() const {
    return state_->running;
}

bool Schedule::started() const {
    return state_->startup && *state_->startup;
}

bool Schedule::resimulating() const {
    return state_->services.tasks.repeating();
}

void Schedule::set_resimulating(bool resimulating) {
    state_->check_between_ticks();
    state_->services.tasks.set_repeating(resimulating);
    events().bus().set_repeating(resimulating);
}

std::uint64_t Schedule::revision() const {
    return state_->revision;
}

Result<> Schedule::tick(WorkerPool& workers) {
    if (Result<> started = start(workers); !started) return started;
    state_->request_needs();
    if (Result<> ran = state_->run(workers, state_->ticks + 1); !ran) return ran;
    ++state_->ticks;
    ++state_->ticks_run;
    ORRERY_END_OF_TICK();
    return {};
}

std::exception_ptr Schedule::exception() const {
    return state_->exception;
}

std::uint64_t Schedule::ticks() const {
    return state_->ticks;
}

const CommandReport& Schedule::command_report() const {
    return state_->report;
}

std::vector<SystemTime> Schedule::system_times() const {
    std::vector<SystemTime> times;
    for (const detail::Stage& stage : state_->stages) {
        if (stage.phase == Phase::Startup) continue;
        for (const detail::System* system : stage.systems) {
            const auto runs = static_cast<double>(std::max<std::uint64_t>(system->run_count, 1));
            times.push_back({system->name, stage.phase_name, system->run_count, system->last_shard_count,
                             microseconds(system->total_time) / runs, microseconds(system->longest_time)});
        }
    }
    return times;
}

double Schedule::mean_barrier_us() const {
    return microseconds(state_->barrier_time) / static_cast<double>(std::max<std::uint64_t>(state_->ticks_run, 1));
}

void Schedule::start_trace() {
    state_->tracing = true;
}

const ScheduleTrace& Schedule::trace() const {
    return state_->trace;
}

Result<std::string> Schedule::graph() {
    if (Result<> built = build(); !built) return built.error();
    return detail::to_dot(state_->stages);
}

detail::Services& SystemBuilder::services() {
    return schedule_->services();
}

detail::System& SystemBuilder::change() {
    Schedule::State& state = *schedule_->state_;
    const auto is_this = [&](const auto& system) { return system.get() == system_; };
    ORRERY_CHECK(std::ranges::any_of(state.systems, is_this), "this system has been removed; add it again");
    ORRERY_CHECK(!state.running || !system_->planned, "change a system's options between ticks");
    state.outdate();
    return *system_;
}

SystemBuilder& SystemBuilder::in(Phase phase) {
    change().phase = phase;
    return *this;
}

SystemBuilder& SystemBuilder::after(std::string system) {
    change().after.push_back(std::move(system));
    return *this;
}

SystemBuilder& SystemBuilder::before(std::string system) {
    change().before.push_back(std::move(system));
    return *this;
}

SystemBuilder& SystemBuilder::parallel(std::uint32_t shard_size) {
    change().shard_size = shard_size;
    return *this;
}

SystemBuilder& SystemBuilder::then_barrier() {
    change().then_barrier = true;
    return *this;
}

SystemBuilder& SystemBuilder::every(std::uint32_t ticks, std::uint32_t offset) {
    change().period = ticks;
    change().offset = offset;
    return *this;
}

SystemBuilder& SystemBuilder::needs(AnyAssetHold asset) {
    change().needs.push_back({std::move(asset)});
    return *this;
}

SystemBuilder& SystemBuilder::needs(const std::filesystem::path& path, TypeKey type) {
    change().needs.push_back({{}, path, type});
    return *this;
}

SystemBuilder& SystemBuilder::add_condition(std::unique_ptr<detail::Callable> condition) {
    detail::System& system = change();
    name_readers(*condition, system.name + " if " + std::to_string(system.conditions.size()));
    system.conditions.push_back(std::move(condition));
    return *this;
}

} // namespace orrery
