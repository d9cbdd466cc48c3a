#pragma once

// "orrery.step_physics" sends these at `ChannelPriority::Physics`, each type in order of entity. A body is named by the
// entity with its `RigidBody` or `CharacterController`, or else with its `Collider`.

#include <orrery/core/entity.h>

#include <glm/vec3.hpp>

namespace orrery {

/// Two bodies have come to touch, of which at least one is dynamic or a character. Each is the `target` of one event.
struct ContactBegan {
    Entity target;
    Entity other;
    Entity target_collider; ///< Which of the body's colliders touched.
    Entity other_collider;
    glm::vec3 point{0};
    glm::vec3 normal{0}; ///< Points from `other` to `target`.
    float speed = 0;     ///< How fast they were closing, in metres a second.
};

/// They have parted, or one has been destroyed, switched off or lost its body. Falling asleep ends nothing.
/// Each is the `target` of one event. Either handle may be stale.
struct ContactEnded {
    Entity target;
    Entity other;
};

/// A character, or a dynamic or kinematic body, has come to overlap a trigger.
struct TriggerEntered {
    Entity target; ///< The trigger.
    Entity visitor;
};

/// It has left, or one of the two has gone. Either handle may be stale.
struct TriggerExited {
    Entity target; ///< The trigger.
    Entity visitor;
};

} // namespace orrery
