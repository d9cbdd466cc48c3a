#include "glossary.h"

#include "forms.h"

#include <algorithm>

namespace orrery::detail::binary {
namespace {

Result<Glossary::Type> spell(const StoredType& type, const TypeTable& types, AssetPaths& assets) {
    Glossary::Type spelt{type.id, type.version, type.name, {}, type.enumerators};
    if (type.is_enum()) spelt.integer = to_string(*type.fields.front().shape.element, types);
    for (const StoredField& field : std::span(type.fields).subspan(type.is_enum() ? 1 : 0)) {
        spelt.fields.push_back({field.id, field.name, to_string(field.shape, types), !field.default_value.is_null()});
        if (field.default_value.is_null()) continue;
        const Result<> packed =
            pack(spelt.fields.back().default_value, field.default_value, field.shape, types, assets);
        if (!packed) return Error{"the default of " + type.name + '.' + field.name + packed.error().message};
    }
    return spelt;
}

/// An enumerator is stored in 64 bits, whatever the integer of its enum.
bool fits(std::int64_t value, const Shape& integer) {
    const std::uint32_t bits = integer.size * 8;
    if (bits == 64) return true;
    const std::int64_t lowest = integer.kind == ValueKind::Signed ? -(std::int64_t{1} << (bits - 1)) : 0;
    return value >= lowest && value < lowest + (std::int64_t{1} << bits);
}

/// Adds the type as far as shapes need it to name it.
Result<> declare(const Glossary::Type& spelt, const SceneLimits& limits, TypeTable& types) {
    const auto refuse = [&](const char* cause) { return Error{"the type \"" + spelt.name + "\" " + cause}; };
    if (!types.empty() && spelt.id <= types.rbegin()->first) return refuse("is out of order");
    StoredType& type = types[spelt.id] = {spelt.id, spelt.name, spelt.version, {}, spelt.enumerators};
    if (spelt.integer.empty()) return type.enumerators.empty() ? Result<>{} : refuse("is no enum, but has enumerators");
    const Result<Shape> integer = parse_shape(spelt.integer, {}, limits);
    if (!integer || (integer->kind != ValueKind::Signed && integer->kind != ValueKind::Unsigned)) {
        return refuse("is an enum of something that is no integer");
    }
    // The text form could hold neither of these.
    if (!std::ranges::all_of(type.enumerators, [&](const auto& listed) { return fits(listed.value, *integer); }))
        return refuse("has an enumerator that its integer cannot hold");
    if (!std::ranges::all_of(spelt.fields, [](const auto& field) { return StoredField{field.id}.is_untyped(); }))
        return refuse("is an enum, but has fields");
    type.fields.push_back(enum_field(type.id, *integer));
    return {};
}

Result<> add_fields(const Glossary::Type& spelt, const SceneLimits& limits, TypeTable& types) {
    for (const Glossary::Field& field : spelt.fields) {
        const Result<Shape> shape = parse_shape(field.shape, types, limits);
        if (!shape) return Error{spelt.name + '.' + field.name + ": " + shape.error().message};
        types.at(spelt.id).fields.push_back({field.id, field.name, *shape});
    }
    return {};
}

Result<> add_defaults(const Glossary::Type& spelt, const AssetPaths& assets, TypeTable& types) {
    auto stored = types.at(spelt.id).fields.begin() + (spelt.integer.empty() ? 0 : 1);
    for (const Glossary::Field& field : spelt.fields) {
        std::span<const std::byte> bytes = field.default_value;
        Result<AnyValue> value = field.has_default ? unpack(bytes, stored->shape, types, assets) : AnyValue();
        if (value && !bytes.empty()) value = Error{": bytes are left over"};
        if (!value) return Error{"the default of " + spelt.name + '.' + field.name + value.error().message};
        (stored++)->default_value = *std::move(value);
    }
    return {};
}

Result<TypeTable> read_types(const Glossary& glossary, const AssetPaths& assets, const SceneLimits& limits) {
    TypeTable types;
    for (const Glossary::Type& type : glossary.types) {
        if (const Result<> added = declare(type, limits, types); !added) return added.error();
    }
    for (const Glossary::Type& type : glossary.types) {
        if (const Result<> added = add_fields(type, limits, types); !added) return added.error();
    }
    if (const Result<> checked = check_types(types, limits); !checked) return checked.error();
    for (const Glossary::Type& type : glossary.types) {
        if (const Result<> added = add_defaults(type, assets, types); !added) return added.error();
    }
    return types;
}

} // namespace

Result<Glossary> make_glossary(const SceneData& data, const std::filesystem::path& file) {
    Glossary glossary;
    AssetPaths assets = data.assets; // A default may name one that no column does.
    for (const auto& [id, type] : *data.types) {
        Result<Glossary::Type> spelt = spell(type, *data.types, assets);
        if (!spelt) return spelt.error();
        glossary.types.push_back(*std::move(spelt));
    }
    for (const std::string& path : assets.paths()) glossary.assets.push_back(relative_asset_path(path, file));
    if (!data.state) return glossary;

    for (const auto& [path, name] : data.state->asset_names) {
        glossary.asset_names.emplace_back(relative_asset_path(path, file), name);
    }
    // The order of the absolute paths depends on where the project lies.
    std::ranges::sort(glossary.asset_names);
    return glossary;
}

Result<> apply_glossary(const Glossary& glossary, const std::filesystem::path& file, const SceneLimits& limits,
                        SceneData& data) {
    for (const std::string& path : glossary.assets) {
        if (path.empty()) return Error{"the path of an asset is empty"};
        data.assets.append(absolute_asset_path(path, file));
    }
    for (const auto& [path, name] : glossary.asset_names) {
        data.state->asset_names.try_emplace(absolute_asset_path(path, file), name);
    }
    Result<TypeTable> types = read_types(glossary, data.assets, limits);
    if (!types) return types.error();
    data.types = std::make_shared<const TypeTable>(*std::move(types));
    return {};
}

} // namespace orrery::detail::binary
