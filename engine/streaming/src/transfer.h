#pragma once

// How subtrees enter the world and leave it. Those that `Entity` references tie together do so in one tick.

#include "contents.h"
#include "layouts.h"

#include <orrery/serialize/detail/copier.h>
#include <orrery/streaming/streaming.h>

#include <set>

namespace orrery::detail {

/// On each root that belongs to a cell.
struct CellMember {
    CellKey key;
    std::uint64_t self = 0; ///< The bits of its own handle, by which a clone is told from the original.
    /// Its position from the cell's corner. Shifts of the origin round the `Transform`, and leave this exact.
    glm::vec3 place{0};
    glm::vec3 seen{0}; ///< What the `Transform` holds for as long as `place` is right.
    /// Of the subtree as it came from its file; else 0. So finding what has changed needs no file, and what a designer
    /// has edited since a save is not taken for a change.
    std::uint64_t fingerprint = 0;
};

/// On a body outside all cells whose `PhysicsSuspended` streaming has added, and will remove.
struct AwaitingGround {};

/// Appends an entity and its descendants, depth first.
void list_subtree(const World& world, Entity root, std::vector<Entity>& entities);
Entity root_of(const World& world, Entity entity);

class Transfer {
public:
    /// What joining a cell needs from its caller.
    struct Supply {
        const Contents* authored; ///< Null if the cell has no usable file.
        /// A cache: the subtrees of the file before this one have joined, or never will.
        std::uint32_t& cursor;
        FunctionRef<std::uint64_t(const DetachedScene::Asset&)> asset;
    };

    struct Outcome {
        std::size_t entities = 0;
        bool finished = false;
        /// After a join, those that have joined. After an unload, those that could not be stored, and so stay.
        std::vector<Entity> roots;
        std::vector<std::string> problems;
        bool failed = false; ///< Whether a parcel could not be decoded. It stays in the ledger.
    };

    explicit Transfer(World& world) : world_(world) {}

    /// Joins subtrees until `budget` entities are reached, and runs their hooks.
    Outcome join(StreamingState& state, const CellKey& key, const Supply& supply, std::size_t budget);
    /// Likewise takes some of a cell's `roots`, which ascend, out of the world, and stores those that have changed.
    Outcome unload(StreamingState& state, const CellKey& key, std::span<const Entity> roots, std::size_t budget);

private:
    class Join;

    struct Type {
        Type(const ComponentType& component, const Schemas& schemas);

        const Schema* schema;
        std::optional<Layout> layout;
        Copier copier;
    };

    struct Column {
        Pool* pool;
        const Type* type;
    };

    Type& type_of(const Pool& pool);
    /// The pools whose contents count as a change, in order of schema.
    void find_columns();
    /// A hash of a subtree that is the same wherever the origin lies and whatever its handles are. Never 0.
    std::uint64_t fingerprint(Entity root, const CellMember& member);
    std::uint64_t fingerprint(std::span<const Entity> subtree, const CellMember& member) const;
    void each_handle(Entity entity, Layout::HandleVisitor visit) const;
    /// For each root, the position of the first that references tie it to.
    std::vector<std::uint32_t> find_groups(std::span<const Entity> roots);
    Result<std::shared_ptr<const Parcel>> pack(std::span<const Entity> entities, std::vector<std::string>& problems);

    World& world_;
    std::unordered_map<TypeKey, Type> types_;
    std::vector<Column> columns_;
    std::vector<Entity> subtree_; // Scratch.
};

} // namespace orrery::detail
