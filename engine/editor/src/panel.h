#pragma once

#include "workspace.h"

namespace orrery::editor {

/// A part of the editor's window. It keeps what it needs between frames.
class Panel {
public:
    virtual ~Panel() = default;

    /// Fills ImGui's current window. A panel in a tab that is not chosen is not called.
    virtual void show(Workspace& space) = 0;

    /// Called after each tick, also while the panel is not shown. It must not use ImGui.
    virtual void after_tick(Workspace& /*space*/) {}
};

std::unique_ptr<Panel> make_hierarchy_panel();
std::unique_ptr<Panel> make_viewport_panel();
std::unique_ptr<Panel> make_inspector_panel();
std::unique_ptr<Panel> make_resources_panel();
std::unique_ptr<Panel> make_assets_panel();
std::unique_ptr<Panel> make_timeline_panel();
std::unique_ptr<Panel> make_systems_panel();
std::unique_ptr<Panel> make_events_panel();
std::unique_ptr<Panel> make_cells_panel();
std::unique_ptr<Panel> make_log_panel();

} // namespace orrery::editor
