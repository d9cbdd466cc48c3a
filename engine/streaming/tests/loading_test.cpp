#include "town.h"

#include <orrery/rollback/checkpoint.h>
#include <orrery/scene/detail/publisher.h>
#include <orrery/scene/model.h>
#include <orrery/scene/simulation.h>
#include <orrery/scene/suspended.h>
#include <orrery/testing/allocations.h>

#include <atomic>
#include <set>
#include <thread>

namespace orrery::fixtures {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;

using Loading = InATown;
using Faults = InATown;

TEST_F(Loading, EachRadiusHasItsOwnReach) {
    add_posts();
    begin(8, 8, {.load_radius = 90, .visible_radius = 60, .active_radius = 10, .hysteresis = 0});
    // Cell x is 16 x - 8 metres away.
    for (int x = 0; x < 10; ++x) {
        SCOPED_TRACE(x);
        const Entity post = game.find("post" + std::to_string(x));
        EXPECT_EQ(game.streaming().status({x, 0}, "main"),
                  (CellStatus{x <= 6 ? CellState::Loaded : CellState::Unloaded, x <= 4, x <= 1}));
        ASSERT_EQ(world.alive(post), x <= 6);
        if (!post) continue;
        EXPECT_EQ(world.has<RenderingSuspended>(post), x > 4);
        EXPECT_EQ(world.has<PhysicsSuspended>(post), x > 2);
    }
    const Entity post = game.find("post6");
    game.go(104, 8);
    EXPECT_EQ(game.find("post6"), post);
    EXPECT_FALSE(world.has<RenderingSuspended>(post) || world.has<PhysicsSuspended>(post));
    EXPECT_TRUE(world.has<RenderingSuspended>(game.find("post0")));
    EXPECT_THAT(game.alerts, IsEmpty());
}

TEST_F(Loading, CrossingABorderToAndFroReloadsNothing) {
    add_posts();
    const Listener<CellChanged> changes = game.schedule.events().listener<CellChanged>();
    begin(62, 8, {.load_radius = 32, .visible_radius = 16, .active_radius = 0, .hysteresis = 6});
    const auto count_changes = [&] {
        game.go(66, 8);
        changes.poll();
        std::size_t count = 0;
        for (int round = 0; round < 10; ++round) {
            game.go(round % 2 == 0 ? 62 : 66, 8);
            count += changes.poll().size();
        }
        return count;
    };
    const Entity post = game.find("post1");
    EXPECT_EQ(count_changes(), 0);
    EXPECT_TRUE(world.alive(post));

    world.edit<StreamingSource>(game.find("player"))->hysteresis = 0;
    EXPECT_GT(count_changes(), 0);
    EXPECT_FALSE(world.alive(post));
}

TEST_F(Loading, NoTickJoinsOrUnloadsMoreThanItsBudgetAndTheNearestComeFirst) {
    add_crowd(50, 8);
    add_crowd(50, 24);
    town.write();
    game.settings() = {.entities_per_tick = 7, .reads_per_tick = 9};
    game.open(20, 8);
    const auto largest_step = [&] {
        std::size_t largest = 0;
        do {
            const std::size_t before = world.entity_count();
            game.tick();
            largest =
                std::max(largest, std::max(before, world.entity_count()) - std::min(before, world.entity_count()));
            if (game.find("c8_0") && !game.find("c8_49")) EXPECT_TRUE(game.find("c24_49"));
        } while (!game.streaming().settled());
        return largest;
    };
    EXPECT_EQ(largest_step(), 7);
    EXPECT_EQ(world.entity_count(), 101);
    game.move("player", 20, 200);
    EXPECT_EQ(largest_step(), 7);
    EXPECT_EQ(world.entity_count(), 1);

    // What has changed leaves as fast.
    game.go(20, 8);
    world.query<Transform>().each([](Transform& transform) { transform.position.y = 1; });
    game.move("player", 20, 200);
    EXPECT_EQ(largest_step(), 7);
    EXPECT_EQ(game.streaming().stored_entities(), 100);
}

TEST_F(Loading, NeitherJoiningNorUnloadingHoldsUpTheOther) {
    add_crowd(60, 8);
    add_crowd(60, 104);
    game.settings() = {.entities_per_tick = 2, .read_ticks = 1};
    begin();
    world.query<Transform>().each([](Transform& transform) { transform.position.y = 1; });
    game.move("player", 104, 8);
    game.tick(30);
    const std::size_t stored = game.streaming().stored_entities();
    const std::size_t joined = world.entity_count() - 1 - (60 - stored);
    EXPECT_GE(stored, 28);
    EXPECT_GE(joined, 28);
}

TEST_F(Loading, TellsOfEachStepOfACell) {
    add_posts();
    const Listener<CellChanged> changes = game.schedule.events().listener<CellChanged>();
    town.write();
    game.settings().entities_per_tick = 1;
    game.open(8, 8);
    std::vector<CellStatus> steps{CellStatus{}};
    for (int tick = 0; tick < 80; ++tick) {
        if (tick == 40) game.move("player", 8, 200);
        game.tick();
        for (const CellChanged& change : changes.poll()) {
            if (change.cell != CellCoord{0, 0} || change.layer != hash_name("main")) continue;
            EXPECT_EQ(change.before, steps.back());
            steps.push_back(change.after);
        }
        ASSERT_EQ(game.streaming().status({0, 0}, "main"), steps.back());
    }
    EXPECT_THAT(steps,
                ElementsAre(CellStatus{}, CellStatus{CellState::Loading}, CellStatus{CellState::Loaded, true},
                            CellStatus{CellState::Loaded, true, true}, CellStatus{CellState::Unloading}, CellStatus{}));
}

TEST_F(Loading, SourcesShareCellsAndChooseTheirLayers) {
    add_posts();
    town.add("vase0", 8, 8, "", "props");
    town.add("vase8", 136, 8, "", "props");
    begin();
    StreamingSource decorator = near_source;
    decorator.layers = {"props", "prop"};
    const Entity second = game.spawn("second", 136, 8, decorator);
    game.settle();
    EXPECT_TRUE(game.find("vase0") && game.find("post0") && game.find("vase8"));
    EXPECT_FALSE(game.find("post8"));
    EXPECT_THAT(game.alerts, ElementsAre(HasSubstr("has no layer \"prop\"")));

    const Entity vase = game.find("vase8");
    game.go(136, 8);
    world.destroy(second);
    game.settle();
    EXPECT_EQ(game.find("vase8"), vase);
    world.set_active(game.find("player"), false);
    game.settle();
    EXPECT_EQ(world.entity_count(), 1);
}

TEST_F(Loading, ALayerThatIsSwitchedOffKeepsItsChanges) {
    town.add("post", 8, 8);
    town.add("vase", 8, 8, "", "props");
    begin();
    game.move("vase", 9, 9);
    EXPECT_FALSE(game.streaming().set_layer_enabled("plants", false));
    ASSERT_TRUE(game.streaming().set_layer_enabled("props", false));
    game.settle();
    EXPECT_TRUE(game.find("post"));
    EXPECT_FALSE(game.find("vase"));
    ASSERT_TRUE(game.streaming().set_layer_enabled("props", true));
    game.settle();
    EXPECT_EQ(game.place("vase"), glm::dvec3(9, 0, 9));
}

TEST_F(Loading, AssetsComeBeforeTheirEntitiesAndGoAfterThem) {
    town.folder.write("tree.gltf", triangle);
    town.add("tree", 8, 8, drawn("tree.gltf"));
    town.write();
    game.open(8, 8);
    for (int round = 0; round < 2; ++round) {
        game.move("player", 8, 8);
        for (int tick = 0; tick < 50 && !game.find("tree"); ++tick) game.tick();
        ASSERT_TRUE(game.find("tree"));
        EXPECT_TRUE(game.assets().get(world.get<MeshInstance>(game.find("tree"))->mesh));
        game.move("tree", 9, 9 + round); // The second time it comes from what is stored.
        game.go(8, 200);
        game.tick(60);
        EXPECT_EQ(game.assets().size(), 0);
    }
}

TEST_F(Loading, TicksGoOnWhileOtherThreadsRead) {
    town.folder.write("slow.poster", "");
    town.add("board", 8, 8, R"("Billboard": {"poster": "slow.poster"})");
    town.add("post", 24, 8);
    town.write();
    const auto gate = std::make_shared<std::atomic<bool>>(false);
    game.assets().set_loader<Poster>([gate](LoadContext&) -> Result<Poster> { return gate->wait(false), Poster{}; });
    game.assets().set_arrival(Arrival::when_finished());
    game.open(8, 8);
    // Were anything read on this thread, the loader would never return.
    while (!game.find("post") || game.assets().size() == 0) game.tick();
    game.tick(30);
    EXPECT_EQ(game.state({0, 0}), CellState::Loading);
    EXPECT_FALSE(game.streaming().ready(game.find("player")));
    game.go(8, 200);
    game.move("player", 8, 8);
    game.tick(3);
    gate->store(true);
    gate->notify_all();
    while (!game.streaming().settled()) game.tick();
    EXPECT_TRUE(game.find("board") && game.streaming().ready(game.find("player")));
}

TEST_F(Loading, ACellCanBeGivenUpAtEveryStep) {
    town.folder.write("tree.gltf", triangle);
    add_crowd(12, 8, drawn("tree.gltf"));
    town.write();
    for (int ticks = 1; ticks < 12; ++ticks) {
        SCOPED_TRACE(ticks);
        Game visit(town.folder.path());
        visit.settings() = {.entities_per_tick = 3, .read_ticks = 2};
        visit.open(8, 8);
        visit.tick(ticks);
        visit.go(8, 200);
        EXPECT_EQ(visit.world.entity_count(), 1);

        visit.move("player", 8, 8);
        visit.tick(ticks);
        visit.move("player", 8, 200);
        visit.tick();
        visit.go(8, 8);
        EXPECT_EQ(visit.world.entity_count(), 13);
        EXPECT_EQ(visit.streaming().stored_entities(), 0);

        visit.go(8, 200);
        visit.move("player", 8, 8);
        visit.tick(ticks);
        if (ticks % 2 == 0) continue; // The game ends in mid-stream.
        close_streamed_world(visit.world);
        visit.tick(60);
        EXPECT_EQ(visit.world.entity_count(), 1);
        EXPECT_EQ(visit.assets().size(), 0);
    }
}

TEST_F(Loading, ACheckpointOfOneLoadCanBeRestoredDuringAnother) {
    town.folder.write("tree.gltf", triangle);
    town.add("post", 8, 8);
    town.add("tree", 8, 8, drawn("tree.gltf"));
    town.write();
    for (int round = 0; round < 7 * 7; ++round) {
        Game visit(town.folder.path());
        visit.settings() = {.entities_per_tick = 1, .read_ticks = 2};
        visit.assets().set_unload_period(1);
        visit.open(8, 8);
        visit.tick(1 + round / 7);
        SimulationCheckpoint checkpoint(visit.schedule);
        ASSERT_TRUE(succeeds(checkpoint.take()));
        const auto hashes = [&] {
            std::array<std::uint64_t, 6> next{};
            for (std::uint64_t& hash : next) visit.tick(), hash = state_hash(visit.world);
            return next;
        };
        const auto expected = hashes();
        visit.go(8, 200);
        visit.move("player", 8, 8);
        visit.tick(1 + round % 7);
        ASSERT_TRUE(succeeds(checkpoint.restore()));
        ASSERT_EQ(hashes(), expected) << round;
    }
}

TEST_F(Loading, ASnapshotOutlastsItsCell) {
    town.folder.write("tree.gltf", triangle);
    town.add("tree", 8, 8, drawn("tree.gltf"));
    SnapshotExchange exchange;
    detail::SnapshotPublisher publisher(world, exchange);
    game.schedule.add_system("publish", [&](World&, const Time& time) { publisher.publish(time.tick); })
        .in(Phase::Publish);
    begin();
    const Entity tree = game.find("tree");
    const SnapshotLease lease = exchange.lease();
    const auto draw = [&] {
        const Mesh* const mesh = lease->asset(lease->table<MeshInstance>().get(tree)->mesh);
        return mesh && mesh->primitives.size() == 1 && lease->poses().get(tree)->current.position().x == 8;
    };
    {
        const std::jthread renderer([&](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                ASSERT_TRUE(draw());
                std::this_thread::yield();
            }
        });
        game.go(8, 200);
        game.tick(60);
    }
    EXPECT_EQ(game.assets().size(), 0);
    EXPECT_TRUE(draw());
    EXPECT_FALSE(exchange.lease()->poses().get(tree));
}

TEST_F(Loading, MovingAboutInLoadedCellsAllocatesNothing) {
    add_posts();
    begin(8, 8, {.load_radius = 40, .visible_radius = 40, .active_radius = 20, .hysteresis = 16});
    const auto stroll = [&] {
        for (int step = 0; step < 20; ++step) {
            game.move("player", 4 + step % 8, 8);
            game.move("post0", 4 + step % 8, 8);
            game.tick();
        }
    };
    for (int round = 0; round < 3; ++round) stroll();
    EXPECT_EQ(testing::count_allocations(stroll), 0);
}

TEST_F(Loading, ClosesWithItsSceneAndForgetsItsChanges) {
    town.add("crate", 8, 8);
    town.write(R"("entities": [{"id": "sun"}], "resources": {"Health": {"points": 3}})");
    game.open(8, 8);
    game.settle();
    EXPECT_TRUE(game.find("sun"));
    EXPECT_EQ(world.resource<Health>().points, 3);
    world.destroy(game.find("crate"));
    ASSERT_TRUE(succeeds(world.switch_scene(world.create_scene("next"))));
    game.tick();
    EXPECT_FALSE(game.streaming().is_open());
    EXPECT_EQ(world.entity_count(), 0);

    game.open(8, 8);
    game.settle();
    EXPECT_EQ(world.scene_of(game.find("crate")), world.current_scene());
    game.spawn("loot", 8, 8, Streamed{});
    game.tick();
    ASSERT_TRUE(succeeds(open_streamed_world(world, ".")));
    game.settle();
    EXPECT_TRUE(game.find("sun") && game.find("crate"));
    EXPECT_EQ(world.entity_count(), 3);
    EXPECT_THAT(game.alerts, IsEmpty());
}

TEST_F(Faults, AMissingOrDamagedFileIsReportedOnce) {
    add_posts();
    town.write();
    const std::string whole = town.folder.read(Town::file({2, 0}));
    fs::remove(town.folder.path() / Town::file({0, 0}));
    town.folder.write(Town::file({2, 0}), whole.substr(0, whole.size() / 2));
    game.open(24, 8);
    game.settle();
    game.spawn("guest", 40, 8, Streamed{});
    for (int round = 0; round < 3; ++round) {
        game.leave_and_return();
        EXPECT_EQ(game.state({0, 0}), CellState::Failed);
        EXPECT_EQ(game.state({2, 0}), CellState::Failed);
        EXPECT_TRUE(game.find("post1") && game.find("guest") && game.streaming().ready(game.find("player")));
    }
    EXPECT_THAT(game.alerts, UnorderedElementsAre(HasSubstr(Town::file({0, 0})), HasSubstr(Town::file({2, 0}))));

    town.write();
    game.leave_and_return();
    EXPECT_TRUE(game.find("post0") && game.find("post2") && game.find("guest"));
}

TEST_F(Faults, AFolderOfMissingFilesNeitherFloodsNorGoesUnreported) {
    std::string cells;
    for (int index = 0; index < 1100; ++index) {
        cells += "{\"x\": " + std::to_string(index / 33) + ", \"z\": " + std::to_string(index % 33) + R"(, "file": ")" +
                 std::to_string(index) + ".scene.bin\"},";
    }
    town.folder.write(CellManifest::file_name, R"({"cell_size": 16, "cells": [)" + cells + "]}");
    game.settings().reads_per_tick = 2000;
    game.open(256, 256, {.load_radius = 450});
    game.settle();
    game.go(256, 2000);
    game.tick(7000);
    EXPECT_TRUE(succeeds(game.schedule.alerts().health()));
    EXPECT_THAT(game.alerts, SizeIs(1100));
    EXPECT_THAT(std::set(game.alerts.begin(), game.alerts.end()), SizeIs(1100));
}

TEST_F(Faults, AnEntityJoinsWithoutAnAssetThatIsMissing) {
    town.add("tree", 8, 8, drawn("gone.gltf"));
    begin();
    game.move("tree", 9, 9);
    game.leave_and_return();
    EXPECT_EQ(game.place("tree"), glm::dvec3(9, 0, 9));
    EXPECT_THAT(game.alerts, ElementsAre(HasSubstr("gone.gltf")));
}

TEST_F(Faults, AnIdThatTwoFilesHaveIsReported) {
    town.add("twin", 8, 8);
    town.add("twin", 24, 8);
    town.write(R"("entities": [{"id": "sun"}])");
    game.spawn("sun", 0, 0);
    game.open(8, 8);
    game.settle();
    EXPECT_THAT(game.alerts, ElementsAre(AllOf(HasSubstr("always.scene.json"), HasSubstr("has one of its ids")),
                                         HasSubstr("cell (1, 0): the entity \"twin\" is left out")));
}

TEST_F(Faults, AWorldThatCannotBeOpenedLeavesTheOpenOne) {
    town.add("crate", 8, 8);
    begin();
    EXPECT_THAT(open_streamed_world(world, "nowhere").error().message, HasSubstr("nowhere"));
    town.folder.write("always.scene.json", "{");
    EXPECT_THAT(open_streamed_world(world, ".").error().message, HasSubstr("always.scene.json"));
    game.leave_and_return();
    EXPECT_TRUE(game.find("crate"));
}

} // namespace
} // namespace orrery::fixtures
