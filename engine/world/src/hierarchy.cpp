#include "hierarchy.h"

#include "pool_copy.h"

#include <ranges>

namespace orrery::detail {

bool Hierarchy::within(Entity node, Entity root) const {
    const Row root_row = links_[root.index()].row;
    if (links_[node.index()].row <= root_row) return node == root;
    // Climb from the node, and walk the subtree only as a clock: the climb cannot be longer than that and succeed.
    std::uint32_t climber = node.index();
    walk(root, [&](Entity) {
        const bool climbing = climber != none && links_[climber].row > root_row;
        if (climbing) climber = links_[climber].parent;
        return climbing;
    });
    return climber == root.index();
}

void Hierarchy::insert(Entity entity, Entity parent, Transform& local, bool active) {
    if (entity.index() >= links_.size()) links_.resize(std::size_t{entity.index()} + 1);
    const bool may_fill_hole = !parent || pools_.locals.next_hole() > links_[parent.index()].row;
    // Where it will be, so that nobody sees it at the origin before the next propagation.
    WorldTransform world =
        compose(parent ? pools_.worlds.column<WorldTransform>()[links_[parent.index()].row] : WorldTransform{}, local);
    const Row row = pools_.locals.insert(entity, &local, active, may_fill_hole);
    pools_.worlds.insert(entity, &world, active, may_fill_hole);

    links_[entity.index()] = {.row = row};
    if (parent) link(entity.index(), parent.index());
    propagator_.place(row, parent ? links_[parent.index()].row : no_row);
}

void Hierarchy::reparent(Entity node, Entity parent) {
    unlink(node.index());
    if (parent) link(node.index(), parent.index());
    const Row row = links_[node.index()].row;
    pools_.locals.mark(row);
    if (!parent || links_[parent.index()].row < row) return place(row);

    rows_.clear();
    walk(node, [&](Entity member) { return rows_.push_back(links_[member.index()].row), true; });
    sort_rows();
    for (const Row old : rows_) propagator_.vacate(old);
    const Row first = pools_.locals.rows();
    pools_.locals.move_to_end(rows_);
    pools_.worlds.move_to_end(rows_);
    for (Row moved = first; moved < pools_.locals.rows(); ++moved) place(moved);
    close_holes_if_many();
}

void Hierarchy::move_before(Entity node, Entity sibling) {
    Links& links = links_[node.index()];
    const std::uint32_t parent = links.parent;
    unlink(node.index());
    if (!sibling) return link(node.index(), parent);
    links.parent = parent;
    links.next = sibling.index();
    links.previous = std::exchange(links_[links.next].previous, node.index());
    std::uint32_t& first = links_[parent].first_child;
    (first == links.next ? first : links_[links.previous].next) = node.index();
}

void Hierarchy::erase(std::span<const Entity> subtree) {
    unlink(subtree.front().index());
    rows_.clear();
    for (const Entity node : subtree) rows_.push_back(links_[node.index()].row);
    sort_rows();
    // Holes are filled last first, so the next subtree finds these in ascending order, as it needs them.
    for (const Row row : rows_ | std::views::reverse) {
        propagator_.vacate(row);
        pools_.locals.erase_row(row);
        pools_.worlds.erase_row(row);
    }
    close_holes_if_many();
}

void Hierarchy::restore(std::uint32_t slots, std::span<const Entity> children, std::span<const Entity> parents) {
    links_.assign(pools_.locals.empty() ? 0 : slots, {});
    for (std::size_t index = 0; index < children.size(); ++index) link(children[index].index(), parents[index].index());
    propagator_.vacate_all();
    for (Row row = 0; row < pools_.locals.rows(); ++row) {
        if (pools_.locals.entities()[row]) place(row);
    }
}

void Hierarchy::copy_to(Copy& copy, bool same_rows) const {
    if (!same_rows) copy_into(copy.links, links_);
    propagator_.copy_to(copy.propagator, same_rows);
}

void Hierarchy::restore(const Copy& copy, bool same_rows) {
    if (!same_rows) links_ = copy.links;
    propagator_.restore(copy.propagator, same_rows);
}

void Hierarchy::link(std::uint32_t node, std::uint32_t parent) {
    Links& links = links_[node];
    links.parent = parent;
    std::uint32_t& first = links_[parent].first_child;
    if (first == none) {
        first = links.previous = node;
    } else {
        links.previous = std::exchange(links_[first].previous, node);
        links_[links.previous].next = node;
    }
}

void Hierarchy::unlink(std::uint32_t node) {
    Links& links = links_[node];
    if (links.parent == none) return;
    std::uint32_t& first = links_[links.parent].first_child;
    links_[links.next != none ? links.next : first].previous = links.previous;
    (first == node ? first : links_[links.previous].next) = links.next;
    links.parent = links.next = links.previous = none;
}

/// Records where a node now is. Its parent's place is known already.
void Hierarchy::place(Row row) {
    Links& links = links_[pools_.locals.entities()[row].index()];
    links.row = row;
    propagator_.place(row, links.parent == none ? no_row : links_[links.parent].row);
}

void Hierarchy::sort_rows() {
    if (std::ranges::is_sorted(rows_)) return;
    const auto [lowest, highest] = std::ranges::minmax(rows_);
    if ((highest - lowest) / 64 > rows_.size()) return std::ranges::sort(rows_), void();
    // The rows lie close together, as they usually do, so a pass through a bit set is several times faster.
    sorter_.grow(std::size_t{highest} + 1);
    for (const Row row : rows_) sorter_.insert(row);
    auto next = rows_.begin();
    for (std::uint32_t word = lowest / 64; word <= highest / 64; ++word) {
        each_row(word, sorter_.word(word), [&](Row row) { sorter_.erase(*next++ = row); });
    }
}

void Hierarchy::close_holes_if_many() {
    constexpr Row always_tolerated = 256;
    if (pools_.locals.holes() <= std::max(always_tolerated, pools_.locals.count() / 2)) return;
    pools_.locals.close_holes();
    pools_.worlds.close_holes();
    propagator_.vacate_all();
    for (Row row = 0; row < pools_.locals.rows(); ++row) place(row);
}

} // namespace orrery::detail
