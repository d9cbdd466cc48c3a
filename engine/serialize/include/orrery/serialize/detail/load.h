#pragma once

#include <orrery/reflect/detail/objects.h>
#include <orrery/serialize/detail/scene_data.h>
#include <orrery/serialize/scene_file.h>
#include <orrery/world/world.h>

namespace orrery::detail {

struct Loaded {
    /// The file's, with the overridden fields as the program's schemas number them.
    std::vector<StoredPart> parts;
    std::vector<std::string> warnings;
};

/// Makes `target` the world that a file describes, with the same handles, so that no reference needs remapping. The
/// schemas and assets are those of `host`, and hooks run if the two are one. On failure `target` is as it was.
Result<Loaded> load_into(World& target, const SceneFile& file, World& host);
/// The same without a host, and so on any thread.
Result<Loaded> load_into(World& target, const SceneFile& file, const Schemas& schemas, AssetResolver assets);

/// Calls the `on_load` hooks, type by type in order of id.
void run_load_hooks(World& world, std::span<const Entity> entities);

} // namespace orrery::detail
