#include <orrery/orrery.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/files.h>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <latch>
#include <thread>

namespace orrery {
namespace {

using ::testing::HasSubstr;

struct Age {
    std::uint64_t ticks = 0;
};

void move(Query<Transform, With<Animator>> walkers, Random random, const Time& time) {
    walkers.each([&](Entity entity, Transform& transform) {
        transform.position.x += random.for_entity(entity).between(-1, 1) * time.step;
    });
}

void emit_sparks(Query<With<Animator>> walkers, Commands commands, const Time& time) {
    walkers.each([&](Entity entity) {
        if ((entity.index() / 3 + time.tick) % 10 != 0) return;
        const NewEntity spark = commands.spawn_child(entity, Age{}, Bounds{{{}, glm::vec3(1)}});
        commands.spawn_child(spark, Transform::at(0, 1, 0));
    });
}

void age_sparks(Query<Age> sparks, Commands commands) {
    sparks.each([&](Entity entity, Age& age) {
        if (++age.ticks == 2) commands.set_parent(entity, {}, KeepTransform::World);
        if (age.ticks == 3) commands.set_active(entity, false), commands.set_active(entity, true);
        if (age.ticks == 5) commands.destroy(entity);
    });
}

/// A bit of everything: animated models, parallel systems, filters, spawns, reparents and destroys on every tick.
void add_game(App& app, int walkers) {
    app.schemas().add<Age>("Age").field(1, "ticks", &Age::ticks);
    app.include_in_snapshots<Age>();
    app.start([walkers](World& world) {
        Assets& assets = world.resource<Assets>();
        const Handle<Mesh> mesh = assets.add("mesh", Mesh{.bounds = {glm::vec3(0), glm::vec3(1)}});
        const Handle<Clip> clip = assets.add("clip", Clip{"", 1, {{.node = 0, .position = {{0, 1}, {{}, {0, 1, 0}}}}}});
        const Handle<Model> model =
            assets.add("model", Model{.nodes = {{}, {.parent = 0, .mesh = mesh}}, .clips = {clip}});
        for (int count = 0; count < walkers; ++count)
            ASSERT_TRUE(set_animator(world, *spawn_model(world, model), {clip}));
    });
    app.add_system("move", move).parallel(64);
    app.add_system("emit_sparks", emit_sparks).parallel(64);
    app.add_system("age_sparks", age_sparks).parallel(64);
    const auto watch = [](Query<Changed<WorldBounds>> moved, Removed<Age>) { EXPECT_FALSE(moved.empty()); };
    app.add_system("watch", watch).every(2, 1).run_if([](Entities entities) { return entities.count() > 0; });
}

TEST(App, OneHashAndOneLastSnapshotOnAnyWorkersFrameRateAndSlots) {
    const auto play = [](unsigned workers, double fps, std::size_t slots, std::uint64_t seed = 0) {
        App app({.snapshot_slots = slots});
        add_game(app, 300);
        const RunReport report =
            *app.run({.headless = true, .ticks = 30, .workers = workers, .fps = fps, .seed = seed, .strict = true});
        EXPECT_EQ(report.snapshots.published, 31U);
        EXPECT_EQ(report.snapshots.tick, 30U);
        EXPECT_EQ(report.snapshots.meshes, 300U);
        EXPECT_THAT(report.unhashed, ::testing::IsEmpty());
        return std::pair(report.state_hash, report.snapshots.checksum);
    };
    const auto expected = play(1, 60, 3);
    EXPECT_EQ(play(2, 15, 2), expected);
    EXPECT_EQ(play(3, 240, 3), expected);
    EXPECT_EQ(play(8, 1, 2), expected);
    EXPECT_NE(play(1, 60, 3, 1).first, expected.first);
    EXPECT_NE(play(1, 60, 3, 1).second, expected.second);
}

TEST(App, ASteadyStateTickAllocatesNothingOnAnyThread) {
    for (const unsigned workers : {1, 4}) {
        // Two slots are written in turn however late the reader is, so both are sure to have grown by tick 40.
        App app({.snapshot_slots = 2});
        add_game(app, 4200); // Enough for propagation to go parallel.
        std::size_t warm = 0;
        std::size_t allocated = 0;
        app.add_system("count", [&](const Time& time) {
            if (time.tick == 40) warm = testing::allocations_so_far();
            allocated = testing::allocations_so_far() - warm;
        });
        ASSERT_TRUE(app.run({.headless = true, .ticks = 80, .workers = workers}));
        EXPECT_GT(warm, 0U);
        EXPECT_EQ(allocated, 0U) << workers << " workers";
    }
}

TEST(App, TwoAppsInOneProcessDoNotMeetAndARunCanBeContinued) {
    App whole;
    App halves;
    add_game(whole, 100);
    add_game(halves, 100);
    std::uint64_t expected = 0;
    std::jthread other([&] { expected = whole.run({.headless = true, .ticks = 20})->state_hash; });
    ASSERT_TRUE(halves.run({.headless = true, .ticks = 8}));
    const RunReport report = *halves.run({.headless = true, .ticks = 12});
    other.join();
    EXPECT_EQ(report.state_hash, expected);
}

TEST(App, TicksGoOnWhileTheSecondThreadHoldsASnapshot) {
    App app;
    std::latch reading(1);
    std::latch ticked(1);
    std::vector<std::uint64_t> seen;
    const std::thread::id logic = std::this_thread::get_id();
    app.on_snapshot([&](const Snapshot& snapshot) {
        EXPECT_NE(std::this_thread::get_id(), logic);
        if (seen.empty()) reading.count_down(), ticked.wait();
        seen.push_back(snapshot.tick());
    });
    const auto meet = [&](const Time& time) {
        if (time.tick == 1) reading.wait();
    };
    app.add_system("meet", meet);
    app.add_system("release", [&](const Time& time) { ticked.count_down(time.tick == 20 ? 1 : 0); })
        .in(Phase::Publish)
        .every(20);
    ASSERT_TRUE(app.run({.headless = true, .ticks = 20}));
    EXPECT_THAT(seen, ::testing::ElementsAre(0, 20));
}

TEST(App, TheCatchUpBudgetDropsTimeAndSaysSo) {
    App app({.catch_up_budget = 4});
    app.schedule().set_step(1);
    const RunReport report = *app.run({.headless = true, .ticks = 4, .fps = 0.1});
    EXPECT_EQ(report.frames, 1U);
    EXPECT_EQ(report.dropped_seconds, 6);
}

TEST(App, ASystemCanEndARunThatFollowsTheClock) {
    App app;
    app.schedule().set_step(0.001);
    app.add_system("quit", [](AppExit& exit, const Time& time) { exit.requested = time.tick == 3; });
    EXPECT_EQ(app.run({.no_window = true, .fps = 1000})->ticks, 3U);
}

TEST(App, APauseHoldsAtItsOwnTickAtAnyFrameRateUntilAFrameHookGoesOn) {
    for (const double fps : {15, 240}) {
        App app;
        std::uint64_t tick = 0;
        app.add_system("pause", [&](World&, const Time& time) {
            tick = time.tick;
            if (tick == 5) app.clock().set_paused(true);
        });
        EXPECT_THAT(app.run({.headless = true, .ticks = 100, .fps = fps}).error().message,
                    HasSubstr("stopped on tick 5"));
        app.on_frame([&](const World&, FixedStep& clock, AppExit& exit) {
            exit.requested = tick == 7;
            clock.single_step();
        });
        EXPECT_EQ(app.run({.headless = true, .fps = fps})->ticks, 2U);
    }
}

TEST(App, StartUpSystemsSeeEachOthersSpawnsAndCanSetTheStep) {
    App app;
    AppExit& exit = app.world().resource<AppExit>();
    app.start([](Commands commands) { commands.spawn(Age{}); });
    app.start([](Query<Age> all) { EXPECT_EQ(all.count(), 1U); });
    app.start([&](World&) { app.schedule().set_step(1.0 / 30); });
    app.add_system("quit", [&](World&) { exit.requested = true; }).every(10);
    EXPECT_EQ(app.run({.headless = true})->frames, 20U);
}

TEST(App, AThrowingReaderFailsTheRun) {
    App app({.snapshot_slots = 2});
    app.on_snapshot([](const Snapshot&) { throw std::runtime_error("cannot draw"); });
    EXPECT_THAT(app.run({.headless = true}).error().message, HasSubstr("reader of snapshots failed"));
}

TEST(App, WritesTheGraphAndTheTrace) {
    const testing::TemporaryFolder folder;
    App app;
    add_game(app, 100);
    ASSERT_TRUE(
        app.run({.headless = true, .ticks = 3, .graph = folder.path() / "g.dot", .trace = folder.path() / "t.json"}));
    EXPECT_THAT(folder.read("g.dot"), HasSubstr(R"("orrery.advance_clips" -> "orrery.apply_clips")"));
    const nlohmann::json events = nlohmann::json::parse(folder.read("t.json")).at("traceEvents");
    const auto is_move = [](const nlohmann::json& event) {
        return event.at("name") == "move" && event.at("ph") == "X";
    };
    EXPECT_EQ(std::count_if(events.begin(), events.end(), is_move), 3 * 2);
}

TEST(App, AnInterruptEndsTheRunInOrderWithItsReport) {
    App app;
    app.add_system("interrupt", [](World&) { std::raise(SIGINT); }).every(5);
    const std::array arguments{"game", "--headless", "--json"};
    ::testing::internal::CaptureStdout();
    EXPECT_EQ(app.run(arguments.size(), arguments.data()), 0);
    EXPECT_EQ(nlohmann::json::parse(::testing::internal::GetCapturedStdout()).at("ticks"), 5);
}

} // namespace
} // namespace orrery
