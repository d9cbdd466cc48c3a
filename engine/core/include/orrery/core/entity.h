#pragma once

#include <orrery/core/handle.h>

namespace orrery {

struct EntityTag;

/// Names one entity of a world. Copy it freely; it resolves in systems and between ticks, until the entity's end.
using Entity = Handle<EntityTag>;

} // namespace orrery
