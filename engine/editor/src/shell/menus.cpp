#include "menus.h"

#include "commands.h"
#include "ui.h"

#include <imgui_internal.h>

#include <algorithm>

namespace orrery::editor {
namespace {

constexpr ImGuiKeyChord with_control = ImGuiMod_Ctrl;
constexpr ImGuiKeyChord with_control_shift = ImGuiMod_Ctrl | ImGuiMod_Shift;

/// Within a square of side 2 * `half`.
void draw_play_symbol(std::string_view name, glm::vec2 middle, float half, ImU32 color) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto at = [&](float x, float y) { return to_imgui(middle + glm::vec2(x, y) * half); };
    const auto bar = [&](float from, float to) { list.AddRectFilled(at(from, -1), at(to, 1), color); };
    if (name == "Play") list.AddTriangleFilled(at(-0.8F, -1.1F), at(1.1F, 0), at(-0.8F, 1.1F), color);
    if (name == "Pause") bar(-0.9F, -0.25F), bar(0.25F, 0.9F);
    if (name == "Step") list.AddTriangleFilled(at(-1, -1), at(0.5F, 0), at(-1, 1), color), bar(0.5F, 1);
    if (name == "Stop") bar(-1, 1);
}

void warn_of_tasks(Workspace& space) {
    if (space.playback.playing() || space.app.schedule().task_count() == 0) return;
    space.log(Message::Kind::Warning, "Tasks from start-up run only in this play, since stopping cannot rewind them.");
}

} // namespace

Menus::Menus(Workspace& space, Files& files) : space_(space), files_(files) {
    add_file_actions(files);
    add_edit_actions();
    add_play_actions();
    quit_ = &find("Quit");
}

void Menus::add_file_actions(Files& files) {
    actions_.push_back({"File", "New", with_control | ImGuiKey_N, [&files] { files.start_new(); }});
    actions_.push_back({"File", "Open...", with_control | ImGuiKey_O, [&files] { files.open(); }});
    actions_.back().ends_group = true;
    actions_.push_back({"File", "Save", with_control | ImGuiKey_S, [&files] { files.save(); }});
    actions_.push_back({"File", "Save as...", with_control_shift | ImGuiKey_S, [&files] { files.save_as(); }});
    actions_.back().ends_group = true;
    actions_.push_back({"File", "Quit", with_control | ImGuiKey_Q, [&files] { files.quit(); }});
}

void Menus::add_edit_actions() {
    Workspace& space = space_;
    const auto undone = [&space] { return space.edits.undo_label(); };
    const auto redone = [&space] { return space.edits.redo_label(); };
    const auto selected = [&space] { return !space.selection.empty(); };
    actions_.push_back({"Edit", "Undo", with_control | ImGuiKey_Z, [&space] { space.report(space.edits.undo()); },
                        [=] { return undone().has_value(); }, undone});
    actions_.push_back({"Edit", "Redo", with_control | ImGuiKey_Y, [&space] { space.report(space.edits.redo()); },
                        [=] { return redone().has_value(); }, redone, true});
    actions_.push_back({"Edit", "New entity", with_control_shift | ImGuiKey_N, [&space] { create_entity(space); }});
    actions_.push_back(
        {"Edit", "Duplicate", with_control | ImGuiKey_D, [&space] { duplicate_selection(space); }, selected});
    actions_.push_back({"Edit", "Delete", ImGuiKey_Delete, [&space] { delete_selection(space); }, selected});
}

void Menus::add_play_actions() {
    Workspace& space = space_;
    Playback& playback = space.playback;
    actions_.push_back({"Game", "Play", with_control | ImGuiKey_P,
                        [&] { warn_of_tasks(space), space.report(playback.play()); },
                        [&] { return !playback.running(); }});
    actions_.push_back(
        {"Game", "Pause", with_control | ImGuiKey_P, [&] { playback.pause(); }, [&] { return playback.running(); }});
    actions_.push_back({"Game", "Step", ImGuiKey_F10, [&] { warn_of_tasks(space), space.report(playback.step()); }});
    actions_.push_back({"Game", "Stop", with_control_shift | ImGuiKey_P, [&] { space.report(playback.stop()); },
                        [&] { return playback.playing(); }});
}

const Menus::Action& Menus::find(std::string_view name) const {
    return *std::ranges::find(actions_, name, &Action::name);
}

void Menus::show_menu(const char* name) {
    const bool open = ImGui::BeginMenu(name);
    if (!open) return mark("menu", name);
    for (const Action& action : actions_) {
        if (action.menu != name) continue;
        std::string label = action.name;
        if (const std::optional<std::string> object = action.object())
            label += ": " + object->substr(0, object->find("##"));
        if (ImGui::MenuItem(label.c_str(), ImGui::GetKeyChordName(action.keys), false, action.enabled()))
            asked_ = &action;
        mark("menu", action.name);
        if (action.ends_group) ImGui::Separator();
    }
    ImGui::EndMenu();
}

void Menus::show_play_buttons() {
    const float em = ImGui::GetFontSize();
    const float width = 2.2F * em;
    ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), ImGui::GetWindowWidth() / 2 - 2.3F * width));
    for (const Action& action : actions_) {
        if (action.menu != "Game") continue;
        const std::string_view name = action.name;
        const bool lit = name == (space_.playback.running() ? "Play" : "Pause") && space_.playback.playing();
        ImGui::PushID(action.name);
        if (ImGui::Button("##play", {width, 0}) && action.enabled()) asked_ = &action;
        ImGui::PopID();
        ImGui::SetItemTooltip("%s (%s)", action.name, ImGui::GetKeyChordName(action.keys));
        mark("toolbar", name);
        const ImU32 plain = ImGui::GetColorU32(action.enabled() ? ImGuiCol_Text : ImGuiCol_TextDisabled);
        draw_play_symbol(name, (to_glm(ImGui::GetItemRectMin()) + to_glm(ImGui::GetItemRectMax())) / 2.0F, 0.33F * em,
                         lit ? colors::good : plain);
    }
}

bool Menus::keeps_from_game(KeyCode key, bool with_ctrl) {
    return key == KeyCode::Escape || key == KeyCode::F10 || (with_ctrl && key == KeyCode::P);
}

void Menus::read_shortcuts() {
    if (files_.asking() || ImGui::IsAnyMouseDown()) return;
    // A field that is being typed in takes the keys that it has a use for.
    const auto pressed = [](ImGuiKeyChord keys, bool repeats) {
        return ImGui::Shortcut(keys, ImGuiInputFlags_RouteGlobal | (repeats ? ImGuiInputFlags_Repeat : 0));
    };
    const bool game_has_keys = space_.stage.game_has_keys;
    for (const Action& action : actions_) {
        if (action.menu != "Game" && game_has_keys) continue;
        if (action.menu == "Edit" && ImGui::GetIO().WantTextInput) continue;
        const std::string_view name = action.name;
        const bool repeats = name == "Undo" || name == "Redo" || name == "Step";
        const bool also = name == "Redo" && pressed(with_control_shift | ImGuiKey_Z, true);
        if ((pressed(action.keys, repeats) || also) && action.enabled()) asked_ = &action;
    }
    // The way out of a game that has captured the pointer.
    if (game_has_keys && ImGui::IsKeyPressed(ImGuiKey_Escape, false)) asked_ = &find("Pause");
}

void Menus::show() {
    read_shortcuts();
    if (!ImGui::BeginMenuBar()) return;
    for (const char* name : {"File", "Edit", "Game"}) show_menu(name);
    show_play_buttons();
    ImGui::EndMenuBar();
}

void Menus::carry_out() {
    const Action* const action = std::exchange(due_, std::exchange(asked_, nullptr));
    if (action && (action == quit_ || !files_.asking())) {
        space_.end_gesture();
        if (action->enabled()) action->run();
    }
    if (due_) ImGui::ClearActiveID();
}

} // namespace orrery::editor
