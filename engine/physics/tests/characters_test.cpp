#include "stage.h"

namespace orrery::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;

struct Characters : ::testing::Test, Stage {};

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

} // namespace
} // namespace orrery::testing
