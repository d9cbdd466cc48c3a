#include <orrery/reflect/detail/objects.h>

#include <orrery/reflect/detail/numbers.h>

#include <algorithm>
#include <cstring>

namespace orrery::detail {
namespace {

bool is_reference(ValueKind kind) {
    return kind == ValueKind::EntityHandle || kind == ValueKind::SceneHandle || kind == ValueKind::AssetHandle ||
           kind == ValueKind::SoftReference;
}

std::span<const SchemaEnumerator> enumerators_of(const ValueType& type, const SchemaTable& schemas) {
    const Schema* const schema = schemas.find(type.key);
    return schema ? std::span(schema->enumerators) : std::span<const SchemaEnumerator>{};
}

Result<> here(const Result<>& result) {
    return result ? result : at_this_place(result.error().message);
}

Error expected(const std::string& kind, const AnyValue& value) {
    return at_this_place("expected " + kind + ", not " + value.describe());
}

template <class T>
Result<> assign(void* object, const AnyValue& value, const char* kind) {
    if (!value.get<T>() && (!value.is_null() || std::is_same_v<T, std::string>)) return expected(kind, value);
    *static_cast<T*>(object) = value.is_null() ? T{} : *value.get<T>();
    return {};
}

Result<> write_asset(void* object, const ValueType& type, const AnyValue& value, AssetResolver assets) {
    if (!value.is_null() && !value.get<AssetRef>()) return expected("an asset", value);
    AssetRef asset = value.is_null() ? AssetRef{} : *value.get<AssetRef>();
    if (!asset.path.empty()) {
        const Result<std::uint64_t> resolved = assets(asset.path, type.asset);
        if (!resolved) return at_this_place(resolved.error().message);
        asset.handle_bits = *resolved;
    } else if (asset.type && asset.type != type.asset) {
        return at_this_place("expected a " + std::string(type.asset->name) + ", not a " +
                             std::string(asset.type->name));
    }
    std::memcpy(object, &asset.handle_bits, sizeof asset.handle_bits);
    return {};
}

Result<> write_list(const ValueWriter& writer, void* object, const ValueType& type, const AnyValue& value) {
    const auto* const list = value.get<AnyValue::List>();
    if (!list || (!type.refill && list->size() != type.count)) {
        return expected(type.refill ? "a list" : "a list of " + std::to_string(type.count), value);
    }
    auto* const first = static_cast<std::byte*>(type.refill ? type.refill(object, list->size()) : object);
    for (std::size_t index = 0; index < list->size(); ++index) {
        const Result<> written = writer.write_value(first + index * type.element->size, *type.element, (*list)[index]);
        if (!written) return within_element(index, written.error());
    }
    return {};
}

} // namespace

Error within_field(std::string_view name, const Error& error) {
    return {'.' + std::string(name) + error.message};
}

Error within_element(std::size_t index, const Error& error) {
    return {'[' + std::to_string(index) + ']' + error.message};
}

Error at_this_place(const std::string& cause) {
    return {": " + cause};
}

FieldRecord read_fields(const void* object, const Schema& schema, const SchemaTable& schemas) {
    FieldRecord record;
    for (const SchemaField& field : schema.fields) {
        if (!field.attributes.transient) record[field.id] = read_value(field.in(object), *field.type, schemas);
    }
    return record;
}

AnyValue read_value(const void* object, const ValueType& type, const SchemaTable& schemas) {
    switch (type.kind) {
    case ValueKind::Bool:
    case ValueKind::Signed:
    case ValueKind::Unsigned:
    case ValueKind::Float: return read_number(object, type.kind, type.size);
    case ValueKind::Enum:
        return name_enumerator(read_number(object, type.element->kind, type.size), enumerators_of(type, schemas));
    case ValueKind::String: return *static_cast<const std::string*>(object);
    case ValueKind::EntityHandle: return *static_cast<const Entity*>(object);
    case ValueKind::SceneHandle: return *static_cast<const SceneId*>(object);
    case ValueKind::SoftReference: return *static_cast<const SoftRef*>(object);
    case ValueKind::AssetHandle: {
        AssetRef asset{.type = type.asset};
        std::memcpy(&asset.handle_bits, object, sizeof asset.handle_bits);
        return Handle<void>(asset.handle_bits) ? asset : AssetRef{};
    }
    case ValueKind::Struct: return read_fields(object, *schemas.find(type.key), schemas);
    default: break;
    }
    const auto [data, count] = type.elements(object);
    if (type.kind == ValueKind::Optional) return count == 0 ? AnyValue() : read_value(data, *type.element, schemas);
    AnyValue::List list;
    list.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        const void* const element = static_cast<const std::byte*>(data) + index * type.element->size;
        list.push_back(read_value(element, *type.element, schemas));
    }
    return list;
}

Result<> ValueWriter::write_fields(void* object, const Schema& schema, const FieldRecord& record) const {
    for (const SchemaField& field : schema.fields) {
        const AnyValue* const value = field.attributes.transient ? nullptr : record.find(field.id);
        if (!value) continue;
        const Result<> written = write_value(field.in(object), *field.type, *value);
        if (!written) return within_field(field.name, written.error());
    }
    return {};
}

Result<> ValueWriter::write_value(void* object, const ValueType& type, const AnyValue& value) const {
    switch (type.kind) {
    case ValueKind::Bool:
    case ValueKind::Signed:
    case ValueKind::Unsigned:
    case ValueKind::Float: return here(write_number(object, type.kind, type.size, value));
    case ValueKind::Enum: {
        const Result<AnyValue> integer = number_enumerator(value, type.element->kind, enumerators_of(type, schemas));
        return here(integer ? write_number(object, type.element->kind, type.size, *integer) : integer.error());
    }
    case ValueKind::String: return assign<std::string>(object, value, "a string");
    case ValueKind::EntityHandle: return assign<Entity>(object, value, "an entity");
    case ValueKind::SceneHandle: return assign<SceneId>(object, value, "a scene");
    case ValueKind::SoftReference: return assign<SoftRef>(object, value, "a soft reference");
    case ValueKind::AssetHandle: return write_asset(object, type, value, assets);
    case ValueKind::Struct:
        if (!value.get<FieldRecord>()) return expected("a struct", value);
        return write_fields(object, *schemas.find(type.key), *value.get<FieldRecord>());
    case ValueKind::Optional: {
        if (value.is_null()) return type.refill(object, 0), Result<>{};
        const ValueType::Elements held = type.elements(object);
        return write_value(held.count == 0 ? type.refill(object, 1) : const_cast<void*>(held.data), *type.element,
                           value);
    }
    default: return write_list(*this, object, type, value);
    }
}

void copy_value(void* object, const ValueType& type, const AnyValue& value, const SchemaTable& schemas) {
    const auto no_paths = [](const std::string& path, TypeKey) -> Result<std::uint64_t> { return Error{path}; };
    const Result<> written = ValueWriter{schemas, no_paths}.write_value(object, type, value);
    ORRERY_CHECK(written, "a value does not fit its field" + written.error().message);
}

bool holds_references(const ValueType& type, const SchemaTable& schemas) {
    if (type.element) return holds_references(*type.element, schemas);
    const Schema* const schema = type.kind == ValueKind::Struct ? schemas.find(type.key) : nullptr;
    if (!schema) return is_reference(type.kind);
    return std::ranges::any_of(schema->fields,
                               [&](const SchemaField& field) { return holds_references(*field.type, schemas); });
}

void each_reference(void* object, const ValueType& type, const SchemaTable& schemas,
                    FunctionRef<void(const ValueType&, void*)> visit) {
    if (is_reference(type.kind)) return visit(type, object);
    if (const Schema* const schema = type.kind == ValueKind::Struct ? schemas.find(type.key) : nullptr) {
        for (const SchemaField& field : schema->fields) each_reference(field.in(object), *field.type, schemas, visit);
    } else if (type.elements && holds_references(*type.element, schemas)) {
        const auto [data, count] = type.elements(object);
        auto* const first = static_cast<std::byte*>(const_cast<void*>(data));
        for (std::size_t index = 0; index < count; ++index) {
            each_reference(first + index * type.element->size, *type.element, schemas, visit);
        }
    }
}

} // namespace orrery::detail
