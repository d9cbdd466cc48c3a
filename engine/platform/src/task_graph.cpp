#include <orrery/platform/detail/task_graph.h>

#include "task_plan.h"

#include <orrery/core/assert.h>

namespace orrery::detail {

TaskGraph::TaskGraph() = default;
TaskGraph::~TaskGraph() = default;
TaskGraph::TaskGraph(TaskGraph&& other) noexcept = default;
TaskGraph& TaskGraph::operator=(TaskGraph&& other) noexcept = default;

TaskId TaskGraph::add_tasks(std::uint32_t count) {
    const TaskId first = size();
    ORRERY_CHECK(count <= max_tasks - first, "a graph holds at most TaskGraph::max_tasks; give each task more to do");
    edit().add_tasks(count);
    return first;
}

void TaskGraph::add_edge(TaskId before, TaskId after) {
    ORRERY_CHECK(before < after, "an edge must lead to a later task; add the tasks in an order in which they can run");
    ORRERY_CHECK(after < size(), "an edge names a task that is not in the graph; call add_tasks first");
    edit().add_edge(before, after);
}

void TaskGraph::clear() {
    if (plan_) edit().clear();
}

std::uint32_t TaskGraph::size() const {
    return plan_ ? plan_->size() : 0;
}

TaskPlan& TaskGraph::edit() {
    if (!plan_) plan_ = std::make_unique<TaskPlan>();
    ORRERY_CHECK(!plan_->running(), "a graph cannot change while it runs; change it after WorkerPool::run returns");
    return *plan_;
}

} // namespace orrery::detail
