#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/schedule/detail/graph.h>

#include <glm/vec2.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace orrery::editor {

/// Where the parts of a system graph go. Time runs to the right, in columns by stage and by depth within it. No two
/// nodes overlap, and no link passes behind one. The unit is the height of a line of text.
struct SystemsLayout {
    static constexpr float node_height = 2.3F;
    static constexpr float node_padding = 0.45F;

    struct Box {
        glm::vec2 low{0};
        glm::vec2 high{0};
    };

    struct Route {
        /// Pairs of points, each of which crosses the gap between two columns. From one pair to the next it is level.
        std::vector<glm::vec2> points;
        /// Its reason, for the last gap.
        std::string label;
    };

    struct Band {
        std::string phase;
        float left = 0;
        float right = 0;
    };

    SystemsLayout() = default;
    SystemsLayout(const detail::SystemGraph& graph, FunctionRef<float(std::string_view)> text_width);

    std::vector<Box> nodes;      ///< As in the graph.
    std::vector<Route> links;    ///< Likewise.
    std::vector<float> barriers; ///< After each stage.
    std::vector<Band> phases;
    glm::vec2 size{0};
};

} // namespace orrery::editor
