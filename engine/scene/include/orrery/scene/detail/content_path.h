#pragma once

#include <orrery/assets/assets.h>
#include <orrery/world/world.h>

#include <filesystem>

namespace orrery::detail {

/// Where a game's content lies: a relative path starts from the root of the world's assets, if it has any.
inline std::filesystem::path content_path(const World& world, const std::filesystem::path& path) {
    const Assets* const assets = world.find_resource<Assets>();
    return assets ? assets->root() / path : path;
}

} // namespace orrery::detail
