#pragma once

#include "box_key.h"

#include <orrery/spatial/box_tree.h>

namespace orrery::detail {

/// A binary trie over `BoxKey`, without one-way branches, in which each node has a box around all that is under it.
///
/// A trie's shape follows from its keys, whatever their history, so it has nothing to rebalance. History shows in just
/// two ways, which `tidy` undoes: a node's box may be larger than it need be, and a box stays in its leaf, whatever its
/// key, while it moves within the leaf's box. The second is what makes most moves one comparison and one write.
class BoxTrie {
public:
    using NodeId = std::uint32_t;
    using Slot = std::uint32_t; ///< An entity's index.
    using Entry = BoxTree::Entry;

    static constexpr std::uint32_t leaf_capacity = 128;
    /// Enough for a walk that keeps the other child of each node on its way down.
    static constexpr std::size_t max_pending = BoxKey::ranks + 2;
    /// A node that is not in the trie and encloses nothing.
    static constexpr NodeId nowhere = 0;

    /// One entity's box.
    struct alignas(32) Item {
        Box box;
        std::uint32_t layers = 0;
        std::uint32_t generation = 0; ///< Once more, so that a move need not look it up.
    };

    struct alignas(64) Leaf {
        /// Apart from the items, so that a query which takes them all need not read the boxes.
        std::array<Slot, leaf_capacity> slots{};
        std::array<Item, leaf_capacity> items;
    };

    /// Around all that is under a node.
    struct Extent {
        Box box;
        std::uint32_t layers = 0;

        friend bool operator==(const Extent&, const Extent&) = default;
    };

    struct alignas(64) Node {
        bool is_leaf() const { return leaf != nullptr; }
        std::span<Item> items() const { return {leaf->items.data(), count}; }

        Extent extent;
        NodeId parent = nowhere;
        std::array<NodeId, 2> children{};
        int rank = 0;            ///< The bit that tells the children apart. A leaf has its parent's.
        std::uint32_t count = 0; ///< 0 unless it is a leaf in use.
        Leaf* leaf = nullptr;
    };

    BoxTrie();
    BoxTrie(const BoxTrie&) = delete;
    BoxTrie& operator=(const BoxTrie&) = delete;

    void set(std::span<const Entry> entries);
    bool erase(Entity entity);
    void tidy();

    std::size_t size() const { return size_; }
    SpatialCost upkeep() const { return upkeep_; }

    NodeId root() const { return root_; }
    const Node& node(NodeId id) const { return nodes_[id]; }
    /// By slot, in whole words of 64, and one more.
    std::span<const std::uint32_t> generations() const { return generations_; }
    Entity entity(Slot slot) const { return {slot, generations_[slot]}; }

    static Box clamped(const Box& box) {
        return {glm::clamp(box.min, -BoxTree::max_coordinate, BoxTree::max_coordinate),
                glm::clamp(box.max, -BoxTree::max_coordinate, BoxTree::max_coordinate)};
    }

    /// A box with a little room on each side, in proportion to a leaf's box.
    static Box with_room(const Box& box, const Box& leaf) {
        const glm::vec3 room = (leaf.max - leaf.min) / 32.0F;
        return {box.min - room, box.max + room};
    }

    /// Neither empty nor NaN.
    static bool is_proper(const Box& box) {
        return box.min.x <= box.max.x && box.min.y <= box.max.y && box.min.z <= box.max.z;
    }

private:
    /// How many boxes that have outgrown their leaves are settled together, so that their misses in the cache overlap.
    static constexpr std::size_t settled_together = 64;

    /// Not a `bool`, of which a vector is slow, nor a `char`, a write to which might change anything.
    enum class Touched : std::uint8_t { No, Yes };

    /// An item on its way to a leaf.
    struct Loose {
        Item item;
        Slot slot = 0;
    };

    bool holds(Slot slot) const { return slot < places_.size() && leaf_of(slot) != nowhere; }
    NodeId leaf_of(Slot slot) const { return places_[slot] / leaf_capacity; }
    Item& item_of(Slot slot) const { return items_[leaf_of(slot)][places_[slot] % leaf_capacity]; }
    NodeId parent(NodeId id) const { return nodes_[id].parent; }
    NodeId sibling(NodeId id) const { return nodes_[parent(id)].children[0] ^ nodes_[parent(id)].children[1] ^ id; }
    Loose at(NodeId leaf, std::uint32_t index) const { return {items_[leaf][index], nodes_[leaf].leaf->slots[index]}; }
    BoxKey key_of(const Loose& loose) const { return {loose.item.box, loose.slot, origin_}; }
    bool belongs(const BoxKey& key, NodeId leaf) const { return key.agrees(prefixes_[leaf], nodes_[leaf].rank); }

    const Entry* set_quickly(const Entry* next, const Entry* end);
    bool set_slowly(const Entry& entry);
    void settle(std::span<const Slot> slots);
    std::optional<glm::dvec3> common_move(std::span<const Entry> entries) const;
    void move_along(std::span<const Entry> entries, const glm::dvec3& move);

    void place_homeless();
    NodeId find_leaf(const BoxKey& key);
    void put(NodeId leaf, std::uint32_t index, const Loose& loose);
    void add(NodeId leaf, const Loose& loose);
    void take_out(Slot slot);
    bool evict_strays(NodeId leaf);
    void split(NodeId leaf);
    void merge_if_small(NodeId leaf);
    void tidy_leaf(NodeId leaf);

    Leaf* create_leaf();
    NodeId create_node(Leaf* leaf);
    NodeId branch_off(NodeId from, int rank, const BoxKey& key);
    void replace(NodeId old, NodeId fresh);
    void enlarge(NodeId id, const Extent& inner);
    Extent tight_extent(NodeId leaf);
    void refit(NodeId leaf) { refit(leaf, tight_extent(leaf)); }
    void refit(NodeId leaf, Extent tight);

    // By slot.
    std::vector<std::uint32_t> places_; // A leaf times its capacity, plus the item's index in it.
    std::vector<std::uint32_t> generations_;

    // By node.
    std::vector<Node> nodes_;
    std::vector<Item*> items_;     // Of a leaf. It stays in the cache, so a box need not wait for its node.
    std::vector<Touched> touched_; // Whether a leaf has changed since it was tidied.
    std::vector<BoxKey> prefixes_; // Of a leaf: from its rank up, the bits of all keys that belong in it.

    std::vector<std::vector<Leaf>> leaves_;       // Most of the memory, so growing must not copy it.
    std::vector<std::pair<NodeId, NodeId>> free_; // A branch and a leaf, since they come and go together.
    std::vector<Loose> homeless_;                 // Empty between calls.
    NodeId root_ = nowhere;
    std::size_t size_ = 0;
    glm::dvec3 origin_{0}; // Of the keys.

    std::size_t changes_ = 0;  // Since the last `tidy`.
    std::size_t untidied_ = 0; // How many nodes it has yet to pass since the last change.
    NodeId next_to_tidy_ = nowhere;
    SpatialCost upkeep_;
};

} // namespace orrery::detail
