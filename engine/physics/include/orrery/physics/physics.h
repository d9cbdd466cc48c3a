#pragma once

#include <orrery/physics/components.h>
#include <orrery/physics/events.h>
#include <orrery/physics/queries.h>
#include <orrery/physics/settings.h>
#include <orrery/schedule/schedule.h>

namespace orrery {

/// Adds the system "orrery.step_physics" to the Physics phase, the resources `PhysicsSettings`, unless there is one,
/// and `PhysicsQueries`, the state "orrery.physics", and the scene plugin. Aborts on a limit of 0 or above 2,097,152.
[[nodiscard]] Plugin physics_plugin(const PhysicsOptions& options = {});

} // namespace orrery
