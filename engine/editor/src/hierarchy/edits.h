#pragma once

// What the hierarchy panel does to the world. Each is one step, and one that fails changes nothing.

#include "workspace.h"

#include <cstdint>

namespace orrery::editor {

/// A place in the tree, as a user points at it.
struct TreeSpot {
    enum class Side : std::uint8_t {
        Before,
        After,
        Onto,  ///< As the last child.
        Under, ///< As the first child.
    };

    Entity entity; ///< Null stands for the end of the roots.
    Side side = Side::Onto;

    /// The parent of what is put there.
    Entity parent(const World& world) const;
    HierarchySlot slot(const Workspace& space) const;
};

/// Moves those of the current scene that have no ancestor among `moved`. They keep their world transforms, and the
/// order that they have in the tree.
Result<> move_in_tree(Workspace& space, const Selection& moved, TreeSpot spot);

/// Makes roots of the selected entities, each after the root that it was under.
Result<> unparent_selection(Workspace& space);

Result<> set_selection_active(Workspace& space, bool active);

} // namespace orrery::editor
