#include "fixtures.h"

#include <array>

namespace orrery::fixtures {
namespace {

class CommandsTest : public ::testing::Test {
public:
    int ends = 0;
    World world;
    CommandBuffer buffer;
    Commands commands = buffer.commands();
};

TEST_F(CommandsTest, TakeEffectInOrderAndOnlyAtTheBarrier) {
    const Entity entity = world.spawn(Speed{});
    commands.add(entity, Health{1});
    commands.remove<Health>(entity);
    commands.add(entity, Health{2});
    commands.remove<Speed>(entity);
    commands.set_active(entity, false);
    EXPECT_FALSE(world.has<Health>(entity));
    EXPECT_EQ(buffer.apply(world).dropped, 0U);
    EXPECT_EQ(world.get<Health>(entity)->points, 2);
    EXPECT_FALSE(world.has<Speed>(entity));
    EXPECT_FALSE(world.active(entity));
}

TEST_F(CommandsTest, NewEntitiesCanBeParentedAndLinkedBothWays) {
    const Entity old = world.spawn(Follows{});
    const NewEntity parent = commands.spawn(Follows{});
    const NewEntity child = commands.spawn_child(parent, Follows{});
    commands.link(old, &Follows::leader, parent);
    commands.link(parent, &Follows::leader, child);
    commands.link(child, &Follows::leader, old);
    Entity seen;
    commands.run([&](World&, Entity entity) { seen = entity; }, child);
    buffer.apply(world);

    const Entity spawned = world.get<Follows>(old)->leader;
    EXPECT_THAT(children_of(world, spawned), ElementsAre(seen));
    EXPECT_EQ(world.get<Follows>(spawned)->leader, seen);
    EXPECT_EQ(world.get<Follows>(seen)->leader, old);
}

TEST_F(CommandsTest, AddingToAnEntityThatEndsIsDroppedInEitherOrder) {
    const Entity first = world.spawn();
    const Entity second = world.spawn();
    commands.add(first, Payload(ends));
    commands.destroy(first);
    commands.destroy(second);
    commands.add(second, Payload(ends));
    EXPECT_EQ(buffer.apply(world).dropped, 2U);
    EXPECT_EQ(ends, 2);
    EXPECT_EQ(world.entity_count(), 0U);
}

TEST_F(CommandsTest, AChildOfAnEndingParentEndsWithItUnlessItLeavesInTime) {
    const Entity parent = world.spawn();
    const Entity leaving = world.spawn_child(parent);
    const Entity joining = world.spawn();
    commands.destroy(parent);
    commands.set_parent(leaving, {});
    commands.set_parent(joining, parent);
    const NewEntity unborn = commands.spawn_child(parent);
    commands.set_parent(leaving, unborn);
    EXPECT_EQ(buffer.apply(world).dropped, 2U);
    EXPECT_TRUE(world.alive(leaving));
    EXPECT_EQ(world.entity_count(), 1U);
}

TEST_F(CommandsTest, ANewEntityCanBeDestroyedAtOnce) {
    commands.destroy(commands.spawn(Payload(ends)));
    buffer.apply(world);
    EXPECT_EQ(ends, 1);
    EXPECT_EQ(world.entity_count(), 0U);
}

TEST_F(CommandsTest, TwoThatFormACycleOnlyTogetherAreRefusedByName) {
    const Entity first = world.spawn(Name{"first"});
    const Entity second = world.spawn(Name{"second"});
    commands.set_parent(first, second);
    commands.set_parent(second, first);
    const CommandReport report = buffer.apply(world);
    EXPECT_EQ(report.refused, 1U);
    EXPECT_THAT(report.messages, ElementsAre(HasSubstr(R"(1v0 "second" under 0v0 "first")")));
    EXPECT_EQ(world.parent(first), second);
    EXPECT_FALSE(world.parent(second));
}

TEST_F(CommandsTest, RefusalsAreAllCountedButFewAreKept) {
    const Entity entity = world.spawn();
    for (int count = 0; count < 100; ++count) commands.link(entity, &Follows::leader, entity);
    const CommandReport report = buffer.apply(world);
    EXPECT_EQ(report.refused, 100U);
    EXPECT_EQ(report.messages.size(), CommandReport::max_messages);
}

TEST_F(CommandsTest, CarryLargeAndOveralignedComponents) {
    struct alignas(128) Large {
        std::array<int, 5000> values;
    };
    for (int number = 0; number < 20; ++number) {
        Large large{};
        large.values.back() = number;
        commands.spawn(large, Health{number});
    }
    buffer.apply(world);
    EXPECT_EQ(world.entity_count(), 20U);
    world.query<const Large, const Health>().each(
        [](const Large& large, const Health& health) { EXPECT_EQ(large.values.back(), health.points); });
}

TEST_F(CommandsTest, AThrowReleasesTheRestAndLeavesTheBufferUsable) {
    const Entity doomed = world.spawn();
    commands.run([](World&) { throw std::runtime_error("no"); });
    commands.spawn(Payload(ends));
    commands.destroy(doomed);
    EXPECT_THROW(buffer.apply(world), std::runtime_error);
    EXPECT_EQ(ends, 1);
    EXPECT_EQ(world.entity_count(), 0U);
    commands.spawn();
    buffer.apply(world);
    EXPECT_EQ(world.entity_count(), 1U);
}

TEST_F(CommandsTest, ANewEntityKeptPastItsBarrierAbortsWithAdvice) {
    const NewEntity entity = commands.spawn();
    buffer.apply(world);
    EXPECT_DEATH(commands.destroy(entity), "use link");
}

} // namespace
} // namespace orrery::fixtures
