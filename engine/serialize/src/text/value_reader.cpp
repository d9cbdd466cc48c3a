#include "value_reader.h"

#include "forms.h"
#include "json_writer.h"
#include "scalars.h"

#include <orrery/core/detail/nearest_name.h>
#include <orrery/reflect/detail/numbers.h>
#include <orrery/reflect/detail/validate.h>

#include <algorithm>
#include <cmath>

namespace orrery::detail::text {
namespace {

constexpr std::size_t max_default_bytes = std::size_t{16} << 20;

void put(Bytes& out, std::uint64_t bits, std::size_t size) {
    const auto* const first = reinterpret_cast<const std::byte*>(&bits);
    out.insert(out.end(), first, first + size);
}

void put_string(Bytes& out, std::string_view text) {
    put(out, text.size(), sizeof(std::uint32_t));
    const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
    out.insert(out.end(), bytes.begin(), bytes.end());
}

void spend(std::size_t& allowance, std::size_t bytes, Json where) {
    if (bytes > allowance) where.fail("the defaults that fill in what is left out take too much memory");
    allowance -= bytes;
}

} // namespace

ValueReader::ValueReader(FileTypes& types, FileEntities& entities, SceneData& data, const std::filesystem::path& file,
                         const SceneLimits& limits, Report& report)
    : types_(types), entities_(entities), data_(data), file_(file), report_(report), allowance_(max_default_bytes) {
    for (const auto& entry : *types.table()) settle_defaults(types[entry.first]);
    in_defaults_ = false;
    allowance_ = limits.binary_bytes;
}

void ValueReader::settle_defaults(FileType& type) {
    if (!type.packed_defaults.empty()) return;
    for (StoredField& field : type.stored->fields) {
        for (const Shape* inner = &field.shape; inner; inner = inner->element.get()) {
            if (inner->kind == ValueKind::Struct) settle_defaults(types_[inner->type]);
        }
        // Packing spends on the parts that it fills in, which are also in the whole.
        const std::size_t allowance = allowance_;
        std::span<const std::byte> bytes = type.packed_defaults.emplace_back(pack_default(type, field));
        allowance_ = allowance;
        spend(allowance_, bytes.size(), type.origin);
        if (type.stored->is_enum()) continue;
        field.default_value =
            unpack(bytes, array_of_one(field.shape), *types_.table(), {})->as<AnyValue::List>().front();
    }
}

Bytes ValueReader::pack_default(const FileType& type, const StoredField& field) {
    Bytes bytes;
    if (const auto written = type.written_defaults.find(field.id); written != type.written_defaults.end()) {
        read(bytes, written->second, field.shape, nullptr);
        return bytes;
    }
    // An array repeats the defaults of its struct, so a short file could ask for terabytes. That is paid for first.
    std::size_t copies = 1;
    const Shape* element = &field.shape;
    for (; element->kind == ValueKind::Array; element = element->element.get()) copies *= element->size;
    if (element->kind == ValueKind::Struct) {
        for (const Bytes& part : types_[element->type].packed_defaults)
            spend(allowance_, copies * part.size(), type.origin);
    }
    const TypeTable& table = *types_.table();
    const AnyValue value = field.default_value.is_null() ? zero_value(field.shape, table) : field.default_value;
    if (!pack(bytes, AnyValue::list({value}), array_of_one(field.shape), table, data_.assets)) {
        type.origin.fail("the program's default for " + quote(field.name) + " does not fit the file's " +
                         to_string(field.shape, table) + "; bring that entry of \"schemas\" up to date");
    }
    return bytes;
}

void ValueReader::read_row(Bytes& out, Json row, const FileType& type) {
    const std::vector<StoredField>& fields = type.stored->fields;
    std::vector<std::optional<Json>> given(fields.size());
    for (const Json member : row.members()) {
        const auto id = type.field_ids.find(member.key());
        const StoredField* const field = id == type.field_ids.end() ? nullptr : type.stored->field(id->second);
        if (!field || (in_defaults_ && field->is_untyped())) member.fail("there is no such field");
        if (const std::optional<Json> other = std::exchange(given[field - fields.data()], member)) {
            member.fail("this is the same field as " + quote(other->key()) + "; remove one");
        }
    }
    for (std::size_t index = 0; index < fields.size(); ++index) {
        if (!given[index]) {
            const Bytes& bytes = type.packed_defaults[index];
            spend(allowance_, bytes.size(), row);
            out.insert(out.end(), bytes.begin(), bytes.end());
        } else if (fields[index].is_untyped()) {
            put_string(out, to_one_line(*given[index], false));
        } else {
            read(out, *given[index], fields[index].shape, range_of(type, fields[index]));
            if (fields[index].shape.kind == ValueKind::Quaternion && type.stored->name == "orrery.Transform")
                check_rotation(*given[index], *fields[index].shape.element);
        }
    }
}

void ValueReader::read(Bytes& out, Json json, const Shape& shape, const FieldAttributes* range) {
    switch (shape.kind) {
    case ValueKind::Bool: return put(out, json.boolean() ? 1 : 0, 1);
    case ValueKind::Signed:
    case ValueKind::Unsigned:
    case ValueKind::Float: {
        const std::uint64_t bits = read_number_bits(json, shape);
        if (range) check_range(json, bits, shape, *range);
        return put(out, bits, shape.size);
    }
    case ValueKind::Enum: return put(out, read_enum(json, shape), shape.element->size);
    case ValueKind::String: return put_string(out, read_string(json));
    case ValueKind::EntityHandle:
    case ValueKind::SceneHandle:
    case ValueKind::AssetHandle:
    case ValueKind::SoftReference: return read_reference(out, json, shape.kind);
    case ValueKind::Array:
    case ValueKind::Quaternion:
    case ValueKind::Vector: return read_list(out, json, shape, range);
    case ValueKind::Optional: {
        put(out, json.null() ? 0 : 1, 1);
        if (json.null()) return;
        const bool wrapped =
            is_reference(shape.element->kind) && json.kind() == JsonKind::List && json.children().count == 1;
        return read(out, wrapped ? json.children().first : json, *shape.element, range);
    }
    case ValueKind::Struct: {
        const FileType& type = types_[shape.type];
        if (type.stored->fields.empty()) put(out, 0, 1);
        return read_row(out, json, type);
    }
    }
}

void ValueReader::read_list(Bytes& out, Json json, const Shape& shape, const FieldAttributes* range) {
    if (shape.kind == ValueKind::Vector) {
        put(out, json.elements().count, sizeof(std::uint32_t));
    } else if (json.kind() != JsonKind::List || json.children().count != shape.size) {
        json.expected(shape.kind == ValueKind::Quaternion ? "a quaternion as [x, y, z, w]"
                                                          : "a list of " + std::to_string(shape.size));
    }
    for (const Json element : json.children()) read(out, element, *shape.element, range);
}

std::uint64_t ValueReader::read_enum(Json json, const Shape& shape) {
    if (json.kind() == JsonKind::Number) return read_number_bits(json, *shape.element);
    if (json.kind() != JsonKind::String) json.expected("the name of an enumerator");
    const FileType& type = types_[shape.type];
    const std::vector<SchemaEnumerator>& listed = type.stored->enumerators;
    const auto found = std::ranges::find(listed, json.text(), &SchemaEnumerator::name);
    if (found != listed.end()) return static_cast<std::uint64_t>(found->value);

    std::vector<std::string_view> known;
    for (const auto* const enumerators : {&listed, type.program ? &type.program->enumerators : &listed}) {
        for (const SchemaEnumerator& enumerator : *enumerators) known.emplace_back(enumerator.name);
    }
    json.fail(type.stored->name + " has no enumerator " + quote(json.text()) + suggest_name(json.text(), known));
}

void ValueReader::read_reference(Bytes& out, Json json, ValueKind kind) {
    if (kind == ValueKind::SoftReference) {
        return put(out, json.null() ? 0 : id_of_path(read_path(json)).bits(), sizeof(SoftRef));
    }
    if (in_defaults_ && !json.null()) json.expected("null, which is the only default that a handle can have");
    if (kind == ValueKind::AssetHandle) return put(out, json.null() ? 0 : read_asset(json), sizeof(std::uint32_t));
    Entity handle;
    if (!json.null()) handle = kind == ValueKind::EntityHandle ? entities_.resolve(json) : read_handle(json, "@");
    put(out, handle.bits(), sizeof handle);
}

std::uint32_t ValueReader::read_asset(Json json) {
    const auto [entry, added] = asset_numbers_.try_emplace(read_string(json));
    if (added) entry->second = data_.assets.number_of(absolute_asset_path(entry->first, file_));
    return entry->second;
}

/// Null where there is none to hold the field to. A save holds what the program made, and a migration may change units.
const FieldAttributes* ValueReader::range_of(const FileType& type, const StoredField& field) const {
    if (data_.state || in_defaults_ || !type.program || type.program->version != type.stored->version) return nullptr;
    const SchemaField* const own = type.program->field(field.id);
    const bool bounded = own && (std::isfinite(own->attributes.min) || std::isfinite(own->attributes.max));
    return bounded ? &own->attributes : nullptr;
}

void ValueReader::check_range(Json json, std::uint64_t bits, const Shape& shape, const FieldAttributes& range) {
    if (is_in_range(read_number(&bits, shape.kind, shape.size).number(), shape.kind, shape.size, range)) return;
    report_.warn(json, [&] {
        return spell_number(bits, shape) + " is outside the range from " + AnyValue(range.min).describe() + " to " +
               AnyValue(range.max).describe();
    });
}

/// Propagation does not normalise, so degrees or a bare axis would scale and shear the entity without a word.
void ValueReader::check_rotation(Json json, const Shape& element) {
    constexpr double tolerance = 0.03; // Models keep rotations that are rounded, up to 2% off.
    if (data_.state || in_defaults_) return;
    double squares = 0;
    for (const Json part : json.children()) {
        const std::uint64_t bits = read_number_bits(part, element);
        squares += std::pow(read_number(&bits, element.kind, element.size).number(), 2);
    }
    if (std::abs(std::sqrt(squares) - 1) <= tolerance) return;
    report_.warn(
        json, [] { return std::string("a rotation is a quaternion of length 1, as [x, y, z, w], and this is not"); });
}

} // namespace orrery::detail::text
