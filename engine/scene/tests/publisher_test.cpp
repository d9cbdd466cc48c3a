#include <orrery/scene/publisher.h>
#include <orrery/testing/geometry.h>

#include <map>

namespace orrery {
namespace {

struct Tint {
    std::uint32_t value = 0;
    friend bool operator==(Tint, Tint) = default;
};

struct Solid {};

template <class T>
using Contents = std::map<Entity, T>;

template <class T>
Contents<T> contents(World& world) {
    Contents<T> found;
    world.query<const T>().each([&](Entity entity, const T& value) { found.emplace(entity, value); });
    return found;
}

template <class T>
Contents<T> contents(const Snapshot& snapshot) {
    Contents<T> found;
    snapshot.table<T>().each([&](Entity entity, const T& value) {
        EXPECT_TRUE(found.emplace(entity, value).second);
        EXPECT_EQ(snapshot.table<T>().find(entity), &value);
    });
    return found;
}

TEST(Publisher, NoSlotShowsAnOldPositionOfAnObjectThatHasComeToRest) {
    World world;
    SnapshotExchange exchange(3);
    SnapshotPublisher publisher(world, exchange);
    const Entity entity = world.spawn(Transform{});
    for (std::uint64_t tick = 1; tick <= 12; ++tick) {
        if (tick <= 5) world.edit<Transform>(entity)->position.x += 1;
        world.propagate();
        publisher.publish(tick);
        const SnapshotLease snapshot = exchange.lease();
        EXPECT_EQ(snapshot->tick(), tick);
        EXPECT_EQ(snapshot->table<WorldTransform>().find(entity)->position().x, std::min<std::uint64_t>(tick, 5));
    }
}

class PublisherModel : public ::testing::TestWithParam<std::uint64_t> {};

TEST_P(PublisherModel, EachSnapshotIsAFullCopyOfItsTickHoweverLongItIsHeld) {
    RandomStream random(GetParam());
    World world;
    ASSERT_TRUE((world.group<Tint, Solid>()));
    SnapshotExchange exchange(3);
    SnapshotPublisher publisher(world, exchange);
    publisher.include<Tint>();
    std::vector<Entity> handles(1);
    const auto pick = [&] { return handles[random.below(static_cast<std::uint32_t>(handles.size()))]; };
    SnapshotLease held;
    Contents<WorldTransform> held_contents;

    for (std::uint64_t tick = 0; tick < 150; ++tick) {
        for (int count = 0; count < 600 && tick % 50 == 0; ++count) {
            handles.push_back(world.spawn(testing::random_transform(random), Bounds{{{}, glm::vec3(1)}}, Tint{}));
        }
        for (std::uint32_t count = random.below(120); count > 0; --count) {
            const Entity entity = pick();
            switch (random.below(8)) {
            case 0: world.set_active(entity, random.chance(0.7F)); break;
            case 1: (void)world.set_parent(entity, pick()); break;
            case 2: world.add(entity, Tint{random.below(100)}, Solid{}); break;
            case 3: world.add(entity, testing::random_transform(random)); break;
            case 4: world.remove<Solid>(entity); break;
            case 5: handles.push_back(world.spawn_child(entity, Tint{1})); break;
            default: world.destroy(entity);
            }
        }
        std::erase_if(handles, [&](Entity entity) { return entity && !world.alive(entity) && random.chance(0.5F); });
        world.propagate();
        publisher.publish(tick);

        if (held) ASSERT_TRUE(contents<WorldTransform>(*held) == held_contents);
        SnapshotLease newest = exchange.lease();
        ASSERT_TRUE(contents<WorldTransform>(*newest) == contents<WorldTransform>(world));
        ASSERT_TRUE(contents<WorldBounds>(*newest) == contents<WorldBounds>(world));
        ASSERT_TRUE(contents<Tint>(*newest) == contents<Tint>(world));
        for (const Entity entity : handles) {
            ASSERT_EQ(newest->table<WorldTransform>().find(entity) != nullptr, world.active(entity));
        }
        if (random.chance(0.1F)) {
            held = std::move(newest);
            held_contents = contents<WorldTransform>(world);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, PublisherModel, ::testing::Range<std::uint64_t>(0, 3));

} // namespace
} // namespace orrery
