#pragma once

// Loads for one who knows when it will need them, as streaming does.

#include <orrery/assets/assets.h>

namespace orrery::detail {

/// `Assets::request`, except that by rule the asset arrives within `ticks`, which is at least 1, and that one which has
/// failed is not tried again. No component may name a `held_only` asset, so it goes with its last hold, and without a
/// search of the world.
[[nodiscard]] AnyAssetHold request_ahead(Assets& assets, const std::filesystem::path& path, TypeKey type,
                                         std::uint32_t ticks, bool held_only = false);

/// Whether the asset is no longer loading. A recording notes a yes as an arrival, so that the answer is the same in a
/// replay whose store did not have the asset already. Ask in a later tick than that of the request.
bool has_arrived(Assets& assets, std::uint64_t handle_bits);

/// Blocks until the asset is no longer loading. Unlike `Assets::load`, it does not make it stay.
void finish_load(Assets& assets, std::uint64_t handle_bits);

} // namespace orrery::detail
