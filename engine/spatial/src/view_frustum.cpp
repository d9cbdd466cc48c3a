#include <orrery/spatial/view_frustum.h>

#include <glm/matrix.hpp>

namespace orrery {

ViewFrustum ViewFrustum::from_matrix(const glm::mat4& view_projection, float lowest_depth) {
    const glm::mat4 rows = glm::transpose(view_projection);
    const glm::vec4 w = rows[3];
    return {{w + rows[0], w - rows[0], w + rows[1], w - rows[1], rows[2] - lowest_depth * w, w - rows[2]}};
}

ViewFrustum ViewFrustum::from_camera(glm::vec3 position, glm::quat rotation, float field_of_view, float aspect,
                                     float near_plane, float far_plane) {
    const auto plane = [&](glm::vec3 local_normal, float offset) {
        const glm::vec3 normal = rotation * glm::normalize(local_normal);
        return glm::vec4(normal, offset - glm::dot(normal, position));
    };
    const float up = std::tan(field_of_view / 2), right = up * aspect;
    return {{plane({1, 0, -right}, 0), plane({-1, 0, -right}, 0), plane({0, 1, -up}, 0), plane({0, -1, -up}, 0),
             plane({0, 0, -1}, -near_plane), plane({0, 0, 1}, far_plane)}};
}

} // namespace orrery
