#pragma once

#include "content.h"
#include "tally.h"

#include <orrery/app/run.h>
#include <orrery/core/function_ref.h>

namespace soak {

/// A fault that the soak commits itself, to show that it would notice.
enum class Planted : std::uint8_t { Nothing, Leak, Entity, Asset };

struct LifeOptions {
    std::uint64_t rounds = 1;
    std::uint64_t seed = 0;
    unsigned workers = 2;
    std::size_t snapshot_slots = 3;
    orrery::Latency latency = orrery::Latency::OneFrame;
    Planted planted = Planted::Nothing;
};

/// Makes an app, plays the game in one run while its files change, and destroys it. `at_rest` is called near the end of
/// each round, and its failure ends the run.
orrery::Result<> live(const LifeOptions& options, Content& content, Tally& tally,
                      orrery::FunctionRef<orrery::Result<>()> at_rest);

} // namespace soak
