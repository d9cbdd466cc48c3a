#include "os_thread.h"

#ifdef __linux__
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace orrery::detail {

void name_thread([[maybe_unused]] std::thread& thread, [[maybe_unused]] const std::string& name) {
#ifdef __linux__
    pthread_setname_np(thread.native_handle(), name.c_str());
#endif
}

// libstdc++'s atomic wait yields a few times before it sleeps. On a busy machine each yield can give a whole time
// slice away, and no ring cuts that short. Hence the bare futex.
void Bell::wait() {
    while (rung_.exchange(0, std::memory_order_acquire) == 0) {
#ifdef __linux__
        syscall(SYS_futex, &rung_, FUTEX_WAIT_PRIVATE, 0, nullptr);
#else
        rung_.wait(0, std::memory_order_relaxed);
#endif
    }
}

void Bell::ring() {
    rung_.store(1, std::memory_order_release);
#ifdef __linux__
    syscall(SYS_futex, &rung_, FUTEX_WAKE_PRIVATE, 1);
#else
    rung_.notify_one();
#endif
}

} // namespace orrery::detail
