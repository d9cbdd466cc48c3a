#pragma once

#include <glm/common.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <array>
#include <limits>

namespace orrery {

/// The top three rows of a 4x4 matrix that acts on column vectors. The default is the identity.
struct alignas(16) Affine {
    std::array<glm::vec4, 3> rows{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

    /// Drops the bottom row.
    static Affine from(const glm::mat4& matrix);

    glm::mat4 matrix() const;
    glm::vec3 column(int index) const { return {rows[0][index], rows[1][index], rows[2][index]}; }
    glm::vec3 position() const { return column(3); }

    glm::vec3 transform_vector(glm::vec3 vector) const {
        return column(0) * vector.x + column(1) * vector.y + column(2) * vector.z;
    }
    glm::vec3 transform_point(glm::vec3 point) const { return transform_vector(point) + position(); }

    friend bool operator==(const Affine&, const Affine&) = default;
};

/// The matrix that applies `second`, then `first`.
Affine operator*(const Affine& first, const Affine& second);

/// An axis-aligned box. The default is empty.
struct Box {
    glm::vec3 min{std::numeric_limits<float>::max()};
    glm::vec3 max{std::numeric_limits<float>::lowest()};

    bool empty() const { return min.x > max.x || min.y > max.y || min.z > max.z; }

    void enclose(glm::vec3 point) { enclose(Box{point, point}); }
    void enclose(const Box& other) {
        min = glm::min(min, other.min);
        max = glm::max(max, other.max);
    }

    /// The smallest box around the eight corners as `matrix.transform_point` rounds them. Empty stays empty.
    [[nodiscard]] Box transformed(const Affine& matrix) const;

    friend bool operator==(const Box&, const Box&) = default;
};

} // namespace orrery
