#pragma once

#include <cstdint>

namespace soak {

/// What has been seen to happen, so that a soak in which something has stopped happening fails.
struct Tally {
    std::uint64_t apps = 0;
    std::uint64_t scene_switches = 0;
    std::uint64_t model_reloads = 0;
    std::uint64_t prefab_reloads = 0;
    std::uint64_t script_reloads = 0;
    std::uint64_t failed_reloads = 0;
    std::uint64_t cells_loaded = 0;
    std::uint64_t origin_shifts = 0;
    std::uint64_t contacts = 0;
    std::uint64_t events = 0;
    std::uint64_t tasks = 0;
    std::uint64_t ended_entities = 0;
    std::uint64_t ended_assets = 0;
    // The second thread writes these two.
    std::uint64_t frames = 0;
    std::uint64_t stalls = 0;
};

} // namespace soak
