#pragma once

#include "gltf/accessors.h"
#include "gltf/context.h"
#include "gltf/hierarchy.h"

#include <orrery/assets/model.h>

#include <vector>

namespace orrery::reading::gltf {

/// Every node of the file, in the file's order, as yet without its parent.
std::vector<ModelNode> read_nodes(Context& context, Json root, const Accessors& accessors,
                                  const std::vector<Mesh>& meshes);

/// Keeps the nodes of the default scene, in the order of `Model::nodes`, and links them to their parents.
std::vector<ModelNode> select_scene(Context& context, Json root, std::vector<ModelNode> nodes,
                                    const Hierarchy& hierarchy);

} // namespace orrery::reading::gltf
