#include "stage.h"

namespace orrery::testing {
namespace {

using ::testing::IsEmpty;

struct Hierarchy : ::testing::Test, Stage {};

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

} // namespace
} // namespace orrery::testing
