#pragma once

#include <orrery/scene/prefab.h>
#include <orrery/serialize/detail/scene_data.h>
#include <orrery/serialize/save_report.h>
#include <orrery/serialize/scene_file.h>
#include <orrery/world/world.h>

namespace orrery::detail {

/// What `save_scene` would write to `path`, for a scene that is loaded. The error has no file name.
Result<SceneData> capture_scene(World& world, SceneId scene, const std::filesystem::path& path, SaveReport& saved);

/// Fails if reverting an override, or all of them if `which` is null, would destroy a part that then had no place.
Result<> check_revert(World& world, Entity instance, const PrefabOverride* which);

/// Fails if the prefab cannot be read, or if it is the file at `scene` or nests that at any depth. A scene with an
/// instance of such a prefab could not be saved there.
Result<> check_nesting(World& world, Handle<Prefab> prefab, const std::filesystem::path& scene);

} // namespace orrery::detail
