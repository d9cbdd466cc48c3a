#pragma once

#include <orrery/schedule/schedule.h>
#include <orrery/spatial/box_tree.h>

namespace orrery {

/// A resource: take it as `const SpatialIndex&`, in any number of systems and shards at once. It sees `WorldBounds` and
/// `Layers` as of the last propagation, less the entities that have since ended, become inactive or lost their bounds.
/// An entity without `Layers` has the mask 1. It holds no state, and a copy lasts as long as the world.
class SpatialIndex : public SpatialQueries {
public:
    /// For the engine.
    explicit SpatialIndex(detail::SpatialSource source = {}) : SpatialQueries(source) {}
};

/// For a world without a schedule: gives it a `SpatialIndex`, unless it has one. Every `World::propagate` then brings
/// that up to date.
void add_spatial_index(World& world);

/// The same, and the state "orrery.spatial", which is empty and updates it after a rollback. It has no systems. Aborts
/// if the world has an index already.
[[nodiscard]] Plugin spatial_plugin();

} // namespace orrery
