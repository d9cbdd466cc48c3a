// The spatial index through saves and rollbacks. These are here because its own module may not name rollback.

#include <orrery/platform/worker_pool.h>
#include <orrery/rollback/checkpoint.h>
#include <orrery/rollback/history.h>
#include <orrery/scene/model.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/simulation.h>
#include <orrery/spatial/spatial.h>
#include <orrery/testing/brute_force.h>
#include <orrery/testing/results.h>
#include <orrery/world/detail/state_parts.h>

namespace orrery {
namespace {

using namespace fixtures;
using ::testing::IsEmpty;
using testing::succeeds;

BruteForce model_of(World& world) {
    BruteForce model;
    world.query<const WorldBounds, Optional<const Layers>>().each(
        [&](Entity entity, const WorldBounds& box, const Layers* layers) {
            model.set({entity, box, layers ? layers->mask : 1});
        });
    return model;
}

void change_anything(World& world, RandomStream& random) {
    const auto count = static_cast<std::uint32_t>(world.entity_count());
    const Entity entity = count == 0 ? Entity{} : world.entities()[random.below(count)];
    const Transform place = Transform::at(any_vector(random, 100));
    const Bounds bounds{cube({}, any_scale(random, 0.01F, 20))};
    switch (random.below(14)) {
    case 0: world.destroy(entity); break;
    case 1: world.set_active(entity, random.chance(0.6F)); break;
    case 2: world.add(entity, Layers{random.below(8)}); break;
    case 3: world.remove<Layers>(entity); break;
    case 4: world.add(entity, random.chance(0.2F) ? Bounds{} : bounds); break;
    case 5: random.chance(0.5F) ? world.remove<Bounds>(entity) : world.remove<Transform>(entity); break;
    case 6: world.spawn_child(entity, place, bounds); break;
    case 7: world.spawn(place, bounds, Layers{random.below(8)}); break;
    case 8: world.spawn(place, bounds); break;
    default: world.add(entity, place);
    }
}

TEST(SpatialIndex, AgreesWithBruteForceThroughAnyChangesShiftsRestoresAndLoads) {
    for (std::uint64_t seed = 0; seed < 4 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        RandomStream random(seed);
        const std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
        World world;
        for (int change = 0; change < 100; ++change) change_anything(world, random);
        Schedule schedule(world);
        schedule.add_plugin(scene_plugin());
        schedule.add_plugin(spatial_plugin());
        ASSERT_TRUE(succeeds(schedule.start(*workers)));
        SimulationCheckpoint checkpoint(schedule);
        std::string save;
        for (int round = 0; round < 60 && !HasFailure(); ++round) {
            for (int change = 0; change < 100; ++change) change_anything(world, random);
            if (round % 8 == 0) {
                ASSERT_TRUE(succeeds(checkpoint.take()));
                ASSERT_TRUE(succeeds(encode_simulation(schedule, "save.bin", save)));
            } else if (random.chance(0.15F)) {
                ASSERT_TRUE(succeeds(checkpoint.restore()));
            } else if (random.chance(0.15F)) {
                ASSERT_TRUE(succeeds(decode_simulation(schedule, "save.bin", save)));
            } else if (random.chance(0.3F)) {
                ASSERT_TRUE(succeeds(shift_origin(world, schedule.events(), any_vector(random, 60))));
            } else {
                ASSERT_TRUE(succeeds(schedule.tick(*workers)));
            }
            const BruteForce model = model_of(world);
            for (int query = 0; query < 4; ++query)
                model.check(world.resource<SpatialIndex>(), random, any_vector(random, 100));
        }
    }
}

/// Birds that steer by their neighbours in a parallel system, so that any difference in a result or in its order
/// reaches the hash.
struct Flock {
    explicit Flock(unsigned threads) : workers(*WorkerPool::create(threads)) {
        schedule.add_plugin(spatial_plugin());
        schedule.set_strict(true);
        RandomStream random(2);
        for (int count = 0; count < 400; ++count) world.spawn(Transform::at(glm::round(any_vector(random, 12))), unit);
        schedule.add_system("steer", steer).parallel(64);
    }

    static void steer(Query<Transform> birds, const SpatialIndex& index, Commands commands) {
        std::vector<Entity> neighbours;
        birds.each([&](Entity bird, Transform& at) {
            index.overlap_sphere(at.position, 3, neighbours, {.ignore = bird});
            std::uint64_t key = index.nearest(at.position, infinity, {.ignore = bird})->entity.bits();
            for (const Entity neighbour : neighbours) key = key * 31 + neighbour.bits();
            RandomStream random(key);
            at.position += glm::round(any_vector(random, 2));
            if (!random.chance(0.02F)) return;
            commands.destroy(bird);
            commands.spawn(Transform::at(any_vector(random, 12)), unit);
        });
    }

    std::uint64_t run(int ticks) {
        for (int tick = 0; tick < ticks; ++tick) EXPECT_TRUE(succeeds(schedule.tick(*workers)));
        return detail::hash_world(world);
    }

    static constexpr Bounds unit{{{-1, -1, -1}, {1, 1, 1}}};

    std::unique_ptr<WorkerPool> workers;
    World world;
    Schedule schedule{world};
};

TEST(SpatialIndex, GivesOneHashOnAnyWorkersAndAcrossASaveAndRollbacks) {
    const std::uint64_t expected = Flock(1).run(20);
    EXPECT_EQ(Flock(4).run(20), expected);

    Flock saved(2), loaded(3);
    saved.run(10);
    EXPECT_THAT(saved.world.unhashed_types(), IsEmpty());
    std::string bytes;
    const Result<SaveReport> save = encode_simulation(saved.schedule, "save.json", bytes);
    ASSERT_TRUE(succeeds(save));
    EXPECT_THAT(save->left_out, IsEmpty());
    const auto warnings = decode_simulation(loaded.schedule, "save.json", bytes);
    ASSERT_TRUE(succeeds(warnings));
    EXPECT_THAT(*warnings, IsEmpty());
    EXPECT_EQ(loaded.run(10), expected);

    Flock rolled(2);
    TickHistory history(rolled.schedule, 3);
    for (int tick = 0; tick < 20; ++tick) {
        ASSERT_TRUE(succeeds(history.tick(*rolled.workers)));
        ASSERT_TRUE(succeeds(history.check(3, *rolled.workers)));
    }
    EXPECT_EQ(detail::hash_world(rolled.world), expected);
}

} // namespace
} // namespace orrery
