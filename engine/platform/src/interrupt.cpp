#include <orrery/platform/interrupt.h>

#include <atomic>
#include <cstdint>
#include <ctime>

namespace orrery {
namespace {

constexpr std::array signals{SIGINT, SIGTERM};

// When the first signal came, in nanoseconds; 0 before it. Relaxed: it carries no other data.
std::atomic<std::int64_t> caught_at;
static_assert(decltype(caught_at)::is_always_lock_free, "a signal handler uses it");

void catch_interrupt(int signal, siginfo_t* origin, void* /*context*/) {
    constexpr std::int64_t second = 1'000'000'000;
    timespec clock{};
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const std::int64_t now = clock.tv_sec * second + clock.tv_nsec;
    std::int64_t first = 0;
    if (caught_at.compare_exchange_strong(first, now, std::memory_order_relaxed)) return;
    // One request often comes twice: `timeout` signals the program and then its group, and a launcher passes on a
    // Ctrl-C that the program has had too. What comes from the terminal is always meant.
    if (origin->si_code != SI_KERNEL && now - first < second) return;
    struct sigaction end = {};
    end.sa_handler = SIG_DFL;
    sigaction(signal, &end, nullptr);
    static_cast<void>(raise(signal));
}

} // namespace

InterruptCatcher::InterruptCatcher() {
    struct sigaction action = {};
    sigaction(signals[0], nullptr, &action);
    // A catcher within another must not lose what that one has caught.
    if (action.sa_sigaction != catch_interrupt) caught_at.store(0, std::memory_order_relaxed);
    action = {};
    action.sa_sigaction = catch_interrupt;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    for (std::size_t index = 0; index < signals.size(); ++index) sigaction(signals[index], &action, &previous_[index]);
}

InterruptCatcher::~InterruptCatcher() {
    for (std::size_t index = 0; index < signals.size(); ++index) sigaction(signals[index], &previous_[index], nullptr);
}

bool InterruptCatcher::interrupted() const {
    return caught_at.load(std::memory_order_relaxed) != 0;
}

} // namespace orrery
