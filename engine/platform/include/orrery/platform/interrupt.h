#pragma once

#include <array>
#include <csignal>

namespace orrery {

/// While it lives, Ctrl-C and SIGTERM set a flag instead of ending the process; a second signal does end it, unless
/// another process sends that within a second of the first. One catcher may live within another.
/// Signals belong to the whole process, so this is for `main`, and the flag is the engine's one global.
class InterruptCatcher {
public:
    InterruptCatcher();
    ~InterruptCatcher();
    InterruptCatcher(const InterruptCatcher&) = delete;
    InterruptCatcher& operator=(const InterruptCatcher&) = delete;

    bool interrupted() const;

private:
    std::array<struct sigaction, 2> previous_{};
};

} // namespace orrery
