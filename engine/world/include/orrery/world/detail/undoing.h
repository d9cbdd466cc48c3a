#pragma once

// What it takes to put a world back as it was, a piece at a time.

#include <orrery/world/accessor.h>

namespace orrery::detail {

/// Keeps the slot of an entity that has just ended from being reused, so that its handle can name nothing else. To
/// saves and checkpoints a held slot is a retired one.
void hold_slot(World& world, Entity ended);

/// Lets a held slot be used again, under its next generation.
void free_slot(World& world, Entity ended);

/// Brings an entity whose slot is held back under its own handle, as the last child of `parent` or a root of `scene`.
/// It has no components but `local`, which a child needs.
void revive(World& world, Entity ended, Entity parent, SceneId scene, Transform* local);

/// These take an entity that has a parent. Null stands for the end of its siblings.
Entity next_sibling(World& world, Entity child);
void move_before(World& world, Entity child, Entity sibling);

/// Visits the pools that hold a living entity, at a cost that follows their number.
void each_pool_of(World& world, Entity entity, FunctionRef<void(Pool&)> visit);

/// Calls each `WriteObserver`.
void tell_observers(World& world, const FieldWrite& write);

} // namespace orrery::detail
