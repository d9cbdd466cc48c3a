#pragma once

#include "os_thread.h"

#include <orrery/core/detail/cache_line.h>
#include <orrery/core/function_ref.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>
#include <vector>

namespace orrery::detail {

/// Decides when idle workers sleep and wake. A worker is busy, searching or parked.
///
/// Waking costs a system call, so new work wakes nobody while enough workers are searching. No wake-up is lost by
/// that, given two rules: whoever adds work calls `announce` afterwards, and whoever stops searching, to park or to
/// work, looks for waiting work afterwards. Each side writes and then reads what the other writes, all sequentially
/// consistent, so at least one of them sees the other.
///
/// With more workers than cores, waking one more would only preempt another, along with the task that it holds. But
/// the busy ones may be blocked. So one spare worker keeps watch: it parks with an alarm, and stands in for a searcher.
class Parking {
public:
    /// Every worker starts busy. `cores` is how many can run at once.
    Parking(unsigned workers, unsigned cores);

    void start_search() { searching_.fetch_add(1); }
    void stop_search() { searching_.fetch_sub(1); }

    /// Puts a searching worker to sleep, unless `needed` says otherwise once the worker can be found by `announce`
    /// and `wake`. It is searching again on return.
    void park(unsigned worker, FunctionRef<bool()> needed) { sleep(worker, std::nullopt, needed); }

    /// Whether more workers are awake than can run.
    bool crowded() const { return workers_ - parked_.load() > cores_; }

    /// Like `park`, for a worker that has seen work but is one too many. It keeps watch for at most `time`, unless
    /// another does already, so `needed` need not look for work.
    void stand_by(unsigned worker, std::chrono::microseconds time, FunctionRef<bool()> needed) {
        sleep(worker, time, needed);
    }

    /// Sees to it that someone will look for the `items` that were just made available.
    void announce(std::uint32_t items) {
        if (short_of_searchers(items)) recruit(items);
    }

    /// Wakes this worker, if it is parked. First make its `needed` true.
    void wake(unsigned worker);

private:
    struct alignas(cache_line) Bed {
        Bell bell;
    };

    static constexpr unsigned nobody = std::numeric_limits<unsigned>::max();

    bool short_of_searchers(std::uint32_t items) const {
        const unsigned parked = parked_.load();
        if (parked == 0) return false;
        if (workers_ - parked >= cores_) return watcher_.load() == nobody && searching_.load() == 0;
        return searching_.load() < std::min(items, max_searching_);
    }
    void recruit(std::uint32_t items);
    void sleep(unsigned worker, std::optional<std::chrono::microseconds> watch, FunctionRef<bool()> needed);
    bool unpark(unsigned worker);
    unsigned unpark_at(AlignedVector<unsigned>::iterator sleeper);

    const unsigned workers_;
    const unsigned cores_;
    const unsigned max_searching_;
    AlignedVector<Bed> beds_;

    // All three pair with `WorkRange`, as told above. A worker is searching from the moment it is chosen to wake.
    alignas(cache_line) std::atomic<unsigned> searching_ = 0;
    alignas(cache_line) std::atomic<unsigned> parked_ = 0;
    std::atomic<unsigned> watcher_ = nobody;

    alignas(cache_line) std::mutex mutex_;
    AlignedVector<unsigned> sleepers_; // The last to park has the warmest cache, and wakes first.
};

} // namespace orrery::detail
