#include "field_type.h"

#include "engine_types.h"

#include <algorithm>

namespace orrery::headertool {
namespace {

constexpr long long glm_packed_highp = 0;

FieldType within(FieldType element, const std::string& before, const std::string& after) {
    if (!element.spelling.empty()) element.spelling = before + element.spelling + after;
    return element;
}

/// An instance of a class template, or a plain struct with no arguments.
struct Instance {
    explicit Instance(CXType canonical)
        : type(canonical), declaration(clang_getTypeDeclaration(canonical)), name(qualified_name(declaration, "::")) {}

    CXType argument(unsigned index) const {
        return clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, index));
    }
    long long number(unsigned index) const { return clang_Cursor_getTemplateArgumentValue(declaration, index); }

    CXType type;
    CXCursor declaration;
    std::string name;
};

Result<FieldType> read_array(CXType element_type, long long count, const KnownTypes& known, bool is_c_array) {
    if (count <= 0) return Error{"an array needs at least one element"};
    const Result<FieldType> element = read_field_type(element_type, known);
    if (!element) return element.error();
    // `type_identity_t` keeps the bounds of an array of arrays in order.
    if (is_c_array) return within(*element, "::std::type_identity_t<", ">[" + std::to_string(count) + "]");
    return within(*element, "::std::array<", ", " + std::to_string(count) + ">");
}

Result<FieldType> read_vector(const Instance& vector, const KnownTypes& known) {
    if (vector.argument(0).kind == CXType_Bool) {
        return Error{"std::vector<bool> holds no addressable elements; use std::vector<std::uint8_t>"};
    }
    if (Instance(vector.argument(1)).name != "std::allocator") return Error{"a vector needs the default allocator"};
    const Result<FieldType> element = read_field_type(vector.argument(0), known);
    if (!element) return element.error();
    return within(*element, "::std::vector<", ">");
}

Result<FieldType> read_optional(const Instance& optional, const KnownTypes& known) {
    if (optional.argument(0).kind == CXType_Record && Instance(optional.argument(0)).name == "std::optional") {
        return Error{"a file cannot tell the two empty states of an optional of an optional apart"};
    }
    const Result<FieldType> element = read_field_type(optional.argument(0), known);
    if (!element) return element.error();
    return within(*element, "::std::optional<", ">");
}

/// The arguments are `lengths` numbers, the element and the qualifier.
Result<FieldType> read_glm(const Instance& glm, unsigned lengths, const KnownTypes& known) {
    if (glm.number(lengths + 1) != glm_packed_highp) {
        return Error{"glm's aligned and low-precision types are not supported; use the plain ones"};
    }
    const Result<FieldType> element = read_field_type(glm.argument(lengths), known);
    if (!element) return element.error();
    std::string start = "::" + glm.name + '<';
    for (unsigned index = 0; index < lengths; ++index) start += std::to_string(glm.number(index)) + ", ";
    return within(*element, start, ", ::glm::packed_highp>");
}

Result<FieldType> read_struct(const Instance& instance, const KnownTypes& known) {
    const std::string spelling = spelling_of(instance.declaration);
    const std::string identity = identity_of(instance.declaration);
    if (known.reflected.contains(identity)) return FieldType{spelling, spelling, true};
    const bool is_engines = std::ranges::count(engine_types, qualified_name(instance.declaration, ".")) != 0;
    if (is_engines || known.hand_registered.contains(identity)) return FieldType{spelling, "", true};

    const std::string& name = instance.name;
    if (instance.declaration.kind == CXCursor_UnionDecl) return Error{"a union does not say which member it holds"};
    if (name == "orrery::PersistentId") return Error{"to refer to an entity by its id, use SoftRef"};
    if (name.starts_with("std::")) {
        if (name.ends_with("map")) return Error{"maps are not supported; use a vector of structs with key and value"};
        if (name.ends_with("_ptr")) return Error{"an address cannot be saved; use an Entity, a SoftRef or a Handle"};
        return Error{"of the standard library, fields can hold string, array, vector and optional"};
    }
    if (clang_Cursor_isNull(clang_getCursorDefinition(instance.declaration))) {
        return Error{name + " is declared but not defined; include its header"};
    }
    if (spelling.empty() || name.starts_with("orrery::")) {
        return Error{name_of(instance.type) + " has no schema; register one, and say so with ORRERY_HAND_REGISTERED"};
    }
    return Error{name + " has no schema; give it ORRERY_REFLECT(), or see ORRERY_HAND_REGISTERED"};
}

Result<FieldType> read_record(const Instance& instance, const KnownTypes& known) {
    const std::string& name = instance.name;
    if (name == "std::array") return read_array(instance.argument(0), instance.number(1), known, false);
    if (name == "std::vector") return read_vector(instance, known);
    if (name == "std::optional") return read_optional(instance, known);
    if (name == "glm::qua") return read_glm(instance, 0, known);
    if (name == "glm::vec") return read_glm(instance, 1, known);
    if (name == "glm::mat") return read_glm(instance, 2, known);
    if (name == "orrery::SoftRef") return FieldType{"::orrery::SoftRef"};
    if (name == "orrery::Handle") {
        const CXType target = instance.argument(0);
        const bool is_plain = target.kind == CXType_Record && !clang_isConstQualifiedType(target);
        return within({is_plain ? spelling_of(clang_getTypeDeclaration(target)) : ""}, "::orrery::Handle<", ">");
    }
    if (name == "std::basic_string") {
        const bool is_plain = name_of(instance.argument(0)) == "char" &&
                              Instance(instance.argument(1)).name == "std::char_traits" &&
                              Instance(instance.argument(2)).name == "std::allocator";
        if (is_plain) return FieldType{"::std::string"};
        return Error{"the only string that a field can hold is std::string, as UTF-8"};
    }
    return read_struct(instance, known);
}

} // namespace

Result<FieldType> read_field_type(CXType type, const KnownTypes& known) {
    type = clang_getCanonicalType(type);
    if (clang_isConstQualifiedType(type)) return Error{"what is const cannot be loaded; use the option read_only"};
    if (clang_isVolatileQualifiedType(type)) return Error{"a field cannot be volatile"};
    switch (type.kind) {
    case CXType_Bool: return FieldType{"bool"};
    case CXType_Char_S:
    case CXType_Char_U:
    case CXType_SChar:
    case CXType_UChar:
    case CXType_WChar:
    case CXType_Char16:
    case CXType_Char32:
    case CXType_Short:
    case CXType_UShort:
    case CXType_Int:
    case CXType_UInt:
    case CXType_Long:
    case CXType_ULong:
    case CXType_LongLong:
    case CXType_ULongLong:
    case CXType_Float:
    case CXType_Double: return FieldType{name_of(type), "", true};
    case CXType_LongDouble: return Error{"long double holds padding; use double"};
    case CXType_Pointer:
    case CXType_MemberPointer:
    case CXType_LValueReference:
    case CXType_RValueReference: return Error{"an address cannot be saved; use an Entity, a SoftRef or a Handle"};
    case CXType_ConstantArray:
        return read_array(clang_getArrayElementType(type), clang_getArraySize(type), known, true);
    case CXType_Record: return read_record(Instance(type), known);
    case CXType_Enum: {
        const CXCursor declaration = clang_getTypeDeclaration(type);
        const std::string spelling = spelling_of(declaration);
        return FieldType{spelling, known.reflected.contains(identity_of(declaration)) ? spelling : ""};
    }
    default:
        // libclang has no kind for it.
        if (name_of(type) == "char8_t") return FieldType{"char8_t", "", true};
        return Error{name_of(type) + " is not supported"};
    }
}

std::string spelling_of(CXCursor type) {
    return why_unnameable(type) ? "" : "::" + qualified_name(type, "::");
}

} // namespace orrery::headertool
