#pragma once

// Scenes: entities that are added to a world under new handles. For the whole state of a run, see `App::save`.
// Call these where the world may be used directly. They need the scene plugin. A scene is content, so a relative
// path starts from `Assets::root()`.

#include <orrery/serialize/save_report.h>
#include <orrery/serialize/scene_file.h>
#include <orrery/world/world.h>

namespace orrery {

struct AddedScene {
    SceneId scene;
    std::vector<Entity> roots; ///< In the file's order.
    /// Whether this is a copy with new persistent ids, because one of the file's was in use.
    bool new_ids = false;
    std::vector<std::string> warnings;
};

/// Adds a file's entities and sets its resources. They make a new scene, named after the file; or, under `parent`, join
/// that entity's. References among them are remapped, prefabs are expanded, and assets are loaded. On failure the
/// world is as it was.
Result<AddedScene> add_scene(World& world, const std::filesystem::path& path, Entity parent = {});
Result<AddedScene> add_scene(World& world, const SceneFile& file, Entity parent = {});

/// The same, but the new scene becomes the current one, and the one that was is unloaded first. Its prefabs are
/// read anew, except those with an instance in another scene.
Result<AddedScene> switch_scene(World& world, const std::filesystem::path& path);
Result<AddedScene> switch_scene(World& world, const SceneFile& file);

struct SaveSceneOptions {
    /// Resources to include, beside those that came with the scene: `{type_key<Fog>}`.
    std::vector<TypeKey> resources;
    bool compress = false; ///< See `SaveOptions`.
};

/// Writes a scene's entities, with instances of prefabs as their overrides. The form follows the name, and the write is
/// atomic, as in `SceneFile::write`. Entities that lack a persistent id are given one, so the next file has the same.
Result<SaveReport> save_scene(World& world, SceneId scene, const std::filesystem::path& path,
                              const SaveSceneOptions& options = {});

/// The same for one entity and its descendants, which is how a prefab is made.
Result<SaveReport> save_subtree(World& world, Entity root, const std::filesystem::path& path,
                                const SaveSceneOptions& options = {});

/// Copies an entity and its descendants, as the last child of the same parent or a root of the same scene. References
/// within the subtree lead to the copies, and the others stay. Fails, and changes nothing, if a component has no
/// schema and is not trivially copyable.
Result<Entity> clone(World& world, Entity root);

} // namespace orrery
