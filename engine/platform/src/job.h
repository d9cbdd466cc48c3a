#pragma once

#include "work_range.h"

#include <orrery/core/detail/cache_line.h>
#include <orrery/core/function_ref.h>

#include <atomic>
#include <cstdint>
#include <exception>

namespace orrery::detail {

using Body = FunctionRef<void(std::uint32_t, unsigned)>;

/// One thread's share of the work. Everything but the item in its hands is in these ranges, where others can take it.
struct alignas(cache_line) Worker {
    /// The rest of what it last stole.
    WorkRange stolen;
    /// What its own tasks made ready.
    WorkRange readied;

    unsigned index = 0;
    /// The number of the job that `readied` was last set up for.
    std::uint64_t readied_for = 0;
};

/// One call of `run` or `parallel_for`. It lives on the caller's stack, and every worker reads it for every item.
class alignas(cache_line) Job {
public:
    /// Does `item`, then whatever is in the worker's ranges. Returns true if that ended the job.
    ///
    /// Only unfinished items keep a job alive, so after reporting its last one a worker must not touch the job again.
    virtual bool work(Worker& worker, std::uint32_t item) = 0;

    /// For the caller, after the job has ended.
    void rethrow_failure() const {
        if (failure_) std::rethrow_exception(failure_);
    }

protected:
    explicit Job(Body body) : body_(body) {}
    ~Job() = default;

    bool failed() const { return failed_.load(std::memory_order_relaxed); }

    /// Calls the body, unless one has thrown. A failed job runs to its end like any other, only without bodies, and so
    /// leaves no range or counter to clean up.
    void call(std::uint32_t argument, unsigned worker) {
        if (failed()) return;
        try {
            body_(argument, worker);
        } catch (...) {
            if (!failed_.exchange(true, std::memory_order_relaxed)) failure_ = std::current_exception();
        }
    }

private:
    Body body_;
    // Relaxed: it only picks the one writer of `failure_`, which reaches the caller with the end of the job.
    std::atomic<bool> failed_ = false;
    std::exception_ptr failure_;
};

} // namespace orrery::detail
