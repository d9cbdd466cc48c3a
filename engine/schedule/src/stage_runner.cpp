#include "stage_runner.h"

#include <orrery/platform/detail/zone.h>

#include <stdexcept>

namespace orrery::detail {
namespace {

template <class Work>
void on_behalf_of(const System& system, Work work) {
    try {
        work();
    } catch (...) {
        throw SystemFailure{&system, std::current_exception()};
    }
}

/// Holds the world's structure still for as long as it lives.
class SystemsRunning {
public:
    explicit SystemsRunning(World& world) : world_(world) { WorldAccess::set_systems_running(world_, true); }
    ~SystemsRunning() { WorldAccess::set_systems_running(world_, false); }
    SystemsRunning(const SystemsRunning&) = delete;
    SystemsRunning& operator=(const SystemsRunning&) = delete;

private:
    World& world_;
};

template <class Visit>
void each_callable(const System& system, Visit visit) {
    for (const auto& condition : system.conditions) visit(*condition);
    visit(*system.body);
}

/// Hands back the changes that a callable has been shown, because nothing came of them.
void unlatch(Callable& callable) {
    if (!std::exchange(callable.signature.latched, false)) return;
    for (const auto& tracker : callable.signature.trackers) tracker->unlatch();
    for (EventCursor& cursor : callable.signature.cursors) cursor.unlatch();
}

void find_resources(Callable& callable, const World& world) {
    for (Signature::Resource& resource : callable.signature.resources) {
        resource.value = WorldAccess::find_resource(world, resource.type);
    }
}

bool parked(const System& system) {
    return std::ranges::any_of(system.needs, [&](const Need& need) {
        return !need.path.empty() || system.assets->state(need.asset.bits()) == LoadState::Loading;
    });
}

void check_needs(const System& system) {
    for (const Need& need : system.needs) {
        const Assets& assets = *system.assets;
        const LoadState state = assets.state(need.asset.bits());
        if (state == LoadState::Failed) throw std::runtime_error(assets.error(need.asset.bits()));
        if (state == LoadState::Absent) throw std::runtime_error("an asset that it needs has been removed");
    }
}

/// Decides what can be known before any system of the stage runs.
void prepare(System& system, const TickContext& context) {
    if (!system.needs.empty()) system.assets = &context.world.resource<Assets>();
    system.runs = context.tick % system.period == system.offset && !parked(system);
    system.shard_count = 1;
    each_callable(system, [](Callable& callable) { callable.signature.latched = false; });
    if (system.runs) {
        system.time = {context.tick, static_cast<float>(context.step * system.period),
                       context.step * static_cast<double>(context.tick)};
        each_callable(system, [&](Callable& callable) { find_resources(callable, context.world); });
        if (system.parallel()) system.shard_count = system.by_rows() ? 1 : Router::parallel_shards;
        if (system.by_rows()) {
            system.driver = choose_driver(system.body->signature.queries.front());
            if (system.driver.rows > 0) system.shard_count = (system.driver.rows - 1) / *system.shard_size + 1;
        }
    }
    // With some to spare, so that a query that grows a little allocates nothing.
    if (system.shards.size() >= system.shard_count) return;
    while (system.shards.size() < system.shard_count + (system.by_rows() ? system.shard_count / 2 + 1 : 0)) {
        Shard& shard = *system.shards.emplace_back(std::make_unique<Shard>(context.memory));
        for (EventLog* log : system.body->signature.outputs) shard.outboxes.push_back(std::make_unique<Outbox>(*log));
    }
}

void get_ready(Callable& callable, std::uint32_t shards) {
    for (const Signature::Resource& resource : callable.signature.resources) {
        if (resource.value || !resource.required) continue;
        throw std::runtime_error("the world has no resource " + std::string(resource.type->name) +
                                 "; set it first, or take it as a pointer");
    }
    for (const auto& tracker : callable.signature.trackers) tracker->latch();
    for (EventCursor& cursor : callable.signature.cursors) cursor.latch();
    for (Router& inbox : callable.signature.inboxes) inbox.route(shards);
    callable.signature.latched = true;
}

Call make_call(const System& system, const TickContext& context, RowRange rows, std::uint32_t index) {
    Shard& shard = *system.shards[index];
    return {context.services, context.workers, system.time, context.random.fork(system.name_hash), rows, index,
            shard.commands,   shard.outboxes};
}

/// Moves what a system has sent to one of its channels there, shard by shard.
void hand_in(const System& system, std::size_t output, Bus& bus) {
    EventLog& log = *system.body->signature.outputs[output];
    const std::uint64_t before = log.end();
    for (std::uint32_t shard = 0; shard < system.shard_count; ++shard)
        log.take(*system.shards[shard]->outboxes[output]);
    if (log.end() != before) bus.offer(log);
}

/// Asks the conditions. If one holds the system back, it and the conditions that had agreed keep their changes.
void open(System& system, const TickContext& context) {
    if (!system.runs) return;
    check_needs(system);
    for (const auto& condition : system.conditions) {
        get_ready(*condition, 1);
        if (condition->call(make_call(system, context, {}, 0))) continue;
        system.runs = condition->signature.latched = false;
        return each_callable(system, unlatch);
    }
    get_ready(*system.body, system.shard_count);
}

void add_span(const TickContext& context, const ScheduleTrace::Span& span) {
    if (!context.trace) return;
    context.trace->spans.size() < ScheduleTrace::max_spans ? context.trace->spans.push_back(span)
                                                           : void(++context.trace->omitted);
}

void run_shard(const System& system, std::uint32_t index, unsigned worker, const TickContext& context) {
    if (!system.runs) return;
    ORRERY_NAMED_ZONE(system.name);
    Shard& shard = *system.shards[index];
    const RowRange rows =
        system.by_rows() ? RowRange{index * *system.shard_size, (index + 1) * *system.shard_size} : RowRange{};
    shard.worker = worker;
    for (const auto& outbox : shard.outboxes) outbox->use(context.services.events.bus().lane(worker));
    shard.start = Clock::now();
    system.body->call(make_call(system, context, rows, index));
    shard.end = Clock::now();
}

void record_time(System& system, const TickContext& context) {
    if (!system.runs) return;
    Clock::duration time{};
    for (std::uint32_t index = 0; index < system.shard_count; ++index) {
        const Shard& shard = *system.shards[index];
        time += shard.end - shard.start;
        add_span(context, {shard.start, shard.end, context.tick, system.trace_name, index, shard.worker});
    }
    system.recent_times[system.run_count++ % RecentTime::window] = time;
    system.last_shard_count = system.shard_count;
    system.total_time += time;
    system.longest_time = std::max(system.longest_time, time);
}

} // namespace

void StageRunner::run(const TickContext& context) {
    for (System* system : stage_.systems) prepare(*system, context);
    bool systems_done = false;
    try {
        run_systems(context);
        systems_done = true;
        for (const System* system : stage_.systems) {
            for (std::size_t output = 0; output < system->body->signature.outputs.size(); ++output)
                hand_in(*system, output, context.services.events.bus());
        }
        apply_commands(context);
    } catch (...) {
        for (const System* system : stage_.systems) {
            for (const auto& shard : system->shards) {
                shard->commands.clear();
                for (const auto& outbox : shard->outboxes) outbox->clear();
            }
            if (!systems_done && !system->exclusive()) each_callable(*system, unlatch);
        }
        throw;
    }
    for (System* system : stage_.systems) record_time(*system, context);
}

void StageRunner::run_systems(const TickContext& context) {
    if (System& alone = *stage_.systems.front(); alone.exclusive()) {
        return on_behalf_of(alone, [&] {
            open(alone, context);
            run_shard(alone, 0, 0, context);
        });
    }
    update_graph();
    const SystemsRunning running(context.world);
    context.workers.run(graph_, [&](TaskId id, unsigned worker) {
        const Task task = tasks_[id];
        on_behalf_of(*task.system, [&] {
            if (task.shard == Task::whole || task.shard == Task::open) {
                deliver_to(*task.system, context.services.events.bus());
                open(*task.system, context);
            }
            if (task.shard == Task::open || task.shard == Task::join) return;
            run_shard(*task.system, task.shard == Task::whole ? 0 : task.shard, worker, context);
        });
    });
}

// A reader conflicts with every writer of its channel, so those before it in the stage have finished, and no other has
// begun. Readers that run beside it have the same writers behind them, so whichever comes first takes the same events.
void StageRunner::deliver_to(const System& reader, Bus& bus) const {
    if (!reader.runs || bus.budgeted()) return;
    each_callable(reader, [&](const Callable& callable) {
        for (const EventCursor& cursor : callable.signature.cursors) {
            const std::scoped_lock lock(cursor.log().taking);
            for (auto writer = stage_.systems.begin(); *writer != &reader; ++writer) {
                const std::vector<EventLog*>& outputs = (*writer)->body->signature.outputs;
                const auto output = std::ranges::find(outputs, &cursor.log());
                if (output != outputs.end()) hand_in(**writer, output - outputs.begin(), bus);
            }
        }
    });
}

bool StageRunner::runs_by_shard(const Edge& edge) const {
    const System& before = *stage_.systems[edge.before];
    const System& after = *stage_.systems[edge.after];
    return edge.by_shard && before.shard_count > 1 && before.shard_count == after.shard_count &&
           before.driver.same_order(after.driver);
}

void StageRunner::update_graph() {
    bool changed = shape_.empty();
    shape_.resize(stage_.systems.size() + stage_.edges.size());
    auto known = shape_.begin();
    const auto note = [&](std::uint32_t value) { changed |= std::exchange(*known++, value) != value; };
    for (const System* system : stage_.systems) note(system->shard_count);
    for (const Edge& edge : stage_.edges) note(runs_by_shard(edge) ? 1 : 0);
    if (!changed) return;

    graph_.clear();
    tasks_.clear();
    first_tasks_.clear();
    const auto add_task = [&](System* system, std::uint32_t shard) {
        tasks_.push_back({system, shard});
        return graph_.add_tasks();
    };
    for (System* system : stage_.systems) {
        const TaskId first =
            first_tasks_.emplace_back(add_task(system, system->shard_count == 1 ? Task::whole : Task::open));
        if (system->shard_count == 1) continue;
        for (std::uint32_t shard = 0; shard < system->shard_count; ++shard)
            graph_.add_edge(first, add_task(system, shard));
        const TaskId join = add_task(system, Task::join);
        for (TaskId shard = first + 1; shard < join; ++shard) graph_.add_edge(shard, join);
    }
    for (const Edge& edge : stage_.edges) {
        const TaskId before = first_tasks_[edge.before];
        const TaskId after = first_tasks_[edge.after];
        if (runs_by_shard(edge)) {
            // Opening to opening as well, which passes on what the first one waits for.
            for (TaskId offset = 0; offset <= stage_.systems[edge.before]->shard_count; ++offset) {
                graph_.add_edge(before + offset, after + offset);
            }
        } else {
            graph_.add_edge(first_tasks_[edge.before + 1] - 1, after);
        }
    }
}

void StageRunner::apply_commands(const TickContext& context) const {
    const auto each_list = [&](auto visit) {
        for (const System* system : stage_.systems) {
            if (!system->body->signature.takes_commands) continue;
            on_behalf_of(*system, [&] {
                for (std::uint32_t shard = 0; shard < system->shard_count; ++shard)
                    visit(system->shards[shard]->commands);
            });
        }
    };
    bool any = false;
    each_list([&](const CommandList& list) { any |= !list.empty(); });
    if (!any) return;

    ORRERY_ZONE("commands");
    const Clock::time_point start = Clock::now();
    {
        Barrier barrier(context.world, context.report);
        each_list([&](CommandList& list) { barrier.mark(list); });
        each_list([&](CommandList& list) { barrier.apply(list); });
    }
    const Clock::time_point end = Clock::now();
    if (context.tick > 0) context.barrier_time += end - start;
    add_span(context, {start, end, context.tick, ScheduleTrace::barrier, 0, 0});
}

} // namespace orrery::detail
