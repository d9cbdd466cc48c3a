#include "checks.h"

namespace orrery::detail {
namespace {

// Entities go by position here, and `parent_of` has `absent` for a root. The searches give `absent` if all is well.
constexpr std::uint32_t absent = Roster::absent;

/// Depth first, the parent of each is the entity before it or an ancestor of that. The climbs take linear time in
/// all, since none passes an entity that an earlier one has left behind.
std::uint32_t find_not_depth_first(std::span<const std::uint32_t> parent_of) {
    for (std::uint32_t child = 0; child < parent_of.size(); ++child) {
        if (parent_of[child] == absent) continue;
        std::uint32_t above = child == 0 ? absent : child - 1;
        while (above != absent && above != parent_of[child]) above = parent_of[above];
        if (above == absent) return child;
    }
    return absent;
}

/// Climbs from each entity to one that a climb has reached before. If that was this very climb, it went in a circle.
std::uint32_t find_in_cycle(std::span<const std::uint32_t> parent_of) {
    std::vector<std::uint32_t> reached_from(parent_of.size(), absent);
    for (std::uint32_t start = 0; start < parent_of.size(); ++start) {
        if (reached_from[start] != absent) continue;
        std::uint32_t at = start;
        for (; at != absent && reached_from[at] == absent; at = parent_of[at]) reached_from[at] = start;
        if (at != absent && reached_from[at] == start) return at;
    }
    return absent;
}

} // namespace

Result<> check_hierarchy(const Structure& structure, const Continuation* world, Roster& roster) {
    const std::span<const Entity> children = structure.children;
    const std::span<const Entity> parents = structure.parents;
    if (children.size() != parents.size()) return Error{"the children and their parents differ in number"};
    if (children.empty()) return {};
    if (const Result<> subset = roster.check_subset(children); !subset) {
        return Error{"the children: " + subset.error().message};
    }

    const std::span<const std::uint32_t> scene_of = world ? world->scene_of : std::span<const std::uint32_t>();
    std::vector<std::uint32_t> parent_of(structure.entities.size(), absent);
    bool parents_first = true;
    for (std::size_t row = 0; row < children.size(); ++row) {
        const std::uint32_t child = roster.position(children[row]);
        const std::uint32_t parent = roster.position(parents[row]);
        if (parent == absent) return Error{"the parent of " + roster.describe(children[row]) + " is not living"};
        if (!scene_of.empty() && scene_of[child] != scene_of[parent]) {
            return Error{roster.describe(children[row]) + " is not in its parent's scene"};
        }
        parent_of[child] = parent;
        parents_first &= parent < child;
    }

    if (const std::uint32_t at = parents_first ? absent : find_in_cycle(parent_of); at != absent) {
        return Error{roster.describe(structure.entities[at]) + " is its own ancestor"};
    }
    if (const std::uint32_t at = world ? absent : find_not_depth_first(parent_of); at != absent) {
        return Error{roster.describe(structure.entities[at]) + " is not listed depth first"};
    }
    return {};
}

} // namespace orrery::detail
