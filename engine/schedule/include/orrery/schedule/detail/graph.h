#pragma once

// A schedule's order and timings as plain data, for tools. Call these between ticks.

#include <orrery/core/result.h>

#include <cstdint>
#include <string>
#include <vector>

namespace orrery {
class Schedule;
}

namespace orrery::detail {

/// The systems of a tick. It holds until `Schedule::revision` rises.
struct SystemGraph {
    struct Node {
        std::string name;
        std::uint32_t stage = 0; ///< How many barriers come before it.
        // Names of types, in order. They cover its run conditions too, and what it writes is not among the reads.
        std::vector<std::string> reads;
        std::vector<std::string> writes;
        std::vector<std::string> receives;
        std::vector<std::string> sends;
        bool exclusive = false; ///< It takes the world, and so is alone in its stage.
        bool parallel = false;
        bool takes_commands = false;
        bool conditional = false;
        std::uint32_t period = 1;
        std::uint32_t offset = 0;
    };

    /// An order within a stage that no others imply.
    struct Link {
        std::uint32_t before = 0; ///< An index into `nodes`, below `after`.
        std::uint32_t after = 0;
        bool by_shard = false;
        std::string conflict; ///< The type over which registration orders them. Empty if they were ordered by name.
    };

    std::vector<std::string> phases; ///< That of each stage.
    std::vector<Node> nodes;         ///< In running order.
    std::vector<Link> links;         ///< In order of `after`.
};

/// Builds the schedule first, and fails as that does.
Result<SystemGraph> system_graph(Schedule& schedule);

/// What a system's last runs took, each summed over its shards.
struct RecentTime {
    static constexpr std::size_t window = 120;

    std::uint64_t runs = 0;   ///< All of them, of which the times cover the last `window`.
    std::uint32_t shards = 0; ///< In its last run.
    double mean_us = 0;
    double max_us = 0;
};

/// One for each node of the graph, as of the last build.
std::vector<RecentTime> recent_times(Schedule& schedule);

} // namespace orrery::detail
