#pragma once

#include <orrery/core/persistent_id.h>

namespace orrery {
class World;
}

namespace orrery::detail {

/// How far ahead a loop over many ids fetches them.
inline constexpr std::size_t id_lookahead = 16;

/// Starts the miss in the cache that resolving or giving this id would wait for.
void prefetch_id(World& world, PersistentId id);

} // namespace orrery::detail
