#pragma once

#include "plane_view.h"
#include "systems_layout.h"
#include "systems_model.h"

namespace orrery::editor {

/// Draws the systems as a graph.
class SystemsGraph {
public:
    /// Call it when the model has a new graph.
    void outdate() { font_sources_ = 0; }
    void fit() { aim_ = Aim::Whole; }
    void look_at_chosen() { aim_ = Aim::Chosen; }

    /// Explains the lines and colours, on the current line.
    static void show_legend();
    /// Fills the rest of the window.
    void show(SystemsModel& model);

private:
    enum class Aim : std::uint8_t { None, Start, Whole, Chosen };

    void take_aim(const SystemsModel& model);
    void draw_phases() const;
    void draw_links(const SystemsModel& model, std::optional<std::size_t> focus) const;
    void draw_node(const SystemsModel& model, std::size_t node, bool hovered) const;
    /// Thin bars along two edges, which tell what part of the graph is in view.
    void draw_scroll_marks() const;
    /// Cut off at `width`, and left out where it would be too small to read.
    void draw_text(glm::vec2 corner, float width, ImU32 color, std::string_view line) const;
    bool in_view(glm::vec2 low, glm::vec2 high) const;

    SystemsLayout layout_;
    int font_sources_ = 0; // When it was laid out. Another font changes the widths of names.
    PlaneView view_{0.5, 64};
    Aim aim_ = Aim::Start;
};

} // namespace orrery::editor
