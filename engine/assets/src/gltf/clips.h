#pragma once

#include "gltf/accessors.h"
#include "gltf/context.h"
#include "gltf/hierarchy.h"

#include <orrery/assets/model.h>

#include <vector>

namespace orrery::reading::gltf {

/// One clip for each animation. `nodes` is every node of the file, in the file's order.
std::vector<Clip> read_clips(Context& context, Json root, const Accessors& accessors, const Hierarchy& hierarchy,
                             const std::vector<ModelNode>& nodes);

} // namespace orrery::reading::gltf
