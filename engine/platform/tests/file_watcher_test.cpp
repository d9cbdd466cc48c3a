#include <orrery/platform/detail/file_watcher.h>
#include <orrery/platform/file.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

namespace orrery {
namespace {

using detail::FileWatcher;

namespace fs = std::filesystem;

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using testing::succeeds;

class Watcher : public ::testing::Test {
protected:
    fs::path watch(const fs::path& name) {
        EXPECT_TRUE(succeeds(watcher->watch(folder.path() / name)));
        return folder.path() / name;
    }

    fs::path at(const fs::path& name) const { return folder.path() / name; }
    std::vector<fs::path> changes() { return watcher->take_changes(); }

    testing::TemporaryFolder folder;
    std::unique_ptr<FileWatcher> watcher = *FileWatcher::create();
};

TEST_F(Watcher, ReportsAWriteOnceItIsClosed) {
    folder.write("a", "old");
    const fs::path file = watch("a");
    const FileWatcher::Moment before = watcher->now();
    folder.write("neighbour", "other");
    std::ofstream(file, std::ios::app).close();
    EXPECT_FALSE(watcher->touched_since(file, before));

    std::ofstream stream(file);
    stream << "half" << std::flush;
    EXPECT_THAT(changes(), IsEmpty());
    EXPECT_TRUE(watcher->being_written(file));
    EXPECT_TRUE(watcher->touched_since(file, before));
    stream << " and the rest";
    stream.close();
    EXPECT_FALSE(watcher->being_written(file));
    EXPECT_THAT(changes(), ElementsAre(file));
    EXPECT_THAT(changes(), IsEmpty());
    EXPECT_FALSE(watcher->any_changes());
}

TEST_F(Watcher, HoldsBackAChangeWhileTheFileIsWrittenAgain) {
    const fs::path file = watch("a");
    folder.write("a", "first");
    std::ofstream stream(file);
    EXPECT_THAT(changes(), IsEmpty());
    stream.close();
    EXPECT_THAT(changes(), ElementsAre(file));
}

TEST_F(Watcher, ItsThreadRaisesTheFlag) {
    const fs::path file = watch("a");
    EXPECT_FALSE(watcher->any_changes());
    folder.write("a", "new");
    while (!watcher->any_changes()) std::this_thread::yield();
    EXPECT_THAT(changes(), ElementsAre(file));
}

TEST_F(Watcher, FollowsThePathThroughRenamesLinksAndDeletion) {
    folder.write("a", "old");
    const fs::path file = watch("a");
    for (const char* text : {"second", "third"}) {
        ASSERT_TRUE(succeeds(write_file(file, text)));
        EXPECT_THAT(changes(), ElementsAre(file));
    }
    fs::remove(file);
    EXPECT_THAT(changes(), ElementsAre(file));
    fs::create_hard_link(folder.write("b", "linked"), file);
    EXPECT_THAT(changes(), ElementsAre(file));
}

TEST_F(Watcher, SurvivesFoldersThatAreMissingDeletedOrSwapped) {
    const fs::path file = watch("one/two/a");
    fs::create_directories(at("one/two"));
    EXPECT_THAT(changes(), IsEmpty());
    for (int round = 0; round < 20; ++round) {
        folder.write("one/two/a", "here");
        EXPECT_THAT(changes(), ElementsAre(file));
        fs::remove_all(at("one"));
        if (round % 2 == 0) EXPECT_THAT(changes(), ElementsAre(file));
    }
    folder.write("one/two/a", "old");
    folder.write("next/two/a", "new");
    changes();
    fs::rename(at("one"), at("previous"));
    fs::rename(at("next"), at("one"));
    EXPECT_THAT(changes(), ElementsAre(file));
    folder.write("previous/two/a", "no longer on the path");
    EXPECT_THAT(changes(), IsEmpty());
    folder.write("one/two/a", "newer");
    EXPECT_THAT(changes(), ElementsAre(file));
}

TEST_F(Watcher, SeesThroughSymbolicLinksAndNoticesWhenTheyTurn) {
    folder.write("v1/a", "1");
    folder.write("v2/a", "2");
    fs::create_directory(at("game"));
    fs::create_directory_symlink("v1", at("current"));
    fs::create_symlink("../current/a", at("game/a"));
    fs::create_symlink("loop", at("loop"));
    const fs::path file = watch("game/a");
    watch("loop");

    folder.write("v1/a", "1.1");
    EXPECT_THAT(changes(), ElementsAre(file));
    fs::create_directory_symlink(at("v2"), at("turned"));
    fs::rename(at("turned"), at("current"));
    EXPECT_THAT(changes(), ElementsAre(file));
    folder.write("v1/a", "1.2");
    EXPECT_THAT(changes(), IsEmpty());
    folder.write("v2/a", "2.1");
    EXPECT_THAT(changes(), ElementsAre(file));
}

TEST_F(Watcher, FollowsAsManyLinksAsTheSystemDoes) {
    folder.write("0", "old");
    for (int number = 1; number <= 41; ++number)
        fs::create_symlink(std::to_string(number - 1), at(std::to_string(number)));
    const fs::path last = watch(canonical(folder.path()) / "40");
    watch(canonical(folder.path()) / "41");
    folder.write("0", "new");
    EXPECT_THAT(changes(), ElementsAre(last));
}

TEST_F(Watcher, CountsCallsAndKeepsNeighboursWatched) {
    const fs::path a = watch("a");
    const fs::path b = watch("b");
    watch("a");
    watcher->unwatch(a);
    folder.write("b", "1");
    folder.write("a", "1");
    EXPECT_THAT(changes(), ElementsAre(a, b));
    watcher->unwatch(a);
    folder.write("a", "2");
    folder.write("b", "2");
    EXPECT_THAT(changes(), ElementsAre(b));
}

TEST_F(Watcher, KnowsOfAChangeFromJustBeforeTheWatch) {
    const FileWatcher::Moment before = watcher->now();
    folder.write("a", "new");
    const fs::path file = watch("a");
    EXPECT_TRUE(watcher->touched_since(file, before));
    EXPECT_FALSE(watcher->touched_since(file, watcher->now()));
}

// The watcher is in a child process, which stops itself so that the system's queue runs over.
TEST(WatcherOverflow, ListsEveryFileAndGoesOn) {
    std::size_t capacity = 0;
    std::ifstream("/proc/sys/fs/inotify/max_queued_events") >> capacity;
    if (capacity == 0 || capacity > 100'000) GTEST_SKIP() << "the system's queue is unknown or too long to fill";
    const testing::TemporaryFolder folder;
    const fs::path untouched = folder.write("a", "same");
    const fs::path late = folder.path() / "new/b";

    const pid_t child = fork();
    if (child == 0) {
        std::unique_ptr<FileWatcher> watcher = *FileWatcher::create();
        const bool watching = watcher->watch(untouched) && watcher->watch(late);
        raise(SIGSTOP);
        const bool listed = watcher->take_changes() == std::vector{untouched, late};
        folder.write("new/b", "again");
        const bool went_on = watcher->take_changes() == std::vector{late};
        watcher.reset();
        _exit(watching && listed && went_on ? 0 : 1);
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, WUNTRACED), child);
    // In turns, because the system merges an event with an equal one before it.
    std::ofstream noise[] = {std::ofstream(folder.path() / "x"), std::ofstream(folder.path() / "y")};
    for (std::size_t event = 0; event <= capacity; ++event) noise[event % 2] << '.' << std::flush;
    folder.write("new/b", "unseen");
    kill(child, SIGCONT);
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
}

} // namespace
} // namespace orrery
