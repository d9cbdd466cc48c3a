#pragma once

// Between an `AnyValue` and a C++ object whose type is known only by its description.

#include <orrery/core/function_ref.h>
#include <orrery/core/result.h>
#include <orrery/reflect/schema.h>

namespace orrery::detail {

/// Transient fields are left out.
FieldRecord read_fields(const void* object, const Schema& schema, const SchemaTable& schemas);
AnyValue read_value(const void* object, const ValueType& type, const SchemaTable& schemas);

/// Gives the bits of a handle to `type` for an asset that comes by path.
using AssetResolver = FunctionRef<Result<std::uint64_t>(const std::string& path, TypeKey type)>;

/// Writes values into objects. What a record leaves out stays as it is, and what it has besides is
/// ignored. An error starts with the path within the value, as in `.points[2]: ...`, and leaves a part written.
struct ValueWriter {
    Result<> write_fields(void* object, const Schema& schema, const FieldRecord& record) const;
    Result<> write_value(void* object, const ValueType& type, const AnyValue& value) const;

    const SchemaTable& schemas;
    AssetResolver assets;
};

/// Writes a value that is known to fit, such as one that `read_value` gave.
void copy_value(void* object, const ValueType& type, const AnyValue& value, const SchemaTable& schemas);

/// The paths that errors start with.
Error within_field(std::string_view name, const Error& error);
Error within_element(std::size_t index, const Error& error);
Error at_this_place(const std::string& cause);

/// Whether a value of this type can hold a reference of any kind.
bool holds_references(const ValueType& type, const SchemaTable& schemas);

/// Calls `visit(type, address)` for each entity, scene, asset and soft reference in an object, transient ones too.
void each_reference(void* object, const ValueType& type, const SchemaTable& schemas,
                    FunctionRef<void(const ValueType&, void*)> visit);

} // namespace orrery::detail
