#include "clang.h"

namespace orrery::headertool {
namespace {

CXVisitorResult collect(CXCursor cursor, CXClientData cursors) {
    static_cast<std::vector<CXCursor>*>(cursors)->push_back(cursor);
    return CXVisit_Continue;
}

Note read_diagnostic(CXDiagnostic diagnostic) {
    return {place_of(clang_getDiagnosticLocation(diagnostic)), take(clang_getDiagnosticSpelling(diagnostic))};
}

/// The scope around a declaration, looking through `extern "C++"`.
CXCursor scope_of(CXCursor cursor) {
    const CXCursor scope = clang_getCursorSemanticParent(cursor);
    return scope.kind == CXCursor_LinkageSpec ? scope_of(scope) : scope;
}

bool is_outermost(CXCursor scope) {
    return scope.kind == CXCursor_TranslationUnit || clang_isInvalid(scope.kind);
}

} // namespace

Unit::Unit(const std::string& path, std::span<const std::string> flags, const Overlay& overlay, Bodies bodies)
    : path_(path), index_(clang_createIndex(0, 0), clang_disposeIndex), unit_(nullptr, clang_disposeTranslationUnit) {
    std::vector<const char*> arguments;
    for (const std::string& flag : flags) arguments.push_back(flag.c_str());
    std::vector<CXUnsavedFile> files;
    for (const auto& [name, text] : overlay) files.push_back({name.c_str(), text.data(), text.size()});
    unit_.reset(clang_parseTranslationUnit(
        index_.get(), path.c_str(), arguments.data(), static_cast<int>(arguments.size()), files.data(),
        static_cast<unsigned>(files.size()), bodies == Bodies::Skip ? CXTranslationUnit_SkipFunctionBodies : 0));
}

std::vector<Problem> Unit::errors() const {
    if (!unit_) return {{{}, "libclang cannot parse with the target's flags; check the value of -std= and --target="}};
    std::vector<Problem> errors;
    for (unsigned index = 0; index < clang_getNumDiagnostics(unit_.get()); ++index) {
        const std::unique_ptr<void, void (*)(CXDiagnostic)> diagnostic(clang_getDiagnostic(unit_.get(), index),
                                                                       clang_disposeDiagnostic);
        if (clang_getDiagnosticSeverity(diagnostic.get()) < CXDiagnostic_Error) continue;
        const Note error = read_diagnostic(diagnostic.get());
        errors.push_back({error.place, error.message});
        CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic.get());
        for (unsigned number = 0; number < clang_getNumDiagnosticsInSet(notes); ++number) {
            Note note = read_diagnostic(clang_getDiagnosticInSet(notes, number));
            // The main file exists only in memory, and has the name of the output.
            if (note.place.file != path_) errors.back().notes.push_back(std::move(note));
        }
    }
    return errors;
}

std::vector<std::string> Unit::included_files() const {
    std::vector<std::string> paths;
    const auto add = [](CXFile file, CXSourceLocation* /*stack*/, unsigned depth, CXClientData data) {
        if (depth > 0) static_cast<std::vector<std::string>*>(data)->push_back(take(clang_getFileName(file)));
    };
    clang_getInclusions(unit_.get(), add, &paths);
    return paths;
}

std::string Unit::contents(CXFile file) const {
    std::size_t size = 0;
    const char* const text = clang_getFileContents(unit_.get(), file, &size);
    return text ? std::string(text, size) : std::string();
}

std::string take(CXString text) {
    const char* const letters = clang_getCString(text);
    std::string result = letters ? letters : "";
    clang_disposeString(text);
    return result;
}

Place place_of(CXSourceLocation location) {
    CXString file;
    unsigned line = 0;
    clang_getPresumedLocation(location, &file, &line, nullptr);
    return {take(file), line};
}

Place place_of(CXCursor cursor) {
    return place_of(clang_getCursorLocation(cursor));
}

std::string name_of(CXCursor cursor) {
    return take(clang_getCursorSpelling(cursor));
}

std::string name_of(CXType type) {
    return take(clang_getTypeSpelling(type));
}

std::string identity_of(CXCursor cursor) {
    return take(clang_getCursorUSR(cursor));
}

std::string qualified_name(CXCursor type, const std::string& separator) {
    std::string name = name_of(type);
    for (CXCursor scope = scope_of(type); !is_outermost(scope); scope = scope_of(scope)) {
        if (!clang_Cursor_isInlineNamespace(scope)) name.insert(0, name_of(scope) + separator);
    }
    return name;
}

std::optional<std::string> why_unnameable(CXCursor type) {
    for (CXCursor part = type; !is_outermost(part); part = scope_of(part)) {
        const std::string is = clang_equalCursors(part, type) ? "is " : "is inside a type that is ";
        if (part.kind == CXCursor_Namespace) {
            if (clang_Cursor_isAnonymous(part)) return "is in an unnamed namespace, and so another type in each file";
        } else if (part.kind == CXCursor_ClassTemplate || part.kind == CXCursor_ClassTemplatePartialSpecialization ||
                   clang_Type_getNumTemplateArguments(clang_getCursorType(part)) >= 0) {
            return is + "a template";
        } else if (!is_struct(part) && part.kind != CXCursor_EnumDecl && part.kind != CXCursor_UnionDecl) {
            return "is local to a function";
        } else if (clang_Cursor_isAnonymous(part)) {
            return is + "unnamed";
        } else if (!is_public(part)) {
            return is + "not public";
        }
    }
    return std::nullopt;
}

bool is_struct(CXCursor cursor) {
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl;
}

bool is_public(CXCursor cursor) {
    const CX_CXXAccessSpecifier access = clang_getCXXAccessSpecifier(cursor);
    return access != CX_CXXPrivate && access != CX_CXXProtected;
}

std::vector<CXCursor> children_of(CXCursor cursor) {
    std::vector<CXCursor> children;
    const auto add = [](CXCursor child, CXCursor /*parent*/, CXClientData data) {
        collect(child, data);
        return CXChildVisit_Continue;
    };
    clang_visitChildren(cursor, add, &children);
    return children;
}

std::vector<CXCursor> bases_of(CXType type) {
    std::vector<CXCursor> bases;
    clang_visitCXXBaseClasses(type, collect, &bases);
    return bases;
}

std::vector<CXCursor> members_of(CXType type) {
    std::vector<CXCursor> members;
    clang_Type_visitFields(type, collect, &members);
    return members;
}

void walk(CXCursor root, FunctionRef<void(CXCursor, CXCursor)> visit) {
    const auto step = [](CXCursor cursor, CXCursor parent, CXClientData data) {
        (*static_cast<decltype(visit)*>(data))(cursor, parent);
        const bool skipped =
            cursor.kind == CXCursor_CompoundStmt && clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
        return skipped ? CXChildVisit_Continue : CXChildVisit_Recurse;
    };
    clang_visitChildren(root, step, &visit);
}

} // namespace orrery::headertool
