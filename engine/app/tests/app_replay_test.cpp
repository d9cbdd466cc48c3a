#include <orrery/orrery.h>
#include <orrery/platform/file.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using testing::succeeds;

constexpr InputAction push{"push"};

struct Cart {
    std::uint64_t place = 0;
};

/// A cart that random numbers and a key push, and on tick `stray` something that Orrery cannot see.
struct Track {
    Track() {
        app.schemas().add<Cart>("Cart").field(1, "place", &Cart::place);
        app.flags().number("--carts", "How many", carts);
        app.controls().bind(push, KeyCode::Space);
        app.start([this](Commands commands) {
            for (int count = 0; count < carts; ++count) commands.spawn(Cart{}, Transform{});
        });
        app.add_system("roll", [this](Query<Cart> all, const Input& input, const Time& time, Random random) {
            const std::uint64_t hidden = time.tick == stray ? ++strays : 0;
            all.each([&](Cart& cart) {
                cart.place += random.for_system().below(9) + (input.pressed(push) ? 1000 : 0) + hidden;
            });
        });
    }

    void push_every(std::uint64_t ticks) {
        app.before_tick([this, ticks](const World&) {
            if (app.schedule().ticks() % ticks == 0) app.controls().press(push);
        });
    }

    /// Returns the exit status and all the output.
    std::string main(const std::vector<std::string>& words) {
        std::vector<const char*> argv{"track", "--headless", "--json"};
        for (const std::string& word : words) argv.push_back(word.c_str());
        ::testing::internal::CaptureStdout();
        ::testing::internal::CaptureStderr();
        const int status = app.run(static_cast<int>(argv.size()), argv.data());
        return "exit " + std::to_string(status) + ": " + ::testing::internal::GetCapturedStderr() +
               ::testing::internal::GetCapturedStdout();
    }

    std::uint64_t hash() { return state_hash(app.world()); }

    App app;
    int carts = 1;
    std::uint64_t stray = 0;
    std::uint64_t strays = 0;
};

class AppReplay : public ::testing::Test {
public:
    testing::TemporaryFolder folder;
    std::string file = folder.path() / "run.rec";
    Track first;
    Track second;
};

TEST_F(AppReplay, AReplayHasTheRecordingsSeedLengthFlagsAndInput) {
    first.push_every(7);
    second.push_every(3); // It has no say.
    ASSERT_THAT(first.main({"--ticks", "40", "--seed", "9", "--carts", "3", "--record", file}), HasSubstr("exit 0: {"));
    EXPECT_THAT(second.main({"--replay", file, "--fps", "15"}),
                AllOf(HasSubstr("exit 0: {"), HasSubstr("\"ticks\": 40")));
    EXPECT_EQ(second.carts, 3);
    EXPECT_EQ(second.hash(), first.hash());
}

TEST_F(AppReplay, APlantedDivergenceIsCaughtAtItsTickWithItsType) {
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 40, .record = file})));
    first.stray = 50;
    second.stray = 23;
    EXPECT_THAT(second.main({"--replay", file}),
                AllOf(HasSubstr("exit 1"), HasSubstr(file), HasSubstr("tick 23"), HasSubstr("Cart")));
    EXPECT_THAT(first.main({"--ticks", "40", "--check-rollback", "5"}),
                AllOf(HasSubstr("exit 1"), HasSubstr("tick 50"), HasSubstr("Cart")));
}

TEST_F(AppReplay, ARecordingThatBeginsInTheMiddleOfAGameStandsAlone) {
    first.push_every(4);
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 10})));
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 10, .record = file})));
    ASSERT_TRUE(succeeds(second.app.run({.headless = true, .replay = file})));
    EXPECT_EQ(second.app.schedule().ticks(), 20U);
    EXPECT_EQ(second.hash(), first.hash());
}

TEST_F(AppReplay, ARecordingSaysWhatItsStartLacks) {
    struct Secret {};
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 1})));
    first.app.world().spawn(Secret{});
    const Result<RunReport> report = first.app.run({.headless = true, .ticks = 1, .record = file});
    ASSERT_TRUE(succeeds(report));
    EXPECT_THAT(report->warnings, ::testing::ElementsAre(HasSubstr("Secret has no schema, and is not recorded")));
}

TEST_F(AppReplay, ALevelThatAHookLoadsAndChangesBeforeTheRunReplays) {
    const std::filesystem::path level = folder.path() / "level.scene.json";
    ASSERT_TRUE(succeeds(write_file(level, R"({"format": "orrery-scene", "version": 1, "entities": []})")));
    for (Track* track : {&first, &second}) {
        track->app.before_run([track, level](const RunOptions&) -> Result<> {
            if (const auto loaded = track->app.load(level); !loaded) return loaded.error();
            track->app.world().spawn(Cart{});
            return {};
        });
    }
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 10, .record = file})));
    ASSERT_TRUE(succeeds(second.app.run({.headless = true, .replay = file})));
    EXPECT_EQ(second.hash(), first.hash());
}

TEST_F(AppReplay, AReplayWithoutAWindowGoesOnPastASystemsPause) {
    for (Track* track : {&first, &second}) {
        track->app.add_system("pause", [track](World&, const Time& time) {
            if (time.tick == 4) track->app.clock().set_paused(true);
            if (time.tick == 7) track->app.clock().set_time_scale(0);
        });
    }
    first.app.on_frame(
        [](const World&, FixedStep& clock, AppExit&) { clock.set_paused(false), clock.set_time_scale(1); });
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 10, .record = file})));
    ASSERT_TRUE(succeeds(second.app.run({.headless = true, .replay = file})));
    EXPECT_EQ(second.hash(), first.hash());
}

TEST_F(AppReplay, AReplayThatEndsEarlySaysSo) {
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 10, .record = file})));
    second.app.add_system("quit", [](const Time& time, AppExit& exit) { exit.requested = time.tick == 4; });
    EXPECT_THAT(second.main({"--replay", file}), HasSubstr(file + ": the run ended after 4 ticks"));
    EXPECT_THAT(Track().main({"--replay", file, "--ticks", "4"}), HasSubstr("exit 0: {"));
}

TEST_F(AppReplay, AGamesHistoryOutlastsADeeperRollbackCheck) {
    const TickHistory* kept = nullptr;
    first.app.before_run([&](const RunOptions&) { return kept = &first.app.keep_history(2), Result<>{}; });
    std::uint32_t most = 0;
    first.app.before_tick([&](const World&) { most = std::max(most, kept->size()); });
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 10, .check_rollback = 5})));
    EXPECT_EQ(most, 5U);
    ASSERT_EQ(first.app.history(), kept);
    EXPECT_EQ(kept->capacity(), 2U);
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 10})));
    EXPECT_EQ(kept->size(), 2U);
}

TEST_F(AppReplay, ARunThatFailsLeavesARecordingOfEveryWholeTick) {
    first.app.add_system("fail", [](const Time& time) { return time.tick == 12 ? Error{"broken"} : Result<>{}; });
    EXPECT_FALSE(first.app.run({.headless = true, .ticks = 40, .record = file}));
    const Result<RunReport> report = second.app.run({.headless = true, .replay = file});
    ASSERT_TRUE(succeeds(report));
    EXPECT_EQ(report->ticks, 11U);
}

TEST_F(AppReplay, NoOutputReplacesARecordingThatIsInUse) {
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 5, .record = file})));
    const std::string recorded = folder.read("run.rec");
    for (const char* flag : {"--record", "--save", "--trace", "--graph", "--screenshot"}) {
        EXPECT_THAT(Track().main({"--replay", file, flag, file}), AllOf(HasSubstr("exit 1"), HasSubstr(file))) << flag;
        EXPECT_EQ(folder.read("run.rec"), recorded) << flag;
    }
    const std::string fresh = folder.path() / "new.rec";
    EXPECT_THAT(Track().main({"--ticks", "1", "--record", fresh, "--save", fresh}), HasSubstr("exit 1"));
}

TEST_F(AppReplay, LoadingARecordingSaysWhatItIs) {
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 1, .record = file})));
    EXPECT_THAT(second.app.load(file).error().message, HasSubstr(file + ": is a recording"));
}

TEST_F(AppReplay, AHookCannotLoadOrRewindDuringAReplay) {
    const std::string save = folder.path() / "run.scene.bin";
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 5, .save = save, .record = file})));
    second.app.keep_history(5);
    std::string errors;
    second.app.on_frame([&](const World&, FixedStep&, AppExit&) {
        if (second.app.schedule().ticks() == 3)
            errors = second.app.load(save).error().message + second.app.rewind(1).error().message;
    });
    ASSERT_TRUE(succeeds(second.app.run({.headless = true, .replay = file})));
    EXPECT_THAT(errors, AllOf(HasSubstr(save + " during a replay"), HasSubstr("rewind during a replay")));
    EXPECT_FALSE(second.app.replaying());
}

TEST_F(AppReplay, TheRollbackCheckChangesNothingAndPublishesEachTickOnce) {
    first.push_every(3);
    second.push_every(3);
    const Result<RunReport> plain = first.app.run({.headless = true, .ticks = 20});
    const Result<RunReport> checked = second.app.run({.headless = true, .ticks = 20, .check_rollback = 4});
    ASSERT_TRUE(succeeds(checked));
    EXPECT_EQ(checked->state_hash, plain->state_hash);
    EXPECT_EQ(checked->resimulated, 1U + 2 + 3 + 17 * 4);
    EXPECT_EQ(checked->snapshots.published, plain->snapshots.published);
    EXPECT_EQ(second.app.history(), nullptr);
}

TEST_F(AppReplay, ARewindShowsInTheSnapshots) {
    EXPECT_THAT(first.app.rewind(1).error().message, HasSubstr("keep_history"));
    first.app.keep_history(8);
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 12})));
    const std::uint64_t earlier = first.hash();
    ASSERT_TRUE(succeeds(first.app.run({.headless = true, .ticks = 8})));
    EXPECT_FALSE(first.app.rewind(9));
    ASSERT_TRUE(succeeds(first.app.rewind(8)));
    EXPECT_EQ(first.hash(), earlier);
    EXPECT_EQ(first.app.snapshots().lease()->tick(), 12U);
}

TEST_F(AppReplay, InputThatComesLateIsPutIntoItsTick) {
    const ActionChanged press{push, {1, 0}, true, true};
    const ActionChanged release{push};
    first.app.before_tick([&](const World&) {
        if (first.app.schedule().ticks() == 6) first.app.controls().press(push);
    });
    TickHistory& history = second.app.keep_history(8);
    second.app.before_tick([&](const World&) {
        if (second.app.schedule().ticks() != 10) return;
        history.outside_events(7)->add(press);
        history.outside_events(8)->add(release);
        EXPECT_TRUE(succeeds(second.app.resimulate(4)));
    });
    for (Track* track : {&first, &second}) ASSERT_TRUE(succeeds(track->app.run({.headless = true, .ticks = 15})));
    EXPECT_EQ(second.hash(), first.hash());
}

} // namespace
} // namespace orrery
