#pragma once

// Replaces the world in a folder as one step, although its files keep their names:
//
//   1. The new files go into a folder of their own, ".cells-N", beside "cells".
//   2. The manifest is replaced by one that points there.
//   3. The files are linked into "cells", over the old.
//   4. The manifest is replaced by one that points there, and the rest is cleared away.
//
// A journal in ".cells-N" lists what a writer has put into "cells", since no manifest does between 2 and 4.

#include <orrery/serialize/detail/scene_data.h>
#include <orrery/streaming/cell_writer.h>

#include <set>

namespace orrery::detail {

class CellFolder {
public:
    /// A cell and a layer's index; or none, for the persistent scene.
    using Slot = std::optional<std::pair<CellCoord, std::uint32_t>>;

    CellFolder() = default;
    ~CellFolder();
    CellFolder(const CellFolder&) = delete;
    CellFolder& operator=(const CellFolder&) = delete;

    Result<> open(const std::filesystem::path& folder, const CellWriterOptions& options);

    /// Its files are there only after `finish`.
    const CellManifest& manifest() const { return manifest_; }
    /// Where a file will be in the end.
    std::filesystem::path destination(const Slot& slot) const { return cells_ / name_of(slot); }
    /// Whether `finish` would replace or remove this file.
    bool replaces(const std::filesystem::path& file) const;

    /// Whether a component only says where its entity belongs, as the manifest does. `write` leaves those out.
    static bool implies(std::uint64_t type);

    Result<> write(const Slot& slot, SceneData data);
    Result<CellManifest> finish();

private:
    std::string name_of(const Slot& slot) const;
    CellManifest listing(const std::string& folder) const;
    Result<> lock();
    Result<> find_own_files();
    Result<> begin_staging();
    Result<> write_journal() const;
    Result<> flush() const;
    Result<> link_files() const;
    void clear_stagings() const;

    CellWriterOptions options_;
    CellManifest manifest_;
    std::filesystem::path folder_, cells_, staging_;
    int descriptor_ = -1; // Of the folder. It holds the lock.
    bool had_world_ = false;
    std::set<std::string> own_;    // Names in `cells_` that may be replaced or removed.
    std::set<std::string> in_use_; // The folders that the manifest on disk points into.
    bool needs_journal_ = false;   // Whether the manifest on disk lacks some of `own_`.
    std::set<Slot> written_;
};

Result<> check_options(const CellWriterOptions& options);

/// For `streaming_plugin`.
void add_placement_schema(Schemas& schemas);

inline constexpr std::string_view placement_name = "orrery.CellPlacement";

} // namespace orrery::detail
