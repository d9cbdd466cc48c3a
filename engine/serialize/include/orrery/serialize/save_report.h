#pragma once

#include <orrery/core/type_key.h>

#include <cstddef>
#include <vector>

namespace orrery {

/// What a file could not hold.
struct SaveReport {
    /// Components and resources without a schema, in order of name; and from an app, then, queued events without one.
    std::vector<TypeKey> left_out;
    /// References to living entities that a scene does not include, which it holds as null. A `SoftRef` would last.
    std::size_t outside_references = 0;
};

} // namespace orrery
