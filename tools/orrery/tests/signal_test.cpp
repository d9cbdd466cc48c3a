// Signals the commands that write files, as soon as they touch the folder.

#include <orrery/testing/files.h>

#include <gmock/gmock.h>
#include <poll.h>
#include <spawn.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>

namespace orrery {
namespace {

namespace fs = std::filesystem;

class SignalledTool : public ::testing::Test {
public:
    SignalledTool() {
        std::string scene = R"({"entities": [)";
        for (int entity = 0; entity < 40; ++entity)
            scene +=
                R"({"components": {"orrery.Transform": {"position": [)" + std::to_string(entity * 64) + ", 0, 0]}}},";
        folder.write("new.scene.json", scene + "]}");
        folder.write("old.scene.json", R"({"entities": [{"components": {"orrery.Transform": {}}}]})");
    }

    /// Returns the status. A signal other than 0 is sent at the first of `changes` in the folder `out`.
    int run(std::string command, const char* from, const fs::path& to, int signal = 0,
            std::uint32_t changes = 0) const {
        std::string program = ORRERY_TOOL, input = folder.path() / from, output = folder.path() / to;
        const std::array<char*, 5> words{program.data(), command.data(), input.data(), output.data(), nullptr};
        const int watch = inotify_init1(IN_CLOEXEC);
        if (signal != 0) EXPECT_GE(inotify_add_watch(watch, (folder.path() / "out").c_str(), changes), 0);
        pid_t child = 0;
        int status = -1;
        if (posix_spawn(&child, words[0], nullptr, nullptr, words.data(), environ) == 0) {
            pollfd changed{watch, POLLIN, 0};
            while (signal != 0 && poll(&changed, 1, 20) == 0 && waitpid(child, &status, WNOHANG) == 0) continue;
            if (changed.revents != 0) kill(child, signal);
            if (status == -1) waitpid(child, &status, 0);
        }
        close(watch);
        return status;
    }

    /// Every name under a folder, with a file's bytes.
    std::map<std::string, std::string> contents(const fs::path& name) const {
        std::map<std::string, std::string> found;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder.path() / name))
            found[fs::relative(entry, folder.path() / name)] = entry.is_directory() ? "" : folder.read(entry);
        return found;
    }

    testing::TemporaryFolder folder;
};

TEST_F(SignalledTool, ConvertLeavesTheOldFileOrTheNewAndNoDraft) {
    for (const char* name : {"whole", "out"}) fs::create_directory(folder.path() / name);
    ASSERT_EQ(run("convert", "new.scene.json", "whole/a.scene.bin"), 0);
    // While the bytes are written, and in the moment in which the draft has a name.
    for (const auto& [signal, changes] : {std::pair(SIGINT, IN_MODIFY), {SIGTERM, IN_CREATE}}) {
        ASSERT_EQ(run("convert", "old.scene.json", "out/a.scene.bin"), 0);
        const auto old = contents("out");
        const int status = run("convert", "new.scene.json", "out/a.scene.bin", signal, changes);
        EXPECT_TRUE(status == 0 || WIFSIGNALED(status)) << status;
        EXPECT_THAT(contents("out"), ::testing::AnyOf(old, contents("whole")));
    }
}

TEST_F(SignalledTool, PartitionLeavesTheOldWorldAndFailsOrElseFinishes) {
    for (const int signal : {SIGINT, SIGTERM}) {
        fs::remove_all(folder.path() / "out");
        ASSERT_EQ(run("partition", "old.scene.json", "out"), 0);
        const auto old = contents("out");
        const int status = run("partition", "new.scene.json", "out", signal, IN_CREATE);
        if (WIFEXITED(status) && WEXITSTATUS(status) == 1) {
            EXPECT_EQ(contents("out"), old);
        } else { // On a busy machine the signal can come too late.
            EXPECT_EQ(contents("out/cells").size(), 40U);
        }
    }
}

} // namespace
} // namespace orrery
