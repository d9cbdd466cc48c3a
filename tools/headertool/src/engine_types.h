#pragma once

#include <array>
#include <string_view>

namespace orrery::headertool {

/// The structs that the engine registers itself, by the names of their schemas. In C++ the dot is `::`.
inline constexpr auto engine_types = std::to_array<std::string_view>({
    "orrery.Affine",     "orrery.AnimatedPart", "orrery.AnimatedWeights", "orrery.Animator",    "orrery.Appearance",
    "orrery.Bounds",     "orrery.Camera",       "orrery.DebugLine",       "orrery.Layers",      "orrery.Lighting",
    "orrery.MeshCopies", "orrery.MeshInstance", "orrery.ModelInstance",   "orrery.ModelPart",   "orrery.MorphWeights",
    "orrery.Name",       "orrery.PoseCut",      "orrery.PrefabInstance",  "orrery.PrefabPart",  "orrery.Shear",
    "orrery.Skeleton",   "orrery.Teleported",   "orrery.Transform",       "orrery.WorldBounds", "orrery.WorldTransform",
});

} // namespace orrery::headertool
