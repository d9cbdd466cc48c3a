#include <orrery/orrery.h>
#include <orrery/streaming/cell_writer.h>
#include <orrery/streaming/streaming.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <format>

namespace orrery {
namespace {

using testing::succeeds;

/// Ten cells of 16 metres along X. The layer "land" has their floors, and "things" a crate over each.
class AppStreaming : public ::testing::Test {
public:
    AppStreaming() {
        std::string cells;
        for (int x = 0; x < 10; ++x) {
            const std::string number = std::to_string(x);
            folder.write("land" + number + ".scene.json", R"({"entities": [{"components": {
                "orrery.Transform": {"position": [8, -0.5, 8]}, "orrery.Collider": {"size": [16, 1, 16]}}}]})");
            folder.write("things" + number + ".scene.json", R"({"entities": [{"id": "crate)" + number + R"(",
                "components": {"orrery.Transform": {"position": [8, 1, 3]}, "orrery.Collider": {},
                "orrery.RigidBody": {}}}]})");
            for (const char* const layer : {"land", "things"}) {
                cells += std::format(R"({{"x": {0}, "z": 0, "layer": "{1}", "file": "{1}{0}.scene.json"}},)", x, layer);
            }
        }
        folder.write(CellManifest::file_name,
                     R"({"cell_size": 16, "layers": ["things", "land"], "cells": [)" + cells + "]}");
    }

    /// With a player at (8, 0, 8).
    std::unique_ptr<App> make(const AppOptions& options = {}) const {
        auto app = std::make_unique<App>(options);
        app->assets().set_root(folder.path());
        app->add_plugin(streaming_plugin());
#if __has_include(<orrery/physics/physics.h>)
        app->add_plugin(physics_plugin({.max_bodies = 64, .max_pairs = 256, .max_contacts = 256}));
#endif
        app->world().set_resource(StreamingSettings{.read_ticks = 2, .shift_distance = 40});
        app->start([](World& world) -> Result<> {
            const Entity player = world.spawn(
                Transform::at(8, 0, 8),
                StreamingSource{.load_radius = 30, .visible_radius = 30, .active_radius = 2, .hysteresis = 2});
            if (Result<> named = world.identify(player, PersistentId("player")); !named) return named;
            return open_streamed_world(world, ".");
        });
        return app;
    }

    /// The player jumps between the ends, and throws the crates about.
    std::unique_ptr<App> make_busy(const AppOptions& options = {}) const {
        std::unique_ptr<App> app = make(options);
        app->add_system("jump", [](World& world, const Time& time) {
            if (time.tick % 30 == 0) move(world, "player", time.tick % 60 == 0 ? 8 : 136);
#if __has_include(<orrery/physics/physics.h>)
            if (time.tick % 10 == 0) world.query<RigidBody>().each([](RigidBody& body) { body.impulse = {9, 2, 0}; });
#endif
        });
        return app;
    }

    static Entity find(const World& world, std::string_view id) { return world.resolve({PersistentId(id)}); }

    static void move(World& world, std::string_view id, double x) {
        world.edit<Transform>(find(world, id))->position = world_origin(world).to_world({x, 0, 8});
    }

    static glm::dvec3 place(const World& world, std::string_view id) {
        const auto* const transform = world.get<Transform>(find(world, id));
        EXPECT_TRUE(transform) << id;
        return transform ? world_origin(world).to_absolute(transform->position) : glm::dvec3(NAN);
    }

    /// Returns the last hash.
    static std::uint64_t run(App& app, RunOptions options) {
        options.headless = true;
        options.workers = std::max(options.workers, 1U);
        const Result<RunReport> report = app.run(options);
        EXPECT_TRUE(succeeds(report));
        return report ? report->state_hash : 0;
    }

    testing::TemporaryFolder folder;
    std::string recording = folder.path() / "run.rec";
};

TEST_F(AppStreaming, GivesOneHashAtAnyWorkerCountAndFrameRateAndThroughRollbacksAndSaves) {
    const std::uint64_t hash = run(*make_busy(), {.ticks = 140});
    EXPECT_EQ(run(*make_busy(), {.ticks = 140, .workers = 4, .fps = 17}), hash);
    EXPECT_EQ(run(*make_busy(), {.ticks = 140, .check_rollback = 4}), hash);
    const std::string save = folder.path() / "save.scene.bin";
    for (const std::uint64_t tick : {30U, 64U, 75U}) {
        run(*make_busy(), {.ticks = tick, .save = save});
        EXPECT_EQ(run(*make_busy(), {.ticks = 140 - tick, .load = save}), hash) << tick;
    }
}

TEST_F(AppStreaming, AReplayJoinsCellsWhenTheRecordingDid) {
    const std::unique_ptr<App> live = make_busy({.arrival = Arrival::when_finished()});
    live->before_tick([&](const World&) {
        if (live->schedule().ticks() % 5 == 0) live->assets().wait_for_io();
    });
    const std::uint64_t hash = run(*live, {.ticks = 140, .record = recording});
    EXPECT_EQ(run(*make_busy(), {.workers = 3, .replay = recording}), hash);
}

TEST_F(AppStreaming, AReplayNeedsNoHistoryThatKeptTheFilesLoaded) {
    const std::unique_ptr<App> live = make_busy();
    live->keep_history(100);
    const std::uint64_t hash = run(*live, {.ticks = 140, .record = recording});
    EXPECT_EQ(run(*make_busy(), {.replay = recording}), hash);

    EXPECT_EQ(run(*make_busy(), {.ticks = 140, .record = recording}), hash);
    const std::unique_ptr<App> again = make_busy();
    again->keep_history(100);
    EXPECT_EQ(run(*again, {.replay = recording}), hash);
}

TEST_F(AppStreaming, ARecordingCanBeginInMidStream) {
    const std::unique_ptr<App> live = make_busy();
    run(*live, {.ticks = 33});
    const std::uint64_t hash = run(*live, {.ticks = 50, .record = recording});
    EXPECT_EQ(run(*make_busy(), {.replay = recording}), hash);
}

#if __has_include(<orrery/physics/physics.h>)

TEST_F(AppStreaming, BodiesMoveOnlyInActiveCellsAndRestWhereTheyWereLeft) {
    const std::unique_ptr<App> app = make();
    World& world = app->world();
    run(*app, {.ticks = 100});
    EXPECT_NEAR(place(world, "crate0").y, 0.5, 0.03);
    EXPECT_EQ(place(world, "crate1").y, 1);
    EXPECT_EQ(world.resource<PhysicsQueries>().body_count(), 3); // One crate, and two floors.

    world.edit<RigidBody>(find(world, "crate0"))->impulse = {5, 0, 0};
    run(*app, {.ticks = 120});
    const glm::dvec3 rest = place(world, "crate0");
    ASSERT_GT(rest.x, 9);
    move(world, "player", 136);
    run(*app, {.ticks = 30});
    EXPECT_FALSE(find(world, "crate0"));
    move(world, "player", 8);
    run(*app, {.ticks = 60});
    EXPECT_LT(glm::distance(place(world, "crate0"), rest), 0.01);
}

TEST_F(AppStreaming, NothingFallsThroughGroundThatHasYetToLoad) {
    const std::unique_ptr<App> app = make();
    World& world = app->world();
    world.resource<StreamingSettings>().read_ticks = 20;
    run(*app, {.ticks = 1});
    const Entity player = find(world, "player");
    world.add(player, CharacterController{});
    const Entity ball = world.spawn(Transform::at(136, 2, 12), Collider::sphere(0.5F), RigidBody{});
    app->add_system("watch", [](Query<const Transform> all) {
        all.each([](const Transform& transform) { ASSERT_GT(transform.position.y, -0.6F); });
    });
    run(*app, {.ticks = 60});
    EXPECT_TRUE(world.get<CharacterController>(player)->grounded);
    EXPECT_EQ(world.get<Transform>(ball)->position.y, 2);

    move(world, "player", 136);
    run(*app, {.ticks = 1});
    EXPECT_FALSE(world.resource<Streaming>().ready(player));
    run(*app, {.ticks = 90});
    EXPECT_TRUE(world.resource<Streaming>().ready(player));
    EXPECT_NEAR(world.get<Transform>(ball)->position.y, 0.5, 0.03);
}

TEST_F(AppStreaming, APlayerWalksOnThroughCellsAndShiftsAndPastADamagedLayer) {
    folder.write("things2.scene.json", "damaged");
    const std::unique_ptr<App> app = make();
    World& world = app->world();
    run(*app, {.ticks = 30});
    world.add(find(world, "player"), CharacterController{.desired_velocity = {30, 0, 0}});
    run(*app, {.ticks = 240});
    EXPECT_NEAR(place(world, "player").x, 128, 1);
    EXPECT_NEAR(place(world, "player").y, 0, 0.05);
    EXPECT_GT(world_origin(world).position.x, 80);
}

#endif

} // namespace
} // namespace orrery
