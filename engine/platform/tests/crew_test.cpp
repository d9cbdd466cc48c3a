// A pool keeps about as many workers awake as there are cores, so a small machine would never see many thieves at
// once, nor a large one a worker on watch. These tests lie to the crew about its cores.

#include "crew.h"
#include "graph_job.h"
#include "task_plan.h"

#include <orrery/core/random.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <latch>
#include <thread>
#include <vector>

namespace orrery::detail {
namespace {

class CrewOfTwelve : public ::testing::TestWithParam<unsigned> {
protected:
    void SetUp() override { ASSERT_TRUE(crew.start()); }

    void run(Body body) {
        plan.prepare();
        ready.reserve(plan.size(), crew.size());
        GraphJob job(plan, ready, crew, body);
        crew.run(job, job.roots());
    }

    Crew crew{12, GetParam()};
    TaskPlan plan;
    ReadyList ready;
};
INSTANTIATE_TEST_SUITE_P(Cores, CrewOfTwelve, ::testing::Values(1U, 5U, 12U), ::testing::PrintToStringParamName());

TEST_P(CrewOfTwelve, RunsEachTaskOnceAfterItsPredecessors) {
    RandomStream random(GetParam());
    for (int round = 0; round < 100; ++round) {
        plan.clear();
        plan.add_tasks(1 + random.below(300));
        std::vector<std::vector<TaskId>> predecessors(plan.size());
        for (TaskId task = 1; task < plan.size(); ++task) {
            predecessors[task].resize(random.chance(0.02F) ? 30 : random.below(3));
            for (TaskId& before : predecessors[task]) plan.add_edge(before = random.below(task), task);
        }

        std::vector<int> runs(plan.size());
        run([&](TaskId task, unsigned /*worker*/) {
            if (task % 16 == 0) std::this_thread::yield();
            for (const TaskId before : predecessors[task]) EXPECT_EQ(runs[before], 1);
            ++runs[task];
        });
        ASSERT_EQ(std::ranges::count(runs, 1), std::ssize(runs));
    }
}

TEST_P(CrewOfTwelve, WakesAsManyWorkersAsThereAreBlockedTasks) {
    for (std::uint32_t round = 0; round < 60; ++round) {
        const std::uint32_t blocked = 1 + round % crew.size();
        plan.clear();
        plan.add_tasks(1 + blocked);
        for (TaskId task = 1; task <= blocked; ++task) plan.add_edge(0, task);

        std::latch all(blocked);
        run([&](TaskId task, unsigned /*worker*/) {
            if (task != 0) all.arrive_and_wait();
        });
    }
}

} // namespace
} // namespace orrery::detail
