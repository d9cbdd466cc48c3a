#include <orrery/assets/detail/inventory.h>

#include "store.h"

#include <orrery/assets/detail/asset_access.h>

namespace orrery::detail {

std::span<const AssetSlot> asset_slots(Assets& assets) {
    return AssetAccess::store(assets).slots;
}

std::vector<std::uint64_t> ready_of_type(Assets& assets, TypeKey type) {
    const AssetStore& store = AssetAccess::store(assets);
    std::vector<std::uint64_t> handles;
    for (const auto& [name, entry] : store.names) {
        if (entry->type == type && store.state(entry) == LoadState::Ready) handles.push_back(entry->bits);
    }
    return handles;
}

} // namespace orrery::detail
