// The scene module reverts overrides in place. To undo that, the instance is noted before and compared afterwards.

#include "changes.h"

#include <orrery/reflect/detail/objects.h>
#include <orrery/scene/detail/for_editing.h>
#include <orrery/world/detail/undoing.h>
#include <orrery/world/detail/world_access.h>

#include <ranges>

namespace orrery::detail {
namespace {

/// They need not be under the instance.
std::vector<Entity> parts_of_instance(World& world, Entity instance) {
    std::vector<Entity> parts;
    const Pool& pool = WorldAccess::pool<PrefabPart>(world);
    for (Row row = 0; row < pool.rows(); ++row) {
        if (pool.column<PrefabPart>()[row].instance == instance) parts.push_back(pool.entities()[row]);
    }
    return parts;
}

/// An instance, its parts, and the entities right under those, whose order may change.
class InstanceNotes {
public:
    InstanceNotes(EditedWorld& edited, Entity instance) : edited_(edited), world_(edited.world), instance_(instance) {
        std::vector<Entity> parents = parts_of_instance(world_, instance);
        parents.push_back(instance);
        for (const Entity parent : parents) {
            note(parent);
            for (const Entity child : world_.children(parent)) note(child);
        }
    }

    /// The changes that lead from the present back to what was noted, in the order of their trading.
    Changes way_back() {
        Changes changes, removals;
        for (auto& [entity, noted] : notes_) {
            if (!world_.alive(entity)) continue; // A load hook has ended it.
            if (noted.switched_off != WorldAccess::switched_off(world_, entity))
                changes.push_back(activity_change(world_, entity, !noted.switched_off));
            each_pool_of(world_, entity, [&](Pool& pool) {
                if (is_followed(pool) && !noted.components.contains(pool.number))
                    removals.push_back(component_change(world_, entity, pool, nullptr));
            });
            for (auto& [number, object] : noted.components) {
                Pool& pool = *WorldAccess::pools(world_)[number];
                if (!is_unchanged(pool, entity, object))
                    changes.push_back(component_change(world_, entity, pool, std::move(object)));
            }
        }
        add_locations(changes);
        add_new_parts(changes);
        // Last, since a transform can go only once its entity is out of the hierarchy.
        std::ranges::move(removals, std::back_inserter(changes));
        return changes;
    }

private:
    struct Note {
        Location location;
        std::size_t depth = 0;
        bool switched_off = false;
        std::map<std::uint32_t, LooseComponent> components; ///< By the number of their pool.
    };

    /// Whether a revert can write to the pool.
    bool is_followed(const Pool& pool) const {
        const TypeKey key = pool.component().key;
        return !is_derived(key) && (key == type_key<UnknownData> || world_.schemas().find(key));
    }

    bool is_unchanged(const Pool& pool, Entity entity, const LooseComponent& noted) const {
        const void* const present = find_component(pool, entity);
        if (!present) return false;
        const Schemas& schemas = world_.schemas();
        if (const Schema* const schema = schemas.find(pool.component().key))
            return read_fields(present, *schema, schemas) == read_fields(noted->at(0), *schema, schemas);
        const auto contents = [](const UnknownData::Item& item) { return std::tie(item.types, item.type, item.value); };
        return std::ranges::equal(static_cast<const UnknownData*>(present)->items,
                                  static_cast<const UnknownData*>(noted->at(0))->items, {}, contents, contents);
    }

    void note(Entity entity) {
        const auto [entry, added] = notes_.try_emplace(entity);
        if (!added) return;
        Note& noted = entry->second;
        noted.location = edited_.locate(entity);
        noted.switched_off = WorldAccess::switched_off(world_, entity);
        for (Entity above = world_.parent(entity); above; above = world_.parent(above)) ++noted.depth;
        each_pool_of(world_, entity, [&](const Pool& pool) {
            if (is_followed(pool)) noted.components.emplace(pool.number, copy_component(world_, entity, pool));
        });
    }

    // Parents go first, so that no cycle arises on the way; and each after the sibling that it is to be put before.
    void add_locations(Changes& changes) {
        const auto is_in_place = [&](const auto& entry) {
            return !world_.alive(entry.first) || edited_.locate(entry.first) == entry.second.location;
        };
        if (std::ranges::all_of(notes_, is_in_place)) return;
        std::unordered_map<Entity, Entity> previous;
        for (const auto& [entity, noted] : notes_) previous.emplace(noted.location.before, entity);
        std::vector<Entity> order;
        for (const auto& [last, noted] : notes_) {
            if (notes_.contains(noted.location.before)) continue;
            for (Entity entity = last; entity; entity = previous[entity]) order.push_back(entity);
        }
        std::ranges::stable_sort(order, {}, [&](Entity entity) { return notes_.at(entity).depth; });
        for (const Entity entity : order) {
            if (world_.alive(entity)) changes.push_back(location_change(edited_, entity, notes_.at(entity).location));
        }
    }

    void add_new_parts(Changes& changes) {
        const auto is_new = [&](Entity entity) {
            const auto* const part = world_.get<PrefabPart>(entity);
            return part && part->instance == instance_ && !notes_.contains(entity);
        };
        for (const Entity part : parts_of_instance(world_, instance_)) {
            if (is_new(part) && !is_new(world_.parent(part))) changes.push_back(existence_change(edited_, part));
        }
    }

    EditedWorld& edited_;
    World& world_;
    Entity instance_;
    std::map<Entity, Note> notes_;
};

} // namespace

Result<> revert_recorded(EditedWorld& edited, Entity instance, const PrefabOverride* which, Changes& changes) {
    World& world = edited.world;
    if (Result<> possible = check_revert(world, instance, which); !possible) return possible;
    InstanceNotes notes(edited, instance);
    Result<> reverted = which ? revert_override(world, instance, *which) : revert_overrides(world, instance);
    Changes back = notes.way_back();
    std::ranges::move(back | std::views::reverse, std::back_inserter(changes));
    return reverted;
}

} // namespace orrery::detail
