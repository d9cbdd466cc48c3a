#pragma once

#include <orrery/serialize/detail/stored_type.h>

#include <set>

namespace orrery::detail {

/// Brings stored values up to the program's schemas: by field id where that loses nothing, and else through the
/// registered migrations. Types and fields that the program does not know pass through.
class Upgrader {
public:
    Upgrader(const TypeTable& types, const SchemaTable& schemas) : types_(types), schemas_(schemas) {}

    /// Whether a type, and those that it holds, can be brought up at all. The error names the type, the field and
    /// the versions.
    Result<> check(const StoredType& type);

    /// For a type that has passed `check`. Fails where a migration does, with the path as `ValueWriter` gives it.
    Result<> upgrade(AnyValue& value, const Shape& shape) const;

    /// Whether a registered function stands between the file's version and the program's.
    static bool migrates(const StoredType& type, const Schema& schema);

private:
    bool widens(const Shape& from, const ValueType& to) const;
    Result<> upgrade_fields(FieldRecord& record, const StoredType& type) const;
    void upgrade_enumerator(AnyValue& value, const StoredType& type) const;

    const TypeTable& types_;
    const SchemaTable& schemas_;
    std::set<std::uint64_t> checked_;
};

} // namespace orrery::detail
