#pragma once

// Tags that take an entity and its descendants, present and future, out of one part of the engine. They stay active,
// so queries and systems still see them.

namespace orrery {

/// They have no pose in the snapshots. So they are not drawn, cast no shadow, and hide the HUD items that follow them.
/// They snap when they come back.
struct RenderingSuspended {};

/// Their bodies, colliders, triggers and characters are out of physics from its next step on. Their contacts and
/// visits end, and their velocities are kept for when they come back.
struct PhysicsSuspended {};

} // namespace orrery
