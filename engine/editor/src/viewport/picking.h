#pragma once

// What the user points at. World matrices must be up to date. Each call looks at the bounds of all that is drawn, and
// at the vertices of only the meshes that those leave in doubt.

#include "lens.h"

#include <orrery/world/world.h>

#include <span>
#include <vector>

namespace orrery::editor::viewport {

struct Pick {
    Entity entity;
    double depth = 0;
};

/// The nearest mesh that a pixel shows. Faces that the renderer culls do not count, and lines and points do within a
/// few pixels. Textures are not read, so a hole in a mask is solid.
std::optional<Pick> pick(World& world, const Lens& lens, glm::dvec2 pixel);

/// The meshes that lie wholly within a rectangle, or have a copy that does, hidden behind others or not.
std::vector<Entity> pick_within(World& world, const Lens& lens, glm::dvec2 low, glm::dvec2 high);

/// The instances of models and prefabs that an entity is a part of, from the outermost in, and then the entity itself.
std::vector<Entity> nesting_of(const World& world, Entity entity);

/// The first of `nesting_of` for each, in time that does not grow with how deep they lie.
std::vector<Entity> outermost_of(const World& world, std::span<const Entity> entities);

} // namespace orrery::editor::viewport
