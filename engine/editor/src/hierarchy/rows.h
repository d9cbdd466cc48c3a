#pragma once

#include "edits.h"
#include "outline.h"

#include <imgui.h>

#include <optional>

namespace orrery::editor {

/// Where the rows of an outline lie in ImGui's current window in this frame, and how they look. Only those in view
/// cost anything.
class OutlineRows {
public:
    /// The first row is at ImGui's cursor. Do not update the outline while this lives.
    OutlineRows(const Workspace& space, const Outline& outline);

    /// Leaves out the name of `renamed`.
    void draw(Entity renamed, bool hoverable) const;
    /// Shows where a drop would go.
    void draw_spot(TreeSpot spot, ImU32 color) const;

    /// None below the last row, and for one whose entity has ended.
    std::optional<std::size_t> row_at(ImVec2 point) const;
    bool on_arrow(std::size_t row, ImVec2 point) const;
    /// None on a row whose entity has ended.
    std::optional<TreeSpot> spot_at(ImVec2 point) const;

    ImVec2 label_corner(std::size_t row) const { return {indent(row) + arrow_width_ + height_, top(row)}; }
    float right() const { return right_; }
    float top(std::size_t row) const { return origin_.y + static_cast<float>(row) * height_; }

private:
    void draw_row(std::size_t row, bool labelled, bool hovered) const;
    bool has_arrow(std::size_t row) const;
    float indent(std::size_t row) const;

    const Workspace& space_;
    const Outline& outline_;
    ImVec2 origin_;
    float right_;
    float height_;
    float arrow_width_;
    std::size_t first_ = 0;
    std::size_t end_ = 0;
    std::uint32_t leftmost_depth_ = 0;
    float step_;
};

} // namespace orrery::editor
