#pragma once

#include <orrery/core/geometry.h>
#include <orrery/events/alerts.h>
#include <orrery/events/channel.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/schedule/profile.h>
#include <orrery/world/commands.h>

#include <optional>
#include <string>

namespace orrery {

/// How to run an app. Each is also a flag.
struct RunOptions {
    /// Does not wait for the clock: every frame is taken to last 1 / `fps` seconds.
    bool headless = false;
    /// Stops after this many ticks. Without it, the run ends when a system asks through `Exit`.
    std::optional<std::uint64_t> ticks;
    /// Threads that run systems, the caller included; 0 for every core.
    unsigned workers = 0;
    Pinning pinning = Pinning::None;
    double fps = 60;
    /// Without it, the schedule's seed stands, or that of a loaded save.
    std::optional<std::uint64_t> seed;
    /// See `Schedule::set_strict`.
    bool strict = false;
    /// Reloads assets whose files change. Such a run does not repeat.
    bool watch = false;
    /// Files to write: the order of systems as DOT, and a Chrome trace.
    std::string graph;
    std::string trace;
    /// A save or a scene to start from, in place of start-up; and where to save at the end. See `App::load`.
    std::string load;
    std::string save;
    bool compress = false; ///< Whether a binary `save` is compressed.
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
    std::vector<ChannelReport> channels; ///< Those that have had an event.
    AlertReport alerts;
    std::size_t tasks = 0;             ///< That have yet to end, waits included.
    std::vector<std::string> unhashed; ///< Types in use that have no schema.
    std::vector<std::string> warnings; ///< Of loading and saving.
};

/// A resource of every app. A system that sets `requested` ends the run after the current tick.
struct Exit {
    bool requested = false;
};

} // namespace orrery
