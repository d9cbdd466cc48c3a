#pragma once

#include <orrery/core/geometry.h>

namespace orrery::rendering {

/// The matrix `fraction` of the way from `previous` to `current`: the origin moves in a line, the axes turn the short
/// way at a steady rate, and scale and shear change evenly. Exact at 0, at 1 and for equal matrices, and finite for
/// singular ones. This is the reference for shaders/interpolate.comp.
Affine interpolate(const Affine& previous, const Affine& current, float fraction);

/// Whether two matrices differ in their position at most.
inline bool same_axes(const Affine& first, const Affine& second) {
    return glm::vec3(first.rows[0]) == glm::vec3(second.rows[0]) &&
           glm::vec3(first.rows[1]) == glm::vec3(second.rows[1]) &&
           glm::vec3(first.rows[2]) == glm::vec3(second.rows[2]);
}

/// Whether no part is infinite or NaN.
inline bool finite(glm::vec3 vector) {
    return vector * 0.0F == glm::vec3(0);
}
inline bool finite(const Affine& matrix) {
    return matrix.rows[0] * 0.0F + matrix.rows[1] * 0.0F + matrix.rows[2] * 0.0F == glm::vec4(0);
}

} // namespace orrery::rendering
