#include "stage.h"

#include <orrery/testing/allocations.h>
#include <orrery/testing/files.h>
#include <orrery/world/watch.h>

namespace orrery::testing {
namespace {

using ::testing::Contains;
using ::testing::IsEmpty;

struct Bodies : ::testing::Test, Stage {};

TEST_F(Bodies, EveryShapeComesToRestOnTriangles) {
    const Handle<Mesh> cube = assets().add("cube", cube_mesh(0.5F));
    world.spawn(Transform{.position = {0, -0.5F, 0}, .scale = {50, 1, -50}}, Collider::triangles(cube));
    std::vector<Entity> fallen;
    for (const Collider& shape :
         {Collider{}, Collider::sphere(0.5F), Collider::capsule(0.5F, 1), Collider::convex(cube)})
        fallen.push_back(
            world.spawn(Transform::at(3.0F * static_cast<float>(fallen.size()), 2, 1), shape, RigidBody{}));
    run(150);
    for (const Entity entity : fallen) {
        EXPECT_NEAR(position(entity).y, 0.5, 0.03);
        EXPECT_FALSE(queries().awake(entity));
        EXPECT_EQ(body(entity).velocity, glm::vec3(0));
    }
    EXPECT_THAT(alerts(), IsEmpty());
}

TEST_F(Bodies, PushesActOnceAndByMass) {
    const Entity box = crate({}, floating);
    world.edit<RigidBody>(box)->mass = 4;
    world.edit<RigidBody>(box)->impulse = {8, 0, 0};
    world.edit<RigidBody>(box)->force = {0, 240, 0};
    run(10);
    EXPECT_TRUE(near(body(box).velocity, {2, 1, 0}));
    EXPECT_EQ(body(box).impulse + body(box).force, glm::vec3(0));
    world.edit<RigidBody>(box)->velocity = {};
    world.edit<RigidBody>(box)->add_impulse({0, 4, 0}, {0.5F, 0, 0});
    run();
    EXPECT_TRUE(near(body(box).velocity, {0, 1, 0}));
    EXPECT_TRUE(near(body(box).angular_velocity, {0, 0, 3}, 1e-3));
}

TEST_F(Bodies, DampingGravityAndLocksHold) {
    const Entity damped = crate({0, 0, 0}, {.linear_damping = 5, .gravity_factor = 0, .velocity = {0, 0, 1}});
    const Entity light = crate({5, 0, 0}, {.linear_damping = 0, .gravity_factor = 0.5F});
    const Entity railed =
        crate({10, 0, 0},
              {.locked = RigidBody::move_y | RigidBody::turn_z, .impulse = {1, 1, 0}, .angular_impulse = {0, 0, 1}});
    const Entity frozen = crate({20, 0, 0}, {.locked = 63, .impulse = {1, 1, 0}});
    run(60);
    EXPECT_LT(body(damped).velocity.z, 0.01);
    EXPECT_NEAR(body(light).velocity.y, -9.81 / 2, 1e-3);
    EXPECT_GT(position(railed).x, 10.9);
    EXPECT_EQ(position(railed).y, 0);
    EXPECT_EQ(body(railed).angular_velocity.z, 0);
    EXPECT_EQ(position(frozen), glm::vec3(20, 0, 0));
}

TEST_F(Bodies, FrictionAndBounceAreThoseOfTheColliderThatTouches) {
    const Entity ground = world.spawn(Transform{}, RigidBody{.kind = BodyKind::Static});
    world.spawn_child(ground, Transform::at(0, -0.5F, 0), Collider{.size = {50, 1, 4}, .friction = 0});
    world.spawn_child(ground, Transform::at(0, -0.5F, 5), Collider{.size = {50, 1, 4}, .friction = 2});
    world.spawn_child(ground, Transform::at(0, -0.5F, 10), Collider{.size = {50, 1, 4}, .restitution = 0.9F});
    const Entity on_ice = crate({0, 0.5F, 0}, {.velocity = {2, 0, 0}});
    const Entity on_rubber = crate({0, 0.5F, 5}, {.velocity = {2, 0, 0}});
    const Entity bouncing = crate({0, 1, 10}, {.velocity = {0, -10, 0}});
    run(30);
    EXPECT_GT(body(on_ice).velocity.x, 1.9);
    EXPECT_LT(body(on_rubber).velocity.x, 0.1);
    EXPECT_GT(position(bouncing).y, 2);
}

TEST_F(Bodies, OnlyAContinuousBulletStopsAtAThinWall) {
    world.spawn(Transform::at(10, 0, 0), Collider::box({0.05F, 20, 20}));
    const auto shoot = [&](float z, bool continuous) {
        return world.spawn(Transform::at(0, 0, z), Collider::sphere(0.1F),
                           RigidBody{.continuous = continuous, .velocity = {250, 0, 0}});
    };
    const Entity swept = shoot(0, true);
    const Entity plain = shoot(3, false);
    run(6);
    EXPECT_LT(position(swept).x, 10);
    EXPECT_GT(position(plain).x, 11);
}

TEST_F(Bodies, ContinuousOnesSlideFreelyFlyInFileAndMeetHeadOn) {
    world.spawn(Transform::at(0, -0.5F, 0), Collider{.size = {500, 1, 500}, .friction = 0});
    const auto shoot = [&](glm::vec3 from, float speed) {
        return crate(from, {.linear_damping = 0, .continuous = true, .velocity = {speed, 0, 0}});
    };
    const Entity slider = shoot({0, 0.5F, 0}, 120);
    const Entity leader = shoot({1.5F, 9, 5}, 120);
    shoot({0, 9, 5}, 120);
    const Entity left = shoot({-10.9F, 9, 10}, 240);
    const Entity right = shoot({10.9F, 9, 10}, -240);
    EXPECT_THAT(run(10), Contains(line("began", left, right)));
    EXPECT_NEAR(position(slider).x, 20, 0.01);
    EXPECT_NEAR(position(leader).x, 21.5, 0.01);
    EXPECT_LT(position(left).x, position(right).x);
}

TEST_F(Bodies, SettingsWakeThemAndLayersLetThemThrough) {
    floor();
    const Entity solid = crate({0, 0.5F, 0});
    const Entity ghost = crate({3, 0.5F, 0});
    const Entity both = crate({6, 0.5F, 0});
    world.add(ghost, Layers{1U << 31});
    world.add(both, Layers{1U << 31 | 2});
    run(60);
    world.resource<PhysicsSettings>().set_collides(31, 0, false);
    world.resource<PhysicsSettings>().sub_steps = 3;
    run(60);
    EXPECT_LT(position(ghost).y, -3);
    EXPECT_GT(position(both).y, 0.4);
    world.resource<PhysicsSettings>().gravity = {0, 5, 0};
    run(60);
    EXPECT_GT(position(solid).y, 2);
}

TEST_F(Bodies, AWrittenTransformIsATeleportThatKeepsTheVelocity) {
    const Entity box = crate({}, floating);
    world.spawn(Transform::at(50, 0, 0), Collider{});
    world.edit<RigidBody>(box)->velocity = {0, 0, 6};
    run();
    world.edit<Transform>(box)->position = {100, 0, 0};
    EXPECT_THAT(run(), IsEmpty());
    EXPECT_TRUE(near(position(box), {100, 0, 0.1F}));
}

TEST_F(Bodies, SleepersStayCleanAndWakeWhenTheirSupportGoes) {
    const Entity ground = floor();
    const Entity box = crate({0, 0.5F, 0});
    const Entity platform = crate({5, 3, 0}, kinematic);
    walker({9, 0, 0});
    run(90);
    Watch<Changed<Transform>> moved(world);
    Watch<Changed<RigidBody>> written(world);
    Watch<Changed<CharacterController>> walked(world);
    (void)moved.poll(), (void)written.poll(), (void)walked.poll();
    run(5);
    EXPECT_EQ(moved.poll().count() + written.poll().count() + walked.poll().count(), 0);
    world.query<Transform, RigidBody, Collider>().each([](Transform&, RigidBody&, Collider&) {});
    run();
    EXPECT_FALSE(queries().awake(box));
    EXPECT_FALSE(queries().awake(platform));
    world.edit<Transform>(ground)->position.y -= 2;
    run(90);
    EXPECT_NEAR(position(box).y, -1.5, 0.03);
    world.destroy(ground);
    run(60);
    EXPECT_LT(position(box).y, -5);
}

TEST_F(Bodies, AKinematicOneCarriesAndStopsAndCanBeTeleported) {
    const Entity platform = world.spawn(Transform::at(0, -0.5F, 0), Collider::box({8, 1, 8}), kinematic);
    const Entity box = crate({0, 0.5F, 0});
    run(60);
    for (int tick = 0; tick < 120; ++tick) world.edit<Transform>(platform)->position.x += 1.0F / 60, run();
    EXPECT_NEAR(body(platform).velocity.x, 1, 1e-3);
    EXPECT_NEAR(position(box).x, 1.9, 0.1);
    run(60);
    EXPECT_EQ(body(platform).velocity, glm::vec3(0));
    world.edit<Transform>(platform)->position.x += 40;
    schedule.events().send(Teleported{platform});
    run();
    EXPECT_EQ(below(42).entity, platform);
    EXPECT_NEAR(body(box).velocity.x, 0, 1e-3);
}

TEST_F(Bodies, FollowTheLifeOfTheirEntities) {
    const Entity first = crate({}, floating);
    run();
    world.set_active(first, false);
    EXPECT_FALSE(below(0).entity);
    run();
    EXPECT_EQ(queries().body_count(), 0);
    world.set_active(first, true);
    run();
    EXPECT_EQ(below(0).entity, first);

    world.destroy(first);
    const Entity second = crate({5, 0, 0}, floating);
    ASSERT_EQ(second.index(), first.index());
    run();
    EXPECT_FALSE(below(0).entity);
    EXPECT_EQ(below(5).entity, second);

    const SceneId scene = world.create_scene("cellar");
    ASSERT_TRUE(succeeds(world.move_to_scene(second, scene)));
    ASSERT_TRUE(succeeds(world.unload_scene(scene)));
    run();
    EXPECT_EQ(queries().body_count(), 0);
}

TEST_F(Bodies, FollowEditsOfTheirComponents) {
    const Entity box = crate({}, {.linear_damping = 0, .gravity_factor = 0, .velocity = {0, 0, 0.06F}});
    run();
    world.edit<Collider>(box)->size.y = 4;
    run();
    EXPECT_NEAR(below(0).point.y, 2, 1e-4);
    EXPECT_EQ(body(box).velocity.z, 0.06F);
    world.remove<RigidBody>(box);
    const glm::vec3 stopped = position(box);
    run(5);
    EXPECT_EQ(position(box), stopped);
    EXPECT_EQ(below(0).entity, box);
    world.remove<Collider>(box);
    run();
    EXPECT_EQ(queries().body_count(), 0);
}

TEST_F(Bodies, WaitForTheirMeshAndFollowItsReloads) {
    const TemporaryFolder folder;
    assets().set_loader<Mesh>([](LoadContext&) { return Result<Mesh>(cube_mesh(1)); });
    assets().set_arrival(Arrival::after(5));
    const AssetHold<Mesh> mesh = assets().request<Mesh>(folder.write("cube.mesh", ""));
    const Entity rock = world.spawn(Transform{}, Collider::convex(mesh.handle()), RigidBody{});
    run(3);
    EXPECT_EQ(position(rock).y, 0);
    EXPECT_FALSE(below(0).entity);
    run(3);
    EXPECT_EQ(below(0).entity, rock);
    EXPECT_THAT(alerts(), IsEmpty());

    world.spawn(Transform::at(20, 0, 0), Collider::triangles(assets().add("hill", cube_mesh(1))));
    run();
    const Handle<Mesh> hill = assets().add("hill", cube_mesh(3));
    run();
    EXPECT_NEAR(below(20).point.y, 3, 1e-3);
    assets().remove(hill);
    run();
    EXPECT_FALSE(below(20).entity);
}

TEST_F(Bodies, ASteadyTickAllocatesNothing) {
    schedule.remove_system("listen");
    floor();
    crate({0, 0.5F, 0}, {.may_sleep = false});
    walker({3, 0, 0}, {1, 0, 0});
    world.spawn(Transform{}, Collider::sphere(50).as_trigger());
    run(30);
    EXPECT_EQ(count_allocations([&] { run(10); }), 0);
}

} // namespace
} // namespace orrery::testing
