#pragma once

#include "crew.h"
#include "job.h"
#include "task_plan.h"

#include <orrery/core/detail/cache_line.h>

namespace orrery::detail {

/// Where a run lists its tasks as they become ready: a row for the roots, then a row for each worker. A task is listed
/// at most once, so a row as long as the graph never fills, and no entry is overwritten while a thief may want it.
class ReadyList {
public:
    /// Makes room for a graph. Only between jobs.
    void reserve(std::uint32_t tasks, unsigned workers);

    /// The first position of the worker's row. The roots start at 0.
    std::uint32_t row(unsigned worker) const { return (worker + 1) * row_length_; }

    TaskId* data() { return tasks_.data(); }

private:
    AlignedVector<TaskId> tasks_;
    std::uint32_t row_length_ = 0;
};

/// A run of a prepared graph. An item is a position in the `ReadyList`.
class GraphJob final : public Job {
public:
    GraphJob(TaskPlan& plan, ReadyList& ready, Crew& crew, Body body);

    /// The items to start from.
    Items roots() const { return {0, static_cast<std::uint32_t>(plan_.roots().size())}; }

    bool work(Worker& worker, std::uint32_t item) override;

private:
    TaskPlan& plan_;
    ReadyList& ready_;
    Crew& crew_;
};

} // namespace orrery::detail
