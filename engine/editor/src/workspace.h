#pragma once

#include "playback.h"
#include "selection.h"

#include <orrery/app/app.h>
#include <orrery/editing/document.h>
#include <orrery/editor/editor.h>
#include <orrery/render/view.h>

namespace orrery::editor {

/// A line of the log. The status bar shows the last.
struct Message {
    enum class Kind : std::uint8_t { Note, Warning, Failure };

    Kind kind = Kind::Note;
    std::string text;
    std::uint32_t count = 1; ///< How often it came in a row.
};

/// Something that can be put into the scene: one of the handles, or else a model or scene file that is yet to be
/// loaded.
struct Placeable {
    std::string name;
    std::filesystem::path file;
    Handle<Model> model;
    Handle<Prefab> prefab;
    Handle<Mesh> mesh;
};

/// What the viewport and the renderer tell each other. The scene is drawn after the panels have been laid out, so a
/// view that is asked for is that of the same frame's picture.
struct Stage {
    glm::uvec2 size{0};           ///< Of the picture, in pixels. Zero draws none.
    std::optional<View> view;     ///< Without one, the game's camera is used, and its HUD is drawn.
    std::vector<DebugLine> lines; ///< Among the scene's surfaces. They may depend only on the view and the world.
    View drawn;                   ///< That of the last picture.
    FrameStatistics statistics;
    bool game_has_keys = false;    ///< Whether keys and gamepads go to the running game, and not to shortcuts.
    bool game_has_pointer = false; ///< Likewise for the mouse.
    glm::vec2 corner{0};           ///< Where the picture's top left is in the window, in pixels.
    bool frame_selection = false;  ///< Set it to have the viewport look at the selection, or without one at everything.
};

/// What all panels work on. It knows nothing of ImGui, and is used on the app's thread, between ticks.
class Workspace {
public:
    /// Takes the app's current scene as it is, to be saved at `path`. Start-up must have run.
    Workspace(App& target, const std::filesystem::path& path, const EditorOptions& options);

    App& app;
    World& world;
    Document document;
    Edits& edits;
    Playback playback;
    Selection selection;
    Stage stage;
    /// What is being dragged out of the assets panel.
    Placeable dragged_asset;

    /// Differs whenever the world may have changed: by an edit, also within a gesture, a tick, a load or a restore.
    /// Keep what is costly to work out until then.
    std::uint64_t revision() const { return revision_; }
    /// Rises when another document has been opened.
    std::uint64_t openings() const { return openings_; }

    /// For a change that is made other than through `edits` or a tick, such as loading an asset.
    void touch() { touched_ = true; }
    /// After `open`, `open_empty` or `recover` has succeeded.
    void opened();
    /// Notices changes, brings world matrices up to date and drops dead entities from the selection. It is called
    /// before each panel, and costs nothing without a change.
    void refresh();

    // A gesture is a drag or a bout of typing: one step for all the edits until its end. There is one at a time. One
    // that is still open when no widget is active and no mouse button is down is ended for its owner.

    void begin_gesture(std::string label);
    void end_gesture();
    void cancel_gesture();
    bool in_gesture() const { return gesture_.has_value(); }

    /// Logs the failure, if it is one, and returns whether it succeeded.
    template <class T>
    bool report(const Result<T>& result) {
        if (!result) log(Message::Kind::Failure, result.error().message);
        return static_cast<bool>(result);
    }
    void log(Message::Kind kind, std::string text);
    /// The newest is last.
    std::span<const Message> messages() const { return messages_; }
    /// How many there have been, repeats included.
    std::uint64_t logged() const { return logged_; }

    /// Its `Name`, or else "Entity" and its index.
    std::string name_of(Entity entity) const;

private:
    std::optional<Transaction> gesture_;
    std::vector<Message> messages_;
    std::array<std::uint64_t, 3> seen_{}; // The edits' version, the tick and the epoch.
    std::uint64_t revision_ = 0;
    std::uint64_t openings_ = 0;
    std::uint64_t logged_ = 0;
    bool touched_ = true;
};

} // namespace orrery::editor
