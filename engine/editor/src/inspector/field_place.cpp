#include "field_place.h"

#include "field_numbers.h"

#include <orrery/core/detail/lower_case.h>
#include <orrery/reflect/detail/numbers.h>
#include <orrery/reflect/detail/objects.h>
#include <orrery/world/detail/world_access.h>

#include <algorithm>
#include <format>

namespace orrery::editor {
namespace {

bool is_number_kind(ValueKind kind) {
    return kind == ValueKind::Signed || kind == ValueKind::Unsigned || kind == ValueKind::Float;
}

bool is_glm_vector(const ValueType& type) {
    return type.kind == ValueKind::Array && type.key->name.starts_with("glm::vec<");
}

bool is_glm_matrix(const ValueType& type) {
    return type.kind == ValueKind::Array && type.key->name.starts_with("glm::mat<");
}

AnyValue read_writable(const void* object, const ValueType& type, const Schemas& schemas) {
    if (type.kind != ValueKind::Struct) return detail::read_value(object, type, schemas);
    FieldRecord record;
    for (const SchemaField& field : schemas.find(type.key)->fields) {
        if (!field.attributes.read_only && !field.attributes.transient)
            record[field.id] = read_writable(field.in(object), *field.type, schemas);
    }
    return record;
}

} // namespace

const void* FieldPlace::Step::from(const void* object) const {
    if (!object) return nullptr;
    if (!container) return static_cast<const std::byte*>(object) + place;
    const auto [data, count] = container->elements(object);
    return place < count ? static_cast<const std::byte*>(data) + place * container->element->size : nullptr;
}

FieldPlace::FieldPlace(const Schema& whole, bool read_only)
    : schema(&whole), type(whole.type), attributes{.read_only = read_only}, default_(whole.defaults.get()) {}

FieldPlace FieldPlace::member(const Schema& owner, const SchemaField& inner) const {
    FieldPlace place = *this;
    place.type = inner.type;
    place.attributes = inner.attributes;
    place.attributes.read_only |= attributes.read_only;
    place.attributes.transient |= attributes.transient;
    place.path += (path.empty() ? "" : ".") + inner.name;
    place.top = top ? top : &inner;
    place.steps_.push_back({nullptr, inner.offset});
    place.field_ = &inner;
    place.default_ = inner.in(default_ ? default_ : owner.defaults.get());
    return place;
}

FieldPlace FieldPlace::element(std::size_t index) const {
    FieldPlace place = *this;
    place.type = type->element;
    if (is_glm_vector(*type) || type->kind == ValueKind::Quaternion) {
        place.path += {'.', "xyzw"[index]};
    } else if (type->kind != ValueKind::Optional) {
        place.path += std::format("[{}]", index);
    }
    place.default_ = place.steps_.emplace_back(Step{type, index}).from(default_);
    return place;
}

const void* FieldPlace::in(const void* object) const {
    for (const Step& step : steps_) object = step.from(object);
    return object;
}

AnyValue FieldPlace::default_value(const Schemas& schemas) const {
    return default_ ? read_writable(default_, *type, schemas) : fresh_value(*type, attributes, schemas);
}

bool FieldPlace::is_number() const {
    return is_number_kind(type->kind);
}

bool FieldPlace::is_tuple() const {
    return type->kind == ValueKind::Array && type->count >= 2 && type->count <= 4 &&
           is_number_kind(type->element->kind);
}

bool FieldPlace::is_matrix() const {
    return is_glm_matrix(*type);
}

bool FieldPlace::is_color() const {
    if (!is_glm_vector(*type) || type->count < 3 || type->element->kind != ValueKind::Float) return false;
    if (type->count == 4 && attributes.min == 0 && attributes.max == 1) return true;
    if (schema->name == "orrery.Lighting") return attributes.min == 0;
    const std::string word = detail::lower_case(field_->name);
    return std::ranges::any_of(std::array{"color", "colour", "tint", "albedo", "emissive"},
                               [&](const char* sign) { return word.find(sign) != std::string::npos; });
}

const void* find_object(const World& world, Entity entity, const Schema& schema) {
    if (!entity) return detail::WorldAccess::find_resource(world, schema.type->key);
    const detail::Pool* const pool = detail::WorldAccess::find_pool(world, schema.type->key);
    return pool && pool->contains(entity) ? pool->at(pool->find_row(entity)) : nullptr;
}

AnyValue fresh_value(const ValueType& type, const FieldAttributes& attributes, const Schemas& schemas) {
    const Schema* const schema = schemas.find(type.key);
    switch (type.kind) {
    case ValueKind::Bool: return false;
    case ValueKind::Signed:
    case ValueKind::Unsigned:
    case ValueKind::Float: return NumberRules(type, attributes).clamp(0);
    case ValueKind::Enum: return schema && !schema->enumerators.empty() ? AnyValue(schema->enumerators[0].name) : 0;
    case ValueKind::String: return "";
    case ValueKind::EntityHandle: return Entity{};
    case ValueKind::SceneHandle: return SceneId{};
    case ValueKind::AssetHandle: return AssetRef{};
    case ValueKind::SoftReference: return SoftRef{};
    case ValueKind::Quaternion: return AnyValue::list({0.0, 0.0, 0.0, 1.0});
    case ValueKind::Vector: return AnyValue::List{};
    case ValueKind::Optional: return {};
    case ValueKind::Struct: return read_writable(schema->defaults.get(), type, schemas);
    case ValueKind::Array: break;
    }
    AnyValue::List list(type.count, fresh_value(*type.element, attributes, schemas));
    for (std::size_t index = 0; is_glm_matrix(type) && index < std::min(type.count, type.element->count); ++index)
        list[index].as<AnyValue::List>()[index] = NumberRules(*type.element->element, attributes).clamp(1);
    return list;
}

std::string describe_type(const ValueType& type, const Schemas& schemas) {
    if (const Schema* const schema = schemas.find(type.key)) return schema->name;
    switch (type.kind) {
    case ValueKind::String: return "text";
    case ValueKind::EntityHandle: return "entity";
    case ValueKind::SceneHandle: return "scene";
    case ValueKind::SoftReference: return "soft reference";
    case ValueKind::AssetHandle: return "asset of type " + std::string(type.asset->name);
    case ValueKind::Quaternion: return "quaternion, as degrees about Z, then X, then Y";
    case ValueKind::Array: return std::format("{} x {}", type.count, describe_type(*type.element, schemas));
    case ValueKind::Vector: return "list of " + describe_type(*type.element, schemas);
    case ValueKind::Optional: return "optional " + describe_type(*type.element, schemas);
    case ValueKind::Enum:
    case ValueKind::Struct: return std::string(type.key->name);
    default: return detail::number_type_name(type.kind, type.size);
    }
}

std::string field_title(std::string_view name) {
    std::string title(name);
    std::ranges::replace(title, '_', ' ');
    if (!title.empty() && title[0] >= 'a' && title[0] <= 'z') title[0] = static_cast<char>(title[0] - 'a' + 'A');
    return title;
}

std::string_view type_title(std::string_view name) {
    constexpr std::string_view prefix = "orrery.";
    return name.substr(name.starts_with(prefix) ? prefix.size() : 0);
}

} // namespace orrery::editor
