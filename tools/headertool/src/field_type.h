#pragma once

#include "clang.h"
#include "model.h"

#include <orrery/core/result.h>

#include <set>

namespace orrery::headertool {

/// The types that will have a schema, by `identity_of`.
struct KnownTypes {
    std::set<std::string> reflected;
    std::set<std::string> hand_registered;
};

/// Accepts what value_type.h describes. The error says why the type cannot be a field, and what to use instead.
Result<FieldType> read_field_type(CXType type, const KnownTypes& known);

/// As in `::game::Health`. Empty if generated code cannot name the type.
std::string spelling_of(CXCursor type);

} // namespace orrery::headertool
