#pragma once

#include "propagator.h"

namespace orrery::detail {

/// The parent and child links of the entities that have a `Transform`, and the order of the two transform pools.
///
/// The order has one rule: a parent's row is lower than its children's. Nodes otherwise stay in the order of their
/// spawning, like the entities' other components. A destroyed subtree leaves holes for the next one, a subtree that
/// goes under a later row moves to the end, and the holes are closed when they are a third of all rows.
class Hierarchy {
public:
    explicit Hierarchy(const TransformPools& pools) : pools_(pools), propagator_(pools) {}

    bool contains(Entity entity) const { return pools_.locals.contains(entity); }

    /// These take nodes only, and return null where there is none.
    Entity parent(Entity node) const { return entity_of(links_[node.index()].parent); }
    Entity first_child(Entity node) const { return entity_of(links_[node.index()].first_child); }
    Entity next_sibling(Entity node) const { return entity_of(links_[node.index()].next); }

    /// Whether `node` is `root` or one of its descendants. Costs no more than that subtree.
    bool within(Entity node, Entity root) const;

    /// Visits a subtree, parents first, and skips the descendants of a node for which `visit` returns false.
    template <class Visit>
    void walk(Entity root, Visit visit) const {
        for (std::uint32_t at = root.index();;) {
            if (visit(entity_of(at)) && links_[at].first_child != none) {
                at = links_[at].first_child;
                continue;
            }
            while (at != root.index() && links_[at].next == none) at = links_[at].parent;
            if (at == root.index()) return;
            at = links_[at].next;
        }
    }

    /// Makes an entity a node, under a node or, if `parent` is null, as a root.
    void insert(Entity entity, Entity parent, Transform& local, bool active);

    /// The caller has ruled out a cycle.
    void reparent(Entity node, Entity parent);

    /// Puts a child before another of the same parent, or last if that is null.
    void move_before(Entity node, Entity sibling);

    /// Takes out a whole subtree, given as `walk` lists it.
    void erase(std::span<const Entity> subtree);

    /// Starts afresh on pools that have been filled parents first. Each child is paired with its parent.
    void restore(std::uint32_t slots, std::span<const Entity> children, std::span<const Entity> parents);

    /// Call `restore` once the pools have been restored.
    struct Copy;
    void copy_to(Copy& copy, bool same_rows) const;
    void restore(const Copy& copy, bool same_rows);

    void propagate(WorkerPool* workers) { propagator_.run(*this, workers); }

    template <class Visit>
    void each_child_row(Row row, Visit visit) const {
        const std::uint32_t first = links_[pools_.locals.entities()[row].index()].first_child;
        for (std::uint32_t child = first; child != none; child = links_[child].next) visit(links_[child].row);
    }

private:
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    /// By entity index, so that moving a row touches no other node's links.
    struct Links {
        Row row = no_row;
        std::uint32_t parent = none;
        std::uint32_t first_child = none;
        std::uint32_t next = none;
        std::uint32_t previous = none; ///< The first child's is the last child.
    };

    Entity entity_of(std::uint32_t index) const {
        return index == none ? Entity{} : pools_.locals.entities()[links_[index].row];
    }

    void link(std::uint32_t node, std::uint32_t parent);
    void unlink(std::uint32_t node);
    void place(Row row);
    void sort_rows();
    void close_holes_if_many();

    TransformPools pools_;
    Propagator propagator_;
    std::vector<Links> links_;
    std::vector<Row> rows_; // Scratch: the rows of one subtree.
    RowSet sorter_;
};

struct Hierarchy::Copy {
    std::vector<Links> links;
    Propagator::Copy propagator;
};

} // namespace orrery::detail
