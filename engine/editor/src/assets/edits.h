#pragma once

// What the assets panel does to the world and to files.

#include "catalog.h"
#include "workspace.h"

#include <filesystem>
#include <string_view>

namespace orrery::editor {

/// Fails for a folder, for an asset that is no model, prefab or mesh, and for a mesh that is not ready.
Result<Placeable> placeable_of(const Assets& assets, const CatalogEntry& entry);

/// Fails if the document could not be saved with this in it: its own file, a prefab that nests that, or a path that no
/// scene can hold. It reads a prefab to find out.
Result<> check_placement(Workspace& space, const Placeable& asset);

/// Reads the prefabs anew and logs what came of it. It is not a step.
void reload_all_prefabs(Workspace& space);

/// Writes an entity and its descendants to `name` with ".scene.json" in `folder`, with the entity at the origin, and
/// logs what the file lacks. It replaces no file, and makes no step.
Result<> save_as_prefab(Workspace& space, Entity entity, const std::filesystem::path& folder, std::string_view name);

} // namespace orrery::editor
