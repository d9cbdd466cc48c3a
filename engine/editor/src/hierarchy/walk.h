#pragma once

#include <orrery/world/world.h>

#include <cstdint>
#include <span>
#include <vector>

namespace orrery::editor {

/// Calls `visit(entity, depth)` from the top of the tree to its bottom, and skips the descendants of an entity for
/// which that returns false.
template <class Visit>
void walk_outline(const World& world, std::span<const Entity> roots, Visit visit) {
    std::vector<ChildRange::Iterator> path;
    for (const Entity root : roots) {
        if (visit(root, std::uint32_t{0})) path.push_back(world.children(root).begin());
        while (!path.empty()) {
            if (const Entity entity = *path.back(); !entity) {
                path.pop_back();
            } else {
                ++path.back();
                if (visit(entity, static_cast<std::uint32_t>(path.size())))
                    path.push_back(world.children(entity).begin());
            }
        }
    }
}

} // namespace orrery::editor
