#pragma once

#include <orrery/editing/edits.h>
#include <orrery/serialize/save_report.h>
#include <orrery/serialize/scene_file.h>
#include <orrery/world/world.h>

namespace orrery {

/// Whether a save may replace a file that the document has not read or written as it is now.
enum class Overwrite : std::uint8_t { No, Yes };

/// A scene file that is being edited: the current scene of a schedule's world, its edits, and its file.
///
/// Use it between ticks, and run ticks only while it is `playing`. The schedule needs the scene plugin, and must
/// outlive it. What reads or writes the scene, and `play`, fail while it is playing or a transaction is open.
/// A relative path starts from the working folder.
class Document {
public:
    using Warnings = std::vector<std::string>;

    /// Takes the current scene as it is, with the resources that hold an `Entity` of it, to be saved at `path`. Reads
    /// no file.
    Document(Schedule& schedule, const std::filesystem::path& path);
    /// An autosave stays if there are unsaved edits.
    ~Document();
    Document(const Document&) = delete;
    Document& operator=(const Document&) = delete;

    /// The same object for as long as the document lives.
    Edits& edits() { return edits_; }

    /// Absolute.
    const std::filesystem::path& path() const { return path_; }

    /// Whether the edits have led away from what was opened or saved. Undoing them makes it false again.
    bool dirty() const;

    // Files

    /// Replaces the current scene, as `load_simulation` does, and gives up the edits, saved or not. Refuses a save of a
    /// run. On failure nothing has changed.
    Result<Warnings> open(const std::filesystem::path& path);

    /// The same with an empty scene, to be saved at `path`.
    Result<> open_empty(const std::filesystem::path& path);

    /// Writes as `save_scene` does. The steps can still be undone afterwards.
    Result<SaveReport> save(Overwrite overwrite = Overwrite::No) { return save_as(path_, overwrite); }
    Result<SaveReport> save_as(const std::filesystem::path& path, Overwrite overwrite = Overwrite::No);

    /// Whether the file has other bytes than were last read or written, or has come or gone. It reads the file.
    bool changed_on_disk() const;

    // Crashes

    /// Keeps the unsaved edits, atomically, in the file's path with ".autosave" appended. Call it on a timer: it does
    /// nothing while playing, within a transaction, or without news. Fails rather than replace one that is
    /// `recoverable`.
    Result<> autosave();

    /// Whether another run has left an autosave of this file.
    bool recoverable() const;

    /// Opens that autosave in place of the scene. The document is then dirty, with nothing to undo.
    Result<Warnings> recover();

    /// Removes the autosave, whichever run wrote it.
    Result<> discard_autosave();

    // Playing

    /// Autosaves if it can, and sets the edited world and its steps aside. Edits from here on have steps of their own.
    /// Fails as `SimulationCheckpoint::take` does; start-up counts as run once a scene has been opened.
    Result<> play();

    /// Brings back the world, with its handles, and the steps as they were at `play`. Fails if it is not playing,
    /// within a transaction, or, with all else restored, if a plugin cannot restore its state.
    Result<> stop();

    bool playing() const { return set_aside_ != nullptr; }

private:
    struct SetAside;

    Result<> check_idle(const char* action) const;
    Result<Warnings> load(std::string bytes, const std::filesystem::path& path);
    Result<SaveReport> encode(const std::filesystem::path& path, bool as_named, std::string& bytes);
    void remove_own_autosave();

    Schedule& schedule_;
    Edits edits_;
    std::filesystem::path path_;
    std::uint64_t fingerprint_ = 0; // Of the file as it was last read or written; 0 for none.
    // Versions of the edits.
    std::optional<std::uint64_t> saved_;
    std::optional<std::uint64_t> autosaved_;
    std::unique_ptr<SetAside> set_aside_;
};

} // namespace orrery
