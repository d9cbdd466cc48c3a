// Measures each tick of the journey. The journey repeats exactly, so the least that a tick took in several runs is its
// cost without what else the machine was doing.

#include "openworld.h"

#include <ctime>
#include <format>
#include <iostream>
#include <numeric>

namespace {

using namespace orrery;

struct Tick {
    double elapsed = 0;   ///< Microseconds, with any wait for a file.
    double processor = 0; ///< Those in which the thread ran.
    bool streams = false;
};

double microseconds(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

Result<std::vector<Tick>> measure(const openworld::Options& options, const RunOptions& run) {
    std::vector<Tick> ticks;
    ticks.reserve(*run.ticks);
    App app;
    openworld::add_game(app, options);
    // A headless frame is one tick, so the next frame begins where the tick and its snapshot end.
    std::optional<Tick> start;
    app.before_tick([&](const World& world) {
        const bool streams = !world.resource<Streaming>().settled();
        start = {microseconds(CLOCK_MONOTONIC), microseconds(CLOCK_THREAD_CPUTIME_ID), streams};
    });
    app.on_frame([&](const World& world, FixedStep&, Exit&) {
        if (!start) return;
        const double processor = microseconds(CLOCK_THREAD_CPUTIME_ID) - start->processor;
        ticks.push_back({microseconds(CLOCK_MONOTONIC) - start->elapsed, processor,
                         start->streams || !world.resource<Streaming>().settled()});
        start.reset();
    });
    const Result<RunReport> report = app.run(run);
    if (!report) return report.error();
    return ticks;
}

void print_row(std::string_view label, std::span<const Tick> ticks, double Tick::* time) {
    std::vector<double> times(ticks.size());
    std::ranges::transform(ticks, times.begin(), time);
    std::ranges::sort(times);
    const auto at = [&](double share) { return times[static_cast<std::size_t>(share * double(times.size() - 1))]; };
    std::cout << std::format("{:34}{:9.0f}{:9.0f}{:9.0f}{:9.0f}{:15.1f}\n", label, at(0.5), at(0.99), at(0.999), at(1),
                             at(1) / at(0.5));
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
    flags.option("--world", "DIR", "Where the land is kept (default: beside the program)", options.folder);
    flags.option("--trace", "F.json", "Write a Chrome trace of the last run", run.trace);
    if (const std::optional<int> status = flags.parse(argc, argv)) return *status;

    std::vector<Tick> last, least;
    for (unsigned number = 0; number < runs; ++number) {
        Result<std::vector<Tick>> ticks = measure(options, run);
        if (!ticks) return std::cerr << "openworld-ticks: " << ticks.error().message << '\n', 1;
        last = *std::move(ticks);
        if (least.empty()) least = last;
        for (std::size_t tick = 0; tick < least.size(); ++tick) {
            least[tick].elapsed = std::min(least[tick].elapsed, last[tick].elapsed);
            least[tick].processor = std::min(least[tick].processor, last[tick].processor);
        }
    }
    const auto first = static_cast<std::size_t>(std::ranges::find(least, false, &Tick::streams) - least.begin());
    if (first == least.size())
        return std::cerr << "openworld-ticks: the first cells were still loading at the end\n", 1;
    const std::span<const Tick> journey = std::span(least).subspan(first);
    std::cout << std::format("{} ticks after the {} that load the first cells; streaming has work in {}\n\n",
                             journey.size(), first, std::ranges::count(journey, true, &Tick::streams));
    std::cout << std::format("{:34}{:>9}{:>9}{:>9}{:>9}{:>15}\n", "microseconds", "median", "99%", "99.9%", "worst",
                             "worst/median");
    print_row("processor time, least of the runs", journey, &Tick::processor);
    print_row("elapsed time, least of the runs", journey, &Tick::elapsed);
    print_row("elapsed time, last run", std::span(last).subspan(first), &Tick::elapsed);

    std::vector<std::size_t> order(journey.size());
    std::iota(order.begin(), order.end(), first);
    std::ranges::sort(order, std::greater{}, [&](std::size_t tick) { return least[tick].processor; });
    order.resize(std::min<std::size_t>(order.size(), 8));
    std::cout << "\nthe costliest ticks:";
    for (const std::size_t tick : order) std::cout << std::format(" {} ({:.0f})", tick, least[tick].processor);
    std::cout << '\n';
}
