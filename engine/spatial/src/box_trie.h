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

    static constexpr std::uint32_t leaf_capacity = 64;
    /// Enough for a walk that keeps the other child of each node on its way down.
    static constexpr std::size_t max_pending = BoxKey::ranks + 2;
    /// A node that is not in the trie and encloses nothing.
    static constexpr NodeId nowhere = 0;

    /// Of an entity, or of all under a node.
    struct alignas(32) Extent {
        Box box;
        std::uint32_t layers = 0;
        NodeId parent = nowhere;
    };

    struct alignas(64) Node {
        bool is_leaf() const { return rank < 0; }

        Extent extent;
        std::array<NodeId, 2> children{};
        int rank = -1;           ///< The bit that tells the children apart.
        std::uint32_t count = 0; ///< 0 unless it is a leaf in use.
    };

    /// Those past a leaf's count are valid slots too, so that a vector loop may read them.
    struct alignas(64) Members : std::array<Slot, leaf_capacity> {};

    BoxTrie();

    void set(std::span<const Entry> entries);
    bool erase(Entity entity);
    void tidy();

    std::size_t size() const { return size_; }
    SpatialCost upkeep() const { return upkeep_; }

    NodeId root() const { return root_; }
    const Node& node(NodeId id) const { return nodes_[id]; }
    const Members& members(NodeId leaf) const { return members_[leaf]; }
    const Extent* extents() const { return extents_.data(); }
    /// By slot, in whole words of 64.
    std::span<const std::uint32_t> generations() const { return generations_; }
    Entity entity(Slot slot) const { return {slot, generations_[slot]}; }

    static Box clamped(const Box& box) {
        return {glm::clamp(box.min, -BoxTree::max_coordinate, BoxTree::max_coordinate),
                glm::clamp(box.max, -BoxTree::max_coordinate, BoxTree::max_coordinate)};
    }

    /// Neither empty nor NaN.
    static bool is_proper(const Box& box) {
        return box.min.x <= box.max.x && box.min.y <= box.max.y && box.min.z <= box.max.z;
    }

private:
    bool holds(Slot slot) const { return slot < extents_.size() && extents_[slot].parent != nowhere; }
    NodeId parent(NodeId id) const { return nodes_[id].extent.parent; }
    NodeId sibling(NodeId id) const { return nodes_[parent(id)].children[0] ^ nodes_[parent(id)].children[1] ^ id; }
    std::span<Slot> slots_in(NodeId leaf) { return {members_[leaf].data(), nodes_[leaf].count}; }
    BoxKey key_of(Slot slot) const { return {extents_[slot].box, slot, origin_}; }
    bool belongs(const BoxKey& key, NodeId id) const;

    void set_slowly(const Entry& entry);
    std::optional<glm::dvec3> common_move(std::span<const Entry> entries) const;
    void move_along(std::span<const Entry> entries, const glm::dvec3& move);

    void place_homeless();
    NodeId find_leaf(const BoxKey& key);
    void append(NodeId leaf, Slot slot);
    void take_out(Slot slot);
    bool evict_strays(NodeId leaf);
    void split(NodeId leaf);
    void merge_if_small(NodeId leaf);
    void tidy_leaf(NodeId leaf);

    NodeId create_node();
    NodeId branch_off(NodeId from, int rank, const BoxKey& key);
    void replace(NodeId old, NodeId fresh);
    void enlarge(NodeId id, const Extent& extent);
    void refit(NodeId leaf);

    // By slot, so that changes in the order of entities walk memory forwards.
    std::vector<Extent> extents_;
    std::vector<std::uint32_t> generations_;

    // By node.
    std::vector<Node> nodes_;
    std::vector<Members> members_;
    std::vector<BoxKey> prefixes_; // Of a branch: above its rank, the bits of all keys that belong under it.

    std::vector<NodeId> free_nodes_;
    std::vector<Slot> homeless_; // Empty between calls.
    NodeId root_ = nowhere;
    std::size_t size_ = 0;
    glm::dvec3 origin_{0}; // Of the keys.

    std::size_t changes_ = 0;  // Since the last `tidy`.
    std::size_t untidied_ = 0; // How many nodes it has yet to pass since the last change.
    NodeId next_to_tidy_ = nowhere;
    SpatialCost upkeep_;
};

} // namespace orrery::detail
