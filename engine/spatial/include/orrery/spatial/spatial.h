#pragma once

#include <orrery/schedule/schedule.h>
#include <orrery/spatial/box_tree.h>

namespace orrery {

/// A resource: take it as `const SpatialIndex&`, in any number of systems and shards at once. It sees `WorldBounds` and
/// `Layers` as of the last propagation, less the entities that have since ended, become inactive or lost their bounds.
/// An entity without `Layers` is on the first. It holds no state, and a copy lasts as long as the world.
class SpatialIndex : public SpatialQueries {
public:
    /// For the engine.
    explicit SpatialIndex(detail::SpatialSource source = {}) : SpatialQueries(source) {}
};

/// Gives a world its `SpatialIndex`, which every `World::propagate` then brings up to date. Does nothing the second time.
void add_spatial_index(World& world);

/// `add_spatial_index`, and the state "orrery.spatial", which is empty and updates it after a rollback. It has no
/// systems.
Plugin spatial_plugin();

} // namespace orrery
