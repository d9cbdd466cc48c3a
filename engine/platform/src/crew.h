#pragma once

#include "job.h"
#include "parking.h"

#include <orrery/core/detail/cache_line.h>
#include <orrery/core/result.h>

#include <atomic>
#include <optional>
#include <span>
#include <thread>
#include <vector>

namespace orrery::detail {

/// A pool's threads, and how they share out one job at a time by stealing. Worker 0 is whoever calls `run`.
class Crew {
public:
    /// `cores` is how many of the workers can run at once.
    Crew(unsigned size, unsigned cores);
    ~Crew();

    /// Starts a thread for each worker but the first. Call it once.
    Result<> start();

    unsigned size() const { return static_cast<unsigned>(workers_.size()); }
    std::span<std::thread> threads() { return threads_; }

    /// The calling thread's index, if the crew started it.
    std::optional<unsigned> this_worker() const;

    /// Works on `job` from its `first` items to its end, and rethrows its failure.
    void run(Job& job, Items first);

    /// For the thread whose turn it is to call `run`: whether it is inside that call.
    bool busy() const { return job_ != nullptr; }

    /// How many jobs have started.
    std::uint64_t job_number() const { return job_number_; }

    /// For jobs, after adding items to a worker's range.
    void announce(std::uint32_t items) { parking_.announce(items); }

private:
    void serve(Worker& worker, const std::atomic<bool>& dismissed);
    Items search(const Worker& thief, const std::atomic<bool>& dismissed);
    std::uint32_t waiting_items() const;

    AlignedVector<Worker> workers_;
    std::vector<std::thread> threads_;
    // Set before `Parking::wake` and read after parking, so it pairs with the counts in `Parking` as the ranges do.
    std::atomic<bool> stopping_ = false;

    // Written between jobs, and read only by a worker that holds an item.
    alignas(cache_line) Job* job_ = nullptr;
    std::uint64_t job_number_ = 0;
    // Pairs with `Parking` like `stopping_`, and releases all that the job wrote to the caller.
    alignas(cache_line) std::atomic<bool> job_ended_ = false;

    Parking parking_;
};

} // namespace orrery::detail
