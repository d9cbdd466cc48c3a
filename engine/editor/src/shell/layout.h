#pragma once

#include "menus.h"
#include "panel.h"

#include <span>

namespace orrery::editor {

/// The main window: the menus, the panels between their splitters, and the status bar.
class Layout {
public:
    void show(Workspace& space, Menus& menus);
    void after_tick(Workspace& space);

private:
    struct Tab {
        const char* title;
        std::unique_ptr<Panel> panel;
    };

    static void show_tabs(Workspace& space, std::span<Tab> tabs, glm::vec2 low, glm::vec2 high);
    void show_status(const Workspace& space, glm::vec2 low, glm::vec2 high);

    std::array<Tab, 1> left_{{{"Hierarchy", make_hierarchy_panel()}}};
    std::array<Tab, 2> right_{{{"Inspector", make_inspector_panel()}, {"Resources", make_resources_panel()}}};
    std::array<Tab, 6> bottom_{{{"Assets", make_assets_panel()},
                                {"Timeline", make_timeline_panel()},
                                {"Systems", make_systems_panel()},
                                {"Events", make_events_panel()},
                                {"Cells", make_cells_panel()},
                                {"Log", make_log_panel()}}};
    std::unique_ptr<Panel> viewport_ = make_viewport_panel();

    // In font sizes.
    float left_width_ = 16;
    float right_width_ = 23;
    float bottom_height_ = 14.5F;

    std::uint64_t logged_ = 0;
    double logged_at_ = 0;
};

} // namespace orrery::editor
