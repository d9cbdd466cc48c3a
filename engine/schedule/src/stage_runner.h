#pragma once

#include "plan.h"

#include <orrery/platform/worker_pool.h>

namespace orrery::detail {

/// What the stages of one tick share.
struct TickContext {
    World& world;
    Services& services;
    WorkerPool& workers;
    CommandMemory& memory;
    CommandReport& report;
    Clock::duration& barrier_time;
    ScheduleTrace* trace;
    std::uint64_t tick;
    double step;
    RandomStream random;
};

/// Thrown out of a stage, with the system's own exception inside.
struct SystemFailure {
    const System* system;
    std::exception_ptr exception;
};

/// Runs one stage as a task graph, and then its barrier. The graph is rebuilt only when the shards change.
class StageRunner {
public:
    explicit StageRunner(const Stage& stage) : stage_(stage) {}

    void run(const TickContext& context);

private:
    /// A system with one shard is one task. Any other is a task that opens it, its shards, and one that joins them.
    struct Task {
        static constexpr std::uint32_t whole = ~0U, open = ~1U, join = ~2U;

        System* system;
        std::uint32_t shard;
    };

    void run_systems(const TickContext& context);
    void deliver_to(const System& reader, Bus& bus) const;
    bool runs_by_shard(const Edge& edge) const;
    void update_graph();
    void apply_commands(const TickContext& context) const;

    const Stage& stage_;
    TaskGraph graph_;
    std::vector<Task> tasks_;
    std::vector<TaskId> first_tasks_;
    std::vector<std::uint32_t> shape_; // What the graph was built for: shard counts, then which edges go by shard.
};

} // namespace orrery::detail
