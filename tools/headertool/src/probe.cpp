#include "probe.h"

#include <charconv>

namespace orrery::headertool {
namespace {

constexpr std::string_view answer_prefix = "orrery_answer_";

std::string default_constructible_question(const Annotation& annotation) {
    return "__is_constructible(::" + qualified_name(annotation.target, "::") + ")";
}

std::string nothrow_movable_question(const Annotation& annotation) {
    const std::string type = "::" + qualified_name(annotation.target, "::");
    return "__is_nothrow_constructible(" + type + ", " + type + "&&)";
}

/// Plain decimal integers need no question, so they also work in a struct that a macro defines.
std::optional<Number> read_literal(std::string_view text) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || std::to_string(value) != text) return std::nullopt;
    return Number{static_cast<double>(value), value < 0 ? std::nullopt : std::optional<std::uint64_t>(value)};
}

bool needs_question(const Option& option) {
    return option.value && !option.value->empty() && !option.value->starts_with('"') && option.name != "tier" &&
           option.name != "name" && !read_literal(*option.value);
}

struct Spot {
    CXFile file = nullptr;
    unsigned offset = 0;
};

/// Where an annotation's expressions mean what they do to a reader: before its enum, or before its struct's last brace.
Spot spot_for(const Annotation& annotation) {
    const CXCursor target = annotation.target;
    const bool is_enum = target.kind == CXCursor_EnumDecl;
    const CXSourceRange extent =
        clang_getCursorExtent(target.kind == CXCursor_FieldDecl ? clang_getCursorSemanticParent(target) : target);
    Spot spot;
    clang_getExpansionLocation(is_enum ? clang_getRangeStart(extent) : clang_getRangeEnd(extent), &spot.file, nullptr,
                               nullptr, &spot.offset);
    if (!is_enum) --spot.offset;
    return spot;
}

std::optional<Number> evaluate(CXCursor constant) {
    const std::unique_ptr<void, void (*)(CXEvalResult)> result(clang_Cursor_Evaluate(constant),
                                                               clang_EvalResult_dispose);
    const CXEvalResultKind kind = clang_EvalResult_getKind(result.get());
    if (kind == CXEval_Float) return Number{clang_EvalResult_getAsDouble(result.get()), std::nullopt};
    if (kind != CXEval_Int) return std::nullopt;
    const long long value = clang_EvalResult_getAsLongLong(result.get());
    if (value < 0 && !clang_EvalResult_isUnsignedInt(result.get())) return Number{static_cast<double>(value), {}};
    return Number{static_cast<double>(static_cast<std::uint64_t>(value)), static_cast<std::uint64_t>(value)};
}

/// Errors that name an answer would puzzle the reader, who never wrote one.
void report(std::span<const Problem> errors, Problems& problems) {
    Place last;
    for (const Problem& error : errors) {
        if (error.message.find(answer_prefix) == std::string::npos) {
            problems.add(error.place, error.message, error.notes);
        } else if (error.place != last) {
            problems.add(error.place, "an option is not a constant expression", error.notes);
        }
        last = error.place;
    }
}

} // namespace

Probe::Probe(const Source& source, const Unit& unit, std::span<const Annotation> annotations, Problems& problems) {
    Overlay overlay{{source.path, source.text}};
    // Last offset first, so that no insertion moves the place of the next.
    std::map<std::string, std::map<unsigned, std::string, std::greater<>>> insertions;
    for (const Annotation& annotation : annotations) {
        if (annotation.macro == Macro::Reflect && is_struct(annotation.target)) {
            overlay[source.path] += ask(annotation, default_constructible_question(annotation));
            overlay[source.path] += ask(annotation, nothrow_movable_question(annotation));
        }
        for (const Option& option : annotation.options) {
            if (!needs_question(option)) continue;
            const Spot spot = spot_for(annotation);
            const std::string path = take(clang_getFileName(spot.file));
            if (!overlay.contains(path)) overlay[path] = unit.contents(spot.file);
            if (annotation.target.kind == CXCursor_EnumDecl || overlay[path][spot.offset] == '}') {
                insertions[path][spot.offset] += ask(annotation, *option.value);
            } else {
                problems.add(annotation.place, "in a struct that a macro defines, a number must be a plain integer");
            }
        }
    }
    if (answers_.empty()) return;
    for (const auto& [path, texts] : insertions) {
        for (const auto& [offset, text] : texts) overlay[path].insert(offset, text);
    }

    const Unit second(source.path, source.flags, overlay, Bodies::Skip);
    report(second.errors(), problems);
    if (problems.any()) return;
    walk(second.root(), [&](CXCursor cursor, CXCursor /*parent*/) {
        if (cursor.kind != CXCursor_VarDecl) return;
        const std::string name = name_of(cursor);
        if (name.starts_with(answer_prefix))
            answers_.at(std::stoul(name.substr(answer_prefix.size()))) = evaluate(cursor);
    });
}

std::string Probe::ask(const Annotation& annotation, const std::string& expression) {
    const std::size_t index = answers_.size();
    answers_.emplace_back();
    questions_[{annotation.use, expression}] = index;
    return "\n#line " + std::to_string(annotation.place.line) + "\nstatic constexpr auto " +
           std::string(answer_prefix) + std::to_string(index) + " = (" + expression + ");";
}

std::optional<Number> Probe::number(const Annotation& annotation, const std::string& expression) const {
    const auto question = questions_.find({annotation.use, expression});
    return question == questions_.end() ? read_literal(expression) : answers_[question->second];
}

bool Probe::default_constructible(const Annotation& annotation) const {
    return number(annotation, default_constructible_question(annotation)).value().real != 0;
}

bool Probe::nothrow_movable(const Annotation& annotation) const {
    return number(annotation, nothrow_movable_question(annotation)).value().real != 0;
}

} // namespace orrery::headertool
