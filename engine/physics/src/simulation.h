#pragma once

#include "character.h"
#include "mirror.h"

#include <orrery/events/reader.h>
#include <orrery/snapshot/drawn.h>

namespace orrery::detail {

struct PhysicsChannels {
    Reader<Teleported> teleports;
    Writer<ContactBegan> began;
    Writer<ContactEnded> ended;
    Writer<TriggerEntered> entered;
    Writer<TriggerExited> exited;
};

/// The physics of one world, which must outlive it.
class PhysicsSimulation {
public:
    PhysicsSimulation(World& world, Alerts& alerts, const PhysicsOptions& options);
    ~PhysicsSimulation();
    PhysicsSimulation(const PhysicsSimulation&) = delete;
    PhysicsSimulation& operator=(const PhysicsSimulation&) = delete;

    /// Fails if a limit is passed. The step is then whole, but for what did not fit.
    Result<> step(WorkerPool& workers, float seconds, const PhysicsChannels& channels);

    /// The world's roots have just been shifted, and its matrices are current.
    void follow(const OriginShifted& shift);

    /// As in `PluginState`.
    void store(std::string& bytes);
    Result<> restore(std::string_view bytes);

private:
    /// A body or character whose `Transform` is to be written.
    struct Arrival {
        std::uint32_t depth;
        Entity entity;
        RigidPose pose;
    };

    void attach();
    void take_settings();
    bool update_bodies();
    void take_pushes(Entity entity);
    void drive(BodySlot& slot, float seconds);
    void list_awake();
    void move_characters(float seconds);
    void arrive(BodySlot& slot, const RigidPose& pose);
    void write_back();

    World& world_;
    PhysicsScene scene_;
    Complaints complaints_;
    Stirred stirred_;
    Mirror mirror_;
    Contacts contacts_;
    Triggers triggers_;
    std::uint64_t epoch_;
    bool review_triggers_ = false;

    // Within a step.
    std::vector<Entity> awake_;
    std::vector<Entity> teleported_;
    std::vector<Entity> below_;
    std::vector<const BodySlot*> nearby_;
    std::vector<Arrival> arrivals_;
};

} // namespace orrery::detail
