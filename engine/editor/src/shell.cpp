#include "shell.h"

#include <orrery/app/detail/editor_run.h>

namespace orrery::editor {

using detail::EditorAccess;

Shell::Shell(Workspace& space, bool untitled, const EditorOptions& options, Tick tick, Window* window)
    : space_(space),
      tick_(std::move(tick)),
      ui_(window),
      files_(space, untitled),
      autosave_seconds_(options.autosave_seconds) {}

Shell::~Shell() {
    space_.end_gesture();
    if (space_.playback.playing()) std::ignore = space_.playback.stop();
    if (!ended()) std::ignore = space_.document.autosave();
    space_.app.clock().set_paused(false);
}

float Shell::fraction() const {
    return space_.playback.running() ? static_cast<float>(space_.app.clock().fraction()) : 1;
}

bool Shell::captures_pointer() const {
    const Controls* const controls = EditorAccess::controls(space_.app);
    return controls && controls->pointer_captured() && space_.playback.running() && space_.stage.game_has_keys;
}

void Shell::feed_game(std::span<const DeviceEvent> events, glm::vec2 window_size) {
    Controls* const controls = EditorAccess::controls(space_.app);
    if (!controls) return;
    using Kind = DeviceEvent::Kind;
    const Stage& stage = space_.stage;
    for (DeviceEvent event : events) {
        const bool of_pointer = event.kind == Kind::Mouse || event.kind == Kind::Pointer || event.kind == Kind::Wheel;
        const bool its_turn = of_pointer ? stage.game_has_pointer || captures_pointer() : stage.game_has_keys;
        const bool is_button = event.kind == Kind::Key || event.kind == Kind::Mouse || event.kind == Kind::Gamepad;
        // It always learns what is let go, and how the gamepads stand.
        const bool of_state = is_button ? !event.on : !of_pointer;
        if (event.kind == Kind::Pointer)
            event.value = (event.value * window_size - stage.corner) / glm::vec2(glm::max(stage.size, 1U));
        if (its_turn || of_state) controls->feed(event);
    }
}

void Shell::run_ticks(double seconds) {
    App& app = space_.app;
    Playback& playback = space_.playback;
    if (!playback.playing()) {
        if (Controls* const controls = EditorAccess::controls(app)) controls->set_paused(true), controls->begin_frame();
        return;
    }
    EditorAccess::begin_frame(app);
    const auto exiting = [&] { return space_.world.resource<Exit>().requested; };
    const bool stepping = app.clock().paused();
    for (std::uint32_t due = app.clock().advance(seconds); due > 0 && (stepping || playback.running()) && !exiting();
         --due) {
        const Result<double> took = tick_();
        if (took) layout_.after_tick(space_);
        if (space_.report(took) && space_.report(playback.after_tick(*took))) continue;
        // The world stays as the failure left it, to be looked at.
        playback.pause();
        space_.touch();
        break;
    }
    const CommandReport& commands = app.schedule().commands();
    for (; refusals_ < commands.messages.size(); ++refusals_)
        space_.log(Message::Kind::Warning, "A command was refused: " + commands.messages[refusals_]);
    if (!exiting()) return;
    space_.world.resource<Exit>() = {};
    space_.end_gesture();
    if (space_.report(playback.stop())) space_.log(Message::Kind::Note, "The game has asked to exit.");
}

void Shell::lay_out() {
    layout_.show(space_, menus_);
    if (!ImGui::IsAnyItemActive() && !ImGui::IsAnyMouseDown()) space_.end_gesture();
    menus_.carry_out();
    files_.show();
}

void Shell::autosave(double seconds) {
    since_autosave_ += seconds;
    if (since_autosave_ < autosave_seconds_ || space_.in_gesture() || files_.asking()) return;
    since_autosave_ = 0;
    space_.report(space_.document.autosave());
}

void Shell::frame(std::span<const DeviceEvent> events, Surface surface, double seconds) {
    feed_game(events, surface.size);
    run_ticks(seconds);
    if (captures_pointer()) {
        std::vector<DeviceEvent> keys(events.begin(), events.end());
        std::erase_if(keys, [](const DeviceEvent& event) {
            using Kind = DeviceEvent::Kind;
            return event.kind == Kind::Pointer || event.kind == Kind::Wheel || (event.kind == Kind::Mouse && event.on);
        });
        ui_.feed(keys, surface.size);
    } else {
        ui_.feed(events, surface.size);
    }
    ui_.frame(surface, static_cast<float>(seconds), [this] { lay_out(); });

    // While the game runs, its ticks publish.
    space_.refresh();
    const bool ticking = space_.playback.running() && !space_.app.clock().stopped();
    if (!ticking && std::exchange(shown_revision_, space_.revision()) != space_.revision())
        EditorAccess::show_world(space_.app);
    autosave(seconds);
}

} // namespace orrery::editor
