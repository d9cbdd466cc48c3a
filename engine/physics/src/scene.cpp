#include "scene.h"

#include <Jolt/Physics/Body/BodyCreationSettings.h>

namespace orrery::detail {
namespace {

JPH::BodyCreationSettings creation_settings(const BodySlot& slot, const JPH::Shape& shape) {
    const BodySpec& spec = slot.spec;
    const bool trigger = spec.role == BodyRole::Trigger;
    const bool fixed = trigger || spec.role == BodyRole::Static;
    const bool dynamic = spec.role == BodyRole::Dynamic;
    const Tree tree = trigger ? Tree::Triggers : fixed ? Tree::Static : Tree::Moving;
    const JPH::EMotionType motion =
        dynamic ? JPH::EMotionType::Dynamic : (fixed ? JPH::EMotionType::Static : JPH::EMotionType::Kinematic);
    const RigidPose& pose = spec.role == BodyRole::Kinematic ? slot.reached : slot.pose;
    JPH::BodyCreationSettings settings(&shape, to_jolt(pose.position), to_jolt(pose.rotation), motion,
                                       static_cast<JPH::ObjectLayer>(tree));
    settings.mLinearDamping = spec.linear_damping;
    settings.mAngularDamping = spec.angular_damping;
    settings.mGravityFactor = spec.gravity_factor;
    settings.mAllowSleeping = spec.may_sleep != 0;
    settings.mMaxLinearVelocity = max_speed;
    settings.mAllowedDOFs = ~static_cast<JPH::EAllowedDOFs>(spec.locked) & JPH::EAllowedDOFs::All;
    settings.mMassPropertiesOverride.mMass = spec.mass;
    // Triangles have no volume to take an inertia from.
    settings.mMassPropertiesOverride.mInertia = JPH::Mat44::sIdentity();
    settings.mOverrideMassProperties =
        dynamic ? JPH::EOverrideMassProperties::CalculateInertia : JPH::EOverrideMassProperties::MassAndInertiaProvided;
    return settings;
}

} // namespace

PhysicsScene::PhysicsScene(const World& target, const PhysicsOptions& limits) : world(target), options(limits) {
    clear();
}

void PhysicsScene::clear() {
    jolt.emplace(options.max_bodies, options.max_pairs, options.max_contacts, layers);
    apply({});
    slots.clear();
    free_slots.clear();
    remade.clear();
    for (PairSet* const set : {&touching, &visitors, &visiting}) set->pairs.clear();
    sleepers.clear();
    characters.clear();
    for (auto& table : index) table.clear();
    to_add_.clear();
    churn_ = 0;
}

void PhysicsScene::apply(const PhysicsSettings& sound) {
    settings = sound;
    layers.set(settings.ignored);
    jolt->system().SetGravity(to_jolt(settings.gravity));
}

const BodySlot* PhysicsScene::find(Entity entity, bool trigger) const {
    const auto found = index[trigger].find(entity);
    return found == index[trigger].end() ? nullptr : &slots[found->second];
}

BodySlot* PhysicsScene::find(Entity entity, bool trigger) {
    return const_cast<BodySlot*>(std::as_const(*this).find(entity, trigger));
}

// The latest first, as in Jolt's own list, which it searches for the id.
BodySlot& PhysicsScene::allocate() {
    if (free_slots.empty()) return slots.emplace_back();
    BodySlot& slot = slots[free_slots.back()];
    free_slots.pop_back();
    return slot;
}

void PhysicsScene::create(BodySlot& slot, const JPH::Shape& shape) {
    const auto at = static_cast<std::uint32_t>(&slot - slots.data());
    JPH::BodyCreationSettings wanted = creation_settings(slot, shape);
    wanted.mCollisionGroup = jolt->group(slot.spec.layers);
    const JPH::BodyID id(at, static_cast<std::uint8_t>(slot.entity.generation()));
    slot.body = jolt->bodies().CreateBodyWithID(id, wanted);
    to_add_.push_back(id);
    index[slot.spec.role == BodyRole::Trigger][slot.entity] = at;
    if (slot.spec.role == BodyRole::Character) {
        characters.insert(slot.entity);
    } else if (slot.spec.role != BodyRole::Trigger) {
        characters.erase(slot.entity);
    }
}

void PhysicsScene::destroy(BodySlot& slot) {
    const JPH::BodyID id = std::exchange(slot.body, nullptr)->GetID();
    jolt->bodies().RemoveBody(id);
    jolt->bodies().DestroyBody(id);
}

void PhysicsScene::release(BodySlot& slot) {
    destroy(slot);
    index[slot.spec.role == BodyRole::Trigger].erase(slot.entity);
    if (slot.spec.role == BodyRole::Character) characters.erase(slot.entity);
    slot = {};
    free_slots.push_back(static_cast<std::uint32_t>(&slot - slots.data()));
}

void PhysicsScene::wake_partners(Entity entity) {
    for (const EntityPair& pair : touching.starting_with(entity)) {
        if (const BodySlot* const partner = find(pair.second); partner && partner->spec.role == BodyRole::Dynamic)
            wake(pair.second);
    }
}

void PhysicsScene::flush() {
    if (!to_add_.empty()) {
        // The nodes of removed bodies are not free until their tree is rebuilt, which only a step does unasked.
        churn_ += to_add_.size();
        if (churn_ > 64 + count() / 2) rebuild_trees();
        const auto added = static_cast<int>(to_add_.size());
        const JPH::BodyInterface::AddState batch = jolt->bodies().AddBodiesPrepare(to_add_.data(), added);
        jolt->bodies().AddBodiesFinalize(to_add_.data(), added, batch, JPH::EActivation::DontActivate);
        to_add_.clear();
    }
    for (JPH::AABox box : boxes_to_wake_) {
        box.ExpandBy(JPH::Vec3::sReplicate(jolt->system().GetPhysicsSettings().mSpeculativeContactDistance));
        nearby_.clear();
        gather(box, {Tree::Moving}, nearby_);
        for (const BodySlot* const slot : nearby_) {
            if (slot->spec.role == BodyRole::Dynamic) wake(slot->entity);
        }
    }
    boxes_to_wake_.clear();
    sort_unique(to_wake_);
    for (const Entity entity : to_wake_) {
        const BodySlot* const slot = find(entity);
        if (!slot || (slot->spec.role != BodyRole::Dynamic && slot->spec.role != BodyRole::Kinematic)) continue;
        jolt->bodies().ActivateBody(slot->body->GetID());
        slot->body->ResetSleepTimer();
    }
    to_wake_.clear();
}

// Jolt remembers contacts relative to their bodies, so they last.
void PhysicsScene::shift(BodySlot& slot, const OriginShifted& shift, glm::vec3 position) {
    const bool arrived = slot.reached.position == slot.pose.position;
    slot.reached.position = arrived ? position : shift.shifted(slot.reached.position);
    slot.pose.position = position;
    const bool integrated = slot.spec.role == BodyRole::Dynamic || slot.spec.role == BodyRole::Kinematic;
    if (integrated) position = shift.shifted(to_glm(slot.body->GetPosition()));
    jolt->bodies().SetPosition(slot.body->GetID(), to_jolt(position), JPH::EActivation::DontActivate);
}

void PhysicsScene::rebuild_trees() {
    jolt->system().OptimizeBroadPhase();
    churn_ = 0;
}

void PhysicsScene::gather(const JPH::AABox& box, const TreeFilter& trees, std::vector<const BodySlot*>& found) const {
    struct Collector final : JPH::CollideShapeBodyCollector {
        explicit Collector(FunctionRef<void(JPH::BodyID)> each) : visit(each) {}
        void AddHit(const JPH::BodyID& id) override { visit(id); }

        FunctionRef<void(JPH::BodyID)> visit;
    };
    // The broad phase's own boxes only grow between rebuilds, and so depend on its history.
    const auto add = [&](JPH::BodyID id) {
        if (slot_of(id).body->GetWorldSpaceBounds().Overlaps(box)) found.push_back(&slot_of(id));
    };
    Collector collector(add);
    jolt->system().GetBroadPhaseQuery().CollideAABox(box, collector, trees);
}

} // namespace orrery::detail
