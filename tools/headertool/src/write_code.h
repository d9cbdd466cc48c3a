#pragma once

#include "model.h"

#include <set>
#include <span>

namespace orrery::headertool {

/// An annotation that the compiler should find again; see check_annotations.h.
struct ReadAnnotation {
    Place place; ///< The file is a bare name.
    std::string written;

    friend auto operator<=>(const ReadAnnotation&, const ReadAnnotation&) = default;
};

/// The source file that defines `void function(orrery::Schemas&)`. It depends on nothing but the arguments.
std::string write_code(const std::string& function, std::span<const std::string> includes,
                       const std::set<ReadAnnotation>& annotations, std::span<const ReflectedType* const> types);

} // namespace orrery::headertool
