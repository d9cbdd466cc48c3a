#include <orrery/platform/detail/task_graph.h>
#include <orrery/platform/worker_pool.h>

#include <gtest/gtest.h>

#include <utility>

namespace orrery {
namespace {

using detail::TaskGraph;

TEST(TaskGraph, NumbersTasksConsecutivelyFromZero) {
    TaskGraph graph;
    EXPECT_EQ(graph.size(), 0U);
    EXPECT_EQ(graph.add_tasks(), 0U);
    EXPECT_EQ(graph.add_tasks(5), 1U);
    EXPECT_EQ(graph.add_tasks(0), 6U);
    EXPECT_EQ(graph.size(), 6U);
    graph.clear();
    EXPECT_EQ(graph.add_tasks(2), 0U);
}

TEST(TaskGraph, MovesItsTasks) {
    TaskGraph graph;
    graph.add_tasks(3);
    const TaskGraph taken = std::exchange(graph, {});
    EXPECT_EQ(taken.size(), 3U);
    EXPECT_EQ(graph.add_tasks(), 0U);
}

TEST(TaskGraph, RefusesAnEdgeThatCouldCloseACycle) {
    TaskGraph graph;
    graph.add_tasks(2);
    EXPECT_DEATH(graph.add_edge(1, 0), "must lead to a later task");
    EXPECT_DEATH(graph.add_edge(1, 1), "must lead to a later task");
}

TEST(TaskGraph, RefusesAnEdgeToAMissingTask) {
    TaskGraph graph;
    graph.add_tasks(2);
    EXPECT_DEATH(graph.add_edge(0, 2), "call add_tasks first");
}

TEST(TaskGraph, RefusesMoreTasksThanItsLimit) {
    TaskGraph graph;
    graph.add_tasks(TaskGraph::max_tasks);
    EXPECT_DEATH(graph.add_tasks(), "at most");
    EXPECT_DEATH(graph.add_tasks(0xFFFF'FFFF), "at most");
}

TEST(TaskGraph, RefusesToChangeWhileItRuns) {
    const auto pool = *WorkerPool::create(1);
    TaskGraph graph;
    graph.add_tasks(2);
    EXPECT_DEATH(pool->run(graph, [&](detail::TaskId, unsigned) { graph.add_tasks(); }), "while it runs");
    EXPECT_DEATH(pool->run(graph, [&](detail::TaskId, unsigned) { graph.add_edge(0, 1); }), "while it runs");
    EXPECT_DEATH(pool->run(graph, [&](detail::TaskId, unsigned) { graph.clear(); }), "while it runs");
}

} // namespace
} // namespace orrery
