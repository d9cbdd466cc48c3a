#pragma once

#include <orrery/core/transform.h>

#include <cstdint>
#include <string>

namespace orrery {

/// A label for people. It need not be unique.
struct Name {
    std::string text;
};

/// The layers that an entity is on, one bit each. Physics and the spatial index filter by them.
struct Layers {
    std::uint32_t mask = 1;

    bool overlaps(Layers other) const { return (mask & other.mask) != 0; }
};

} // namespace orrery
