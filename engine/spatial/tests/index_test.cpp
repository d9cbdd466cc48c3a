#include <orrery/platform/worker_pool.h>
#include <orrery/scene/model.h>
#include <orrery/scene/origin.h>
#include <orrery/spatial/spatial.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/brute_force.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

namespace orrery {
namespace {

using namespace fixtures;
using ::testing::ElementsAre, ::testing::IsEmpty;
using testing::succeeds;

constexpr Bounds unit{{{-1, -1, -1}, {1, 1, 1}}};

std::vector<Entity> around(const SpatialIndex& index, glm::vec3 point, float radius = 0) {
    std::vector<Entity> found;
    index.overlap_sphere(point, radius, found);
    return found;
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

TEST_F(Indexed, HasFollowedAShiftOfTheOriginWhenItsHandlersRun) {
    const Entity child = world.spawn_child(world.spawn(Transform::at(10, 0, 0)), Transform::at(2, 0, 0), unit);
    ASSERT_TRUE(succeeds(schedule.tick(*workers)));
    const SpatialIndex& index = world.resource<SpatialIndex>();
    std::vector<Entity> found;
    schedule.events().on<OriginShifted>(
        [&](const OriginShifted& shift) { found = around(index, shift.shifted({12, 0, 0})); });
    ASSERT_TRUE(succeeds(shift_origin(world, schedule.events(), {1024, 0, 0})));
    EXPECT_THAT(found, ElementsAre(child));
    EXPECT_THAT(around(index, {12, 0, 0}), IsEmpty());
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

} // namespace
} // namespace orrery
