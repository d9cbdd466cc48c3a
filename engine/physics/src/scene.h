#pragma once

#include "shapes.h"

#include <orrery/physics/events.h>
#include <orrery/physics/settings.h>
#include <orrery/scene/origin.h>

#include <map>
#include <memory_resource>
#include <ranges>
#include <set>

namespace orrery {
class World;
}

namespace orrery::detail {

/// One of Jolt's bodies, at the index of its id.
struct BodySlot {
    Entity entity; ///< Null if the slot is free.
    BodySpec spec;
    std::vector<PartSpec> parts;
    RigidPose pose;    ///< Where the components last put it, physics' own writes included.
    RigidPose reached; ///< Where a kinematic body is on its way from.
    JPH::Body* body = nullptr;

    // Within a step.
    RigidPose came_from;     ///< Of a kinematic body, if `travelled`.
    bool travelled = false;  ///< It carries characters.
    bool teleported = false; ///< A character has lost its ground.
    bool simulated = false;  ///< Its `Transform` is physics' to write.

    const PartSpec& part(const JPH::SubShapeID& piece) const { return parts[part_index(*body->GetShape(), piece)]; }
};

/// A body that was asleep when it was suspended. It has no padding, and is stored as it lies.
struct Sleeper {
    RigidPose pose;
    std::uint32_t contacts = 0; ///< How many bodies it touched, characters aside.
};
static_assert(sizeof(Sleeper) == 32);

using EntityPair = std::pair<Entity, Entity>;

/// Ordered pairs, found by their first entity.
class PairSet {
public:
    auto starting_with(Entity first) const {
        return std::ranges::subrange(pairs.lower_bound({first, Entity(0)}), pairs.upper_bound({first, Entity{}}));
    }

private:
    std::pmr::unsynchronized_pool_resource memory_;

public:
    std::pmr::set<EntityPair> pairs{&memory_};
};

/// The bodies. All that is not marked otherwise is simulation state.
///
/// Jolt sorts its contacts by the ids of their bodies, so ids are given out here, where a restore can put them back.
struct PhysicsScene {
    PhysicsScene(const World& target, const PhysicsOptions& limits);

    /// Back to no bodies, in a new Jolt simulation.
    void clear();

    /// Takes settings that are known to be sound.
    void apply(const PhysicsSettings& sound);

    /// An entity can have a trigger beside its body or character. Null if it has none.
    BodySlot* find(Entity entity, bool trigger = false);
    const BodySlot* find(Entity entity, bool trigger = false) const;
    BodySlot& slot_of(JPH::BodyID id) { return slots[id.GetIndex()]; }
    const BodySlot& slot_of(JPH::BodyID id) const { return slots[id.GetIndex()]; }
    std::size_t count() const { return slots.size() - free_slots.size(); }

    /// A free slot. It moves the others.
    BodySlot& allocate();

    /// Makes the body that a slot describes, asleep. It takes part from the next `flush` on.
    void create(BodySlot& slot, const JPH::Shape& shape);
    /// Destroys the body, and leaves the slot's description.
    void destroy(BodySlot& slot);
    /// Destroys the body, and frees the slot.
    void release(BodySlot& slot);

    /// These wait for `flush`.
    void wake(Entity entity) { to_wake_.push_back(entity); }
    void wake_partners(Entity entity);
    void wake_around(const BodySlot& slot) { boxes_to_wake_.push_back(slot.body->GetWorldSpaceBounds()); }

    void flush();

    /// Puts a body elsewhere without waking it. The caller ends a round of these with `rebuild_trees`.
    void shift(BodySlot& slot, const OriginShifted& shift, glm::vec3 position);
    void rebuild_trees();

    /// Jolt has stepped, and so tidied its broad phase.
    void stepped() { churn_ /= 2; }

    /// Appends the bodies in those trees whose bounds overlap `box`, in no set order.
    void gather(const JPH::AABox& box, const TreeFilter& trees, std::vector<const BodySlot*>& found) const;

    // Not state.
    JoltUse use;
    const World& world;
    const PhysicsOptions options;
    LayerTable layers;
    MeshShapes meshes;

    std::optional<JoltWorld> jolt;
    PhysicsSettings settings;
    std::vector<BodySlot> slots;
    std::vector<std::uint32_t> free_slots;
    /// Bodies made since the last step, for which Jolt may still hold the contacts of an earlier one with that id.
    std::vector<Entity> remade;
    PairSet touching; ///< Each pair both ways round.
    PairSet visitors; ///< A trigger, and what is in it.
    PairSet visiting; ///< The same, turned round.
    std::pmr::unsynchronized_pool_resource sleeper_memory;
    std::pmr::map<Entity, Sleeper> sleepers{&sleeper_memory};

    // These follow from the slots.
    std::set<Entity> characters;
    std::array<std::unordered_map<Entity, std::uint32_t>, 2> index; ///< Of bodies, and of triggers.

private:
    JPH::BodyIDVector to_add_;
    std::vector<Entity> to_wake_;
    std::vector<JPH::AABox> boxes_to_wake_;
    std::vector<const BodySlot*> nearby_;
    std::size_t churn_ = 0;
};

template <class T>
void sort_unique(std::vector<T>& values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// Appends the scene's state.
void store_scene(const PhysicsScene& scene, std::string& bytes);

/// Keeps the bodies that are still as stored. After a failure the scene is fit only for `clear`.
Result<> restore_scene(PhysicsScene& scene, const Assets& assets, std::string_view bytes);

} // namespace orrery::detail
