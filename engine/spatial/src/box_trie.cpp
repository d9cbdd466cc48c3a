// The shape of the trie: leaves fill, split, empty and merge.

#include "box_trie.h"

namespace orrery::detail {
namespace {

using Extent = BoxTrie::Extent;

/// `tidy` does this many leaves, and one more for so many changes.
constexpr std::size_t least_tidied = 4;
constexpr std::size_t changes_per_tidied = 1024;

void enclose(Extent& outer, const Extent& inner) {
    outer.box.enclose(inner.box);
    outer.layers |= inner.layers;
}

bool same(const Extent& first, const Extent& second) {
    return first.box == second.box && first.layers == second.layers;
}

} // namespace

BoxTrie::BoxTrie() {
    create_node(); // Nowhere.
    root_ = create_node();
}

bool BoxTrie::erase(Entity entity) {
    if (!holds(entity.index()) || generations_[entity.index()] != entity.generation()) return false;
    take_out(entity.index());
    --size_;
    ++changes_;
    return true;
}

void BoxTrie::tidy() {
    if (changes_ > 0) untidied_ = nodes_.size();
    const std::size_t leaves = least_tidied + std::exchange(changes_, 0) / changes_per_tidied;
    // Half of the nodes are branches, and after a great departure most are free.
    for (std::size_t done = 0, passed = 0; done < leaves && passed < 16 * leaves && untidied_ > 0; ++passed) {
        --untidied_;
        if (++next_to_tidy_ == nodes_.size()) next_to_tidy_ = nowhere;
        if (nodes_[next_to_tidy_].count == 0) continue;
        tidy_leaf(next_to_tidy_);
        place_homeless();
        ++done;
    }
}

void BoxTrie::tidy_leaf(NodeId leaf) {
    evict_strays(leaf);
    refit(leaf);
    merge_if_small(leaf);
}

bool BoxTrie::belongs(const BoxKey& key, NodeId id) const {
    if (id == root_) return true;
    const Node& branch = nodes_[parent(id)];
    return key.first_difference(prefixes_[parent(id)]) <= branch.rank && branch.children[key.bit(branch.rank)] == id;
}

void BoxTrie::place_homeless() {
    while (!homeless_.empty()) {
        const Slot slot = homeless_.back();
        const NodeId leaf = find_leaf(key_of(slot));
        if (nodes_[leaf].count < leaf_capacity) {
            homeless_.pop_back();
            append(leaf, slot);
            enlarge(leaf, extents_[slot]);
        } else if (evict_strays(leaf)) {
            refit(leaf);
            merge_if_small(leaf);
        } else {
            split(leaf);
        }
    }
}

/// Makes the leaf if there is none.
BoxTrie::NodeId BoxTrie::find_leaf(const BoxKey& key) {
    NodeId id = root_;
    for (; !nodes_[id].is_leaf(); ++upkeep_.nodes) id = nodes_[id].children[key.bit(nodes_[id].rank)];
    if (id == root_) return id;

    // The way down skipped the bits that no branch looks at, and the key may differ in one of those.
    const int rank = key.first_difference(prefixes_[parent(id)]);
    if (rank <= nodes_[parent(id)].rank) return id;
    while (id != root_ && nodes_[parent(id)].rank < rank) id = parent(id);
    return branch_off(id, rank, key);
}

void BoxTrie::append(NodeId leaf, Slot slot) {
    members_[leaf][nodes_[leaf].count++] = slot;
    extents_[slot].parent = leaf;
}

void BoxTrie::take_out(Slot slot) {
    const NodeId leaf = std::exchange(extents_[slot].parent, nowhere);
    Members& slots = members_[leaf];
    const Slot last = slots[--nodes_[leaf].count];
    for (Slot& member : slots) member = member == slot ? last : member; // All of them, so that it vectorises.
    ++upkeep_.nodes;
    if (nodes_[leaf].count == 0) refit(leaf);
    merge_if_small(leaf);
}

/// Makes those homeless whose keys belong elsewhere, and returns whether there were any.
bool BoxTrie::evict_strays(NodeId leaf) {
    const std::span<Slot> slots = slots_in(leaf);
    upkeep_.boxes += slots.size();
    for (const Slot slot : slots) __builtin_prefetch(&extents_[slot]);
    std::uint32_t kept = 0;
    for (const Slot slot : slots) belongs(key_of(slot), leaf) ? void(slots[kept++] = slot) : homeless_.push_back(slot);
    return std::exchange(nodes_[leaf].count, kept) != kept;
}

void BoxTrie::split(NodeId leaf) {
    const Members slots = members_[leaf];
    std::array<BoxKey, leaf_capacity> keys;
    int rank = -1;
    for (std::uint32_t index = 0; index < leaf_capacity; ++index) {
        keys[index] = key_of(slots[index]);
        rank = std::max(rank, keys[index].first_difference(keys[0]));
    }
    const NodeId other = branch_off(leaf, rank, keys[0]);
    nodes_[leaf].count = 0;
    for (std::uint32_t index = 0; index < leaf_capacity; ++index)
        append(keys[index].bit(rank) == keys[0].bit(rank) ? other : leaf, slots[index]);
    refit(other);
    refit(leaf);
}

/// At half the size at which it would split again, so that a box that comes and goes does neither each time.
void BoxTrie::merge_if_small(NodeId leaf) {
    if (leaf == root_) return;
    const NodeId other = sibling(leaf);
    const std::uint32_t count = nodes_[leaf].count;
    if (count > 0 && (!nodes_[other].is_leaf() || count + nodes_[other].count > leaf_capacity / 2)) return;

    upkeep_.boxes += count;
    for (const Slot slot : slots_in(leaf)) append(other, slot);
    enclose(nodes_[other].extent, nodes_[leaf].extent);
    const NodeId branch = parent(leaf);
    replace(branch, other);
    for (const NodeId id : {branch, leaf}) {
        nodes_[id] = {};
        free_nodes_.push_back(id);
    }
}

BoxTrie::NodeId BoxTrie::create_node() {
    if (!free_nodes_.empty()) {
        const NodeId id = free_nodes_.back();
        free_nodes_.pop_back();
        return id;
    }
    members_.emplace_back();
    prefixes_.emplace_back();
    nodes_.emplace_back();
    free_nodes_.reserve(nodes_.capacity());
    return static_cast<NodeId>(nodes_.size() - 1);
}

/// Puts a branch in the place of `from`, with that on one side, and returns a new leaf on the side of `key`.
BoxTrie::NodeId BoxTrie::branch_off(NodeId from, int rank, const BoxKey& key) {
    const NodeId branch = create_node();
    const NodeId leaf = create_node();
    nodes_[branch].extent = nodes_[from].extent;
    nodes_[branch].rank = rank;
    nodes_[branch].children = key.bit(rank) == 0 ? std::array{leaf, from} : std::array{from, leaf};
    prefixes_[branch] = key;
    replace(from, branch);
    nodes_[from].extent.parent = nodes_[leaf].extent.parent = branch;
    return leaf;
}

void BoxTrie::replace(NodeId old, NodeId fresh) {
    nodes_[fresh].extent.parent = parent(old);
    std::array<NodeId, 2>& children = nodes_[parent(old)].children;
    (old == root_ ? root_ : children[children[0] == old ? 0 : 1]) = fresh;
}

void BoxTrie::enlarge(NodeId id, const Extent& extent) {
    for (; id != nowhere; id = parent(id), ++upkeep_.nodes) {
        const Extent before = nodes_[id].extent;
        enclose(nodes_[id].extent, extent);
        if (same(before, nodes_[id].extent)) return;
    }
}

/// Makes the boxes of a leaf and its ancestors as small as they can be.
void BoxTrie::refit(NodeId leaf) {
    Extent tight;
    for (const Slot slot : slots_in(leaf)) enclose(tight, extents_[slot]);
    upkeep_.boxes += nodes_[leaf].count;
    for (NodeId id = leaf; !same(tight, nodes_[id].extent); id = parent(id), ++upkeep_.nodes) {
        nodes_[id].extent.box = tight.box;
        nodes_[id].extent.layers = tight.layers;
        if (id == root_) return;
        enclose(tight, nodes_[sibling(id)].extent);
    }
}

} // namespace orrery::detail
