#include "replace_file.h"

#include <orrery/platform/detail/read_file.h>
#include <orrery/platform/file.h>
#include <orrery/testing/files.h>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace orrery {
namespace {

using detail::read_file_start;

namespace fs = std::filesystem;
using detail::Draft;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<std::string> names_in(const fs::path& folder) {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
}

/// Starts a child process, which exits with 0 if `work` returns true.
template <class Work>
pid_t start_process(Work work) {
    const pid_t child = fork();
    if (child == 0) _exit(work() ? 0 : 1);
    return child;
}

int wait_for(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

/// From now on, a write past 1000 bytes of a file raises SIGXFSZ, and fails if the process lives on.
void limit_file_size(void (*on_signal)(int)) {
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
    std::signal(SIGXFSZ, on_signal);
}

bool has_unnamed_files(const fs::path& folder) {
    const int file = open(folder.c_str(), O_TMPFILE | O_WRONLY, 0600);
    return file >= 0 && close(file) == 0;
}

TEST(File, TheStartOfAFileIsReadWhateverItsSize) {
    const testing::TemporaryFolder folder;
    const fs::path path = folder.write("file", "signature");
    EXPECT_EQ(*read_file_start(path, 4), "sign");
    EXPECT_EQ(*read_file_start(path, std::size_t{1} << 60), "signature");
    EXPECT_EQ(*read_file_start(folder.write("empty", ""), 4), "");
    EXPECT_THAT(read_file_start(folder.path(), 4).error().message, HasSubstr("is a folder"));
    EXPECT_THAT(read_file_start(folder.path() / "none", 4).error().message, HasSubstr("none: cannot be read"));
}

TEST(File, ReadsWhatWasWritten) {
    const testing::TemporaryFolder folder;
    const std::string bytes("a\0\r\nb", 5);
    ASSERT_TRUE(write_file(folder.path() / "f", bytes));
    EXPECT_EQ(*read_file(folder.path() / "f", 5), bytes);
}

TEST(File, FailuresNameThePathAndTheCause) {
    const testing::TemporaryFolder folder;
    ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
    EXPECT_THAT(read_file(folder.path() / "pipe", 9).error().message, HasSubstr("pipe: is not a regular file"));
    EXPECT_THAT(read_file(folder.path() / "gone", 9).error().message, HasSubstr("gone: cannot be read: No such"));
    EXPECT_THAT(read_file(folder.path(), 9).error().message, HasSubstr("is a folder"));
    EXPECT_THAT(read_file(folder.write("big", "123"), 2).error().message, HasSubstr("big: is too large"));
    EXPECT_THAT(write_file(folder.path() / "no/f", "x").error().message, HasSubstr("no/f: cannot be written"));
}

TEST(File, ASaveThatIsKilledHalfwayLeavesThePreviousFileWhole) {
    for (const Draft draft : {Draft::Unnamed, Draft::Named}) {
        const testing::TemporaryFolder folder;
        const fs::path path = folder.write("save", "previous");
        const int status = wait_for(start_process([&] {
            limit_file_size([](int) { std::raise(SIGKILL); });
            const std::string bytes(5000, 'x');
            return !(draft == Draft::Unnamed ? write_file(path, bytes) : replace_file(path, bytes, draft));
        }));
        EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        EXPECT_EQ(folder.read("save"), "previous");
        EXPECT_EQ(names_in(folder.path()).size(),
                  draft == Draft::Unnamed && has_unnamed_files(folder.path()) ? 1U : 2U);
    }
}

TEST(File, ASaveThatRunsOutOfRoomFailsAndLeavesEverythingAsItWas) {
    for (const Draft draft : {Draft::Unnamed, Draft::Named}) {
        const testing::TemporaryFolder folder;
        folder.write("save", "previous");
        const auto fails = [&](const char* name) {
            const Result<> written = replace_file(folder.path() / name, std::string(5000, 'x'), draft);
            return written.error().message == "cannot be written: File too large";
        };
        EXPECT_EQ(wait_for(start_process([&] { return limit_file_size(SIG_IGN), fails("save") && fails("new"); })), 0);
        EXPECT_EQ(folder.read("save"), "previous");
        EXPECT_THAT(names_in(folder.path()), ElementsAre("save"));
    }
}

TEST(File, WritersOfOnePathAllSucceedAndNobodySeesAMixture) {
    const testing::TemporaryFolder folder;
    const fs::path path = folder.path() / "save";
    const auto write_often = [&](char letter, Draft draft) {
        for (int round = 0; round < 10; ++round) {
            if (!replace_file(path, std::string(letter * 100UL, letter), draft)) return false;
            const std::string seen = folder.read("save");
            if (seen.empty() || seen != std::string(seen[0] * 100UL, seen[0])) return false;
        }
        return true;
    };
    const pid_t child = start_process([&] { return write_often('a', Draft::Unnamed); });
    {
        const std::jthread one([&] { EXPECT_TRUE(write_often('b', Draft::Named)); });
        const std::jthread other([&] { EXPECT_TRUE(write_often('c', Draft::Named)); });
        EXPECT_TRUE(write_often('d', Draft::Unnamed));
    }
    EXPECT_EQ(wait_for(child), 0);
    EXPECT_THAT(names_in(folder.path()), ElementsAre("save"));
}

TEST(File, AReplacedFileKeepsItsPermissionsAndANewOneHasTheUsual) {
    const testing::TemporaryFolder folder;
    const fs::path path = folder.write("old", "a longer text");
    ASSERT_TRUE(write_file(folder.path() / "new", ""));
    EXPECT_EQ(fs::status(folder.path() / "new").permissions(), fs::status(path).permissions());

    fs::permissions(path, fs::perms{0762});
    ASSERT_TRUE(write_file(path, "short"));
    EXPECT_EQ(fs::status(path).permissions(), fs::perms{0762});
    EXPECT_EQ(folder.read("old"), "short");
}

TEST(File, WritingGoesThroughSymbolicLinksEvenToAFileThatIsNotThereYet) {
    const testing::TemporaryFolder folder;
    fs::create_directory(folder.path() / "saves");
    fs::create_symlink("saves/latest", folder.path() / "link");
    fs::create_symlink("real", folder.path() / "saves/latest");
    for (const char* bytes : {"first", "second"}) {
        ASSERT_TRUE(write_file(folder.path() / "link", bytes));
        EXPECT_EQ(folder.read("saves/real"), bytes);
        EXPECT_TRUE(is_symlink(folder.path() / "link") && is_symlink(folder.path() / "saves/latest"));
    }
}

TEST(File, APathMayLeadThroughFortyLinks) {
    const testing::TemporaryFolder folder;
    const auto link = [&](int number) { return canonical(folder.path()) / std::to_string(number); };
    for (int number = 1; number <= 41; ++number) fs::create_symlink(std::to_string(number - 1), link(number));
    ASSERT_TRUE(write_file(link(40), "through"));
    EXPECT_THAT(write_file(link(41), "past").error().message, HasSubstr("Too many levels"));
    EXPECT_EQ(folder.read("0"), "through");
    EXPECT_EQ(*read_file(link(40), 100), "through");
    EXPECT_THAT(read_file(link(41), 100).error().message, HasSubstr("Too many levels"));
}

TEST(File, WritingTakesABareNameOfTheGreatestLength) {
    const testing::TemporaryFolder folder;
    const std::string name(pathconf(folder.path().c_str(), _PC_NAME_MAX), 'n');
    EXPECT_EQ(wait_for(start_process([&] { return fs::current_path(folder.path()), !!write_file(name, "x"); })), 0);
    EXPECT_EQ(folder.read(name), "x");
    EXPECT_THAT(write_file(folder.path() / (name + 'n'), "x").error().message, HasSubstr("name too long"));
}

TEST(File, WritingRefusesAReadOnlyFileAFolderAndALoopOfLinks) {
    const testing::TemporaryFolder folder;
    const auto fault = [&](const char* name) { return write_file(folder.path() / name, "x").error().message; };
    fs::permissions(folder.write("in/locked", "previous"), fs::perms{0444});
    fs::create_symlink("loop", folder.path() / "loop");
    EXPECT_THAT(fault("in/locked"), HasSubstr("locked: cannot be written: it is read-only"));
    EXPECT_THAT(fault("in"), HasSubstr("in: cannot be written: it is a folder"));
    EXPECT_THAT(fault("gone/"), HasSubstr("gone/: cannot be written: No such"));
    EXPECT_THAT(fault("loop"), HasSubstr("loop: cannot be written: Too many levels"));
    EXPECT_EQ(folder.read("in/locked"), "previous");
}

TEST(File, APipeAndAnOpenDescriptorAreWrittenToAndNotReplaced) {
    const testing::TemporaryFolder folder;
    const auto passes_through = [](const fs::path& path, bool by_descriptor) {
        const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
        EXPECT_TRUE(write_file(by_descriptor ? fs::path("/dev/fd") / std::to_string(reader) : path, "abc"));
        char seen[8]{};
        EXPECT_EQ(read(reader, seen, sizeof seen - 1), 3);
        EXPECT_STREQ(seen, "abc");
        close(reader);
    };
    ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
    passes_through(folder.path() / "pipe", false);
    passes_through(folder.write("redirected", "previous"), true);
}

} // namespace
} // namespace orrery
