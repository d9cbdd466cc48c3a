#pragma once

#include <cstdint>
#include <memory>

namespace orrery {
class WorkerPool;
}

namespace orrery::detail {

class TaskPlan;

/// A task's place in its graph, counted from 0.
using TaskId = std::uint32_t;

/// The shape of some work: its tasks, and which must end before which. It holds no callables, so build it once and
/// hand it to `WorkerPool::run` as often as needed. Change it from one thread at a time, and never while it runs.
class TaskGraph {
public:
    static constexpr std::uint32_t max_tasks = 4'000'000;

    TaskGraph();
    ~TaskGraph();
    /// Moving leaves `other` empty.
    TaskGraph(TaskGraph&& other) noexcept;
    TaskGraph& operator=(TaskGraph&& other) noexcept;

    /// Returns the first of `count` consecutive ids. Aborts past `max_tasks`.
    TaskId add_tasks(std::uint32_t count = 1);

    /// Makes `after` wait for `before` and see all that it wrote. Aborts unless both exist and `before < after`,
    /// which rules out cycles. Adding an edge twice is harmless.
    void add_edge(TaskId before, TaskId after);

    /// Removes every task and keeps the memory: a graph with no more tasks and edges than before allocates nothing.
    void clear();

    /// The number of tasks.
    std::uint32_t size() const;

private:
    friend class orrery::WorkerPool;

    TaskPlan& edit();

    std::unique_ptr<TaskPlan> plan_;
};

} // namespace orrery::detail
