#include <orrery/serialize/detail/packing.h>

#include <orrery/reflect/detail/numbers.h>
#include <orrery/reflect/detail/objects.h>

#include <cstring>

namespace orrery::detail {
namespace {

Error expected(const std::string& kind, const AnyValue& value) {
    return at_this_place("expected " + kind + ", not " + value.describe());
}

struct Packer {
    void put(const void* bytes, std::size_t size) const {
        out.insert(out.end(), static_cast<const std::byte*>(bytes), static_cast<const std::byte*>(bytes) + size);
    }

    template <class T>
    Result<> put(T value) const {
        return put(&value, sizeof value), Result<>{};
    }

    Result<> put_count(std::size_t count) const {
        if (count > std::numeric_limits<std::uint32_t>::max()) return at_this_place("is longer than 2^32 - 1");
        return put(static_cast<std::uint32_t>(count));
    }

    template <class T>
    Result<> reference(const AnyValue& value, const char* kind) const {
        if (!value.is_null() && !value.get<T>()) return expected(kind, value);
        return put(value.is_null() ? T{} : *value.get<T>());
    }

    Result<> number(const AnyValue& value, const Shape& shape) const {
        std::uint64_t bytes = 0;
        const Result<> written = write_number(&bytes, shape.kind, shape.size, value);
        if (!written) return at_this_place(written.error().message);
        return put(&bytes, shape.size), Result<>{};
    }

    Result<> list(const AnyValue& value, const Shape& shape) const {
        const auto* const elements = value.get<AnyValue::List>();
        if (shape.kind == ValueKind::Vector) {
            if (!elements) return expected("a list", value);
            if (Result<> counted = put_count(elements->size()); !counted) return counted;
        } else if (!elements || elements->size() != shape.size) {
            return expected("a list of " + std::to_string(shape.size), value);
        }
        for (std::size_t index = 0; index < elements->size(); ++index) {
            const Result<> packed = any((*elements)[index], *shape.element);
            if (!packed) return within_element(index, packed.error());
        }
        return {};
    }

    Result<> fields(const AnyValue& value, const StoredType& type) const {
        if (!value.get<FieldRecord>()) return expected("a struct", value);
        for (const StoredField& field : type.fields) {
            const AnyValue* const given = value.get<FieldRecord>()->find(field.id);
            const Result<> packed = !given && field.default_value.is_null()
                                        ? any(zero_value(field.shape, types), field.shape)
                                        : any(given ? *given : field.default_value, field.shape);
            if (!packed) return within_field(field.name, packed.error());
        }
        return {};
    }

    Result<> any(const AnyValue& value, const Shape& shape) const {
        switch (shape.kind) {
        case ValueKind::Bool:
        case ValueKind::Signed:
        case ValueKind::Unsigned:
        case ValueKind::Float: return number(value, shape);
        case ValueKind::Enum: {
            const Result<AnyValue> integer =
                number_enumerator(value, shape.element->kind, types.at(shape.type).enumerators);
            return integer ? number(*integer, *shape.element) : at_this_place(integer.error().message);
        }
        case ValueKind::String: {
            const auto* const text = value.get<std::string>();
            Result<> counted = text ? put_count(text->size()) : expected("a string", value);
            if (counted) put(text->data(), text->size());
            return counted;
        }
        case ValueKind::EntityHandle: return reference<Entity>(value, "an entity");
        case ValueKind::SceneHandle: return reference<SceneId>(value, "a scene");
        case ValueKind::SoftReference: return reference<SoftRef>(value, "a soft reference");
        case ValueKind::AssetHandle:
            if (!value.is_null() && !value.get<AssetRef>()) return expected("an asset", value);
            return put(value.is_null() ? 0U : assets.number_of(value.get<AssetRef>()->path));
        case ValueKind::Optional:
            out.push_back(static_cast<std::byte>(!value.is_null()));
            return value.is_null() ? Result<>{} : any(value, *shape.element);
        case ValueKind::Struct:
            if (types.at(shape.type).fields.empty()) out.emplace_back();
            return fields(value, types.at(shape.type));
        default: return list(value, shape);
        }
    }

    Bytes& out;
    const TypeTable& types;
    AssetPaths& assets;
};

/// Goes on with zeros after a fault, which every loop then ends on.
struct Unpacker {
    AnyValue fail(const char* cause) {
        if (!fault) fault = cause;
        in = {};
        return {};
    }

    template <class T>
    T take(std::size_t size = sizeof(T)) {
        T value{};
        if (in.size() < size) return fail("it ends too early"), value;
        std::memcpy(&value, in.data(), size);
        in = in.subspan(size);
        return value;
    }

    bool flag() {
        const auto byte = take<std::uint8_t>();
        if (byte > 1) fail("a flag is neither 0 nor 1");
        return byte == 1;
    }

    /// Every element takes at least a byte.
    std::uint32_t count() {
        const auto found = take<std::uint32_t>();
        return found <= in.size() ? found : (fail("a list or string is longer than the data"), 0);
    }

    AnyValue number(const Shape& shape) {
        const auto bytes = take<std::uint64_t>(shape.size);
        return read_number(&bytes, shape.kind, shape.size);
    }

    AnyValue list(const Shape& element, std::uint32_t size) {
        AnyValue::List elements;
        elements.reserve(std::min(size, 64U));
        while (elements.size() < size && !fault) elements.push_back(any(element));
        return elements;
    }

    AnyValue fields(const StoredType& type) {
        FieldRecord record;
        for (const StoredField& field : type.fields) record[field.id] = any(field.shape);
        return record;
    }

    AnyValue any(const Shape& shape) {
        switch (shape.kind) {
        case ValueKind::Bool: return flag();
        case ValueKind::Signed:
        case ValueKind::Unsigned:
        case ValueKind::Float: return number(shape);
        case ValueKind::Enum: return name_enumerator(number(*shape.element), types.at(shape.type).enumerators);
        case ValueKind::String: {
            const std::uint32_t size = count();
            const auto* const first = reinterpret_cast<const char*>(std::exchange(in, in.subspan(size)).data());
            return std::string(first, first + size);
        }
        case ValueKind::EntityHandle: return Entity(take<std::uint64_t>());
        case ValueKind::SceneHandle: return SceneId(take<std::uint64_t>());
        case ValueKind::SoftReference: {
            const std::optional<PersistentId> id = PersistentId::from_bits(take<std::uint64_t>());
            return id ? AnyValue(SoftRef{*id}) : fail("a soft reference holds no id");
        }
        case ValueKind::AssetHandle: {
            const auto asset = take<std::uint32_t>();
            if (asset > assets.paths().size()) return fail("it names an asset that the file does not list");
            return asset == 0 ? AssetRef{} : AssetRef{.path = assets.paths()[asset - 1]};
        }
        case ValueKind::Optional: return flag() ? any(*shape.element) : AnyValue();
        case ValueKind::Vector: return list(*shape.element, count());
        case ValueKind::Struct:
            if (types.at(shape.type).fields.empty() && take<std::uint8_t>() != 0) fail("an empty struct is not 0");
            return fields(types.at(shape.type));
        default: return list(*shape.element, shape.size);
        }
    }

    std::span<const std::byte>& in;
    const TypeTable& types;
    const AssetPaths& assets;
    const char* fault = nullptr;
};

} // namespace

std::uint32_t AssetPaths::number_of(const std::string& path) {
    if (path.empty()) return 0;
    const auto [entry, added] = numbers_.try_emplace(path, static_cast<std::uint32_t>(paths_.size() + 1));
    if (added) paths_.push_back(path);
    return entry->second;
}

void AssetPaths::append(std::string path) {
    numbers_.try_emplace(path, static_cast<std::uint32_t>(paths_.size() + 1));
    paths_.push_back(std::move(path));
}

Result<> pack(Bytes& out, const AnyValue& value, const Shape& shape, const TypeTable& types, AssetPaths& assets) {
    const Packer packer{out, types, assets};
    return shape.kind == ValueKind::Struct ? packer.fields(value, types.at(shape.type)) : packer.any(value, shape);
}

Result<AnyValue> unpack(std::span<const std::byte>& in, const Shape& shape, const TypeTable& types,
                        const AssetPaths& assets) {
    Unpacker unpacker{in, types, assets};
    AnyValue value = shape.kind == ValueKind::Struct ? unpacker.fields(types.at(shape.type)) : unpacker.any(shape);
    if (unpacker.fault) return Error{std::string(": the value is damaged: ") + unpacker.fault};
    return value;
}

} // namespace orrery::detail
