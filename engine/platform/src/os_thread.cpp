#include "os_thread.h"

#ifdef __linux__
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace orrery::detail {

#ifdef __linux__

void name_thread(std::thread& thread, const std::string& name) {
    pthread_setname_np(thread.native_handle(), name.c_str());
}

void Bell::wait() {
    while (!answer()) syscall(SYS_futex, &rung_, FUTEX_WAIT_PRIVATE, 0, nullptr);
}

bool Bell::wait_for(std::chrono::microseconds time) {
    const timespec timeout{.tv_sec = time.count() / 1'000'000, .tv_nsec = time.count() % 1'000'000 * 1000};
    syscall(SYS_futex, &rung_, FUTEX_WAIT_PRIVATE, 0, &timeout);
    return answer();
}

void Bell::ring() {
    rung_.store(1, std::memory_order_release);
    syscall(SYS_futex, &rung_, FUTEX_WAKE_PRIVATE, 1);
}

#else

void name_thread(std::thread& /*thread*/, const std::string& /*name*/) {}

void Bell::wait() {
    rung_.acquire();
}

bool Bell::wait_for(std::chrono::microseconds time) {
    return rung_.try_acquire_for(time);
}

void Bell::ring() {
    rung_.release();
}

#endif

} // namespace orrery::detail
