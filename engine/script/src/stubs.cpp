// Annotations for the Lua language server.

#include "type_names.h"

#include <orrery/script/scripts.h>

#include <cmath>
#include <format>

namespace orrery {
namespace {

constexpr std::string_view api_stubs =
#include "api.d.lua.inc"

    std::string lua_type_of(const ValueType& type, const SchemaTable& schemas) {
    switch (type.kind) {
    case ValueKind::Bool: return "boolean";
    case ValueKind::Signed:
    case ValueKind::Unsigned: return "integer";
    case ValueKind::Float: return "number";
    case ValueKind::String: return "string";
    case ValueKind::EntityHandle: return "Entity";
    case ValueKind::SceneHandle:
    case ValueKind::AssetHandle:
    case ValueKind::SoftReference: return "Reference";
    case ValueKind::Enum:
    case ValueKind::Struct: return schemas.find(type.key) ? schemas.find(type.key)->name : "integer";
    case ValueKind::Optional: return '(' + lua_type_of(*type.element, schemas) + "|nil)";
    default: break;
    }
    const bool has_axes = type.count >= 2 && type.count <= 4 && type.element->kind == ValueKind::Float;
    return has_axes ? "Vec" + std::to_string(type.count) : lua_type_of(*type.element, schemas) + "[]";
}

std::string declare_class(const Schema& schema, const SchemaTable& schemas) {
    if (schema.type->kind == ValueKind::Enum) {
        std::string text = "---@alias " + schema.name + " integer";
        for (const SchemaEnumerator& enumerator : schema.enumerators) text += "|\"" + enumerator.name + '"';
        return text + '\n';
    }
    std::string text = "---@class " + schema.name + '\n';
    for (const SchemaField& field : schema.fields) {
        const FieldAttributes& attributes = field.attributes;
        if (attributes.transient) continue;
        text += "---@field " + field.name + ' ' + lua_type_of(*field.type, schemas);
        if (!std::isinf(attributes.min)) text += std::format(" At least {}.", attributes.min);
        if (!std::isinf(attributes.max)) text += std::format(" At most {}.", attributes.max);
        text += attributes.read_only ? " Read-only.\n" : "\n";
    }
    return text;
}

bool api_declares(const std::string& name) {
    const auto declares = [&](char next) { return api_stubs.find("---@class " + name + next) != std::string::npos; };
    return declares('\n') || declares(':');
}

} // namespace

std::string script_stubs(const SchemaTable& schemas) {
    std::map<std::string_view, const Schema*> by_name;
    for (const auto& [id, schema] : schemas.all()) {
        if (script::open_to_scripts(schema)) by_name[schema.name] = &schema;
    }
    const std::map<std::string_view, const Schema*> owners = script::short_names(schemas);

    // The language server takes a string argument for the name of a class, and does not follow an alias from there.
    std::string text(api_stubs);
    std::string optional_terms;
    for (const auto& [name, schema] : by_name) {
        const bool is_enum = schema->type->kind == ValueKind::Enum;
        text += '\n' + declare_class(*schema, schemas);
        optional_terms += "---| \"?" + schema->name + "\"\n";
        const std::string last(script::short_name(*schema));
        if (last == name || owners.at(last) != schema) continue;
        optional_terms += "---| \"?" + last + "\"\n";
        if (!api_declares(last))
            text += std::format("\n---@{} {}{} {}\n", is_enum ? "alias" : "class", last, is_enum ? "" : ":", name);
    }
    return text + "\n---@alias OptionalTerm\n" + optional_terms;
}

} // namespace orrery
