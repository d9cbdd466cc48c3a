#pragma once

#include "gltf/accessors.h"
#include "gltf/context.h"

#include <orrery/assets/mesh.h>

#include <vector>

namespace orrery::reading::gltf {

std::vector<Mesh> read_meshes(Context& context, Json root, const Accessors& accessors);

/// The `weights` of a mesh or a node, cut or filled with zeros to `count`.
SharedArray<float> read_morph_weights(Context& context, Json list, std::size_t count);

} // namespace orrery::reading::gltf
