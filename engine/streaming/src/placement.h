#pragma once

// Decides which file each tree of a scene goes to.

#include "cell_folder.h"
#include "outline.h"

namespace orrery::detail::cutting {

struct Placement {
    std::string describe(const CellFolder::Slot& slot) const;

    std::vector<std::string> layers;     ///< Those of the options, and then those that roots name.
    std::vector<CellFolder::Slot> slots; ///< Of each tree.
    glm::dvec3 origin{0};                ///< From which the scene's positions count.
    std::vector<std::string> warnings;
};

/// Throws a `Refusal`.
Placement place_trees(const Outline& outline, const CellWriterOptions& options);

} // namespace orrery::detail::cutting
