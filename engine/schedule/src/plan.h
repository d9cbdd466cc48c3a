#pragma once

#include "system.h"

namespace orrery::detail {

struct PhaseEntry {
    Phase id;
    std::string name;
};

/// An order between two systems of one stage, by their positions in it.
struct Edge {
    std::uint32_t before;
    std::uint32_t after;
    bool by_shard;    ///< Shard N need wait only for shard N, on ticks when both walk the same rows.
    TypeKey conflict; ///< Why registration orders them; null if they were ordered by name.
};

/// The systems between two barriers, in an order that every edge follows. A system that takes the world is alone.
struct Stage {
    Phase phase;
    std::string phase_name;
    std::vector<System*> systems;
    std::vector<Edge> edges; ///< Without those that others imply.
};

/// What `Schedule::services` refers to, so that the rest of this module can read a schedule's plan.
struct PlannedServices : Services {
    using Services::Services;

    std::vector<Stage> stages; ///< As of the last build.
};

/// Checks the systems, given in order of registration, and sorts them into the stages of start-up and of a tick.
Result<std::vector<Stage>> plan(std::span<const std::unique_ptr<System>> systems, std::span<const PhaseEntry> phases,
                                bool strict);

std::string to_dot(std::span<const Stage> stages);

} // namespace orrery::detail
