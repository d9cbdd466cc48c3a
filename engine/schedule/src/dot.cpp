// A plan as a Graphviz graph.

#include "plan.h"

namespace orrery::detail {
namespace {

std::string quote(std::string_view text) {
    std::string result = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') result += '\\';
        result += letter;
    }
    return result + '"';
}

std::string arrow(const std::string& from, const std::string& to, const std::string& attributes) {
    return "    " + from + " -> " + to + " [" + attributes + "];\n";
}

std::string describe_stage(const Stage& stage, const std::string& entry, const std::string& exit) {
    std::string text;
    for (std::uint32_t index = 0; index < stage.systems.size(); ++index) {
        const System& system = *stage.systems[index];
        const std::string name = quote(system.name);
        text += "    " + name +
                (system.parallel()    ? " [shape=box3d]"
                 : system.exclusive() ? " [style=bold]"
                                      : "") +
                ";\n";
        if (!entry.empty() && std::ranges::count(stage.edges, index, &Edge::after) == 0) {
            text += arrow(entry, name, "color=gray");
        }
        if (std::ranges::count(stage.edges, index, &Edge::before) == 0) {
            text += arrow(name, exit, "color=gray");
        }
    }
    for (const Edge& edge : stage.edges) {
        std::string label = edge.conflict ? std::string(edge.conflict->name) : "";
        if (edge.by_shard) label += label.empty() ? "by shard" : ", by shard";
        text += arrow(quote(stage.systems[edge.before]->name), quote(stage.systems[edge.after]->name),
                      "label=" + quote(" " + label) + (edge.conflict ? ", style=dashed" : ""));
    }
    return text;
}

} // namespace

std::string to_dot(std::span<const Stage> stages) {
    const auto barrier = [](std::size_t number) { return quote("barrier " + std::to_string(number)); };
    std::string text = "digraph schedule {\n  node [shape=box];\n";
    for (std::size_t index = 0; index < stages.size(); ++index) {
        text += "  " + barrier(index) + " [shape=point, width=0.12];\n";
    }
    for (std::size_t index = 0; index < stages.size();) {
        const Stage& first = stages[index];
        text += "  subgraph cluster_" + std::to_string(index) + " {\n    label=" + quote(first.phase_name) + ";\n";
        std::string edges;
        for (; index < stages.size() && stages[index].phase == first.phase; ++index) {
            for (const System* system : stages[index].systems) text += "    " + quote(system->name) + ";\n";
            edges += describe_stage(stages[index], index > 0 ? barrier(index - 1) : "", barrier(index));
        }
        text += "    labeljust=l;\n  }\n" + edges;
    }
    return text + "}\n";
}

} // namespace orrery::detail
