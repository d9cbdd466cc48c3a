#pragma once

#include "system.h"

namespace orrery::detail {

/// How two systems' access sets meet.
struct Conflict {
    TypeKey type = nullptr;        ///< The first that one writes and the other touches; null if there is none.
    bool own_entities_only = true; ///< Each reaches every such type only for its own entities.
};

Conflict find_conflict(const System& first, const System& second);

/// Refuses options that cannot work, and parameters with which a system could race with itself.
Result<> check_system(const System& system);

} // namespace orrery::detail
