#include "stage.h"

#include <orrery/testing/allocations.h>
#include <orrery/testing/files.h>
#include <orrery/world/watch.h>

#include <ranges>

namespace orrery::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr RigidBody floating{.linear_damping = 0, .angular_damping = 0, .gravity_factor = 0};
constexpr RigidBody kinematic{.kind = BodyKind::Kinematic};

struct Bodies : ::testing::Test, Stage {};
using Hierarchy = Bodies;
using Touching = Bodies;
using Characters = Bodies;
using Casts = Bodies;
using BadValues = Bodies;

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

TEST_F(Hierarchy, AColliderGoesWithItsParentAndToAnother) {
    const Entity parent = world.spawn(Transform::at(10, 0, 0));
    const Entity child = world.spawn_child(parent, Transform::at(2, 0, 0), Collider{});
    run();
    EXPECT_EQ(below(12).entity, child);
    world.edit<Transform>(parent)->position.x = 20;
    run();
    EXPECT_FALSE(below(12).entity);
    EXPECT_EQ(below(22).entity, child);
    ASSERT_TRUE(succeeds(world.set_parent(child, world.spawn(Transform::at(5, 0, 0)))));
    run();
    EXPECT_EQ(below(7).entity, child);
}

TEST_F(Hierarchy, CollidersBelowABodyAreItsPartsForAsLongAsTheyAreThere) {
    const Entity root = world.spawn(Transform{}, Collider{});
    const Entity middle = world.spawn_child(root, Transform::at(2, 0, 0));
    const Entity arm = world.spawn_child(middle, Transform::at(1, 0, 0), Collider{});
    const auto owner_of_arm = [&] { return run(), below(3).entity; };
    EXPECT_EQ(owner_of_arm(), arm);
    world.add(root, floating);
    EXPECT_EQ(owner_of_arm(), root);
    EXPECT_EQ(below(3).collider, arm);
    EXPECT_EQ(queries().body_count(), 1);
    world.add(middle, kinematic);
    EXPECT_EQ(owner_of_arm(), middle);
    world.remove<RigidBody>(middle);
    EXPECT_EQ(owner_of_arm(), root);
    world.set_active(middle, false);
    EXPECT_FALSE(owner_of_arm());
    world.set_active(middle, true);
    EXPECT_EQ(owner_of_arm(), root);
    ASSERT_TRUE(succeeds(world.set_parent(middle, {}, KeepTransform::World)));
    EXPECT_EQ(owner_of_arm(), arm);
    ASSERT_TRUE(succeeds(world.set_parent(middle, root, KeepTransform::World)));
    EXPECT_EQ(owner_of_arm(), root);
    world.destroy(arm);
    EXPECT_FALSE(owner_of_arm());
    EXPECT_EQ(below(0).entity, root);
}

TEST_F(Hierarchy, ScaleStretchesMirrorsAndRemovesShapes) {
    const Entity box = world.spawn(Transform{.scale = {-4, 2, 1}}, Collider{.offset = {1, 0, 0}});
    world.spawn(Transform{.position = {20, 0, 0}, .scale = {1, -1, 3}}, Collider::sphere(1));
    world.spawn(Transform{.position = {30, 0, 0}, .scale = {1, 3, 1}}, Collider::capsule(0.5F, 2));
    run();
    EXPECT_NEAR(below(-5.9F).point.y, 1, 1e-4);
    EXPECT_FALSE(below(-1.9F).entity);
    EXPECT_NEAR(below(20).point.y, 3, 1e-3);
    EXPECT_NEAR(below(30).point.y, 3, 1e-3);
    world.edit<Transform>(box)->scale = {};
    world.spawn_child(box, Collider{}, RigidBody{});
    run();
    EXPECT_EQ(queries().body_count(), 2);
    EXPECT_THAT(alerts(), IsEmpty());
}

TEST_F(Hierarchy, ABodyUnderAnyParentMovesAsARootWould) {
    floor();
    for (const glm::vec3 scale : {glm::vec3(2), glm::vec3(-1, 1, 1), glm::vec3(1, -1, 1)}) {
        const RigidBody thrown{.velocity = {1, 0, 0}, .angular_velocity = {1, 2, 3}};
        const Entity root = crate({0, 3, -5}, thrown);
        const Entity child = crate({0, 3, 5}, thrown);
        const Entity parent = world.spawn(Transform{{7, 1, 2}, about_z(30), scale});
        ASSERT_TRUE(succeeds(world.set_parent(child, parent, KeepTransform::World)));
        run(20);
        EXPECT_TRUE(near(position(child), position(root) + glm::vec3(0, 0, 10), 1e-4));
        EXPECT_TRUE(
            near(world.get<WorldTransform>(child)->column(1), world.get<WorldTransform>(root)->column(1), 1e-3));
        run(300);
        EXPECT_FALSE(queries().awake(child));
        const glm::vec3 before = position(child);
        world.edit<Transform>(parent)->position.x += 10;
        run();
        EXPECT_EQ(below(before.x + 10, before.z).entity, child);
        world.destroy(root), world.destroy(parent);
    }
}

TEST_F(Hierarchy, ASleepingChildStaysWhilePhysicsMovesItsParent) {
    floor();
    const Entity parent = crate({0, 5, 0}, {.linear_damping = 0, .gravity_factor = 0, .velocity = {1, 0, 0}});
    const Entity child = world.spawn_child(parent, Transform::at(0, -4.5F, 0), Collider{}, RigidBody{});
    run(120);
    EXPECT_NEAR(position(parent).x, 2, 1e-3);
    EXPECT_NEAR(position(child).x, 0, 1e-3);
    EXPECT_FALSE(queries().awake(child));
}

TEST_F(Touching, BeginsOnceLastsThroughSleepAndEndsWithTheBody) {
    const Entity ground = floor();
    const Entity box = crate({0, 1, 0});
    EXPECT_THAT(run(120), ElementsAre(line("began", ground, box), line("began", box, ground)));
    EXPECT_FALSE(queries().awake(box));
    EXPECT_TRUE(near(contacts[1].normal, {0, 1, 0}, 1e-3));
    EXPECT_NEAR(contacts[1].speed, 3.1, 0.3);
    EXPECT_NEAR(contacts[1].point.y, 0, 0.1);
    world.edit<RigidBody>(box)->impulse = {0.1F, 0, 0};
    world.edit<Collider>(ground)->friction = 1;
    EXPECT_THAT(run(120), IsEmpty());
    world.edit<RigidBody>(box)->impulse = {0, 5, 0};
    EXPECT_THAT(run(5), ElementsAre(line("ended", ground, box), line("ended", box, ground)));
    run(180);
    world.destroy(box);
    EXPECT_THAT(run(), ElementsAre(line("ended", ground, box), line("ended", box, ground)));
    for (const ChannelReport& channel : schedule.events().report()) {
        if (channel.name.find("Contact") != std::string::npos)
            EXPECT_EQ(channel.options.priority, ChannelPriority::Physics);
    }
}

TEST_F(Touching, ATriggerSeesBodiesAndCharactersAwakeOrAsleepAndStopsNone) {
    floor();
    const Entity zone = world.spawn(Transform{}, Collider::box({4, 4, 4}).as_trigger());
    const Entity box = crate({0, 3, 1.2F});
    const Entity hero = walker({-4, 0, -1}, {2, 0, 0});
    const auto of_triggers = [&](int ticks) {
        Log events = run(ticks);
        std::erase_if(events, [](const std::string& event) { return event[0] == 'b' || event.starts_with("ended"); });
        return events;
    };
    EXPECT_THAT(of_triggers(240),
                ElementsAre(line("entered", zone, box), line("entered", zone, hero), line("exited", zone, hero)));
    EXPECT_FALSE(queries().awake(box));
    world.edit<Transform>(zone)->position.y = 20;
    EXPECT_THAT(of_triggers(1), ElementsAre(line("exited", zone, box)));
    world.edit<Transform>(zone)->position.y = 0;
    EXPECT_THAT(of_triggers(1), ElementsAre(line("entered", zone, box)));
    world.add(zone, Layers{0});
    EXPECT_THAT(of_triggers(1), ElementsAre(line("exited", zone, box)));
    world.remove<Layers>(zone);
    of_triggers(1);
    world.destroy(zone);
    EXPECT_THAT(of_triggers(1), ElementsAre(line("exited", zone, box)));
    EXPECT_FALSE(queries().awake(box));
}

TEST_F(Touching, ATriggerRidesOnItsBodyWithinTheTickAndIgnoresIt) {
    const Entity shot = crate({}, {.linear_damping = 0, .gravity_factor = 0, .velocity = {60, 0, 0}});
    const Entity aura = world.spawn_child(shot, Collider::sphere(2).as_trigger());
    const Entity target = crate({3, 1.5F, 0}, kinematic);
    EXPECT_THAT(run(), ElementsAre(line("entered", aura, target)));
}

TEST_F(Characters, JumpInTheTickThatAsksAndLand) {
    const Entity ground = floor();
    const Entity hero = walker({0, 0.5F, 0});
    run(40);
    EXPECT_TRUE(character(hero).grounded);
    EXPECT_EQ(character(hero).ground, ground);
    EXPECT_NEAR(position(hero).y, 0, 2e-3);
    schedule.add_system("jump", [](Query<CharacterController> all, const Time& time) {
        if (time.tick == 41) all.each([](CharacterController& one) { one.jump_speed = 5; });
    });
    run();
    EXPECT_GT(position(hero).y, 0.07);
    EXPECT_FALSE(character(hero).grounded);
    EXPECT_NEAR(character(hero).velocity.y, 5, 0.1);
    EXPECT_EQ(character(hero).jump_speed, 0);
    run(30);
    EXPECT_NEAR(position(hero).y, 25 / (2 * 9.81), 0.01);
    EXPECT_THAT(run(40), ElementsAre(line("began", ground, hero), line("began", hero, ground)));
    EXPECT_EQ(character(hero).vertical_speed, 0);

    world.spawn(Transform::at(0, 2.5F, 0), Collider{});
    world.edit<CharacterController>(hero)->jump_speed = 10;
    run(20);
    EXPECT_TRUE(character(hero).grounded);
}

TEST_F(Characters, ReportTheVelocityThatTheyReallyHad) {
    floor();
    const Entity wall = world.spawn(Transform::at(3, 0, 0), Collider::box({1, 10, 100}));
    const Entity hero = walker({}, {3, 0, 1});
    run(10);
    EXPECT_TRUE(near(character(hero).velocity, {3, 0, 1}, 1e-3));
    EXPECT_THAT(run(90), ElementsAre(line("began", wall, hero), line("began", hero, wall)));
    EXPECT_TRUE(near(character(hero).velocity, {0, 0, 1}, 1e-2));
    EXPECT_NEAR(position(hero).x, 2.5 - 0.35, 5e-3);
    world.edit<Transform>(hero)->position = {20, 5, 0};
    run();
    EXPECT_FALSE(character(hero).grounded);
    EXPECT_LT(glm::length(character(hero).velocity), 4);
    EXPECT_EQ(below(20).entity, hero);
}

TEST_F(Characters, ClimbLowStepsAndGentleSlopesOnly) {
    floor();
    const auto facing = [&](float z, Transform obstacle, glm::vec3 size) {
        obstacle.position.z = z;
        world.spawn(obstacle, Collider::box(size));
        return walker({0, 0, z}, {2, 0, 0});
    };
    const Entity low = facing(0, Transform::at(6, 0, 0), {10, 0.6F, 2});
    const Entity high = facing(5, Transform::at(6, 0, 0), {10, 1.2F, 2});
    const Entity gentle = facing(10, {{2, 0, 0}, about_z(30)}, {20, 0.1F, 2});
    const Entity steep = facing(15, {{2, 0, 0}, about_z(65)}, {20, 0.1F, 2});
    run(180);
    EXPECT_NEAR(position(low).y, 0.3, 0.01);
    EXPECT_LT(position(high).x, 1);
    EXPECT_GT(position(gentle).y, 1.5);
    EXPECT_LT(position(steep).y, 0.4);

    world.edit<CharacterController>(gentle)->desired_velocity = {};
    run();
    const glm::vec3 resting = position(gentle);
    run(30);
    EXPECT_TRUE(near(position(gentle), resting, 1e-4));
    world.edit<CharacterController>(gentle)->desired_velocity = {-4, 0, 0};
    for (int tick = 0; tick < 60; ++tick) {
        run();
        ASSERT_TRUE(character(gentle).grounded) << tick;
    }
    world.edit<Transform>(steep)->position = {4, 5.5F, 15};
    run(30);
    EXPECT_FALSE(character(steep).grounded);
    run(120);
    EXPECT_LT(position(steep).y, 0.4);
}

TEST_F(Characters, ClimbStairsAtAnyPaceWithoutLeavingTheGround) {
    floor();
    std::vector<Entity> climbers;
    for (const float rise : {0.1F, 0.2F, 0.33F}) {
        for (const float speed : {0.7F, 3.0F, 7.0F}) {
            const float z = 3 * static_cast<float>(climbers.size());
            for (const float stair : {1.0F, 2.0F, 3.0F})
                world.spawn(Transform::at(30 + stair / 2, 0, z), Collider::box({60, 2 * rise * stair, 2}));
            climbers.push_back(walker({-0.2F, 0, z}, {speed, 0, speed / 50}));
        }
    }
    for (int tick = 0; tick < 300; ++tick) {
        run();
        for (const Entity climber : climbers)
            ASSERT_TRUE(character(climber).grounded)
                << "at x " << position(climber).x << ", y " << position(climber).y << ", z " << position(climber).z;
    }
    for (const Entity climber : climbers) EXPECT_GT(position(climber).x, 2);
}

TEST_F(Characters, RideAPlatformExactlyAndKeepItsSpeedInAJump) {
    const Entity platform = world.spawn(Transform{}, Collider{.size = {8, 1, 8}, .offset = {0, -0.5F, 0}}, kinematic);
    const Entity hero = walker({2, 0, 0});
    run(5);
    for (int tick = 1; tick <= 240; ++tick) {
        const float time = static_cast<float>(tick) / 60;
        const Transform now{{3 * std::sin(time), 2 * std::sin(3 * time), 0}, glm::angleAxis(time, glm::vec3(0, 1, 0))};
        world.add(platform, now);
        run();
        ASSERT_TRUE(near(position(hero), now.matrix().transform_point({2, 0, 0}), 3e-3)) << tick;
        ASSERT_EQ(character(hero).ground, platform);
        ASSERT_LT(glm::length(character(hero).velocity), 0.05);
    }
    const glm::vec3 spot = position(hero) - position(platform);
    for (int tick = 0; tick < 80; ++tick) {
        world.edit<Transform>(platform)->position.z += 0.05F;
        if (tick == 3) world.edit<CharacterController>(hero)->jump_speed = 4;
        run();
    }
    EXPECT_TRUE(near(position(hero) - position(platform), spot, 1e-2));
}

TEST_F(Characters, PushLightBodiesAndNotHeavyOnesOrEachOther) {
    floor();
    const Entity light = crate({2, 0.5F, 0}, {.mass = 10});
    const Entity heavy = crate({2, 0.5F, 5}, {.mass = 5000});
    const Entity still = walker({2, 0, 10});
    run(60);
    walker({0, 0, 0}, {2, 0, 0});
    walker({0, 0, 5}, {2, 0, 0});
    const Entity third = walker({0, 0, 10}, {2, 0, 0});
    EXPECT_THAT(run(150), Contains(line("began", still, third)).Times(1));
    EXPECT_GT(position(light).x, 4);
    EXPECT_NEAR(position(heavy).x, 2, 0.05);
    EXPECT_NEAR(position(third).x, 1.3, 0.03);
    EXPECT_NEAR(position(still).x, 2, 0.03);
}

TEST_F(Characters, AreShovedByAKinematicWallButNotByWhatTheyHold) {
    floor();
    const Entity hero = walker({});
    world.spawn_child(hero, Transform::at(0.3F, 1, 0), Collider::sphere(0.2F), kinematic);
    const Entity wall = world.spawn(Transform::at(0, 1, -2), Collider::box({4, 2, 1}), kinematic);
    for (int tick = 0; tick < 100; ++tick) world.edit<Transform>(wall)->position.z += 0.05F, run();
    EXPECT_TRUE(near(position(hero), {0, 0, 3.85F}, 1e-2));
}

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

TEST_F(BadValues, RaiseOneAlertThatNamesTheEntity) {
    floor();
    const Handle<Mesh> cube = assets().add("cube", cube_mesh(1));
    const auto mesh_of = [&](const char* name, SharedArray<glm::vec3> points) {
        return assets().add(name, Mesh{.primitives = {{.positions = std::move(points)}}});
    };
    const auto refuses = [&](const char* cause, const Transform& at, const Collider& collider, const RigidBody& rigid) {
        const Entity entity = world.spawn(Name{"Odd"}, at, collider, rigid);
        run(2);
        world.edit<Collider>(entity)->friction = collider.friction;
        run();
        EXPECT_THAT(alerts(), ElementsAre(AllOf(HasSubstr(to_string(entity) + " \"Odd\""), HasSubstr(cause))));
        world.destroy(entity);
    };
    refuses("position", Transform::at(nan, 0, 0), {}, {});
    refuses("rotation", {.rotation = glm::quat::wxyz(0, 0, 0, 0)}, {}, {});
    refuses("as scaled", {.scale = glm::vec3(1e6F)}, {}, {});
    refuses("size", {}, Collider::box({1, 0, 1}), {});
    refuses("radius", {}, Collider::sphere(-1), {});
    refuses("height", {}, Collider::capsule(1, 1), {});
    refuses("friction", {}, {.friction = nan}, {});
    refuses("no mesh", {}, Collider::convex({}), {});
    refuses("flat", {}, Collider::convex(mesh_of("flat", {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}})), {});
    refuses("flat", {}, Collider::convex(mesh_of("empty", {})), {});
    refuses("within", {}, Collider::convex(mesh_of("wild", {{nan, 0, 0}})), {});
    refuses("no triangle", {}, Collider::triangles(mesh_of("line", {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}})), kinematic);
    refuses("dynamic body", {}, Collider::triangles(cube), {});
    refuses("trigger", {}, Collider::triangles(cube).as_trigger(), {});
    refuses("mass", {}, {}, {.mass = 0});
    refuses("velocities", {}, {}, {.velocity = {nan, 0, 0}});
    refuses("impulses", {}, {}, {.torque = {0, 1e30F, 0}});

    world.spawn(Collider{});
    const Entity hero = walker({}, {nan, 0, 0});
    world.spawn(Transform{}, CharacterController{.radius = 0});
    world.resource<PhysicsSettings>().gravity.y = nan;
    run(3);
    EXPECT_THAT(alerts(), ElementsAre(HasSubstr("PhysicsSettings"), HasSubstr(""), HasSubstr(""), HasSubstr("speeds")));
    EXPECT_TRUE(character(hero).grounded);
}

TEST_F(BadValues, AThousandAreFewAlertsAndMendingOneBringsItBack) {
    std::vector<Entity> broken(2000);
    world.spawn_many(broken, Transform{}, Collider::sphere(0));
    run();
    EXPECT_THAT(alerts(), Contains(HasSubstr("1996 more")));
    world.edit<Collider>(broken[7])->radius = 1;
    run();
    EXPECT_EQ(below(0).entity, broken[7]);
}

TEST(Limits, PassingOneFailsTheTickAndNamesIt) {
    const auto failure = [](const PhysicsOptions& options) {
        Stage stage(2, options);
        for (int index = 0; index < 100; ++index) stage.crate({0.005F * static_cast<float>(index), 0, 0});
        return stage.schedule.tick(*stage.workers).error().message;
    };
    EXPECT_THAT(failure({.max_bodies = 20}), HasSubstr("max_bodies from 20"));
    EXPECT_THAT(failure({128, 8, 8}), HasSubstr("max_pairs from 8"));
    EXPECT_THAT(failure({.max_bodies = 128, .max_contacts = 50}), HasSubstr("max_contacts from 50"));
    EXPECT_THAT(failure({1, 1, 1}), HasSubstr("max_bodies from 1"));
}

TEST(Limits, EveryBodyCanBeReplacedOnEveryTickAtTheLimit) {
    Stage stage(1, {.max_bodies = 600});
    std::vector<Entity> all(600);
    for (int round = 0; round < 12; ++round) {
        stage.world.destroy(all);
        for (std::size_t index = 0; index < all.size(); ++index)
            all[index] = stage.world.spawn(Transform::at(2.0F * static_cast<float>(index), 0, 0), Collider{});
        stage.run();
        EXPECT_EQ(stage.below(20).entity, all[10]);
    }
}

} // namespace
} // namespace orrery::testing
