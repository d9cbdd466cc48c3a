// Plays a small game for a long time, first in one app and then in many, and fails if the process does not stay level.

#include "game.h"
#include "life.h"
#include "usage.h"

#include <orrery/app/command_line.h>
#include <orrery/platform/interrupt.h>

#include <format>
#include <iostream>

namespace soak {
namespace {

using namespace orrery;

struct Request {
    std::uint64_t ticks = 200'000;
    std::uint64_t seed = 0;
    Planted planted = Planted::Nothing;
};

/// Prints the tally, and fails if something that the build has did not happen.
Result<> judge(const Tally& tally) {
    struct Row {
        const char* name;
        std::uint64_t count;
        bool built = true;
    };
    Result<> verdict;
    for (const Row& row : {Row{"apps", tally.apps},
                           {"scene switches", tally.scene_switches},
                           {"reloads of models", tally.model_reloads},
                           {"reloads of prefabs", tally.prefab_reloads},
                           {"reloads of scripts", tally.script_reloads, SOAK_SCRIPTS != 0},
                           {"reloads of damaged assets", tally.failed_reloads},
                           {"cells loaded", tally.cells_loaded},
                           {"shifts of the origin", tally.origin_shifts},
                           {"contacts", tally.contacts, SOAK_PHYSICS != 0},
                           {"events", tally.events},
                           {"tasks finished", tally.tasks},
                           {"frames drawn", tally.frames},
                           {"stalls", tally.stalls},
                           {"ended entities sampled", tally.ended_entities},
                           {"ended assets sampled", tally.ended_assets}}) {
        if (!row.built) continue;
        std::cout << std::format("{:<28}{:>12}\n", row.name, row.count);
        if (row.count == 0) verdict = Error{std::format("there were no {}, so the run shows too little", row.name)};
    }
    return verdict;
}

Result<> run(const Request& request) {
    const InterruptCatcher catcher;
    const auto go_on = [&] { return catcher.interrupted() ? Error{"it was interrupted"} : Result<>{}; };
    Content content;
    if (Result<> created = content.create(); !created) return created;

    const std::uint64_t rounds = (request.ticks + round_ticks - 1) / round_ticks;
    const std::uint64_t restarts = rounds / 2;
    RandomStream random(request.seed);
    Tally tally;
    // An app starts up to three further I/O threads whenever loads first happen to overlap.
    UsageSeries in_one("Within one app", rounds - restarts, {256 << 10, 8 << 20, 0, 3});
    UsageSeries between("Between apps", restarts, {64 << 10, 8 << 20, 0, 0});

    const LifeOptions long_life{.rounds = rounds - restarts, .seed = random.bits(), .planted = request.planted};
    if (Result<> lived = live(long_life, content, tally, [&] { return in_one.measure(), go_on(); }); !lived)
        return lived;
    for (std::uint64_t restart = 0; restart < restarts; ++restart) {
        const LifeOptions options{.seed = random.bits(),
                                  .workers = 1 + random.below(4),
                                  .snapshot_slots = 2 + random.below(3),
                                  .latency = restart % 4 == 0 ? Latency::SameFrame : Latency::OneFrame};
        if (Result<> lived = live(options, content, tally, go_on); !lived) return lived;
        between.measure();
    }

    std::cout << std::format("{:<28}{:>12}\n", "ticks", rounds * round_ticks);
    for (const Result<>& verdict : {judge(tally), in_one.judge(std::cout), between.judge(std::cout)}) {
        if (!verdict) return verdict;
    }
    return {};
}

} // namespace
} // namespace soak

int main(int argc, char** argv) try {
    using soak::Planted;
    soak::Request request;
    orrery::CommandLine flags;
    flags.describe("Plays a small game for a long time, and fails on a leak or on a stale handle that resolves.");
    flags.number("--ticks", "How many to run, rounded up to rounds of 500 (default: 200000)", request.ticks,
                 2 * soak::round_ticks, 1'000'000'000);
    flags.number("--seed", "The seed of the game and of what is done to it", request.seed);
    flags.option("--plant", "leak|entity|asset", "Commit a fault, to see that the run fails",
                 [&](const std::string& text) -> orrery::Result<> {
                     for (const auto& [name, fault] :
                          {std::pair("leak", Planted::Leak), {"entity", Planted::Entity}, {"asset", Planted::Asset}}) {
                         if (text == name) return request.planted = fault, orrery::Result<>{};
                     }
                     return orrery::Error{"leak, entity or asset"};
                 });
    if (const std::optional<int> status = flags.parse(argc, argv)) return *status;

    const orrery::Result<> outcome = soak::run(request);
    if (!outcome) std::cerr << "orrery-soak: " << outcome.error().message << '\n';
    return outcome ? 0 : 1;
} catch (...) {
    std::cerr << "orrery-soak: " << orrery::detail::describe_exception(std::current_exception()) << '\n';
    return 1;
}
