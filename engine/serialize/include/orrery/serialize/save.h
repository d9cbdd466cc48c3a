#pragma once

// Saves: the whole state of a world, to go on from exactly. `App::save` and `App::load` add the schedule's part.
// Call these between ticks.

#include <orrery/serialize/scene_file.h>
#include <orrery/world/world.h>

namespace orrery {

struct SaveOptions {
    Moment moment;
    bool compress = false; ///< See `WriteOptions`.
};

/// What a file could not hold.
struct Saved {
    /// Components and resources without a schema, in order of name; and from an app, then, queued events without one.
    std::vector<TypeKey> left_out;
    /// References to living entities that a scene does not include, which it holds as null. A `SoftRef` would last.
    std::size_t outside_references = 0;
};

/// Writes the entities with their handles, the order of the pools, scenes, groups, resources, and what each system
/// has yet to see of changes. The form follows the name, and the write is atomic, as in `SceneFile::write`.
/// It brings world matrices up to date, and changes nothing else.
Result<Saved> save_world(World& world, const std::filesystem::path& path, const SaveOptions& options = {});

/// Puts into `bytes` what `save_world` would write to `path`.
Result<Saved> encode_world(World& world, const std::filesystem::path& path, std::string& bytes,
                           const SaveOptions& options = {});

/// Replaces all that the world holds with a save, loads the assets that it names, and starts a new epoch. Resources
/// without a schema stay, as do those of types that the saving program lacked. Returns the warnings, the file's own
/// included. On failure the world is as it was.
Result<std::vector<std::string>> restore_world(World& world, const SceneFile& save);

/// The components and resources in use that a save leaves out, for want of a schema.
std::vector<TypeKey> unsaved_types(const World& world);

} // namespace orrery
