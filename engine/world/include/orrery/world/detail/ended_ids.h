#pragma once

#include <orrery/core/persistent_id.h>

namespace orrery {
class World;
}

namespace orrery::detail {

/// Calls `hook` with each persistent id whose entity is destroyed or given another, but not in a restore. The world is
/// then half changed, so the hook may touch only resources. It replaces the one that was set, which is returned.
std::function<void(PersistentId)> exchange_ended_id_hook(World& world, std::function<void(PersistentId)> hook);

} // namespace orrery::detail
