#pragma once

#include <orrery/core/transform.h>
#include <orrery/world/world.h>

#include <span>
#include <vector>

namespace orrery::editor::viewport {

/// A box around the meshes at and under these entities, hidden or not, and around the origins of those that have none.
Box box_around(World& world, std::span<const Entity> tops);

/// A box around what is drawn, or if nothing is, around the origins of all active entities.
Box box_around_all(World& world);

/// A box that an entity carries along, so that it need not be found again while that is dragged.
struct Outline {
    Entity carrier; ///< Null for the world.
    Affine within;  ///< From the box's space to the carrier's.
    Box box;
};

constexpr std::size_t most_outlines = 256;

/// A box along its own axes for each entity that has meshes at or under it. Too many entities share one.
std::vector<Outline> outlines_of(World& world, std::span<const Entity> tops);

} // namespace orrery::editor::viewport
