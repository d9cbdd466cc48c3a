#pragma once

#include <array>
#include <string_view>

namespace orrery::headertool {

/// The structs that the engine registers itself, by the names of their schemas. In C++ the dot is `::`.
inline constexpr auto engine_types = std::to_array<std::string_view>({
    "orrery.AnimatedPart",
    "orrery.Animator",
    "orrery.Bounds",
    "orrery.Layers",
    "orrery.MeshInstance",
    "orrery.ModelInstance",
    "orrery.ModelPart",
    "orrery.Name",
    "orrery.PrefabInstance",
    "orrery.PrefabPart",
    "orrery.Shear",
    "orrery.Transform",
    "orrery.WorldBounds",
    "orrery.WorldTransform",
});

} // namespace orrery::headertool
