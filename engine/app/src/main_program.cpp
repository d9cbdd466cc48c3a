// An app as a program: its flags, its progress line, its output and its exit status.

#include "output.h"

#include <orrery/app/app.h>
#include <orrery/platform/interrupt.h>
#include <orrery/replay/replayer.h>

#include <unistd.h>

#include <filesystem>
#include <iostream>

namespace orrery {
namespace {

void add_run_flags(CommandLine& flags, RunOptions& options, bool& json) {
    flags.flag("--headless", "Open no window, and do not wait for the clock", options.headless);
    flags.flag("--no-window", "Open no window, but keep time with the clock", options.no_window);
    flags.number("--ticks", "Stop after N ticks (default: run until Ctrl-C)", options.ticks);
    flags.number("--workers", "Threads that run systems, the caller included (default: every core)", options.workers, 1,
                 WorkerPool::max_threads);
    flags.option("--pin", "cores|numa", "Pin the workers and the second thread to cores or to NUMA nodes",
                 [&](const std::string& text) -> Result<> {
                     if (text != "cores" && text != "numa") return Error{"cores or numa"};
                     options.pinning = text == "cores" ? Pinning::Cores : Pinning::NumaNodes;
                     return {};
                 });
    flags.number("--fps", "The display rate, which a headless run imitates (default: 60)", options.fps, 0.1, 1e6);
    flags.number("--seed", "The seed of all randomness", options.seed);
    flags.flag("--strict", "Fail if only registration orders two conflicting systems", options.strict);
    flags.flag("--watch", "Reload assets and scripts whose files change", options.watch);
    flags.option("--script", "F.lua", "Load a Lua script", options.script);
    flags.option("--script-stubs", "F.lua", "Write the game's types, for the Lua language server",
                 options.script_stubs);
    flags.flag("--edit", "Open the editor, if the program has it; --ticks then counts frames", options.edit);
    flags.flag("--json", "Print the report as one JSON object", json);
    flags.option("--graph", "F.dot", "Write the order of systems, for Graphviz", options.graph);
    flags.option("--trace", "F.json", "Write a Chrome trace, for Perfetto", options.trace);
    flags.option("--load", "F", "Start from a save or a scene; --ticks counts from there", options.load);
    flags.option("--save", "F", "Save at the end: as text if F ends in .json, and else in binary", options.save);
    flags.flag("--compress", "Compress a binary save", options.compress);
    flags.option("--record", "F", "Record the run's inputs and hashes", options.record);
    flags.option("--replay", "F", "Replay a recording, and fail at the first tick that differs", options.replay);
    flags.number("--check-rollback", "After each tick, go back N ticks and simulate them again; fail if one differs",
                 options.check_rollback, 1, 10'000);
}

void add_display_flags(CommandLine& flags, RunOptions& options) {
    flags.option("--screenshot", "F.png", "Draw the last tick to a file, also when headless", options.screenshot);
    flags.option("--size", "WxH", "Of the window and the screenshot (default: 1280x720)",
                 [&](const std::string& text) -> Result<> {
                     constexpr std::uint32_t most = 16'384;
                     const auto parse = [](std::string_view digits, std::uint32_t& side) {
                         const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), side);
                         return error == std::errc() && end == digits.data() + digits.size() && side >= 1 &&
                                side <= most;
                     };
                     const std::string_view both = text;
                     const std::size_t cross = both.find_first_of("xX");
                     if (cross != std::string_view::npos && parse(both.substr(0, cross), options.width) &&
                         parse(both.substr(cross + 1), options.height))
                         return {};
                     return Error{"a width and a height from 1 to 16384, as in 1280x720"};
                 });
    flags.option("--latency", "one-frame|same-frame", "Whether each frame waits until it is drawn (default: one-frame)",
                 [&](const std::string& text) -> Result<> {
                     if (text != "one-frame" && text != "same-frame") return Error{"one-frame or same-frame"};
                     options.latency = text == "one-frame" ? Latency::OneFrame : Latency::SameFrame;
                     return {};
                 });
    flags.option("--vsync", "on|off", "Whether frames wait for the display (default: on)",
                 [&](const std::string& text) -> Result<> {
                     options.vsync = text == "on";
                     return options.vsync || text == "off" ? Result<>{} : Error{"on or off"};
                 });
    flags.flag("--validate", "Turn on Vulkan's validation layer", options.validate);
}

/// One line that keeps itself up to date, on a terminal only.
class Progress {
public:
    Progress(std::optional<std::uint64_t> total, bool wanted)
        : total_(total), on_terminal_(wanted && isatty(STDERR_FILENO) != 0) {}
    ~Progress() {
        if (shown_) std::cerr << "\r\033[K";
    }
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    void update(std::uint64_t ticks) {
        if (!on_terminal_ || Clock::now() - last_ < std::chrono::milliseconds(250)) return;
        last_ = Clock::now();
        shown_ = true;
        std::cerr << "\rtick " << ticks;
        total_ ? std::cerr << " of " << *total_ : std::cerr << " (Ctrl-C stops)";
    }

private:
    using Clock = std::chrono::steady_clock;

    std::optional<std::uint64_t> total_;
    Clock::time_point last_ = Clock::now();
    bool on_terminal_;
    bool shown_ = false;
};

} // namespace

int App::run(int argc, const char* const* argv) {
    RunOptions options;
    bool json = false;
    CommandLine engine_flags;
    add_run_flags(engine_flags, options, json);
    add_display_flags(engine_flags, options);
    CommandLine flags = flags_;
    flags.add_missing(engine_flags);
    CommandLine::Given given;
    if (const std::optional<int> status = flags.parse(argc, argv, given)) return *status;

    const std::string program = argc > 0 ? std::filesystem::path(argv[0]).filename().string() : "app";
    options.title = program;
    const auto warn = [&](const std::string& warning) { std::cerr << program << ": warning: " << warning << '\n'; };
    const Result<RunReport> report = [&]() -> Result<RunReport> {
        const InterruptCatcher catcher;
        try {
            std::optional<std::uint64_t> length = options.ticks;
            if (!options.replay.empty()) {
                const Result<Replayer> recording = Replayer::open(options.replay);
                if (!recording) return recording.error();
                if (const Result<> filled = flags_.fill_in(recording->program().flags, given); !filled)
                    return Error{options.replay.string() + ": " + filled.error().message};
                length = std::min(recording->length(), length.value_or(recording->length()));
            }
            options.game_flags = flags_.words(given);
            Progress progress(length, !options.edit);
            return run(
                options, [&](std::uint64_t ticks) { return progress.update(ticks), !catcher.interrupted(); }, warn);
        } catch (const std::exception&) {
            return Error{detail::describe_exception(std::current_exception())};
        }
    }();

    for (const std::string& message : schedule_.command_report().messages) {
        std::cerr << program << ": a command was refused: " << message << '\n';
    }
    if (report && std::cout << (json ? detail::format_json(*report) : detail::format_table(*report)) << std::flush)
        return 0;
    std::cerr << program << ": " << (report ? "standard output cannot be written" : report.error().message) << '\n';
    return 1;
}

} // namespace orrery
