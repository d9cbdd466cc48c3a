#include "fixtures.h"

#include <orrery/platform/worker_pool.h>
#include <orrery/testing/geometry.h>
#include <orrery/world/detail/state_parts.h>

namespace orrery::fixtures {
namespace {

using testing::near;

constexpr Bounds unit_box{{glm::vec3(-1), glm::vec3(1)}};

class HierarchyTest : public ::testing::Test {
public:
    float world_x(Entity entity) {
        world.propagate();
        return world.get<WorldTransform>(entity)->position().x;
    }
    float local_x(Entity entity) const { return world.get<Transform>(entity)->position.x; }

    World world;
    Entity parent = world.spawn(Transform::at(10, 0, 0), Name{"parent"});
    Entity child = world.spawn_child(parent, Transform::at(2, 0, 0), unit_box, Name{"child"});
    Entity other = world.spawn(Transform::at(5, 0, 0));
};

TEST_F(HierarchyTest, AChildAndItsBoundsFollowTheParent) {
    EXPECT_EQ(world_x(child), 12);
    EXPECT_EQ(*world.get<WorldBounds>(child), (Box{{11, -1, -1}, {13, 1, 1}}));
    world.edit<Transform>(parent)->position.x = 20;
    EXPECT_EQ(world_x(child), 22);
    EXPECT_EQ(*world.get<WorldBounds>(child), (Box{{21, -1, -1}, {23, 1, 1}}));
}

TEST_F(HierarchyTest, ANewEntityIsNeverSeenAtTheOrigin) {
    EXPECT_EQ(world.get<WorldTransform>(child)->position().x, 12);
    EXPECT_EQ(world.get<WorldBounds>(child)->min.x, 11);
}

TEST_F(HierarchyTest, KeepingWorldWorksBeforeAnyPropagation) {
    ASSERT_TRUE(world.set_parent(child, other, KeepTransform::World));
    EXPECT_EQ(local_x(child), 7);
    EXPECT_EQ(world_x(child), 12);
}

TEST_F(HierarchyTest, KeepingWorldUsesWritesThatHaveNotBeenPropagated) {
    world.propagate();
    world.edit<Transform>(parent)->position.x = 20;
    ASSERT_TRUE(world.set_parent(child, other, KeepTransform::World));
    EXPECT_EQ(local_x(child), 17);
}

TEST_F(HierarchyTest, KeepingLocalMovesTheChild) {
    ASSERT_TRUE(world.set_parent(child, other, KeepTransform::Local));
    EXPECT_EQ(local_x(child), 2);
    EXPECT_EQ(world_x(child), 7);
}

TEST_F(HierarchyTest, DetachingAloneIsNoticed) {
    world.propagate();
    ASSERT_TRUE(world.set_parent(child, {}));
    EXPECT_EQ(world_x(child), 2);
}

TEST_F(HierarchyTest, DetachingCanKeepWorld) {
    ASSERT_TRUE(world.set_parent(child, {}, KeepTransform::World));
    EXPECT_EQ(world_x(child), 12);
}

TEST_F(HierarchyTest, DetachingAndAttachingAgainChangesNothing) {
    world.propagate();
    ASSERT_TRUE(world.set_parent(child, {}));
    ASSERT_TRUE(world.set_parent(child, parent));
    EXPECT_EQ(world_x(child), 12);
}

TEST_F(HierarchyTest, CyclesAreRefusedByNameAndChangeNothing) {
    const Entity grandchild = world.spawn_child(child, Name{"grandchild"});
    const std::uint64_t before = detail::hash_world(world);
    EXPECT_THAT(world.set_parent(child, child).error().message,
                HasSubstr(R"(1v0 "child": an entity cannot be its own)"));
    EXPECT_THAT(world.set_parent(parent, grandchild).error().message,
                HasSubstr(R"(0v0 "parent" under 3v0 "grandchild": that is its own descendant)"));
    EXPECT_THAT(world.set_parent(child, Entity(9, 9)).error().message, HasSubstr("the parent has ended"));
    EXPECT_EQ(detail::hash_world(world), before);
}

TEST_F(HierarchyTest, ShearIsKeptSoTheEightCornersStay) {
    world.edit<Transform>(parent)->scale = {2, 1, 1};
    world.edit<Transform>(child)->rotation = glm::angleAxis(glm::radians(45.0F), glm::vec3(0, 0, 1));
    world.propagate();
    const Affine before = *world.get<WorldTransform>(child);

    for (const Entity target : {Entity{}, parent}) {
        ASSERT_TRUE(world.set_parent(child, target, KeepTransform::World));
        world.propagate();
        EXPECT_EQ(world.has<Shear>(child), !target);
        for (const glm::vec3 corner : testing::corners(unit_box)) {
            EXPECT_TRUE(
                near(world.get<WorldTransform>(child)->transform_point(corner), before.transform_point(corner), 1e-6));
        }
    }
}

TEST_F(HierarchyTest, ScaleZeroIsLegalButWorldCannotBeKeptUnderIt) {
    world.edit<Transform>(other)->scale = {1, 0, 1};
    world.edit<Transform>(other)->rotation = glm::quat(glm::vec3(0.3F, 0.7F, 1.1F));
    const Entity below = world.spawn_child(other, Transform{.rotation = glm::quat(glm::vec3(1, 2, 3))});
    for (const Entity target : {other, below}) {
        EXPECT_THAT(world.set_parent(child, target, KeepTransform::World).error().message, HasSubstr("singular"));
    }
    EXPECT_EQ(world.parent(child), parent);
    EXPECT_EQ(world_x(child), 12);

    ASSERT_TRUE(world.set_parent(child, below, KeepTransform::Local));
    const Affine flattened = world.compute_world_transform(child);
    ASSERT_TRUE(world.set_parent(child, {}, KeepTransform::World));
    world.propagate();
    EXPECT_TRUE(near(world.get<WorldTransform>(child)->matrix(), flattened.matrix()));
}

TEST_F(HierarchyTest, WorldIsKeptUnderAMirroredOrTinyParent) {
    for (const float scale : {-1.0F, 1e-6F}) {
        const Entity target = world.spawn(Transform{.scale = glm::vec3(scale)});
        ASSERT_TRUE(world.set_parent(child, target, KeepTransform::World));
        world.propagate();
        EXPECT_TRUE(near(world.get<WorldTransform>(child)->matrix(), Transform::at(12, 0, 0).matrix().matrix()));
    }
}

TEST_F(HierarchyTest, DestroyingTakesTheChildrenOrDetachesThemInPlace) {
    const Entity grandchild = world.spawn_child(child, Transform::at(1, 0, 0));
    world.destroy(parent, ChildPolicy::Detach);
    EXPECT_FALSE(world.parent(child));
    EXPECT_EQ(world_x(grandchild), 13);
    world.destroy(child);
    EXPECT_FALSE(world.alive(grandchild));
}

TEST_F(HierarchyTest, SiblingOrderIsStable) {
    const Entity second = world.spawn_child(parent);
    const Entity third = world.spawn_child(parent);
    ASSERT_TRUE(world.set_parent(other, parent));
    ASSERT_TRUE(world.set_parent(child, parent));
    world.destroy(second);
    ASSERT_TRUE(world.set_parent(parent, world.spawn()));
    EXPECT_THAT(children_of(world, parent), ElementsAre(child, third, other));
}

TEST_F(HierarchyTest, NoWayOfWritingEscapesNotice) {
    const Edit<Transform> kept = world.edit<Transform>(parent);
    world.propagate();
    kept->position.x = 20;
    EXPECT_EQ(world_x(child), 22);
    world.add(parent, Transform::at(30, 0, 0));
    EXPECT_EQ(world_x(child), 32);
    world.query<Transform>().each_span([](std::span<Transform> all) { all[0].position.x = 40; });
    EXPECT_EQ(world_x(child), 42);
    world.query<With<Bounds>, Optional<Transform>>().each([](Transform* transform) { transform->position.x = 3; });
    EXPECT_EQ(world_x(child), 43);
    world.add(parent, Shear{glm::mat3(2)});
    EXPECT_EQ(world_x(child), 46);
    world.remove<Shear>(parent);
    EXPECT_EQ(world_x(child), 43);
    world.edit<Bounds>(child)->max.x = 5;
    world.propagate();
    EXPECT_EQ(world.get<WorldBounds>(child)->max.x, 48);
}

TEST_F(HierarchyTest, CleanSubtreesAreNotTouched) {
    Watch<Changed<WorldTransform>> moved(world);
    world.propagate();
    (void)moved.poll();
    world.propagate();
    EXPECT_THAT(matches(moved.poll()), IsEmpty());
    world.edit<Transform>(parent)->position.y = 1;
    world.propagate();
    EXPECT_THAT(matches(moved.poll()), ElementsAre(parent, child));
}

TEST(Hierarchy, AChainOf200000NodesIsBuiltMovedAndDestroyedWithoutRecursion) {
    constexpr int length = 200'000;
    World world;
    const Entity root = world.spawn(Transform::at(1, 0, 0));
    Entity tip = root;
    for (int count = 1; count < length; ++count) {
        const Entity next = world.spawn(Transform::at(1, 0, 0));
        ASSERT_TRUE(world.set_parent(next, tip));
        tip = next;
    }
    EXPECT_FALSE(world.set_parent(root, tip));
    const Entity holder = world.spawn(Transform::at(5, 0, 0));
    ASSERT_TRUE(world.set_parent(root, holder));
    world.propagate(WorkerPool::create(3)->get());
    EXPECT_EQ(world.get<WorldTransform>(tip)->position().x, length + 5);
    world.destroy(holder);
    EXPECT_EQ(world.entity_count(), 0U);
}

} // namespace
} // namespace orrery::fixtures
