// What the operating system sees of a pool: how many threads, where they run, and whether they sleep.

#include "pinning.h"
#include "usable_cores.h"

#include <orrery/platform/worker_pool.h>
#include <orrery/testing/files.h>

#include <gmock/gmock.h>

#include <array>
#include <fstream>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#include <unistd.h>
#endif

namespace orrery {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSubsetOf;
using ::testing::IsSupersetOf;
using ::testing::SizeIs;

using Ids = std::vector<unsigned>;

// Two nodes of two cores with two hardware threads each, less processors 2 and 7.
constexpr std::array<detail::Processor, 6> machine{{{0, 0, 0}, {1, 0, 0}, {3, 1, 0}, {4, 2, 1}, {5, 2, 1}, {6, 3, 1}}};

TEST(Pinning, FillsEveryPhysicalCoreBeforeItSharesOne) {
    EXPECT_EQ(detail::place_workers(machine, 8, Pinning::Cores),
              (std::vector<Ids>{{0}, {3}, {4}, {6}, {1}, {5}, {0}, {3}}));
}

TEST(Pinning, GivesAWorkerTheUsablePartOfItsNode) {
    EXPECT_EQ(detail::place_workers(machine, 4, Pinning::NumaNodes),
              (std::vector<Ids>{{0, 1, 3}, {0, 1, 3}, {4, 5, 6}, {4, 5, 6}}));
}

TEST(CpuQuota, IsTheTightestOnTheWayToTheGroupRoundedUp) {
    const testing::TemporaryFolder root;
    root.write("proc/self/cgroup", "0::/games/server\n");
    root.write("sys/fs/cgroup/games/server/cpu.max", "max 100000\n");
    EXPECT_EQ(detail::cgroup_cores(root.path()), std::nullopt);
    root.write("sys/fs/cgroup/games/cpu.max", "250000 100000\n");
    EXPECT_EQ(detail::cgroup_cores(root.path()), 3U);
    root.write("sys/fs/cgroup/games/server/cpu.max", "10000 100000\n");
    EXPECT_EQ(detail::cgroup_cores(root.path()), 1U);
}

TEST(CpuQuota, IsReadFromVersionOneInsideAContainer) {
    const testing::TemporaryFolder root;
    root.write("proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/not/mounted/here\n");
    root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    EXPECT_EQ(detail::cgroup_cores(root.path()), std::nullopt);
    root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
    EXPECT_EQ(detail::cgroup_cores(root.path()), 4U);
}

TEST(CpuQuota, IsAbsentWhereTheFilesAreMissingOrMakeNoSense) {
    const testing::TemporaryFolder root;
    EXPECT_EQ(detail::cgroup_cores(root.path()), std::nullopt);
    root.write("proc/self/cgroup", "0::/\nnonsense");
    root.write("sys/fs/cgroup/cpu.max", "100000 0\n");
    EXPECT_EQ(detail::cgroup_cores(root.path()), std::nullopt);
}

#ifdef __linux__

Ids affinity() {
    cpu_set_t mask;
    EXPECT_EQ(sched_getaffinity(0, sizeof mask, &mask), 0);
    Ids ids;
    for (unsigned id = 0; id < CPU_SETSIZE; ++id) {
        if (CPU_ISSET(id, &mask)) ids.push_back(id);
    }
    return ids;
}

/// Runs `test` on a thread that may use only the last of the usable processors, and passes that one's id.
void on_one_processor(FunctionRef<void(unsigned)> test) {
    std::thread([&] {
        const unsigned id = affinity().back();
        cpu_set_t mask{};
        CPU_SET(id, &mask);
        ASSERT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
        test(id);
    }).join();
}

/// What `question` returns on each worker but the caller.
auto ask_threads(WorkerPool& pool, auto question) {
    std::vector<decltype(question())> answers(pool.threads() - 1);
    std::latch all(pool.threads());
    pool.parallel_for(pool.threads(), [&](std::uint32_t, unsigned worker) {
        if (worker != 0) answers[worker - 1] = question();
        all.arrive_and_wait();
    });
    return answers;
}

TEST(Pinning, BindsEachThreadToItsOwnProcessorWhileThereAreEnough) {
    const Ids usable = affinity();
    const auto pool = *WorkerPool::create(static_cast<unsigned>(usable.size()) + 1, Pinning::Cores);
    const std::vector<Ids> places = ask_threads(*pool, affinity);
    EXPECT_THAT(places, Each(SizeIs(1)));
    for (const unsigned id : usable) EXPECT_THAT(places, IsSupersetOf({Ids{id}}));
}

TEST(Pinning, LeavesTheCallerAlone) {
    const Ids before = affinity();
    for (const Pinning pinning : {Pinning::None, Pinning::Cores, Pinning::NumaNodes}) {
        auto pool = *WorkerPool::create(3, pinning);
        EXPECT_THAT(ask_threads(*pool, affinity), Each(IsSubsetOf(before)));
        EXPECT_EQ(affinity(), before);
        pool.reset();
        EXPECT_EQ(affinity(), before);
    }
}

TEST(Pinning, StaysWithinTheAffinityMask) {
    on_one_processor([](unsigned id) {
        for (const Pinning pinning : {Pinning::Cores, Pinning::NumaNodes}) {
            EXPECT_THAT(ask_threads(**WorkerPool::create(4, pinning), affinity), Each(Ids{id}));
        }
    });
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread exists while the environment changes.
TEST(Pinning, FailsOnAMadeUpTopologyWhichAnUnpinnedPoolNeverReads) {
    setenv("HWLOC_SYNTHETIC", "core:4 pu:2", 1);
    EXPECT_THAT(WorkerPool::create(2, Pinning::Cores).error().message, HasSubstr("not this machine's"));
    EXPECT_TRUE(WorkerPool::create(2));
    unsetenv("HWLOC_SYNTHETIC");
}
// NOLINTEND(concurrency-mt-unsafe)

TEST(WorkerThreads, AreAsManyAsTheAffinityMaskAllowsByDefault) {
    EXPECT_LE((*WorkerPool::create())->threads(), affinity().size());
    on_one_processor([](unsigned /*id*/) { EXPECT_EQ((*WorkerPool::create())->threads(), 1U); });
}

TEST(WorkerThreads, AreNamed) {
    const auto name = [] {
        std::array<char, 16> text{};
        pthread_getname_np(pthread_self(), text.data(), text.size());
        return std::string(text.data());
    };
    EXPECT_THAT(ask_threads(**WorkerPool::create(3), name), ElementsAre("orrery-1", "orrery-2"));
}

// A worker that never slept would hang this test, and so would one that did not wake again.
TEST(WorkerThreads, SleepWhenIdleAndWakeForWork) {
    const auto pool = *WorkerPool::create(4);
    for (int round = 0; round < 20; ++round) {
        for (const pid_t thread : ask_threads(*pool, gettid)) {
            std::string id;
            std::string name;
            for (char state = 'R'; state != 'S'; std::this_thread::yield()) {
                ASSERT_TRUE(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat") >> id >> name >>
                            state);
            }
        }
    }
}

#ifdef __GLIBC__
TEST(WorkerThreads, ThatCannotStartGiveAnError) {
    pthread_attr_t usual;
    pthread_attr_t impossible;
    ASSERT_EQ(pthread_getattr_default_np(&usual), 0);
    ASSERT_EQ(pthread_attr_init(&impossible), 0);
    ASSERT_EQ(pthread_attr_setstacksize(&impossible, std::size_t{1} << 60), 0);
    ASSERT_EQ(pthread_setattr_default_np(&impossible), 0);
    EXPECT_THAT(WorkerPool::create(4).error().message, HasSubstr("cannot start thread 2 of 4: "));
    EXPECT_EQ(pthread_setattr_default_np(&usual), 0);
    pthread_attr_destroy(&impossible);
    pthread_attr_destroy(&usual);
}
#endif

#endif

} // namespace
} // namespace orrery
