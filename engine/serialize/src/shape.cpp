// Shapes as text.

#include <orrery/core/detail/nearest_name.h>
#include <orrery/serialize/detail/stored_type.h>

#include <algorithm>
#include <charconv>

namespace orrery::detail {
namespace {

struct SimpleShape {
    std::string_view name;
    ValueKind kind;
    std::uint32_t size = 0; ///< For a quaternion, that of its numbers.
};

constexpr SimpleShape simple_shapes[] = {
    {"bool", ValueKind::Bool, 1},        {"i8", ValueKind::Signed, 1},       {"i16", ValueKind::Signed, 2},
    {"i32", ValueKind::Signed, 4},       {"i64", ValueKind::Signed, 8},      {"u8", ValueKind::Unsigned, 1},
    {"u16", ValueKind::Unsigned, 2},     {"u32", ValueKind::Unsigned, 4},    {"u64", ValueKind::Unsigned, 8},
    {"f32", ValueKind::Float, 4},        {"f64", ValueKind::Float, 8},       {"string", ValueKind::String},
    {"entity", ValueKind::EntityHandle}, {"scene", ValueKind::SceneHandle},  {"asset", ValueKind::AssetHandle},
    {"soft", ValueKind::SoftReference},  {"quat", ValueKind::Quaternion, 4}, {"dquat", ValueKind::Quaternion, 8},
};

Shape holding(ValueKind kind, const Shape& element, std::uint32_t count = 0) {
    return {kind, count, 0, std::make_shared<const Shape>(element)};
}

Result<Shape> parse_innermost(std::string_view text, const TypeTable& types) {
    std::vector<std::string_view> known;
    if (const bool is_enum = text.starts_with("enum "); is_enum || text.starts_with("struct ")) {
        const std::string_view name = text.substr(text.find(' ') + 1);
        for (const auto& [id, type] : types) {
            if (type.version == 0 || type.is_enum() != is_enum) continue;
            if (type.name == name) return is_enum ? type.fields.front().shape : type.shape();
            known.emplace_back(type.name);
        }
        return Error{"the file describes no " + std::string(text) + suggest_name(name, known)};
    }
    for (const auto& [name, kind, size] : simple_shapes) {
        if (name == text)
            return kind == ValueKind::Quaternion ? holding(kind, {ValueKind::Float, size}, 4) : Shape{kind, size};
        known.push_back(name);
    }
    return Error{'"' + std::string(text) + "\" is no type" + suggest_name(text, known)};
}

} // namespace

bool operator==(const Shape& first, const Shape& second) {
    return first.kind == second.kind && first.size == second.size && first.type == second.type &&
           (!first.element || *first.element == *second.element);
}

std::string to_string(const Shape& shape, const TypeTable& types) {
    switch (shape.kind) {
    case ValueKind::Struct: return "struct " + types.at(shape.type).name;
    case ValueKind::Enum: return "enum " + types.at(shape.type).name;
    case ValueKind::Array: return to_string(*shape.element, types) + '[' + std::to_string(shape.size) + ']';
    case ValueKind::Vector: return to_string(*shape.element, types) + "[]";
    case ValueKind::Optional: return to_string(*shape.element, types) + '?';
    default: break;
    }
    const std::uint32_t size = shape.element ? shape.element->size : shape.size;
    const auto is_it = [&](const SimpleShape& simple) { return simple.kind == shape.kind && simple.size == size; };
    return std::string(std::ranges::find_if(simple_shapes, is_it)->name);
}

Result<Shape> parse_shape(std::string_view text, const TypeTable& types, const SceneLimits& limits) {
    const std::size_t suffixes = std::min(text.find_first_of("[?"), text.size());
    Result<Shape> shape = parse_innermost(text.substr(0, suffixes), types);
    std::string_view rest = text.substr(suffixes);
    for (std::uint32_t depth = 1; shape && !rest.empty(); ++depth) {
        if (depth > limits.nesting) return Error{"a type nests more than " + std::to_string(limits.nesting) + " deep"};
        std::uint32_t count = 0;
        const char* const end = rest.data() + rest.size();
        const char* const after_count = std::from_chars(rest.data() + 1, end, count).ptr;
        if (rest.starts_with('?') && shape->kind != ValueKind::Optional) {
            shape = holding(ValueKind::Optional, *shape);
            rest.remove_prefix(1);
        } else if (rest.starts_with("[]")) {
            shape = holding(ValueKind::Vector, *shape);
            rest.remove_prefix(2);
        } else if (rest.starts_with('[') && count > 0 && after_count != end && *after_count == ']') {
            shape = holding(ValueKind::Array, *shape, count);
            rest = {after_count + 1, end};
        } else {
            return Error{'"' + std::string(text) + "\" is no type; after its name can come [N], [] and one ? in a row"};
        }
    }
    return shape;
}

} // namespace orrery::detail
