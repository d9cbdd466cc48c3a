#pragma once

#include <orrery/assets/assets.h>
#include <orrery/schedule/schedule.h>
#include <orrery/snapshot/drawn.h>

namespace orrery {

/// On the entity that holds a spawned model. The model's nodes are its descendants.
struct ModelInstance {
    Handle<Model> model;
};

/// On each node of a spawned model.
struct ModelPart {
    Entity instance;        ///< The entity with the `ModelInstance`.
    std::uint32_t node = 0; ///< An index into `Model::nodes`.
};

/// Gives the world an `Assets` resource, unless it has one, and the schemas of models, prefabs and drawing. At the
/// start of each tick it advances the store, and sends each `AssetChanged` as an event.
[[nodiscard]] Plugin scene_plugin();

/// Spawns an entity at `placement` and, under it, one for each node of the model, with its `Name`, `Transform`,
/// `MeshInstance`, `Bounds`, `SkinJoints`, `MorphWeights` and `MeshCopies` as far as it has them. Fails, and spawns
/// nothing, if the world's `Assets` lack the model or its nodes are not listed parents first.
Result<Entity> spawn_model(World& world, Handle<Model> model, const Transform& placement = {});

template <>
struct detail::Spawner<Model> {
    static constexpr auto spawn = spawn_model;
};

/// A box around a mesh before skinning, and around each of its copies if there are any. It holds for every morph
/// weight from 0 to 1, and out to `weights`, or else the mesh's own, where those lie beyond.
Bounds mesh_bounds(const Mesh& mesh, const MorphWeights* weights = nullptr, const MeshCopies* copies = nullptr);

/// The nodes of a spawned model by their index in `Model::nodes`; null for one that is no longer under `instance`.
std::vector<Entity> model_parts(const World& world, Entity instance);

} // namespace orrery
