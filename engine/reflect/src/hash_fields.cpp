#include <orrery/reflect/detail/hash_fields.h>

namespace orrery::detail {
namespace {

/// Whether a value is nothing but the bytes that should be hashed.
bool is_plain(const ValueType& type) {
    switch (type.kind) {
    case ValueKind::String:
    case ValueKind::AssetHandle:
    case ValueKind::Vector:
    case ValueKind::Optional:
    case ValueKind::Struct: return false;
    case ValueKind::Array: return is_plain(*type.element);
    default: return true;
    }
}

void hash_value(Hasher& hasher, const ValueType& type, const void* value, const SchemaTable& schemas,
                AssetIds asset_ids) {
    if (is_plain(type)) {
        hasher.add_bytes(value, type.size);
    } else if (type.kind == ValueKind::String) {
        hasher.add(*static_cast<const std::string*>(value));
    } else if (type.kind == ValueKind::AssetHandle) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, value, sizeof bits);
        hasher.add(asset_ids(bits));
    } else if (type.kind == ValueKind::Struct) {
        hash_fields(hasher, *schemas.find(type.key), value, schemas, asset_ids);
    } else {
        const auto [data, count] = type.elements(value);
        hasher.add(std::uint64_t{count});
        for (std::size_t index = 0; index < count; ++index) {
            const void* element = static_cast<const std::byte*>(data) + index * type.element->size;
            hash_value(hasher, *type.element, element, schemas, asset_ids);
        }
    }
}

} // namespace

void hash_fields(Hasher& hasher, const Schema& schema, const void* object, const SchemaTable& schemas,
                 AssetIds asset_ids) {
    for (const SchemaField& field : schema.fields) {
        if (!field.attributes.transient) hash_value(hasher, *field.type, field.in(object), schemas, asset_ids);
    }
}

} // namespace orrery::detail
