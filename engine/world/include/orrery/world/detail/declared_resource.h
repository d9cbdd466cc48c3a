#pragma once

#include <orrery/world/world.h>

namespace orrery::detail {

/// Null if there is none. Unlike `World::find_resource` it serves a running system, whose access the caller has
/// checked: a script names its types only as it runs.
void* find_declared_resource(World& world, TypeKey key);

} // namespace orrery::detail
