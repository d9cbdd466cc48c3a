#pragma once

// Between an `AnyValue` and the bytes of a bool, integer or floating-point number.

#include <orrery/core/result.h>
#include <orrery/reflect/schema.h>

#include <span>

namespace orrery::detail {

/// `bool`, `i8` to `i64`, `u8` to `u64`, `f32` or `f64`.
std::string number_type_name(ValueKind kind, std::size_t size);

AnyValue read_number(const void* bytes, ValueKind kind, std::size_t size);

/// Takes a number of any kind that fits: a whole one for an integer, and one that does not overflow for a float.
Result<> write_number(void* bytes, ValueKind kind, std::size_t size, const AnyValue& value);

/// The name of the first enumerator that has the integer's value, or else the integer.
AnyValue name_enumerator(AnyValue integer, std::span<const SchemaEnumerator> enumerators);

/// The integer for an enumerator's name. Any other value is returned as it is.
Result<AnyValue> number_enumerator(const AnyValue& value, ValueKind integer,
                                   std::span<const SchemaEnumerator> enumerators);

} // namespace orrery::detail
