#pragma once

#include <array>
#include <csignal>

namespace orrery {

/// While it lives, Ctrl-C and SIGTERM set a flag instead of ending the process; the same signal again does end it.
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
