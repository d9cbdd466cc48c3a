#pragma once

#include <orrery/core/geometry.h>

#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

namespace orrery::reading {

inline bool within(float value, float bound) {
    return std::abs(value) <= bound;
}

/// Whether no float in `value`, which holds nothing else, is NaN or larger in size than `bound`.
template <class Floats>
bool within(const Floats& value, float bound) {
    const auto floats = std::bit_cast<std::array<float, sizeof(Floats) / sizeof(float)>>(value);
    return std::ranges::all_of(floats, [bound](float number) { return within(number, bound); });
}

template <class Floats>
bool is_finite(const Floats& value) {
    return within(value, std::numeric_limits<float>::max());
}

/// A finite quaternion in glTF's order, at or near unit length. None if it is zero.
///
/// One that is off only by rounding, to a few digits or to bytes, stays as written. Other viewers use it so, and
/// normalising would move the pose away from the one that its author saw.
inline std::optional<glm::quat> unit_rotation(glm::vec4 xyzw) {
    const double length = glm::length(glm::dvec4(xyzw)); // In double, the squares neither overflow nor vanish.
    if (length == 0) return std::nullopt;
    const glm::vec4 unit(std::abs(length - 1) <= 0.02 ? glm::dvec4(xyzw) : glm::dvec4(xyzw) / length);
    return glm::quat::wxyz(unit.w, unit.x, unit.y, unit.z);
}

} // namespace orrery::reading
