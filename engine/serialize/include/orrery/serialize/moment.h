#pragma once

#include <cstdint>

namespace orrery {

/// Where a simulation stands in time.
struct SavedMoment {
    std::uint64_t tick = 0; ///< How many have been completed.
    std::uint64_t seed = 0;
    double step = 1.0 / 60; ///< Seconds, from 1e-9 to 1e9.

    friend bool operator==(const SavedMoment&, const SavedMoment&) = default;
};

} // namespace orrery
