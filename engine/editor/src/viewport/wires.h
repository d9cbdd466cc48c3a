#pragma once

// The lines that are drawn over the scene, in the world's space.

#include "lens.h"

#include <orrery/core/function_ref.h>
#include <orrery/scene/origin.h>
#include <orrery/world/world.h>

namespace orrery::editor::viewport {

using DrawWire = FunctionRef<void(glm::dvec3 from, glm::dvec3 to)>;

void box_wires(const Box& box, const Affine& matrix, DrawWire draw);

/// A part of a circle, which sets out from `centre + first` towards `centre + second`.
void arc_wires(glm::dvec3 centre, glm::dvec3 first, glm::dvec3 second, double turns, DrawWire draw);

/// The entity's `Collider` and `CharacterController`, as physics scales them. A hull or mesh shows as its bounds.
void collider_wires(const World& world, Entity entity, DrawWire draw);

/// What a `Camera` that follows nothing looks at, as a pyramid with this much length.
void camera_wires(const World& world, Entity entity, double length, double aspect, DrawWire draw);

/// The ground's grid around what the lens looks at, in absolute coordinates and with a power of ten between its lines.
/// `strength` fades from 1 to 0. `axis` is 0 or 2 for a piece of the X or Z axis, and otherwise -1.
void grid_wires(const Lens& lens, const WorldOrigin& origin,
                FunctionRef<void(glm::dvec3 from, glm::dvec3 to, double strength, int axis)> draw);

} // namespace orrery::editor::viewport
