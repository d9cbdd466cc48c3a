#pragma once

// What menus, shortcuts and panels do to the selection. Each is one step, logs its failure, and selects what it makes.

#include "workspace.h"

namespace orrery::editor {

void create_entity(Workspace& space, HierarchySlot slot = {});
void duplicate_selection(Workspace& space);
void delete_selection(Workspace& space);

/// Loads the file first, if it is one. `placement` is relative to the parent.
void place(Workspace& space, const Placeable& asset, const Transform& placement = {}, HierarchySlot slot = {});

} // namespace orrery::editor
