// A prebuilt graph of 1,000 tasks, run to its end once per iteration.

#include "cases.h"

#include <orrery/core/detail/cache_line.h>
#include <orrery/core/random.h>
#include <orrery/platform/detail/task_graph.h>
#include <orrery/platform/worker_pool.h>

#include <benchmark/benchmark.h>
#include <taskflow/taskflow.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace orrery::bench {
namespace {

using detail::TaskId;

constexpr std::uint32_t task_count = 1000;

struct Edge {
    TaskId before;
    TaskId after;
};

std::vector<Edge> chain() {
    std::vector<Edge> edges;
    for (TaskId task = 1; task < task_count; ++task) edges.push_back({task - 1, task});
    return edges;
}

/// One task, then all but two side by side, then one.
std::vector<Edge> wide() {
    std::vector<Edge> edges;
    for (TaskId task = 1; task < task_count - 1; ++task) {
        edges.push_back({0, task});
        edges.push_back({task, task_count - 1});
    }
    return edges;
}

/// 25 layers of 40. Each task waits for the one above it, and for another of that layer, drawn at random.
std::vector<Edge> layered() {
    constexpr std::uint32_t width = 40;
    RandomStream random(1);
    std::vector<Edge> edges;
    for (TaskId task = width; task < task_count; ++task) {
        const TaskId layer_above = task / width * width - width;
        edges.push_back({task - width, task});
        edges.push_back({layer_above + (task + 1 + random.below(width - 1)) % width, task});
    }
    return edges;
}

struct Case {
    const char* name;
    std::vector<Edge> (*edges)();
    unsigned threads;
    /// Steps of computation in each task.
    unsigned steps;
};

/// A step is five cycles, each waiting for the last, so this many take a microsecond at 3 GHz.
constexpr unsigned microsecond = 600;

/// What the tasks do, the same for every contestant. Even an empty one counts its runs.
class Tasks {
public:
    explicit Tasks(unsigned steps) : steps_(steps) {}

    void run(TaskId task) {
        ++slots_[task].runs;
        if (steps_ != 0) slots_[task].value = compute(slots_[task].value + task, steps_);
    }

    void check(benchmark::State& state) const {
        if (!std::ranges::all_of(slots_, [&](const Slot& slot) { return slot.runs == state.iterations(); })) {
            state.SkipWithError("a task did not run once per iteration");
        }
        state.SetItemsProcessed(state.iterations() * task_count);
    }

private:
    struct alignas(detail::cache_line) Slot {
        benchmark::IterationCount runs = 0;
        std::uint64_t value = 1;
    };

    // Not inlined, so that every contestant runs the very same instructions.
    [[gnu::noinline]] static std::uint64_t compute(std::uint64_t value, unsigned steps) {
        for (unsigned step = 0; step < steps; ++step) value = (value ^ value >> 29) * 0xBF58'476D'1CE4'E5B9;
        return value;
    }

    unsigned steps_;
    detail::AlignedVector<Slot> slots_{task_count};
};

void run_orrery(benchmark::State& state, const Case& work) {
    const auto pool = WorkerPool::create(work.threads);
    if (!pool) return state.SkipWithError(pool.error().message);
    Tasks tasks(work.steps);
    detail::TaskGraph graph;
    graph.add_tasks(task_count);
    for (const Edge& edge : work.edges()) graph.add_edge(edge.before, edge.after);

    for ([[maybe_unused]] auto iteration : state) {
        (*pool)->run(graph, [&](TaskId task, unsigned /*worker*/) { tasks.run(task); });
    }
    tasks.check(state);
}

// Taskflow's caller only waits, so its executor gets as many workers as Orrery has with the caller.
void run_taskflow(benchmark::State& state, const Case& work) {
    tf::Executor executor(work.threads);
    Tasks tasks(work.steps);
    tf::Taskflow graph;
    std::vector<tf::Task> nodes;
    nodes.reserve(task_count);
    for (TaskId task = 0; task < task_count; ++task)
        nodes.push_back(graph.emplace([&tasks, task] { tasks.run(task); }));
    for (const Edge& edge : work.edges()) nodes[edge.before].precede(nodes[edge.after]);

    for ([[maybe_unused]] auto iteration : state) executor.run(graph).wait();
    tasks.check(state);
}

constexpr Case cases[] = {
    {"schedule_chain_empty", chain, 2, 0},
    {"schedule_wide_empty", wide, 2, 0},
    {"schedule_layered_empty", layered, 2, 0},
    {"schedule_layered_1us", layered, 2, microsecond},
    {"schedule_layered_oversubscribed", layered, 8, microsecond},
};

} // namespace

void add_schedule() {
    for (const Case& work : cases) {
        benchmark::RegisterBenchmark(std::string(work.name) + "/orrery", run_orrery, work)->UseRealTime();
        benchmark::RegisterBenchmark(std::string(work.name) + "/taskflow", run_taskflow, work)->UseRealTime();
    }
}

} // namespace orrery::bench
