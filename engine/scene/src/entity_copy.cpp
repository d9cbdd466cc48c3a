#include "entity_copy.h"

#include "instance.h"

#include <orrery/serialize/detail/copier.h>
#include <orrery/world/detail/id_prefetch.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::detail {

EntityCopy::EntityCopy(const World& from, std::span<const Entity> sources, World& to, Entity parent, SceneId scene)
    : from_(from), sources_(sources), to_(to) {
    const SceneId current = to.current_scene();
    to.set_current_scene(scene);
    spawn(parent);
    to.set_current_scene(current);
    give_ids();
    for (const Pool* pool : pools_to_copy(from)) copy_components(*pool);
}

Entity EntityCopy::operator()(Entity source) const {
    const auto found = copy_of_.find(source);
    return found != copy_of_.end() ? found->second : &from_ == &to_ ? source : Entity{};
}

PersistentId EntityCopy::operator()(PersistentId id) const {
    const auto found = new_ids_.find(id);
    return found != new_ids_.end() ? found->second : id;
}

void EntityCopy::spawn(Entity parent) {
    copies_.reserve(sources_.size());
    copy_of_.reserve(sources_.size());
    for (const Entity source : sources_) {
        const auto inner = copy_of_.find(from_.parent(source));
        const Entity above = inner != copy_of_.end() ? inner->second : parent;
        const auto* const transform = from_.get<Transform>(source);
        const Entity copy = above       ? to_.spawn_child(above, transform ? *transform : Transform{})
                            : transform ? to_.spawn(*transform)
                                        : to_.spawn();
        if (WorldAccess::switched_off(from_, source)) to_.set_active(copy, false);
        copy_of_.emplace(source, copies_.emplace_back(copy));
    }
}

// All or none: if only those in use were new, one copy's reference to an entity that has ended would reach the other's.
void EntityCopy::give_ids() {
    std::vector<PersistentId> ids(sources_.size() + id_lookahead);
    std::ranges::transform(sources_, ids.begin(), [&](Entity source) {
        const auto* const id = from_.get<PersistentId>(source);
        return id ? *id : PersistentId{};
    });
    const auto id_at = [&](std::size_t index) { return prefetch_id(to_, ids[index + id_lookahead]), ids[index]; };

    std::uint64_t all_ids = 0;
    bool in_use = false;
    for (std::size_t index = 0; index < sources_.size(); ++index) {
        all_ids += ids[index].bits();
        in_use = in_use || to_.resolve({id_at(index)});
    }
    // The run that wrote these files drew its ids from the same sequence, and not all of its files need be loaded.
    if (&from_ != &to_ && all_ids != 0) to_.salt_ids(all_ids);

    for (std::size_t index = 0; index < sources_.size(); ++index) {
        const PersistentId id = id_at(index);
        if (!id) continue;
        PersistentId wanted = in_use ? PersistentId{} : id;
        if (in_use && is_part_of_copied_instance(sources_[index])) {
            const PrefabPart& part = *from_.get<PrefabPart>(sources_[index]);
            wanted = PersistentId::derive(to_.identify(copy_of_.at(part.instance)).bits(),
                                          fold_path(split_path(part.path)).bits());
        }
        if (!wanted || !to_.identify(copies_[index], wanted)) wanted = to_.identify(copies_[index]);
        if (in_use) new_ids_.emplace(id, wanted);
    }
}

bool EntityCopy::is_part_of_copied_instance(Entity source) const {
    const auto* const part = from_.get<PrefabPart>(source);
    return part && copy_of_.contains(part->instance);
}

void EntityCopy::copy_components(const Pool& pool) {
    const TypeKey key = pool.component().key;
    if (key == type_key<Transform>) return;
    const bool links_to_prefab = key == type_key<PrefabPart> || key == type_key<PrefabInstance>;
    Pool& target = WorldAccess::pool(to_, pool.component());
    Copier copier(pool.component(), to_.schemas());
    for (std::size_t index = 0; index < sources_.size(); ++index) {
        const Entity source = sources_[index];
        if (!pool.contains(source)) continue;
        // The copy of a part without its instance is an ordinary entity.
        if (links_to_prefab && from_.has<PrefabPart>(source) && !is_part_of_copied_instance(source)) continue;
        WorldAccess::add(to_, copies_[index], target, copier.copy(pool.at(pool.find_row(source)), remap()));
    }
}

} // namespace orrery::detail
