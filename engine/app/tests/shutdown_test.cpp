// Real processes, and real signals at chosen moments.

#include <orrery/app/app.h>
#include <orrery/platform/interrupt.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace orrery {
namespace {

using testing::succeeds;

/// The game spawns one entity at start-up and two in each tick, so half a tick would show.
class Shutdown : public ::testing::TestWithParam<int> {
public:
    Shutdown() { EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends_.data()), 0); }
    ~Shutdown() override { close(ends_[0]); }

    static void add_game(App& app) {
        app.start([](World& world) { world.spawn(Transform{}); });
        app.add_system("early", [](World& world) { world.spawn(Transform{}); }).in(Phase::Input);
        app.add_system("late", [](World& world) { world.spawn(Transform{}); }).in(Phase::Cleanup);
    }

    /// Runs the game in a new process, with no end of its own.
    void launch(const std::function<void(App&)>& add_more) {
        child_ = fork();
        if (child_ != 0) return void(close(ends_[1]));
        close(ends_[0]);
        if (chdir(folder.path().c_str()) != 0) _exit(126);
        dup2(creat("report.json", 0600), STDOUT_FILENO);
        _exit([&] {
            App app;
            add_game(app);
            add_more(app);
            const std::array words{"game",           "--headless", "--workers", "1",       "--json",    "--save",
                                   "last.scene.bin", "--record",   "run.rec",   "--trace", "trace.json"};
            return app.run(static_cast<int>(words.size()), words.data());
        }());
    }

    /// In the game: stands still until the test lets it go on.
    void halt() const {
        char byte = 0;
        if (write(ends_[1], &byte, 1) != 1) _exit(125);
        // In short waits, since TSan holds a signal back for as long as a read blocks.
        for (pollfd end{ends_[1], POLLIN, 0}; poll(&end, 1, 10) <= 0;) {}
        if (read(ends_[1], &byte, 1) != 1) _exit(125);
    }

    void signal_at_halt() const {
        char byte = 0;
        ASSERT_EQ(read(ends_[0], &byte, 1), 1);
        ASSERT_EQ(kill(child_, GetParam()), 0);
    }

    void let_go_on() const { ASSERT_EQ(write(ends_[0], "x", 1), 1); }

    /// Sends a signal again and again, until the game's end of the socket closes.
    void insist(int signal) const {
        for (pollfd end{ends_[0], POLLIN, 0}; poll(&end, 1, 20) == 0;) kill(child_, signal);
    }

    int status() const {
        int status = -1;
        EXPECT_EQ(waitpid(child_, &status, 0), child_);
        return status;
    }

    void expect_orderly_end_after(std::uint64_t ticks) const {
        ASSERT_EQ(status(), 0);
        EXPECT_EQ(nlohmann::json::parse(folder.read("report.json")).at("ticks"), ticks);
        EXPECT_TRUE(nlohmann::json::accept(folder.read("trace.json")));
        EXPECT_THAT(files(), ::testing::UnorderedElementsAre("report.json", "trace.json", "run.rec", "last.scene.bin"));
        App loaded;
        ASSERT_TRUE(succeeds(loaded.load(folder.path() / "last.scene.bin")));
        EXPECT_EQ(loaded.world().entity_count(), 1 + 2 * ticks);

        App again;
        add_game(again);
        const Result<RunReport> replay = again.run({.headless = true, .replay = folder.path() / "run.rec"});
        ASSERT_TRUE(succeeds(replay));
        EXPECT_EQ(replay->ticks, ticks);
        EXPECT_THAT(replay->warnings, ::testing::IsEmpty()) << "a recording that is cut off has one";
    }

    std::vector<std::string> files() const {
        std::vector<std::string> names;
        for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
            names.push_back(entry.path().filename());
        return names;
    }

    testing::TemporaryFolder folder;

private:
    std::array<int, 2> ends_{};
    pid_t child_ = -1;
};

INSTANTIATE_TEST_SUITE_P(Signals, Shutdown, ::testing::Values(SIGINT, SIGTERM),
                         [](const auto& signal) { return signal.param == SIGINT ? "CtrlC" : "Terminate"; });

TEST_P(Shutdown, WithinATickFinishesItAndWritesEveryFile) {
    launch([&](App& app) { app.add_system("halt", [&](World&) { halt(); }).every(5); });
    signal_at_halt();
    let_go_on();
    expect_orderly_end_after(5);
}

TEST_P(Shutdown, DuringStartUpFinishesItAndRunsNoTick) {
    launch([&](App& app) { app.start([&](World&) { halt(); }); });
    signal_at_halt();
    let_go_on();
    expect_orderly_end_after(0);
}

TEST_P(Shutdown, DuringABlockingLoadWaitsForItAndSavesAWorldThatHasStarted) {
    launch([&](App& app) {
        app.assets().set_loader<int>([&](LoadContext&) { return halt(), 1; });
        app.before_run([&app](const RunOptions&) {
            const Result<Handle<int>> loaded = app.assets().load<int>("slow");
            return loaded ? Result<>{} : loaded.error();
        });
    });
    signal_at_halt();
    let_go_on();
    expect_orderly_end_after(0);
}

TEST_P(Shutdown, IsNotForgottenWhenTheGameMakesACatcherOfItsOwn) {
    launch([&](App& app) {
        app.start([&](World& world) {
            halt();
            const InterruptCatcher inner;
            if (!inner.interrupted()) world.resource<AppExit>().requested = true, world.spawn();
        });
    });
    signal_at_halt();
    let_go_on();
    expect_orderly_end_after(0);
}

TEST_P(Shutdown, ARequestThatComesTwiceAtOnceCountsAsOne) {
    launch([&](App& app) {
        app.add_system("twice", [signal = GetParam()](World&) { kill(getpid(), signal), kill(getpid(), signal); });
    });
    expect_orderly_end_after(1);
}

TEST_P(Shutdown, ASecondSignalOfEitherKindEndsAStuckGameAndLeavesTheOldSave) {
    ASSERT_TRUE(succeeds(App().save(folder.path() / "last.scene.bin")));
    const std::string old_save = folder.read("last.scene.bin");
    launch([&](App& app) { app.add_system("stuck", [&](World&) { halt(); }).every(5); });
    signal_at_halt();
    insist(SIGTERM);
    const int ended = status();
    EXPECT_TRUE(WIFSIGNALED(ended) && WTERMSIG(ended) == SIGTERM) << ended;
    EXPECT_EQ(folder.read("last.scene.bin"), old_save);
    EXPECT_THAT(files(), ::testing::UnorderedElementsAre("report.json", "run.rec", "last.scene.bin"));
}

} // namespace
} // namespace orrery
