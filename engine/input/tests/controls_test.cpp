#include <orrery/input/controls.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/schedule/fixed_step.h>
#include <orrery/schedule/schedule.h>
#include <orrery/serialize/detail/save_world.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>
#include <orrery/world/detail/state_parts.h>

#include <gmock/gmock.h>

#include <set>

namespace orrery {
namespace {

using ::testing::ElementsAre;
using testing::succeeds;

constexpr InputAction jump{"jump"};
constexpr InputAction walk{"walk"};
constexpr InputAction look{"look"};
constexpr FrameAction quick_save{"quick_save"};

/// '.' at rest, 'P' pressed, '-' held, 'R' released, and 'X' released and pressed again.
char letter(bool pressed, bool held, bool released) {
    if (pressed) return !held ? '?' : released ? 'X' : 'P';
    return held ? (released ? '?' : '-') : released ? 'R' : '.';
}

struct Game {
    Game() {
        schedule.set_strict(true);
        schedule
            .add_system("watch",
                        [this](const Input& input) {
                            seen = letter(input.pressed(jump), input.held(jump), input.released(jump));
                        })
            .in(Phase::Input);
        controls.bind(jump, KeyCode::Space).bind(jump, MouseButton::Left).bind(jump, GamepadButton::South);
    }

    /// A letter for what the first system of each tick saw of `jump`.
    std::string ticks(std::uint32_t count = 1) {
        std::string letters;
        for (; count > 0; --count) {
            controls.flush();
            EXPECT_TRUE(succeeds(schedule.tick(*workers)));
            letters += seen;
        }
        return letters;
    }

    /// After one more tick.
    const Input& next() { return ticks(), world.resource<Input>(); }

    void down(auto button) { controls.feed(DeviceEvent::button(button, true)); }
    void up(auto button) { controls.feed(DeviceEvent::button(button, false)); }
    void tap(auto button) { down(button), up(button); }

    void save(const std::filesystem::path& path) {
        ASSERT_TRUE(succeeds(detail::save_world(world, path, {{schedule.ticks(), 0, schedule.step()}})));
    }
    void load(const std::filesystem::path& path) {
        const Result<SceneFile> file = SceneFile::read(path, world.schemas());
        ASSERT_TRUE(succeeds(file) && succeeds(detail::restore_world(world, *file)));
        schedule.resume(file->moment()->tick, file->moment()->step);
    }

    World world;
    Schedule schedule{world};
    Controls controls{schedule};
    std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
    char seen = 0;
};

class Actions : public ::testing::Test, public Game {};

TEST_F(Actions, ATapInAFrameWithNoTickAndAPressInAFrameWithThreeAreOneJumpEach) {
    FixedStep clock(1);
    tap(KeyCode::Space);
    EXPECT_EQ(ticks(clock.advance(0.5)), "");
    EXPECT_EQ(ticks(clock.advance(3)), "PR.");
    down(KeyCode::Space);
    EXPECT_EQ(ticks(clock.advance(3)), "P--");
}

TEST_F(Actions, TwoTapsInOneFrameAreTwoJumpsAlsoUnderABudget) {
    schedule.events().set_budget({.events_per_tick = 1});
    schedule.on<int>([](World&, int) {});
    for (int event = 0; event < 50; ++event) schedule.events().send(event);
    tap(KeyCode::Space), tap(KeyCode::Space);
    EXPECT_EQ(ticks(4), "PXR.");
}

TEST_F(Actions, ASecondKeyAndKeyRepeatPressNothingAgain) {
    down(KeyCode::Space);
    EXPECT_EQ(ticks(), "P");
    down(KeyCode::Space), down(MouseButton::Left), up(KeyCode::Space);
    EXPECT_EQ(ticks(), "-");
    up(MouseButton::Left), up(MouseButton::Left);
    EXPECT_EQ(ticks(2), "R.");
}

TEST_F(Actions, LosingFocusAndUnpluggingRelease) {
    down(KeyCode::Space), down(MouseButton::Left), down(GamepadButton::South);
    EXPECT_EQ(ticks(), "P");
    controls.feed(DeviceEvent::focus(false));
    EXPECT_EQ(ticks(), "R");
    up(GamepadButton::South), down(GamepadButton::South);
    EXPECT_EQ(ticks(), ".");
    controls.feed(DeviceEvent::focus(true));
    EXPECT_EQ(ticks(), "-");
    controls.feed(DeviceEvent::plug(0, false));
    EXPECT_EQ(ticks(2), "R.");
}

TEST_F(Actions, ALongPauseKeepsWhatCameBeforeAndWhatIsStillDownAndTakesNoMemory) {
    controls.bind(look, MouseAxis::Motion).bind(quick_save, KeyCode::F5);
    tap(KeyCode::Space), tap(KeyCode::F5);
    controls.begin_frame();
    controls.set_paused(true);
    int saves = 0;
    const std::size_t allocations = testing::count_allocations([&] {
        for (int frame = 0; frame < 100'000; ++frame) {
            tap(KeyCode::Space), tap(KeyCode::F5);
            controls.feed(DeviceEvent::pointer({0, 0}, {1, 1}));
            controls.begin_frame();
            saves += controls.pressed(quick_save) ? 1 : 0;
        }
    });
    EXPECT_TRUE(allocations == 0 && saves == 100'000);
    controls.set_paused(false);
    EXPECT_EQ(ticks(), "P");
    EXPECT_EQ(world.resource<Input>().vector(look), glm::vec2(0));
    EXPECT_EQ(ticks(2), "R.");

    controls.set_paused(true);
    tap(KeyCode::Space), down(KeyCode::Space);
    EXPECT_EQ(ticks(2), "P-"); // Single steps.
    controls.set_paused(false);
    EXPECT_EQ(ticks(), "-");
}

TEST_F(Actions, OnlySoManyPressesWait) {
    for (int count = 0; count < 1000; ++count) tap(KeyCode::Space);
    EXPECT_EQ(ticks(66), 'P' + std::string(Controls::max_waiting_presses - 1, 'X') + "R.");
}

TEST_F(Actions, KeysMakeAxesAndVectorsWithNoFasterDiagonal) {
    controls.bind(walk, InputBinding::wasd()).bind(walk, InputBinding::arrows());
    controls.bind(look, InputBinding::axis(KeyCode::Q, KeyCode::E).scaled({3, 3}));
    down(KeyCode::W), down(KeyCode::Up), down(KeyCode::Q);
    EXPECT_EQ(next().vector(walk), glm::vec2(0, 1));
    EXPECT_EQ(next().axis(look), -3);
    down(KeyCode::A), down(KeyCode::E), up(KeyCode::Up);
    EXPECT_LT(glm::distance(next().vector(walk), glm::vec2(-0.70711F, 0.70711F)), 1e-4F);
    EXPECT_TRUE(next().axis(look) == 0 && !next().held(look));
    up(KeyCode::W), up(KeyCode::A), tap(KeyCode::S), tap(KeyCode::Right);
    for (const glm::vec2 expected : {glm::vec2(0, -1), glm::vec2(1, 0), glm::vec2(0)})
        EXPECT_EQ(next().vector(walk), expected);
}

TEST_F(Actions, AStickHasARoundDeadZoneAndATremblingTriggerPressesOnce) {
    controls.bind(walk, InputBinding(GamepadAxis::LeftStick).with_dead_zone(0.2F));
    const auto pushed = [&](glm::vec2 to) {
        controls.feed(DeviceEvent::axis(GamepadAxis::LeftStick, to));
        return next().vector(walk);
    };
    EXPECT_EQ(pushed({0.14F, -0.14F}), glm::vec2(0));
    EXPECT_LT(glm::distance(pushed({0.15F, 0.2F}), glm::vec2(0.6F, 0.8F) / 16.0F), 1e-5F);
    EXPECT_NEAR(glm::length(pushed({1, 1})), 1, 1e-6);

    controls.bind(jump, InputBinding(GamepadAxis::RightTrigger).with_dead_zone(0));
    std::string letters;
    for (const float depth : {0.49F, 0.51F, 0.49F, 0.51F, 0.3F}) {
        controls.feed(DeviceEvent::axis(GamepadAxis::RightTrigger, {depth, 0}));
        letters += ticks();
    }
    EXPECT_EQ(letters, ".P--R");
    EXPECT_FLOAT_EQ(next().axis(jump), 0.3F);
}

TEST_F(Actions, MotionAndTheWheelAddUpAndGoToOneTick) {
    constexpr InputAction zoom{"zoom"};
    constexpr InputAction aim{"aim"};
    controls.bind(look, InputBinding(MouseAxis::Motion).scaled({1, -1})).bind(aim, MouseAxis::Pointer);
    controls.bind(zoom, MouseAxis::Wheel).bind(jump, MouseAxis::WheelDown);
    controls.feed(DeviceEvent::pointer({0.1F, 0.1F}, {2, 3}));
    controls.feed(DeviceEvent::pointer({0.75F, 1.5F}, {4, 5}));
    for (const float notches : {1.0F, -0.5F, -0.75F, -1.0F}) controls.feed(DeviceEvent::wheel(notches));
    EXPECT_EQ(ticks(), "P");
    const Input& input = world.resource<Input>();
    EXPECT_TRUE(input.vector(look) == glm::vec2(6, -8) && input.axis(zoom) == -1.25F);
    EXPECT_EQ(ticks(2), "XR");
    EXPECT_TRUE(input.vector(look) == glm::vec2(0) && input.axis(zoom) == 0);
    EXPECT_TRUE(input.vector(aim) == glm::vec2(0.75F, 1) && !input.held(aim));
}

TEST_F(Actions, RebindingToAKeyThatIsDownPressesNothing) {
    down(KeyCode::Space), down(KeyCode::J);
    controls.begin_frame();
    EXPECT_EQ(ticks(), "P");
    EXPECT_TRUE(controls.uses(KeyCode::Space) && !controls.uses(KeyCode::J) && !controls.uses(KeyCode::A));
    controls.unbind(jump);
    EXPECT_EQ(ticks(), "R");
    controls.bind(jump, *controls.last_button()).bind(jump, KeyCode::J);
    EXPECT_THAT(controls.bindings(jump), ElementsAre(InputBinding(KeyCode::J)));
    EXPECT_EQ(ticks(), "-");
    up(KeyCode::J), tap(KeyCode::Space);
    EXPECT_EQ(ticks(2), "R.");
    controls.begin_frame(), controls.begin_frame();
    EXPECT_FALSE(controls.last_button());
}

TEST_F(Actions, EachPlayerHasAGamepadAndKeepsItWhenAnotherGoes) {
    constexpr InputAction second = jump.for_player(1);
    controls.bind(second, GamepadButton::South);
    controls.feed(DeviceEvent::plug(7, true)), controls.feed(DeviceEvent::plug(2, true));
    controls.feed(DeviceEvent::button(GamepadButton::South, true, 2));
    EXPECT_TRUE(next().pressed(second) && seen == '.');
    controls.feed(DeviceEvent::plug(7, false));
    EXPECT_TRUE(next().held(second) && !controls.gamepad_of(0) && controls.gamepad_of(1) == 2);
    controls.feed(DeviceEvent::plug(9, true));
    controls.swap_gamepads(0, 1);
    EXPECT_TRUE(next().released(second) && seen == '-' && controls.gamepad_of(1) == 9);
}

TEST_F(Actions, TypedTextIsNoButtonAndNoGamepad) {
    controls.feed(DeviceEvent::text(U'\u4e2d'));
    controls.begin_frame();
    EXPECT_FALSE(controls.gamepad_of(0));
    EXPECT_FALSE(controls.last_button());
}

TEST_F(Actions, FrameActionsMalformedEventsAndPastInputLeaveNoTraceInTheHash) {
    Game idle;
    idle.ticks(3);
    controls.bind(quick_save, KeyCode::F5).bind(look, MouseAxis::Motion).bind(walk, GamepadAxis::LeftStick);
    tap(KeyCode::Space);
    ticks();
    EXPECT_NE(detail::hash_world(world), detail::hash_world(idle.world));
    ticks();
    down(KeyCode::F5);
    controls.feed(DeviceEvent::pointer({0, 0}, {NAN, 0}));
    controls.feed(DeviceEvent::axis(GamepadAxis::LeftStick, {INFINITY, 0}));
    controls.feed(DeviceEvent::button(GamepadButton::South, true, 200));
    for (std::uint8_t kind = 0; kind < 10; ++kind) controls.feed({static_cast<DeviceEvent::Kind>(kind), 255, true});
    controls.set(walk, NAN);
    controls.begin_frame();
    EXPECT_TRUE(controls.pressed(quick_save) && controls.axis(quick_save) == 1);
    controls.begin_frame();
    EXPECT_TRUE(!controls.pressed(quick_save) && controls.held(quick_save));
    ticks();
    EXPECT_EQ(detail::hash_world(world), detail::hash_world(idle.world));
}

TEST_F(Actions, AfterALoadTheyAreWhatTheDevicesHoldWithNoPhantomPress) {
    const testing::TemporaryFolder folder;
    const std::filesystem::path resting = folder.path() / "resting.scene.bin";
    const std::filesystem::path jumping = folder.path() / "jumping.scene.json";
    ticks(2);
    save(resting);
    down(KeyCode::Space);
    controls.set(walk, {1, 0});
    EXPECT_EQ(ticks(), "P");
    save(jumping);
    load(resting);
    EXPECT_EQ(ticks(), "-");
    load(jumping);
    EXPECT_EQ(ticks(), "-");

    Game fresh;
    fresh.load(jumping);
    EXPECT_TRUE(fresh.next().released(walk) && fresh.seen == 'R');
    // A real press is not lost to a restore, which a check of rollback makes on every tick.
    fresh.tap(KeyCode::Space);
    fresh.load(resting);
    EXPECT_EQ(fresh.ticks(3), "PR.");
    fresh.world.remove_resource<Input>();
    fresh.tap(KeyCode::Space);
    EXPECT_EQ(fresh.ticks(), "P");
}

TEST_F(Actions, AnAutopilotsValuesLastOneTick) {
    std::string letters;
    for (const char order : std::string_view("hh.pp.s")) {
        if (order == 'h') controls.hold(jump);
        if (order == 'p') controls.press(jump);
        if (order == 's') controls.set(jump, 0.25F);
        letters += ticks();
    }
    EXPECT_EQ(letters, "P-RPXR.");
    EXPECT_EQ(world.resource<Input>().axis(jump), 0.25F);
}

TEST(Autopilot, GoesOnFromEachSaveInAFreshGameWithTheSameHashes) {
    const auto step = [](Game& game) {
        RandomStream random(game.schedule.ticks());
        if (random.chance(0.6F)) game.controls.hold(jump);
        if (random.chance(0.2F)) game.controls.press(look);
        if (random.chance(0.7F)) game.controls.set(walk, {random.between(-1, 1), -0.0F});
        game.ticks();
        return detail::hash_world(game.world);
    };
    const testing::TemporaryFolder folder;
    const std::filesystem::path path = folder.path() / "a.scene.bin";
    Game whole;
    step(whole);
    for (int round = 0; round < 20; ++round) {
        whole.save(path);
        Game fresh;
        fresh.load(path);
        for (int tick = 0; tick < 3; ++tick) ASSERT_EQ(step(fresh), step(whole)) << round;
    }
}

TEST_F(Actions, ASteadyTickAllocatesNothing) {
    controls.bind(look, MouseAxis::Motion);
    const auto play = [&] {
        for (int frame = 0; frame < 3000; ++frame) {
            controls.feed(DeviceEvent::button(KeyCode::Space, frame % 3 == 0));
            controls.feed(DeviceEvent::pointer({0, 0}, {frame % 5, 0}));
            controls.begin_frame();
            controls.flush();
            if (!schedule.tick(*workers)) ADD_FAILURE();
        }
    };
    play();
    EXPECT_EQ(testing::count_allocations(play), 0U);
}

/// The rule, in the plainest terms: each time that the first of its buttons goes down, one tick is owed a press.
struct ObviousJump {
    void feed(const DeviceEvent& event) {
        using Kind = DeviceEvent::Kind;
        if (event.kind == Kind::Focus) {
            down.clear();
        } else if (event.kind == Kind::Plug) {
            down.erase(Kind::Gamepad);
        } else if (event.on) {
            owed += down.empty() ? 1 : 0;
            down.insert(event.kind);
        } else {
            down.erase(event.kind);
        }
    }

    char tick() {
        const bool pressed = owed > 0;
        owed -= pressed ? 1 : 0;
        const bool was_held = std::exchange(held, pressed || !down.empty());
        return letter(pressed, held, was_held && (pressed || !held));
    }

    std::set<DeviceEvent::Kind> down;
    int owed = 0;
    bool held = false;
};

TEST(AnyFrameRate, EachTickSeesWhatTheObviousModelDoesAndNoPressIsLostOrDoubled) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        RandomStream random(seed);
        std::vector<std::pair<double, DeviceEvent>> script;
        for (double time = 0; time < 2;) {
            time += random.chance(0.5F) ? 0.001 : random.unit() / 15;
            const bool on = random.chance(0.4F);
            const std::array choices{DeviceEvent::button(KeyCode::Space, on),
                                     DeviceEvent::button(MouseButton::Left, on),
                                     DeviceEvent::button(GamepadButton::South, on), DeviceEvent::plug(0, false)};
            script.emplace_back(time, choices[random.below(4)]);
            if (!random.chance(0.05F)) continue;
            for (const DeviceEvent& event : {choices[3], DeviceEvent::focus(false), DeviceEvent::focus(true)})
                script.emplace_back(time, event);
        }
        ObviousJump all_at_once;
        for (const auto& [time, event] : script) all_at_once.feed(event);
        ASSERT_GT(all_at_once.owed, 0);

        for (const double fps : {4.0, 15.0, 60.0, 144.0, 1000.0}) {
            Game game;
            ObviousJump model;
            FixedStep clock(game.schedule.step());
            std::string seen;
            std::string expected;
            auto next = script.begin();
            for (double time = 0; time < 3;) {
                const double length = random.between(0.5F, 1.5F) / fps;
                for (time += length; next != script.end() && next->first <= time; ++next)
                    game.controls.feed(next->second), model.feed(next->second);
                seen += game.ticks(clock.advance(length));
                while (expected.size() < seen.size()) expected += model.tick();
            }
            ASSERT_EQ(seen, expected) << "seed " << seed << " at " << fps;
            ASSERT_EQ(std::ranges::count(seen, 'P') + std::ranges::count(seen, 'X'), all_at_once.owed);
        }
    }
}

} // namespace
} // namespace orrery
