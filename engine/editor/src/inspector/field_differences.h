#pragma once

#include "field_place.h"
#include "workspace.h"

#include <string>
#include <unordered_map>

namespace orrery::editor {

/// Finds the values in which the selected entities differ from the primary one. A call compares a slice of the
/// selection at most, so in a very large one the answer takes some frames to settle, and then costs nothing.
class FieldDifferences {
public:
    static constexpr std::size_t slice = 2048;

    /// Whether another entity that has the component has another value there, or none. Of a list or an optional only
    /// the length counts.
    bool differs(const Workspace& space, const FieldPlace& place);

private:
    struct Search {
        std::uint64_t revision = 0; ///< When it began.
        std::size_t next = 0;
        bool differs = false;
    };

    std::unordered_map<std::string, Search> searches_;
    std::uint64_t selection_ = 0;
};

} // namespace orrery::editor
