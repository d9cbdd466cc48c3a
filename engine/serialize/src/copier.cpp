#include <orrery/serialize/detail/copier.h>

#include <orrery/reflect/detail/objects.h>
#include <orrery/serialize/detail/unknown.h>
#include <orrery/world/detail/world_access.h>

#include <cstring>

namespace orrery::detail {

Copier::Copier(const ComponentType& type, const Schemas& schemas)
    : type_(type),
      schemas_(schemas),
      schema_(schemas.find(type.key)),
      object_type_(schema_ ? &schemas.object_type(*schema_) : nullptr),
      has_references_(schema_ && holds_references(*schema_->type, schemas)),
      spare_(type, 1) {}

bool Copier::possible() const {
    return schema_ || !type_.move_construct || type_.key == type_key<UnknownData>;
}

void* Copier::copy(const void* object, const Remap& remap) {
    spare_.clear();
    if (type_.key == type_key<UnknownData>) {
        auto* const unknown = static_cast<UnknownData*>(
            spare_.emplace([&](void* at) { ::new (at) UnknownData(*static_cast<const UnknownData*>(object)); }));
        for (UnknownData::Item& item : unknown->items) remap.apply(item.value);
        return unknown;
    }
    if (!type_.move_construct) {
        spare_.emplace([&](void* at) { std::memcpy(at, object, type_.size); });
    } else if (type_.copy_construct) {
        spare_.emplace([&](void* at) { type_.copy_construct(at, object); });
    } else {
        copy_value(spare_.emplace(object_type_->construct), *schema_->type,
                   read_value(object, *schema_->type, schemas_), schemas_);
    }
    if (has_references_) remap.apply(spare_.at(0), *schema_->type, schemas_);
    return spare_.at(0);
}

std::vector<const Pool*> pools_to_copy(const World& world) {
    std::vector<const Pool*> pools;
    for (const Pool* pool : WorldAccess::pools(world)) {
        if (pool->count() > 0 && !is_derived(pool->component().key)) pools.push_back(pool);
    }
    std::ranges::stable_sort(pools, {}, [](const Pool* pool) { return pool->component().key->hash; });
    return pools;
}

} // namespace orrery::detail
