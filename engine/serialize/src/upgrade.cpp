#include "upgrade.h"

#include <orrery/reflect/detail/objects.h>

#include <algorithm>

namespace orrery::detail {
namespace {

/// Whether every value of one kind of number is one of the other.
bool number_widens(const Shape& from, const ValueType& to) {
    if (from.kind == to.kind) return from.size <= to.size;
    const bool whole = from.kind == ValueKind::Signed || from.kind == ValueKind::Unsigned;
    if (to.kind == ValueKind::Float) return whole && from.size < to.size;
    return from.kind == ValueKind::Unsigned && to.kind == ValueKind::Signed && from.size < to.size;
}

AnyValue zero_of(const ValueType& type) {
    switch (type.kind) {
    case ValueKind::Bool: return false;
    case ValueKind::Signed:
    case ValueKind::Unsigned:
    case ValueKind::Float:
    case ValueKind::Enum: return 0;
    case ValueKind::String: return "";
    case ValueKind::Quaternion: return AnyValue::list({0, 0, 0, 1});
    case ValueKind::Array: return AnyValue::List(type.count, zero_of(*type.element));
    case ValueKind::Vector: return AnyValue::List{};
    case ValueKind::Struct: return FieldRecord{};
    default: return {};
    }
}

/// Fills up arrays that have grown, from `defaults` where there are any.
void lengthen(AnyValue& value, const ValueType& type, const void* defaults, const SchemaTable& schemas) {
    auto* const list = value.get<AnyValue::List>();
    if (!list || !type.elements) return;
    if (type.kind == ValueKind::Optional) return lengthen(value, *type.element, nullptr, schemas);
    const auto default_at = [&](std::size_t index) -> const void* {
        return defaults && index < type.count ? static_cast<const std::byte*>(defaults) + index * type.element->size
                                              : nullptr;
    };
    for (std::size_t index = 0; index < list->size(); ++index)
        lengthen((*list)[index], *type.element, default_at(index), schemas);
    while (type.kind == ValueKind::Array && list->size() < type.count) {
        list->push_back(defaults ? read_value(default_at(list->size()), *type.element, schemas)
                                 : zero_of(*type.element));
    }
}

} // namespace

bool Upgrader::migrates(const StoredType& type, const Schema& schema) {
    return schema.migrations.lower_bound(type.version) != schema.migrations.end();
}

bool Upgrader::widens(const Shape& from, const ValueType& to) const {
    if (to.kind == ValueKind::Optional) return widens(from.kind == to.kind ? *from.element : from, *to.element);
    switch (from.kind) {
    case ValueKind::Signed:
    case ValueKind::Unsigned:
    case ValueKind::Float: return number_widens(from, to.kind == ValueKind::Enum ? *to.element : to);
    case ValueKind::Enum:
    case ValueKind::Struct:
        return from.kind == to.kind && schemas_.find(to.key) && schemas_.find(to.key)->id == from.type;
    case ValueKind::Array:
        return (to.kind == ValueKind::Vector || (to.kind == from.kind && to.count >= from.size)) &&
               widens(*from.element, *to.element);
    default: return from.kind == to.kind && (!from.element || widens(*from.element, *to.element));
    }
}

Result<> Upgrader::check(const StoredType& type) {
    if (!checked_.insert(type.id).second) return {};
    const Schema* const schema = schemas_.find(type.id);
    const auto versions = [&](const std::string& stored, const std::string& wanted) {
        return stored + " in the file's version " + std::to_string(type.version) + " and " + wanted +
               " in this program's version " + std::to_string(schema->version);
    };
    if (schema && type.version > schema->version) {
        return Error{schema->name + " has version " + std::to_string(type.version) +
                     " in the file, and this program knows only up to version " + std::to_string(schema->version)};
    }
    if (schema && type.is_enum() != (schema->type->kind == ValueKind::Enum)) {
        return Error{schema->name + " is " +
                     (type.is_enum() ? versions("an enum", "a struct") : versions("a struct", "an enum"))};
    }
    for (const StoredField& stored : type.fields) {
        const SchemaField* const field = schema && !migrates(type, *schema) ? schema->field(stored.id) : nullptr;
        if (field && field->attributes.transient) continue;
        if (field && !widens(stored.shape, *field->type)) {
            TypeTable own;
            const Shape wanted = make_stored_field(own, *schema, *field, schemas_).shape;
            return Error{schema->name + '.' + field->name + " (field " + std::to_string(field->id) + ") is " +
                         versions(to_string(stored.shape, types_), to_string(wanted, own)) +
                         ", which could lose values; raise the version and register a migration"};
        }
        for (const Shape* inner = &stored.shape; inner; inner = inner->element.get()) {
            if (inner->kind != ValueKind::Struct && inner->kind != ValueKind::Enum) continue;
            if (Result<> checked = check(types_.at(inner->type)); !checked) return checked;
        }
    }
    return {};
}

Result<> Upgrader::upgrade(AnyValue& value, const Shape& shape) const {
    if (value.is_null()) return {};
    if (shape.kind == ValueKind::Optional) return upgrade(value, *shape.element);
    if (shape.kind == ValueKind::Struct) return upgrade_fields(value.as<FieldRecord>(), types_.at(shape.type));
    if (shape.kind == ValueKind::Enum) upgrade_enumerator(value, types_.at(shape.type));
    auto* const list = value.get<AnyValue::List>();
    for (std::size_t index = 0; list && index < list->size(); ++index) {
        if (const Result<> done = upgrade((*list)[index], *shape.element); !done)
            return within_element(index, done.error());
    }
    return {};
}

Result<> Upgrader::upgrade_fields(FieldRecord& record, const StoredType& type) const {
    const Schema* const schema = schemas_.find(type.id);
    const bool by_function = schema && migrates(type, *schema);
    for (const StoredField& stored : type.fields) {
        const SchemaField* const field = schema && !by_function ? schema->field(stored.id) : nullptr;
        if (field && field->attributes.transient) record.erase(stored.id);
        AnyValue* const value = record.find(stored.id);
        if (!value) continue;
        if (const Result<> done = upgrade(*value, stored.shape); !done) return within_field(stored.name, done.error());
    }
    if (!schema) return {};

    for (auto step = schema->migrations.lower_bound(type.version); step != schema->migrations.end(); ++step) {
        try {
            step->second(record);
        } catch (...) {
            return at_this_place("the migration of " + schema->name + " from version " + std::to_string(step->first) +
                                 " failed: " + describe_exception(std::current_exception()));
        }
    }
    // A migration has had its chance to use what is gone from the schema. No later version can mean it.
    for (std::size_t index = record.entries().size(); by_function && index-- > 0;) {
        const std::uint32_t id = record.entries()[index].id;
        if (id <= SchemaField::max_id && !schema->field(id)) record.erase(id);
    }
    for (const SchemaField& field : schema->fields) {
        AnyValue* const value = field.attributes.transient ? nullptr : record.find(field.id);
        if (value) lengthen(*value, *field.type, field.in(schema->defaults.get()), schemas_);
    }
    return {};
}

/// An enumerator goes by its name. If that is gone, it has been renamed to whichever new name has its number.
void Upgrader::upgrade_enumerator(AnyValue& value, const StoredType& type) const {
    const Schema* const schema = schemas_.find(type.id);
    const auto* const name = value.get<std::string>();
    if (!schema || !name || std::ranges::count(schema->enumerators, *name, &SchemaEnumerator::name) > 0) return;
    const auto stored = [&](const std::string& wanted) {
        return std::ranges::find(type.enumerators, wanted, &SchemaEnumerator::name);
    };
    for (const SchemaEnumerator& candidate : schema->enumerators) {
        const auto earlier = stored(candidate.name);
        if (candidate.value != stored(*name)->value ||
            (earlier != type.enumerators.end() && earlier->value != candidate.value))
            continue;
        value = candidate.name;
        return;
    }
}

} // namespace orrery::detail
