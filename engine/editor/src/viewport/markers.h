#pragma once

#include "lens.h"

#include <orrery/world/world.h>

#include <cstdint>
#include <vector>

namespace orrery::editor::viewport {

/// Stands for an entity that draws nothing, so that it can be seen and clicked.
struct Marker {
    enum class Kind : std::uint8_t { Camera, Light, Empty };

    Entity entity;
    Kind kind = Kind::Empty;
    double depth = 0;
};

constexpr std::size_t most_markers = 200;

/// Those in view: cameras and lights first, and then the nearest. The nodes of models have none, and nor have
/// instances, which are clicked by their parts.
std::vector<Marker> find_markers(World& world, const Lens& lens);

/// Where the entity's origin is in the picture, if it is in front of the eye.
std::optional<glm::dvec2> pixel_of(const World& world, const Lens& lens, Entity entity);

} // namespace orrery::editor::viewport
