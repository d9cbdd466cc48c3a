#pragma once

#include <orrery/serialize/detail/remap.h>
#include <orrery/world/world.h>

#include <entt/container/dense_map.hpp>

namespace orrery::detail {

/// Copies whole subtrees into another world, or within one. The constructor does the work; the object then tells what
/// became of each reference. References to other entities stay within one world, and become null between two.
class EntityCopy {
public:
    /// `sources` are depth first, and their components can all be copied. The roots go under `parent`, or else into
    /// `scene`.
    EntityCopy(const World& from, std::span<const Entity> sources, World& to, Entity parent, SceneId scene);

    /// In the order of the sources.
    const std::vector<Entity>& copies() const { return copies_; }
    /// Whether a persistent id was in use, and so all are new.
    bool new_ids() const { return !new_ids_.empty(); }

    Entity operator()(Entity source) const;
    PersistentId operator()(PersistentId id) const;
    Remap remap() const { return {*this, *this, &from_ == &to_}; }

private:
    void spawn(Entity parent);
    void give_ids();
    void copy_components(const Pool& pool);
    bool is_part_of_copied_instance(Entity source) const;

    const World& from_;
    std::span<const Entity> sources_;
    World& to_;
    std::vector<Entity> copies_;
    entt::dense_map<Entity, Entity> copy_of_;
    entt::dense_map<PersistentId, PersistentId> new_ids_;
};

} // namespace orrery::detail
