#pragma once

#include "scene.h"

#include <orrery/events/alerts.h>
#include <orrery/scene/suspended.h>
#include <orrery/world/watch.h>

namespace orrery::detail {

/// Raises each problem of an entity once, and few in a step, so that a broken level does not trip the breaker.
class Complaints {
public:
    Complaints(const World& world, Alerts& alerts) : world_(world), alerts_(alerts) {}

    /// `entity` may be null.
    void raise(Entity entity, const char* problem);
    void end_step();

private:
    const World& world_;
    Alerts& alerts_;
    std::set<std::pair<Entity, std::string_view>> known_;
    std::uint32_t in_step_ = 0;
};

/// What a step must look at again. Too much does no harm, except in `unseated` and `returned`.
struct Stirred {
    std::vector<Entity> bodies;   ///< Made, moved or gone.
    std::vector<Entity> triggers; ///< Likewise.
    std::vector<Entity> unseated; ///< Bodies that keep only the contacts which this step finds.
    /// Suspended sleepers that are back and still asleep, and how many bodies each touched.
    std::vector<std::pair<Entity, std::uint32_t>> returned;

    void clear() {
        for (auto* const list : {&bodies, &triggers, &unseated}) list->clear();
        returned.clear();
    }
};

/// Makes the scene's bodies agree with the components.
///
/// It compares each entity that may have changed with its slot, and does nothing where they agree. So the result does
/// not depend on how much is reported as changed, and a restore, after which everything is, needs no state from here.
class Mirror {
public:
    Mirror(World& world, PhysicsScene& scene, Complaints& complaints, Stirred& stirred);

    /// Makes the next `update` look at every entity.
    void suspect_all() { all_ = true; }

    /// Writes no component. World matrices must be current. False if `max_bodies` left something out.
    bool update();

    /// Moves the bodies as the roots have been moved, so that `update` finds only what the game has changed.
    void follow(const OriginShifted& shift);

    /// The entities that the last `update` looked at, in order.
    std::span<const Entity> examined() const { return suspects_; }

    /// Appends the entity's active descendants, but for those at or under a `PhysicsSuspended` of their own. Without
    /// `into_bodies` it leaves out other bodies and what they own.
    void descendants(Entity root, bool into_bodies, std::vector<Entity>& found) const;

private:
    template <class T>
    struct Changes {
        explicit Changes(World& world) : changed(world), removed(world) {}

        Watch<Changed<T>> changed;
        Watch<Removed<T>> removed;
    };

    void find_suspects();
    void suspect(Entity entity);
    bool owns(Entity entity) const { return bodies_.has(entity) || characters_.has(entity); }
    Entity owner_of(Entity entity) const;
    bool suspended(Entity entity) const;

    bool sound(Entity entity, const char* problem);
    std::optional<Placement> placement_of(Entity entity);
    void add_part(Entity entity, Entity owner, const glm::dmat4& rest);
    bool describe_body(Entity entity);
    bool describe_trigger(Entity entity);

    glm::vec3 shifted_position(Entity entity, glm::vec3 before, const OriginShifted& shift) const;

    void remove(BodySlot& slot);
    void withdraw(Entity entity);
    bool match(Entity entity, bool trigger);
    void remake(BodySlot& slot, Entity entity, const JPH::Shape& shape);
    void move(BodySlot& slot);
    void disturb(BodySlot& slot);

    World& world_;
    PhysicsScene& scene_;
    Complaints& complaints_;
    Stirred& stirred_;
    Lookup<const Transform> transforms_;
    Lookup<const WorldTransform> matrices_;
    Lookup<const Shear> shears_;
    Lookup<const Layers> layers_;
    Lookup<const Collider> colliders_;
    Lookup<const RigidBody> bodies_;
    Lookup<const CharacterController> characters_;
    Lookup<const PhysicsSuspended> tags_;
    const Pool& tag_pool_;

    Changes<WorldTransform> matrix_changes_;
    Changes<Layers> layer_changes_;
    Changes<Collider> collider_changes_;
    Changes<RigidBody> body_changes_;
    Changes<CharacterController> character_changes_;
    Changes<PhysicsSuspended> tag_changes_;
    Watch<Added<RigidBody>> new_bodies_;
    Watch<Added<CharacterController>> new_characters_;
    bool all_ = true;

    /// For each collider below a body, that body as of the last look, which must hear when it goes.
    std::unordered_map<Entity, Entity> owners_;
    std::vector<Entity> suspects_;
    std::vector<Entity> below_;
    std::vector<Entity> returning_;

    // What the entity in hand should have.
    BodySpec spec_;
    RigidPose pose_;
    std::vector<PartSpec> parts_;
};

} // namespace orrery::detail
