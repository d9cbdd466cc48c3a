#pragma once

#include <array>
#include <string_view>

namespace orrery::headertool {

/// The structs that the engine registers itself, by the names of their schemas. In C++ the dot is `::`.
inline constexpr auto engine_types = std::to_array<std::string_view>({
    "orrery.ActionChanged",
    "orrery.Affine",
    "orrery.Animator",
    "orrery.Appearance",
    "orrery.Bounds",
    "orrery.Camera",
    "orrery.CellChanged",
    "orrery.CellCoord",
    "orrery.CellStatus",
    "orrery.CharacterController",
    "orrery.ClipEnded",
    "orrery.ClipMixer",
    "orrery.Collider",
    "orrery.ContactBegan",
    "orrery.ContactEnded",
    "orrery.DebugLine",
    "orrery.HudBar",
    "orrery.HudPlace",
    "orrery.HudText",
    "orrery.InputAction",
    "orrery.Layers",
    "orrery.Lighting",
    "orrery.MarkerReached",
    "orrery.MeshCopies",
    "orrery.MeshInstance",
    "orrery.ModelInstance",
    "orrery.ModelPart",
    "orrery.MorphWeights",
    "orrery.Name",
    "orrery.OriginShifted",
    "orrery.PhysicsSettings",
    "orrery.PoseCut",
    "orrery.PrefabInstance",
    "orrery.PrefabPart",
    "orrery.RigidBody",
    "orrery.Shear",
    "orrery.SkinJoints",
    "orrery.Streamed",
    "orrery.StreamingSettings",
    "orrery.StreamingSource",
    "orrery.Teleported",
    "orrery.Transform",
    "orrery.TriggerEntered",
    "orrery.TriggerExited",
    "orrery.WorldBounds",
    "orrery.WorldOrigin",
    "orrery.WorldTransform",
});

} // namespace orrery::headertool
