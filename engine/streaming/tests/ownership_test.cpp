#include "town.h"

#include <orrery/scene/prefab.h>
#include <orrery/scene/scene_files.h>
#include <orrery/scene/suspended.h>

namespace orrery::fixtures {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Ownership = InATown;
using References = InATown;

TEST_F(Ownership, ChangesOutlastTheirCellAndTheFilesStayAsTheyWere) {
    for (const char* id : {"moved", "destroyed", "hurt", "asleep", "untouched"}) town.add(id, 8, 8, R"("Health": {})");
    town.add("chest", 8, 8);
    town.add_child("lid", "chest");
    town.add_child("lock", "chest");
    begin();
    const std::map<fs::path, std::string> files = town.bytes();
    game.leave_and_return();
    game.move("moved", 3.3, 12.7);
    const glm::dvec3 place = game.place("moved");
    world.destroy(game.find("destroyed"));
    world.destroy(game.find("lock"));
    world.edit<Health>(game.find("hurt"))->points = -5; // Outside its range.
    world.set_active(game.find("asleep"), false);
    world.spawn(Transform::at(5, 6, 7), Name{"spawned"}, Streamed{});

    for (int round = 0; round < 2; ++round) {
        game.go(8, 200);
        EXPECT_EQ(world.entity_count(), 1);
        EXPECT_EQ(game.streaming().stored_entities(), 6);
        game.go(8, 8);
        EXPECT_EQ(game.streaming().stored_entities(), 0);
        EXPECT_EQ(world.entity_count(), 8);
        EXPECT_EQ(game.place("moved"), place);
        EXPECT_FALSE(game.find("destroyed") || game.find("lock"));
        EXPECT_EQ(world.parent(game.find("lid")), game.find("chest"));
        EXPECT_EQ(world.get<Health>(game.find("hurt"))->points, -5);
        EXPECT_FALSE(world.active(game.find("asleep")));
        std::vector<glm::vec3> spawned;
        world.query<const Name, const Transform>().each(
            [&](const Name&, const Transform& transform) { spawned.push_back(transform.position); });
        EXPECT_THAT(spawned, ElementsAre(glm::vec3(5, 6, 7)));
    }
    EXPECT_EQ(town.bytes(), files);
    EXPECT_THAT(game.alerts, IsEmpty());
}

TEST_F(Ownership, ATravellerBelongsToTheCellThatItIsIn) {
    town.add("cart", 8, 8);
    town.add_child("rider", "cart");
    begin();
    const Entity cart = game.find("cart");
    for (int x = 8; x <= 104; x += 4) {
        game.move("cart", x, 8);
        game.go(x, 8);
    }
    EXPECT_EQ(game.find("cart"), cart);
    game.go(8, 8);
    EXPECT_EQ(world.entity_count(), 1);
    game.go(104, 8);
    EXPECT_EQ(game.place("rider"), glm::dvec3(104, 1, 8));

    game.move("cart", 300, 8); // Where nothing is loaded, and no file lies.
    game.tick();
    EXPECT_FALSE(game.find("rider"));
    game.go(300, 8);
    EXPECT_EQ(game.place("rider"), glm::dvec3(300, 1, 8));
}

TEST_F(Ownership, PersistentEntitiesAndWhatTheyCarryBelongToNoCell) {
    for (const char* id : {"sword", "statue", "horse"}) town.add(id, 8, 8);
    begin();
    game.spawn("marker", 8, 8);
    ASSERT_TRUE(succeeds(world.set_parent(game.find("sword"), game.find("marker"))));
    world.remove<Streamed>(game.find("statue"));
    ASSERT_TRUE(succeeds(world.set_parent(game.find("player"), game.find("horse"))));
    world.edit<Transform>(game.find("player"))->position = {0, 0, 300};
    game.settle();
    EXPECT_EQ(game.state({0, 0}), CellState::Unloaded);
    EXPECT_EQ(world.entity_count(), 5);
    EXPECT_FALSE(world.has<RenderingSuspended>(game.find("statue")) || world.has<PhysicsSuspended>(game.find("horse")));

    ASSERT_TRUE(succeeds(world.set_parent(game.find("player"), {}, KeepTransform::World)));
    ASSERT_TRUE(succeeds(world.set_parent(game.find("sword"), {}, KeepTransform::World)));
    game.settle();
    EXPECT_FALSE(game.find("horse") || game.find("sword"));
    game.go(8, 8);
    EXPECT_EQ(world.entity_count(), 5);
    EXPECT_EQ(game.place("sword"), glm::dvec3(16, 0, 16));
}

TEST_F(Ownership, ACloneIsAnEntityOfItsOwn) {
    town.add("crate", 8, 8);
    begin();
    const Result<Entity> copy = clone(world, game.find("crate"));
    ASSERT_TRUE(succeeds(copy));
    game.leave_and_return();
    EXPECT_EQ(world.entity_count(), 3);
}

TEST_F(Ownership, PrefabsAndUnknownComponentsComeBackWithTheirChanges) {
    town.folder.write("hut.scene.json", R"({"entities": [{"id": "door", "components": {"Health": {"points": 9}}}]})");
    for (const char* id : {"hut", "other"}) {
        town.add(id, 8, 8, R"("orrery.PrefabInstance": {"prefab": "hut.scene.json"}, "Modded": {"level": 77})");
    }
    begin();
    world.edit<Health>(prefab_part(world, game.find("hut"), "door"))->points = 2;
    game.go(8, 200);
    EXPECT_EQ(game.streaming().stored_entities(), 2);
    game.go(8, 8);
    EXPECT_EQ(world.get<Health>(prefab_part(world, game.find("hut"), "door"))->points, 2);
    EXPECT_EQ(world.get<Health>(prefab_part(world, game.find("other"), "door"))->points, 9);
    ASSERT_TRUE(succeeds(save_subtree(world, game.find("hut"), town.folder.path() / "out.scene.json")));
    EXPECT_THAT(town.folder.read("out.scene.json"), AllOf(HasSubstr("Modded"), HasSubstr("77")));
}

TEST_F(Ownership, WhatALoadHookDoesIsNoChange) {
    town.add("crate", 8, 8, R"("Health": {"points": 4})");
    world.schemas().on_load<Health>([](World& target, Entity entity) { target.add(entity, Name{"hooked"}); });
    begin();
    EXPECT_TRUE(world.has<Name>(game.find("crate")));
    game.go(8, 200);
    EXPECT_EQ(game.streaming().stored_entities(), 0);
}

TEST_F(Ownership, NorIsItWhenAHookMovesARootWithinItsCell) {
    town.add("crate", 8, 8, R"("Health": {})");
    world.schemas().on_load<Health>(
        [](World& target, Entity entity) { target.edit<Transform>(entity)->position.y += 1; });
    begin();
    game.go(8, 200);
    EXPECT_EQ(game.streaming().stored_entities(), 0);
    game.go(8, 8);
    EXPECT_EQ(game.place("crate"), glm::dvec3(8, 1, 8));
}

TEST_F(Ownership, AHookCanAdoptWhatIsLeaving) {
    add_crowd(60, 8, R"("Health": {})");
    town.add("cart", 104, 8, R"("Drift": {})");
    std::vector<Entity> cargo;
    world.schemas().on_load<Drift>([&cargo](World& target, Entity cart) {
        target.query<const Health>().each([&](Entity entity, const Health&) { cargo.push_back(entity); });
        for (const Entity entity : cargo) EXPECT_TRUE(succeeds(target.set_parent(entity, cart)));
    });
    game.settings() = {.entities_per_tick = 4, .read_ticks = 1};
    begin();
    game.go(104, 8);
    ASSERT_FALSE(cargo.empty());
    for (const Entity entity : cargo) EXPECT_EQ(world.parent(entity), game.find("cart"));
    EXPECT_EQ(world.entity_count(), 2 + cargo.size());
    EXPECT_THAT(game.alerts, IsEmpty());
}

TEST_F(Ownership, ABodyThatWasHeldIsNotStoredAsSuspended) {
    // Streaming knows what falls by the name of its schema.
    struct Walker {
        float speed = 0;
    };
    world.schemas().add<Walker>("orrery.CharacterController").field(1, "speed", &Walker::speed);
    add_posts();
    begin();
    const Entity cart = game.spawn("cart", 136, 8);
    const Entity driver = world.spawn_child(cart, Transform{}, Walker{});
    ASSERT_TRUE(succeeds(world.identify(driver, PersistentId("driver"))));
    game.tick();
    EXPECT_TRUE(world.has<PhysicsSuspended>(driver));

    world.add(cart, Streamed{});
    game.tick();
    EXPECT_FALSE(game.find("driver"));
    game.go(136, 8);
    ASSERT_TRUE(game.find("driver"));
    EXPECT_FALSE(world.has<PhysicsSuspended>(game.find("driver")));
    EXPECT_FALSE(world.has<PhysicsSuspended>(game.find("cart")));
}

TEST_F(Ownership, SaysWhatItCannotStore) {
    struct Secret {
        int value;
    };
    begin();
    game.spawn("spy", 8, 8, Secret{1}, Streamed{});
    game.leave_and_return();
    EXPECT_TRUE(game.find("spy"));
    EXPECT_THAT(game.alerts, ElementsAre(AllOf(HasSubstr("Secret"), HasSubstr("has no schema"))));
}

TEST_F(Ownership, AnEntityOutlastsAnAssetThatWasAddedAndRemoved) {
    begin();
    const Handle<Poster> kept = game.assets().add("kept", Poster{});
    const Handle<Poster> early = game.assets().add("early", Poster{});
    const Handle<Poster> late = game.assets().add("late", Poster{});
    game.spawn("kept", 8, 8, Billboard{kept}, Streamed{});
    game.spawn("early", 8, 8, Billboard{early}, Streamed{});
    game.spawn("late", 8, 8, Billboard{late}, Streamed{});
    game.assets().remove(early);
    game.go(8, 200);
    EXPECT_EQ(world.entity_count(), 1);
    game.assets().remove(late);
    game.go(8, 8);
    EXPECT_EQ(world.entity_count(), 4);
    EXPECT_EQ(world.get<Billboard>(game.find("kept"))->poster, kept);
    EXPECT_THAT(game.alerts, ElementsAre(HasSubstr("late")));
}

TEST_F(Ownership, APositionThatIsNoNumberDoesNoHarm) {
    town.add("crate", 8, 8);
    begin();
    game.move("crate", NAN, 8);
    game.spawn("comet", INFINITY, 8, Streamed{});
    game.spawn("lost", NAN, NAN, StreamingSource{.load_radius = NAN, .visible_radius = -1});
    game.leave_and_return();
    EXPECT_TRUE(std::isnan(game.place("crate").x));
    EXPECT_THAT(game.alerts, IsEmpty());
}

TEST_F(References, TellLoadedFromNotLoadedFromDestroyed) {
    town.add("sign", 8, 8, R"("Rope": {"soft": "inn"})");
    town.add("inn", 72, 8);
    town.add_child("cook", "inn");
    begin(8, 8);
    EXPECT_EQ(world.get<Rope>(game.find("sign"))->soft, soft("inn"));
    EXPECT_EQ(game.whereabouts("inn"), Whereabouts::NotLoaded);
    game.go(72, 8);
    EXPECT_EQ(game.whereabouts("inn"), Whereabouts::Loaded);
    const Entity inn = game.find("inn");
    game.go(8, 8);
    EXPECT_FALSE(world.alive(inn));
    EXPECT_EQ(game.whereabouts("cook"), Whereabouts::NotLoaded);
    game.go(72, 8);
    world.destroy(game.find("inn"));
    EXPECT_EQ(game.whereabouts("cook"), Whereabouts::Destroyed);
    game.go(8, 8);
    EXPECT_EQ(game.whereabouts("inn"), Whereabouts::Destroyed);
    EXPECT_EQ(game.streaming().whereabouts(Entities(world), {}), Whereabouts::Destroyed);
}

TEST_F(References, CanBeAwaitedThroughALoadThatIsGivenUp) {
    town.add("inn", 72, 8);
    begin();
    const AsyncWorld async = game.schedule.async_world();
    const Task<Entity> waiting = when_loaded(async, soft("inn"));
    const Task<> ground = when_ground_ready(async, game.find("player"));
    game.move("player", 72, 8);
    game.tick(3);
    EXPECT_FALSE(ground.done());
    game.go(8, 8);
    game.tick();
    EXPECT_FALSE(waiting.done());
    EXPECT_TRUE(ground.done() && ground.outcome());

    game.go(72, 8);
    game.tick();
    ASSERT_TRUE(waiting.done());
    EXPECT_EQ(*waiting.outcome(), game.find("inn"));

    const Task<Entity> owned = when_loaded(async, soft("never")).owned_by(game.find("inn"));
    game.leave_and_return();
    ASSERT_TRUE(owned.done());
    EXPECT_TRUE(owned.outcome().cancelled());

    world.destroy(game.find("inn"));
    const Task<Entity> hopeless = when_loaded(async, soft("inn"));
    const Task<> sourceless = when_ground_ready(async, world.spawn());
    game.tick(2);
    ASSERT_TRUE(hopeless.done() && sourceless.done());
    EXPECT_THAT(hopeless.outcome().error().message, HasSubstr("\"inn\" has been destroyed"));
    EXPECT_THAT(sourceless.outcome().error().message, HasSubstr("has no StreamingSource"));
}

TEST_F(References, HandlesWithinACellNeverDangle) {
    town.add("dog", 8, 8, R"("Rope": {"hard": "collar"})");
    add_crowd(5, 8);
    town.add("pole", 8, 8, R"("Rope": {"hard": "dog"})");
    town.add_child("collar", "pole");
    game.settings().entities_per_tick = 1;
    begin();
    game.spawn("cat", 8, 8, Rope{game.find("player")}, Streamed{});
    for (int round = 0; round < 6; ++round) {
        if (round == 2) game.move("pole", 9, 9);
        game.move("player", 8, round % 2 == 0 ? 200 : 8);
        do {
            game.tick();
            world.query<const Rope>().each([&](const Rope& rope) { EXPECT_TRUE(world.alive(rope.hard)); });
        } while (!game.streaming().settled());
    }
    EXPECT_EQ(world.get<Rope>(game.find("dog"))->hard, game.find("collar"));
    EXPECT_EQ(world.get<Rope>(game.find("cat"))->hard, game.find("player"));
}

} // namespace
} // namespace orrery::fixtures
