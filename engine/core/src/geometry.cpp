#include <orrery/core/geometry.h>

#include <glm/matrix.hpp>

namespace orrery {

Affine Affine::from(const glm::mat4& matrix) {
    const glm::mat4 transposed = glm::transpose(matrix);
    return {{transposed[0], transposed[1], transposed[2]}};
}

glm::mat4 Affine::matrix() const {
    return glm::transpose(glm::mat4(rows[0], rows[1], rows[2], {0, 0, 0, 1}));
}

Affine operator*(const Affine& first, const Affine& second) {
    Affine product;
    for (std::size_t index = 0; index < 3; ++index) {
        const glm::vec4 row = first.rows[index];
        product.rows[index] =
            row.x * second.rows[0] + row.y * second.rows[1] + row.z * second.rows[2] + glm::vec4(0, 0, 0, row.w);
    }
    return product;
}

// Rounding is monotonic, so summing the extreme products in transform_point's order bounds every corner exactly.
Box Box::transformed(const Affine& matrix) const {
    if (empty()) return {};
    Box result{glm::vec3(0), glm::vec3(0)};
    for (int axis = 0; axis < 3; ++axis) {
        const glm::vec3 low = matrix.column(axis) * min[axis];
        const glm::vec3 high = matrix.column(axis) * max[axis];
        result.min += glm::min(low, high);
        result.max += glm::max(low, high);
    }
    return {result.min + matrix.position(), result.max + matrix.position()};
}

} // namespace orrery
