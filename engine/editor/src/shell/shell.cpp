#include "shell.h"

#include <orrery/app/detail/editor_run.h>

#include <imgui_internal.h>

namespace orrery::editor {

using detail::EditorAccess;

Shell::Shell(Workspace& space, bool untitled, const EditorOptions& options, Tick tick, detail::Window* window)
    : space_(space),
      tick_(std::move(tick)),
      window_(window),
      ui_(window),
      files_(space, untitled),
      autosave_seconds_(options.autosave_seconds) {}

Result<bool> Shell::finish() {
    space_.end_gesture();
    if (space_.playback.playing()) std::ignore = space_.playback.stop();
    if (ended() || !space_.document.dirty()) return false;
    const Result<> kept = space_.document.autosave();
    return kept ? Result<bool>(true) : kept.error();
}

float Shell::fraction() const {
    const FixedStep& clock = space_.app.clock();
    return space_.playback.running() && !clock.stopped() ? static_cast<float>(clock.fraction()) : 1;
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
        if (event.kind == Kind::Key) {
            const auto key = static_cast<KeyCode>(event.code);
            if (key == KeyCode::LeftControl || key == KeyCode::RightControl) control_down_ = event.on;
            if (event.on && Menus::keeps_from_game(window_ ? window_->letter_on(key) : key, control_down_)) continue;
        }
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
    const bool by_hand = !playback.running();
    if (!by_hand) {
        EditorAccess::begin_frame(app);
    } else if (Controls* const controls = EditorAccess::controls(app)) {
        controls->set_paused(true);
        controls->begin_frame();
    }
    if (!playback.playing()) return;
    const auto exiting = [&] { return space_.world.resource<AppExit>().requested; };
    // A system that stops the clock stops it at its own tick, however many the frame had left.
    const bool stepping = by_hand || app.clock().paused();
    for (std::uint32_t due = by_hand ? playback.take_steps() : app.clock().advance(seconds);
         due > 0 && (stepping || !app.clock().stopped()) && !exiting(); --due) {
        const Result<double> took = tick_();
        if (took) layout_.after_tick(space_);
        if (space_.report(took) && space_.report(playback.after_tick(*took))) continue;
        // The world stays as the failure left it, to be looked at.
        playback.pause();
        space_.touch();
        break;
    }
    const CommandReport& commands = app.schedule().command_report();
    for (; refusals_ < commands.messages.size(); ++refusals_)
        space_.log(Message::Kind::Warning, "A command was refused: " + commands.messages[refusals_]);
    if (!exiting()) return;
    space_.world.resource<AppExit>() = {};
    space_.end_gesture();
    if (space_.report(playback.stop())) space_.log(Message::Kind::Note, "The game has asked to exit.");
}

void Shell::lay_out() {
    layout_.show(space_, menus_);
    // A caret that was left in a field would keep the autosave off for good.
    const bool idle = space_.in_gesture() && since_input_ > autosave_seconds_;
    if (!ImGui::IsAnyMouseDown()) {
        if (!ImGui::IsAnyItemActive()) {
            space_.end_gesture();
        } else if (idle) {
            ImGui::ClearActiveID(); // Its panel gets the next frame to finish the edit, or to take it back.
        }
    }
    menus_.carry_out();
    files_.show();
}

void Shell::autosave(double seconds) {
    since_autosave_ += seconds;
    if (since_autosave_ < autosave_seconds_ || space_.in_gesture() || files_.asking()) return;
    since_autosave_ = 0;
    space_.report(space_.document.autosave());
}

void Shell::feed_ui(std::span<const DeviceEvent> events) {
    using Kind = DeviceEvent::Kind;
    const bool captured = captures_pointer();
    for (const DeviceEvent& event : events) {
        const bool points =
            event.kind == Kind::Pointer || event.kind == Kind::Wheel || (event.kind == Kind::Mouse && event.on);
        if (event.kind == Kind::Text && event.character > IM_UNICODE_CODEPOINT_MAX) {
            space_.log(Message::Kind::Warning, "Characters above U+FFFF cannot be typed with this build of ImGui.");
        } else if (!captured || !points) {
            ui_.feed(event);
        }
    }
}

void Shell::frame(std::span<const DeviceEvent> events, Surface surface, double seconds) {
    since_input_ = events.empty() ? since_input_ + seconds : 0;
    feed_game(events, surface.size);
    run_ticks(seconds);
    feed_ui(events);
    ui_.frame(surface, static_cast<float>(seconds), [this] { lay_out(); });

    // While the game runs, its ticks publish.
    space_.refresh();
    const bool ticking = space_.playback.running() && !space_.app.clock().stopped();
    if (!ticking && std::exchange(shown_revision_, space_.revision()) != space_.revision())
        EditorAccess::show_world(space_.app);
    autosave(seconds);
}

} // namespace orrery::editor
