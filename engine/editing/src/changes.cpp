#include "changes.h"

#include "asset_holds.h"

#include <orrery/reflect/detail/objects.h>
#include <orrery/serialize/detail/copier.h>
#include <orrery/world/detail/undoing.h>
#include <orrery/world/detail/world_access.h>

#include <charconv>
#include <cstring>

namespace orrery::detail {
namespace {

Result<> check_location(const World& world, const Location& location) {
    if (location.parent || world.scene_name(location.scene)) return {};
    return Error{"scene " + to_string(location.scene) + " has been unloaded"};
}

class FieldChange final : public Change {
public:
    FieldChange(World& world, Accessor accessor, Entity entity, AnyValue other)
        : world_(world), accessor_(std::move(accessor)), entity_(entity), other_(std::move(other)) {
        holds_.add(world_, other_);
    }

    Result<> foresee(Forecast& forecast) const override { return forecast.need(entity_); }

    // Not through the accessor, which would refuse to put back a value that C++ code had set out of range.
    Result<> trade() override {
        Result<AnyValue> present = read();
        if (!present) return present.error();
        if (*present == other_) return {};
        const ValueType& type = *accessor_.schema().type;
        Pool* const pool = entity_ ? WorldAccess::find_pool(world_, type.key) : nullptr;
        void* const object = pool ? find_component(*pool, entity_) : WorldAccess::find_resource(world_, type.key);
        copy_value(follow_path(object, &type, accessor_.path(), world_.schemas()), accessor_.type(), other_,
                   world_.schemas());
        if (pool) pool->mark(pool->find_row(entity_));
        const AnyValue written = std::exchange(other_, *std::move(present));
        holds_.clear();
        holds_.add(world_, other_);
        tell_observers(world_, {accessor_, entity_, other_, written});
        return {};
    }

    std::optional<FieldKey> key() const override { return FieldKey{entity_, accessor_.schema().id, accessor_.path()}; }

    bool idle() const override {
        const Result<AnyValue> present = read();
        return present && *present == other_;
    }

private:
    Result<AnyValue> read() const { return entity_ ? accessor_.get(entity_) : accessor_.get_resource(); }

    World& world_;
    Accessor accessor_;
    Entity entity_;
    AnyValue other_;
    AssetHolds holds_;
};

class ComponentChange final : public Change {
public:
    ComponentChange(World& world, Entity entity, Pool& pool, LooseComponent other)
        : world_(world), entity_(entity), pool_(pool), other_(std::move(other)) {
        holds_.add(world_, pool_.component(), other_);
    }

    Result<> foresee(Forecast& forecast) const override { return forecast.need(entity_); }

    Result<> trade() override {
        if (!other_ && pool_.component().key == type_key<Transform> &&
            (world_.parent(entity_) || !world_.children(entity_).empty())) {
            return Error{"entity " + describe(world_, entity_) +
                         " needs its orrery.Transform for as long as it has a parent or children"};
        }
        LooseComponent present = move_component(pool_.component(), find_component(pool_, entity_));
        other_ ? WorldAccess::add(world_, entity_, pool_, other_->at(0)) : WorldAccess::remove(world_, entity_, pool_);
        other_ = std::move(present);
        holds_.clear();
        holds_.add(world_, pool_.component(), other_);
        return {};
    }

private:
    World& world_;
    Entity entity_;
    Pool& pool_;
    LooseComponent other_;
    AssetHolds holds_;
};

class ResourceChange final : public Change {
public:
    ResourceChange(World& world, const ObjectType& type, LooseComponent other)
        : world_(world), type_(type), other_(std::move(other)) {
        holds_.add(world_, *type_.component, other_);
    }

    Result<> foresee(Forecast& /*forecast*/) const override { return {}; }

    Result<> trade() override {
        const ComponentType& type = *type_.component;
        LooseComponent present = move_component(type, WorldAccess::find_resource(world_, type.key));
        other_ ? WorldAccess::move_to_resource(world_, type_, other_->at(0))
               : WorldAccess::remove_resource(world_, type.key);
        other_ = std::move(present);
        holds_.clear();
        holds_.add(world_, type, other_);
        return {};
    }

private:
    World& world_;
    const ObjectType& type_;
    LooseComponent other_;
    AssetHolds holds_;
};

class LocationChange final : public Change {
public:
    LocationChange(EditedWorld& edited, Entity entity, Location other)
        : edited_(edited), entity_(entity), other_(other) {}

    Result<> foresee(Forecast& forecast) const override {
        if (Result<> there = forecast.need(entity_); !there) return there;
        if (Result<> there = forecast.need(other_.parent); !there) return there;
        return check_location(edited_.world, other_);
    }

    Result<> trade() override {
        World& world = edited_.world;
        const Location present = edited_.locate(entity_);
        if (Result<> moved = world.set_parent(entity_, other_.parent); !moved) return moved;
        if (!other_.parent && world.scene_of(entity_) != other_.scene)
            std::ignore = world.move_to_scene(entity_, other_.scene);
        edited_.order(entity_, other_.before);
        other_ = present;
        return {};
    }

private:
    EditedWorld& edited_;
    Entity entity_;
    Location other_;
};

class ActivityChange final : public Change {
public:
    ActivityChange(World& world, Entity entity, bool other) : world_(world), entity_(entity), other_(other) {}

    Result<> foresee(Forecast& forecast) const override { return forecast.need(entity_); }

    Result<> trade() override {
        world_.set_active(entity_, std::exchange(other_, !WorldAccess::switched_off(world_, entity_)));
        return {};
    }

private:
    World& world_;
    Entity entity_;
    bool other_;
};

class ListingChange final : public Change {
public:
    ListingChange(World& world, SceneId scene, std::uint64_t resource)
        : world_(world), scene_(scene), resource_(resource) {}

    Result<> foresee(Forecast& /*forecast*/) const override { return {}; }

    Result<> trade() override {
        std::set<std::uint64_t>& listed = memory_of_files(world_).resources[scene_];
        if (listed.erase(resource_) == 0) listed.insert(resource_);
        return {};
    }

private:
    World& world_;
    SceneId scene_;
    std::uint64_t resource_;
};

/// While the subtree is out of the world, this has its components and holds its slots. So it comes back under its
/// own handles, and no reference to it has to be found.
class ExistenceChange final : public Change {
public:
    ExistenceChange(EditedWorld& edited, Entity root) : edited_(edited), world_(edited.world), root_(root) {}

    ~ExistenceChange() override {
        edited_.held_slots -= nodes_.size();
        // After a restore these slots may be anybody's.
        if (world_.epoch() != edited_.epoch) return;
        for (const Node& node : nodes_) free_slot(world_, node.entity);
    }

    Result<> foresee(Forecast& forecast) const override {
        if (nodes_.empty()) return forecast.need(root_);
        if (Result<> there = forecast.need(location_.parent); !there) return there;
        for (const Node& node : nodes_) forecast.returning.insert(node.entity);
        return check_location(world_, location_);
    }

    Result<> trade() override {
        if (!nodes_.empty()) return put_back();
        take_out();
        return {};
    }

private:
    struct Node {
        Entity entity;
        Entity parent;
        PersistentId id;
        bool switched_off = false;
        std::optional<Transform> local;
    };

    struct Component {
        Entity entity;
        Pool* pool;
        LooseComponent object;
    };

    void take_out() {
        location_ = edited_.locate(root_);
        for (const Entity entity : list_subtree(world_, root_)) {
            Node& node = nodes_.emplace_back(Node{.entity = entity,
                                                  .parent = world_.parent(entity),
                                                  .switched_off = WorldAccess::switched_off(world_, entity)});
            if (const auto* const id = world_.get<PersistentId>(entity)) node.id = *id;
            if (const auto* const local = world_.get<Transform>(entity)) node.local = *local;
            each_pool_of(world_, entity, [&](Pool& pool) {
                if (is_derived(pool.component().key) || pool.component().key == type_key<Transform>) return;
                components_.push_back({entity, &pool, move_component(pool.component(), find_component(pool, entity))});
                holds_.add(world_, pool.component(), components_.back().object);
            });
        }
        edited_.forget_root(root_);
        world_.destroy(root_);
        for (const Node& node : nodes_) hold_slot(world_, node.entity);
        edited_.held_slots += nodes_.size();
    }

    Result<> put_back() {
        for (const Node& node : nodes_) {
            if (const Entity owner = world_.resolve({node.id}))
                return Error{"the id \"" + to_string(node.id) + "\" now belongs to entity " + describe(world_, owner)};
        }
        edited_.held_slots -= nodes_.size();
        for (Node& node : std::exchange(nodes_, {})) {
            revive(world_, node.entity, node.parent, location_.scene, node.local ? &*node.local : nullptr);
            if (node.switched_off) world_.set_active(node.entity, false);
            if (node.id) std::ignore = world_.identify(node.entity, node.id);
        }
        for (const Component& component : std::exchange(components_, {}))
            WorldAccess::add(world_, component.entity, *component.pool, component.object->at(0));
        edited_.order(root_, location_.before);
        holds_.clear();
        return {};
    }

    EditedWorld& edited_;
    World& world_;
    Entity root_;
    Location location_;
    std::vector<Node> nodes_; // Parents first. Empty while the subtree is in the world.
    std::vector<Component> components_;
    AssetHolds holds_;
};

} // namespace

void EditedWorld::start_afresh() {
    epoch = world.epoch();
    roots_.clear();
    listed_.clear();
    find_new_roots();
}

// In the order in which `save_scene` would write them.
void EditedWorld::find_new_roots() {
    const auto consider = [&](Entity entity) {
        if (is_root(entity) && !listed_.contains(entity)) listed_.emplace(entity, roots_.insert(roots_.end(), entity));
    };
    for (const auto& [scene, roots] : memory_of_files(world).roots) std::ranges::for_each(roots, consider);
    std::ranges::for_each(world.entities(), consider);
}

Location EditedWorld::locate(Entity entity) {
    if (const Entity parent = world.parent(entity)) return {parent, next_sibling(world, entity), {}};
    if (!listed_.contains(entity)) find_new_roots();
    auto next = std::next(listed_.at(entity));
    while (next != roots_.end() && !is_root(*next)) forget_root(*next++);
    return {{}, next == roots_.end() ? Entity{} : *next, world.scene_of(entity)};
}

void EditedWorld::order(Entity entity, Entity before) {
    const Entity parent = world.parent(entity);
    if (!world.alive(before) || world.parent(before) != parent) before = {};
    if (before && !parent && !listed_.contains(before)) find_new_roots();
    forget_root(entity);
    if (parent) return move_before(world, entity, before);
    listed_.emplace(entity, roots_.insert(before ? listed_.at(before) : roots_.end(), entity));
}

void EditedWorld::forget_root(Entity entity) {
    if (const auto node = listed_.extract(entity)) roots_.erase(node.mapped());
}

std::vector<Entity> EditedWorld::roots(SceneId scene) {
    find_new_roots();
    std::vector<Entity> found;
    for (auto next = roots_.begin(); next != roots_.end();) {
        const Entity entity = *next++;
        if (!is_root(entity)) {
            forget_root(entity);
        } else if (world.scene_of(entity) == scene) {
            found.push_back(entity);
        }
    }
    return found;
}

Result<> Forecast::need(Entity entity) const {
    if (!entity || world.alive(entity) || returning.contains(entity)) return {};
    return Error{"entity " + to_string(entity) + " has ended"};
}

LooseComponent move_component(const ComponentType& type, void* from) {
    if (!from) return nullptr;
    auto object = std::make_unique<ObjectArray>(type, 1);
    object->emplace([&](void* at) {
        type.move_construct ? type.move_construct(at, from) : void(std::memcpy(at, from, type.size));
    });
    return object;
}

LooseComponent copy_loose(const World& world, const ComponentType& type, const void* object) {
    if (!object) return nullptr;
    const auto same = [](auto reference) { return reference; };
    return move_component(type, Copier(type, world.schemas()).copy(object, {same, same, true}));
}

void* follow_path(void* place, const ValueType* type, std::string_view path, const Schemas& schemas) {
    const auto enter = [&](std::size_t index) {
        place = static_cast<std::byte*>(const_cast<void*>(type->elements(place).data)) + index * type->element->size;
        type = type->element;
    };
    while (!path.empty()) {
        if (type->kind == ValueKind::Optional) enter(0);
        if (path.starts_with('.')) path.remove_prefix(1);
        const std::string_view step = path.substr(0, path.find_first_of(".[", 1));
        path.remove_prefix(step.size());
        if (type->elements) {
            std::size_t index = std::string_view("xyzw").find(step);
            if (step.starts_with('[')) std::from_chars(step.data() + 1, step.data() + step.size(), index);
            enter(index);
        } else {
            const SchemaField& field = *schemas.find(type->key)->field(step);
            place = field.in(place);
            type = field.type;
        }
    }
    return place;
}

LooseComponent copy_component(const World& world, Entity entity, const Pool& pool) {
    return copy_loose(world, pool.component(), find_component(pool, entity));
}

LooseComponent copy_resource(const World& world, const Schema& schema) {
    return copy_loose(world, *world.schemas().object_type(schema).component,
                      WorldAccess::find_resource(world, schema.type->key));
}

std::vector<Entity> list_subtree(const World& world, Entity root) {
    std::vector<Entity> listed;
    for (std::vector<Entity> open{root}; !open.empty();) {
        const ChildRange children = world.children(listed.emplace_back(open.back()));
        open.pop_back();
        const auto first_child = open.insert(open.end(), children.begin(), children.end());
        std::reverse(first_child, open.end());
    }
    return listed;
}

FileMemory& memory_of_files(World& world) {
    auto* const memory = world.find_resource<FileMemory>();
    return memory ? *memory : world.emplace_resource<FileMemory>();
}

std::unique_ptr<Change> field_change(World& world, Accessor accessor, Entity entity, AnyValue other) {
    return std::make_unique<FieldChange>(world, std::move(accessor), entity, std::move(other));
}

std::unique_ptr<Change> component_change(World& world, Entity entity, Pool& pool, LooseComponent other) {
    return std::make_unique<ComponentChange>(world, entity, pool, std::move(other));
}

std::unique_ptr<Change> resource_change(World& world, const Schema& schema, LooseComponent other) {
    return std::make_unique<ResourceChange>(world, world.schemas().object_type(schema), std::move(other));
}

std::unique_ptr<Change> location_change(EditedWorld& edited, Entity entity, Location other) {
    return std::make_unique<LocationChange>(edited, entity, other);
}

std::unique_ptr<Change> activity_change(World& world, Entity entity, bool other_active) {
    return std::make_unique<ActivityChange>(world, entity, other_active);
}

std::unique_ptr<Change> listing_change(World& world, SceneId scene, std::uint64_t resource) {
    return std::make_unique<ListingChange>(world, scene, resource);
}

std::unique_ptr<Change> existence_change(EditedWorld& edited, Entity root) {
    return std::make_unique<ExistenceChange>(edited, root);
}

} // namespace orrery::detail
