#include "brute_force.h"

#include <orrery/platform/worker_pool.h>
#include <orrery/rollback/checkpoint.h>
#include <orrery/rollback/history.h>
#include <orrery/scene/model.h>
#include <orrery/scene/simulation.h>
#include <orrery/spatial/spatial.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

namespace orrery {
namespace {

using namespace fixtures;
using ::testing::ElementsAre, ::testing::IsEmpty;
using testing::succeeds;

const Bounds unit{cube({}, 1)};

std::vector<Entity> around(const SpatialIndex& index, glm::vec3 point, float radius = 0) {
    std::vector<Entity> found;
    index.overlap_sphere(point, radius, found);
    return found;
}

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

TEST(SpatialIndex, AgreesWithBruteForceThroughAnyChangesRestoresAndLoads) {
    for (std::uint64_t seed = 0; seed < 4 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        RandomStream random(seed);
        const std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
        World world;
        for (int change = 0; change < 100; ++change) change_anything(world, random);
        Schedule schedule(world);
        schedule.add_plugin(spatial_plugin());
        ASSERT_TRUE(succeeds(schedule.start(*workers)));
        Checkpoint checkpoint(schedule);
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
            } else {
                ASSERT_TRUE(succeeds(schedule.tick(*workers)));
            }
            const BruteForce model = model_of(world);
            for (int query = 0; query < 4; ++query)
                model.check(world.resource<SpatialIndex>(), random, any_vector(random, 100));
        }
    }
}

TEST(SpatialIndex, FollowsPropagationWithoutASchedule) {
    World world;
    add_spatial_index(world);
    add_spatial_index(world);
    const SpatialIndex& index = world.resource<SpatialIndex>();
    const Entity parent = world.spawn(Transform::at(10, 0, 0));
    const Entity child = world.spawn_child(parent, Transform::at(2, 0, 0), unit);
    EXPECT_THAT(around(index, {12, 0, 0}), IsEmpty());
    world.propagate();
    world.edit<Transform>(parent)->position.x = 20;
    EXPECT_THAT(around(index, {12, 0, 0}), ElementsAre(child));
    world.propagate();
    EXPECT_THAT(around(index, {12, 0, 0}), IsEmpty());
    EXPECT_THAT(around(index, {22, 0, 0}), ElementsAre(child));

    EXPECT_THAT(around(SpatialIndex(), {22, 0, 0}), IsEmpty());
    Schedule schedule(world);
    EXPECT_DEATH(schedule.add_plugin(spatial_plugin()), "has a spatial index already");
}

class Indexed : public ::testing::Test {
public:
    Indexed() {
        schedule.add_plugin(spatial_plugin());
        schedule.set_strict(true);
    }

    std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
    World world;
    Schedule schedule{world};
};

TEST_F(Indexed, TheEndedAndTheInactiveLeaveAtTheBarrier) {
    const Entity ended = world.spawn(Transform{}, unit), parent = world.spawn(Transform{});
    const Entity hidden = world.spawn_child(parent, unit), bare = world.spawn(Transform{}, unit);
    const Entity kept = world.spawn(Transform{}, unit);
    const auto remove = [&](const SpatialIndex& index, Commands commands) {
        commands.destroy(ended);
        commands.run([&](World& target) { target.set_active(parent, false), target.remove<Bounds>(bare); });
        EXPECT_THAT(around(index, {}), ElementsAre(ended, hidden, bare, kept));
    };
    int looks = 0;
    const auto look = [&](const SpatialIndex& index) {
        ++looks;
        EXPECT_THAT(around(index, {}), ElementsAre(kept));
        EXPECT_EQ(index.nearest({}, 1), (SpatialHit{kept, 0}));
        EXPECT_EQ(index.cast_ray({0, 0, 5}, {0, 0, -1}, 9), (SpatialHit{kept, 4}));
    };
    schedule.add_system("remove", remove).in(Phase::Input);
    schedule.add_system("look", look);
    ASSERT_TRUE(succeeds(schedule.tick(*workers)));
    EXPECT_EQ(looks, 1);
}

TEST_F(Indexed, IsCurrentWithEachPropagationOfATick) {
    world.spawn(Transform{}, Bounds{cube({}, 0)});
    std::vector<float> seen;
    const auto look = [&](const SpatialIndex& index) { seen.push_back(index.nearest({}, infinity)->distance); };
    const auto look_and_move = [&](const SpatialIndex& index, Query<Transform> all) {
        look(index);
        all.each([](Transform& transform) { transform.position.x += 1; });
    };
    for (const Phase phase : {Phase::Input, Phase::Gameplay, Phase::Physics, Phase::Transform, Phase::Publish})
        schedule.add_system("look " + std::to_string(static_cast<int>(phase)), look_and_move).in(phase);
    world.edit<Transform>(world.entities()[0])->position.x = 10;
    ASSERT_TRUE(succeeds(schedule.tick(*workers)));
    look(world.resource<SpatialIndex>());
    EXPECT_THAT(seen, ElementsAre(10, 10, 12, 13, 14, 15));
}

TEST_F(Indexed, AReloadedMeshUpdatesItsBounds) {
    const testing::TemporaryFolder folder;
    const auto write_triangle = [&](float height) {
        const float corners[] = {0, 0, 0, 1, 0, 0, 0, height, 0};
        folder.write("m.bin", {reinterpret_cast<const char*>(corners), sizeof corners});
    };
    write_triangle(1);
    folder.write("m.gltf", R"({"asset":{"version":"2.0"},"buffers":[{"byteLength":36,"uri":"m.bin"}],
        "bufferViews":[{"buffer":0,"byteLength":36}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
        "accessors":[{"bufferView":0,"type":"VEC3","componentType":5126,"count":3}],"nodes":[{"mesh":0}]})");
    schedule.add_plugin(scene_plugin());
    auto& assets = world.resource<Assets>();
    ASSERT_TRUE(succeeds(assets.watch(true)));
    const auto mesh = assets.request<Mesh>(folder.path() / "m.gltf#mesh/0");
    const Entity entity = world.spawn(Transform{}, MeshInstance{mesh.handle()});
    const auto from_above = [&] {
        for (int round = 0; round < 6; ++round) {
            assets.wait_for_io();
            EXPECT_TRUE(succeeds(schedule.tick(*workers)));
        }
        return world.resource<SpatialIndex>().nearest({0, 10, 0}, infinity);
    };
    EXPECT_EQ(from_above(), (SpatialHit{entity, 9}));
    write_triangle(4);
    EXPECT_EQ(from_above(), (SpatialHit{entity, 6}));
}

TEST_F(Indexed, ASteadyTickAllocatesNothing) {
    RandomStream random(1);
    for (int count = 0; count < 500; ++count) world.spawn(Transform::at(any_vector(random, 50)), unit);
    std::vector<Entity> found;
    schedule.add_system("turn", [&](const SpatialIndex& index, Query<Transform> all) {
        index.overlap_box(cube({}, 100), found);
        all.each([](Transform& at) { at.position = {-at.position.z, at.position.y, at.position.x}; });
    });
    const auto run = [&] {
        for (int tick = 0; tick < 20; ++tick) ASSERT_TRUE(succeeds(schedule.tick(*workers)));
    };
    run();
    EXPECT_EQ(testing::count_allocations(run), 0);
    EXPECT_EQ(found.size(), 500);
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
        return world.state_hash();
    }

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
    const Result<Saved> save = encode_simulation(saved.schedule, "save.json", bytes);
    ASSERT_TRUE(succeeds(save));
    EXPECT_THAT(save->left_out, IsEmpty());
    const auto warnings = decode_simulation(loaded.schedule, "save.json", bytes);
    ASSERT_TRUE(succeeds(warnings));
    EXPECT_THAT(*warnings, IsEmpty());
    EXPECT_EQ(loaded.run(10), expected);

    Flock rolled(2);
    History history(rolled.schedule, 3);
    for (int tick = 0; tick < 20; ++tick) {
        ASSERT_TRUE(succeeds(history.tick(*rolled.workers)));
        ASSERT_TRUE(succeeds(history.check(3, *rolled.workers)));
    }
    EXPECT_EQ(rolled.world.state_hash(), expected);
}

} // namespace
} // namespace orrery
