#include <orrery/platform/interrupt.h>

#include <atomic>

namespace orrery {
namespace {

constexpr std::array signals{SIGINT, SIGTERM};

// Relaxed: it carries no data.
std::atomic<bool> caught;

} // namespace

InterruptCatcher::InterruptCatcher() {
    caught.store(false, std::memory_order_relaxed);
    struct sigaction action = {};
    action.sa_handler = [](int) { caught.store(true, std::memory_order_relaxed); };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (std::size_t index = 0; index < signals.size(); ++index) sigaction(signals[index], &action, &previous_[index]);
}

InterruptCatcher::~InterruptCatcher() {
    for (std::size_t index = 0; index < signals.size(); ++index) sigaction(signals[index], &previous_[index], nullptr);
}

bool InterruptCatcher::interrupted() const {
    return caught.load(std::memory_order_relaxed);
}

} // namespace orrery
