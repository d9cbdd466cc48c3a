#pragma once

#include "model.h"

#include <span>

namespace orrery::headertool {

/// Reports types that share a name or an id with each other or with one of the engine's.
void check_unique(std::span<const ReflectedType> types, Problems& problems);

/// The listed types and those that their fields hold, each after all that it holds. Reports cycles.
std::vector<const ReflectedType*> registration_order(std::span<const ReflectedType> types, Problems& problems);

} // namespace orrery::headertool
