#include <orrery/world/detail/world_copy.h>

#include "pool_copy.h"
#include "world_state.h"

#include <orrery/world/detail/arrangement.h>

#include <deque>

namespace orrery::detail {
namespace {

struct GroupCopy {
    std::vector<Pool*> pools;
    Row rows = 0;
};

/// One type of resource that the world has had at some `take`.
struct ResourceCopy {
    explicit ResourceCopy(TypeKey of) : key(of) {}

    TypeKey key;
    bool present = false;
    const ObjectType* type = nullptr; ///< Null without a schema.
    std::optional<Copies> value;
};

/// `World::restructure` for its checks alone.
WorldState& between_ticks(World& world) {
    const std::uint64_t arrangement = WorldAccess::state(world).arrangement;
    WorldState& state = WorldAccess::restructure(world);
    ORRERY_CHECK(state.open_barriers == 0, "a command cannot take or restore a checkpoint; do it between ticks");
    state.arrangement = arrangement;
    return state;
}

const ObjectType* object_type(const WorldState& state, TypeKey key) {
    const Schema* const schema = state.schemas.find(key);
    return schema ? &state.schemas.object_type(*schema) : nullptr;
}

Result<> check_copyable(const WorldState& state) {
    const auto refuse = [](const char* kind, TypeKey type, const char* advice) {
        return Error{std::string("the ") + kind + ' ' + std::string(type->name) +
                     " cannot be copied into a checkpoint; give it a copy constructor, or " + advice};
    };
    for (const Pool* pool : state.pools) {
        if (pool->rows() > 0 && !copyable(pool->component()))
            return refuse("component", pool->component().key, "keep what it owns outside the world");
    }
    for (const WorldState::Resource& resource : state.resources) {
        const ObjectType* const type = object_type(state, resource.key);
        if (type && !copyable(*type->component)) return refuse("resource", resource.key, "no schema");
    }
    return {};
}

template <class T>
bool same_bytes(const T* first, const void* second, std::size_t count) {
    return count == 0 || std::memcmp(first, second, count * sizeof(T)) == 0;
}

} // namespace

struct WorldCopy::Parts {
    void take_structure(const WorldState& state);
    void take_resources(const WorldState& state);
    void restore_pools(WorldState& state, bool same_rows);
    void restore_groups(WorldState& state) const;
    void restore_resources(World& world, WorldState& state) const;

    std::uint64_t arrangement = 0;
    EntityTable::Copy entities;
    std::deque<PoolCopy> pools; ///< By number.
    Hierarchy::Copy hierarchy;
    std::vector<GroupCopy> groups;
    SlotMap<std::string, SceneTag> scenes;
    SceneId current_scene;
    std::uint64_t id_salt = 0;
    bool any_switched_off = false;
    std::deque<ResourceCopy> resources;
};

std::uint64_t name_arrangement(World& world) {
    WorldState& state = WorldAccess::state(world);
    if (state.arrangement == 0) state.arrangement = ++state.arrangements;
    return state.arrangement;
}

WorldCopy::WorldCopy(World& world) : world_(world), parts_(std::make_unique<Parts>()) {}

WorldCopy::~WorldCopy() = default;

Result<> WorldCopy::take() {
    WorldState& state = between_ticks(world_);
    if (Result<> possible = check_copyable(state); !possible) return possible;
    name_arrangement(world_);
    // It names nothing until the end, in case memory runs out.
    const bool same_rows = std::exchange(parts_->arrangement, 0) == state.arrangement;
    for (const Pool* pool : state.pools) {
        if (pool->number == parts_->pools.size()) parts_->pools.emplace_back(pool->component());
        pool->copy_to(parts_->pools[pool->number], same_rows);
    }
    state.hierarchy.copy_to(parts_->hierarchy, same_rows);
    if (!same_rows) parts_->take_structure(state);
    parts_->take_resources(state);
    parts_->arrangement = state.arrangement;
    return {};
}

void WorldCopy::restore() {
    WorldState& state = between_ticks(world_);
    const bool same_rows = parts_->arrangement == state.arrangement;
    ++state.epoch;
    parts_->restore_pools(state, same_rows);
    state.hierarchy.restore(parts_->hierarchy, same_rows);
    if (!same_rows) {
        state.entities.restore(parts_->entities);
        parts_->restore_groups(state);
        state.scenes = parts_->scenes;
        state.current_scene = parts_->current_scene;
        state.id_salt = parts_->id_salt;
        state.any_switched_off = parts_->any_switched_off;
    }
    parts_->restore_resources(world_, state); // Last, since components end before what they may point into.
    state.arrangement = parts_->arrangement;
}

void WorldCopy::Parts::take_structure(const WorldState& state) {
    state.entities.copy_to(entities);
    groups.resize(state.groups.size());
    for (std::size_t index = 0; index < groups.size(); ++index) {
        groups[index].pools = state.groups[index]->pools();
        groups[index].rows = state.groups[index]->rows();
    }
    scenes = state.scenes;
    current_scene = state.current_scene;
    id_salt = state.id_salt;
    any_switched_off = state.any_switched_off;
}

void WorldCopy::Parts::take_resources(const WorldState& state) {
    for (ResourceCopy& copy : resources) copy.present = false;
    for (const WorldState::Resource& resource : state.resources) {
        const auto known = std::ranges::find(resources, resource.key, &ResourceCopy::key);
        ResourceCopy& copy = known != resources.end() ? *known : resources.emplace_back(resource.key);
        copy.present = true;
        copy.type = object_type(state, resource.key);
        if (!copy.type) continue;
        if (!copy.value) copy.value.emplace(*copy.type->component);
        copy.value->assign(resource.value.get(), 1);
    }
}

void WorldCopy::Parts::restore_pools(WorldState& state, bool same_rows) {
    const Pool& ids = state.ids;
    const PoolCopy& saved_ids = pools[ids.number];
    const bool same_ids = same_rows || (ids.rows() == saved_ids.entities.size() &&
                                        same_bytes(ids.entities(), saved_ids.entities.data(), ids.rows()) &&
                                        same_bytes(ids.column<PersistentId>(), saved_ids.values.data(), ids.rows()));
    const auto unused = std::max(state.entities.slots(), static_cast<std::uint32_t>(entities.records.size()));
    for (Pool* pool : state.pools) {
        if (pool->number == pools.size()) pools.emplace_back(pool->component());
        pool->restore(pools[pool->number], same_rows, unused);
    }
    if (same_ids) return;
    state.by_id.assign({ids.column<PersistentId>(), ids.rows()}, ids.entities());
}

// A group that was declared since goes, so that declaring it again orders the rows as it did.
void WorldCopy::Parts::restore_groups(WorldState& state) const {
    const auto pools_of = [](const std::unique_ptr<Group>& group) -> const auto& { return group->pools(); };
    if (!std::ranges::equal(state.groups, groups, {}, pools_of, &GroupCopy::pools)) {
        for (Pool* pool : state.pools) pool->group = nullptr;
        state.groups.clear();
        for (const GroupCopy& group : groups) state.groups.push_back(std::make_unique<Group>(group.pools));
    }
    for (std::size_t index = 0; index < groups.size(); ++index) state.groups[index]->reset(groups[index].rows);
}

void WorldCopy::Parts::restore_resources(World& world, WorldState& state) const {
    std::erase_if(state.resources, [&](const WorldState::Resource& resource) {
        const auto copy = std::ranges::find(resources, resource.key, &ResourceCopy::key);
        return (copy == resources.end() || !copy->present) && state.schemas.find(resource.key);
    });
    for (const ResourceCopy& copy : resources) {
        if (!copy.present || !copy.type) continue;
        if (void* const resource = WorldAccess::find_resource(world, copy.key)) {
            copy_objects(copy.value->type(), resource, 1, copy.value->data(), 1);
            continue;
        }
        Copies spare(copy.value->type());
        spare.assign(copy.value->data(), 1);
        WorldAccess::move_to_resource(world, *copy.type, spare.data());
    }
}

} // namespace orrery::detail
