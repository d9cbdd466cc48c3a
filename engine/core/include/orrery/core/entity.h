#pragma once

#include <orrery/core/handle.h>

namespace orrery {

struct EntityTag;
struct SceneTag;

/// Names one entity of a world. Copy it freely; it resolves in systems and between ticks, until the entity's end.
using Entity = Handle<EntityTag>;

/// Names one scene of a world: a set of entities that are unloaded together.
using SceneId = Handle<SceneTag>;

} // namespace orrery
