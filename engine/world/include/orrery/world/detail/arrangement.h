#pragma once

#include <cstdint>

namespace orrery {
class World;
}

namespace orrery::detail {

/// A number for the world's present structure: its entities, hierarchy, scenes, activity, and who has which component.
/// Within an epoch, getting the same one again means that only values have changed since. Call it between ticks.
std::uint64_t name_arrangement(World& world);

} // namespace orrery::detail
