#include <orrery/reflect/detail/validate.h>

#include <orrery/reflect/detail/objects.h>

#include <cmath>

namespace orrery::detail {
namespace {

/// Writes a value that holds no others into a spare object, and reads it back.
Result<AnyValue> convert(const AnyValue& wanted, const ValueType& type, const SchemaTable& schemas) {
    if (type.kind == ValueKind::String) {
        return wanted.get<std::string>() ? Result<AnyValue>(wanted)
                                         : at_this_place("expected a string, not " + wanted.describe());
    }
    alignas(std::uint64_t) std::array<std::byte, sizeof(std::uint64_t)> spare{};
    const auto no_paths = [](const std::string&, TypeKey) -> Result<std::uint64_t> {
        return Error{"load the asset, and give its handle"};
    };
    if (const Result<> written = ValueWriter{schemas, no_paths}.write_value(spare.data(), type, wanted); !written)
        return written.error();
    return read_value(spare.data(), type, schemas);
}

Result<> check_range(const AnyValue& value, const ValueType& type, const FieldAttributes& attributes) {
    if (type.kind != ValueKind::Signed && type.kind != ValueKind::Unsigned && type.kind != ValueKind::Float) return {};
    if (std::isinf(attributes.min) && std::isinf(attributes.max)) return {};
    if (is_in_range(value.number(), type.kind, type.size, attributes)) return {};
    return at_this_place(value.describe() + " is not in the range from " + AnyValue(attributes.min).describe() +
                         " to " + AnyValue(attributes.max).describe());
}

Result<AnyValue> validate_fields(const AnyValue& wanted, const AnyValue& current, const Schema& schema,
                                 const SchemaTable& schemas) {
    if (!wanted.get<FieldRecord>()) return at_this_place("expected a struct, not " + wanted.describe());
    FieldRecord result =
        current.is_null() ? read_fields(schema.defaults.get(), schema, schemas) : current.as<FieldRecord>();
    for (const auto& [id, value] : wanted.as<FieldRecord>().entries()) {
        const SchemaField* const field = schema.field(id);
        if (!field || field->attributes.transient)
            return at_this_place(schema.name + " stores no field " + std::to_string(id));
        Result<AnyValue> valid = validate(value, result.at(id), *field->type, field->attributes, schemas);
        if (!valid) return within_field(field->name, valid.error());
        result[id] = *std::move(valid);
    }
    return AnyValue(std::move(result));
}

Result<AnyValue> validate_list(const AnyValue& wanted, const AnyValue& current, const ValueType& type,
                               const FieldAttributes& attributes, const SchemaTable& schemas) {
    const auto* const list = wanted.get<AnyValue::List>();
    if (!list || (!type.refill && list->size() != type.count)) {
        return at_this_place("expected a list" + (type.refill ? "" : " of " + std::to_string(type.count)) + ", not " +
                             wanted.describe());
    }
    const auto* const old = current.get<AnyValue::List>();
    const AnyValue none;
    AnyValue::List result;
    for (std::size_t index = 0; index < list->size(); ++index) {
        const AnyValue& was = old && index < old->size() ? (*old)[index] : none;
        Result<AnyValue> valid = validate((*list)[index], was, *type.element, attributes, schemas);
        if (!valid) return within_element(index, valid.error());
        result.push_back(*std::move(valid));
    }
    return AnyValue(std::move(result));
}

Result<AnyValue> validate_any(const AnyValue& wanted, const AnyValue& current, const ValueType& type,
                              const FieldAttributes& attributes, const SchemaTable& schemas) {
    if (type.kind == ValueKind::Struct) return validate_fields(wanted, current, *schemas.find(type.key), schemas);
    if (type.kind == ValueKind::Optional)
        return wanted.is_null() ? wanted : validate(wanted, current, *type.element, attributes, schemas);
    if (type.elements) return validate_list(wanted, current, type, attributes, schemas);
    Result<AnyValue> converted = convert(wanted, type, schemas);
    if (!converted || *converted == current) return converted;
    const Result<> in_range = check_range(*converted, type, attributes);
    return in_range ? converted : in_range.error();
}

} // namespace

bool is_in_range(double number, ValueKind kind, std::size_t size, const FieldAttributes& range) {
    // The float nearest to 0.1 is above it, and yet within a range that ends at 0.1.
    const auto rounded = [&](double limit) {
        const bool narrow = kind == ValueKind::Float && size == sizeof(float);
        return narrow && std::abs(limit) <= std::numeric_limits<float>::max() ? double{static_cast<float>(limit)}
                                                                              : limit;
    };
    return number >= rounded(range.min) && number <= rounded(range.max);
}

Result<AnyValue> validate(const AnyValue& wanted, const AnyValue& current, const ValueType& type,
                          const FieldAttributes& attributes, const SchemaTable& schemas) {
    Result<AnyValue> result = validate_any(wanted, current, type, attributes, schemas);
    if (result && attributes.read_only && *result != current) return at_this_place("it is read-only");
    return result;
}

} // namespace orrery::detail
