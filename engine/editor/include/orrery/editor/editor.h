#pragma once

#include <cstdint>
#include <filesystem>

namespace orrery {

class App;

/// A relative path starts from the working folder.
struct EditorOptions {
    /// A scene to open, in place of what start-up has made. `--load` overrides it.
    std::filesystem::path open;
    /// Where a scene that came from no file is offered to be saved. Without it, that is the program's name with
    /// ".scene.json".
    std::filesystem::path save_as;
    /// How often unsaved work is written beside its file.
    double autosave_seconds = 30;
    /// While playing, the timeline takes a checkpoint after every so many ticks.
    std::uint32_t checkpoint_ticks = 10;
};

/// Lets `--edit`, or `RunOptions::edit`, open the editor on the app's world once start-up has run. It knows every type
/// that has a schema. Call it before the run or in `before_run`; the last call counts.
void add_editor(App& app, const EditorOptions& options = {});

} // namespace orrery
