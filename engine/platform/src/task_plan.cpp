#include "task_plan.h"

#include <utility>

namespace orrery::detail {
namespace {

// With fewer predecessors a counter is hardly contended, and starting the task at once, on a warm cache, gains more.
constexpr std::uint32_t funnel_width = 8;

} // namespace

void TaskPlan::add_tasks(std::uint32_t count) {
    size_ += count;
    prepared_ = false;
}

void TaskPlan::add_edge(TaskId before, TaskId after) {
    edges_.push_back({before, after});
    prepared_ = false;
}

void TaskPlan::clear() {
    size_ = 0;
    edges_.clear();
    prepared_ = false;
}

// Every array is sized by the numbers of tasks and edges alone, so that a change of shape never allocates.
void TaskPlan::prepare() {
    if (prepared_) return;
    group_edges();
    count_predecessors();
    counters_.resize(size_ + 1);

    roots_.clear();
    roots_.reserve(size_);
    is_chain_ = true;
    for (TaskId task = 0; task < size_; ++task) {
        if (tasks_[task].predecessor_count == 0) roots_.push_back(task);
        if (latest_predecessor_[task + 1] != task) is_chain_ = false;
        const std::span<const TaskId> after = successors(task);
        if (after.size() == 1 && tasks_[after[0]].predecessor_count >= funnel_width) tasks_[task].funnel = after[0];
    }
    prepared_ = true;
}

// A counting sort by `before`, which gives the tasks without a successor their edge to `finish()`.
void TaskPlan::group_edges() {
    tasks_.assign(size_ + 1, {});
    successors_.resize(edges_.size() + size_);
    for (const Edge& edge : edges_) ++tasks_[edge.before].successor_count;

    std::uint32_t next = 0;
    for (Task& task : std::span(tasks_).first(size_)) {
        task.first_successor = next;
        next += std::exchange(task.successor_count, 0);
        if (next == task.first_successor) {
            successors_[next++] = finish();
            task.successor_count = 1;
        }
    }
    for (const Edge& edge : edges_) {
        Task& task = tasks_[edge.before];
        successors_[task.first_successor + task.successor_count++] = edge.after;
    }
}

// Drops repeated edges on the way.
void TaskPlan::count_predecessors() {
    latest_predecessor_.assign(size_ + 1, no_task);
    for (TaskId before = 0; before < size_; ++before) {
        std::uint32_t kept = 0;
        for (const TaskId after : successors(before)) {
            if (std::exchange(latest_predecessor_[after], before) == before) continue;
            successors_[tasks_[before].first_successor + kept++] = after;
            ++tasks_[after].predecessor_count;
        }
        tasks_[before].successor_count = kept;
    }
}

} // namespace orrery::detail
