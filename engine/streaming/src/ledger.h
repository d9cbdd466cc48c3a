#pragma once

// What has happened in the cells that are not loaded. One rule keeps entities from being duplicated or lost, whatever
// the order of loading: an entity joins from its file only if its id is neither in the world nor in the ledger.

#include <orrery/scene/detail/detached_scene.h>
#include <orrery/streaming/detail/state.h>

#include <array>
#include <map>

namespace orrery::detail {

/// Some changed subtrees of one cell, which left the world together and will join it together.
struct Parcel {
    /// A binary scene, with roots placed from the cell's corner and asset paths from the root of the assets. The
    /// entities after those of `ids` stand for the targets of references that lead outside.
    std::vector<std::uint8_t> bytes;
    std::vector<SoftRef> ids;                 ///< Ascending.
    std::vector<DetachedScene::Asset> assets; ///< So that they can be requested without decoding it.
};

/// A copy shares all but a small table with the original, and a write copies only the shard that it touches.
class Ledger {
public:
    enum class Fate : std::uint8_t { None, Stored, Destroyed };
    using Parcels = std::vector<std::shared_ptr<const Parcel>>;

    Fate fate(PersistentId id) const;
    void set_fate(PersistentId id, Fate fate);

    /// In the order of their storing. Lasts until the next write.
    std::span<const std::shared_ptr<const Parcel>> parcels(const CellKey& cell) const;
    /// These two also set the fates of its entities.
    void put(const CellKey& cell, std::shared_ptr<const Parcel> parcel);
    void take(const CellKey& cell, const Parcel& parcel);

    void each_parcel(FunctionRef<void(const CellKey&, const Parcel&)> visit) const;
    /// Ascending.
    std::vector<SoftRef> destroyed() const;

    std::size_t stored_entities() const { return stored_; }
    /// Follows from the contents alone.
    std::uint64_t digest() const { return digest_; }

private:
    using Fates = std::vector<std::pair<PersistentId, Fate>>; ///< Ascending.

    std::array<std::shared_ptr<Fates>, 256> fates_;
    std::array<std::shared_ptr<std::map<CellKey, Parcels>>, 64> parcels_;
    std::size_t stored_ = 0;
    std::uint64_t digest_ = 0;
};

/// Calls `write` with a ledger that no checkpoint shares, and brings the state's digest up to date.
void write_ledger(StreamingState& state, FunctionRef<void(Ledger&)> write);

} // namespace orrery::detail
