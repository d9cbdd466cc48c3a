// Agents that wander, attack, take damage, stagger, die and respawn.

#include "../scenery.h"
#include "components.h"
#include "swarm.h"

#include <orrery/platform/file.h>

#include <iostream>

using namespace orrery;

int main(int argc, char** argv) {
    std::uint32_t count = 100'000;
    App app;
    app.flags().describe("Agents that wander, attack, take damage, stagger, die and respawn.");
    app.flags().number("--count", "How many agents (default: 100000)", count, 1, 1'000'000);
    app.assets().set_root(program_folder() / "assets");
    add_swarm(app, count);
    add_scenery(app, {0.16F, 0.26F, 0.1F}, {0, 15, 17}, {0, 0, 0});

    // The second thread has every effect, however many snapshots it skips.
    SnapshotEvents<Effect> effects;
    std::uint64_t staggers = 0;
    std::uint64_t deaths = 0;
    std::uint64_t missed = 0;
    app.on_snapshot([&](const Snapshot& snapshot) {
        missed += effects.read(snapshot, [&](const Effect& effect) { ++(effect.death ? deaths : staggers); });
    });

    const int status = app.run(argc, argv);
    if (status == 0 && staggers + deaths + missed > 0)
        std::cerr << "The second thread saw " << staggers << " staggers and " << deaths << " deaths, and missed "
                  << missed << " effects.\n";
    return status;
}
