#include <orrery/core/transform.h>

#include <glm/geometric.hpp>

#include <cmath>

namespace orrery {
namespace {

/// Axes that are this close to square are taken as square: the rest is the rounding of a few float products.
constexpr double shear_tolerance = 2e-6;

/// Square unit axes that follow the columns as far as those are independent. Always right-handed.
glm::dmat3 nearest_axes(const glm::dmat3& linear) {
    glm::dmat3 axes(0);
    const auto try_axis = [&](int axis, glm::dvec3 direction, double least) {
        if (axes[axis] != glm::dvec3(0)) return;
        const double length = glm::length(direction);
        for (int other = 0; other < 3; ++other) direction -= axes[other] * glm::dot(axes[other], direction);
        if (glm::length(direction) > least * length) axes[axis] = glm::normalize(direction);
    };
    for (int axis = 0; axis < 3; ++axis) try_axis(axis, linear[axis], 1e-7);
    for (int axis = 0; axis < 3; ++axis) {
        for (int guess = 0; guess < 3; ++guess) try_axis(axis, glm::dmat3(1)[(axis + guess) % 3], 0.5);
    }
    if (glm::determinant(axes) < 0) {
        // Mirror the axis that points furthest from its own direction, so that a plain flip comes back as itself.
        int mirrored = 0;
        for (int axis = 1; axis < 3; ++axis) {
            if (axes[axis][axis] < axes[mirrored][mirrored]) mirrored = axis;
        }
        axes[mirrored] = -axes[mirrored];
    }
    return axes;
}

} // namespace

Affine Transform::matrix() const {
    const glm::mat3 axes = glm::mat3_cast(rotation);
    Affine result;
    for (int row = 0; row < 3; ++row) {
        result.rows[row] = {glm::vec3(axes[0][row], axes[1][row], axes[2][row]) * scale, position[row]};
    }
    return result;
}

Decomposition decompose(const glm::dmat4& matrix) {
    const glm::dmat3 linear(matrix);
    const glm::dmat3 axes = nearest_axes(linear);
    glm::dmat3 rest = glm::transpose(axes) * linear;

    Decomposition result;
    result.transform.position = matrix[3];
    result.transform.rotation = glm::normalize(glm::quat_cast(axes));

    bool sheared = false;
    for (int column = 0; column < 3; ++column) {
        result.transform.scale[column] = static_cast<float>(rest[column][column]);
        for (int row = 0; row < 3; ++row) {
            sheared |= row != column && std::abs(rest[column][row]) > shear_tolerance * glm::length(linear[column]);
        }
    }
    if (!sheared) return result;

    for (int row = 0; row < 3; ++row) {
        // A collapsed axis has no scale to divide by, so the shear keeps that row whole.
        float& scale = result.transform.scale[row];
        if (std::abs(scale) <= shear_tolerance * glm::length(linear[row]) || !std::isnormal(scale)) scale = 1;
        for (int column = 0; column < 3; ++column) rest[column][row] /= scale;
    }
    result.shear = Shear{rest};
    return result;
}

} // namespace orrery
