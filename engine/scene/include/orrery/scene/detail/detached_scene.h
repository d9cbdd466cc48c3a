#pragma once

#include <orrery/serialize/scene_file.h>
#include <orrery/world/world.h>

namespace orrery::detail {

/// A scene in a world of its own, made without any other world or store, and so on any thread.
struct DetachedScene {
    struct Asset {
        std::string path; ///< As in `AssetPaths`.
        TypeKey type;
    };

    std::shared_ptr<const World> world;
    std::vector<Entity> entities; ///< Depth first.
    /// The index of an asset handle in the world is a position here.
    std::vector<Asset> assets;
    std::vector<std::string> warnings;
};

/// Reads the prefabs and expands their instances. Every entity gets a persistent id, which follows from `salt` and its
/// position if the file gives it none.
Result<DetachedScene> detach_scene(const SceneFile& file, const Schemas& schemas, std::uint64_t salt);

/// For a file that holds its instances whole. Entities without an id stay so.
Result<DetachedScene> detach_whole_scene(const SceneFile& file, const Schemas& schemas);

} // namespace orrery::detail
