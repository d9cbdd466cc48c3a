#pragma once

// The vectorised inner loops of propagation. Every node goes through the same instructions whatever its neighbours,
// so its bits do not depend on what else was dirty or on how the work was divided.

#include <orrery/core/transform.h>
#include <orrery/world/detail/pool.h>

namespace orrery::detail {

struct TransformPools {
    Pool& locals;
    Pool& worlds; ///< Has the same entity in every row as `locals`.
    Pool& shears;
    Pool& bounds;
    Pool& world_bounds;
};

/// In a table of near parents: the parent is in neither this word of 64 rows nor the one before, or there is none.
/// Any other value counts rows from the start of the word before.
inline constexpr std::uint8_t no_near_parent = 0xFF;

/// Adds to a word of dirty rows all that descend, through near parents, from it or from the word before.
std::uint64_t spread_to_near_descendants(std::uint64_t dirty_before, std::uint64_t dirty,
                                         const std::uint8_t* near_parents);

/// world = parent's world * local for each of `rows`, which ascend. `parents` has the parent's row by row.
void compute_world_transforms(const TransformPools& pools, const Row* parents, std::span<const Row> rows);

/// The same for one node without shear.
WorldTransform compose(const Affine& parent, const Transform& local);

/// Computes and marks the world bounds of those of `rows` that have bounds. Overwrites `rows`.
void compute_world_bounds(const TransformPools& pools, std::span<Row> rows);

} // namespace orrery::detail
