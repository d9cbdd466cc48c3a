#pragma once

#include "box_trie.h"

#include <orrery/world/detail/pool.h>

namespace orrery::detail {

/// A pool's structure stands still while systems run, so any thread may ask.
inline bool is_active_in(const Pool& pool, Entity entity) {
    const Row row = pool.find_row(entity);
    return row != no_row && !(pool.any_hidden() && pool.hidden().contains(row));
}

/// Whether a query may return an entity that is in the trie.
inline bool may_find(const SpatialSource& source, const SpatialFilter& filter, Entity entity) {
    return entity != filter.ignore && (!source.pool || is_active_in(*source.pool, entity));
}

inline bool is_proper_point(glm::vec3 point) {
    return glm::all(glm::lessThanEqual(glm::abs(point), glm::vec3(BoxTree::max_coordinate)));
}

inline float squared_length(glm::vec3 vector) {
    return vector.x * vector.x + vector.y * vector.y + vector.z * vector.z;
}

inline float squared_distance(const Box& box, glm::vec3 point) {
    return squared_length(glm::max(glm::max(box.min - point, point - box.max), 0.0F));
}

inline void report(const SpatialFilter& filter, SpatialCost cost) {
    if (!filter.cost) return;
    filter.cost->nodes += cost.nodes;
    filter.cost->boxes += cost.boxes;
}

} // namespace orrery::detail
