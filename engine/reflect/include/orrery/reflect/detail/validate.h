#pragma once

#include <orrery/core/result.h>
#include <orrery/reflect/schema.h>

namespace orrery::detail {

/// Whether a number of that kind and size is from `min` to `max`. A NaN never is.
bool is_in_range(double number, ValueKind kind, std::size_t size, const FieldAttributes& range);

/// What `read_value` would give after `wanted` was written over `current`. Fails on a wrong type, an unknown field, a
/// number out of range or a change to something read-only, with the path as `ValueWriter` gives it. A part that stays
/// as it is passes whatever its attributes.
Result<AnyValue> validate(const AnyValue& wanted, const AnyValue& current, const ValueType& type,
                          const FieldAttributes& attributes, const SchemaTable& schemas);

} // namespace orrery::detail
