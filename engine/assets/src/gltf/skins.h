#pragma once

#include "gltf/accessors.h"
#include "gltf/context.h"
#include "gltf/hierarchy.h"

#include <orrery/assets/model.h>

#include <vector>

namespace orrery::reading::gltf {

/// `nodes` is every node of the file, in the file's order.
std::vector<Skin> read_skins(Context& context, Json root, const Accessors& accessors, const Hierarchy& hierarchy,
                             const std::vector<ModelNode>& nodes, const std::vector<Mesh>& meshes);

} // namespace orrery::reading::gltf
