#include "fixture.h"

#include <orrery/world/detail/state_parts.h>

#include <latch>
#include <mutex>
#include <thread>

namespace orrery::fixtures {
namespace {

using Parallel = ScheduleTest;

// The tests with a latch would never end if the schedule ordered more than it should.

TEST_F(Parallel, SystemsWithoutAConflictRunAtTheSameTime) {
    std::latch both(2);
    schedule.add_system("one", [&](Query<const Health>, Query<Speed>) { both.arrive_and_wait(); });
    schedule.add_system("two",
                        [&](Query<const Health, With<Speed>>, Log& log) { both.arrive_and_wait(), log.text = "met"; });
    EXPECT_EQ(run(), "met");
}

TEST_F(Parallel, AShardWaitsOnlyForTheSameShardOfTheSystemBefore) {
    const std::vector<Entity> entities = spawn(256);
    std::latch first_shard_through(1);
    schedule
        .add_system("a",
                    [&](Query<Health> shard) {
                        shard.each([&](Entity entity, Health& health) {
                            if (entity == entities.back()) first_shard_through.wait();
                            health.points = 1;
                        });
                    })
        .parallel(128);
    schedule
        .add_system("b",
                    [&](Query<Health> shard) {
                        shard.each([&](Entity entity, Health& health) {
                            health.points *= 7;
                            if (entity == entities.front()) first_shard_through.count_down();
                        });
                    })
        .parallel(128);
    run();
    world.query<const Health>().each([](const Health& health) { ASSERT_EQ(health.points, 7U); });
}

TEST_F(Parallel, ShardsAreFixedRangesThatStartOnCacheLines) {
    spawn(2500);
    std::mutex mutex;
    std::vector<std::pair<std::uint32_t, std::size_t>> shards;
    schedule
        .add_system("look",
                    [&](Query<const Health> shard, Query<const Speed> whole) {
                        EXPECT_EQ(whole.count(), 2500U);
                        shard.each_span([&](std::span<const Entity> entities, std::span<const Health> health) {
                            EXPECT_EQ(reinterpret_cast<std::uintptr_t>(health.data()) % detail::cache_line, 0U);
                            const std::scoped_lock lock(mutex);
                            shards.emplace_back(entities.front().index(), entities.size());
                        });
                    })
        .parallel();
    for (const unsigned threads : {1, 8}) {
        workers = *WorkerPool::create(threads);
        run();
        EXPECT_THAT(std::exchange(shards, {}),
                    ::testing::UnorderedElementsAre(std::pair(0, 1024), std::pair(1024, 1024), std::pair(2048, 452)));
    }
}

struct Follows {
    Entity leader;
};

void add_schemas(World& world) {
    world.schemas().add<Health>("Health").field(1, "points", &Health::points);
    world.schemas().add<Speed>("Speed").field(1, "value", &Speed::value);
    world.schemas().add<Follows>("Follows").field(1, "leader", &Follows::leader);
}

void breed(Query<const Speed> shard, Commands commands, Random random) {
    std::this_thread::yield(); // Lets the shards finish in any order, also on few cores.
    shard.each([&](Entity entity, const Speed&) {
        RandomStream dice = random.for_entity(entity);
        if (dice.chance(0.1F)) commands.destroy(entity);
        if (!dice.chance(0.1F)) return;
        const NewEntity parent = commands.spawn(Transform::at(dice.unit(), 0, 0), Speed{}, Follows{entity});
        const NewEntity child = commands.spawn(Transform::at(0, dice.unit(), 0), Follows{});
        commands.set_parent(child, parent);
        commands.link(child, &Follows::leader, parent);
    });
}

TEST(Repeatability, LinkedParallelSpawnsGetTheSameIdsAndHashOnAnyWorkers) {
    const auto play = [](unsigned threads) {
        const std::unique_ptr<WorkerPool> workers = *WorkerPool::create(threads);
        World world;
        add_schemas(world);
        std::vector<Entity> founders(1500);
        world.spawn_many(founders, Speed{});
        Schedule schedule(world);
        schedule.add_system("breed", breed).parallel(64);
        schedule.add_system("breed again", breed).parallel(128);
        std::vector<std::uint64_t> history;
        for (int tick = 0; tick < 12; ++tick) {
            EXPECT_TRUE(schedule.tick(*workers));
            history.push_back(detail::hash_world(world));
        }
        world.query<const Follows, Without<Speed>>().each([&](Entity child, const Follows& follows) {
            EXPECT_EQ(world.parent(child), follows.leader);
            history.push_back(child.bits());
        });
        return history;
    };
    const std::vector<std::uint64_t> serial = play(1);
    EXPECT_GT(serial.size(), 500U);
    for (const unsigned threads : {2, 8, 16}) EXPECT_EQ(play(threads), serial) << threads << " workers";
}

/// Updates that do not commute, so any wrong order shows in the hash.
template <class Written, class Read, class... Filters>
void stir(Query<Written, const Read, Filters...> shard) {
    std::this_thread::yield();
    shard.each([](Written& written, const Read& read) {
        auto& [target] = written;
        const auto& [source] = read;
        target = target * 31 + source + 1;
    });
}

void copy_leaders_speed(Query<Health, const Follows> shard, Lookup<const Speed> speeds) {
    shard.each([&](Health& health, const Follows& follows) {
        if (const Speed* speed = speeds.get(follows.leader)) health.points ^= speed->value;
    });
}

void shuffle_membership(Query<const Follows> shard, Commands commands, Random random) {
    shard.each([&](Entity entity, const Follows&) {
        const std::uint32_t roll = random.for_entity(entity).below(40);
        if (roll == 0) commands.remove<Speed>(entity);
        if (roll == 1) commands.remove<Health>(entity);
        if (roll == 2) commands.add(entity, Speed{1}, Health{2});
    });
}

class RandomSchedule : public ::testing::TestWithParam<std::uint64_t> {};

// The model is the same systems, unsharded, on one thread.
TEST_P(RandomSchedule, GivesWhatRunningItsSystemsOneByOneGives) {
    const auto play = [](unsigned threads) {
        const std::unique_ptr<WorkerPool> workers = *WorkerPool::create(threads);
        RandomStream random(GetParam());
        World world;
        add_schemas(world);
        if (GetParam() % 2 == 1) EXPECT_TRUE((world.group<Health, Speed>()));
        for (std::uint32_t number = 0; number < 700; ++number) {
            world.spawn(Health{number}, Speed{}, Follows{Entity(random.below(700), 0)});
        }
        Schedule schedule(world);
        for (int number = 0; number < 14; ++number) {
            const std::string name = std::to_string(number);
            SystemBuilder system = [&] {
                switch (random.below(7)) {
                case 0: return schedule.add_system(name, stir<Speed, Health>);
                case 1: return schedule.add_system(name, stir<Speed, Health, Changed<Health>>);
                case 2: return schedule.add_system(name, copy_leaders_speed);
                case 3: return schedule.add_system(name, shuffle_membership);
                default: return schedule.add_system(name, stir<Health, Speed>);
                }
            }();
            if (const std::uint32_t roll = random.below(8); roll > 0 && threads > 1)
                system.parallel(roll == 1 ? 128 : 64);
            if (random.chance(0.2F)) system.every(2, random.below(2));
            if (random.chance(0.2F)) system.run_if([](Random dice) { return dice.for_system().chance(0.5F); });
        }
        for (int tick = 0; tick < 15; ++tick) EXPECT_TRUE(schedule.tick(*workers));
        return detail::hash_world(world);
    };
    const std::uint64_t expected = play(1);
    for (const unsigned threads : {2, 5}) EXPECT_EQ(play(threads), expected) << threads << " workers";
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomSchedule, ::testing::Range<std::uint64_t>(0, 8));

} // namespace
} // namespace orrery::fixtures
