// With `turn` the rotation from the axes of A to those of B, the result is turn^t * mix(A, inverse(turn) * B, t). That
// gives A and B at the ends for any rotation at all, so nothing has to be split into scale and shear, and where a
// matrix is too flat to have axes the identity serves.

#include "interpolation.h"

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

namespace orrery::rendering {
namespace {

// The square of the sine below which two directions count as parallel.
constexpr float parallel = 1e-8F;

// Dividing by the largest part first keeps the square within range. Zero stays zero.
glm::vec3 direction(glm::vec3 vector) {
    const float largest = std::max({std::abs(vector.x), std::abs(vector.y), std::abs(vector.z)});
    return largest > 1e-30F ? glm::normalize(vector / largest) : glm::vec3(0);
}

// Perpendicular unit axes that follow the columns, and are left-handed if those are.
std::optional<glm::mat3> axes_of(const glm::mat3& matrix) {
    glm::vec3 x = direction(matrix[0]);
    glm::vec3 y = direction(matrix[1]);
    const glm::vec3 third = direction(matrix[2]);
    if (x == glm::vec3(0)) x = direction(glm::cross(y, third));
    if (const glm::vec3 across = glm::cross(x, y); glm::dot(across, across) < parallel) y = glm::cross(third, x);
    glm::vec3 z = glm::cross(x, y);
    if (!(glm::dot(z, z) >= parallel)) return std::nullopt;
    y = glm::normalize(glm::cross(z, x));
    z = glm::cross(x, y);
    return glm::mat3(x, y, glm::dot(z, third) < -1e-4F ? -z : z);
}

glm::mat3 turn_between(const glm::mat3& from, const glm::mat3& to) {
    std::optional<glm::mat3> first = axes_of(from);
    const std::optional<glm::mat3> second = axes_of(to);
    if (!first || !second) return {1};
    if (glm::determinant(*first) * glm::determinant(*second) < 0) {
        // No rotation mirrors. The axis that changed most shrinks through zero instead.
        const auto kept = [&](int axis) { return glm::dot((*first)[axis], (*second)[axis]); };
        int flipped = kept(1) < kept(0) ? 1 : 0;
        if (kept(2) < kept(flipped)) flipped = 2;
        (*first)[flipped] *= -1;
    }
    return *second * glm::transpose(*first);
}

glm::mat3 part_of(const glm::mat3& turn, float fraction) {
    glm::quat whole = glm::quat_cast(turn);
    // At half a turn both ways are as short. The margin keeps rounding from choosing between them.
    if (whole.w < -1e-4F) whole = -whole;
    const glm::vec3 axis{whole.x, whole.y, whole.z};
    const float sine = glm::length(axis);
    const float angle = std::atan2(sine, whole.w) * fraction;
    return glm::mat3_cast(glm::quat(std::cos(angle), axis * (sine > 1e-4F ? std::sin(angle) / sine : fraction)));
}

} // namespace

Affine interpolate(const Affine& previous, const Affine& current, float fraction) {
    if (fraction <= 0) return previous;
    if (fraction >= 1) return current;
    Affine result = current;
    if (!same_axes(previous, current)) {
        const glm::mat3 from(previous.column(0), previous.column(1), previous.column(2));
        const glm::mat3 to(current.column(0), current.column(1), current.column(2));
        const glm::mat3 turn = turn_between(from, to);
        const glm::mat3 rows =
            glm::transpose(part_of(turn, fraction) * (from + (glm::transpose(turn) * to - from) * fraction));
        for (int row = 0; row < 3; ++row) result.rows[row] = glm::vec4(rows[row], 0);
    }
    for (std::size_t row = 0; row < 3; ++row) {
        result.rows[row].w = previous.rows[row].w + (current.rows[row].w - previous.rows[row].w) * fraction;
    }
    return result;
}

} // namespace orrery::rendering
