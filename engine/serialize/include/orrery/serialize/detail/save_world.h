#pragma once

// Saves: the whole state of a world, to go on from exactly. `save_simulation` adds the schedule's part.
// Call these between ticks.

#include <orrery/serialize/save_report.h>
#include <orrery/serialize/scene_file.h>
#include <orrery/world/world.h>

namespace orrery::detail {

struct WorldSaveOptions {
    SavedMoment moment;
    bool compress = false; ///< See `SaveOptions`.
};

/// Writes the entities with their handles, the order of the pools, scenes, groups, resources, and what each system
/// has yet to see of changes. The form follows the name, and the write is atomic, as in `SceneFile::write`.
/// It brings world matrices up to date, and changes nothing else.
Result<SaveReport> save_world(World& world, const std::filesystem::path& path, const WorldSaveOptions& options = {});

/// Puts into `bytes` what `save_world` would write to `path`.
Result<SaveReport> encode_world(World& world, const std::filesystem::path& path, std::string& bytes,
                                const WorldSaveOptions& options = {});

/// Replaces all that the world holds with a save, loads the assets that it names, and starts a new epoch. Resources
/// without a schema stay, as do those of types that the saving program lacked. Returns the warnings, the file's own
/// included. On failure the world is as it was.
Result<std::vector<std::string>> restore_world(World& world, const SceneFile& save);

/// The components and resources in use that a save leaves out, for want of a schema.
std::vector<TypeKey> unsaved_types(const World& world);

} // namespace orrery::detail
