#pragma once

#include <orrery/assets/assets.h>

#include <span>

namespace orrery::detail {

/// The store's table, for tools that list assets of every type and in every state. A free slot has no type. It lasts
/// until the store next changes.
std::span<const AssetSlot> asset_slots(Assets& assets);

/// `Assets::all` for a type that is known by its key: the bits of the handles, in order of name.
std::vector<std::uint64_t> ready_of_type(Assets& assets, TypeKey type);

} // namespace orrery::detail
