#pragma once

#include "gltf/context.h"

#include <cstdint>
#include <vector>

namespace orrery::reading::gltf {

/// How the nodes of a file hang together: as a forest, without cycles. All numbers are node indices of the file.
struct Hierarchy {
    static constexpr std::uint32_t none = 0xFFFF'FFFF;

    std::vector<std::uint32_t> parents;        ///< Of each node, or `none`.
    std::vector<std::uint32_t> all;            ///< Every node, depth first.
    std::vector<std::uint32_t> scene;          ///< The nodes of the default scene, depth first.
    std::vector<std::uint32_t> place_in_scene; ///< Of each node: where it is in `scene`, or `none`.
};

Hierarchy read_hierarchy(Context& context, Json root);

} // namespace orrery::reading::gltf
