#pragma once

// From what a step finds to the events that begin and end.

#include "scene.h"

#include <orrery/core/detail/cache_line.h>
#include <orrery/events/writer.h>

#include <mutex>

namespace orrery::detail {

/// Jolt tells of contacts only while a body is awake, so the scene remembers which pairs touch. A pair ends only when
/// a step that looked at one of its bodies has not found it.
class Contacts final : public JPH::ContactListener {
public:
    explicit Contacts(PhysicsScene& scene) : scene_(scene) {}

    /// Notes a contact of this step, either way round. Any thread may call.
    void add(ContactBegan contact);

    /// Notes what a sleeping body touches, which Jolt would not tell of, and returns how many bodies that is.
    /// Characters find their own contacts.
    std::uint32_t add_resting(const BodySlot& slot);

    void report(std::span<const Entity> looked_at, Writer<ContactBegan> began, Writer<ContactEnded> ended);

private:
    /// Several, so that Jolt's jobs seldom wait for each other.
    struct alignas(cache_line) Lane {
        std::mutex mutex;
        std::vector<ContactBegan> contacts;
    };

    void OnContactAdded(const JPH::Body& first, const JPH::Body& second, const JPH::ContactManifold& manifold,
                        JPH::ContactSettings& settings) override;
    void OnContactPersisted(const JPH::Body& first, const JPH::Body& second, const JPH::ContactManifold& manifold,
                            JPH::ContactSettings& settings) override {
        OnContactAdded(first, second, manifold, settings);
    }

    PhysicsScene& scene_;
    std::array<Lane, 32> lanes_;
    std::vector<EntityPair> found_;
    std::vector<ContactBegan> began_;
    std::vector<EntityPair> ended_;
    std::vector<const BodySlot*> nearby_;
};

/// Whether a body is in a trigger depends only on where the two are now, and is asked whenever either has moved.
/// Jolt's own sensors lose sight of a body that sleeps.
class Triggers {
public:
    explicit Triggers(PhysicsScene& scene) : scene_(scene) {}

    void report(std::span<const Entity> triggers, std::span<const Entity> bodies, Writer<TriggerEntered> entered,
                Writer<TriggerExited> exited);

private:
    void look_around(Entity entity, bool trigger);
    bool inside(const EntityPair& pair) const;

    PhysicsScene& scene_;
    std::vector<EntityPair> pairs_;
    std::vector<const BodySlot*> nearby_;
};

/// After Jolt's step, takes a fast body back to the first thing in its way, for the next step to resolve. Jolt's own
/// linear cast is not used: which of two moving bodies it hits depends on the history of the broad phase.
void sweep(PhysicsScene& scene, BodySlot& slot, float seconds, std::vector<const BodySlot*>& nearby);

} // namespace orrery::detail
