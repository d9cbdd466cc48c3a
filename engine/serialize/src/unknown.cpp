#include <orrery/serialize/detail/unknown.h>

#include <orrery/serialize/detail/packing.h>

#include <algorithm>

namespace orrery::detail {
namespace {

/// Carries types over from the table of one file into another.
struct Importer {
    Result<> import_type(std::uint64_t id) const {
        if (const Schema* const schema = schemas.find(id)) return add_stored_type(to, *schema, schemas), Result<>{};
        const StoredType& source = from.at(id);
        const auto [place, added] = to.try_emplace(id, source);
        StoredType& type = place->second;
        if (type.version != source.version) {
            return Error{"the unknown type " + source.name + " was loaded in versions " + std::to_string(type.version) +
                         " and " + std::to_string(source.version) + ", and one file can hold only one"};
        }
        if (!added || type.is_enum()) return {};
        while (name_is_taken(type)) type.name += '_';
        for (StoredField& field : type.fields) {
            if (Result<> imported = import_types_of(field); !imported) return imported;
        }
        return {};
    }

    bool name_is_taken(const StoredType& type) const {
        const auto shares_it = [&](const auto& other) {
            return other.first != type.id && other.second.name == type.name;
        };
        return schemas.find(type.name) || std::ranges::any_of(to, shares_it);
    }

    Result<> import_types_of(StoredField& field) const {
        const Shape* innermost = &field.shape;
        while (innermost->element && innermost->kind != ValueKind::Enum) innermost = innermost->element.get();
        if (innermost->kind != ValueKind::Struct && innermost->kind != ValueKind::Enum) return {};
        if (Result<> imported = import_type(innermost->type); !imported) return imported;
        // The default may be of an earlier version of a type that the program knows.
        Bytes bytes;
        AssetPaths assets;
        if (!pack(bytes, field.default_value, field.shape, to, assets))
            field.default_value = zero_value(field.shape, to);
        return {};
    }

    Result<> import_field(StoredType& type, StoredField field) const {
        // The program may have given a removed field's name to a new one.
        while (type.field(field.name)) field.name += '_';
        Result<> imported = import_types_of(field);
        type.add_field(std::move(field));
        return imported;
    }

    /// Adds the fields that a value has and its types lack.
    Result<> import_fields(const AnyValue& value, const Shape& shape) const {
        if (shape.kind == ValueKind::Optional) return import_fields(value, *shape.element);
        if (const auto* const list = value.get<AnyValue::List>(); list && shape.element) {
            for (const AnyValue& element : *list) {
                if (Result<> imported = import_fields(element, *shape.element); !imported) return imported;
            }
        }
        if (!value.get<FieldRecord>() || shape.kind != ValueKind::Struct || !from.contains(shape.type)) return {};
        StoredType& type = to.at(shape.type);
        for (const auto& [id, member] : value.get<FieldRecord>()->entries()) {
            if (const StoredField* const source = from.at(shape.type).field(id); source && !type.field(id)) {
                if (Result<> imported = import_field(type, *source); !imported) return imported;
            }
            if (!type.field(id)) continue;
            const Shape inner = type.field(id)->shape; // A copy, since adding fields moves them.
            if (Result<> imported = import_fields(member, inner); !imported) return imported;
        }
        return {};
    }

    const TypeTable& from;
    TypeTable& to;
    const SchemaTable& schemas;
};

} // namespace

const UnknownData::Item* UnknownData::find(std::uint64_t type) const {
    const auto found = std::ranges::find(items, type, &Item::type);
    return found == items.end() ? nullptr : &*found;
}

AnyValue find_unknown(const AnyValue& value, const ValueType& type, const SchemaTable& schemas) {
    if (type.kind == ValueKind::Optional) return find_unknown(value, *type.element, schemas);
    if (const auto* const list = value.get<AnyValue::List>()) {
        AnyValue::List unknown;
        for (const AnyValue& element : *list) unknown.push_back(find_unknown(element, *type.element, schemas));
        return std::ranges::all_of(unknown, &AnyValue::is_null) ? AnyValue() : AnyValue(std::move(unknown));
    }
    if (!value.get<FieldRecord>()) return {};
    const Schema& schema = *schemas.find(type.key);
    FieldRecord unknown;
    for (const auto& [id, member] : value.get<FieldRecord>()->entries()) {
        if (const SchemaField* const field = schema.field(id); !field) {
            if (id <= SchemaField::max_id || member != AnyValue("")) unknown[id] = member;
        } else if (!field->attributes.transient) {
            if (AnyValue inner = find_unknown(member, *field->type, schemas); !inner.is_null())
                unknown[id] = std::move(inner);
        }
    }
    return unknown.entries().empty() ? AnyValue() : AnyValue(std::move(unknown));
}

void merge_unknown(AnyValue& value, const AnyValue& unknown) {
    auto* const list = value.get<AnyValue::List>();
    if (const auto* const more = unknown.get<AnyValue::List>(); list && more && list->size() == more->size()) {
        for (std::size_t index = 0; index < list->size(); ++index) merge_unknown((*list)[index], (*more)[index]);
    }
    auto* const record = value.get<FieldRecord>();
    if (!record || !unknown.get<FieldRecord>()) return;
    for (const auto& [id, member] : unknown.get<FieldRecord>()->entries()) {
        AnyValue* const known = record->find(id);
        known ? merge_unknown(*known, member) : void((*record)[id] = member);
    }
}

UnknownData::Item overlay_unknown(UnknownData::Item base, const UnknownData::Item* own,
                                  const std::set<std::uint32_t>& overridden, const SchemaTable& schemas) {
    auto& fields = base.value.as<FieldRecord>();
    for (const std::uint32_t id : overridden) fields.erase(id);
    if (!own || own->value.is_null()) return base;

    const auto types = std::make_shared<TypeTable>();
    if (!describe_unknown(*types, *own, schemas) || !describe_unknown(*types, base, schemas)) return *own;
    for (const auto& [id, value] : own->value.as<FieldRecord>().entries()) {
        if (overridden.contains(id)) fields[id] = value;
    }
    base.types = types;
    return base;
}

Result<> describe_unknown(TypeTable& types, const UnknownData::Item& item, const SchemaTable& schemas) {
    const Importer importer{*item.types, types, schemas};
    const Result<> imported = importer.import_type(item.type);
    return imported ? importer.import_fields(item.value, types.at(item.type).shape()) : imported;
}

} // namespace orrery::detail
