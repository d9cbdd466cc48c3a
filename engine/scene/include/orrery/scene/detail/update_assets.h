#pragma once

#include <orrery/assets/assets.h>
#include <orrery/world/world.h>

namespace orrery::detail {

/// `Assets::advance` for the world's store, at the start of a tick. An asset counts as used while a component or
/// resource with a schema names it or one of its parts. A `MeshInstance` whose mesh arrived or was reloaded gets its
/// `mesh_bounds`, and a changed prefab file calls `reload_prefabs`. Returns the changes, which last until the next
/// call; none if the world has no `Assets`.
std::span<const AssetChanged> update_assets(World& world, std::uint64_t tick);

/// Calls `visit(handle_bits)` for each asset handle in a component or resource with a schema, null ones too.
void each_asset_use(const World& world, FunctionRef<void(std::uint64_t)> visit);

} // namespace orrery::detail
