#pragma once

#include "instance.h"

#include <orrery/serialize/detail/capture.h>

#include <entt/container/dense_map.hpp>
#include <entt/container/dense_set.hpp>

namespace orrery::detail {

/// Decides what a scene file says of some subtrees: every ordinary entity, and of an instance's parts only those that
/// differ from the prefab or that something refers to.
class Selector {
public:
    /// `entities` are whole subtrees, depth first.
    Selector(World& world, std::span<const Entity> entities, std::vector<std::uint64_t> resources);

    /// Fails if a prefab cannot be read, or if it is or nests `destination`.
    Result<> compare_instances(const std::filesystem::path& destination);

    /// Every entity has a persistent id by now.
    Selection select();

    bool keeps(Entity entity, TypeKey type) const;

private:
    struct Instance {
        std::shared_ptr<const Staged> prefab;
        InstanceState state;
    };

    bool is_root(Entity entity) const { return !selected_.contains(world_.parent(entity)); }
    const PartState* part_state(Entity entity) const;
    void find_mentioned_parts();
    void add_tree(Entity top, std::vector<Entity>& later);
    void add_part(Entity holder, const std::string& path, const PartState& state, std::uint32_t parent);

    World& world_;
    std::span<const Entity> entities_;
    entt::dense_set<Entity> selected_;
    std::map<Entity, Instance> instances_; // By holder.
    entt::dense_map<Entity, const PartState*> parts_;
    entt::dense_set<Entity> mentioned_;
    Selection selection_;
};

} // namespace orrery::detail
