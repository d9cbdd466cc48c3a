// From a description to the world that it describes, row for row.

#include "reader_names.h"

#include <orrery/world/detail/structure.h>

#include <cstring>

namespace orrery::detail {
namespace {

void* append(WorldState& state, Pool& pool, std::span<const Entity> entities) {
    const std::uint64_t bit = WorldState::bit_of(pool);
    for (const Entity entity : entities) state.entities[entity].pools |= bit;
    return pool.append_uninitialized(entities);
}

void fill(WorldState& state, Pool& pool, const IncomingColumn& column) {
    if (column.entities.empty()) return;
    auto* const to = static_cast<std::byte*>(append(state, pool, column.entities));
    const std::size_t bytes = column.entities.size() * column.type->size;
    if (!column.type->move_construct) return std::memcpy(to, column.values, bytes), void();
    auto* const from = static_cast<std::byte*>(const_cast<void*>(column.values));
    for (std::size_t at = 0; at < bytes; at += column.type->size) column.type->move_construct(to + at, from + at);
}

/// Every node, parents first, and otherwise in the order given.
std::vector<Entity> order_nodes(const Structure& structure, std::uint32_t slots, std::span<const Entity> given) {
    if (structure.children.empty()) return {given.begin(), given.end()};
    std::vector<Entity> parent_of(slots);
    for (std::size_t index = 0; index < structure.children.size(); ++index) {
        parent_of[structure.children[index].index()] = structure.parents[index];
    }
    std::vector<Entity> nodes;
    nodes.reserve(given.size());
    std::vector<std::uint8_t> listed(slots);
    const auto list_with_ancestors = [&](Entity node) {
        const auto first = static_cast<std::ptrdiff_t>(nodes.size());
        for (; node && !std::exchange(listed[node.index()], true); node = parent_of[node.index()])
            nodes.push_back(node);
        std::reverse(nodes.begin() + first, nodes.end());
    };
    std::ranges::for_each(given, list_with_ancestors);
    std::ranges::for_each(structure.children, list_with_ancestors);
    return nodes;
}

/// The nodes by row, with a stand-in past the last slot in each hole. None if the holes do not fit.
std::optional<std::vector<Entity>> spread_nodes(std::span<const Entity> nodes, std::span<const Row> holes,
                                                std::uint32_t slots) {
    std::vector<Entity> rows(nodes.size() + holes.size());
    for (const Row hole : holes) {
        if (hole >= rows.size() || rows[hole]) return std::nullopt;
        rows[hole] = Entity(slots++, 0);
    }
    auto next = nodes.begin();
    for (Entity& row : rows) row = row ? row : *next++;
    return rows;
}

void restore_hierarchy(WorldState& state, const Structure& structure, const Continuation& continuation,
                       const IncomingColumn& given) {
    std::vector<Entity> rows = order_nodes(structure, continuation.slots, given.entities);
    const std::uint64_t bits =
        WorldState::bit_of(state.transforms.locals) | WorldState::bit_of(state.transforms.worlds);
    for (const Entity node : rows) state.entities[node].pools |= bits;

    std::span<const Row> holes = continuation.holes;
    if (!holes.empty()) {
        std::optional<std::vector<Entity>> spread = spread_nodes(rows, holes, continuation.slots);
        spread ? void(rows = std::move(*spread)) : void(holes = {});
    }
    auto* const locals = static_cast<Transform*>(state.transforms.locals.append_uninitialized(rows));
    auto* const worlds = static_cast<WorldTransform*>(state.transforms.worlds.append_uninitialized(rows));
    std::uninitialized_default_construct_n(worlds, rows.size());
    if (!rows.empty() && std::ranges::equal(rows, given.entities)) {
        std::memcpy(static_cast<void*>(locals), given.values, rows.size() * sizeof(Transform));
    } else {
        std::uninitialized_default_construct_n(locals, rows.size());
        for (std::size_t index = 0; index < given.entities.size(); ++index) {
            std::memcpy(state.transforms.locals.at(state.transforms.locals.find_row(given.entities[index])),
                        static_cast<const std::byte*>(given.values) + index * sizeof(Transform), sizeof(Transform));
        }
    }
    state.transforms.locals.open_holes(holes);
    state.transforms.worlds.open_holes(holes);
    state.hierarchy.restore(continuation.slots, structure.children, structure.parents);
}

void restore_world_bounds(WorldState& state, std::span<const Entity> preferred_order) {
    const TransformPools& pools = state.transforms;
    const auto add = [&](Entity entity) {
        if (!entity || !pools.bounds.contains(entity) || !pools.locals.contains(entity)) return;
        if (!pools.world_bounds.contains(entity)) ::new (append(state, pools.world_bounds, {&entity, 1})) WorldBounds;
    };
    std::ranges::for_each(preferred_order, add);
    if (pools.world_bounds.rows() < pools.bounds.rows())
        std::for_each_n(pools.bounds.entities(), pools.bounds.rows(), add);
}

void restore_ids(WorldState& state, const Structure& structure) {
    fill(state, state.ids, {&component_type<PersistentId>, structure.identified, structure.ids.data()});
    state.by_id.assign(structure.ids, structure.identified.data());
}

void restore_scenes(WorldState& state, const Structure& structure, const Continuation& continuation) {
    std::vector<decltype(state.scenes)::Slot> slots;
    slots.reserve(continuation.scenes.size());
    for (const auto& [generation, used, name] : continuation.scenes) {
        slots.push_back({used ? std::optional(name) : std::nullopt, generation});
    }
    state.scenes.restore(std::move(slots), continuation.free_scenes);
    state.current_scene = state.scenes.handle_at(continuation.current_scene);
    for (std::size_t index = 0; index < continuation.scene_of.size(); ++index) {
        state.entities[structure.entities[index]].scene = continuation.scene_of[index];
    }
}

/// Start-up, which a restore skips, may be what declared a group.
void restore_groups(World& world, WorldState& state, const Continuation& continuation) {
    for (const auto& group : state.groups) group->admit_all();
    for (const std::vector<std::uint64_t>& members : continuation.groups) {
        std::vector<Pool*> pools;
        for (const std::uint64_t id : members) {
            const Schema* const schema = state.schemas.find(id);
            Pool* const pool =
                schema ? &WorldAccess::pool(world, *state.schemas.object_type(*schema).component) : nullptr;
            if (!pool || pool->group || pool->policy() == entt::deletion_policy::in_place) break;
            if (std::ranges::count(pools, pool) == 0) pools.push_back(pool);
        }
        if (pools.size() > 1 && pools.size() == members.size()) state.groups.push_back(std::make_unique<Group>(pools));
    }
}

} // namespace

void restore_entities(World& world, const Structure& structure, const Continuation& continuation,
                      std::span<const IncomingColumn> columns, FunctionRef<void()> finish) {
    WorldState& state = WorldAccess::restructure(world);
    ORRERY_CHECK(state.open_barriers == 0, "a command cannot restore the world; do it between ticks");
    for (Pool* pool : state.pools) pool->erase_all();
    for (const auto& group : state.groups) group->reset();
    ++state.epoch;
    state.id_salt = continuation.id_salt;
    state.entities.restore(structure.entities, continuation.reusable, continuation.slots,
                           {.scene = continuation.current_scene});
    restore_scenes(state, structure, continuation);

    IncomingColumn transforms{};
    for (const IncomingColumn& column : columns) {
        Pool& pool = WorldAccess::pool(world, *column.type);
        &pool == &state.transforms.locals ? void(transforms = column) : fill(state, pool, column);
    }
    restore_hierarchy(state, structure, continuation, transforms);
    restore_world_bounds(state, continuation.bounded);
    restore_ids(state, structure);

    state.any_switched_off = !structure.switched_off.empty();
    for (const Entity entity : structure.switched_off) state.entities[entity].switched_off = true;
    for (const Entity entity : structure.switched_off) state.inherit(entity);
    restore_groups(world, state, continuation);
    state.hierarchy.propagate(nullptr);
    finish();

    each_named_reader(state, [&](const std::string& name, Tracker& tracker) {
        const auto saved = std::ranges::find(continuation.unseen, name, &Continuation::Unseen::reader);
        if (saved != continuation.unseen.end()) tracker.set_pending(saved->entities);
    });
}

} // namespace orrery::detail
