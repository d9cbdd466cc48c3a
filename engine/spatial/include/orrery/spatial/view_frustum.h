#pragma once

#include <orrery/core/transform.h>

namespace orrery {

/// The space within six planes. A point is inside a plane where `dot(plane, vec4(point, 1)) >= 0`, so a plane of zeros
/// rules out nothing. The normals need not have unit length.
struct ViewFrustum {
    std::array<glm::vec4, 6> planes{};

    /// What `projection * view` shows, for a depth from 0 to 1 as in Vulkan, reversed or not. An OpenGL matrix has
    /// `lowest_depth` -1.
    static ViewFrustum from_matrix(const glm::mat4& view_projection, float lowest_depth = 0);

    /// What a camera sees along its -Z. `field_of_view` is vertical, in radians, and `aspect` is width over height.
    static ViewFrustum from_camera(glm::vec3 position, glm::quat rotation, float field_of_view, float aspect,
                                   float near_plane, float far_plane = std::numeric_limits<float>::infinity());
};

} // namespace orrery
