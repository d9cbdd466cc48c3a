#pragma once

// Wall-clock measurements of a schedule. Nothing here feeds back into the simulation.

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace orrery {

/// The time that a system took on the ticks on which it ran, summed over its shards.
struct SystemTime {
    std::string name;
    std::string phase;
    std::uint64_t runs = 0;
    std::uint32_t shards = 0; ///< In its last run.
    double mean_us = 0;
    double max_us = 0;
};

struct ScheduleTrace {
    static constexpr std::size_t max_spans = 2'000'000;

    /// The name of the spans in which commands are applied.
    static constexpr std::uint32_t barrier = 0;

    /// One call of a system, or one barrier.
    struct Span {
        std::chrono::steady_clock::time_point start;
        std::chrono::steady_clock::time_point end;
        std::uint64_t tick;
        std::uint32_t name; ///< An index into `names`.
        std::uint32_t shard;
        std::uint32_t worker;
    };

    std::vector<std::string> names{"barrier"};
    std::vector<Span> spans;
    std::uint64_t omitted = 0; ///< Spans past the limit.
};

} // namespace orrery
