#include "systems_layout.h"

#include "readouts.h"

#include <algorithm>
#include <optional>
#include <ranges>

namespace orrery::editor {
namespace {

/// A place in a column: a node, or the lane in which a link passes through.
struct GraphSlot {
    std::uint32_t index; ///< Of the node or the link.
    bool lane = false;
    float wish = 0; ///< The height at which its links would be straightest.
};

struct GraphColumn {
    std::uint32_t stage = 0;
    std::vector<GraphSlot> slots;
    std::vector<std::uint32_t> arriving; ///< The links that end in it.
};

/// A node goes one column to the right of the last that it waits for.
std::vector<GraphColumn> graph_columns(const detail::SystemGraph& graph) {
    std::vector<GraphColumn> columns;
    std::vector<std::size_t> column_of(graph.nodes.size());
    std::size_t stage_start = 0;
    std::uint32_t link = 0;
    for (std::uint32_t node = 0; node < graph.nodes.size(); ++node) {
        const std::uint32_t stage = graph.nodes[node].stage;
        if (!columns.empty() && columns.back().stage != stage) stage_start = columns.size();
        std::size_t& own = column_of[node] = stage_start;
        const std::uint32_t first_link = link;
        for (; link < graph.links.size() && graph.links[link].after == node; ++link)
            own = std::max(own, column_of[graph.links[link].before] + 1);
        if (own == columns.size()) columns.push_back({stage});
        columns[own].slots.push_back({node});
        for (std::uint32_t arriving = first_link; arriving < link; ++arriving) {
            columns[own].arriving.push_back(arriving);
            for (std::size_t passed = column_of[graph.links[arriving].before] + 1; passed < own; ++passed)
                columns[passed].slots.push_back({arriving, true});
        }
    }
    return columns;
}

/// The most links in a row that follow each node.
std::vector<std::uint32_t> chain_lengths(const detail::SystemGraph& graph) {
    std::vector<std::uint32_t> lengths(graph.nodes.size());
    for (const detail::SystemGraph::Link& link : std::views::reverse(graph.links))
        lengths[link.before] = std::max(lengths[link.before], lengths[link.after] + 1);
    return lengths;
}

} // namespace

SystemsLayout::SystemsLayout(const detail::SystemGraph& graph, FunctionRef<float(std::string_view)> text_width)
    : nodes(graph.nodes.size()), links(graph.links.size()) {
    constexpr float margin = 0.55F;
    constexpr float heading = 1.45F;
    constexpr float row_gap = 0.35F;
    constexpr float lane_height = 0.3F;
    constexpr float widest_text = 14;

    const std::vector<std::uint32_t> chains = chain_lengths(graph);
    // Where each link has got to.
    const auto tip = [&](std::uint32_t link) {
        if (!links[link].points.empty()) return links[link].points.back();
        const Box& source = nodes[graph.links[link].before];
        return glm::vec2(source.high.x, (source.low.y + source.high.y) / 2);
    };
    const auto close_stage = [&] {
        size.x = std::max(size.x + margin, phases.back().left + text_width(phases.back().phase) + 2 * margin);
        barriers.push_back(phases.back().right = size.x);
    };

    std::optional<std::uint32_t> stage;
    for (GraphColumn& column : graph_columns(graph)) {
        const bool opens_stage = column.stage != stage;
        if (opens_stage && stage) close_stage();
        stage = column.stage;
        if (phases.empty() || phases.back().phase != graph.phases[column.stage])
            phases.push_back({graph.phases[column.stage], size.x});

        float gap = opens_stage ? margin : 1.8F;
        for (const std::uint32_t link : column.arriving) {
            links[link].label = unqualified_name(graph.links[link].conflict);
            gap = std::max(gap, std::min(text_width(links[link].label), widest_text) + 2.2F);
        }
        float width = 4.2F;
        for (GraphSlot& slot : column.slots) {
            if (slot.lane) {
                slot.wish = tip(slot.index).y;
                continue;
            }
            width = std::max(width, std::min(text_width(graph.nodes[slot.index].name), widest_text));
            // Long chains start at the top, where a low panel shows them.
            slot.wish = opens_stage ? -static_cast<float>(chains[slot.index]) : size.y;
            for (const std::uint32_t link : column.arriving) {
                if (graph.links[link].after == slot.index) slot.wish = std::min(slot.wish, tip(link).y);
            }
        }
        std::ranges::stable_sort(column.slots, {}, &GraphSlot::wish);

        const float left = size.x + gap;
        const float right = left + width + 2 * node_padding;
        const auto extend = [&](std::uint32_t link, float y) {
            const glm::vec2 from(size.x, tip(link).y);
            links[link].points.insert(links[link].points.end(), {from, {left, y}});
        };
        float free = heading;
        for (const GraphSlot& slot : column.slots) {
            const float height = slot.lane ? lane_height : node_height;
            const float top = std::max(free, slot.wish - height / 2);
            if (slot.lane) extend(slot.index, top + height / 2);
            if (!slot.lane) nodes[slot.index] = {{left, top}, {right, top + height}};
            free = top + height + row_gap;
        }
        for (const std::uint32_t link : column.arriving)
            extend(link, nodes[graph.links[link].after].low.y + node_height / 2);
        size = {right, std::max(size.y, free)};
    }
    if (stage) close_stage();
}

} // namespace orrery::editor
