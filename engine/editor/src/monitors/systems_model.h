#pragma once

#include <orrery/schedule/detail/graph.h>

#include <imgui.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace orrery::editor {

/// What the graph and the table of systems both show.
struct SystemsModel {
    /// Catches up with the schedule, which it builds if need be. Returns whether the graph was made anew.
    bool update(Schedule& schedule);

    const std::string& phase(std::size_t node) const { return graph.phases[graph.nodes[node].stage]; }
    /// From 0 to 1, for the slowest system.
    float heat(std::size_t node) const;
    /// "parallel, every 2 ticks", and the like. Empty for a plain system.
    std::string traits(std::size_t node) const;

    detail::SystemGraph graph;
    std::vector<detail::RecentTime> times; ///< By node.
    std::string failure;                   ///< Why there is no graph.
    double slowest_us = 0;
    /// The work of an average tick, over all threads.
    double total_us = 0;
    std::string chosen; ///< By name, since that outlasts a graph.

private:
    std::optional<std::uint64_t> revision_;
    std::uint64_t ticks_ = 0;
};

/// From cool to hot, and dark enough to write on.
ImU32 system_heat_color(float heat);

/// Shows a tooltip with a system's timings, its access, and what orders it.
void show_system_tooltip(const SystemsModel& model, std::size_t node);

} // namespace orrery::editor
