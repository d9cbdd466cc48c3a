#pragma once

#include "ledger.h"

#include <orrery/assets/load_context.h>

#include <shared_mutex>

namespace orrery::detail {

/// A cell's file or a parcel, decoded so far that joining it cannot fail.
struct Contents {
    struct Subtree {
        std::uint32_t first = 0; ///< A position in `DetachedScene::entities`.
        std::uint32_t count = 0;
        std::vector<PersistentId> links; ///< The targets of its `Entity` references in other subtrees.
    };

    struct Node {
        std::uint32_t position = 0;
        std::uint32_t subtree = 0;
    };

    Contents(DetachedScene detached, const Schemas& schemas);

    PersistentId id_of(Entity source) const;

    DetachedScene scene;
    std::vector<Subtree> subtrees;
    std::vector<Node> nodes;        ///< By the index of the entity.
    std::vector<const Pool*> pools; ///< Those to copy, other than that of `Transform`.
};

/// The asset. Its load always succeeds, so that the store never tries it again behind the simulation's back.
struct CellAsset {
    std::shared_ptr<const Contents> contents;
    std::string error; ///< If there are none.
};

/// Lends a world's schemas to the I/O threads, which outlive them.
class SchemaLoan {
public:
    explicit SchemaLoan(const Schemas& schemas) : schemas_(&schemas) {}

    /// Any thread. `folder` is the manifest's.
    CellAsset read_cell(const LoadContext& context, const std::filesystem::path& folder) const;
    /// Waits for the reads that are under way.
    void end();

private:
    mutable std::shared_mutex mutex_;
    const Schemas* schemas_;
};

/// The file that a parcel counts as, for its asset paths and in errors.
std::filesystem::path parcel_path(const std::filesystem::path& asset_root);
Result<DetachedScene> decode_parcel(const Parcel& parcel, const std::filesystem::path& asset_root,
                                    const Schemas& schemas);

/// Calls `visit` for each entity that the unknown components and fields of `entity` refer to.
void each_unknown_reference(const World& world, Entity entity, FunctionRef<void(Entity)> visit);

} // namespace orrery::detail
