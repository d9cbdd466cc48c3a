#pragma once

#include "job.h"

namespace orrery::detail {

/// A `parallel_for`. An item is an index.
class LoopJob final : public Job {
public:
    LoopJob(std::uint32_t count, Body body) : Job(body), remaining_(count) {}

    bool work(Worker& worker, std::uint32_t item) override {
        std::uint32_t ended = 0;
        Items next{item, item + 1};
        while (!next.empty()) {
            call(next.begin, worker.index);
            ended += next.size();
            next = failed() ? worker.stolen.take_all() : worker.stolen.take_one();
        }
        return remaining_.fetch_sub(ended, std::memory_order_acq_rel) == ended;
    }

private:
    // Each worker releases what its bodies wrote, and the one that reaches zero acquires all of it.
    alignas(cache_line) std::atomic<std::uint32_t> remaining_;
};

} // namespace orrery::detail
