#pragma once

#include "clang.h"

namespace orrery::headertool {

enum class Macro { Reflect, Field, Skip, HandRegistered };

/// `min = 0`, or `transient` with no value. A field's id is an option with no name.
struct Option {
    std::string name;
    std::optional<std::string> value;
};

/// One use of a macro of annotate.h.
struct Annotation {
    Macro macro;
    std::string written;         ///< As in `ORRERY_FIELD(1, max = LIMIT)`.
    std::vector<Option> options; ///< With macros expanded.
    CXCursor target;
    CXFile file;
    unsigned use; ///< Differs between any two annotations of a unit, even two that one macro writes.
    Place place;
    unsigned last_line;
};

/// Those on one declaration.
std::vector<Annotation> annotations_of(CXCursor declaration);

/// All in a unit, in order. One that is out of place is an error, and is left out.
std::vector<Annotation> find_annotations(const Unit& unit, Problems& problems);

} // namespace orrery::headertool
