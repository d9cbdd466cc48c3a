#pragma once

// Schemas as files carry them. They describe data for which the program may have no C++ type.

#include <orrery/core/result.h>
#include <orrery/reflect/schema.h>
#include <orrery/serialize/limits.h>

namespace orrery::detail {

/// The type of a stored value.
struct Shape {
    ValueKind kind = ValueKind::Bool;
    /// The bytes of a number, or the elements of an array or quaternion.
    std::uint32_t size = 0;
    /// The id of a struct or enum. An enum without a schema is stored as its integer.
    std::uint64_t type = 0;
    /// Of an array, quaternion, vector or optional; and an enum's integer.
    std::shared_ptr<const Shape> element;

    friend bool operator==(const Shape& first, const Shape& second);
};

struct StoredField {
    std::uint32_t id = 0;
    std::string name;
    Shape shape;
    /// What stands where a text file leaves the field out.
    AnyValue default_value;

    /// A member of a text file that no schema described. It is a string of compact JSON, empty where it is absent.
    static StoredField untyped(std::string name);
    bool is_untyped() const { return id > SchemaField::max_id; }
};

struct StoredType {
    std::uint64_t id = 0;
    std::string name;
    /// 0 for a component of a text file that no schema described. Its id is `hash_name(name)`, and its fields are
    /// untyped.
    std::uint32_t version = 1;
    /// In order of id. The first of an enum is {1, "value"}, whose shape is the enum itself.
    std::vector<StoredField> fields;
    std::vector<SchemaEnumerator> enumerators;

    bool is_enum() const {
        return !fields.empty() && fields[0].shape.kind == ValueKind::Enum && fields[0].shape.type == id;
    }
    Shape shape() const { return {ValueKind::Struct, 0, id, {}}; } ///< Of a row, also for an enum.

    /// Null if there is none.
    const StoredField* field(std::uint32_t field_id) const;
    const StoredField* field(std::string_view field_name) const;
    /// Keeps the order. The id is free.
    void add_field(StoredField added);
};

/// By id. Holds every type that one of its shapes names.
using TypeTable = std::map<std::uint64_t, StoredType>;

/// Adds a schema without its transient fields, and the types that it holds, as far as the table lacks them.
const StoredType& add_stored_type(TypeTable& types, const Schema& schema, const SchemaTable& schemas);
/// The same for one field, which is returned and not added.
StoredField make_stored_field(TypeTable& types, const Schema& schema, const SchemaField& field,
                              const SchemaTable& schemas);

/// As both forms of file write it: `bool`, `i8` to `i64`, `u8` to `u64`, `f32`, `f64`, `string`, `entity`, `scene`,
/// `asset`, `soft`, `quat`, `dquat`, `struct NAME` or `enum NAME`, then any of `[N]`, `[]` and `?`, innermost first.
/// In an enum's own field it is the integer.
std::string to_string(const Shape& shape, const TypeTable& types);
/// The reverse. `types` holds every type by name already, and each enum with its field.
Result<Shape> parse_shape(std::string_view text, const TypeTable& types, const SceneLimits& limits);
/// The field of an enum whose integer is `integer`.
StoredField enum_field(std::uint64_t type, const Shape& integer);

/// Zeros, empty strings and lists, null references, and for a struct its fields' defaults.
AnyValue zero_value(const Shape& shape, const TypeTable& types);

/// For a table that was read from a file, before its defaults are: refuses repeated names and ids, names that no
/// schema could have, types that hold themselves, and nesting or fixed sizes past the limits. After that, nothing
/// recurses further than `limits.nesting`, and `zero_value` is of bounded size.
Result<> check_types(const TypeTable& types, const SceneLimits& limits);

} // namespace orrery::detail
