#pragma once

// How the editor, which lies above the app, takes over the frames of a run.

#include <orrery/app/app.h>

namespace orrery::detail {

/// A run whose start-up is done. The editor opens the window, draws, and writes the screenshot.
struct EditorRun {
    const RunOptions& options;
    const RendererOptions& rendering;
    RunReport& report;
    /// Whether the world is that of a save, and not of a scene or of start-up.
    bool from_save;
    /// Call it once a frame. It hands over alerts, reloads scripts, and says whether the run must end.
    std::function<bool(FunctionRef<void(const std::string&)> warn)> interrupted;
    /// Runs a tick with all that surrounds it, and returns its microseconds.
    std::function<Result<double>()> tick;
    /// For what must outlast the window.
    std::function<void(const std::string&)> warn;
};

struct EditorAccess {
    static void set_editor(App& app, std::function<Result<>(EditorRun&)> editor) { app.editor_ = std::move(editor); }
    /// Calls the game's frame hooks.
    static void begin_frame(App& app) { app.begin_frame(nullptr); }
    /// Publishes the world as it is between ticks.
    static void show_world(App& app) { app.show_world(); }
    /// Null for a game without any.
    static Controls* controls(App& app) { return app.controls_.get(); }
};

} // namespace orrery::detail
