#pragma once

#include <orrery/core/geometry.h>

#include <optional>

namespace orrery {

class Snapshot;

/// Where a frame is seen from. There is no far plane.
struct View {
    glm::vec3 eye{0, 0, 5};
    glm::vec3 target{0}; ///< Shadows are sharpest up to about this far away.
    glm::vec3 up{0, 1, 0};
    float field_of_view = 0.8F; ///< Vertical, in radians.
    float near_plane = 0;       ///< 0 picks a hundredth of the way to the target.

    /// A three-quarter view, from the front left and above, that holds all of `box` in a picture whose width is
    /// `aspect` times its height. An empty box counts as the cube from -1 to 1.
    static View framing(const Box& box, float aspect);

    /// Where a point is in a picture of this aspect, from (0, 0) at its top left to (1, 1). Empty if it is nearer than
    /// the near plane, or behind.
    std::optional<glm::vec2> project(glm::vec3 point, float aspect) const;

    /// The same view once the world's origin has moved by `offset`.
    [[nodiscard]] View shifted(glm::dvec3 offset) const;

    friend bool operator==(const View&, const View&) = default;
};

/// A box around what the snapshot draws at its own tick, with morphed and skinned meshes where their weights and
/// joints put them. Empty if it draws nothing. It reads every vertex of such meshes. Any thread may call it.
Box visible_bounds(const Snapshot& snapshot);

} // namespace orrery
