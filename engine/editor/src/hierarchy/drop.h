#pragma once

#include "rows.h"

namespace orrery::editor {

/// Makes ImGui's current window, which has the rows, a place to drop entities and assets.
class OutlineDrop {
public:
    /// Call it each frame. It also scrolls at the window's edges, and opens a row that the mouse lingers on.
    void accept(Workspace& space, Outline& outline, const OutlineRows& rows);

private:
    void scroll_at_edges(float top, float bottom);
    void open_on_lingering(Outline& outline, TreeSpot spot);

    Entity hovered_;
    float seconds_hovered_ = 0;
    float seconds_at_edge_ = 0;
};

} // namespace orrery::editor
