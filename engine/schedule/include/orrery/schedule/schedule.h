#pragma once

#include <orrery/schedule/detail/binding.h>
#include <orrery/schedule/profile.h>

#include <exception>

namespace orrery {

class Schedule;

namespace detail {
struct System;
}

/// The parts of a tick, in order. Each ends in a barrier, where commands are applied. `Schedule` can add more.
enum class Phase : std::uint32_t {
    Startup, ///< Runs once, before the first tick.
    Input,
    Gameplay, ///< Where a system goes unless told otherwise.
    Physics,  ///< Begins with the system "orrery.propagate_before_physics".
    Animation,
    Cleanup,
    Transform, ///< Begins with the system "orrery.propagate".
    Publish,
};

/// A feature: the schemas, resources and systems that it adds to a schedule and its world.
struct Plugin {
    std::string name;
    std::function<void(Schedule&)> install;
};

/// Simulation state that a plugin keeps outside components and resources, as physics does. Saves and checkpoints hold
/// it. Both functions are called between ticks.
struct PluginState {
    std::string name; ///< Files know it by this.
    /// Appends the state to `bytes`.
    std::function<void(World&, std::string& bytes)> store;
    /// Called once the world has been restored. `bytes` is empty if the file has no such state. Where they cannot be
    /// used, it starts afresh from the components and returns why, which a load reports as a warning.
    std::function<Result<>(World&, std::string_view bytes)> restore;
};

/// Sets up a system that has just been added. Mistakes are reported by `Schedule::build`. Every call aborts once the
/// system has been removed, or within a tick once the system is part of the order.
class SystemBuilder {
public:
    static constexpr std::uint32_t default_shard_size = 1024;

    SystemBuilder& in(Phase phase);

    /// Orders this system against another, by name. Commands still wait for the barrier.
    SystemBuilder& after(std::string system);
    SystemBuilder& before(std::string system);

    /// Calls the system once for each shard of its first query or inbox, on any thread. It may then write nothing but
    /// that query's components, and read those only through it. `shard_size` is a multiple of 64 rows; lower it where
    /// each entity is a lot of work. What the system does outside that query's loop, it does once for each shard.
    SystemBuilder& parallel(std::uint32_t shard_size = default_shard_size);

    /// Applies the commands of the phase so far when this system has run, so that those ordered after it see them.
    /// No system runs across a barrier.
    SystemBuilder& then_barrier();

    /// Runs only on ticks where `tick % ticks == offset`, with a `Time::step` to match.
    SystemBuilder& every(std::uint32_t ticks, std::uint32_t offset = 0);

    /// Runs only if `condition` returns true. It takes parameters as a system does, but only reads.
    template <class Function>
    SystemBuilder& run_if(Function condition) {
        return add_condition(detail::bind<detail::CallableKind::Condition>(std::move(condition), services()));
    }

    /// Parks the system until an asset is ready, and keeps that loaded. A path is requested before the next tick, and
    /// the system finds the handle with `Assets::find`. If the load fails, so does the system, with the reason.
    SystemBuilder& needs(AnyAssetHold asset);
    template <class T>
    SystemBuilder& needs(const std::filesystem::path& path) {
        return needs(path, type_key<T>);
    }

private:
    friend class Schedule;

    SystemBuilder(Schedule& schedule, detail::System& system) : schedule_(&schedule), system_(&system) {}

    detail::Services& services();
    detail::System& change();
    SystemBuilder& needs(const std::filesystem::path& path, TypeKey type);
    SystemBuilder& add_condition(std::unique_ptr<detail::Callable> condition);

    Schedule* schedule_;
    detail::System* system_;
};

/// Orders systems and runs them on a world, which must outlive it. Call it from one thread.
///
/// Systems run at the same time unless one writes what the other touches. Such a pair runs in the order that `after`
/// and `before` give, or else in the order of registration. The result is the same on any number of workers.
class Schedule {
public:
    explicit Schedule(World& world, AlertOptions alerts = {});
    ~Schedule();
    Schedule(const Schedule&) = delete;
    Schedule& operator=(const Schedule&) = delete;

    World& world() { return services().world; }
    Events& events() { return services().events; }
    Alerts& alerts() { return services().alerts; }

    /// For calling tasks: `patrol(schedule.async_world(), guard).detach()`.
    AsyncWorld async_world() { return AsyncWorld(services().tasks); }

    /// How many tasks have yet to end, waits included.
    std::size_t task_count() const;

    /// `Events::on` with the world, for a type whose queued events saves should hold.
    template <class T>
    void on(std::function<void(World&, const T&)> handler) {
        services().saved_events.enrol<T>();
        events().on<T>([&target = world(), handler = std::move(handler)](const T& event) { handler(target, event); });
    }

    /// Calls `hook` at the start of each tick, before any handler, task or system. For a plugin that lets in what has
    /// arrived from outside.
    void on_tick_start(std::function<void(World&, std::uint64_t tick)> hook);

    /// Adds a system (see parameters.h) under a name of its own. One that is added by a system that takes `World&`
    /// starts with the next tick. Aborts in any other system.
    template <class Function>
    SystemBuilder add_system(std::string name, Function function) {
        return add_callable(std::move(name),
                            detail::bind<detail::CallableKind::System>(std::move(function), services()));
    }

    /// Between ticks only. False if there is no such system.
    bool remove_system(std::string_view name);

    /// Between ticks only. Aborts if the name is taken, if the neighbour is not this schedule's, or for a place before
    /// `Startup`.
    Phase add_phase_before(Phase next, std::string name);
    Phase add_phase_after(Phase previous, std::string name);

    /// Installs a plugin, unless one of that name has been. The engine's names start with "orrery.".
    void add_plugin(const Plugin& plugin);

    /// Aborts if the name is taken.
    void add_plugin_state(PluginState state);

    void set_seed(std::uint64_t seed);
    std::uint64_t seed() const;

    /// The seconds in a tick; 1/60 unless it is set. Aborts after the first tick, or unless it is from 1e-9 to 1e9.
    void set_step(double seconds);
    double step() const;

    /// Makes `build` fail with every conflicting pair that only registration orders.
    void set_strict(bool strict);
    bool strict() const;

    /// Sorts the systems, if they have changed; `start` and `tick` do so too. Fails on a cycle, an unknown or repeated
    /// name, an order against the phases, or a parallel system that could race, and names the systems.
    Result<> build();

    /// Runs the `Startup` phase, unless it has run. The first `tick` does so too. A failure here is final.
    Result<> start(WorkerPool& workers);

    /// Whether start-up or a tick is under way.
    bool running() const;

    /// Whether start-up has succeeded, or a load has taken its place.
    bool started() const;

    /// Whether a rollback is running ticks for the second time. A system, handler or hook that acts on anything
    /// outside the simulation, such as by playing a sound, should then do nothing.
    bool resimulating() const;

    /// Runs one tick. If a system throws, fails or lacks a resource, those running finish, no more start, commands not
    /// yet applied are discarded, and the error names the system. The world is then whole, but part way through a
    /// tick that does not count. It fails likewise if a reliable channel overflows, a handler throws, or a task fails
    /// that nothing refers to.
    Result<> tick(WorkerPool& workers);

    /// What the system behind the last failure threw, if anything.
    std::exception_ptr exception() const;

    /// How many ticks have been completed.
    std::uint64_t ticks() const;

    /// Totals since the start.
    const CommandReport& command_report() const;

    /// One row for each system of a tick, in running order, as of the last `build`.
    std::vector<SystemTime> system_times() const;

    /// The time that a tick spends applying commands.
    double mean_barrier_us() const;

    /// Records from now on when and where each system runs, up to `ScheduleTrace::max_spans`.
    void start_trace();
    const ScheduleTrace& trace() const;

    /// The order of the systems in Graphviz's DOT language. Builds first.
    Result<std::string> graph();

    // For the engine.
    detail::Services& services();
    std::span<const PluginState> plugin_states() const;
    void set_resimulating(bool resimulating);
    /// Goes on from a restored world: start-up counts as done, and so do `ticks` ticks. Between ticks only.
    void resume(std::uint64_t ticks, double step);
    /// Rises with each `resume` and each change to the systems: earlier ticks could then not be run again as they were.
    std::uint64_t revision() const;
    SystemBuilder add_callable(std::string name, std::unique_ptr<detail::Callable> body);

private:
    friend class SystemBuilder;
    struct State;

    std::unique_ptr<State> state_;
};

} // namespace orrery
