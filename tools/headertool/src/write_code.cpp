#include "write_code.h"

#include <inja/inja.hpp>

#include <charconv>

namespace orrery::headertool {
namespace {

using nlohmann::json;

constexpr std::string_view code_template = R"(// Written by orrery-headertool. To change it, edit the annotated headers.

#include <orrery/reflect/detail/check_annotations.h>

## for annotation in annotations
ORRERY_DETAIL_READ({{ annotation.file }}, {{ annotation.line }}, {{ annotation.written }});
## endfor

## for include in includes
#include "{{ include }}"
## endfor

#include <orrery/world/schemas.h>

#include <cstddef>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wswitch-default"
#pragma GCC diagnostic error "-Wswitch"

namespace {
## for type in types

template <class T = {{ type.spelling }}{% for base in type.bases %}, class Base{{ loop.index1 }} = {{ base }}{% endfor %}>
void add_{{ loop.index1 }}(::orrery::Schemas& schemas) {
## for check in type.checks
    static_assert({{ check.condition }},
                  "stale generated code: {{ check.cause }}");
## endfor
## if type.is_enum
    [](T value) {
        switch (value) { // An error here means stale generated code: an enumerator was added.
## for name in type.cases
        case T::{{ name }}: break;
## endfor
        }
    }(T());
## endif
    if (schemas.find<T>()) return;
    schemas.add<T>("{{ type.name }}"{{ type.options }}){% for call in type.calls %}
        .{{ call }}{% endfor %};
}
## endfor

} // namespace

void {{ function }}(::orrery::Schemas& schemas);

void {{ function }}([[maybe_unused]] ::orrery::Schemas& schemas) {
## for type in types
    add_{{ loop.index1 }}(schemas);
## endfor
}
)";

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') literal += '\\';
        literal += letter;
    }
    return literal + '"';
}

/// The shortest text that gives the same bits.
std::string double_literal(double number) {
    std::array<char, 32> buffer{};
    const std::string text(buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string joined(const std::vector<std::string>& parts) {
    std::string text;
    for (const std::string& part : parts) text += (text.empty() ? "" : ", ") + part;
    return text;
}

/// A last argument such as `, {.version = 2}`, or nothing where the defaults serve.
std::string options_argument(const std::vector<std::string>& initializers) {
    return initializers.empty() ? "" : ", {" + joined(initializers) + '}';
}

std::string type_options(const TypeOptions& options) {
    std::vector<std::string> set;
    if (options.id) set.push_back(".id = " + std::to_string(*options.id) + 'U');
    if (options.version != 1) set.push_back(".version = " + std::to_string(options.version));
    if (!options.tier.empty()) set.push_back(".tier = ::orrery::SnapshotTier::" + options.tier);
    return options_argument(set);
}

std::string field_call(const ReflectedField& field) {
    const FieldOptions& options = field.options;
    std::vector<std::string> set;
    if (options.min) set.push_back(".min = " + double_literal(*options.min));
    if (options.max) set.push_back(".max = " + double_literal(*options.max));
    if (options.read_only) set.emplace_back(".read_only = true");
    if (options.transient) set.emplace_back(".transient = true");
    return "field(" + std::to_string(options.id) + ", \"" + field.name + "\", &T::" + field.name +
           options_argument(set) + ')';
}

/// An aggregate shows a new member, even one that fits into padding, by taking one more initializer.
std::string has_shape(const std::string& type, const Shape& shape) {
    return "::std::is_aggregate_v<" + type + "> ? !requires { " + type + '{' +
           joined(std::vector<std::string>(shape.parts + 1, "{}")) + "}; } : sizeof(" + type +
           ") == " + std::to_string(shape.size);
}

/// Adds the conditions that fail when a struct is no longer as the tool read it.
void add_checks(const ReflectedType& type, json& data) {
    const auto check = [&](const std::string& condition, const std::string& cause) {
        data["checks"].push_back({{"condition", condition}, {"cause", cause}});
    };
    for (const Shape& shape : type.shapes) {
        if (shape.type.empty()) continue;
        // Only through a template parameter can `requires` be false without an error.
        if (shape.type != type.spelling) data["bases"].push_back(shape.type);
        const std::string parameter = shape.type == type.spelling ? "T" : "Base" + std::to_string(data["bases"].size());
        check(has_shape(parameter, shape), "the members of " + shape.type.substr(2) + " have changed");
    }
    for (const ReflectedField& field : type.fields) {
        const std::string member = type.spelling.substr(2) + "::" + field.name;
        if (!field.type.spelling.empty()) {
            check("::std::is_same_v<decltype(T::" + field.name + "), " + field.type.spelling + '>',
                  member + " has another type");
        }
        if (!field.follows.empty()) {
            check("offsetof(T, " + field.follows + ") <= offsetof(T, " + field.name + ')', member + " has moved");
        }
    }
}

json describe(const ReflectedType& type) {
    json data{{"spelling", type.spelling},
              {"name", type.options.name},
              {"options", type_options(type.options)},
              {"is_enum", type.is_enum}};
    for (const char* const list : {"bases", "checks", "cases", "calls"}) data[list] = json::array();
    add_checks(type, data);
    for (const ReflectedField& field : type.fields) data["calls"].push_back(field_call(field));
    for (const ReflectedEnumerator& enumerator : type.enumerators) {
        data["calls"].push_back("enumerator(\"" + enumerator.name + "\", T::" + enumerator.name + ')');
        if (!enumerator.is_alias) data["cases"].push_back(enumerator.name);
    }
    return data;
}

} // namespace

std::string write_code(const std::string& function, std::span<const std::string> includes,
                       const std::set<ReadAnnotation>& annotations, std::span<const ReflectedType* const> types) {
    json data{{"function", function}};
    for (const char* const list : {"includes", "annotations", "types"}) data[list] = json::array();
    for (const std::string& include : includes) data["includes"].push_back(include);
    for (const auto& [place, written] : annotations) {
        data["annotations"].push_back(
            {{"file", string_literal(place.file)}, {"line", place.line}, {"written", string_literal(written)}});
    }
    for (const ReflectedType* const type : types) data["types"].push_back(describe(*type));
    return inja::render(code_template, data);
}

} // namespace orrery::headertool
