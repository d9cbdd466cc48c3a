#pragma once

#include <orrery/core/entity.h>
#include <orrery/core/function_ref.h>
#include <orrery/core/persistent_id.h>
#include <orrery/core/shared_array.h>

#include <string>

namespace orrery {
class World;
}

namespace orrery::detail {

struct ComponentType;

/// What a world is apart from its components and resources. Entities go by their handles throughout.
struct Structure {
    /// The living.
    SharedArray<Entity> entities;
    SharedArray<Entity> switched_off;

    /// Pairs, in the order of the pool of ids.
    SharedArray<Entity> identified;
    SharedArray<PersistentId> ids;

    /// Pairs. Siblings come in their order.
    SharedArray<Entity> children;
    SharedArray<Entity> parents;
};

/// What it takes beyond that to go on exactly as the world would have.
struct Continuation {
    struct SceneSlot {
        std::uint32_t generation = 0;
        bool used = false;
        std::string name;
    };

    /// What one named reader of changes has yet to see.
    struct Unseen {
        std::string reader;
        SharedArray<Entity> entities; ///< The removed may be stale or repeated, and their order counts.
    };

    /// How many entity slots there are. One that is neither living nor reusable is retired.
    std::uint32_t slots = 0;
    /// The handles that will be given out next, in that order.
    SharedArray<Entity> reusable;
    /// Goes into the persistent ids that will be given out.
    std::uint64_t id_salt = 0;

    std::vector<SceneSlot> scenes;
    std::vector<std::uint32_t> free_scenes; ///< The last is reused first.
    std::uint32_t current_scene = 0;
    /// The scene slot of each of `Structure::entities`. Empty if all are in the current one.
    SharedArray<std::uint32_t> scene_of;

    // A restore follows these as far as they fit the rest, which a person may have edited.

    /// The empty rows of the transform pools, in the order in which they will be filled.
    SharedArray<std::uint32_t> holes;
    /// The order of the pool of `WorldBounds`, whose values are computed anew.
    SharedArray<Entity> bounded;
    /// The schema ids of each group's members.
    std::vector<std::vector<std::uint64_t>> groups;
    /// In order of name.
    std::vector<Unseen> unseen;
};

/// Describes a world. The arrays borrow from it, and last until its next change of structure.
Structure capture_structure(const World& world);
Continuation capture_continuation(const World& world);

/// Components on their way into a world. They are moved from, or copied if their type is trivially copyable.
struct IncomingColumn {
    const ComponentType* type;
    std::span<const Entity> entities;
    const void* values;
};

/// Replaces a world's entities, components and scenes, and starts a new epoch. Readers of changes that `continuation`
/// does not name see all that was as removed, and all that is as added.
///
/// The parts must fit each other, except that a node may lack its `Transform` or have it before its parent's.
/// `finish` is called on the whole world, and the named readers are not told of what it writes.
void restore_entities(World& world, const Structure& structure, const Continuation& continuation,
                      std::span<const IncomingColumn> columns, FunctionRef<void()> finish);

} // namespace orrery::detail
