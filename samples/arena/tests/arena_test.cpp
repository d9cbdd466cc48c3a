#include "arena.h"

#include <orrery/editing/document.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>
#include <orrery/testing/virtual_display.h>

#include <gmock/gmock.h>

namespace arena {
namespace {

using namespace orrery;
using orrery::testing::succeeds;
using orrery::testing::xdotool;

struct Game {
    explicit Game(const std::filesystem::path& folder)
        : options{.autopilot_if_headless = false, .quick_save = folder / "quick.scene.bin"} {
        add_game(app, options);
    }

    Options options;
    App app{{.rendering = {.samples = 1, .shadow_size = 0}}};
};

class Arena : public ::testing::Test {
public:
    /// Returns the hash.
    std::uint64_t run(std::uint64_t ticks) {
        const Result<RunReport> report = app.run({.headless = true, .ticks = ticks, .workers = 2, .strict = true});
        EXPECT_TRUE(succeeds(report));
        if (!report) return 0;
        EXPECT_THAT(report->unhashed, ::testing::IsEmpty());
        EXPECT_EQ(report->commands.refused + report->alerts.raised, 0U);
        return report->state_hash;
    }

    void tap(KeyCode key) {
        for (const bool down : {true, false}) app.controls().feed(DeviceEvent::button(key, down));
    }

    const Match& match() const { return world.resource<Match>(); }
    Entity hero() const { return match().hero; }
    glm::vec3 place() const { return world.get<Transform>(hero())->position; }
    void put_hero(glm::vec3 position) { world.edit<Transform>(hero())->position = position; }
    const CharacterController& legs() const { return *world.get<CharacterController>(hero()); }

    orrery::testing::TemporaryFolder folder;
    Game game{folder.path()};
    App& app = game.app;
    World& world = app.world();
};

TEST_F(Arena, AnEditedLevelPlaysTheSameAfterEachStopAndFromItsFile) {
    run(0);
    Document document(app.schedule(), folder.path() / "level.scene.json");
    const auto ball_of = [](World& in) {
        Entity ball;
        in.query<const Name>().each(
            [&](Entity entity, const Name& name) { ball = name.text == "Ball" ? entity : ball; });
        return ball;
    };
    const auto height = [&](World& in) { return in.get<Transform>(ball_of(in))->position.y; };
    ASSERT_TRUE(succeeds(document.edits().set(ball_of(world), "orrery.Transform", "position.y", 6)));
    ASSERT_TRUE(succeeds(document.save()));

    ASSERT_TRUE(succeeds(document.play()));
    const std::uint64_t first = run(30);
    const float fallen = height(world);
    EXPECT_NEAR(fallen, 4.8F, 0.2F);
    // Physics follows an edit while playing, and forgets it at the stop.
    ASSERT_TRUE(succeeds(document.edits().destroy(ball_of(world))));
    run(5);
    ASSERT_TRUE(succeeds(document.edits().undo()));
    run(5);
    EXPECT_LT(height(world), fallen);
    ASSERT_TRUE(succeeds(document.stop()));
    EXPECT_EQ(height(world), 6);
    ASSERT_TRUE(succeeds(document.play()));
    EXPECT_EQ(run(30), first);

    Game later(folder.path());
    ASSERT_TRUE(succeeds(later.app.run({.headless = true, .ticks = 30, .load = document.path()})));
    EXPECT_TRUE(later.app.world().has<Hero>(later.app.world().resource<Match>().hero));
    EXPECT_FLOAT_EQ(height(later.app.world()), fallen);
}

TEST_F(Arena, AJumpGoesFromTheKeyToTheSnapshotInOneTick) {
    app.controls().feed(DeviceEvent::button(KeyCode::D, true));
    run(5);
    ASSERT_TRUE(world.has<Moving>(hero()) && legs().grounded);
    const glm::vec3 before = place();
    const float stride_before = world.get<ClipMixer>(hero())->parameter;
    const Entity hand = *find_bone(world, hero(), weapon_bone);
    const Transform hand_before = *world.get<Transform>(world.parent(hand));
    const Listener<JumpWanted> commands = app.events().listener<JumpWanted>();

    tap(KeyCode::Space);
    run(1);

    // The input has become a command, and gameplay has allowed it.
    ASSERT_EQ(std::ranges::count(commands.poll(), hero(), &JumpWanted::target), 1);
    EXPECT_TRUE(world.has<Jumping>(hero()));
    // Physics has moved the body.
    EXPECT_GT(place().y, before.y + 0.1F);
    EXPECT_FALSE(legs().grounded);
    // Animation has read this tick's movement, and begun the jump.
    const float speed = glm::length(level(place() - before)) / static_cast<float>(app.schedule().step());
    EXPECT_NEAR(world.get<ClipMixer>(hero())->parameter, speed, 0.01F);
    EXPECT_GT(speed, stride_before + 0.1F);
    EXPECT_EQ(app.assets().get(world.get<Animator>(hero())->clip)->name, "jump");
    EXPECT_NE(*world.get<Transform>(world.parent(hand)), hand_before);

    // The snapshot of this tick has the body, every bone, and the sword.
    const SnapshotLease snapshot = app.snapshots().lease();
    EXPECT_EQ(snapshot->tick(), 6U);
    EXPECT_EQ(snapshot->poses().get(hero())->previous.position(), before);
    EXPECT_EQ(snapshot->poses().get(hero())->current.position(), place());
    std::vector<Entity> parts{*world.children(hand).begin()};
    snapshot->table<SkinJoints>().each([&](Entity entity, const SkinJoints& skeleton) {
        if (world.get<ModelPart>(entity)->instance == hero())
            parts.insert(parts.end(), skeleton.joints.begin(), skeleton.joints.end());
    });
    EXPECT_GT(parts.size(), 10U);
    for (const Entity part : parts) {
        const glm::mat4 error =
            snapshot->poses().get(part)->current.matrix() - world.compute_world_transform(part).matrix();
        for (int column = 0; column < 4; ++column) EXPECT_LT(glm::length(error[column]), 1e-4F);
    }
}

TEST_F(Arena, AJumpInTheAirIsRefused) {
    run(5);
    tap(KeyCode::Space);
    run(10);
    const float rising = legs().vertical_speed;
    tap(KeyCode::Space);
    run(1);
    EXPECT_LT(legs().vertical_speed, rising);
    run(45);
    EXPECT_TRUE(world.has<Moving>(hero()) && legs().grounded);
}

TEST_F(Arena, TheAutopilotFightsKillsAndMeetsNewWavesWithin900Ticks) {
    game.options.autopilot = true;
    const Listener<Blow> blows = app.events().listener<Blow>();
    const Listener<JumpWanted> jumps = app.events().listener<JumpWanted>();
    run(900);
    EXPECT_GE(match().kills, 3U);
    EXPECT_GE(match().wave, 2U);
    EXPECT_GT(match().score, match().kills * 100);
    const Reader<Blow> dealt = blows.poll();
    EXPECT_GT(std::ranges::count(dealt, hero(), &Blow::target), 0);
    EXPECT_TRUE(std::ranges::any_of(dealt, [&](const Blow& blow) { return world.has<RigidBody>(blow.target); }));
    EXPECT_FALSE(jumps.poll().empty());
}

#if __has_include(<orrery/script/scripts.h>)
TEST_F(Arena, TheScriptedStalkerWoundsTheHeroWithin900Ticks) {
    game.options.autopilot = true;
    int wounds = 0;
    app.on<Blow>([&](World&, const Blow& blow) {
        // No other enemy deals this much, and it is the script that says so.
        if (blow.target == hero() && blow.damage == 9) ++wounds;
    });
    run(900);
    EXPECT_GT(wounds, 0);
}
#endif

TEST_F(Arena, ABlowTopplesAStackOfCrates) {
    run(1);
    Entity top;
    world.query<const Transform, With<RigidBody>>().each([&](Entity crate, const Transform& transform) {
        if (glm::distance(transform.position, places::crate_stacks[1] + up * 2.5F) < 0.2F) top = crate;
    });
    ASSERT_TRUE(top);
    put_hero(places::crate_stacks[1] + glm::vec3(0, 0, 1.4F));
    run(2);
    tap(KeyCode::J);
    run(150);
    EXPECT_LT(world.get<Transform>(top)->position.y, 2);
}

TEST_F(Arena, ThePlatformCarriesTheHeroUp) {
    run(1);
    put_hero(places::platform_low + up * 0.3F);
    run(240);
    EXPECT_TRUE(world.has<Shuttle>(legs().ground));
    EXPECT_LT(glm::distance(place(), places::platform_high + up * 0.2F), 0.3F);
    EXPECT_LT(world.get<ClipMixer>(hero())->parameter, 0.1F);
}

TEST_F(Arena, TheTeleporterSendsTheHeroToTheTowerAndIsNotDrawnOnTheWay) {
    run(1);
    put_hero(places::ground_pad);
    run(1);
    const SnapshotPose pose = *app.snapshots().lease()->poses().get(hero());
    EXPECT_EQ(pose.previous, pose.current);
    run(30);
    EXPECT_NEAR(place().y, places::tower_height, 0.1F);
    EXPECT_TRUE(legs().grounded);
}

TEST_F(Arena, AFallenHeroStartsAgainWithTheBestScore) {
    run(1);
    const std::size_t entities = world.entity_count();
    const Entity fallen = hero();
    put_hero(level(places::gems.front()));
    run(2);
    app.events().send(Blow{fallen, 1000});
    run(110);
    ASSERT_TRUE(world.has<Dead>(fallen));
    tap(KeyCode::Enter);
    run(1);
    EXPECT_FALSE(world.alive(fallen));
    EXPECT_EQ(world.get<Health>(hero())->points, 100);
    EXPECT_TRUE(match().score == 0 && match().best == 50);
    EXPECT_EQ(world.entity_count(), entities);
}

TEST_F(Arena, ASaveWithoutItsMatchIsAnErrorAlsoOnAutopilot) {
    const std::string save = folder.path() / "edited.scene.json";
    run(1);
    world.remove_resource<Match>();
    ASSERT_TRUE(succeeds(app.save(save)));
    game.options.autopilot = true;
    const Result<RunReport> report = app.run({.headless = true, .ticks = 1, .load = save});
    ASSERT_FALSE(report);
    EXPECT_THAT(report.error().message, ::testing::HasSubstr("no resource arena::Match"));
}

TEST_F(Arena, AGameWithAQuickSaveALoadAndARewindReplays) {
    game.options.autopilot = true;
    std::vector<std::uint64_t> ticks; // At each frame.
    std::map<std::uint64_t, glm::vec3> places_seen;
    app.on_frame([&](const World&, FixedStep&, AppExit&) {
        ticks.push_back(app.schedule().ticks());
        EXPECT_EQ(places_seen.emplace(ticks.back(), place()).first->second, place()) << "at tick " << ticks.back();
        if (ticks.size() == 100) tap(KeyCode::F5);
        if (ticks.size() == 160) tap(KeyCode::F9);
        if (ticks.size() == 220 || ticks.size() == 230)
            app.controls().feed(DeviceEvent::button(KeyCode::R, ticks.size() == 220));
    });
    const std::string recording = folder.path() / "game.rec";
    const Result<RunReport> played = app.run({.headless = true, .ticks = 260, .record = recording});
    ASSERT_TRUE(succeeds(played));
    EXPECT_EQ(ticks[160], 100U);
    EXPECT_EQ(ticks[229], ticks[220] - 18);

    std::filesystem::remove(game.options.quick_save);
    Game again(folder.path());
    const Result<RunReport> replayed = again.app.run({.headless = true, .replay = recording});
    ASSERT_TRUE(succeeds(replayed));
    EXPECT_EQ(replayed->state_hash, played->state_hash);
}

TEST_F(Arena, RealKeysInTheRealWindowMakeTheHeroJump) {
    const orrery::testing::VirtualDisplay display;
    if (!display.usable()) GTEST_SKIP() << "needs windows, Xvfb and xdotool";
    run(5);
    const Entity jumper = hero();
    const float ground = place().y;

    // What the thread that draws is given.
    std::atomic<float> height = ground;
    std::atomic<int> drawn = 0;
    app.on_snapshot([&](const Snapshot& snapshot) {
        height = std::max(height.load(), snapshot.poses().get(jumper)->current.position().y);
        ++drawn;
    });
    bool pressed = false;
    app.on_frame([&](const World&, FixedStep&, AppExit& exit) {
        exit.requested = height > ground + 1;
        if (drawn < 2 || std::exchange(pressed, true)) return;
        EXPECT_LT(height, ground + 0.1F);
        EXPECT_TRUE(orrery::testing::xdotool_on("arena test", {"windowfocus", "--sync"}) && xdotool({"key", "space"}));
    });
    const Result<RunReport> report =
        app.run({.ticks = 600, .width = 160, .height = 90, .title = "arena test", .latency = Latency::SameFrame});
    ASSERT_TRUE(succeeds(report));
    EXPECT_GT(height, ground + 1);
    EXPECT_GT(report->render.frames, 2U);
}

} // namespace
} // namespace arena
