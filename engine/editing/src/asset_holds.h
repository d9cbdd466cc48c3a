#pragma once

#include "changes.h"

#include <orrery/reflect/detail/objects.h>
#include <orrery/serialize/detail/remap.h>

#include <cstring>

namespace orrery::detail {

/// Keeps the assets that a change names from being unloaded while the world does not name them.
class AssetHolds {
public:
    void clear() { holds_.clear(); }

    void add(World& world, AnyValue& value) {
        each_leaf(value, [&](const AnyValue& leaf) {
            if (const auto* const asset = leaf.get<AssetRef>()) add(world, asset->handle_bits);
        });
    }

    void add(World& world, const ComponentType& component, const LooseComponent& object) {
        const Schema* const schema = object ? world.schemas().find(component.key) : nullptr;
        if (!schema) return;
        each_reference(object->at(0), *schema->type, world.schemas(), [&](const ValueType& type, const void* place) {
            if (type.kind != ValueKind::AssetHandle) return;
            std::uint64_t bits = 0;
            std::memcpy(&bits, place, sizeof bits);
            add(world, bits);
        });
    }

private:
    void add(World& world, std::uint64_t bits) {
        const Assets* const assets = world.find_resource<Assets>();
        if (assets && Handle<void>(bits) && assets->state(bits) != LoadState::Absent)
            holds_.push_back(assets->hold(bits));
    }

    std::vector<AnyAssetHold> holds_;
};

} // namespace orrery::detail
