#pragma once

#include <orrery/assets/assets.h>
#include <orrery/snapshot/snapshot.h>

/// An SVG picture of the meshes near the origin, each drawn as its bounding box, from above and to one side.
std::string draw_boxes(const orrery::Snapshot& snapshot, const orrery::Assets& assets);
