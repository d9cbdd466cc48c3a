// The shape of the trie: leaves fill, split, empty and merge.

#include "box_trie.h"

#include <orrery/core/assert.h>

namespace orrery::detail {
namespace {

using Extent = BoxTrie::Extent;

/// `tidy` passes this many leaves, and one more for so many changes.
constexpr std::size_t least_tidied = 2;
constexpr std::size_t changes_per_tidied = 8192;

template <class Inner>
void enclose(Extent& outer, const Inner& inner) {
    outer.box.enclose(inner.box);
    outer.layers |= inner.layers;
}

/// Without a branch for each side, none of which could be predicted.
bool encloses(const Extent& outer, const Extent& inner) {
    std::uint32_t beyond = inner.layers & ~outer.layers;
    for (int axis = 0; axis < 3; ++axis) {
        beyond |= std::uint32_t{inner.box.min[axis] < outer.box.min[axis]};
        beyond |= std::uint32_t{inner.box.max[axis] > outer.box.max[axis]};
    }
    return beyond == 0;
}

} // namespace

BoxTrie::BoxTrie() {
    create_node(create_leaf()); // Nowhere, which has items so that their addresses can be taken.
    root_ = create_node(create_leaf());
    nodes_[nowhere].rank = nodes_[root_].rank = BoxKey::ranks; // As the root's parent, it tells no keys apart.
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
        ++done;
        if (touched_[next_to_tidy_] == Touched::Yes) tidy_leaf(next_to_tidy_);
    }
}

void BoxTrie::tidy_leaf(NodeId leaf) {
    evict_strays(leaf);
    refit(leaf);
    touched_[leaf] = Touched::No;
    merge_if_small(leaf);
    place_homeless();
}

/// Enlarges the leaves of boxes that have outgrown them, or moves the boxes to other leaves.
void BoxTrie::settle(std::span<const Slot> slots) {
    struct Mover {
        BoxKey key;
        Loose loose;
        NodeId node;
    };
    std::array<Mover, settled_together> all;
    std::size_t keyed = 0, count = 0;
    for (const Slot slot : slots) {
        if (!holds(slot)) continue; // A later entry has erased it.
        all[keyed].loose = {item_of(slot), slot};
        all[keyed++].key = key_of({item_of(slot), slot});
    }
    for (const Mover& mover : std::span(all.data(), keyed)) {
        const auto& [item, slot] = mover.loose;
        if (!holds(slot)) continue; // It was given twice.
        if (const NodeId leaf = leaf_of(slot); belongs(mover.key, leaf)) {
            enlarge(leaf, {with_room(item.box, nodes_[leaf].extent.box), item.layers});
        } else {
            take_out(slot);
            all[count++] = mover;
        }
    }

    // All go down in step, since each would wait for memory at every node.
    const std::span movers(all.data(), count);
    for (Mover& mover : movers) mover.node = root_;
    for (std::size_t steps = count; steps > 0; upkeep_.nodes += steps) {
        steps = 0;
        for (Mover& mover : movers) {
            const Node& node = nodes_[mover.node];
            if (node.is_leaf()) continue;
            mover.node = node.children[mover.key.bit(node.rank)];
            __builtin_prefetch(&nodes_[mover.node]);
            ++steps;
        }
    }
    for (const Mover& mover : movers) {
        const Node& node = nodes_[mover.node];
        __builtin_prefetch(&prefixes_[mover.node]);
        __builtin_prefetch(&node.leaf->slots[node.count % leaf_capacity]);
        __builtin_prefetch(&node.leaf->items[node.count % leaf_capacity]);
    }
    for (const auto& [key, loose, leaf] : movers) {
        if (nodes_[leaf].count < leaf_capacity && belongs(key, leaf)) {
            add(leaf, loose);
        } else {
            homeless_.push_back(loose);
        }
    }
    place_homeless();
}

void BoxTrie::place_homeless() {
    while (!homeless_.empty()) {
        const NodeId leaf = find_leaf(key_of(homeless_.back()));
        if (nodes_[leaf].count < leaf_capacity) {
            add(leaf, homeless_.back());
            homeless_.pop_back();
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
    if (belongs(key, id)) return id;

    // The way down skipped the bits that no branch looks at, and the key differs in one of those.
    const int rank = key.first_difference(prefixes_[id]);
    while (nodes_[parent(id)].rank < rank) id = parent(id);
    return branch_off(id, rank, key);
}

void BoxTrie::put(NodeId leaf, std::uint32_t index, const Loose& loose) {
    nodes_[leaf].leaf->slots[index] = loose.slot;
    nodes_[leaf].leaf->items[index] = loose.item;
    places_[loose.slot] = leaf * leaf_capacity + index;
    touched_[leaf] = Touched::Yes;
}

void BoxTrie::add(NodeId leaf, const Loose& loose) {
    put(leaf, nodes_[leaf].count++, loose);
    enlarge(leaf, {loose.item.box, loose.item.layers});
}

void BoxTrie::take_out(Slot slot) {
    const NodeId leaf = leaf_of(slot);
    put(leaf, places_[slot] % leaf_capacity, at(leaf, nodes_[leaf].count - 1));
    places_[slot] = nowhere;
    ++upkeep_.nodes;
    if (--nodes_[leaf].count == 0) refit(leaf);
    merge_if_small(leaf);
}

/// Makes those homeless whose keys belong elsewhere, and returns whether there were any.
bool BoxTrie::evict_strays(NodeId leaf) {
    std::uint32_t& count = nodes_[leaf].count;
    const std::uint32_t before = count;
    upkeep_.boxes += count;
    for (std::uint32_t index = count; index-- > 0;) {
        if (belongs(key_of(at(leaf, index)), leaf)) continue;
        homeless_.push_back(at(leaf, index));
        if (index != --count) put(leaf, index, at(leaf, count));
    }
    return count != before;
}

void BoxTrie::split(NodeId leaf) {
    std::array<BoxKey, leaf_capacity> keys;
    int rank = -1;
    for (std::uint32_t index = 0; index < leaf_capacity; ++index) {
        keys[index] = key_of(at(leaf, index));
        rank = std::max(rank, keys[index].first_difference(keys[0]));
    }
    const NodeId other = branch_off(leaf, rank, keys[0]);
    nodes_[leaf].count = 0;
    for (std::uint32_t index = 0; index < leaf_capacity; ++index) {
        const NodeId side = keys[index].bit(rank) == keys[0].bit(rank) ? other : leaf;
        put(side, nodes_[side].count++, at(leaf, index));
    }
    refit(other);
    refit(leaf);
}

/// Well below the size at which it would split again, so that a box that comes and goes does neither each time.
void BoxTrie::merge_if_small(NodeId leaf) {
    if (leaf == root_) return;
    const NodeId other = sibling(leaf);
    const std::uint32_t count = nodes_[leaf].count;
    if (count > 0 && (!nodes_[other].is_leaf() || count + nodes_[other].count > leaf_capacity * 3 / 4)) return;

    upkeep_.boxes += count;
    for (std::uint32_t index = 0; index < count; ++index) put(other, nodes_[other].count++, at(leaf, index));
    enclose(nodes_[other].extent, nodes_[leaf].extent);
    const NodeId branch = parent(leaf);
    replace(branch, other);
    if (nodes_[other].is_leaf()) nodes_[other].rank = nodes_[parent(other)].rank;
    nodes_[branch] = {};
    nodes_[leaf] = {.leaf = nodes_[leaf].leaf};
    free_.emplace_back(branch, leaf);
}

/// Each chunk adds a quarter, so that a number of leaves which only wavers soon stops allocating.
BoxTrie::Leaf* BoxTrie::create_leaf() {
    if (leaves_.empty() || leaves_.back().size() == leaves_.back().capacity())
        leaves_.emplace_back().reserve(2 + nodes_.size() / 8);
    return &leaves_.back().emplace_back();
}

BoxTrie::NodeId BoxTrie::create_node(Leaf* leaf) {
    ORRERY_CHECK(nodes_.size() < ~std::uint32_t{0} / leaf_capacity, "a BoxTree is full; use several");
    prefixes_.emplace_back();
    touched_.emplace_back();
    items_.push_back(leaf ? leaf->items.data() : nullptr);
    nodes_.push_back({.leaf = leaf});
    free_.reserve(nodes_.capacity() / 2);
    return static_cast<NodeId>(nodes_.size() - 1);
}

/// Puts a branch in the place of `from`, with that on one side, and returns a new leaf on the side of `key`.
BoxTrie::NodeId BoxTrie::branch_off(NodeId from, int rank, const BoxKey& key) {
    if (free_.empty()) {
        const NodeId first = create_node(nullptr);
        free_.emplace_back(first, create_node(create_leaf()));
    }
    const auto [branch, leaf] = free_.back();
    free_.pop_back();
    nodes_[branch].extent = nodes_[from].extent;
    nodes_[branch].rank = rank;
    nodes_[branch].children = key.bit(rank) == 0 ? std::array{leaf, from} : std::array{from, leaf};
    nodes_[leaf].rank = rank;
    prefixes_[leaf] = key;
    if (nodes_[from].is_leaf()) {
        nodes_[from].rank = rank;
        prefixes_[from] = key.flipped(rank);
    }
    replace(from, branch);
    nodes_[from].parent = nodes_[leaf].parent = branch;
    return leaf;
}

void BoxTrie::replace(NodeId old, NodeId fresh) {
    nodes_[fresh].parent = parent(old);
    std::array<NodeId, 2>& children = nodes_[parent(old)].children;
    (old == root_ ? root_ : children[children[0] == old ? 0 : 1]) = fresh;
}

void BoxTrie::enlarge(NodeId id, const Extent& inner) {
    for (; id != nowhere && !encloses(nodes_[id].extent, inner); id = parent(id), ++upkeep_.nodes)
        enclose(nodes_[id].extent, inner);
}

/// Makes the boxes of a leaf and its ancestors as small as they can be.
void BoxTrie::refit(NodeId leaf, Extent tight) {
    for (NodeId id = leaf; tight != nodes_[id].extent; id = parent(id), ++upkeep_.nodes) {
        nodes_[id].extent = tight;
        if (id == root_) return;
        enclose(tight, nodes_[sibling(id)].extent);
    }
}

} // namespace orrery::detail
