#include "stage.h"

#include <ranges>

namespace orrery::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Casts : ::testing::Test, Stage {};

TEST_F(Casts, FindTheNearestThatTheFilterAllows) {
    const Entity zone = world.spawn(Transform::at(2, 0, 0), Collider{}.as_trigger());
    const Entity far = world.spawn(Transform::at(9, 0, 0), Collider{}, Layers{2});
    const Entity close = world.spawn(Transform::at(5, 0, 0), Collider{});
    run();
    const auto ray = [&](const PhysicsFilter& filter) { return *queries().cast_ray({}, {7, 0, 0}, 20, filter); };
    EXPECT_EQ(ray({}).entity, close);
    EXPECT_NEAR(ray({}).distance, 4.5, 1e-5);
    EXPECT_TRUE(near(ray({}).normal, {-1, 0, 0}));
    EXPECT_EQ(ray({.layers = 2}).entity, far);
    EXPECT_EQ(ray({.ignore = close}).entity, far);
    EXPECT_EQ(ray({.triggers = true}).entity, zone);
    EXPECT_FALSE(queries().cast_ray({}, {1, 0, 0}, 4));
    const std::vector<PhysicsHit> all = queries().cast_ray_all({}, {1, 0, 0}, 20);
    ASSERT_EQ(all.size(), 2);
    EXPECT_EQ(all[0].entity, close);

    const PhysicsHit swept = *queries().cast_sphere({}, 1, {1, 0, 0}, 20);
    EXPECT_NEAR(swept.distance, 3.5, 1e-3);
    EXPECT_TRUE(near(swept.point, {4.5F, 0, 0}, 1e-3));
    EXPECT_TRUE(near(swept.normal, {-1, 0, 0}, 1e-3));
    EXPECT_EQ(queries().cast_shape(Collider{}, Transform::at(5, 0.2F, 0), {1, 0, 0}, 9)->distance, 0);
    EXPECT_THAT(queries().overlap_sphere({7, 0, 0}, 6), ElementsAre(far, close));
    EXPECT_THAT(queries().overlap_shape(Collider::capsule(0.1F, 8), {{2, 0, 0}, about_z(90)}, {.triggers = true}),
                ElementsAre(zone, close));

    EXPECT_FALSE(queries().cast_ray({nan, 0, 0}, {1, 0, 0}, 20));
    EXPECT_FALSE(queries().cast_ray({}, {}, 20));
    EXPECT_FALSE(queries().cast_sphere({}, 1, {1, nan, 0}, 20));
    EXPECT_THAT(queries().overlap_sphere({5, 0, 0}, nan), IsEmpty());
    EXPECT_TRUE(queries().cast_ray({}, {1, 0, 0}, std::numeric_limits<float>::infinity()));
}

TEST(ParallelCasts, TiesGoToTheLowestEntityWhateverCameFirst) {
    Stage stage(4);
    std::vector<Entity> twins(12);
    for (Entity& twin : twins) twin = stage.world.spawn(Transform{});
    for (const Entity twin : twins | std::views::reverse) stage.world.add(twin, Collider{}), stage.run();
    std::vector<Entity> seekers(256);
    stage.world.spawn_many(seekers, TriggerEntered{});
    const auto seek = [](Query<TriggerEntered> all, const PhysicsQueries& physics) {
        all.each([&](TriggerEntered& found) {
            found = {physics.cast_ray({0, 5, 0}, {0, -1, 0}, 9)->entity,
                     physics.cast_sphere({0, 5, 0}, 1, {0, -1, 0}, 9)->entity};
        });
    };
    stage.schedule.add_system("seek", seek).parallel(64);
    stage.run();
    for (const Entity seeker : seekers) {
        ASSERT_EQ(stage.world.get<TriggerEntered>(seeker)->target, twins[0]);
        ASSERT_EQ(stage.world.get<TriggerEntered>(seeker)->visitor, twins[0]);
    }
}

} // namespace
} // namespace orrery::testing
