#pragma once

#include <orrery/scene/model.h>

namespace orrery {

/// Spawns one entity that draws a mesh, with its `Bounds`. Fails, and spawns nothing, unless the mesh is ready.
/// As a command it is `commands.spawn(mesh, placement, components...)`.
Result<Entity> spawn_mesh(World& world, Handle<Mesh> mesh, const Transform& placement = {});

template <>
struct detail::Spawner<Mesh> {
    static constexpr auto spawn = spawn_mesh;
};

} // namespace orrery
