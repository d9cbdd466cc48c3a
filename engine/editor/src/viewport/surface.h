#pragma once

#include <orrery/assets/assets.h>
#include <orrery/core/function_ref.h>
#include <orrery/snapshot/drawn.h>
#include <orrery/world/world.h>

#include <span>
#include <vector>

namespace orrery::editor::viewport {

/// Where the renderer puts the vertices of one entity at a time: morphed, skinned or copied. World matrices must be up
/// to date, and the world must not change while it is in use.
class Surface {
public:
    explicit Surface(World& world);

    /// Turns to an entity, hidden or not. False, with nothing else to be called, unless it has a place and a ready
    /// mesh.
    bool take(Entity entity);
    /// Turns to each entity that is drawn: active, visible and not suspended.
    void each_drawn(FunctionRef<void(Entity)> visit);

    const Mesh& mesh() const { return *mesh_; }
    /// How often the mesh is drawn.
    std::size_t copies() const { return copies_ ? copies_->matrices.size() : 1; }
    bool mirrored(std::size_t copy) const;
    bool double_sided(const Primitive& primitive) const;
    /// Whether `bounds` may be far too large.
    bool skinned() const { return !joints_.empty(); }

    /// A box around one copy that takes no vertex to find, in the space to which `frame`, if given, leads from the
    /// world.
    Box bounds(std::size_t copy, const Affine* frame = nullptr) const;
    /// In the world. They last until the next call.
    std::span<const glm::vec3> vertices(const Primitive& primitive, std::size_t copy);

private:
    Affine matrix(std::size_t copy) const { return copies_ ? *own_ * copies_->matrices[copy] : *own_; }
    std::span<const glm::vec3> morph(const Primitive& primitive);
    glm::vec3 skin(const Primitive& primitive, std::size_t vertex, glm::vec3 local) const;

    World& world_;
    const Assets& assets_;
    Lookup<const MeshInstance> instances_;
    Lookup<const WorldTransform> places_;
    Lookup<const Appearance> appearances_;
    Lookup<const MeshCopies> all_copies_;

    Entity entity_;
    const Mesh* mesh_ = nullptr;
    const Affine* own_ = nullptr;
    const MeshCopies* copies_ = nullptr;
    std::span<const float> weights_;
    Box local_;
    std::vector<Affine> joints_;
    std::vector<glm::vec3> vertices_;
};

/// Calls `visit`, which returns whether to go below, with the roots and their descendants. It uses up `roots`.
void walk_down(const World& world, std::vector<Entity>& roots, FunctionRef<bool(Entity)> visit);

} // namespace orrery::editor::viewport
