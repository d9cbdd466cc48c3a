#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <semaphore>
#include <string>
#include <thread>

namespace orrery::detail {

/// Names a thread for debuggers and profilers, where the system can. Linux takes at most 15 characters.
void name_thread(std::thread& thread, const std::string& name);

/// Tells the processor that this is a spin loop, so that it favours the core's other hardware thread.
inline void relax_cpu() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
}

/// What one thread sleeps on. A ring that comes before the wait is kept for it.
class Bell {
public:
    void wait();
    /// Returns whether it rang. It may give up early.
    bool wait_for(std::chrono::microseconds time);
    void ring();

private:
#ifdef __linux__
    // A bare futex, because libstdc++'s waits yield a few times before they sleep. On a busy machine each yield can
    // give a whole time slice away, and no ring cuts that short.
    bool answer() { return rung_.exchange(0, std::memory_order_acquire) != 0; }

    // The release in `ring` pairs with the acquire in `answer`.
    std::atomic<std::uint32_t> rung_ = 0;
#else
    std::binary_semaphore rung_{0};
#endif
};

} // namespace orrery::detail
