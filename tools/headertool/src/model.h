#pragma once

// What the tool has learnt from the headers. Nothing here refers to libclang.

#include "problems.h"

#include <cstdint>
#include <optional>

namespace orrery::headertool {

struct FieldOptions {
    std::uint32_t id = 0; ///< 0 after an error.
    std::optional<double> min;
    std::optional<double> max;
    bool read_only = false;
    bool transient = false;
};

struct FieldType {
    /// As C++ in which no name can be taken for another. Empty if generated code cannot name a part of it.
    std::string spelling;
    /// The `ReflectedType::spelling` of the annotated struct or enum that it is or holds, if any.
    std::string needs;
    /// Whether a range can apply to it.
    bool holds_numbers = false;
};

struct ReflectedField {
    std::string name;
    Place place;
    FieldOptions options;
    FieldType type;
    /// The field declared before it in the same struct, as opposed to a base, if any.
    std::string follows;
};

struct ReflectedEnumerator {
    std::string name;
    bool is_alias; ///< An earlier one has its value.
};

struct TypeOptions {
    std::string name;
    std::optional<std::uint64_t> id;
    std::uint32_t version = 1;
    std::string tier; ///< An enumerator of `SnapshotTier`, or empty for the default.
};

/// Enough of a struct's make-up for the compiler to see that a member was added.
struct Shape {
    std::string type;  ///< In C++. Empty if generated code cannot name it.
    std::size_t parts; ///< Direct bases and members.
    std::size_t size;
};

struct ReflectedType {
    std::string spelling; ///< As in `::game::Health`.
    Place place;
    bool is_enum;
    bool listed; ///< Defined in one of the target's own headers, and not in one that they include.
    TypeOptions options;
    std::vector<ReflectedField> fields; ///< Those of bases first.
    std::vector<ReflectedEnumerator> enumerators;
    std::vector<Shape> shapes; ///< Of the struct and of its bases.
};

} // namespace orrery::headertool
