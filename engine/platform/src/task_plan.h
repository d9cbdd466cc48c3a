#pragma once

#include <orrery/core/detail/cache_line.h>
#include <orrery/platform/detail/task_graph.h>

#include <atomic>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace orrery::detail {

inline constexpr TaskId no_task = std::numeric_limits<TaskId>::max();

/// What is inside a `TaskGraph`: the edges as they were given, and the arrays that a run walks.
///
/// Preparing adds one task, `finish()`, after every task that has no successor. A run is over when that one is ready,
/// so no other count of progress is needed.
class TaskPlan {
public:
    std::uint32_t size() const { return size_; }
    void add_tasks(std::uint32_t count);
    void add_edge(TaskId before, TaskId after);
    void clear();

    /// Takes the right to prepare the plan and to use its counters, unless another run has it.
    bool try_lock() { return !running_.exchange(true, std::memory_order_acquire); }
    void unlock() { running_.store(false, std::memory_order_release); }
    bool running() const { return running_.load(std::memory_order_relaxed); }

    /// Brings everything below up to date.
    void prepare();

    /// Whether every task waits for the one before it, so that no two can overlap.
    bool is_chain() const { return is_chain_; }
    TaskId finish() const { return size_; }
    std::span<const TaskId> roots() const { return roots_; }

    std::span<const TaskId> successors(TaskId task) const {
        return {successors_.data() + tasks_[task].first_successor, tasks_[task].successor_count};
    }

    /// The task's successor, if it has only one and shares it with many others. Otherwise `no_task`.
    TaskId funnel(TaskId task) const { return tasks_[task].funnel; }

    /// Records that `ended` of the task's predecessors have ended, and returns whether they were the last.
    /// If they were not, the run may be over and the plan gone by the time this returns.
    bool arrive(TaskId task, std::uint32_t ended) {
        const std::uint32_t others = tasks_[task].predecessor_count - ended;
        if (others == 0) return true;
        const std::atomic_ref arrived(counters_[task].arrived);
        if (arrived.fetch_add(ended, std::memory_order_acq_rel) != others) return false;
        arrived.store(0, std::memory_order_relaxed);
        return true;
    }

private:
    struct Edge {
        TaskId before;
        TaskId after;
    };

    struct Task {
        std::uint32_t first_successor = 0;
        std::uint32_t successor_count = 0;
        std::uint32_t predecessor_count = 0;
        TaskId funnel = no_task;
    };

    struct alignas(cache_line) Counter {
        // Each arrival releases what its tasks wrote, and the last acquires all of it. The last also puts the zero
        // back, which the end of this run orders before the next; so a run starts without touching every counter.
        std::uint32_t arrived = 0;
    };

    void group_edges();
    void count_predecessors();

    std::uint32_t size_ = 0;
    std::vector<Edge> edges_;
    bool prepared_ = false;
    // The acquire in try_lock pairs with the release in unlock, and hands the arrays from one run to the next.
    std::atomic<bool> running_ = false;

    bool is_chain_ = false;
    std::vector<Task> tasks_;
    std::vector<TaskId> successors_;
    std::vector<TaskId> roots_;
    std::vector<TaskId> latest_predecessor_;
    AlignedVector<Counter> counters_;
};

} // namespace orrery::detail
