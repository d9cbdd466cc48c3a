#pragma once

// The longer steps of `check_scene`.

#include "roster.h"

#include <algorithm>

namespace orrery::detail {

struct SceneData;

Result<> check_ids(const Structure& structure, Roster& roster);

/// `world` is null for a scene that is no save. Its `scene_of` has the right size.
Result<> check_hierarchy(const Structure& structure, const Continuation* world, Roster& roster);

/// For a scene that is no save and has passed the other steps.
Result<> check_parts(const SceneData& data, Roster& roster);

inline bool is_valid(PersistentId id) {
    return id && PersistentId::from_bits(id.bits());
}

template <class Range, class Key = std::identity>
bool strictly_ascending(const Range& range, Key key = {}) {
    return std::ranges::adjacent_find(range, std::ranges::greater_equal{}, key) == range.end();
}

} // namespace orrery::detail
