#pragma once

// A system is a function whose parameters are its access:
//
//   Query<...>                   reads and writes the components of its matches
//   Lookup<T>, Lookup<const T>   writes or reads the T of any entity
//   Removed<T>                   the entities that lost a T
//   T&, const T&                 writes or reads a resource, which must exist
//   T*, const T*                 the same, null if it does not
//   Commands                     changes the structure at the next barrier
//   Reader<T>, Writer<T>         reads or sends events
//   Inbox<T, ...>                reads events, with the components of their targets
//   Tasks                        starts coroutines
//   Alerts&                      raises P0 alerts
//   Time, Random, Entities       see below
//   WorkerPool&                  beside World&, for a parallel loop of the system's own
//   Events&, AsyncWorld          beside World&, to trigger events and to call tasks
//   World&                       everything: the system runs alone, on the calling thread, between two barriers
//
// It returns void or Result<>, and keeps no state of its own: state lives in components and resources.

#include <orrery/core/random.h>
#include <orrery/world/world.h>

namespace orrery {

/// Simulated time. Display time never reaches a system.
struct Time {
    /// The tick being run. The first is 1, and start-up is 0.
    std::uint64_t tick = 0;
    /// Seconds from one run of this system to the next: the fixed step, times N if it runs every Nth tick.
    float step = 0;
    /// Seconds from the start to the end of this tick.
    double seconds = 0;
};

/// Random numbers that follow from the seed, the tick and the system's name, and from nothing else. Asking again
/// within a tick starts the same stream again.
class Random {
public:
    /// For the engine.
    explicit Random(RandomStream system) : system_(system) {}

    RandomStream for_entity(Entity entity) const { return system_.fork(entity.bits()); }

    /// The same in every shard of a parallel system.
    RandomStream for_system() const { return system_; }

private:
    RandomStream system_;
};

/// The world's structure, which stands still while systems run and so conflicts with nothing.
class Entities {
public:
    explicit Entities(const World& world) : world_(&world) {}

    bool alive(Entity entity) const { return world_->alive(entity); }
    bool active(Entity entity) const { return world_->active(entity); }
    Entity parent(Entity entity) const { return world_->parent(entity); }
    ChildRange children(Entity entity) const { return world_->children(entity); }
    SceneId scene_of(Entity entity) const { return world_->scene_of(entity); }
    Entity resolve(SoftRef reference) const { return world_->resolve(reference); }
    std::size_t count() const { return world_->entity_count(); }

private:
    const World* world_;
};

} // namespace orrery
