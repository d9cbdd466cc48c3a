#pragma once

#include <orrery/serialize/detail/object_array.h>
#include <orrery/serialize/detail/remap.h>
#include <orrery/world/schemas.h>

namespace orrery::detail {

/// Copies objects of one type and remaps their references.
class Copier {
public:
    Copier(const ComponentType& type, const Schemas& schemas);

    /// A type needs a schema, unless it is trivially copyable.
    bool possible() const;

    /// The copy lasts until the next, and may be moved from.
    void* copy(const void* object, const Remap& remap);

private:
    const ComponentType& type_;
    const Schemas& schemas_;
    const Schema* schema_;
    const ObjectType* object_type_;
    bool has_references_;
    ObjectArray spare_;
};

/// The pools of a world that hold something to copy, in an order that does not depend on when each was first used.
std::vector<const Pool*> pools_to_copy(const World& world);

} // namespace orrery::detail
