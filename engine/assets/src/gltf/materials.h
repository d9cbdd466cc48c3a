#pragma once

#include "gltf/buffers.h"
#include "gltf/context.h"

#include <orrery/assets/image.h>
#include <orrery/assets/material.h>

#include <vector>

namespace orrery::reading::gltf {

/// An image that cannot be fetched or decoded is left empty, with a warning.
std::vector<Image> read_images(Context& context, Json root, const std::vector<BufferView>& views);

/// The materials, with their textures and samplers folded in.
std::vector<Material> read_materials(Context& context, Json root);

} // namespace orrery::reading::gltf
