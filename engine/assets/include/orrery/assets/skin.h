#pragma once

#include <orrery/core/geometry.h>

#include <cstdint>
#include <string>
#include <vector>

namespace orrery {

/// The nodes that bend a mesh. Joint `i` takes a vertex to `world(joints[i]) * inverse_bind_matrices[i] * vertex`.
struct Skin {
    /// Stands in for a joint outside the model's scene: use the world matrix of the model as a whole. The joint's rest
    /// pose is part of its inverse bind matrix, so its vertices stay where they rest.
    static constexpr std::uint32_t model_origin = 0xFFFF'FFFF;

    std::string name;
    std::vector<std::uint32_t> joints;         ///< Indices into `Model::nodes`, or `model_origin`.
    std::vector<Affine> inverse_bind_matrices; ///< One for each joint.
};

} // namespace orrery
