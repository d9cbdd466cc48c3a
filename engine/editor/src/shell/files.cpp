#include "files.h"

#include "ui.h"

#include <format>

namespace orrery::editor {
namespace {

constexpr std::string_view new_name = "untitled.scene.json";

std::filesystem::path autosave_beside(std::filesystem::path file) {
    return file += ".autosave";
}

} // namespace

Files::Files(Workspace& space, bool untitled) : space_(space), untitled_(untitled) {
    offer_recovery();
    const std::filesystem::path& own = space.document.path();
    if (std::error_code ignored;
        own.filename() != new_name && exists(autosave_beside(own.parent_path() / new_name), ignored))
        space.log(Message::Kind::Warning, "An earlier run left a new scene unsaved. File > New recovers it.");
}

void Files::stop_playing(const Then& then) {
    space_.end_gesture();
    if (!space_.playback.playing()) return then();
    const auto stop = [this, then] {
        if (space_.report(space_.playback.stop())) then();
    };
    if (!space_.edits.undo_label()) return stop();
    dialog_ = {
        "Stop the game", "This stops the game, and what you have changed while playing is lost.", {{"Stop", stop}}};
}

void Files::tell(const char* title, const Error& error) {
    space_.log(Message::Kind::Failure, error.message);
    dialog_ = {.title = title, .question = error.message, .cancel = "Close"};
}

void Files::settle(const Then& then) {
    stop_playing([this, then] {
        if (!space_.document.dirty()) return then();
        dialog_ = {"Unsaved changes",
                   space_.document.path().filename().string() + " has changes that are not saved.",
                   {{"Save", [this, then] { save(then); }}, {"Discard", then}}};
    });
}

void Files::start_new() {
    settle([this] {
        const Result<> emptied = space_.document.open_empty(space_.document.path().parent_path() / new_name);
        emptied ? finish_opening({}, true) : tell("No new scene", emptied.error());
    });
}

void Files::open() {
    dialog_ = {.title = "Open",
               .picker = FilePicker(space_.document.path(), false),
               .picked = [this](const std::filesystem::path& path) { settle([this, path] { load(path); }); }};
}

void Files::load(const std::filesystem::path& path) {
    const Result<Document::Warnings> warnings = space_.document.open(path);
    warnings ? finish_opening(*warnings, false) : tell("Not opened", warnings.error());
}

void Files::finish_opening(const Document::Warnings& warnings, bool untitled) {
    untitled_ = untitled;
    space_.opened();
    // The scene that was open may be among them. One that cannot be read stays as it was.
    if (!space_.app.assets().all<Prefab>().empty()) {
        if (const auto reloaded = reload_prefabs(space_.world); !reloaded)
            space_.log(Message::Kind::Warning, "The prefabs are not reloaded: " + reloaded.error().message);
    }
    if (!untitled) space_.log(Message::Kind::Note, "Opened " + space_.document.path().string());
    for (const std::string& warning : warnings) space_.log(Message::Kind::Warning, warning);
    offer_recovery();
}

void Files::offer_recovery() {
    if (!space_.document.recoverable()) return;
    const auto recover = [this] {
        const Result<Document::Warnings> warnings = space_.document.recover();
        if (warnings) return finish_opening(*warnings, untitled_);
        tell("Not recovered", warnings.error());
        set_autosave_aside();
    };
    dialog_ = {"Recover",
               "An earlier run of the editor left changes to " + space_.document.path().filename().string() +
                   " that were never saved.",
               {{"Recover", recover}, {"Discard", [this] { space_.report(space_.document.discard_autosave()); }}},
               nullptr};
}

void Files::set_autosave_aside() {
    const std::filesystem::path autosave = autosave_beside(space_.document.path());
    std::error_code error;
    std::string aside;
    for (int number = 1; aside.empty() || std::filesystem::exists(aside, error); ++number)
        aside = autosave.string() + '.' + std::to_string(number);
    std::filesystem::rename(autosave, aside, error);
    space_.log(Message::Kind::Warning, error ? autosave.string() + ": cannot be renamed: " + error.message()
                                             : "The autosave of an earlier run is kept as " + aside);
}

void Files::save() {
    stop_playing([this] { save([] {}); });
}

void Files::save_as() {
    stop_playing([this] { save_as([] {}); });
}

void Files::save(const Then& then) {
    untitled_ ? save_as(then) : write(space_.document.path(), Overwrite::No, then);
}

void Files::save_as(const Then& then) {
    dialog_ = {.title = "Save as",
               .picker = FilePicker(space_.document.path(), true),
               .picked = [this, then](const std::filesystem::path& path) { write(path, Overwrite::No, then); }};
}

void Files::write(const std::filesystem::path& path, Overwrite overwrite, const Then& then) {
    Document& document = space_.document;
    if (std::error_code ignored; overwrite == Overwrite::No && exists(path, ignored)) {
        const bool own = !untitled_ && equivalent(path, document.path(), ignored);
        if (!own || document.changed_on_disk()) {
            dialog_ = {"Replace",
                       path.string() + (own ? " has been changed by another program." : " exists already."),
                       {{"Save as...", [this, then] { save_as(then); }},
                        {"Replace", [this, path, then] { write(path, Overwrite::Yes, then); }}}};
            return;
        }
    }
    const Result<SaveReport> saved = document.save_as(path, overwrite);
    if (!saved) return tell("Not saved", saved.error());
    untitled_ = false;
    space_.touch();
    space_.log(Message::Kind::Note, "Saved " + path.string());
    if (document.recoverable()) set_autosave_aside();
    for (const TypeKey type : saved->left_out)
        space_.log(Message::Kind::Warning, std::string(type->name) + " has no schema, and is not saved");
    if (saved->outside_references > 0) {
        space_.log(Message::Kind::Warning, std::format("{} references lead out of the scene, and are saved as null",
                                                       saved->outside_references));
    }
    then();
}

void Files::quit() {
    dialog_.reset();
    settle([this] {
        if (!space_.document.recoverable()) space_.report(space_.document.discard_autosave());
        ended_ = true;
    });
}

Files::Then Files::show_choices(Dialog& dialog) {
    Then chosen;
    const auto button = [&](const char* label, bool by_key) {
        const bool pressed = ImGui::Button(label) || by_key;
        mark("dialog", label);
        ImGui::SameLine();
        return pressed;
    };
    if (dialog.picker) {
        if (const std::optional<std::filesystem::path> path = dialog.picker->show())
            chosen = [picked = dialog.picked, path] { picked(*path); };
        ImGui::SameLine();
    } else {
        ImGui::PushTextWrapPos(32 * ImGui::GetFontSize());
        text(dialog.question);
        ImGui::PopTextWrapPos();
        ImGui::Dummy({0, ImGui::GetFontSize() / 2});
    }
    const bool enter = ImGui::IsKeyPressed(ImGuiKey_Enter, false) && !dialog.picker;
    for (const Choice& choice : dialog.choices) {
        if (button(choice.label, enter && &choice == dialog.choices.data())) chosen = choice.act;
    }
    const bool dismissed = ImGui::IsKeyPressed(ImGuiKey_Escape, false) || (enter && dialog.choices.empty());
    if (dialog.cancel && button(dialog.cancel, dismissed)) chosen = [] {};
    return chosen;
}

void Files::show() {
    if (!dialog_) return;
    if (!ImGui::IsPopupOpen(dialog_->title)) ImGui::OpenPopup(dialog_->title);
    ImGui::SetNextWindowPos(ImGui::GetMainViewport()->GetCenter(), ImGuiCond_Always, {0.5F, 0.5F});
    if (!ImGui::BeginPopupModal(dialog_->title, nullptr, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove))
        return;
    const Then chosen = show_choices(*dialog_);
    if (chosen) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
    if (!chosen) return;
    dialog_.reset();
    chosen();
}

} // namespace orrery::editor
