#include <orrery/serialize/detail/stored_type.h>

#include <orrery/reflect/detail/objects.h>

#include <algorithm>
#include <set>

namespace orrery::detail {
namespace {

/// Of one value, with every vector and optional holding one element.
constexpr std::uint64_t max_leaves = 1 << 20;

Shape shape_of(TypeTable& types, const ValueType& type, const SchemaTable& schemas) {
    Shape shape{type.kind};
    if (type.element) shape.element = std::make_shared<const Shape>(shape_of(types, *type.element, schemas));
    if (type.kind == ValueKind::Struct || type.kind == ValueKind::Enum) {
        const Schema* const schema = schemas.find(type.key);
        if (!schema) return *shape.element;
        shape.type = add_stored_type(types, *schema, schemas).id;
    } else {
        shape.size = static_cast<std::uint32_t>(type.kind <= ValueKind::Float ? type.size : type.count);
    }
    return shape;
}

/// A handle in a default would mean nothing in a file.
void clear_handles(AnyValue& value) {
    if (value.get<Entity>()) value = Entity{};
    if (value.get<SceneId>()) value = SceneId{};
    if (value.get<AssetRef>()) value = AssetRef{};
    if (auto* const list = value.get<AnyValue::List>()) std::ranges::for_each(*list, clear_handles);
    if (auto* const record = value.get<FieldRecord>()) {
        for (const FieldRecord::Entry& entry : record->entries()) clear_handles((*record)[entry.id]);
    }
}

bool is_name(std::string_view name, std::string_view forbidden) {
    return !name.empty() && std::ranges::all_of(name, [&](unsigned char letter) {
        return letter > ' ' && forbidden.find(static_cast<char>(letter)) == std::string_view::npos;
    });
}

Result<> check_members(const StoredType& type, const SceneLimits& limits) {
    if (std::max(type.fields.size(), type.enumerators.size()) > limits.fields) {
        return Error{"has more than " + std::to_string(limits.fields) + " fields or enumerators"};
    }
    std::set<std::string_view> names;
    std::uint32_t previous = 0;
    for (const StoredField& field : type.fields) {
        if (field.id <= std::exchange(previous, field.id)) {
            return Error{"gives the field \"" + field.name + "\" the id " + std::to_string(field.id) +
                         ", which is 0 or taken"};
        }
        if (field.is_untyped() ? field.shape.kind != ValueKind::String
                               : type.version == 0 || !is_name(field.name, "[].")) {
            return Error{"cannot have the field \"" + field.name + '"'};
        }
        if (!names.insert(field.name).second) return Error{"has two fields named \"" + field.name + '"'};
    }
    names.clear();
    for (const SchemaEnumerator& enumerator : type.enumerators) {
        if (is_name(enumerator.name, "[].") && names.insert(enumerator.name).second) continue;
        return Error{"has an enumerator \"" + enumerator.name + "\", whose name is taken or not allowed"};
    }
    return {};
}

/// Measures each type once, however many others hold it.
class Measurer {
public:
    struct Extent {
        std::uint32_t depth = 0;
        std::uint64_t leaves = 1;
    };

    Measurer(const TypeTable& types, const SceneLimits& limits) : types_(types), limits_(limits) {}

    Result<Extent> measure(const Shape& shape, std::uint32_t depth) {
        if (depth > limits_.nesting) return too_deep();
        if (shape.kind == ValueKind::Struct || shape.kind == ValueKind::Enum) {
            const auto found = types_.find(shape.type);
            if (found == types_.end()) return Error{"holds a type that the file does not describe"};
            if (shape.kind == ValueKind::Struct) return measure(found->second, depth);
        }
        if (!shape.element || shape.kind == ValueKind::Enum) return Extent{};
        Result<Extent> inner = measure(*shape.element, depth + 1);
        return inner ? checked({inner->depth + 1, inner->leaves * std::max(shape.size, 1U)}) : inner;
    }

private:
    Result<Extent> measure(const StoredType& type, std::uint32_t depth) {
        if (const auto known = known_.find(type.id); known != known_.end()) return known->second;
        Extent extent;
        for (const StoredField& field : type.fields) {
            Result<Extent> inner = measure(field.shape, depth + 1);
            if (!inner) return inner;
            extent = {std::max(extent.depth, inner->depth + 1), extent.leaves + inner->leaves};
        }
        return checked(known_[type.id] = extent);
    }

    Result<Extent> checked(Extent extent) const {
        if (extent.depth > limits_.nesting) return too_deep();
        if (extent.leaves > max_leaves) return Error{"has more than " + std::to_string(max_leaves) + " values"};
        return extent;
    }

    Error too_deep() const { return {"holds itself, or nests more than " + std::to_string(limits_.nesting) + " deep"}; }

    const TypeTable& types_;
    const SceneLimits& limits_;
    std::map<std::uint64_t, Extent> known_;
};

} // namespace

StoredField StoredField::untyped(std::string name) {
    const auto id = static_cast<std::uint32_t>(hash_name(name)) | (SchemaField::max_id + 1);
    return {id, std::move(name), {ValueKind::String}, ""};
}

const StoredField* StoredType::field(std::uint32_t field_id) const {
    const auto found = std::ranges::lower_bound(fields, field_id, {}, &StoredField::id);
    return found != fields.end() && found->id == field_id ? &*found : nullptr;
}

const StoredField* StoredType::field(std::string_view field_name) const {
    const auto found = std::ranges::find(fields, field_name, &StoredField::name);
    return found == fields.end() ? nullptr : &*found;
}

void StoredType::add_field(StoredField added) {
    const auto after = std::ranges::upper_bound(fields, added.id, {}, &StoredField::id);
    fields.insert(after, std::move(added));
}

const StoredType& add_stored_type(TypeTable& types, const Schema& schema, const SchemaTable& schemas) {
    const auto [place, added] = types.try_emplace(schema.id);
    StoredType& type = place->second;
    if (!added) return type;
    type = {schema.id, schema.name, schema.version, {}, schema.enumerators};
    if (schema.type->kind == ValueKind::Enum) {
        type.fields.push_back(enum_field(schema.id, shape_of(types, *schema.type->element, schemas)));
        return type;
    }
    for (const SchemaField& field : schema.fields) {
        if (!field.attributes.transient) type.fields.push_back(make_stored_field(types, schema, field, schemas));
    }
    return type;
}

StoredField make_stored_field(TypeTable& types, const Schema& schema, const SchemaField& field,
                              const SchemaTable& schemas) {
    AnyValue default_value = read_value(field.in(schema.defaults.get()), *field.type, schemas);
    clear_handles(default_value);
    return {field.id, field.name, shape_of(types, *field.type, schemas), std::move(default_value)};
}

StoredField enum_field(std::uint64_t type, const Shape& integer) {
    return {1, "value", {ValueKind::Enum, 0, type, std::make_shared<const Shape>(integer)}, 0};
}

AnyValue zero_value(const Shape& shape, const TypeTable& types) {
    switch (shape.kind) {
    case ValueKind::Bool: return false;
    case ValueKind::Signed:
    case ValueKind::Unsigned:
    case ValueKind::Enum: return 0;
    case ValueKind::Float: return 0.0;
    case ValueKind::String: return "";
    case ValueKind::EntityHandle: return Entity{};
    case ValueKind::SceneHandle: return SceneId{};
    case ValueKind::AssetHandle: return AssetRef{};
    case ValueKind::SoftReference: return SoftRef{};
    case ValueKind::Quaternion: return AnyValue::list({0.0, 0.0, 0.0, 1.0});
    case ValueKind::Array: return AnyValue::List(shape.size, zero_value(*shape.element, types));
    case ValueKind::Vector: return AnyValue::List{};
    case ValueKind::Optional: return {};
    case ValueKind::Struct: break;
    }
    FieldRecord record;
    for (const StoredField& field : types.at(shape.type).fields) {
        record[field.id] = field.default_value.is_null() ? zero_value(field.shape, types) : field.default_value;
    }
    return record;
}

Result<> check_types(const TypeTable& types, const SceneLimits& limits) {
    if (types.size() > limits.types) return Error{"there are more than " + std::to_string(limits.types) + " types"};
    std::set<std::string_view> names;
    Measurer measurer(types, limits);
    for (const auto& [id, type] : types) {
        const auto refuse = [&](const std::string& cause) { return Error{"the type \"" + type.name + "\" " + cause}; };
        if (type.version != 0 && !is_name(type.name, "[]?")) return refuse("has a name that is not allowed");
        if (!names.insert(type.name).second) return refuse("is described twice");
        if (const Result<> members = check_members(type, limits); !members) return refuse(members.error().message);
        if (const auto extent = measurer.measure(type.shape(), 0); !extent) return refuse(extent.error().message);
    }
    return {};
}

} // namespace orrery::detail
