#pragma once

// Floats are precise only near zero, so a large world moves its zero along. A *world* position is what a `Transform`
// of a root holds. An *absolute* position is in doubles, and stays the same when the origin shifts.

#include <orrery/core/result.h>

#include <glm/vec3.hpp>

namespace orrery {

class Events;
class WorkerPool;
class World;

/// A resource: the absolute position of the world's (0, 0, 0). A world has none until its first shift, so a system
/// takes `const WorldOrigin*`. Change it only with `shift_origin`.
struct WorldOrigin {
    glm::dvec3 position{0};

    glm::dvec3 to_absolute(glm::vec3 world) const { return position + glm::dvec3(world); }
    glm::vec3 to_world(glm::dvec3 absolute) const { return glm::vec3(absolute - position); }

    friend bool operator==(const WorldOrigin&, const WorldOrigin&) = default;
};

/// An event: the origin has moved, and every root with it. It is triggered, so handlers run within `shift_origin`.
struct OriginShifted {
    glm::dvec3 offset{0}; ///< The new origin less the old.
    glm::dvec3 origin{0}; ///< The new one.

    /// A world position from before the shift, as it is after. These are the bits that a root there got.
    [[nodiscard]] glm::vec3 shifted(glm::vec3 before) const { return glm::vec3(glm::dvec3(before) - offset); }
};

/// The world's resource, or zero if it has none.
WorldOrigin world_origin(const World& world);

/// Puts the origin at an absolute position, and changes every root's `Transform`, in all scenes and whether active or
/// not, so that it stays where it is. World matrices, physics and its queries have followed when it returns.
///
/// Call it between ticks or in a system that takes `World&`, outside any query's loop. It does nothing if the origin
/// is there already. Fails, and changes nothing, unless each coordinate is within 1e15.
Result<> shift_origin(World& world, Events& events, glm::dvec3 origin, WorkerPool* workers = nullptr);

} // namespace orrery
