#pragma once

#include "files.h"
#include "workspace.h"

#include <imgui.h>

namespace orrery::editor {

/// The menu bar with its buttons for playing, and the shortcuts.
class Menus {
public:
    Menus(Workspace& space, Files& files);

    /// Within the main window, before the panels.
    void show();

    /// Whether this is one of the few keys that stay the editor's while the game has the keyboard.
    static bool keeps_from_game(KeyCode key, bool with_ctrl);

    /// Asks to quit, as the window's close button does.
    void request_quit() { asked_ = quit_; }

    /// After the panels. An action waits one frame, in which a field that was being typed in gives up its text.
    void carry_out();

    bool waiting() const { return asked_ || due_; }

private:
    struct Action {
        std::string_view menu;
        const char* name;
        ImGuiKeyChord keys;
        std::function<void()> run;
        std::function<bool()> enabled = [] { return true; };
        std::function<std::optional<std::string>()> object = [] { return std::nullopt; }; ///< Undo "Move".
        bool ends_group = false;
    };

    void add_file_actions(Files& files);
    void add_edit_actions();
    void add_play_actions();
    const Action& find(std::string_view name) const;
    void show_menu(const char* name);
    void show_play_buttons();
    void read_shortcuts();

    Workspace& space_;
    const Files& files_;
    std::vector<Action> actions_;
    const Action* quit_ = nullptr;
    const Action* asked_ = nullptr;
    const Action* due_ = nullptr;
};

} // namespace orrery::editor
