#pragma once

// The components and events that say what to draw. They are here so that the renderer can name them without the world.

#include <orrery/assets/mesh.h>
#include <orrery/assets/skin.h>
#include <orrery/core/entity.h>

namespace orrery {

/// Something to draw at the entity's `WorldTransform`.
struct MeshInstance {
    Handle<Mesh> mesh;
    Handle<Skin> skin; ///< Null for a rigid mesh.
};

/// How one `MeshInstance` differs from its mesh's own materials.
struct Appearance {
    glm::vec4 tint{1};         ///< Linear. It multiplies the base colour.
    Handle<Material> material; ///< If set, every primitive has it.
    bool visible = true;
    bool casts_shadow = true;
};

/// Beside a skinned `MeshInstance`: the entity of each of the skin's joints. Where one is missing, the entity's own
/// matrix stands in.
struct SkinJoints {
    std::vector<Entity> joints;
};

/// The weight of each of the mesh's morph targets. Without it, the mesh's own hold.
struct MorphWeights {
    std::vector<float> weights;
};

/// Draws the mesh once for each matrix, in the entity's own space, instead of once.
struct MeshCopies {
    std::vector<Affine> matrices;
};

/// Looks along its entity's -Z, or follows another entity. Of several, the highest `priority` is used.
struct Camera {
    float field_of_view = 0.8F; ///< Vertical, in radians.
    float near_plane = 0.1F;
    std::int32_t priority = 0;
    /// If set, the camera trails this entity at `offset`, and looks at it, raised by `look_height`. It moves by
    /// display time, which the simulation never sees, and jumps when its target snaps.
    Entity follow;
    glm::vec3 offset{0, 3, 6};
    float look_height = 0;
    float lag = 0.15F; ///< Seconds in which it covers about two thirds of the way.
};

/// The light and the sky. The first entity that has it counts; without one, these defaults hold.
struct Lighting {
    glm::vec3 to_sun{0.45F, 0.8F, 0.4F};
    glm::vec3 sun{3.0F, 2.85F, 2.6F};  ///< Linear, like the other colours.
    glm::vec3 sky{0.45F, 0.55F, 0.7F}; ///< Ambient light from above, and the background.
    glm::vec3 ground{0.25F, 0.22F, 0.2F};
    float exposure = 1;
    float shadow_distance = 0; ///< From the camera. 0 fits it to the view.
};

/// An event: a line in world space, drawn with the snapshots of `ticks` ticks.
struct DebugLine {
    glm::vec3 from{0};
    glm::vec3 to{0};
    glm::vec4 color{1};
    std::uint32_t ticks = 1;
};

/// An event: the entity and its descendants have jumped in this tick, and are drawn nowhere in between.
struct Teleported {
    Entity target;
};

/// An event: the entity's descendants have changed pose at once in this tick, as for an attack. They are drawn
/// unblended, while the entity itself still moves smoothly and carries them.
struct PoseCut {
    Entity target;
};

} // namespace orrery
