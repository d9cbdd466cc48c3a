#include <orrery/world/world.h>

#include "world_state.h"

#include <orrery/world/detail/world_access.h>

#include <mutex>

namespace orrery {

using detail::Pool;

namespace detail {

void missing_component(Entity entity, TypeKey type) {
    misuse("entity " + to_string(entity) + " has ended or has no " + std::string(type->name) +
           "; test the Edit before using it");
}

std::string describe(const World& world, Entity entity) {
    // A script's system uses accessors, while another system may be writing names.
    const Name* const name = WorldAccess::systems_running(world) ? nullptr : world.get<Name>(entity);
    return name && !name->text.empty() ? to_string(entity) + " \"" + name->text + '"' : to_string(entity);
}

} // namespace detail

World::World() : World(detail::WorldOptions{}) {}

World::World(detail::WorldOptions options) : state_(std::make_unique<detail::WorldState>(options)) {
    index_pools();
}

World::~World() = default;

detail::WorldState& World::restructure() {
    ORRERY_CHECK(!systems_running_, "a running system changed the world's structure; take Commands instead");
    ORRERY_CHECK(state_->open_loops == 0, "the world's structure was changed within a query's loop; "
                                          "record the change in a CommandBuffer and apply it after the loop");
    state_->arrangement = 0;
    return *state_;
}

Pool& World::create_pool(const detail::ComponentType& type) {
    ORRERY_CHECK(!systems_running_, detail::undeclared_access);
    // EnTT numbers each new type from a plain counter, which all worlds and so all threads share.
    static std::mutex numbering;
    std::unique_lock lock(numbering);
    Pool& created = type.create_pool(state_->registry);
    lock.unlock();
    state_->enrol(created);
    index_pools();
    return created;
}

void World::index_pools() {
    pool_table_.assign(std::bit_ceil(state_->pools.size() * 4), {});
    pool_mask_ = pool_table_.size() - 1;
    for (Pool* known : state_->pools) {
        std::uint64_t probe = known->component().key->hash;
        while (pool_table_[probe & pool_mask_].key) ++probe;
        pool_table_[probe & pool_mask_] = {known->component().key, known};
    }
}

Entity World::create(Entity parent, std::span<const Value> values) {
    detail::WorldState& state = restructure();
    const Entity entity = state.create(parent);
    const Value* placed = nullptr;
    if (parent) {
        const auto given = std::ranges::find(values, &state.transforms.locals, &Value::pool);
        if (given != values.end()) placed = &*given;
        Transform identity;
        state.ensure_transform(parent);
        state.add_transform(entity, parent, placed ? *static_cast<Transform*>(placed->object) : identity);
    }
    for (const Value& value : values) {
        if (&value != placed) state.add(entity, *value.pool, value.object);
    }
    return entity;
}

bool World::create_in_bulk(std::span<Entity> entities, std::span<Pool* const> pools, FunctionRef<void()> append) {
    detail::WorldState& state = restructure();
    detail::EntityRecord record{.scene = state.current_scene.index()};
    for (Pool* target : pools) {
        if (target == &state.transforms.locals || std::ranges::count(pools, target) > 1) return false;
        record.pools |= detail::WorldState::bit_of(*target);
    }
    state.entities.reserve(entities.size());
    for (Entity& entity : entities) entity = state.entities.create(record);
    append();
    for (const Pool* target : pools) {
        if (!target->group || target != target->group->pools().front()) continue;
        for (const Entity entity : entities) target->group->admit(entity);
    }
    return true;
}

bool World::destroy(Entity entity, ChildPolicy children) {
    if (!alive(entity)) return false;
    if (state_->open_loops > 0 && !systems_running_) {
        state_->mark_for_destruction(entity, children);
    } else {
        restructure().destroy(entity, children);
    }
    return true;
}

void World::destroy(std::span<const Entity> entities, ChildPolicy children) {
    if (state_->open_loops == 0) return restructure().destroy(entities, children);
    for (const Entity entity : entities) destroy(entity, children);
}

bool World::alive(Entity entity) const {
    return state_->entities.alive(entity);
}

bool World::marked_for_destruction(Entity entity) const {
    return alive(entity) && state_->entities[entity].marked;
}

bool World::set_active(Entity entity, bool active) {
    if (!alive(entity)) return false;
    detail::WorldState& state = restructure();
    state.entities[entity].switched_off = !active;
    state.any_switched_off |= !active;
    state.inherit(entity);
    return true;
}

bool World::active(Entity entity) const {
    return alive(entity) && !state_->entities[entity].inactive;
}

std::size_t World::entity_count() const {
    return state_->entities.living().size();
}

std::span<const Entity> World::entities() const {
    return state_->entities.living();
}

bool World::add_values(Entity entity, std::span<const Value> values) {
    if (!alive(entity)) return false;
    detail::WorldState& state = restructure();
    for (const Value& value : values) state.add(entity, *value.pool, value.object);
    return true;
}

bool World::remove_value(Entity entity, Pool& pool) {
    if (!pool.contains(entity)) return false;
    restructure().remove(entity, pool);
    return true;
}

Result<> World::make_group(std::span<Pool* const> pools) {
    detail::WorldState& state = restructure();
    const detail::Group* const existing = pools.front()->group;
    if (existing && std::ranges::is_permutation(existing->pools(), pools)) return {};
    for (const Pool* member : pools) {
        const std::string name(member->component().key->name);
        if (member->group) return Error{name + " is in another group already, and can be in only one"};
        if (std::ranges::count(pools, member) > 1) return Error{name + " is named twice in one group"};
    }
    state.groups.reserve(state.groups.size() + 1);
    state.groups.push_back(std::make_unique<detail::Group>(pools));
    return {};
}

void World::store_resource(TypeKey key, std::shared_ptr<void> value) {
    ORRERY_CHECK(!systems_running_, detail::undeclared_access);
    std::erase_if(state_->resources, [&](const auto& resource) { return resource.key == key; });
    if (value) state_->resources.push_back({key, std::move(value)});
}

void* World::find_resource(TypeKey key) const {
    assert_not_in_system();
    const auto found = std::ranges::find(state_->resources, key, &detail::WorldState::Resource::key);
    return found == state_->resources.end() ? nullptr : found->value.get();
}

void* World::require_resource(TypeKey key) const {
    void* const found = find_resource(key);
    ORRERY_CHECK(found, "the world has no resource " + std::string(key->name) + "; call set_resource first");
    return found;
}

Schemas& World::schemas() {
    return state_->schemas;
}

const Schemas& World::schemas() const {
    return state_->schemas;
}

std::uint64_t World::epoch() const {
    return state_->epoch;
}

const World::Registry& World::registry() const {
    assert_not_in_system();
    return state_->registry;
}

} // namespace orrery
