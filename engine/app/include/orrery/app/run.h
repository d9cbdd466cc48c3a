#pragma once

#include <orrery/core/geometry.h>
#include <orrery/events/alerts.h>
#include <orrery/events/channel.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/render/options.h>
#include <orrery/schedule/profile.h>
#include <orrery/world/command_report.h>

#include <filesystem>
#include <optional>
#include <string>

namespace orrery {

/// How the second thread keeps up with the first.
enum class Latency : std::uint8_t {
    OneFrame,  ///< It takes the newest snapshot whenever it is free, while the next ticks run.
    SameFrame, ///< Each frame waits until its own ticks have been read and drawn.
};

/// How to run an app. Each but `title` and `game_flags` is also a flag. A relative path starts from the working folder,
/// and an empty one stands for none.
struct RunOptions {
    /// Opens no window, and does not wait for the clock: every frame is taken to last 1 / `fps` seconds.
    bool headless = false;
    /// Keeps time with the clock, but opens no window: for a server. A run without a display warns, and does the same.
    bool no_window = false;
    /// Stops after this many ticks. Without it, the run ends when a system asks through `AppExit`.
    std::optional<std::uint64_t> ticks;
    /// Threads that run systems, the caller included; 0 for every core.
    unsigned workers = 0;
    Pinning pinning = Pinning::None; ///< Of the workers and the second thread.
    double fps = 60;
    /// Without it, the schedule's seed stands, or that of a loaded save.
    std::optional<std::uint64_t> seed;
    /// See `Schedule::set_strict`.
    bool strict = false;
    /// Reloads assets and scripts whose files change. Such a run does not repeat.
    bool watch = false;
    /// A Lua script to load; and a file to write for the Lua language server, which describes the game's types.
    std::filesystem::path script;
    std::filesystem::path script_stubs;
    /// Opens the editor, which `add_editor` must have given the app. `ticks` then counts its frames; a headless run
    /// without it draws a few.
    bool edit = false;
    /// Files to write: the order of systems as DOT, and a Chrome trace.
    std::filesystem::path graph;
    std::filesystem::path trace;
    /// A save or a scene to start from, in place of start-up; and where to save at the end. See `App::load`.
    std::filesystem::path load;
    std::filesystem::path save;
    bool compress = false; ///< Whether a binary `save` is compressed.
    /// A file to record the run in; and a recording to replay, which gives the seed, the start and the most ticks.
    std::filesystem::path record;
    std::filesystem::path replay;
    /// After each tick, goes back this many, simulates them again, and fails if a hash differs. 0 for none.
    std::uint32_t check_rollback = 0;
    /// A PNG file for a picture of the last tick. It needs Vulkan, but no display.
    std::filesystem::path screenshot;
    /// Of the window and the screenshot.
    std::uint32_t width = 1280;
    std::uint32_t height = 720;
    std::string title = "Orrery"; ///< Of the window, and the program's name in a recording.
    /// For the engine: the game's own flags, each followed by its value, for a recording to note.
    std::vector<std::string> game_flags;
    Latency latency = Latency::OneFrame;
    bool vsync = true;
    bool validate = false; ///< Turns on Vulkan's validation layer.

    /// Whether this run will open a window.
    bool opens_window() const;
};

/// What was drawn: in the window if there was one, and else for the screenshot.
struct RenderReport {
    std::string device; ///< Empty if nothing was.
    std::uint64_t frames = 0;
    // Of the last frame.
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    FrameStatistics last_frame; ///< Only of a window's.
};

/// What the second thread found in the snapshots. Only `read` depends on timing: the last is always read.
struct SnapshotReport {
    std::uint64_t published = 0;
    std::uint64_t read = 0;
    // Of the last one.
    std::uint64_t tick = 0;
    std::uint64_t meshes = 0;
    std::uint64_t checksum = 0; ///< Of all world matrices.
    Box bounds;
};

struct RunReport {
    std::uint64_t ticks = 0;
    std::uint64_t resimulated = 0; ///< Ticks that `check_rollback` ran again.
    std::uint64_t frames = 0;
    std::size_t entities = 0;
    std::uint64_t state_hash = 0;
    std::uint64_t seed = 0;
    unsigned workers = 0;
    double mean_tick_us = 0;
    double max_tick_us = 0;
    double mean_barrier_us = 0; ///< The part of a tick that applies commands.
    double dropped_seconds = 0; ///< By the catch-up budget.
    std::vector<SystemTime> systems;
    CommandReport commands;
    SnapshotReport snapshots;
    RenderReport render;
    std::vector<ChannelReport> channels; ///< Those that have had an event.
    AlertReport alerts;
    std::size_t tasks = 0;             ///< That have yet to end, waits included.
    std::vector<std::string> unhashed; ///< Types in use that have no schema.
    std::vector<std::string> warnings; ///< Of loading and saving.
};

/// A resource of every app. A system that sets `requested` ends the run after the current tick.
struct AppExit {
    bool requested = false;
};

} // namespace orrery
