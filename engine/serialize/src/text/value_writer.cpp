#include "value_writer.h"

#include "forms.h"
#include "scalars.h"

#include <orrery/core/hash.h>

#include <algorithm>
#include <cstring>

namespace orrery::detail::text {
namespace {

using Input = std::span<const std::byte>;

[[noreturn]] void damaged(const std::string& cause) {
    throw Unwritable{"a value is damaged: " + cause};
}

Input take(Input& in, std::size_t size) {
    if (size > in.size()) damaged("it ends too early");
    return std::exchange(in, in.subspan(size)).first(size);
}

std::uint64_t take_bits(Input& in, std::size_t size) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, take(in, size).data(), size);
    return bits;
}

std::uint64_t take_number(Input& in, const Shape& shape) {
    const std::uint64_t bits = take_bits(in, shape.size);
    const std::uint32_t unused = shape.kind == ValueKind::Signed ? 64 - shape.size * 8 : 0;
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused);
}

bool take_flag(Input& in) {
    const std::uint64_t byte = take_bits(in, 1);
    if (byte > 1) damaged("a flag is neither 0 nor 1");
    return byte == 1;
}

std::string_view take_string(Input& in) {
    const Input bytes = take(in, take_bits(in, sizeof(std::uint32_t)));
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::uint64_t take_reference(Input& in, ValueKind kind) {
    return take_bits(in, kind == ValueKind::AssetHandle ? sizeof(std::uint32_t) : sizeof(std::uint64_t));
}

bool is_null(std::uint64_t bits, ValueKind kind) {
    return bits == (kind == ValueKind::EntityHandle || kind == ValueKind::SceneHandle ? Entity().bits() : 0);
}

/// It may have come through a binary file, and is parsed so that it cannot break the text around it.
std::string respace_untyped(std::string_view compact) {
    const Result<JsonTree> tree = parse_json(compact, max_json_depth({}));
    if (!tree) damaged("an untyped field is not JSON");
    return to_one_line(Json(*tree), true);
}

} // namespace

ValueWriter::ValueWriter(const SceneData& data, const std::filesystem::path& file, EntityNames entity_names)
    : types_(*data.types),
      assets_(data.assets),
      file_(file),
      entity_names_(entity_names),
      relative_paths_(data.assets.paths().size()) {}

void ValueWriter::write_row(JsonWriter& json, Input& in, const StoredType& type,
                            const std::vector<std::uint32_t>* only) {
    const std::size_t count = only ? only->size() : type.fields.size();
    json.open_object(count <= 1 ? JsonWriter::OneLine : JsonWriter::LineEach);
    std::map<std::string_view, std::string_view> untyped;
    for (const StoredField& field : type.fields) {
        const bool wanted = !only || std::ranges::binary_search(*only, field.id);
        if (field.is_untyped()) {
            const std::string_view compact = take_string(in);
            if (wanted && !compact.empty() && !in_defaults_) untyped.emplace(field.name, compact);
        } else if (wanted) {
            write(json.key(field.name), in, field.shape);
        } else if (!unpack(in, array_of_one(field.shape), types_, assets_)) {
            damaged("the field " + quote(field.name) + " cannot be read");
        }
    }
    for (const auto& [name, compact] : untyped) json.key(name).raw(respace_untyped(compact));
    json.close();
}

void ValueWriter::write(JsonWriter& json, Input& in, const Shape& shape) {
    switch (shape.kind) {
    case ValueKind::Bool: return json.boolean(take_flag(in));
    case ValueKind::Signed:
    case ValueKind::Unsigned:
    case ValueKind::Float: return json.raw(spell_number(take_number(in, shape), shape));
    case ValueKind::Enum: {
        const std::uint64_t bits = take_number(in, *shape.element);
        const std::vector<SchemaEnumerator>& listed = types_.at(shape.type).enumerators;
        const auto found = std::ranges::find(listed, static_cast<std::int64_t>(bits), &SchemaEnumerator::value);
        return found != listed.end() ? json.string(found->name) : json.raw(spell_number(bits, *shape.element));
    }
    case ValueKind::String: return json.string(take_string(in));
    case ValueKind::EntityHandle:
    case ValueKind::SceneHandle:
    case ValueKind::AssetHandle:
    case ValueKind::SoftReference: return write_reference(json, take_reference(in, shape.kind), shape.kind);
    case ValueKind::Array:
    case ValueKind::Quaternion:
    case ValueKind::Vector: return write_list(json, in, shape);
    case ValueKind::Optional: {
        if (!take_flag(in)) return json.raw("null");
        const ValueKind kind = shape.element->kind;
        if (!is_reference(kind)) return write(json, in, *shape.element);
        const std::uint64_t bits = take_reference(in, kind);
        return is_null(bits, kind) ? json.raw("[null]") : write_reference(json, bits, kind);
    }
    case ValueKind::Struct: {
        const StoredType& type = types_.at(shape.type);
        if (type.fields.empty() && take_bits(in, 1) != 0) damaged("an empty struct is not 0");
        return write_row(json, in, type);
    }
    }
}

void ValueWriter::write_list(JsonWriter& json, Input& in, const Shape& shape) {
    const std::size_t count = shape.kind == ValueKind::Vector ? take_bits(in, sizeof(std::uint32_t)) : shape.size;
    if (shape.element->kind <= ValueKind::Float) {
        json.open_rows(count);
    } else {
        json.open_list();
    }
    for (std::size_t index = 0; index < count; ++index) write(json, in, *shape.element);
    json.close();
}

void ValueWriter::write_reference(JsonWriter& json, std::uint64_t bits, ValueKind kind) {
    if (is_null(bits, kind) || (in_defaults_ && kind != ValueKind::SoftReference)) return json.raw("null");
    if (kind == ValueKind::EntityHandle) return json.string(entity_names_(Entity(bits)));
    if (kind == ValueKind::SceneHandle) return json.string('@' + spell_handle(Entity(bits)));
    if (kind == ValueKind::SoftReference) {
        const std::optional<PersistentId> id = PersistentId::from_bits(bits);
        if (!id) damaged("a soft reference holds no id");
        return json.string(to_string(*id));
    }
    if (bits > relative_paths_.size()) damaged("it names an asset that the file does not list");
    std::string& path = relative_paths_[bits - 1];
    if (path.empty()) path = relative_asset_path(assets_.paths()[bits - 1], file_);
    json.string(path);
}

void ValueWriter::write_schemas(JsonWriter& json) {
    std::map<std::string_view, const StoredType*> by_name;
    for (const auto& [id, type] : types_) {
        if (type.version != 0) by_name.emplace(type.name, &type);
    }
    in_defaults_ = true;
    json.open_object();
    for (const auto& [name, type] : by_name) write_schema(json.key(name), *type);
    json.close();
    in_defaults_ = false;
}

void ValueWriter::write_schema(JsonWriter& json, const StoredType& type) {
    json.open_object();
    if (type.id != hash_name(type.name)) json.key("id").string(spell_type_id(type.id));
    json.key("version").number(type.version);
    if (type.is_enum()) {
        const Shape& integer = *type.fields.front().shape.element;
        json.key("enum").string(to_string(integer, types_));
        std::vector<SchemaEnumerator> enumerators = type.enumerators;
        std::ranges::stable_sort(enumerators, {}, &SchemaEnumerator::value);
        json.key("values").open_object();
        for (const auto& [name, value] : enumerators) {
            json.key(name).raw(spell_number(static_cast<std::uint64_t>(value), integer));
        }
    } else {
        json.key("fields").open_object();
        for (const StoredField& field : type.fields) {
            if (field.is_untyped()) continue;
            json.key(field.name).open_object(JsonWriter::OneLine);
            json.key("id").number(field.id);
            json.key("type").string(to_string(field.shape, types_));
            write_default(json.key("default"), field);
            json.close();
        }
    }
    json.close();
    json.close();
}

void ValueWriter::write_default(JsonWriter& json, const StoredField& field) {
    const AnyValue value = field.default_value.is_null() ? zero_value(field.shape, types_) : field.default_value;
    Bytes bytes;
    AssetPaths unused;
    if (!pack(bytes, AnyValue::list({value}), array_of_one(field.shape), types_, unused)) {
        throw Unwritable{"the default of " + quote(field.name) + " does not fit its type"};
    }
    Input in = bytes;
    write(json, in, field.shape);
}

} // namespace orrery::detail::text
