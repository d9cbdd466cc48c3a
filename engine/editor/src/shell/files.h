#pragma once

#include "file_picker.h"
#include "workspace.h"

namespace orrery::editor {

/// New, open, save and quit, with the questions that keep them from losing work.
class Files {
public:
    /// An `untitled` document has a path that is only a suggestion.
    Files(Workspace& space, bool untitled);

    // Each of these may stop the game, and may leave a dialog open.

    void start_new();
    void open();
    void save();
    void save_as();
    void quit();

    /// Lays out the dialog that is open, if any.
    void show();

    bool asking() const { return dialog_.has_value(); }
    /// Whether `quit` has gone through.
    bool ended() const { return ended_; }

private:
    struct Choice {
        const char* label;
        std::function<void()> act;
    };

    /// Enter takes the first choice. Escape cancels, where that is allowed.
    struct Dialog {
        const char* title;
        std::string question;
        std::vector<Choice> choices;
        const char* cancel = "Cancel";
        std::optional<FilePicker> picker;
        std::function<void(const std::filesystem::path&)> picked;
    };

    using Then = std::function<void()>;

    /// Calls `then` once the game has stopped.
    void stop_playing(const Then& then);
    /// Calls `then` once unsaved work has been saved or given up.
    void settle(const Then& then);
    void save(const Then& then);
    void save_as(const Then& then);
    void write(const std::filesystem::path& path, Overwrite overwrite, const Then& then);
    void load(const std::filesystem::path& path);
    void finish_opening(const Document::Warnings& warnings, bool untitled);
    void offer_recovery();
    /// Renames another run's autosave that cannot be used, so that this run can write its own.
    void set_autosave_aside();
    void tell(const char* title, const Error& error);
    /// What the user has chosen in this frame, if anything.
    Then show_choices(Dialog& dialog);

    Workspace& space_;
    std::optional<Dialog> dialog_;
    bool untitled_;
    bool ended_ = false;
};

} // namespace orrery::editor
