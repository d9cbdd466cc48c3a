#pragma once

// The pieces of a step. Each holds the other state of one thing in the world, and trades it for the present one. So
// undoing and redoing are the same act, and neither needs to copy a component.

#include <orrery/editing/edits.h>
#include <orrery/serialize/detail/object_array.h>
#include <orrery/serialize/detail/unknown.h>
#include <orrery/world/accessor.h>

#include <list>
#include <unordered_set>

namespace orrery::detail {

/// A slot, and for a root its scene.
struct Location {
    Entity parent;
    Entity before;
    SceneId scene;

    friend bool operator==(const Location&, const Location&) = default;
};

/// A world, and the order of its roots, which it does not keep itself.
class EditedWorld {
public:
    explicit EditedWorld(World& target) : world(target) { start_afresh(); }

    /// Takes up the world's epoch, and the order of the roots as its files had it.
    void start_afresh();

    Location locate(Entity entity);

    /// Gives an entity its position among its present siblings: the last, unless `before` is one of them.
    void order(Entity entity, Entity before);
    void forget_root(Entity entity);

    std::vector<Entity> roots(SceneId scene);

    World& world;
    std::uint64_t epoch = 0; ///< That of the handles in the changes.
    std::size_t held_slots = 0;

private:
    bool is_root(Entity entity) const { return world.alive(entity) && !world.parent(entity); }
    void find_new_roots();

    // Of all scenes. Those that the game has ended or given a parent go when they are next come upon.
    std::list<Entity> roots_;
    std::unordered_map<Entity, std::list<Entity>::iterator> listed_;
};

/// Which entities there will be once some changes have been traded.
struct Forecast {
    /// Passes for null.
    Result<> need(Entity entity) const;

    const World& world;
    std::unordered_set<Entity> returning;
};

/// What a write went to.
struct FieldKey {
    Entity entity; ///< Null for a resource.
    std::uint64_t type;
    std::string path;

    friend auto operator<=>(const FieldKey&, const FieldKey&) = default;
};

class Change {
public:
    Change() = default;
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;
    virtual ~Change() = default;

    /// Fails if an entity that it needs will not be there.
    virtual Result<> foresee(Forecast& forecast) const = 0;

    /// Once `foresee` has passed. On failure nothing has changed.
    virtual Result<> trade() = 0;

    /// Set for a write. A later one with the same key need not be kept, since trading this takes up its value.
    virtual std::optional<FieldKey> key() const { return std::nullopt; }

    /// Whether paths lead to other elements afterwards, so that no earlier write can stand for a later one.
    virtual bool renumbers() const { return false; }

    /// Whether trading is known to change nothing.
    virtual bool idle() const { return false; }
};

using Changes = std::vector<std::unique_ptr<Change>>;

/// One component or resource outside the world, or none.
using LooseComponent = std::unique_ptr<ObjectArray>;

/// Moves from `from`. None for null.
LooseComponent move_component(const ComponentType& type, void* from);

/// Null if the entity lacks the component.
inline void* find_component(const Pool& pool, Entity entity) {
    return pool.contains(entity) ? pool.at(pool.find_row(entity)) : nullptr;
}

/// Follows a path that an accessor has just read.
void* follow_path(void* place, const ValueType* type, std::string_view path, const Schemas& schemas);

/// None for null.
LooseComponent copy_loose(const World& world, const ComponentType& type, const void* object);

/// The type can be copied: see `Copier`.
LooseComponent copy_component(const World& world, Entity entity, const Pool& pool);

/// None if the world lacks it.
LooseComponent copy_resource(const World& world, const Schema& schema);

/// Parents first, and siblings in their order.
std::vector<Entity> list_subtree(const World& world, Entity root);

FileMemory& memory_of_files(World& world);

// Each is given the state that the world is not in.

std::unique_ptr<Change> field_change(World& world, Accessor accessor, Entity entity, AnyValue other);
std::unique_ptr<Change> component_change(World& world, Entity entity, Pool& pool, LooseComponent other);
std::unique_ptr<Change> resource_change(World& world, const Schema& schema, LooseComponent other);
std::unique_ptr<Change> location_change(EditedWorld& edited, Entity entity, Location other);

// These go back and forth between two states.

std::unique_ptr<Change> activity_change(World& world, Entity entity, bool other_active);
/// Whether a resource is saved with a scene.
std::unique_ptr<Change> listing_change(World& world, SceneId scene, std::uint64_t resource);
/// Whether a subtree, which is there now, exists.
std::unique_ptr<Change> existence_change(EditedWorld& edited, Entity root);

/// An element leaves its list at `from`, enters it at `to`, or both. One that only enters is `fresh`.
struct ElementMove {
    std::optional<std::size_t> from;
    std::optional<std::size_t> to;
    bool copied = false; ///< Whether a copy enters, while the element at `from` stays.
    AnyValue fresh;
};

/// The change that makes the move when it is first traded. Fails if the move is not possible now.
Result<std::unique_ptr<Change>> list_change(World& world, const Accessor& list, Entity entity, const ElementMove& move);

/// Reverts one override, or all if `which` is null, and adds what that has changed to `changes`, on failure too.
Result<> revert_recorded(EditedWorld& edited, Entity instance, const PrefabOverride* which, Changes& changes);

} // namespace orrery::detail
