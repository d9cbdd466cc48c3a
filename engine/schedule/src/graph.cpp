#include <orrery/schedule/detail/graph.h>

#include "plan.h"

#include <algorithm>

namespace orrery::detail {
namespace {

std::span<const Stage> tick_stages(Schedule& schedule) {
    const std::vector<Stage>& stages = static_cast<PlannedServices&>(schedule.services()).stages;
    return {std::ranges::find_if(stages, [](const Stage& stage) { return stage.phase != Phase::Startup; }),
            stages.end()};
}

SystemGraph::Node graph_node(const System& system, std::uint32_t stage) {
    SystemGraph::Node node{.name = system.name,
                           .stage = stage,
                           .exclusive = system.exclusive(),
                           .parallel = system.parallel(),
                           .takes_commands = system.body->signature.takes_commands,
                           .conditional = !system.conditions.empty(),
                           .period = system.period,
                           .offset = system.offset};
    const auto add_accesses = [&](const Callable& callable) {
        for (const Access& access : callable.signature.accesses) {
            auto& names = access.channel ? (access.writes ? node.sends : node.receives)
                                         : (access.writes ? node.writes : node.reads);
            names.emplace_back(access.type->name);
        }
    };
    add_accesses(*system.body);
    for (const auto& condition : system.conditions) add_accesses(*condition);
    for (auto* const names : {&node.reads, &node.writes, &node.receives, &node.sends}) {
        std::ranges::sort(*names);
        names->erase(std::ranges::unique(*names).begin(), names->end());
    }
    std::erase_if(node.reads, [&](const std::string& name) { return std::ranges::binary_search(node.writes, name); });
    return node;
}

RecentTime recent_time(const System& system) {
    RecentTime time{system.run_count, system.last_shard_count};
    const std::size_t count = std::min<std::uint64_t>(system.run_count, RecentTime::window);
    for (const Clock::duration run : std::span(system.recent_times).first(count)) {
        const double taken = std::chrono::duration<double, std::micro>(run).count();
        time.mean_us += taken / static_cast<double>(count);
        time.max_us = std::max(time.max_us, taken);
    }
    return time;
}

} // namespace

Result<SystemGraph> system_graph(Schedule& schedule) {
    if (Result<> built = schedule.build(); !built) return built.error();
    SystemGraph graph;
    for (const Stage& stage : tick_stages(schedule)) {
        const auto first = static_cast<std::uint32_t>(graph.nodes.size());
        for (const System* system : stage.systems)
            graph.nodes.push_back(graph_node(*system, static_cast<std::uint32_t>(graph.phases.size())));
        for (const Edge& edge : stage.edges) {
            graph.links.push_back({first + edge.before, first + edge.after, edge.by_shard,
                                   std::string(edge.conflict ? edge.conflict->name : "")});
        }
        graph.phases.push_back(stage.phase_name);
    }
    return graph;
}

std::vector<RecentTime> recent_times(Schedule& schedule) {
    std::vector<RecentTime> times;
    for (const Stage& stage : tick_stages(schedule)) {
        for (const System* system : stage.systems) times.push_back(recent_time(*system));
    }
    return times;
}

} // namespace orrery::detail
