#include "systems_model.h"

#include "readouts.h"
#include "ui.h"

#include <orrery/schedule/schedule.h>

#include <glm/common.hpp>
#include <glm/vec3.hpp>

#include <algorithm>
#include <format>
#include <utility>

namespace orrery::editor {
namespace {

void append_listed(std::string& list, std::string_view item) {
    list.append(list.empty() ? "" : ", ").append(item);
}

std::string listed_types(const std::vector<std::string>& types) {
    std::string list;
    for (const std::string& type : types) append_listed(list, unqualified_name(type));
    return list;
}

} // namespace

bool SystemsModel::update(Schedule& schedule) {
    const bool changed = std::exchange(revision_, schedule.revision()) != schedule.revision();
    if (changed) {
        Result<detail::SystemGraph> built = detail::system_graph(schedule);
        failure = built ? "" : built.error().message;
        graph = built ? *std::move(built) : detail::SystemGraph{};
    }
    if (std::exchange(ticks_, schedule.ticks()) == schedule.ticks() && !changed) return false;
    times = failure.empty() ? detail::recent_times(schedule) : std::vector<detail::RecentTime>();
    slowest_us = total_us = 0;
    for (std::size_t node = 0; node < times.size(); ++node) {
        slowest_us = std::max(slowest_us, times[node].mean_us);
        total_us += times[node].mean_us / graph.nodes[node].period;
    }
    return changed;
}

float SystemsModel::heat(std::size_t node) const {
    return slowest_us > 0 ? static_cast<float>(times[node].mean_us / slowest_us) : 0;
}

std::string SystemsModel::traits(std::size_t node) const {
    const detail::SystemGraph::Node& system = graph.nodes[node];
    std::string list;
    if (system.exclusive) append_listed(list, "alone");
    if (system.parallel) append_listed(list, "parallel");
    if (times[node].shards > 1) append_listed(list, std::format("{} shards", times[node].shards));
    if (system.period > 1) append_listed(list, std::format("every {} ticks from {}", system.period, system.offset));
    if (system.conditional) append_listed(list, "on a condition");
    return list;
}

ImU32 system_heat_color(float heat) {
    const glm::vec3 cool(50, 60, 76);
    const glm::vec3 warm(128, 100, 44);
    const glm::vec3 hot(164, 60, 48);
    const glm::vec3 color = (heat < 0.5F ? glm::mix(cool, warm, 2 * heat) : glm::mix(warm, hot, 2 * heat - 1)) / 255.0F;
    return ImGui::ColorConvertFloat4ToU32({color.r, color.g, color.b, 1});
}

void show_system_tooltip(const SystemsModel& model, std::size_t node) {
    const detail::SystemGraph::Node& system = model.graph.nodes[node];
    const detail::RecentTime& time = model.times[node];
    std::string after;
    std::string before;
    for (const detail::SystemGraph::Link& link : model.graph.links) {
        if (link.before != node && link.after != node) continue;
        const std::string& other = model.graph.nodes[link.after == node ? link.before : link.after].name;
        const std::string reason =
            link.conflict.empty() ? "explicit" : "conflict on " + unqualified_name(link.conflict);
        append_listed(link.after == node ? after : before,
                      std::format("{} ({}{})", other, reason, link.by_shard ? ", shard by shard" : ""));
    }

    if (!ImGui::BeginTooltip()) return;
    text(system.name);
    mark("systems", "tooltip/" + system.name);
    ImGui::SameLine();
    dim_text(model.phase(node));
    ImGui::Separator();
    if (ImGui::BeginTable("facts", 2, ImGuiTableFlags_SizingFixedFit)) {
        readout_row("Time", time.runs == 0 ? "It has not run"
                                           : std::format("{} mean, {} max, in its last {} runs",
                                                         duration_readout(time.mean_us), duration_readout(time.max_us),
                                                         std::min<std::uint64_t>(time.runs, time.window)));
        readout_row("Runs", model.traits(node));
        readout_row("Reads", listed_types(system.reads));
        readout_row("Writes", system.exclusive ? "The whole world" : listed_types(system.writes));
        readout_row("Receives", listed_types(system.receives));
        readout_row("Sends", listed_types(system.sends));
        readout_row("Commands", system.takes_commands ? "Applied at the next barrier" : "");
        readout_row("After", after);
        readout_row("Before", before);
        ImGui::EndTable();
    }
    ImGui::EndTooltip();
}

} // namespace orrery::editor
