#pragma once

#include "mesh_data.h"

#include <orrery/render/view.h>
#include <orrery/snapshot/snapshot.h>

namespace orrery::rendering {

/// `visible_bounds`, with memory that the caller keeps from call to call.
Box visible_bounds(const Snapshot& snapshot, std::vector<Affine>& joints);

/// A `View` with its axes. What the view has that is not finite, or that gives no direction, is replaced.
struct Eye {
    Eye(const View& view, float aspect);

    /// From positions relative to the eye. Depth is 1 at the near plane and 0 at infinity.
    glm::mat4 to_clip() const;

    /// For a sphere relative to the eye.
    bool sees(const Sphere& sphere) const {
        const float depth = glm::dot(sphere.centre, forward);
        return depth + sphere.radius >= near_plane &&
               std::abs(glm::dot(sphere.centre, right)) - depth * slope.x <= sphere.radius * secant.x &&
               std::abs(glm::dot(sphere.centre, up)) - depth * slope.y <= sphere.radius * secant.y;
    }

    glm::vec3 position;
    glm::vec3 right;
    glm::vec3 up;
    glm::vec3 forward;
    glm::vec2 slope; ///< Half the width and height of the picture at depth 1.
    glm::vec2 secant;
    float near_plane;
    float focus; ///< The distance to the target.
};

/// Finds the view for frames that bring none, and remembers what that needs from frame to frame.
class CameraRig {
public:
    View view(const Snapshot& snapshot, float fraction, float seconds, float aspect);

    /// Makes the next view jump to its place.
    void forget();

private:
    struct Trail {
        Entity target;
        std::uint64_t snapped;
        glm::vec3 position; // The target's, in the last frame.
        glm::vec3 behind;   // From there to the point that the camera keeps its offset from.
    };

    void move_origin(glm::dvec3 origin);
    View follow(const Camera& camera, const SnapshotPose& target, float fraction, float seconds);
    View frame_everything(const Snapshot& snapshot, float aspect);

    std::uint64_t epoch_ = 0;
    glm::dvec3 origin_{0};
    std::optional<Trail> trail_;
    Box framed_;
    std::vector<Affine> joints_;
};

} // namespace orrery::rendering
