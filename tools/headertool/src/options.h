#pragma once

#include "model.h"
#include "probe.h"

namespace orrery::headertool {

/// Reads `ORRERY_REFLECT(...)`. An option with an error keeps its default.
TypeOptions read_type_options(const Annotation& annotation, const Probe& probe, Problems& problems);

/// Reads `ORRERY_FIELD(...)`, likewise. A missing id is left to the caller, which knows a free one.
FieldOptions read_field_options(const Annotation& annotation, const Probe& probe, Problems& problems);

/// Reports options that the macro does not have, or that are given twice or without their value.
void check_option_names(const Annotation& annotation, Problems& problems);

} // namespace orrery::headertool
