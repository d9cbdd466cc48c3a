#include "graph_job.h"

#include <orrery/platform/worker_pool.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace orrery::detail {
namespace {

constexpr std::uint32_t tasks_per_line = cache_line / sizeof(TaskId);

static_assert(std::uint64_t{TaskGraph::max_tasks + tasks_per_line} * (WorkerPool::max_threads + 1) <=
                  std::numeric_limits<std::uint32_t>::max(),
              "every position in a ReadyList must fit an item");

// Oldest first, which keeps the front of the graph wide and so leaves others more to steal.
TaskId take_task(Worker& worker, const TaskId* ready) {
    Items items = worker.stolen.take_one();
    if (items.empty()) items = worker.readied.take_one();
    return items.empty() ? no_task : ready[items.begin];
}

} // namespace

void ReadyList::reserve(std::uint32_t tasks, unsigned workers) {
    if (tasks <= row_length_) return;
    const std::uint32_t length = (tasks + tasks_per_line - 1) / tasks_per_line * tasks_per_line;
    tasks_.resize(std::size_t{length} * (workers + 1));
    row_length_ = length;
}

GraphJob::GraphJob(TaskPlan& plan, ReadyList& ready, Crew& crew, Body body)
    : Job(body), plan_(plan), ready_(ready), crew_(crew) {
    std::ranges::copy(plan.roots(), ready.data());
}

bool GraphJob::work(Worker& worker, std::uint32_t item) {
    if (std::exchange(worker.readied_for, crew_.job_number()) != crew_.job_number()) {
        const std::uint32_t row = ready_.row(worker.index);
        worker.readied.assign({row, row});
    }
    TaskId* const ready = ready_.data();
    std::uint32_t listed = worker.readied.peek().end;

    TaskId task = ready[item];
    while (task != no_task) {
        call(task, worker.index);

        // Tasks that all lead to one successor would fight over its counter, so a streak of them reports once. That
        // delays nothing: the successor has to wait for the task that prolongs the streak anyway.
        std::uint32_t ended = 1;
        TaskId next = no_task;
        if (const TaskId funnel = plan_.funnel(task); funnel != no_task) {
            for (; (next = take_task(worker, ready)) != no_task && plan_.funnel(next) == funnel; ++ended) {
                call(next, worker.index);
            }
        }

        // The first successor to become ready runs right here, on a warm cache, without ever being listed.
        const std::uint32_t listed_before = listed;
        for (const TaskId successor : plan_.successors(task)) {
            if (!plan_.arrive(successor, ended)) continue;
            (next == no_task ? next : ready[listed++]) = successor;
        }
        if (listed != listed_before) {
            worker.readied.extend(listed - listed_before);
            crew_.announce(listed - listed_before);
        }

        task = next != no_task ? next : take_task(worker, ready);
        if (task != no_task && task == plan_.finish()) return true;
    }
    return false;
}

} // namespace orrery::detail
