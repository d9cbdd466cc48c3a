// Measures each tick of the journey. The journey repeats exactly, so the least that a tick took in several runs is its
// cost without what else the machine was doing.

#include "openworld.h"

#include <ctime>
#include <format>
#include <iostream>

namespace {

using namespace orrery;

struct Tick {
    std::uint64_t number = 0;
    double elapsed = 0;   ///< Microseconds, with any wait for a file.
    double processor = 0; ///< Those in which the thread ran.
    bool streams = false;
    bool shifts = false; ///< The origin moves in this tick, or did in the one before.
    double sight = 0;    ///< Metres to the nearest cell that is not drawn.
};

double microseconds(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

/// A smaller budget makes the ticks more even, and this shows what that costs.
double sight(const World& world, double view) {
    const glm::vec3 position = world.get<Transform>(world.resource<openworld::Journey>().traveller)->position;
    const glm::dvec3 place = world_origin(world).to_absolute(position);
    const CellCoord low = openworld::grid.cell_at(place - view);
    const CellCoord high = openworld::grid.cell_at(place + view);
    for (CellCoord cell = low; cell.x <= high.x; ++cell.x) {
        for (cell.z = low.z; cell.z <= high.z; ++cell.z) {
            for (const std::string_view layer : openworld::layers) {
                if (!world.resource<Streaming>().status(cell, layer).visible)
                    view = std::min(view, openworld::grid.distance(cell, place));
            }
        }
    }
    return view;
}

Result<std::vector<Tick>> measure(const openworld::Options& options, const RunOptions& run) {
    std::vector<Tick> ticks;
    ticks.reserve(*run.ticks);
    App app;
    openworld::add_game(app, options);
    std::uint64_t last_shift = 0;
    app.on<OriginShifted>([&](World&, const OriginShifted&) { last_shift = ticks.size() + 1; });
    std::optional<Tick> start;
    app.before_tick([&](const World& world) {
        start = {.number = ticks.size() + 1, .streams = !world.resource<Streaming>().settled()};
        start->elapsed = microseconds(CLOCK_MONOTONIC);
        start->processor = microseconds(CLOCK_THREAD_CPUTIME_ID);
    });
    // A headless frame is one tick, so the next frame begins where the tick and its snapshot end.
    app.on_frame([&](const World& world, FixedStep&, AppExit&) {
        if (!start) return;
        Tick& tick = ticks.emplace_back(*std::exchange(start, std::nullopt));
        tick.processor = microseconds(CLOCK_THREAD_CPUTIME_ID) - tick.processor;
        tick.elapsed = microseconds(CLOCK_MONOTONIC) - tick.elapsed;
        tick.streams |= !world.resource<Streaming>().settled();
        tick.shifts = tick.number <= last_shift + 1;
        tick.sight = sight(world, options.view);
    });
    const Result<RunReport> report = app.run(run);
    if (!report) return report.error();
    return ticks;
}

void print_row(std::string_view label, std::span<const Tick> ticks, double Tick::* time) {
    if (ticks.empty()) return;
    std::vector<double> times(ticks.size());
    std::ranges::transform(ticks, times.begin(), time);
    std::ranges::sort(times);
    const auto at = [&](double share) { return times[static_cast<std::size_t>(share * double(times.size() - 1))]; };
    std::cout << std::format("{:40}{:9.0f}{:9.0f}{:9.0f}{:9.0f}{:15.1f}\n", label, at(0.5), at(0.9), at(0.99), at(1),
                             at(1) / at(0.5));
}

void print(std::vector<Tick> least, std::span<const Tick> last) {
    std::cout << std::format("{} ticks after the {} that load the first cells; streaming has work in {}\n"
                             "the nearest cell that was not drawn: {:.0f} m\n\n",
                             least.size(), least[0].number - 1, std::ranges::count(least, true, &Tick::streams),
                             std::ranges::min(least, {}, &Tick::sight).sight);
    std::cout << std::format("{:40}{:>9}{:>9}{:>9}{:>9}{:>15}\n", "microseconds", "median", "90%", "99%", "worst",
                             "worst/median");
    std::vector<Tick> steady = least;
    std::erase_if(steady, [](const Tick& tick) { return tick.shifts; });
    print_row("processor time, least of the runs", least, &Tick::processor);
    print_row("  without the shifts of the origin", steady, &Tick::processor);
    print_row("elapsed time, least of the runs", least, &Tick::elapsed);
    print_row("elapsed time, last run", last, &Tick::elapsed);

    std::ranges::sort(least, std::greater{}, &Tick::processor);
    least.resize(std::min<std::size_t>(least.size(), 10));
    std::cout << "\nthe costliest ticks:";
    for (const Tick& tick : least)
        std::cout << std::format(" {} ({:.0f}{})", tick.number, tick.processor, tick.shifts ? ", shift" : "");
    std::cout << '\n';
}

} // namespace

int main(int argc, char** argv) {
    openworld::Options options;
    RunOptions run{.headless = true, .ticks = 6000, .workers = 1};
    unsigned runs = 5;
    CommandLine flags;
    flags.describe("Runs openworld on one worker, and compares its worst tick while streaming with the median.");
    flags.number("--ticks", "Of each run (default: 6000)", run.ticks, 1, 10'000'000);
    flags.number("--runs", "How many (default: 5)", runs, 1, 1000);
    flags.number("--budget", "Entities that streaming deals with in a tick (default: 32)", options.budget, 1,
                 1'000'000);
    flags.option("--world", "DIR", "Where the land is kept (default: beside the program)", options.folder);
    flags.option("--trace", "F.json", "Write a Chrome trace of the last run", run.trace);
    if (const std::optional<int> status = flags.parse(argc, argv)) return *status;

    std::vector<Tick> last, least;
    for (unsigned number = 0; number < runs; ++number) {
        Result<std::vector<Tick>> ticks = measure(options, run);
        if (!ticks) return std::cerr << "openworld-ticks: " << ticks.error().message << '\n', 1;
        last = *std::move(ticks);
        // The first cells reach each slot of the snapshots in turn.
        const auto settled = std::ranges::find(last, false, &Tick::streams);
        last.erase(last.begin(), std::ranges::next(settled, std::ptrdiff_t(AppOptions{}.snapshot_slots), last.end()));
        if (last.empty()) return std::cerr << "openworld-ticks: the first cells were still loading at the end\n", 1;
        if (least.empty()) least = last;
        for (std::size_t tick = 0; tick < least.size(); ++tick) {
            least[tick].elapsed = std::min(least[tick].elapsed, last.at(tick).elapsed);
            least[tick].processor = std::min(least[tick].processor, last.at(tick).processor);
        }
    }
    print(std::move(least), last);
}
