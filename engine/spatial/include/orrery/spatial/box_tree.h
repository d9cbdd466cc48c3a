#pragma once

#include <orrery/spatial/spatial_queries.h>

#include <memory>
#include <span>

namespace orrery {

/// The structure behind `SpatialIndex`, for boxes that you keep up to date yourself. It needs no world: any handles
/// will do, though memory follows the highest `Entity::index()`. Changes show at once, and exclude all other use.
class BoxTree : public SpatialQueries {
public:
    struct Entry {
        Entity entity;
        Box box;
        std::uint32_t layers = 1;
    };

    /// Coordinates beyond this, either way, count as this: so a box may be infinite.
    static constexpr float max_coordinate = 1e18F;

    BoxTree();
    ~BoxTree();
    BoxTree(const BoxTree&) = delete;
    BoxTree& operator=(const BoxTree&) = delete;

    /// Adds or moves boxes, each in place of any whose entity has the same index. One that is empty, holds a NaN or is
    /// on no layer is removed instead. Aborts on a null entity.
    ///
    /// Give all of a tick's changes in one call: that is faster, and if most boxes have moved by the same amount, the
    /// tree moves with them.
    void set(std::span<const Entry> entries);
    void set(Entity entity, const Box& box, std::uint32_t layers = 1) { set({{{entity, box, layers}}}); }

    /// False if it was not there.
    bool remove(Entity entity);

    /// Tightens a part of the tree, in proportion to the changes since the last call. Call it once a tick. It never
    /// changes a result, and costs nothing once all has been still for a while.
    void tidy();

    std::size_t size() const;

    /// What all changes and tidying have looked at so far, beyond the entries themselves.
    SpatialCost upkeep() const;

private:
    explicit BoxTree(std::unique_ptr<detail::BoxTrie> trie);

    std::unique_ptr<detail::BoxTrie> trie_;
};

} // namespace orrery
