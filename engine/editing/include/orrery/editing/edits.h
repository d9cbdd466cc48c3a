#pragma once

#include <orrery/reflect/value.h>
#include <orrery/scene/model.h>
#include <orrery/scene/prefab.h>

namespace orrery {

namespace detail {
class EditLog;
}

/// A position in the hierarchy. The default is that of the last root.
struct HierarchySlot {
    Entity parent; ///< Null for a root.
    Entity before; ///< A child of `parent`, or a root. Null for the last position.
};

/// A `std::vector` within a component, or for the null entity within a resource.
struct ListPath {
    Entity entity;
    std::string_view type;
    std::string_view path;
};

/// Changes a world in steps that can be undone, by its schemas alone. Types go by the names of their schemas, and
/// paths are those of `Accessor`. Each call is one step, unless a `Transaction` is open. One that fails changes
/// nothing, and one that changes nothing makes no step.
///
/// Use it between ticks, with the game stopped or running. The world needs the scene plugin, and must outlive it. A
/// restore of the world, which starts a new epoch, ends all steps.
class Edits {
public:
    /// Beyond `max_steps`, the oldest step is forgotten.
    explicit Edits(World& world, std::size_t max_steps = 1000);
    ~Edits();
    Edits(const Edits&) = delete;
    Edits& operator=(const Edits&) = delete;

    /// Whether the entity is alive and may be edited. A `Document` saves only the current scene, so unless it is
    /// playing, its edits refuse the entities of any other.
    bool editable(Entity entity) const;

    // Components and resources. An edit of a `MeshInstance`, `MorphWeights` or `MeshCopies` also fits the `Bounds`.

    /// Writes as `Accessor::set` does. Undoing it restores that path alone.
    Result<> set(Entity entity, std::string_view type, std::string_view path, const AnyValue& value);

    /// The same for a resource, which from then on is saved with the current scene.
    Result<> set_resource(std::string_view type, std::string_view path, const AnyValue& value);

    /// Adds a component with its defaults. Fails if the entity has one, or if only the engine keeps the type.
    Result<> add(Entity entity, std::string_view type);

    /// Likewise for a resource, which is saved with the current scene.
    Result<> add_resource(std::string_view type);

    /// Removes a component. Fails if the entity lacks it, if only the engine keeps it, and for the `Transform` of a
    /// parent or a child.
    Result<> remove(Entity entity, std::string_view type);

    // Lists. Unlike a `set` of the whole list, these keep each element whole, with its read-only and transient fields
    // and the members that its schema leaves out. Undoing one fails if the game has changed the list's length.

    /// `value` is checked as by `set`, and what it leaves out has its default. `index` may be the length.
    Result<> insert_element(const ListPath& list, std::size_t index, const AnyValue& value);
    Result<> remove_element(const ListPath& list, std::size_t index);
    /// `to` is its index afterwards.
    Result<> move_element(const ListPath& list, std::size_t from, std::size_t to);
    /// The copy comes right after it. A struct without a copy constructor is copied by its saved fields.
    Result<> duplicate_element(const ListPath& list, std::size_t index);

    // Entities. Each new one has a persistent id.

    /// Makes an entity with a `Name` and a `Transform`.
    Result<Entity> create(std::string name, HierarchySlot slot = {});

    /// `clone`, with the copy right after the original.
    Result<Entity> duplicate(Entity entity);

    /// `spawn_prefab`, `spawn_model` and `spawn_mesh`, with `placement` relative to the parent.
    Result<Entity> place(Handle<Prefab> prefab, const Transform& placement = {}, HierarchySlot slot = {});
    Result<Entity> place(Handle<Model> model, const Transform& placement = {}, HierarchySlot slot = {});
    Result<Entity> place(Handle<Mesh> mesh, const Transform& placement = {}, HierarchySlot slot = {});

    /// Moves an entity to another parent, or among its siblings. Fails as `World::set_parent` does.
    Result<> reparent(Entity entity, HierarchySlot slot, KeepTransform keep = KeepTransform::World);

    Result<> set_active(Entity entity, bool active);

    /// Sets the entity's `Name`, which is added if need be.
    Result<> rename(Entity entity, std::string name);

    /// Destroys an entity and its descendants. Undoing it brings them back under the same handles, so that whatever
    /// referred to them resolves again.
    Result<> destroy(Entity entity);

    /// `revert_override` and `revert_overrides`.
    Result<> revert(Entity instance, const PrefabOverride& which);
    Result<> revert_all(Entity instance);

    // Steps

    /// These fail if there is no such step, while a transaction is open, and if the game has taken away something that
    /// the step needs. The step then stays where it is.
    Result<> undo();
    Result<> redo();

    /// For menus: "Set Health.points". None if there is no such step.
    std::optional<std::string> undo_label() const;
    std::optional<std::string> redo_label() const;

    /// Forgets all steps. Not while a transaction is open.
    void clear();

    /// Names the state that the edits have led to: each edit gives a new number, and undoing it the one before.
    std::uint64_t version() const;

    /// The roots of the current scene, in the order that edits keep and a `Document` saves. It looks at every entity,
    /// so keep the list until `version` changes or a tick has run.
    std::vector<Entity> roots() const;

private:
    friend class Document;
    friend class Transaction;

    /// Up to date with the world's epoch.
    detail::EditLog& log() const;

    std::unique_ptr<detail::EditLog> log_;
};

/// Makes one step of all the edits until `commit`, and takes them back if it ends without one. It may stay open over
/// frames and ticks, as for a drag: repeated writes to one path then keep only the first value to go back to.
///
///     Transaction drag(edits, "Move");
///     if (Result<> moved = edits.set(ship, "orrery.Transform", "position.x", 4); !moved) return moved;
///     drag.commit();
///
/// Transactions nest, and must end innermost first. An inner one becomes part of the outer, whose label counts.
class Transaction {
public:
    [[nodiscard]] Transaction(Edits& edits, std::string label);
    ~Transaction() { cancel(); }
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;

    /// Both end it, and do nothing if it has ended.
    void commit();
    /// Passes over the edits whose targets the game has taken away.
    void cancel();

private:
    detail::EditLog* end();

    Edits* edits_;
    std::size_t depth_;
};

} // namespace orrery
