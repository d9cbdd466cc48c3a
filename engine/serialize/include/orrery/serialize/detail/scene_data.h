#pragma once

// What a scene file holds, in either form, with no world and no C++ type involved.
//
//   .scene.json ◄──► SceneData ◄──► .scene.bin
//                        ▲
//                        ▼
//                      World

#include <orrery/serialize/detail/packing.h>
#include <orrery/serialize/moment.h>
#include <orrery/world/detail/structure.h>

#include <optional>

namespace orrery::detail {

/// The components of one type, in the order of their pool.
struct StoredColumn {
    std::uint64_t type = 0;
    /// Often the very array of `Structure::entities`, which spares writing and checking it.
    SharedArray<Entity> entities;
    SharedArray<std::byte> values; ///< One packed row for each.
};

struct StoredResource {
    std::uint64_t type = 0;
    SharedArray<std::byte> value;
};

/// An entity of the file that stands for a part of a prefab's instance, and says how that differs from the prefab.
/// It has no persistent id of its own. Its components are whole rows, of which only the listed fields count.
/// It is a root, unless it was given another parent. It may say nothing, and be there only to be referred to.
struct StoredPart {
    struct Fields {
        std::uint64_t type = 0;
        std::vector<std::uint32_t> ids; ///< Ascending.
    };

    Entity entity;
    /// The id of the instance, then of each nested instance, then of the part in its own file. At least two.
    std::vector<PersistentId> path;
    bool removed = false;
    bool sets_active = false;           ///< Whether `Structure::switched_off` speaks for it.
    std::vector<Fields> overridden;     ///< One for each component that the entity has here, in order of type.
    std::vector<std::uint64_t> without; ///< The prefab's components that it lacks, ascending. They are in the table.
};

/// What makes a file a save.
struct StoredState {
    SavedMoment moment;
    Continuation world;
    /// The ids of the schemas that the saving program had, ascending. A resource of one of these that the file
    /// lacks did not exist.
    std::vector<std::uint64_t> known_types;
    /// For each file among the assets, by absolute path and without a part: its name in the store, which the state
    /// hash goes by.
    std::map<std::string, std::string> asset_names;
};

/// Without `state`, the entities are listed depth first, the one at position n has the handle {n, 0}, every other
/// array of entities follows that order, and an entity reference is one of them or null.
struct SceneData {
    std::shared_ptr<const TypeTable> types;
    AssetPaths assets;
    Structure structure;
    std::vector<StoredColumn> columns;     ///< In order of type. None is empty.
    std::vector<StoredResource> resources; ///< In order of type.
    std::vector<StoredPart> parts;         ///< In the order of their entities. A save has none.
    std::optional<StoredState> state;
};

} // namespace orrery::detail
