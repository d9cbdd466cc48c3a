#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/core/result.h>
#include <orrery/world/components.h>
#include <orrery/world/lookup.h>
#include <orrery/world/query.h>
#include <orrery/world/schemas.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace orrery {

class World;
class WorkerPool;

namespace detail {
class WorldState;
struct WorldAccess;

struct WorldOptions {
    /// An entity slot is retired after this generation. Only tests have reason to narrow it.
    std::uint32_t last_generation = Entity::last_generation;
};
} // namespace detail

/// What reparenting leaves as it was.
enum class KeepTransform : std::uint8_t { Local, World };

/// What becomes of a destroyed entity's children.
enum class ChildPolicy : std::uint8_t {
    Destroy, ///< They go with it, and theirs.
    Detach,  ///< They become roots, and stay where they are in the world.
};

/// An entity's children, in the order in which they were attached. Lasts until the next change of structure.
class ChildRange {
public:
    struct Iterator {
        using value_type = Entity;
        using difference_type = std::ptrdiff_t;

        Entity operator*() const { return entity; }
        Iterator& operator++();
        Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
        bool operator==(const Iterator& other) const { return entity == other.entity; }

        // For the engine.
        const detail::WorldState* world = nullptr;
        Entity entity;
    };

    /// For the engine.
    explicit ChildRange(Iterator first) : first_(first) {}

    Iterator begin() const { return first_; }
    Iterator end() const { return {}; }
    bool empty() const { return !first_.entity; }

private:
    Iterator first_;
};

/// Entities, their components and hierarchy, scenes and resources. It stores data and holds no logic.
///
/// Call it from one thread, between ticks or in a system that takes `World&`. Other systems reach it only through
/// their parameters. A stale or null handle is never an error in itself: it has no components, parent or scene.
///
/// Spawning, destroying, adding, removing, reparenting and (de)activating are changes of structure. Within a query's
/// loop `destroy` is deferred to the loop's end, and the others abort; record them in a `CommandBuffer`.
class World {
public:
    using Registry = entt::basic_registry<Entity>;

    World();
    /// For the engine.
    explicit World(detail::WorldOptions options);
    ~World();
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    // Entities

    /// Creates an active root entity in the current scene.
    template <class... Components>
    Entity spawn(Components... components) {
        return create({}, values_of(components...));
    }

    /// Creates the last child of `parent`, in its scene. Both get a `Transform` if they lack one. Creates nothing and
    /// returns null if `parent` is stale.
    template <class... Components>
    Entity spawn_child(Entity parent, Components... components) {
        return alive(parent) ? create(parent, values_of(components...)) : Entity{};
    }

    /// Creates one entity for each element of `entities`, with copies of the components, and stores the handles there.
    template <class... Components>
    void spawn_many(std::span<Entity> entities, Components... components);

    /// Ends an entity: its components are destroyed and its handles stop resolving. False if it had ended already.
    bool destroy(Entity entity, ChildPolicy children = ChildPolicy::Destroy);
    void destroy(std::span<const Entity> entities, ChildPolicy children = ChildPolicy::Destroy);

    bool alive(Entity entity) const;

    /// Whether the entity's destruction has been deferred. It is still alive, and running loops still see it.
    bool marked_for_destruction(Entity entity) const;

    /// Queries skip an inactive entity and its descendants. They keep their components, and their transforms stay up
    /// to date. False if the handle is stale.
    bool set_active(Entity entity, bool active);

    /// Whether the entity lives, and neither it nor an ancestor is switched off.
    bool active(Entity entity) const;

    std::size_t entity_count() const;

    /// The living entities, inactive ones too, in a repeatable order. Lasts until the next change of structure.
    std::span<const Entity> entities() const;

    // Components

    /// Adds components, or replaces those that the entity has. False if the handle is stale.
    template <class... Components>
    bool add(Entity entity, Components... components) {
        return add_values(entity, values_of(components...));
    }

    /// False if there was nothing to remove. Removing a `Transform` takes the entity out of the hierarchy, and
    /// detaches its children in place.
    template <class T>
    bool remove(Entity entity) {
        return remove_value(entity, writable_pool<T>());
    }

    /// Null if the handle is stale or the entity lacks the component. The pointer lasts until the next change of
    /// structure.
    template <class T>
    const T* get(Entity entity) const {
        assert_not_in_system();
        detail::Pool* const found = find_pool(type_key<T>);
        return found ? Lookup<const T>(*found).get(entity) : nullptr;
    }

    template <class T>
    bool has(Entity entity) const {
        return get<T>(entity) != nullptr;
    }

    /// `world.edit<Transform>(ship)->position.y += 1;`
    template <class T>
    Edit<T> edit(Entity entity) {
        return lookup<T>().edit(entity);
    }

    /// `get` and `edit` for one type with its pool already found, which is faster in a loop. Usable for as long as the
    /// world lives.
    template <class T>
    Lookup<T> lookup() {
        return Lookup<T>(pool<T>(), &systems_running_);
    }

    /// A query, usable for as long as the world lives. `Changed` and `Added` need a reader: see `Watch`.
    template <class... Terms>
    Query<Terms...> query() {
        static_assert((!detail::is_filter(detail::TermTraits<Terms>::role) && ...),
                      "Changed and Added need a reader with a memory: use them in a system or in a Watch");
        return {{term<Terms>()...}, {}, this};
    }

    /// Keeps the active entities that have all these components side by side in each pool, so that a query that
    /// includes them all runs as a loop over plain arrays. Adding and removing them costs about twice as much.
    /// Fails if one of them is in another group.
    template <class... Components>
    Result<> group() {
        static_assert(sizeof...(Components) >= 2, "a group has at least two components");
        static_assert((!detail::is_hierarchy_ordered<Components> && ...),
                      "the hierarchy owns the order of Transform and WorldTransform; group the other components");
        return make_group(std::array{&pool<Components>()...});
    }

    // Hierarchy

    /// Makes `child` the last child of `parent`, or a root if `parent` is null, and moves it into the parent's scene.
    /// Both get a `Transform` if they lack one. Fails, and changes nothing, on a stale handle, on a cycle, and on
    /// keeping the world transform under a singular parent.
    Result<> set_parent(Entity child, Entity parent, KeepTransform keep = KeepTransform::Local);

    /// Null for a root.
    Entity parent(Entity entity) const;
    ChildRange children(Entity entity) const;

    /// Brings `WorldTransform` and `WorldBounds` up to date, at a cost that follows what changed. The bits do not
    /// depend on `workers`. A tick does this before Physics and in Transform.
    void propagate(WorkerPool* workers = nullptr);

    /// The world matrix from current values, whether or not they have been propagated. Walks up to the root.
    /// The identity for an entity without a `Transform`.
    Affine compute_world_transform(Entity entity) const;

    // Scenes

    SceneId create_scene(std::string name);

    /// The scene that new root entities join. A world starts with one, named "main".
    SceneId current_scene() const;

    /// False if the scene is stale.
    bool set_current_scene(SceneId scene);

    /// Makes `scene` current and unloads the one that was. Entities in any other scene stay. Fails, and changes
    /// nothing, if `scene` is stale. To load a file, call the free `switch_scene`.
    Result<> switch_scene(SceneId scene);

    /// Destroys a scene and its entities. Fails for the current scene.
    Result<> unload_scene(SceneId scene);

    /// Moves a root entity and its descendants. Fails for a child, which is always in its parent's scene.
    Result<> move_to_scene(Entity root, SceneId scene);

    SceneId scene_of(Entity entity) const;

    /// Null if the scene is stale.
    const std::string* scene_name(SceneId scene) const;

    // Persistent ids

    /// The entity's persistent id, which it is given now if it has none. Null if the handle is stale. Giving one is a
    /// change of structure; `get<PersistentId>` only reads.
    PersistentId identify(Entity entity);

    /// Gives an entity the id of your choice, in place of any that it had. Fails if another entity has it.
    Result<> identify(Entity entity, PersistentId id);

    /// The entity that has the id now; null if it is not loaded.
    Entity resolve(SoftRef reference) const;

    /// New ids follow from the entity's handle, the scenes loaded so far, and what has been passed here. A tool that
    /// writes several files in separate runs passes something different in each, so that their ids differ.
    void salt_ids(std::uint64_t salt);

    // Resources

    /// Sets the one value of type `T` that the world holds beside its entities. References to it last until it is
    /// set again or removed.
    template <class T>
    T& set_resource(T value) {
        return emplace_resource<T>(std::move(value));
    }

    template <class T, class... Arguments>
    T& emplace_resource(Arguments&&... arguments) {
        const auto value = std::make_shared<T>(std::forward<Arguments>(arguments)...);
        store_resource(type_key<T>, value);
        return *value;
    }

    template <class T>
    void remove_resource() {
        store_resource(type_key<T>, nullptr);
    }

    /// Null if there is none.
    template <class T>
    T* find_resource() {
        return static_cast<T*>(find_resource(type_key<T>));
    }
    template <class T>
    const T* find_resource() const {
        return static_cast<const T*>(find_resource(type_key<T>));
    }

    /// Aborts if there is none.
    template <class T>
    T& resource() {
        return *static_cast<T*>(require_resource(type_key<T>));
    }

    template <class T>
    const T& resource() const {
        return *static_cast<const T*>(require_resource(type_key<T>));
    }

    // State

    /// The engine's own components are registered already.
    Schemas& schemas();
    const Schemas& schemas() const;

    /// The component and resource types in use that `state_hash` leaves out for want of a schema.
    std::vector<TypeKey> unhashed_types() const;

    /// How often the world has been restored. A handle that was kept outside the world from an earlier epoch may
    /// name another entity now.
    std::uint64_t epoch() const;

    /// For existing EnTT code that reads: `get`, `try_get`, `all_of`, `valid` and views. It sees inactive entities too.
    const Registry& registry() const;

private:
    friend struct detail::WorldAccess;

    struct PoolSlot {
        TypeKey key = nullptr;
        detail::Pool* pool = nullptr;
    };

    /// A component on its way in, to be moved from.
    struct Value {
        detail::Pool* pool;
        void* object;
    };

    detail::Pool* find_pool(TypeKey key) const {
        for (std::uint64_t probe = key->hash;; ++probe) {
            const PoolSlot& slot = pool_table_[probe & pool_mask_];
            if (slot.key == key || !slot.key) return slot.pool;
        }
    }

    template <class T>
    detail::Pool& pool() {
        return pool(detail::component_type<std::remove_const_t<T>>);
    }

    detail::Pool& pool(const detail::ComponentType& type) {
        assert_not_in_system();
        if (detail::Pool* const found = find_pool(type.key)) [[likely]]
            return *found;
        return create_pool(type);
    }

    template <class T>
    detail::Pool& writable_pool() {
        static_assert(
            !detail::is_derived_component<std::remove_const_t<T>>,
            "WorldTransform and WorldBounds come and go with Transform and Bounds, and a PersistentId with identify()");
        return pool<T>();
    }

    template <class Term>
    detail::Term term() {
        return {&pool<typename detail::TermTraits<Term>::Component>(), detail::TermTraits<Term>::role};
    }

    template <class... Components>
    std::array<Value, sizeof...(Components)> values_of(Components&... components) {
        return {Value{&writable_pool<Components>(), std::addressof(components)}...};
    }

    void assert_not_in_system() const { ORRERY_ASSERT(!systems_running_, detail::undeclared_access); }

    detail::WorldState& restructure();
    detail::Pool& create_pool(const detail::ComponentType& type);
    void index_pools();
    Entity create(Entity parent, std::span<const Value> values);
    bool create_in_bulk(std::span<Entity> entities, std::span<detail::Pool* const> pools, FunctionRef<void()> append);
    bool add_values(Entity entity, std::span<const Value> values);
    bool remove_value(Entity entity, detail::Pool& pool);
    Result<> make_group(std::span<detail::Pool* const> pools);
    void store_resource(TypeKey key, std::shared_ptr<void> value);
    void* find_resource(TypeKey key) const;
    void* require_resource(TypeKey key) const;

    std::vector<PoolSlot> pool_table_; // Open addressing, at most a quarter full.
    std::uint64_t pool_mask_ = 0;
    bool systems_running_ = false;
    std::unique_ptr<detail::WorldState> state_;
};

// By value, because a reference into a pool would dangle as the pool grows.
template <class... Components>
// NOLINTNEXTLINE(performance-unnecessary-value-param)
void World::spawn_many(std::span<Entity> entities, Components... components) {
    if constexpr ((std::is_nothrow_copy_constructible_v<Components> && ...)) {
        const auto append = [&] {
            (std::uninitialized_fill_n(static_cast<Components*>(pool<Components>().append_uninitialized(entities)),
                                       entities.size(), components),
             ...);
        };
        const std::array<detail::Pool*, sizeof...(Components)> pools{&writable_pool<Components>()...};
        if (create_in_bulk(entities, pools, append)) return;
    }
    for (Entity& entity : entities) entity = spawn(components...);
}

} // namespace orrery
