#include "instance.h"

#include <orrery/reflect/detail/objects.h>
#include <orrery/serialize/detail/copier.h>
#include <orrery/serialize/detail/unknown.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::detail {
namespace {

class Application {
public:
    Application(World& world, const Schemas& schemas, Entity holder, const Staged& prefab, const InstanceState& state)
        : world_(world),
          schemas_(schemas),
          holder_(holder),
          prefab_(prefab),
          base_(prefab.world),
          state_(state),
          map_(prefab, world.identify(holder)) {}

    Applied run() {
        const bool fresh = state_.empty() && world_.children(holder_).empty();
        for (const Entity source : prefab_.entities) place(source);
        drop_unplaced();
        if (!fresh) order_children();
        for (const Pool* pool : pools_to_copy(base_)) copy_components(*pool);
        for (const Part& part : parts_) {
            if (part.own->entity) remove_components(part);
            copy_unknown(part);
            world_.add(part.entity, PrefabPart{holder_, path_in_prefab(prefab_, part.source), stated(*part.own)});
            applied_.parts.push_back(part.entity);
        }
        return std::move(applied_);
    }

private:
    struct Part {
        Entity source;
        Entity entity;
        const PartState* own;
    };

    Entity expected_parent(Entity source) const { return base_.parent(source) ? map_(base_.parent(source)) : holder_; }

    void place(Entity source) {
        const PersistentId id = *base_.get<PersistentId>(source);
        const auto found = state_.find(id);
        const PartState& own = found == state_.end() ? untouched_ : found->second;
        const Entity parent = expected_parent(source);
        if (own.removed || (!parent && !own.own_parent)) return;

        const Entity entity = own.entity ? own.entity : world_.spawn_child(parent, *base_.get<Transform>(source));
        if (const Result<> moved = own.entity && !own.own_parent ? world_.set_parent(entity, parent) : Result<>{};
            !moved) {
            applied_.warnings.push_back("the part \"" + path_in_prefab(prefab_, source) +
                                        "\" stays where it is: " + moved.error().message);
        }
        const bool off = WorldAccess::switched_off(base_, source);
        if (!own.own_activity && off != WorldAccess::switched_off(world_, entity)) world_.set_active(entity, !off);
        if (!world_.identify(entity, map_(id))) world_.identify(entity);
        map_.set(source, entity);
        parts_.push_back({source, entity, &own});
    }

    /// What was added under them goes under the holder.
    void drop_unplaced() {
        for (const auto& [id, own] : state_) {
            if (!own.entity || map_(base_.resolve({id})) == own.entity) continue;
            const ChildRange children = world_.children(own.entity);
            for (const Entity child : std::vector(children.begin(), children.end()))
                std::ignore = world_.set_parent(child, holder_);
            world_.destroy(own.entity, ChildPolicy::Detach);
        }
    }

    /// The prefab's children come first, in its order.
    void order_children() {
        std::map<Entity, std::vector<Entity>> wanted;
        std::set<Entity> from_prefab;
        for (const Part& part : parts_) {
            const Entity parent = world_.parent(part.entity);
            if (part.own->own_parent || parent != expected_parent(part.source)) continue;
            wanted[parent].push_back(part.entity);
            from_prefab.insert(part.entity);
        }
        for (auto& [parent, children] : wanted) {
            std::ranges::copy_if(world_.children(parent), std::back_inserter(children),
                                 [&](Entity child) { return !from_prefab.contains(child); });
            if (std::ranges::equal(children, world_.children(parent))) continue;
            for (const Entity child : children)
                std::ignore = world_.set_parent(child, {}) && world_.set_parent(child, parent);
        }
    }

    void copy_components(const Pool& from) {
        const Schema* const schema = schemas_.find(from.component().key);
        if (!schema || !can_be_overridden(*schema)) return;
        Pool& to = WorldAccess::pool(world_, from.component());
        const bool placed_with_it = schema->type->key == type_key<Transform>;
        Copier copier(from.component(), schemas_);
        for (const auto& [source, entity, own] : parts_) {
            if (!from.contains(source) || own->without.contains(schema->id) || (placed_with_it && !own->entity))
                continue;
            const void* const base = from.at(from.find_row(source));
            if (const Row row = to.find_row(entity); row == no_row) {
                WorldAccess::add(world_, entity, to, copier.copy(base, map_.remap()));
            } else if (follow_base(to.at(row), base, *schema, *own)) {
                to.mark(row);
            }
        }
    }

    /// Writes the fields that are not overridden, and returns whether that changed any.
    bool follow_base(void* object, const void* base, const Schema& schema, const PartState& own) const {
        const auto overridden = own.fields.find(schema.id);
        bool changed = false;
        for (const SchemaField& field : schema.fields) {
            if (field.attributes.transient || (overridden != own.fields.end() && overridden->second.contains(field.id)))
                continue;
            AnyValue wanted = read_value(field.in(base), *field.type, schemas_);
            map_.remap().apply(wanted);
            if (wanted == read_value(field.in(object), *field.type, schemas_)) continue;
            copy_value(field.in(object), *field.type, wanted, schemas_);
            changed = true;
        }
        return changed;
    }

    void remove_components(const Part& part) {
        for (const auto& [id, schema] : schemas_.all()) {
            Pool* const pool = WorldAccess::find_pool(world_, schema.type->key);
            if (!pool || !pool->contains(part.entity) || !can_be_overridden(schema) || part.own->fields.contains(id))
                continue;
            // Without its transform, a part with a parent would fall out of the instance.
            if (schema.type->key == type_key<Transform> && world_.parent(part.entity)) continue;
            const Pool* const base = WorldAccess::find_pool(base_, schema.type->key);
            if (!base || !base->contains(part.source) || part.own->without.contains(id))
                WorldAccess::remove(world_, part.entity, *pool);
        }
    }

    /// Field by field, the part's own where it overrides one, and else the prefab's.
    void copy_unknown(const Part& part) {
        const auto is_own = [&](const UnknownData::Item& item) {
            return part.own->fields.contains(item.type) || part.own->without.contains(item.type);
        };
        UnknownData result;
        if (const auto* const own = world_.get<UnknownData>(part.entity))
            std::ranges::copy_if(own->items, std::back_inserter(result.items), is_own);
        const auto* const base = base_.get<UnknownData>(part.source);
        for (std::size_t index = 0; base && index < base->items.size(); ++index) {
            UnknownData::Item item = base->items[index];
            if (item.value.is_null() || part.own->without.contains(item.type)) continue;
            map_.remap().apply(item.value);
            if (const auto overridden = part.own->fields.find(item.type); overridden != part.own->fields.end())
                item = overlay_unknown(item, result.find(item.type), overridden->second, schemas_);
            const auto place = std::ranges::find(result.items, item.type, &UnknownData::Item::type);
            (place == result.items.end() ? result.items.emplace_back() : *place) = std::move(item);
        }
        result.items.empty() ? world_.remove<UnknownData>(part.entity) : world_.add(part.entity, std::move(result));
    }

    static StatedOverrides stated(const PartState& own) {
        StatedOverrides result{{}, {own.without.begin(), own.without.end()}, own.own_parent, own.own_activity};
        for (const auto& [type, ids] : own.fields) {
            if (ids.empty()) result.fields.push_back({type, 0});
            for (const std::uint32_t id : ids) result.fields.push_back({type, id});
        }
        return result;
    }

    World& world_;
    const Schemas& schemas_;
    Entity holder_;
    const Staged& prefab_;
    const World& base_;
    const InstanceState& state_;
    const PartState untouched_;
    PartMap map_;
    std::vector<Part> parts_;
    Applied applied_;
};

} // namespace

Applied apply_prefab(World& world, const Schemas& schemas, Entity holder, const Staged& prefab,
                     const InstanceState& state) {
    return Application(world, schemas, holder, prefab, state).run();
}

} // namespace orrery::detail
