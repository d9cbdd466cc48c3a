#include "edits.h"

#include "walk.h"

#include <algorithm>
#include <vector>

namespace orrery::editor {
namespace {

/// The slot of a spot once the entities of `leaving` have left theirs.
HierarchySlot slot_of_spot(const Workspace& space, TreeSpot spot, const Selection& leaving) {
    const Entity parent = spot.parent(space.world);
    if (!spot.entity || spot.side == TreeSpot::Side::Onto) return {parent, {}};
    const ChildRange children = space.world.children(parent);
    const std::vector<Entity> siblings = parent ? std::vector(children.begin(), children.end()) : space.edits.roots();
    auto next = spot.side == TreeSpot::Side::Under ? siblings.begin() : std::ranges::find(siblings, spot.entity);
    if (spot.side == TreeSpot::Side::After && next != siblings.end()) ++next;
    while (next != siblings.end() && leaving.contains(*next)) ++next;
    return {parent, next == siblings.end() ? Entity{} : *next};
}

} // namespace

Entity TreeSpot::parent(const World& world) const {
    return side == Side::Onto || side == Side::Under ? entity : world.parent(entity);
}

HierarchySlot TreeSpot::slot(const Workspace& space) const {
    return slot_of_spot(space, *this, {});
}

Result<> move_in_tree(Workspace& space, const Selection& moved, TreeSpot spot) {
    std::vector<Entity> tops;
    walk_outline(space.world, space.edits.roots(), [&](Entity entity, std::uint32_t) {
        if (!moved.contains(entity)) return true;
        tops.push_back(entity);
        return false;
    });
    const HierarchySlot slot = slot_of_spot(space, spot, moved);

    // Moving several to where they are would shuffle them there and back, and so make a step.
    const ChildRange children = space.world.children(slot.parent);
    const std::vector<Entity> siblings =
        slot.parent ? std::vector(children.begin(), children.end()) : space.edits.roots();
    const std::span ahead(siblings.begin(), std::ranges::find(siblings, slot.before));
    if (ahead.size() >= tops.size() && std::ranges::equal(ahead.last(tops.size()), tops)) return {};

    Transaction all(space.edits, "Reparent");
    for (const Entity entity : tops) {
        if (Result<> done = space.edits.reparent(entity, slot, KeepTransform::World); !done) return done;
    }
    all.commit();
    return {};
}

Result<> unparent_selection(Workspace& space) {
    const std::vector<Entity> roots = space.edits.roots();
    Transaction all(space.edits, "Unparent");
    std::vector<Entity> leaving;
    for (std::size_t index = 0; index < roots.size(); ++index) {
        leaving.clear();
        walk_outline(space.world, {&roots[index], 1}, [&](Entity entity, std::uint32_t depth) {
            if (depth > 0 && space.selection.contains(entity)) leaving.push_back(entity);
            return true;
        });
        const HierarchySlot slot{{}, index + 1 < roots.size() ? roots[index + 1] : Entity{}};
        for (const Entity entity : leaving) {
            if (Result<> done = space.edits.reparent(entity, slot, KeepTransform::World); !done) return done;
        }
    }
    all.commit();
    return {};
}

Result<> set_selection_active(Workspace& space, bool active) {
    // Descendants follow their ancestors, so switching the tops off is enough, and can be taken back at the top.
    const std::span<const Entity> all_selected = space.selection.entities();
    const std::vector<Entity> switched =
        active ? std::vector(all_selected.begin(), all_selected.end()) : space.selection.tops(space.world);
    Transaction all(space.edits, active ? "Activate" : "Deactivate");
    for (const Entity entity : switched) {
        if (Result<> done = space.edits.set_active(entity, active); !done) return done;
    }
    all.commit();
    return {};
}

} // namespace orrery::editor
