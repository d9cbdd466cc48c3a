#pragma once

#include <orrery/events/events.h>
#include <orrery/snapshot/exchange.h>
#include <orrery/world/detail/world_access.h>

namespace orrery {

/// Copies chosen components from a world into an exchange's snapshots. Each slot has its own record of what it has
/// missed, so publishing costs what changed and no slot shows an old value. Both must outlive it.
class SnapshotPublisher {
public:
    /// `WorldTransform`, `WorldBounds` and `MeshInstance` are included from the start.
    SnapshotPublisher(World& world, SnapshotExchange& exchange);

    template <class T>
    void include() {
        static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= cache_line,
                      "a published component is plain data; refer to anything larger by handle");
        include(detail::WorldAccess::pool<T>(world_));
    }

    /// Also publishes the channels that are configured as `Priority::Render` from now on. `events` must outlive it.
    void include(Events& events);

    /// Call it where the world may be used directly.
    void publish(std::uint64_t tick);

private:
    struct Source {
        const detail::Pool* pool;
        std::vector<std::unique_ptr<detail::Tracker>> missed; ///< By slot.
    };

    void include(detail::Pool& pool);
    void collect_events();

    World& world_;
    SnapshotExchange& exchange_;
    std::vector<Source> sources_;
    detail::Bus* bus_ = nullptr;
    std::vector<EventRing> events_;
};

} // namespace orrery
