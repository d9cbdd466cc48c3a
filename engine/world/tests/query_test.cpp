#include "fixtures.h"

namespace orrery::fixtures {
namespace {

TEST(Query, TakesRequiredOptionalAndExcludedComponents) {
    World world;
    const Entity slow = world.spawn(Health{1});
    const Entity fast = world.spawn(Health{1}, Speed{10});
    const Entity frozen = world.spawn(Health{1}, Frozen{});
    world.spawn(Speed{});
    world.query<Health, Optional<const Speed>, Without<Frozen>>().each(
        [](Health& health, const Speed* speed) { health.points += speed ? speed->value : 1; });
    EXPECT_EQ(world.get<Health>(slow)->points, 2);
    EXPECT_EQ(world.get<Health>(fast)->points, 11);
    EXPECT_EQ(world.get<Health>(frozen)->points, 1);
    EXPECT_THAT(matches(world.query<With<Frozen>>()), ElementsAre(frozen));
}

TEST(Query, AGroupIsOneSpanHoweverItWasChurned) {
    World world;
    std::vector<Entity> entities(5000);
    world.spawn_many(entities, Health{});
    ASSERT_TRUE((world.group<Health, Speed>()));
    for (std::size_t index = entities.size(); index-- > 0;) world.add(entities[index], Speed{1});
    for (std::size_t index = 0; index < 5000; index += 5) world.remove<Health>(entities[index]);
    for (std::size_t index = 1; index < 5000; index += 5) world.set_active(entities[index], false);

    std::vector<std::size_t> sizes;
    world.query<Health, const Speed>().each_span(
        [&](std::span<Health> health, std::span<const Speed>) { sizes.push_back(health.size()); });
    EXPECT_THAT(sizes, ElementsAre(3000));
}

TEST(Query, AComponentIsInOneGroupAtMost) {
    World world;
    ASSERT_TRUE((world.group<Health, Speed>()));
    EXPECT_TRUE((world.group<Speed, Health>()));
    EXPECT_THAT((world.group<Frozen, Speed>().error().message), HasSubstr("Speed is in another group"));
    EXPECT_THAT((world.group<Frozen, Frozen>().error().message), HasSubstr("named twice"));
}

TEST(Query, TwoEntitiesThatDestroyBothInOneLoopEndOnceAfterIt) {
    int ends = 0;
    World world;
    const Entity first = world.spawn(Health{1}, Payload(ends));
    const Entity second = world.spawn(Health{2}, Payload(ends));
    int sum = 0;
    world.query<const Health>().each([&](const Health& health) {
        world.destroy(first);
        world.destroy(second);
        EXPECT_EQ(world.query<const Health>().count(), 2U);
        EXPECT_TRUE(world.marked_for_destruction(second));
        EXPECT_EQ(ends, 0);
        sum += health.points;
    });
    EXPECT_EQ(sum, 3);
    EXPECT_EQ(ends, 2);
    EXPECT_EQ(world.entity_count(), 0U);
}

TEST(Query, OtherChangesOfStructureInALoopAbortWithAdvice) {
    World world;
    world.spawn(Health{});
    EXPECT_DEATH(world.query<Health>().each([&](Health&) { world.spawn(Health{}); }), "CommandBuffer");
    EXPECT_DEATH(world.query<Health>().each([&](Health&) { world.propagate(); }), "after a query's loop");
}

TEST(Filters, ASingleWriteIsReportedAloneAndOnceToEachReader) {
    World world;
    std::vector<Entity> entities(3000);
    world.spawn_many(entities, Health{});
    Watch<Changed<Health>> often(world);
    Watch<Changed<Health>> seldom(world);
    EXPECT_EQ(often.poll().count(), 3000U);
    EXPECT_EQ(seldom.poll().count(), 3000U);

    world.edit<Health>(entities[2500])->points = 1;
    EXPECT_THAT(matches(often.poll()), ElementsAre(entities[2500]));
    world.query<const Health>().each([](const Health&) {});
    EXPECT_EQ(world.query<Health>().count(), 3000U);
    world.add(entities[7], Health{2});
    EXPECT_THAT(matches(often.poll()), ElementsAre(entities[7]));
    EXPECT_THAT(matches(often.poll()), IsEmpty());
    EXPECT_THAT(matches(seldom.poll()), ElementsAre(entities[7], entities[2500]));
}

TEST(Filters, AQueryIsNotToldOfItsOwnWritesButOthersAre) {
    World world;
    const Entity entity = world.spawn(Health{});
    Watch<Changed<Health>> other(world);
    (void)other.poll();
    Watch<Health, Changed<Health>> clamp(world);
    EXPECT_THAT(matches(clamp.poll()), ElementsAre(entity));
    EXPECT_THAT(matches(clamp.poll()), IsEmpty());
    EXPECT_THAT(matches(other.poll()), ElementsAre(entity));
}

TEST(Filters, ALazyTermMarksOnlyWhatItWrites) {
    World world;
    std::vector<Entity> entities(100);
    world.spawn_many(entities, Health{1});
    Watch<Changed<Health>> changed(world);
    (void)changed.poll();
    world.query<Lazy<Health>>().each([&](Entity entity, Lazy<Health> health) {
        if (entity == entities[70]) health.write().points = health->points + 1;
    });
    EXPECT_THAT(matches(changed.poll()), ElementsAre(entities[70]));
    EXPECT_EQ(world.get<Health>(entities[70])->points, 2);
}

TEST(Filters, WhatHappenedWhileInactiveIsReportedOnReturn) {
    World world;
    const Entity entity = world.spawn();
    Watch<Added<Health>> added(world);
    world.set_active(entity, false);
    world.add(entity, Health{});
    EXPECT_THAT(matches(added.poll()), IsEmpty());
    world.set_active(entity, true);
    EXPECT_THAT(matches(added.poll()), ElementsAre(entity));
}

TEST(Filters, AWatchMayOutliveItsWorld) {
    auto world = std::make_unique<World>();
    Watch<Removed<Health>> removed(*world);
    const Watch<Changed<Health>> changed(*world);
    const Entity entity = world->spawn(Health{});
    world->destroy(entity);
    world.reset();
    EXPECT_THAT(removed.poll(), ElementsAre(entity));
}

} // namespace
} // namespace orrery::fixtures
