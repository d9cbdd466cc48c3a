#include <orrery/core/random.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/testing/allocations.h>

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

// Tests of liveness have tasks wait for each other, so they fail by hanging.

namespace orrery {
namespace {

using detail::TaskGraph;
using detail::TaskId;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// A graph, and its edges in the obvious form to check a run against.
struct Model {
    TaskGraph graph;
    std::vector<std::vector<TaskId>> predecessors;

    void reset(std::uint32_t tasks) {
        graph.clear();
        graph.add_tasks(tasks);
        predecessors.assign(tasks, {});
    }

    void add_edge(TaskId before, TaskId after) {
        graph.add_edge(before, after);
        predecessors[after].push_back(before);
    }

    /// From loose tasks to tangles, with repeated edges, and a few tasks that gather many others.
    void randomise(RandomStream& random) {
        reset(1 + random.below(200));
        const std::uint32_t density = random.below(4);
        const std::uint32_t reach = 1 + random.below(graph.size());
        for (TaskId task = 1; task < graph.size(); ++task) {
            const std::uint32_t edges = random.chance(0.03F) ? 40 : random.below(density + 1);
            for (std::uint32_t edge = 0; edge < edges; ++edge) {
                add_edge(task - 1 - random.below(std::min(task, reach)), task);
            }
        }
    }

    /// A begin task, two stages that depend shard by shard, and an end task.
    void shape_like_a_tick(std::uint32_t shards) {
        reset(2 * shards + 2);
        for (TaskId shard = 1; shard <= shards; ++shard) {
            add_edge(0, shard);
            add_edge(shard, shard + shards);
            add_edge(shard + shards, graph.size() - 1);
        }
    }
};

/// Now and then gives up the core, so that workers interleave even where they outnumber the cores.
void stumble(std::uint32_t index) {
    if (index % 61 == 7) std::this_thread::yield();
}

// The tallies are plain data on purpose: ThreadSanitizer then checks each edge's happens-before.
void expect_once_and_in_order(WorkerPool& pool, Model& model, int rounds = 3) {
    std::vector<int> runs(model.graph.size());
    std::vector<std::uint32_t> by_worker(pool.threads());
    for (int round = 1; round <= rounds; ++round) {
        pool.run(model.graph, [&](TaskId task, unsigned worker) {
            stumble(task + round);
            for (const TaskId before : model.predecessors[task]) EXPECT_EQ(runs[before], round);
            ++runs[task];
            ++by_worker.at(worker);
        });
        ASSERT_EQ(std::ranges::count(runs, round), std::ssize(runs));
    }
}

class AnyPool : public ::testing::TestWithParam<unsigned> {
protected:
    std::unique_ptr<WorkerPool> pool = *WorkerPool::create(GetParam());
    Model model;
};
INSTANTIATE_TEST_SUITE_P(Threads, AnyPool, ::testing::Values(1U, 2U, 3U, 8U, 16U), ::testing::PrintToStringParamName());

TEST_P(AnyPool, RunsEachTaskOfARandomGraphOnceAfterItsPredecessors) {
    RandomStream random(GetParam());
    for (int graph = 0; graph < 60 && !HasFailure(); ++graph) {
        model.randomise(random);
        expect_once_and_in_order(*pool, model);
    }
}

TEST_P(AnyPool, RunsTicksBackToBack) {
    for (const std::uint32_t shards : {1U, 2U, 7U, 8U, 1000U, 30U}) {
        model.shape_like_a_tick(shards);
        expect_once_and_in_order(*pool, model, shards < 100 ? 50 : 3);
    }
}

TEST_P(AnyPool, NoticesWhatWasAddedSinceTheLastRun) {
    model.reset(50);
    for (TaskId task = 1; task < 50; ++task) {
        model.add_edge(task - 1, task);
        expect_once_and_in_order(*pool, model, 1);
    }
    model.graph.add_tasks(50);
    model.predecessors.resize(100);
    expect_once_and_in_order(*pool, model);
}

TEST_P(AnyPool, DoesNothingForAnEmptyGraph) {
    pool->run(model.graph, [](TaskId, unsigned) { ADD_FAILURE(); });
    model.reset(0);
    pool->run(model.graph, [](TaskId, unsigned) { ADD_FAILURE(); });
}

TEST_P(AnyPool, RunsEachIndexOfALoopOnce) {
    for (const std::uint32_t count : {0U, 1U, 2U, 3U, 17U, 5000U}) {
        std::vector<int> runs(count);
        pool->parallel_for(count, [&](std::uint32_t index, unsigned /*worker*/) {
            stumble(index);
            ++runs.at(index);
        });
        EXPECT_THAT(runs, Each(1));
    }
}

TEST_P(AnyPool, GivesEachThreadItsOwnNumberAndTheCallerZero) {
    ASSERT_EQ(pool->threads(), GetParam());
    std::vector<std::thread::id> ids(pool->threads());
    std::latch all(pool->threads());
    pool->parallel_for(pool->threads(), [&](std::uint32_t, unsigned worker) {
        ids.at(worker) = std::this_thread::get_id();
        all.arrive_and_wait();
    });
    EXPECT_EQ(ids[0], std::this_thread::get_id());
    for (const std::thread::id id : ids) EXPECT_EQ(std::ranges::count(ids, id), 1);
}

TEST_P(AnyPool, KeepsAChainOnTheCaller) {
    model.reset(300);
    for (TaskId task = 1; task < 300; ++task) model.add_edge(task - 1, task);
    pool->run(model.graph, [](TaskId task, unsigned worker) {
        stumble(task);
        EXPECT_EQ(worker, 0U);
    });
}

TEST_P(AnyPool, BringsEveryWorkerToTasksThatBecomeReadyTogether) {
    model.shape_like_a_tick(pool->threads());
    for (int round = 0; round < 20; ++round) {
        std::latch first_stage(pool->threads());
        std::latch second_stage(pool->threads());
        pool->run(model.graph, [&](TaskId task, unsigned /*worker*/) {
            if (task == 0 || task == model.graph.size() - 1) return;
            (task <= pool->threads() ? first_stage : second_stage).arrive_and_wait();
        });
    }
}

TEST_P(AnyPool, FindsLongBodiesWhereverTheyAreAmongShortOnes) {
    RandomStream random(GetParam());
    model.shape_like_a_tick(100);
    for (int round = 0; round < 15; ++round) {
        std::vector<bool> is_long(model.graph.size());
        while (std::ranges::count(is_long, true) < pool->threads()) is_long[101 + random.below(100)] = true;

        std::latch tasks(pool->threads());
        pool->run(model.graph, [&](TaskId task, unsigned /*worker*/) {
            if (is_long[task]) tasks.arrive_and_wait();
        });
        std::latch indices(pool->threads());
        pool->parallel_for(model.graph.size(), [&](std::uint32_t index, unsigned /*worker*/) {
            if (is_long[index]) indices.arrive_and_wait();
        });
    }
}

TEST_P(AnyPool, RethrowsAndStaysUsable) {
    RandomStream random(GetParam());
    for (int graph = 0; graph < 20; ++graph) {
        model.randomise(random);
        const TaskId thrower = random.below(model.graph.size());
        std::vector<int> ended(model.graph.size());
        const auto body = [&](TaskId task, unsigned /*worker*/) {
            stumble(task);
            for (const TaskId before : model.predecessors[task]) EXPECT_TRUE(ended[before]);
            if (task == thrower) throw std::runtime_error("out of fuel");
            ended[task] = 1;
        };
        EXPECT_THAT([&] { pool->run(model.graph, body); }, ThrowsMessage<std::runtime_error>(HasSubstr("fuel")));
        expect_once_and_in_order(*pool, model);
    }
}

TEST_P(AnyPool, StartsNothingMoreOnceEveryWorkerHasThrown) {
    std::atomic<unsigned> started = 0;
    const auto body = [&](std::uint32_t index, unsigned /*worker*/) {
        ++started;
        throw index;
    };
    EXPECT_THROW(pool->parallel_for(0xFFFF'FFFF, body), std::uint32_t);
    EXPECT_LE(started.exchange(0), pool->threads());
    model.reset(1000);
    EXPECT_THROW(pool->run(model.graph, body), std::uint32_t);
    EXPECT_LE(started, pool->threads());
}

TEST_P(AnyPool, WaitsForRunningBodiesBeforeItRethrows) {
    model.reset(pool->threads());
    std::latch all(pool->threads());
    std::vector<int> ended(pool->threads());
    const auto body = [&](TaskId task, unsigned worker) {
        all.arrive_and_wait();
        ended[task] = 1;
        if (worker == 0) throw std::runtime_error("out of fuel");
    };
    EXPECT_THROW(pool->run(model.graph, body), std::runtime_error);
    EXPECT_THAT(ended, Each(1));
}

TEST_P(AnyPool, RunsNestedCallsOnTheWorkerThatMakesThem) {
    model.reset(std::max(2U, pool->threads()));
    Model inner;
    inner.shape_like_a_tick(4);
    std::latch all(pool->threads());
    std::vector<std::uint32_t> calls(model.graph.size());
    pool->run(model.graph, [&](TaskId task, unsigned worker) {
        if (pool->threads() > 1) all.arrive_and_wait();
        const auto count = [&](std::uint32_t, unsigned inner_worker) { calls[task] += inner_worker == worker; };
        pool->parallel_for(5, [&](std::uint32_t, unsigned) { pool->run(inner.graph, count); });
        pool->run(model.graph, count);
    });
    EXPECT_THAT(calls, Each(5 * inner.graph.size() + model.graph.size()));
}

TEST_P(AnyPool, LendsTheWholePoolToACallNestedInAChain) {
    model.reset(1);
    std::latch all(pool->threads());
    pool->run(model.graph, [&](TaskId, unsigned) {
        pool->parallel_for(pool->threads(), [&](std::uint32_t, unsigned) { all.arrive_and_wait(); });
    });
}

TEST_P(AnyPool, PassesAnExceptionOutOfANestedCall) {
    const auto outer = [&](std::uint32_t, unsigned) {
        pool->parallel_for(4, [](std::uint32_t, unsigned) { throw 7; });
    };
    EXPECT_THROW(pool->parallel_for(40, outer), int);
}

TEST_P(AnyPool, LetsOutsideThreadsTakeTurns) {
    std::vector<int> by_worker(pool->threads());
    const auto call = [&] {
        for (int round = 0; round < 50; ++round) {
            pool->parallel_for(20, [&](std::uint32_t index, unsigned worker) {
                stumble(index);
                ++by_worker[worker];
            });
        }
    };
    std::thread other(call);
    call();
    other.join();
    EXPECT_EQ(std::reduce(by_worker.begin(), by_worker.end()), 2 * 50 * 20);
}

TEST_P(AnyPool, AllocatesNothingAfterTheFirstRunWhateverTheShape) {
    constexpr std::uint32_t size = 200;
    const auto body = [](std::uint32_t index, unsigned /*worker*/) { stumble(index); };
    TaskGraph graph;
    graph.add_tasks(size);
    for (TaskId task = 1; task < size; ++task) graph.add_edge(task - 1, task);
    pool->run(graph, body);

    RandomStream random(GetParam());
    const auto rebuild_and_run = [&] {
        for (int round = 0; round < 30; ++round) {
            graph.clear();
            graph.add_tasks(size - random.below(2));
            for (TaskId task = 1 + random.below(size); task < graph.size(); ++task) {
                graph.add_edge(random.below(task), task);
            }
            pool->run(graph, body);
            pool->parallel_for(size, body);
        }
    };
    EXPECT_EQ(testing::count_allocations(rebuild_and_run), 0U);
}

// Tasks 0 and 1 occupy both workers. Task 1 readies 2 and 3, and its worker is stuck in one of them before 0 ends.
TEST(WorkerPool, AWorkerThatBecomesFreeTakesWhatWaitsBehindALongTask) {
    const auto pool = *WorkerPool::create(2);
    TaskGraph graph;
    graph.add_tasks(4);
    graph.add_edge(1, 2);
    graph.add_edge(1, 3);
    for (int round = 0; round < 100; ++round) {
        std::latch long_task_started(1);
        std::latch both(2);
        std::atomic_flag first;
        pool->run(graph, [&](TaskId task, unsigned /*worker*/) {
            if (task == 0) long_task_started.wait();
            if (task < 2) return;
            if (!first.test_and_set()) long_task_started.count_down();
            both.arrive_and_wait();
        });
    }
}

// The many tasks before `gather` are reported in streaks, and the report must not wait for the long task after them.
TEST(WorkerPool, ALongTaskDoesNotHoldBackTheSuccessorOfShortOnes) {
    const auto pool = *WorkerPool::create(2);
    constexpr TaskId gather = 33;
    for (TaskId long_task = 0; long_task < gather; ++long_task) {
        TaskGraph graph;
        graph.add_tasks(gather + 1);
        for (TaskId task = 0; task < gather; ++task) {
            if (task != long_task) graph.add_edge(task, gather);
        }
        std::latch both(2);
        pool->run(graph, [&](TaskId task, unsigned /*worker*/) {
            if (task == long_task || task == gather) both.arrive_and_wait();
        });
    }
}

TEST(WorkerPool, TwoPoolsDoNotMeet) {
    const auto outer = *WorkerPool::create(2);
    const auto inner = *WorkerPool::create(3);
    std::latch both(2);
    outer->parallel_for(2, [&](std::uint32_t, unsigned) {
        both.arrive_and_wait();
        std::latch all(3);
        inner->parallel_for(3, [&](std::uint32_t, unsigned) { all.arrive_and_wait(); });
    });
}

TEST(WorkerPool, StopsAtAnyMomentAfterItStarts) {
    for (std::uint32_t count = 0; count < 50; ++count) {
        const auto pool = *WorkerPool::create(4);
        pool->parallel_for(count, [](std::uint32_t index, unsigned /*worker*/) { stumble(index); });
    }
}

TEST(WorkerPool, RefusesMoreThreadsThanItsLimit) {
    EXPECT_THAT(WorkerPool::create(WorkerPool::max_threads + 1).error().message, HasSubstr("the limit is 1024"));
}

} // namespace
} // namespace orrery
