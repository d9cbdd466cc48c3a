#pragma once

#include "layout.h"
#include "ui_context.h"

namespace orrery::editor {

/// The editor's frames, apart from where their input comes from and where they are drawn.
class Shell {
public:
    /// Runs one tick of the game, and returns its microseconds.
    using Tick = std::function<Result<double>()>;

    /// An `untitled` document is in no file yet. The window may be null.
    Shell(Workspace& space, bool untitled, const EditorOptions& options, Tick tick, detail::Window* window);
    /// Finishes, for an editor that an exception has ended.
    ~Shell() { std::ignore = finish(); }
    Shell(const Shell&) = delete;
    Shell& operator=(const Shell&) = delete;

    /// Runs the ticks that are due, lays out the UI, and publishes what that has changed.
    void frame(std::span<const DeviceEvent> events, Surface surface, double seconds);

    /// Stops the game; and unless the user has settled it, autosaves unsaved work. Returns whether it did that.
    Result<bool> finish();

    void request_quit() { menus_.request_quit(); }
    bool ended() const { return files_.ended(); }
    /// Whether another frame is needed even without new events.
    bool busy() const { return ui_.busy() || menus_.waiting() || space_.playback.running(); }
    /// Between the last two ticks.
    float fraction() const;
    /// Whether the game wants the pointer captured, and may have it.
    bool captures_pointer() const;

    Workspace& space() { return space_; }
    UiContext& ui() { return ui_; }

private:
    void feed_game(std::span<const DeviceEvent> events, glm::vec2 window_size);
    void feed_ui(std::span<const DeviceEvent> events);
    void run_ticks(double seconds);
    void lay_out();
    void autosave(double seconds);

    Workspace& space_;
    Tick tick_;
    detail::Window* window_;
    UiContext ui_;
    Files files_;
    Menus menus_{space_, files_};
    Layout layout_;
    double autosave_seconds_;
    double since_autosave_ = 0;
    double since_input_ = 0;
    bool control_down_ = false;
    std::uint64_t shown_revision_ = 0;
    std::uint64_t refusals_ = 0;
};

} // namespace orrery::editor
