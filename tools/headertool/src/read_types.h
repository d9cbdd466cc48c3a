#pragma once

#include "model.h"
#include "probe.h"

namespace orrery::headertool {

/// Every struct and enum with `ORRERY_REFLECT`, in order of definition. `listed` holds the target's own headers.
std::vector<ReflectedType> read_types(std::span<const Annotation> annotations, std::span<const CXFile> listed,
                                      const Probe& probe, Problems& problems);

} // namespace orrery::headertool
