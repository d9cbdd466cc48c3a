// From a world to its description.

#include "reader_names.h"

#include <orrery/world/detail/structure.h>

namespace orrery::detail {
namespace {

template <class T>
SharedArray<T> borrow(std::span<const T> values) {
    return {nullptr, values};
}

const WorldState& state_of(const World& world) {
    return WorldAccess::state(const_cast<World&>(world));
}

std::vector<std::vector<std::uint64_t>> list_groups(const WorldState& state) {
    std::vector<std::vector<std::uint64_t>> groups;
    for (const auto& group : state.groups) {
        std::vector<std::uint64_t> members;
        for (const Pool* pool : group->pools()) {
            if (const Schema* const schema = state.schemas.find(pool->component().key)) members.push_back(schema->id);
        }
        if (members.size() == group->pools().size()) groups.push_back(std::move(members));
    }
    std::ranges::sort(groups);
    return groups;
}

} // namespace

Structure capture_structure(const World& world) {
    const WorldState& state = state_of(world);
    Structure structure{.entities = borrow(state.entities.living()),
                        .identified = borrow<Entity>({state.ids.entities(), state.ids.rows()}),
                        .ids = borrow<PersistentId>({state.ids.column<PersistentId>(), state.ids.rows()})};

    std::vector<Entity> switched_off;
    for (std::size_t index = 0; state.any_switched_off && index < structure.entities.size(); ++index) {
        const Entity entity = structure.entities[index];
        if (state.entities[entity].switched_off) switched_off.push_back(entity);
    }
    structure.switched_off = std::move(switched_off);

    const Pool& nodes = state.transforms.locals;
    std::vector<Entity> children;
    std::vector<Entity> parents;
    children.reserve(nodes.count());
    parents.reserve(nodes.count());
    for (const Entity parent : std::span(nodes.entities(), nodes.rows())) {
        if (!parent) continue;
        for (Entity child = state.hierarchy.first_child(parent); child; child = state.hierarchy.next_sibling(child)) {
            children.push_back(child);
            parents.push_back(parent);
        }
    }
    structure.children = std::move(children);
    structure.parents = std::move(parents);
    return structure;
}

Continuation capture_continuation(const World& world) {
    const WorldState& state = state_of(world);
    const Pool& bounded = state.transforms.world_bounds;
    Continuation continuation{.slots = state.entities.slots(),
                              .reusable = borrow(state.entities.reusable()),
                              .id_salt = state.id_salt,
                              .free_scenes = state.scenes.free_slots(),
                              .current_scene = state.current_scene.index(),
                              .holes = state.transforms.locals.list_holes(),
                              .bounded = borrow<Entity>({bounded.entities(), bounded.rows()}),
                              .groups = list_groups(state)};

    for (const auto& slot : state.scenes.slots()) {
        continuation.scenes.push_back({slot.generation, slot.value.has_value(), slot.value.value_or("")});
    }
    if (std::ranges::count(continuation.scenes, true, &Continuation::SceneSlot::used) > 1) {
        std::vector<std::uint32_t> scene_of;
        scene_of.reserve(state.entities.living().size());
        for (const Entity entity : state.entities.living()) scene_of.push_back(state.entities[entity].scene);
        continuation.scene_of = std::move(scene_of);
    }

    each_named_reader(state, [&](std::string name, const Tracker& tracker) {
        continuation.unseen.push_back({std::move(name), tracker.pending()});
    });
    std::ranges::sort(continuation.unseen, {}, &Continuation::Unseen::reader);
    return continuation;
}

} // namespace orrery::detail
