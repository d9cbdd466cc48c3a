#include "codec.h"

#include "upgrade.h"

#include <algorithm>
#include <cstring>

namespace orrery::detail {
namespace {

void copy_strided(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                  std::size_t size, std::size_t count) {
    const auto copy = [&](auto width) {
        for (std::size_t row = 0; row < count; ++row)
            std::memcpy(to + row * to_stride, from + row * from_stride, width);
    };
    if (size == to_stride && size == from_stride)
        return count == 0 ? void() : void(std::memcpy(to, from, size * count));
    switch (size) { // A constant width makes each copy a move or two.
    case 1: return copy(std::integral_constant<std::size_t, 1>{});
    case 4: return copy(std::integral_constant<std::size_t, 4>{});
    case 8: return copy(std::integral_constant<std::size_t, 8>{});
    case 12: return copy(std::integral_constant<std::size_t, 12>{});
    case 16: return copy(std::integral_constant<std::size_t, 16>{});
    default: return copy(size);
    }
}

void put(Bytes& out, const void* bytes, std::size_t size) {
    out.insert(out.end(), static_cast<const std::byte*>(bytes), static_cast<const std::byte*>(bytes) + size);
}

template <class T>
void put(Bytes& out, T value) {
    put(out, &value, sizeof value);
}

template <class T>
T load(const std::byte* bytes) {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    return value;
}

bool take_bytes(std::span<const std::byte>& in, void* to, std::size_t size) {
    if (in.size() < size) return false;
    std::copy_n(std::exchange(in, in.subspan(size)).data(), size, static_cast<std::byte*>(to));
    return true;
}

} // namespace

struct Codec::Compiler {
    bool add_fields(Codec& codec, const StoredType& type, const Schema& schema, std::size_t offset) const {
        if (type.id != schema.id || Upgrader::migrates(type, schema)) return false;
        return std::ranges::all_of(type.fields, [&](const StoredField& stored) {
            const SchemaField* const field = schema.field(stored.id);
            return field && !field->attributes.transient &&
                   add(codec, stored.shape, *field->type, offset + field->offset);
        });
    }

    bool add(Codec& codec, const Shape& shape, const ValueType& type, std::size_t offset) const {
        using Kind = Step::Kind;
        const auto step = [&](Kind kind, std::shared_ptr<const Codec> element = {}) {
            Step* const last = codec.steps_.empty() ? nullptr : &codec.steps_.back();
            if (kind == Kind::Copy && last && last->kind == kind && last->offset + last->size == offset) {
                last->size += type.size;
            } else {
                codec.steps_.push_back({kind, offset, type.size, &type, std::move(element)});
            }
            return true;
        };
        if (type.kind == ValueKind::Enum) return same_enum(shape, type) && step(Kind::Copy);
        if (shape.kind != type.kind) return false;
        switch (type.kind) {
        case ValueKind::Bool: return step(Kind::Flag);
        case ValueKind::String: return step(Kind::String);
        case ValueKind::EntityHandle: return step(remaps ? Kind::EntityHandle : Kind::Copy);
        case ValueKind::SceneHandle: return step(remaps ? Kind::SceneHandle : Kind::Copy);
        case ValueKind::AssetHandle: return step(Kind::Asset);
        case ValueKind::SoftReference: return step(Kind::SoftReference);
        case ValueKind::Struct:
            if (types.at(shape.type).fields.empty()) step(Kind::Filler);
            return add_fields(codec, types.at(shape.type), *schemas.find(type.key), offset);
        case ValueKind::Array:
        case ValueKind::Quaternion:
            for (std::size_t index = 0; index < type.count; ++index) {
                if (!add(codec, *shape.element, *type.element, offset + index * type.element->size)) return false;
            }
            return shape.size == type.count;
        case ValueKind::Vector:
        case ValueKind::Optional: {
            const auto element = std::make_shared<Codec>();
            element->stride_ = type.element->size;
            return add(*element, *shape.element, *type.element, 0) && step(Kind::List, element);
        }
        default: return shape.size == type.size && step(Kind::Copy);
        }
    }

    /// Whether each stored number means the same as before.
    bool same_enum(const Shape& shape, const ValueType& type) const {
        const Shape& integer = shape.kind == ValueKind::Enum ? *shape.element : shape;
        if (integer.kind != type.element->kind || integer.size != type.size) return false;
        if (shape.kind != ValueKind::Enum) return true;
        const Schema* const schema = schemas.find(type.key);
        return schema && schema->id == shape.type &&
               std::ranges::all_of(types.at(shape.type).enumerators, [&](const SchemaEnumerator& stored) {
                   return std::ranges::count(schema->enumerators, stored) > 0;
               });
    }

    const TypeTable& types;
    const SchemaTable& schemas;
    bool remaps;
};

std::optional<Codec> Codec::compile(const StoredType& type, const TypeTable& types, const Schema& schema,
                                    const SchemaTable& schemas, bool remaps) {
    Codec codec;
    codec.stride_ = schema.type->size;
    if (!Compiler{types, schemas, remaps}.add_fields(codec, type, schema, 0)) return std::nullopt;
    return codec;
}

std::optional<std::size_t> Codec::fixed_size() const {
    std::size_t size = 0;
    for (const Step& step : steps_) {
        if (step.kind > Step::Kind::SoftReference) return std::nullopt;
        size += step.size;
    }
    return size;
}

void Codec::encode(const void* objects, std::size_t count, Bytes& out, const Outgoing& outgoing) const {
    const auto* const first = static_cast<const std::byte*>(objects);
    if (count == 0) return;
    if (const std::optional<std::size_t> row_size = fixed_size()) {
        std::size_t at = out.size();
        out.resize(at + *row_size * count);
        for (const Step& step : steps_) {
            copy_strided(out.data() + std::exchange(at, at + step.size), *row_size, first + step.offset, stride_,
                         step.size, count);
        }
        return;
    }
    for (std::size_t row = 0; row < count; ++row) {
        for (const Step& step : steps_) put_step(step, first + row * stride_ + step.offset, out, outgoing);
    }
}

void Codec::put_step(const Step& step, const std::byte* value, Bytes& out, const Outgoing& outgoing) {
    const auto put_count = [&](std::size_t count) {
        if (count > std::numeric_limits<std::uint32_t>::max()) throw std::bad_alloc();
        put(out, static_cast<std::uint32_t>(count));
    };
    switch (step.kind) {
    case Step::Kind::EntityHandle: return put(out, outgoing.entity(load<Entity>(value)));
    case Step::Kind::SceneHandle: return put(out, SceneId{});
    case Step::Kind::Asset: return put(out, outgoing.asset(load<std::uint64_t>(value)));
    case Step::Kind::Filler: return put(out, std::byte{});
    case Step::Kind::String: {
        const auto& text = *reinterpret_cast<const std::string*>(value);
        put_count(text.size());
        return put(out, text.data(), text.size());
    }
    case Step::Kind::List: {
        const auto [data, count] = step.type->elements(value);
        step.type->kind == ValueKind::Vector ? put_count(count) : put(out, count != 0);
        return step.element->encode(data, count, out, outgoing);
    }
    default: return put(out, value, step.size);
    }
}

bool Codec::decode(std::span<const std::byte> in, void* objects, std::size_t count, IncomingAssets assets) const {
    return take(in, static_cast<std::byte*>(objects), count, assets) && in.empty();
}

bool Codec::take(std::span<const std::byte>& in, std::byte* objects, std::size_t count, IncomingAssets assets) const {
    if (count == 0) return true;
    if (const std::optional<std::size_t> row_size = fixed_size()) return take_fixed(in, objects, count, *row_size);
    for (std::size_t row = 0; row < count; ++row) {
        for (const Step& step : steps_) {
            if (!take_step(step, in, objects + row * stride_ + step.offset, assets)) return false;
        }
    }
    return true;
}

bool Codec::take_fixed(std::span<const std::byte>& in, std::byte* objects, std::size_t count,
                       std::size_t row_size) const {
    if (in.size() < row_size * count) return false;
    const std::byte* next = std::exchange(in, in.subspan(row_size * count)).data();
    for (const Step& step : steps_) {
        for (std::size_t row = 0; step.kind != Step::Kind::Copy && row < count; ++row) {
            const std::byte* const value = next + row * row_size;
            if (step.kind == Step::Kind::Flag ? *value > std::byte{1}
                                              : !PersistentId::from_bits(load<std::uint64_t>(value)))
                return false;
        }
        copy_strided(objects + step.offset, stride_, std::exchange(next, next + step.size), row_size, step.size, count);
    }
    return true;
}

bool Codec::take_step(const Step& step, std::span<const std::byte>& in, std::byte* value, IncomingAssets assets) {
    std::uint32_t number = 0;
    switch (step.kind) {
    case Step::Kind::Filler: return take_bytes(in, &number, 1) && number <= 1;
    case Step::Kind::Flag: return !in.empty() && in.front() <= std::byte{1} && take_bytes(in, value, 1);
    case Step::Kind::SoftReference:
        return take_bytes(in, value, step.size) && PersistentId::from_bits(load<std::uint64_t>(value));
    case Step::Kind::Asset: {
        const std::optional<std::uint64_t> bits =
            take_bytes(in, &number, sizeof number) ? assets(number, step.type->asset) : std::nullopt;
        if (bits) std::memcpy(value, &*bits, sizeof *bits);
        return bits.has_value();
    }
    case Step::Kind::String: {
        if (!take_bytes(in, &number, sizeof number) || number > in.size()) return false;
        auto& text = *reinterpret_cast<std::string*>(value);
        text.resize(number);
        return take_bytes(in, text.data(), number);
    }
    case Step::Kind::List: {
        const bool vector = step.type->kind == ValueKind::Vector;
        if (!take_bytes(in, &number, vector ? sizeof number : 1) || (!vector && number > 1)) return false;
        if (number > in.size() / step.element->fixed_size().value_or(1)) return false;
        return step.element->take(in, static_cast<std::byte*>(step.type->refill(value, number)), number, assets);
    }
    default: return take_bytes(in, value, step.size);
    }
}

} // namespace orrery::detail
