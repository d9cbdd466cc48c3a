#pragma once

#include <functional>

namespace orrery {
class World;
}

namespace orrery::detail {

/// Calls `hook` at the end of every `World::propagate`, on that thread. The world keeps it until its own end.
void on_propagated(World& world, std::function<void()> hook);

} // namespace orrery::detail
