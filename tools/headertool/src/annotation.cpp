#include "annotation.h"

#include <algorithm>
#include <array>
#include <set>

namespace orrery::headertool {
namespace {

constexpr std::array<std::string_view, 4> macro_names{"ORRERY_REFLECT", "ORRERY_FIELD", "ORRERY_SKIP",
                                                      "ORRERY_HAND_REGISTERED"};

std::string trimmed(std::string_view text) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    return std::string(text);
}

/// Splits at the commas that are outside brackets and quotes.
std::vector<std::string> split_arguments(std::string_view text) {
    if (text.empty()) return {};
    std::vector<std::string> arguments(1);
    int depth = 0;
    bool quoted = false;
    for (const char letter : text) {
        if (letter == '"') quoted = !quoted;
        if (!quoted && (letter == '(' || letter == '{' || letter == '[')) ++depth;
        if (!quoted && (letter == ')' || letter == '}' || letter == ']')) --depth;
        if (letter == ',' && depth == 0 && !quoted) {
            arguments.emplace_back();
        } else {
            arguments.back() += letter;
        }
    }
    return arguments;
}

Option read_option(std::string_view argument, bool may_be_id) {
    const std::size_t equals = argument.find('=');
    if (equals != std::string_view::npos) {
        return {trimmed(argument.substr(0, equals)), trimmed(argument.substr(equals + 1))};
    }
    std::string text = trimmed(argument);
    if (may_be_id && text != "transient" && text != "read_only") return {"", std::move(text)};
    return {std::move(text), std::nullopt};
}

std::optional<Annotation> read_annotation(CXCursor attribute, CXCursor target) {
    if (attribute.kind != CXCursor_AnnotateAttr) return std::nullopt;
    const std::string text = name_of(attribute);
    const auto* const name = std::ranges::find(macro_names, text.substr(0, text.find_first_of("(\n")));
    const std::size_t line_break = text.find('\n');
    if (name == macro_names.end() || line_break == std::string::npos) return std::nullopt;

    const CXSourceLocation location = clang_getCursorLocation(attribute);
    Annotation annotation{.macro = static_cast<Macro>(name - macro_names.begin()),
                          .written = text.substr(0, line_break),
                          .target = target,
                          .use = location.int_data,
                          .place = place_of(attribute),
                          .last_line = place_of(clang_getRangeEnd(clang_getCursorExtent(attribute))).line};
    clang_getExpansionLocation(location, &annotation.file, nullptr, nullptr, nullptr);
    for (const std::string& argument : split_arguments(text.substr(line_break + 1))) {
        const bool first_of_field = annotation.macro == Macro::Field && annotation.options.empty();
        annotation.options.push_back(read_option(argument, first_of_field));
    }
    return annotation;
}

std::optional<std::string> why_misplaced(const Annotation& annotation) {
    const CXCursor target = annotation.target;
    switch (annotation.macro) {
    case Macro::Field:
    case Macro::Skip:
        if (target.kind == CXCursor_FieldDecl) return std::nullopt;
        return std::string(macro_names[static_cast<std::size_t>(annotation.macro)]) +
               " belongs before a data member that is not static";
    case Macro::HandRegistered: return std::nullopt;
    case Macro::Reflect: break;
    }
    if (target.kind == CXCursor_UnionDecl) return "a union cannot be reflected; use a struct of optionals";
    if (!is_struct(target) && target.kind != CXCursor_EnumDecl && target.kind != CXCursor_ClassTemplate &&
        target.kind != CXCursor_ClassTemplatePartialSpecialization) {
        return "ORRERY_REFLECT belongs between \"struct\" or \"enum class\" and the type's name";
    }
    if (const std::optional<std::string> cause = why_unnameable(target)) {
        const std::string name = clang_Cursor_isAnonymous(target) ? "this type" : name_of(target);
        return name + " cannot be reflected, because it " + *cause;
    }
    if (!clang_isCursorDefinition(target)) return "ORRERY_REFLECT belongs on the definition of " + name_of(target);
    return std::nullopt;
}

} // namespace

std::vector<Annotation> annotations_of(CXCursor declaration) {
    std::vector<Annotation> annotations;
    for (const CXCursor child : children_of(declaration)) {
        if (auto annotation = read_annotation(child, declaration)) annotations.push_back(std::move(*annotation));
    }
    return annotations;
}

std::vector<Annotation> find_annotations(const Unit& unit, Problems& problems) {
    std::vector<Annotation> annotations;
    // A redeclaration inherits its attributes, and `struct A {} a;` is visited twice.
    std::set<unsigned> seen;
    walk(unit.root(), [&](CXCursor cursor, CXCursor parent) {
        std::optional<Annotation> annotation = read_annotation(cursor, parent);
        if (!annotation || !seen.insert(annotation->use).second) return;
        if (const std::optional<std::string> cause = why_misplaced(*annotation)) {
            problems.add(annotation->place, *cause);
        } else {
            annotations.push_back(std::move(*annotation));
        }
    });
    return annotations;
}

} // namespace orrery::headertool
