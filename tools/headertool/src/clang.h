#pragma once

// As much of libclang as the tool uses, as values.

#include "problems.h"

#include <orrery/core/function_ref.h>

#include <clang-c/Index.h>

#include <map>
#include <memory>
#include <optional>
#include <span>

namespace orrery::headertool {

/// Text that stands in for files, by path.
using Overlay = std::map<std::string, std::string>;

enum class Bodies { Parse, Skip };

/// A parsed translation unit. Its cursors and types last as long as it does.
class Unit {
public:
    /// If libclang gives up altogether, the unit is empty and has one error that says so.
    Unit(const std::string& path, std::span<const std::string> flags, const Overlay& overlay, Bodies bodies);

    /// What the compiler found, without its warnings.
    std::vector<Problem> errors() const;

    CXCursor root() const { return clang_getTranslationUnitCursor(unit_.get()); }

    /// Every file that was read, but for the main one.
    std::vector<std::string> included_files() const;

    /// The text of a file as it was parsed.
    std::string contents(CXFile file) const;

    /// Null if the file was not read.
    CXFile file(const std::string& path) const { return clang_getFile(unit_.get(), path.c_str()); }

private:
    std::string path_;
    std::unique_ptr<void, void (*)(CXIndex)> index_;
    std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_;
};

/// Takes over a string of libclang's.
std::string take(CXString text);

Place place_of(CXSourceLocation location);
Place place_of(CXCursor cursor);
std::string name_of(CXCursor cursor);
std::string name_of(CXType type);

/// Tells a declaration from all others, and is the same for its redeclarations.
std::string identity_of(CXCursor cursor);

/// The scopes and the name of a type, outermost first, without inline namespaces.
std::string qualified_name(CXCursor type, const std::string& separator);

/// Why code in another file cannot name a type, as in "is in an unnamed namespace". None if it can.
std::optional<std::string> why_unnameable(CXCursor type);

bool is_struct(CXCursor cursor);
bool is_public(CXCursor cursor);

std::vector<CXCursor> children_of(CXCursor cursor);
/// The direct bases and the data members of a struct, also of a template's instance.
std::vector<CXCursor> bases_of(CXType type);
std::vector<CXCursor> members_of(CXType type);

/// Visits everything under `root` in order, but for the bodies of functions in system headers.
void walk(CXCursor root, FunctionRef<void(CXCursor cursor, CXCursor parent)> visit);

} // namespace orrery::headertool
