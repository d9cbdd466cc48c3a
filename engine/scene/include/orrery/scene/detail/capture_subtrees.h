#pragma once

#include <orrery/scene/scene_files.h>
#include <orrery/serialize/detail/scene_data.h>

namespace orrery::detail {

/// What `save_subtree` would write to `path`, for any number of subtrees. The error has no file name.
Result<SceneData> capture_subtrees(World& world, std::span<const Entity> roots, const std::filesystem::path& path,
                                   const SaveSceneOptions& options, SaveReport& saved);

} // namespace orrery::detail
