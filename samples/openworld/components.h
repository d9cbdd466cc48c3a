#pragma once

// Nothing here holds a position, so nothing has to follow a shift of the origin.

#include <orrery/core/entity.h>
#include <orrery/core/persistent_id.h>
#include <orrery/reflect/annotate.h>

#include <cstdint>

namespace openworld {

/// A resource. It comes with the world's persistent scene.
struct ORRERY_REFLECT() Journey {
    ORRERY_FIELD(1) orrery::Entity traveller;
    ORRERY_FIELD(2, min = 4) std::int32_t side = 4; ///< Of the land, in cells.
    ORRERY_FIELD(3) std::uint32_t stop = 1;         ///< The beacon to reach next.
    ORRERY_FIELD(4) std::uint32_t gems = 0;
    ORRERY_FIELD(5) std::uint32_t kicks = 0;
    ORRERY_FIELD(6) bool plants = true;
};

struct ORRERY_REFLECT() Traveller {};

/// Walks to and fro between two trees in different cells, and waits while the one ahead is not loaded.
struct ORRERY_REFLECT() Wanderer {
    ORRERY_FIELD(1) orrery::SoftRef to;
    ORRERY_FIELD(2) orrery::SoftRef from;
    ORRERY_FIELD(3, min = 0) float speed = 1;
};

struct ORRERY_REFLECT() StatusLine {};

} // namespace openworld
