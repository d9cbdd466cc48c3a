#pragma once

#include "contacts.h"

namespace orrery::detail {

/// Moves a character, whose numbers are sound, among the bodies as Jolt's step has left them. Fills in its results,
/// moves its body, and returns the new place of its feet.
glm::vec3 walk(PhysicsScene& scene, Contacts& contacts, BodySlot& slot, CharacterController& character, float seconds,
               std::vector<const BodySlot*>& nearby);

} // namespace orrery::detail
