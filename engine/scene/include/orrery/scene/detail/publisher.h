#pragma once

#include <orrery/events/events.h>
#include <orrery/snapshot/exchange.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::detail {

/// Fills an exchange's snapshots from a world: the poses, every component whose schema has a `SnapshotTier` other than
/// `Logic`, and the assets of its `Assets` resource. Each slot has its own record of what it has missed, so publishing
/// costs what changed and no slot shows an old value. Both must outlive it, and the exchange has no other writer.
class SnapshotPublisher {
public:
    /// `WorldTransform`, `WorldBounds` and `MeshInstance` are included with or without a schema.
    SnapshotPublisher(World& world, SnapshotExchange& exchange);
    ~SnapshotPublisher();

    /// For a type that has no schema to give it a tier.
    template <class T>
    void include() {
        include(WorldAccess::pool<T>(world_), ColumnType::of<T>());
    }

    /// Follows `Teleported`, `PoseCut` and `DebugLine`, whose channels it configures, and the channels that are
    /// configured as `ChannelPriority::Render` from now on. Call it once, before any of them is used. `events` must
    /// outlive it.
    void include(Events& events);

    /// Call it where the world may be used directly, after propagation. The snapshot does not depend on `workers`.
    /// Aborts if a type has a tier but cannot be copied.
    void publish(std::uint64_t tick, WorkerPool* workers = nullptr);

private:
    struct Source;
    struct Channels;

    void include(Pool& pool, const ColumnType& type);
    void include_tiers();
    void collect_assets();

    World& world_;
    SnapshotExchange& exchange_;
    std::vector<std::unique_ptr<Source>> sources_;
    std::size_t schemas_seen_ = 0;
    std::unique_ptr<PoseWriter> poses_;
    std::shared_ptr<Channels> channels_;
    glm::dvec3 origin_{0}; // Of the last snapshot.
    std::shared_ptr<const AssetPins> pins_;
    std::uint64_t assets_version_ = 0;
};

} // namespace orrery::detail
