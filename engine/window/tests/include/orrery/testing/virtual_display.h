#pragma once

// NOLINTBEGIN(concurrency-mt-unsafe): make and destroy a display only while no other thread runs.

#include <orrery/window/detail/window.h>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string>

namespace orrery::testing {

/// Negative if the program is not installed.
inline pid_t start_program(std::vector<std::string> arguments) {
    std::vector<char*> argv(arguments.size() + 1);
    std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });
    pid_t child = 0;
    return posix_spawnp(&child, argv[0], nullptr, nullptr, argv.data(), environ) == 0 ? child : -1;
}

/// Runs xdotool to its end, and says whether it succeeded.
inline bool xdotool(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "xdotool");
    const pid_t child = start_program(std::move(arguments));
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/// The same, on the window of this title, once there is one. The arguments call it "%1".
inline bool xdotool_on(const std::string& title, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"search", "--sync", "--name", '^' + title + '$'});
    return xdotool(std::move(arguments));
}

/// An X server of the test's own, which `DISPLAY` names while it lives.
class VirtualDisplay {
public:
    explicit VirtualDisplay(const std::string& size = "640x480") {
        std::array<int, 2> ends{};
        if (pipe(ends.data()) != 0) return;
        server_ = start_program({"Xvfb", "-displayfd", std::to_string(ends[1]), "-screen", "0", size + "x24",
                                 "-nolisten", "tcp", "-noreset"});
        close(ends[1]);
        std::string name = ":";
        for (char digit = 0; read(ends[0], &digit, 1) == 1 && digit != '\n';) name += digit;
        close(ends[0]);
        setenv("DISPLAY", name.c_str(), 1);
        unsetenv("WAYLAND_DISPLAY");
    }
    ~VirtualDisplay() {
        unsetenv("DISPLAY");
        if (server_ > 0 && kill(server_, SIGTERM) == 0) waitpid(server_, nullptr, 0);
    }
    VirtualDisplay(const VirtualDisplay&) = delete;
    VirtualDisplay& operator=(const VirtualDisplay&) = delete;

    /// False without Xvfb or xdotool, and in a build without windows. Skip the test then.
    bool usable() const { return server_ > 0 && detail::Window::available() && xdotool({"version"}); }

private:
    pid_t server_ = -1;
};

} // namespace orrery::testing

// NOLINTEND(concurrency-mt-unsafe)
