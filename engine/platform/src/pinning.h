#pragma once

#include <orrery/core/result.h>
#include <orrery/platform/worker_pool.h>

#include <span>
#include <thread>
#include <vector>

namespace orrery::detail {

/// A hardware thread: the system's number for it, and which physical core and NUMA node it is part of.
struct Processor {
    unsigned id = 0;
    unsigned core = 0;
    unsigned node = 0;
};

/// For each of `workers`, the ids of the processors that it may run on. `usable` must not be empty.
std::vector<std::vector<unsigned>> place_workers(std::span<const Processor> usable, unsigned workers, Pinning pinning);

/// Pins `threads` as workers from `first_worker` up, within the calling thread's affinity mask. `Pinning::None` does
/// nothing at all.
Result<> pin(std::span<std::thread> threads, Pinning pinning, unsigned first_worker = 1);

} // namespace orrery::detail
