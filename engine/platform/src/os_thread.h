#pragma once

#include <atomic>
#include <cstdint>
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
    void ring();

private:
    // The release in `ring` pairs with the acquire in `wait`.
    std::atomic<std::uint32_t> rung_ = 0;
};

} // namespace orrery::detail
