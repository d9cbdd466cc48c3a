#include <orrery/editing/edits.h>

#include "edit_log.h"

#include <orrery/reflect/detail/objects.h>
#include <orrery/scene/mesh.h>
#include <orrery/scene/scene_files.h>
#include <orrery/world/detail/world_access.h>

#include <ranges>

namespace orrery {
namespace {

using detail::EditLog;
using detail::WorldAccess;

/// Sets a flag for as long as it lives.
class Raised {
public:
    explicit Raised(bool& flag) : flag_(flag), was_(std::exchange(flag, true)) {}
    ~Raised() { flag_ = was_; }
    Raised(const Raised&) = delete;
    Raised& operator=(const Raised&) = delete;

private:
    bool& flag_;
    bool was_;
};

/// Runs `work` as a transaction of its own.
template <class Work>
auto transact(Edits& edits, const EditLog& log, std::string label, Work work) -> decltype(work()) {
    if (log.replaying()) return Error{"an observer cannot edit while edits are being undone or redone"};
    Transaction transaction(edits, std::move(label));
    auto result = work();
    if (result) transaction.commit();
    return result;
}

/// Returns false if an earlier write can stand for this one. The writes to shorter paths of the same object then can
/// no longer, since a repeat of one might take away the element that this is undone in.
bool note_write(std::set<detail::FieldKey>& written, const detail::FieldKey& key) {
    if (!written.insert(key).second) return false;
    const auto steps = [](const std::string& path) {
        return std::ranges::count(path, '.') + std::ranges::count(path, '[') + (path.empty() ? 0 : 1);
    };
    auto other = written.lower_bound({key.entity, key.type, ""});
    while (other != written.end() && other->entity == key.entity && other->type == key.type)
        other = steps(other->path) < steps(key.path) ? written.erase(other) : std::next(other);
    return true;
}

/// "Transform" for "orrery.Transform".
std::string short_name(std::string_view type) {
    constexpr std::string_view prefix = "orrery.";
    return std::string(type.substr(type.starts_with(prefix) ? prefix.size() : 0));
}

std::string label_for_write(std::string_view type, std::string_view path) {
    return "Set " + short_name(type) + (path.empty() ? "" : ".") + std::string(path);
}

Result<> check_alive(const World& world, Entity entity) {
    return world.alive(entity) ? Result<>{} : Error{"entity " + to_string(entity) + " has ended"};
}

Result<> check_editable(const EditLog& log, Entity entity) {
    const World& world = log.edited.world;
    if (Result<> there = check_alive(world, entity); !there) return there;
    if (!log.current_scene_only || world.scene_of(entity) == world.current_scene()) return {};
    return Error{"entity " + detail::describe(world, entity) + " is in the scene \"" +
                 *world.scene_name(world.scene_of(entity)) + "\", which is not saved with this one"};
}

Result<> check_slot(const EditLog& log, HierarchySlot slot, SceneId root_scene) {
    const World& world = log.edited.world;
    if (slot.parent && !world.alive(slot.parent)) return Error{"the parent " + to_string(slot.parent) + " has ended"};
    if (Result<> open = slot.parent ? check_editable(log, slot.parent) : Result<>{}; !open) return open;
    if (!slot.before) return {};
    if (Result<> there = check_alive(world, slot.before); !there) return there;
    if (world.parent(slot.before) == slot.parent && (slot.parent || world.scene_of(slot.before) == root_scene))
        return {};
    return Error{"cannot go before entity " + detail::describe(world, slot.before) + ", which is not " +
                 (slot.parent ? "a child of " + detail::describe(world, slot.parent) : "a root of the same scene")};
}

/// The schema of a component that may be added to, or removed from, the entity.
Result<const Schema*> find_component_type(const EditLog& log, Entity entity, std::string_view type) {
    World& world = log.edited.world;
    if (const Result<> there = check_editable(log, entity); !there) return there.error();
    const Result<Accessor> whole = Accessor::find(world, type);
    if (!whole) return whole.error();
    const TypeKey key = whole->schema().type->key;
    if (detail::is_derived(key) || key == type_key<PrefabInstance> || key == type_key<PrefabPart>)
        return Error{"only the engine adds and removes " + whole->schema().name};
    return &whole->schema();
}

detail::Pool& pool_for(World& world, const Schema& schema) {
    return WorldAccess::pool(world, *world.schemas().object_type(schema).component);
}

detail::LooseComponent make_default(const World& world, const Schema& schema) {
    const detail::ObjectType& type = world.schemas().object_type(schema);
    auto object = std::make_unique<detail::ObjectArray>(*type.component, 1);
    object->emplace(type.construct);
    return object;
}

Result<> save_with_scene(EditLog& log, const Schema& resource) {
    World& world = log.edited.world;
    if (detail::memory_of_files(world).resources[world.current_scene()].contains(resource.id)) return {};
    return log.apply(detail::listing_change(world, world.current_scene(), resource.id));
}

/// Adds or replaces a component.
template <class T>
Result<> put_component(EditLog& log, Entity entity, T component) {
    detail::LooseComponent object = detail::move_component(detail::component_type<T>, &component);
    World& world = log.edited.world;
    return log.apply(detail::component_change(world, entity, WorldAccess::pool<T>(world), std::move(object)));
}

/// For a component that is about to be added, written or removed behind the log's back.
template <class T>
void note_component(EditLog& log, Entity entity) {
    World& world = log.edited.world;
    detail::Pool& pool = WorldAccess::pool<T>(world);
    log.changes().push_back(detail::component_change(world, entity, pool, detail::copy_component(world, entity, pool)));
}

/// Returns whether that was a change. The entity is null for a resource.
Result<bool> write_field(EditLog& log, Entity entity, const Accessor& accessor, const AnyValue& value) {
    Result<AnyValue> before = entity ? accessor.get(entity) : accessor.get_resource();
    if (!before) return before.error();
    // Kept first, so that it comes before any edit that an observer makes in turn.
    const detail::Change& change =
        *log.changes().emplace_back(detail::field_change(log.edited.world, accessor, entity, *std::move(before)));
    const Result<> written = entity ? accessor.set(entity, value) : accessor.set_resource(value);
    if (!written) return written.error();
    return !change.idle();
}

/// Call it after a change to a component of that type. Culling and picking go by the bounds, which nothing else fits
/// to a mesh that was loaded before.
Result<> fit_bounds(EditLog& log, Entity entity, const Schema& changed) {
    const TypeKey key = changed.type->key;
    if (key != type_key<MeshInstance> && key != type_key<MorphWeights> && key != type_key<MeshCopies>) return {};
    World& world = log.edited.world;
    const auto* const instance = world.get<MeshInstance>(entity);
    const Mesh* const mesh = instance ? world.resource<Assets>().get(instance->mesh) : nullptr;
    if (!mesh) return {};
    const Bounds bounds = mesh_bounds(*mesh, world.get<MorphWeights>(entity), world.get<MeshCopies>(entity));
    if (!world.has<Bounds>(entity)) return put_component(log, entity, bounds);

    // As a write, so that those of a drag are merged.
    const Accessor whole = *Accessor::find(world, "orrery.Bounds");
    const Result<bool> written =
        write_field(log, entity, whole, detail::read_value(&bounds, whole.type(), world.schemas()));
    return written ? Result<>{} : written.error();
}

Result<> move_in_list(Edits& edits, EditLog& log, const char* verb, const ListPath& list,
                      const detail::ElementMove& move) {
    World& world = log.edited.world;
    return transact(edits, log, verb + short_name(list.type) + '.' + std::string(list.path), [&]() -> Result<> {
        if (Result<> open = list.entity ? check_editable(log, list.entity) : Result<>{}; !open) return open;
        const Result<Accessor> accessor = Accessor::find(world, list.type, list.path);
        if (!accessor) return accessor.error();
        Result<std::unique_ptr<detail::Change>> change = detail::list_change(world, *accessor, list.entity, move);
        if (!change) return change.error();
        if (move.from == move.to) return {};
        if (!list.entity) log.note_resource(accessor->schema());
        // Kept first, like a write.
        if (Result<> made = log.changes().emplace_back(*std::move(change))->trade(); !made) return made;
        return list.entity ? fit_bounds(log, list.entity, accessor->schema())
                           : save_with_scene(log, accessor->schema());
    });
}

/// Takes up a subtree that has just been spawned as a last child or root, and moves it to its slot.
Result<Entity> take_up(Edits& edits, EditLog& log, Result<Entity> spawned, HierarchySlot slot) {
    if (!spawned) return spawned;
    World& world = log.edited.world;
    for (const Entity entity : detail::list_subtree(world, *spawned)) world.identify(entity);
    log.edited.order(*spawned, {});
    log.changes().push_back(detail::existence_change(log.edited, *spawned));
    const Result<> moved = edits.reparent(*spawned, slot, KeepTransform::Local);
    return moved ? spawned : moved.error();
}

Result<Entity> spawn_at(Edits& edits, EditLog& log, std::string label, HierarchySlot slot,
                        FunctionRef<Result<Entity>(World&)> spawn) {
    return transact(edits, log, std::move(label), [&]() -> Result<Entity> {
        World& world = log.edited.world;
        if (const Result<> sound = check_slot(log, slot, world.current_scene()); !sound) return sound.error();
        return take_up(edits, log, spawn(world), slot);
    });
}

} // namespace

// The log

void EditLog::start_afresh() {
    for (Step& step : open_) step = {std::move(step.label)};
    forget_steps();
    first_version_ = ++versions;
    edited.start_afresh();
}

void EditLog::forget_steps() {
    first_version_ = version();
    done_.clear();
    undone_.clear();
}

void EditLog::commit() {
    Step step = std::move(open_.back());
    open_.pop_back();
    if (std::ranges::all_of(step.changes, &detail::Change::idle)) return;
    step.version = ++versions;
    if (!open_.empty()) {
        Step& outer = open_.back();
        outer.version = step.version;
        for (std::unique_ptr<detail::Change>& change : step.changes) {
            if (change->renumbers()) outer.written.clear();
            const std::optional<detail::FieldKey> key = change->key();
            if (!key || note_write(outer.written, *key)) outer.changes.push_back(std::move(change));
        }
        return;
    }
    step.written.clear();
    undone_.clear();
    done_.push_back(std::move(step));
    // Half of the retired slots that a save can have.
    constexpr std::size_t max_held_slots = std::size_t{1} << 19;
    while (done_.size() > max_steps || (done_.size() > 1 && edited.held_slots > max_held_slots)) {
        first_version_ = done_.front().version;
        done_.pop_front();
    }
}

void EditLog::note_resource(const Schema& schema) {
    World& world = edited.world;
    if (detail::memory_of_files(world).resources[world.current_scene()].contains(schema.id)) return;
    own_resources[schema.id] = detail::resource_change(world, schema, detail::copy_resource(world, schema));
}

void EditLog::cancel() {
    const Step step = std::move(open_.back());
    open_.pop_back();
    const Raised raised(replaying_);
    for (const auto& change : step.changes | std::views::reverse) std::ignore = trade(*change);
}

Result<> EditLog::apply(std::unique_ptr<detail::Change> change) {
    Result<> traded = trade(*change);
    if (traded) changes().push_back(std::move(change));
    return traded;
}

Result<> EditLog::trade(detail::Change& change) const {
    detail::Forecast present{edited.world};
    const Result<> possible = change.foresee(present);
    return possible ? change.trade() : possible;
}

Result<> EditLog::replay(const std::string& verb, std::deque<Step>& from, std::deque<Step>& to, bool backwards) {
    if (replaying_) return Error{"an observer cannot " + verb + " while edits are being undone or redone"};
    if (!open_.empty()) return Error{"cannot " + verb + " while \"" + open_.front().label + "\" is under way"};
    if (from.empty()) return Error{"there is nothing to " + verb};
    const Step& step = from.back();
    const std::size_t count = step.changes.size();
    const auto change = [&](std::size_t index) -> detail::Change& {
        return *step.changes[backwards ? count - 1 - index : index];
    };
    const auto refuse = [&](const Error& cause) {
        return Error{"cannot " + verb + " \"" + step.label + "\": " + cause.message};
    };

    // An entity that has ended is the usual obstacle, and is found before anything is touched.
    detail::Forecast forecast{edited.world};
    for (std::size_t index = 0; index < count; ++index) {
        if (const Result<> possible = change(index).foresee(forecast); !possible) return refuse(possible.error());
    }
    const Raised raised(replaying_);
    for (std::size_t index = 0; index < count; ++index) {
        const Result<> traded = trade(change(index));
        if (traded) continue;
        while (index > 0) std::ignore = trade(change(--index));
        return refuse(traded.error());
    }
    to.push_back(std::move(from.back()));
    from.pop_back();
    return {};
}

std::uint64_t EditLog::version() const {
    for (const Step& step : open_ | std::views::reverse) {
        if (step.version != 0) return step.version;
    }
    return done_.empty() ? first_version_ : done_.back().version;
}

// Transactions

Transaction::Transaction(Edits& edits, std::string label) : edits_(&edits), depth_(edits.log().depth() + 1) {
    edits.log().begin(std::move(label));
}

EditLog* Transaction::end() {
    if (!edits_) return nullptr;
    EditLog& log = std::exchange(edits_, nullptr)->log();
    ORRERY_CHECK(log.depth() == depth_, "commit or cancel the inner Transaction before the outer one");
    return &log;
}

void Transaction::commit() {
    if (EditLog* const log = end()) log->commit();
}

void Transaction::cancel() {
    if (EditLog* const log = end()) log->cancel();
}

// Edits

Edits::Edits(World& world, std::size_t max_steps) : log_(std::make_unique<EditLog>(world, max_steps, 0)) {}

Edits::~Edits() {
    ORRERY_CHECK(log_->depth() == 0, "end every Transaction before its Edits");
}

EditLog& Edits::log() const {
    if (log_->edited.epoch != log_->edited.world.epoch()) log_->start_afresh();
    return *log_;
}

bool Edits::editable(Entity entity) const {
    return static_cast<bool>(check_editable(log(), entity));
}

Result<> Edits::set(Entity entity, std::string_view type, std::string_view path, const AnyValue& value) {
    World& world = log().edited.world;
    return transact(*this, log(), label_for_write(type, path), [&]() -> Result<> {
        if (Result<> there = check_editable(log(), entity); !there) return there;
        const Result<Accessor> accessor = Accessor::find(world, type, path);
        const Result<bool> changed = accessor ? write_field(log(), entity, *accessor, value) : accessor.error();
        if (!changed) return changed.error();
        return *changed ? fit_bounds(log(), entity, accessor->schema()) : Result<>{};
    });
}

Result<> Edits::set_resource(std::string_view type, std::string_view path, const AnyValue& value) {
    World& world = log().edited.world;
    return transact(*this, log(), label_for_write(type, path), [&]() -> Result<> {
        const Result<Accessor> accessor = Accessor::find(world, type, path);
        if (!accessor) return accessor.error();
        log().note_resource(accessor->schema());
        const Result<bool> changed = write_field(log(), {}, *accessor, value);
        if (!changed) return changed.error();
        return *changed ? save_with_scene(log(), accessor->schema()) : Result<>{};
    });
}

Result<> Edits::add_resource(std::string_view type) {
    World& world = log().edited.world;
    return transact(*this, log(), "Add " + short_name(type), [&]() -> Result<> {
        const Result<Accessor> whole = Accessor::find(world, type);
        if (!whole) return whole.error();
        const Schema& schema = whole->schema();
        if (WorldAccess::find_resource(world, schema.type->key))
            return Error{"the world has a " + schema.name + " already"};
        log().note_resource(schema);
        const Result<> added = log().apply(detail::resource_change(world, schema, make_default(world, schema)));
        return added ? save_with_scene(log(), schema) : added;
    });
}

Result<> Edits::add(Entity entity, std::string_view type) {
    World& world = log().edited.world;
    return transact(*this, log(), "Add " + short_name(type), [&]() -> Result<> {
        const Result<const Schema*> schema = find_component_type(log(), entity, type);
        if (!schema) return schema.error();
        detail::Pool& pool = pool_for(world, **schema);
        if (pool.contains(entity))
            return Error{"entity " + detail::describe(world, entity) + " has a " + (*schema)->name + " already"};
        const Result<> added =
            log().apply(detail::component_change(world, entity, pool, make_default(world, **schema)));
        return added ? fit_bounds(log(), entity, **schema) : added;
    });
}

Result<> Edits::remove(Entity entity, std::string_view type) {
    World& world = log().edited.world;
    return transact(*this, log(), "Remove " + short_name(type), [&]() -> Result<> {
        const Result<const Schema*> schema = find_component_type(log(), entity, type);
        if (!schema) return schema.error();
        detail::Pool& pool = pool_for(world, **schema);
        if (!pool.contains(entity))
            return Error{"entity " + detail::describe(world, entity) + " has no " + (*schema)->name};
        Result<> removed = log().apply(detail::component_change(world, entity, pool, nullptr));
        if (removed) removed = fit_bounds(log(), entity, **schema);

        // Its fields that this program does not know go with it.
        const std::uint64_t id = (*schema)->id;
        const auto* const unknown = world.get<detail::UnknownData>(entity);
        if (!removed || !unknown || !unknown->find(id)) return removed;
        detail::UnknownData rest = *unknown;
        std::erase_if(rest.items, [&](const detail::UnknownData::Item& item) { return item.type == id; });
        return put_component(log(), entity, std::move(rest));
    });
}

Result<> Edits::insert_element(const ListPath& list, std::size_t index, const AnyValue& value) {
    return move_in_list(*this, log(), "Add to ", list, {.to = index, .fresh = value});
}

Result<> Edits::remove_element(const ListPath& list, std::size_t index) {
    return move_in_list(*this, log(), "Remove from ", list, {.from = index});
}

Result<> Edits::move_element(const ListPath& list, std::size_t from, std::size_t to) {
    return move_in_list(*this, log(), "Reorder ", list, {.from = from, .to = to});
}

Result<> Edits::duplicate_element(const ListPath& list, std::size_t index) {
    return move_in_list(*this, log(), "Add to ", list, {.from = index, .to = index + 1, .copied = true});
}

Result<Entity> Edits::create(std::string name, HierarchySlot slot) {
    return spawn_at(*this, log(), "Create", slot,
                    [&](World& world) { return world.spawn(Transform{}, Name{std::move(name)}); });
}

Result<Entity> Edits::place(Handle<Prefab> prefab, const Transform& placement, HierarchySlot slot) {
    return spawn_at(*this, log(), "Place prefab", slot,
                    [&](World& world) { return spawn_prefab(world, prefab, placement); });
}

Result<Entity> Edits::place(Handle<Model> model, const Transform& placement, HierarchySlot slot) {
    return spawn_at(*this, log(), "Place model", slot,
                    [&](World& world) { return spawn_model(world, model, placement); });
}

Result<Entity> Edits::place(Handle<Mesh> mesh, const Transform& placement, HierarchySlot slot) {
    return spawn_at(*this, log(), "Place mesh", slot, [&](World& world) { return spawn_mesh(world, mesh, placement); });
}

Result<Entity> Edits::duplicate(Entity entity) {
    World& world = log().edited.world;
    return transact(*this, log(), "Duplicate", [&]() -> Result<Entity> {
        if (const Result<> there = check_editable(log(), entity); !there) return there.error();
        const detail::Location location = log().edited.locate(entity);
        Result<Entity> copy = take_up(*this, log(), clone(world, entity), {location.parent, {}});
        if (copy) log().edited.order(*copy, location.before);
        return copy;
    });
}

Result<> Edits::reparent(Entity entity, HierarchySlot slot, KeepTransform keep) {
    World& world = log().edited.world;
    return transact(*this, log(), "Reparent", [&]() -> Result<> {
        if (Result<> there = check_editable(log(), entity); !there) return there;
        if (Result<> sound = check_slot(log(), slot, world.scene_of(entity)); !sound) return sound;
        const detail::Location was = log().edited.locate(entity);
        if (slot.parent == was.parent) {
            if (slot.before == entity || slot.before == was.before) return {};
        } else {
            // What `set_parent` may add or write.
            if (slot.parent && !world.has<Transform>(slot.parent)) note_component<Transform>(log(), slot.parent);
            if (keep == KeepTransform::World || !world.has<Transform>(entity)) note_component<Transform>(log(), entity);
            if (keep == KeepTransform::World) note_component<Shear>(log(), entity);
            if (Result<> moved = world.set_parent(entity, slot.parent, keep); !moved) {
                log().changes().clear();
                return moved;
            }
        }
        log().edited.order(entity, slot.before);
        log().changes().push_back(detail::location_change(log().edited, entity, was));
        return {};
    });
}

Result<> Edits::set_active(Entity entity, bool active) {
    World& world = log().edited.world;
    return transact(*this, log(), active ? "Activate" : "Deactivate", [&]() -> Result<> {
        if (Result<> there = check_editable(log(), entity); !there) return there;
        if (WorldAccess::switched_off(world, entity) != active) return {};
        return log().apply(detail::activity_change(world, entity, active));
    });
}

Result<> Edits::rename(Entity entity, std::string name) {
    World& world = log().edited.world;
    return transact(*this, log(), "Rename", [&]() -> Result<> {
        if (Result<> there = check_editable(log(), entity); !there) return there;
        if (!world.has<Name>(entity)) return put_component(log(), entity, Name{std::move(name)});
        return set(entity, "orrery.Name", "text", std::move(name));
    });
}

Result<> Edits::destroy(Entity entity) {
    return transact(*this, log(), "Delete", [&] {
        const Result<> there = check_editable(log(), entity);
        return there ? log().apply(detail::existence_change(log().edited, entity)) : there;
    });
}

Result<> Edits::revert(Entity instance, const PrefabOverride& which) {
    World& world = log().edited.world;
    return transact(*this, log(), "Revert override", [&]() -> Result<> {
        if (Result<> open = check_editable(log(), instance); !open) return open;
        Result<> reverted = detail::revert_recorded(log().edited, instance, &which, log().changes());
        const Schema* const schema = world.schemas().find(std::string_view(which.component));
        if (!reverted || !schema) return reverted;
        return fit_bounds(log(), prefab_part(world, instance, which.path), *schema);
    });
}

Result<> Edits::revert_all(Entity instance) {
    return transact(*this, log(), "Revert all overrides", [&] {
        const Result<> open = check_editable(log(), instance);
        return open ? detail::revert_recorded(log().edited, instance, nullptr, log().changes()) : open;
    });
}

Result<> Edits::undo() {
    return log().undo();
}

Result<> Edits::redo() {
    return log().redo();
}

std::optional<std::string> Edits::undo_label() const {
    return log().undo_label();
}

std::optional<std::string> Edits::redo_label() const {
    return log().redo_label();
}

void Edits::clear() {
    ORRERY_CHECK(log().depth() == 0 && !log().replaying(), "clear the steps between edits, not within one");
    log().forget_steps();
}

std::uint64_t Edits::version() const {
    return log().version();
}

std::vector<Entity> Edits::roots() const {
    return log().edited.roots(log().edited.world.current_scene());
}

} // namespace orrery
