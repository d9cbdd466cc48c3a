#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/reflect/schema.h>

namespace orrery::detail {

/// Calls `visit` for each value within `value` that holds no others.
void each_leaf(AnyValue& value, FunctionRef<void(AnyValue&)> visit);

/// What the references of a copy become.
struct Remap {
    void apply(AnyValue& value) const;
    void apply(void* object, const ValueType& type, const SchemaTable& schemas) const;

    FunctionRef<Entity(Entity)> entity;
    FunctionRef<PersistentId(PersistentId)> id;
    bool keeps_scenes = false; ///< Otherwise scene handles become null.
};

} // namespace orrery::detail
