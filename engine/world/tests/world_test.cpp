#include "fixtures.h"

#include <orrery/world/detail/arrangement.h>
#include <orrery/world/detail/state_parts.h>

#include <set>

namespace orrery::fixtures {
namespace {

TEST(Arrangement, KeepsItsNameThroughWritesAndLosesItWithTheStructure) {
    World world;
    const Entity parent = world.spawn(Transform{});
    const Entity child = world.spawn(Health{1});
    std::set names{detail::name_arrangement(world)};
    const auto renamed = [&] { return names.insert(detail::name_arrangement(world)).second; };
    world.edit<Health>(child)->points = 2;
    world.edit<Transform>(parent)->position.x = 1;
    world.propagate();
    EXPECT_FALSE(renamed());
    ASSERT_TRUE(world.set_parent(child, parent));
    EXPECT_TRUE(renamed());
    world.remove<Health>(child);
    EXPECT_TRUE(renamed());
    world.destroy(child);
    EXPECT_TRUE(renamed());
}

TEST(Entities, ReusedSlotHasTheNextGenerationAndTheOldHandleNeverResolves) {
    World world;
    for (int slot = 0; slot < 3; ++slot) world.spawn();
    for (int generation = 0; generation < 7; ++generation) world.destroy(world.spawn());
    const Entity old = world.spawn(Health{1});
    ASSERT_EQ(old, Entity(3, 7));

    EXPECT_TRUE(world.destroy(old));
    EXPECT_FALSE(world.alive(Entity(3, 8)));
    const Entity next = world.spawn(Health{2});
    EXPECT_EQ(next, Entity(3, 8));
    EXPECT_FALSE(world.alive(old));
    EXPECT_EQ(world.get<Health>(old), nullptr);
    EXPECT_FALSE(world.edit<Health>(old));
    EXPECT_FALSE(world.add(old, Health{3}));
    EXPECT_FALSE(world.remove<Health>(old));
    EXPECT_FALSE(world.set_active(old, false));
    EXPECT_FALSE(world.destroy(old));
    EXPECT_EQ(world.get<Health>(next)->points, 2);
}

TEST(Entities, SpentSlotIsRetired) {
    World world({.last_generation = 2});
    std::vector<Entity> given;
    for (int round = 0; round < 7; ++round) world.destroy(given.emplace_back(world.spawn(Health{})));
    EXPECT_THAT(given, ElementsAre(Entity(0, 0), Entity(0, 1), Entity(0, 2), Entity(1, 0), Entity(1, 1), Entity(1, 2),
                                   Entity(2, 0)));
    for (const Entity entity : given) EXPECT_FALSE(world.alive(entity));
    EXPECT_FALSE(world.alive(Entity(0, 3)));
    EXPECT_EQ(world.entity_count(), 0U);
}

TEST(Entities, NullAndForeignHandlesHaveNothing) {
    World world;
    world.spawn(Health{}, Transform{});
    for (const Entity entity : {Entity{}, Entity(1'000'000, 0), Entity(0, 0xFFFF'FFFF)}) {
        EXPECT_FALSE(world.alive(entity));
        EXPECT_FALSE(world.has<Health>(entity));
        EXPECT_FALSE(world.parent(entity));
        EXPECT_FALSE(world.scene_of(entity));
        EXPECT_FALSE(world.spawn_child(entity));
        EXPECT_TRUE(world.children(entity).empty());
    }
}

TEST(Entities, SpawnManyCopiesAnyComponent) {
    World world;
    ASSERT_TRUE((world.group<Health, Speed>()));
    std::vector<Entity> plain(100);
    std::vector<Entity> named(100);
    world.spawn_many(plain, Speed{2}, Health{1});
    world.spawn_many(named, Name{std::string(50, 'n')}, Transform::at(1, 0, 0));
    EXPECT_EQ(matches(world.query<const Health, const Speed>()), plain);
    EXPECT_EQ(matches(world.query<const Name, const WorldTransform>()), named);
    EXPECT_EQ(world.get<Speed>(plain.back())->value, 2);
    world.destroy(plain);
    EXPECT_TRUE(world.query<Health>().empty());
}

TEST(Components, EachEndsExactlyOnce) {
    int ends = 0;
    {
        World world;
        std::vector<Entity> entities;
        entities.reserve(200);
        for (int count = 0; count < 200; ++count) entities.push_back(world.spawn(Payload(ends)));
        EXPECT_EQ(ends, 0);
        world.add(entities[0], Payload(ends));
        world.remove<Payload>(entities[1]);
        world.destroy(entities[2]);
        EXPECT_EQ(ends, 3);
    }
    EXPECT_EQ(ends, 201);
}

TEST(Components, KeepTheirAlignment) {
    struct alignas(256) Wide {
        char letter;
    };
    World world;
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(world.get<Wide>(world.spawn(Wide{}))) % 256, 0U);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(world.get<Health>(world.spawn(Health{}))) % detail::cache_line, 0U);
}

template <int Number>
struct Numbered {
    int value;
};

TEST(Components, MoreThan64TypesAreAllRemovedWithTheirEntity) {
    World world;
    const Entity entity = world.spawn();
    [&]<int... Numbers>(std::integer_sequence<int, Numbers...>) {
        (world.add(entity, Numbered<Numbers>{Numbers}), ...);
        world.remove<Numbered<1>>(entity);
        EXPECT_EQ(world.get<Numbered<65>>(entity)->value, 65);
        world.destroy(entity);
        EXPECT_FALSE((world.has<Numbered<Numbers>>(entity) || ...));
    }(std::make_integer_sequence<int, 66>{});
}

TEST(Components, AKeptEditFollowsItsComponentAndAbortsOnceItHasGone) {
    World world;
    const Entity first = world.spawn(Health{1});
    const Entity second = world.spawn(Health{2});
    const Edit<Health> edit = world.edit<Health>(second);
    world.destroy(first);
    edit->points += 10;
    EXPECT_EQ(world.get<Health>(second)->points, 12);
    world.destroy(second);
    EXPECT_DEATH(edit->points = 0, "1v0 has ended or has no .*Health");
}

TEST(Activity, ReachesDescendantsAndRemembersTheirOwnSwitch) {
    World world;
    const Entity root = world.spawn(Health{});
    const Entity child = world.spawn_child(root, Health{});
    const Entity resting = world.spawn_child(child, Health{});
    world.set_active(resting, false);
    world.set_active(root, false);
    EXPECT_THAT(matches(world.query<Health>()), IsEmpty());
    EXPECT_TRUE(world.has<Health>(child));
    EXPECT_FALSE(world.active(world.spawn_child(child)));

    ASSERT_TRUE(world.set_parent(child, {}));
    EXPECT_THAT(matches(world.query<Health>()), ElementsAre(child));
}

TEST(Scenes, SwitchingEndsEveryHandleIntoTheOldSceneAndSparesTheOthers) {
    World world;
    const SceneId first = world.current_scene();
    const SceneId lasting = world.create_scene("lasting");
    const Entity enemy = world.spawn(Health{});
    const Entity weapon = world.spawn_child(enemy);
    const Entity player = world.spawn(Follows{enemy});
    const Entity hat = world.spawn_child(player);
    ASSERT_TRUE(world.move_to_scene(player, lasting));
    EXPECT_EQ(world.scene_of(hat), lasting);

    const SceneId second = world.create_scene("second");
    ASSERT_TRUE(world.switch_scene(second));
    EXPECT_EQ(world.scene_of(world.spawn()), second);
    EXPECT_FALSE(world.alive(world.get<Follows>(player)->leader));
    EXPECT_FALSE(world.alive(weapon));
    EXPECT_TRUE(world.alive(hat));
    EXPECT_NE(world.create_scene("third"), first);
    EXPECT_EQ(world.scene_name(first), nullptr);
    EXPECT_THAT(world.switch_scene(first).error().message, HasSubstr("not loaded"));
}

TEST(Scenes, AChildIsAlwaysInItsParentsScene) {
    World world;
    const Entity parent = world.spawn();
    const SceneId other = world.create_scene("other");
    world.set_current_scene(other);
    const Entity child = world.spawn();
    const Entity grandchild = world.spawn_child(child);
    ASSERT_TRUE(world.set_parent(child, parent));
    EXPECT_EQ(world.scene_of(grandchild), world.scene_of(parent));
    EXPECT_THAT(world.move_to_scene(child, other).error().message, HasSubstr("detach it first"));
    EXPECT_THAT(world.unload_scene(other).error().message, HasSubstr("is the current one"));
}

TEST(Resources, AreSetReplacedAndRemoved) {
    World world;
    EXPECT_EQ(world.find_resource<Health>(), nullptr);
    world.set_resource(Health{1}).points += 1;
    EXPECT_EQ(world.resource<Health>().points, 2);
    world.set_resource(Health{5});
    EXPECT_EQ(world.resource<Health>().points, 5);
    world.remove_resource<Health>();
    EXPECT_DEATH(world.resource<Health>(), "no resource .*Health; call set_resource first");
}

TEST(Registry, ExistingEnttCodeReadsTheWorld) {
    World world;
    const Entity gone = world.spawn(Transform{}, Health{1});
    const Entity plain = world.spawn(Transform::at(2, 0, 0), Health{2});
    const Entity frozen = world.spawn(Transform{}, Health{4}, Frozen{});
    world.destroy(gone);
    world.propagate();

    const World::Registry& registry = world.registry();
    EXPECT_FALSE(registry.valid(gone));
    EXPECT_TRUE(registry.valid(plain));
    EXPECT_EQ(registry.get<WorldTransform>(plain).position().x, 2);
    EXPECT_EQ(registry.try_get<Speed>(plain), nullptr);
    EXPECT_TRUE((registry.all_of<Health, Frozen>(frozen)));
    int sum = 0;
    registry.view<Health>().each([&](const Health& health) { sum += health.points; });
    registry.view<Health, Frozen>().each([&](const Health& health) { sum += 10 * health.points; });
    for (const auto [entity, transform, health] : registry.view<Transform, Health>(entt::exclude<Frozen>).each()) {
        sum += 100 * health.points;
    }
    registry.view<Transform>().each([&](Entity, const Transform&) { sum += 1000; });
    EXPECT_EQ(sum, 2246);
}

TEST(StateHash, SeesEveryPartOfTheState) {
    const auto hash_after = [](FunctionRef<void(World&, Entity, Entity)> change) {
        World world;
        world.schemas().add<Health>("Health").field(1, "points", &Health::points);
        world.schemas().add<Frozen>("Frozen");
        const Entity first = world.spawn(Health{1}, Transform{});
        const Entity second = world.spawn(Health{2}, Transform{});
        change(world, first, second);
        return detail::hash_world(world);
    };
    const std::set hashes{
        hash_after([](World&, Entity, Entity) {}),
        hash_after([](World& world, Entity first, Entity) { world.edit<Health>(first)->points = 2; }),
        hash_after([](World& world, Entity first, Entity) { world.add(first, Frozen{}); }),
        hash_after([](World& world, Entity, Entity second) { world.add(second, Frozen{}); }),
        hash_after([](World& world, Entity first, Entity) { world.set_active(first, false); }),
        hash_after([](World& world, Entity first, Entity second) { (void)world.set_parent(second, first); }),
        hash_after([](World& world, Entity, Entity) { world.set_resource(Health{1}); }),
        hash_after([](World& world, Entity, Entity) { world.set_resource(Health{2}); }),
        hash_after([](World& world, Entity, Entity) { world.destroy(world.spawn()); }),
        hash_after([](World& world, Entity, Entity) { world.create_scene("other"); }),
        hash_after(
            [](World& world, Entity first, Entity) { (void)world.move_to_scene(first, world.create_scene("other")); }),
    };
    EXPECT_EQ(hashes.size(), 11U);
}

TEST(StateHash, IgnoresUnusedSchemasAndNamesWhatItLeavesOut) {
    World first;
    World second;
    second.schemas().add<Speed>("Speed").field(1, "value", &Speed::value);
    (void)second.query<Speed, Follows>();
    first.spawn(Health{1});
    second.spawn(Health{2});
    EXPECT_EQ(detail::hash_world(first), detail::hash_world(second));
    EXPECT_THAT(second.unhashed_types(), ElementsAre(type_key<Health>));
}

} // namespace
} // namespace orrery::fixtures
