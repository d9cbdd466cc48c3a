#include "simulation.h"

#include <orrery/physics/queries.h>

namespace orrery::detail {
namespace {

RigidPose pose_of(const JPH::Body& body) {
    return {to_glm(body.GetPosition()), to_glm(body.GetRotation())};
}

Result<> check_limits(const PhysicsOptions& options, bool bodies_fit, JPH::EPhysicsUpdateError error) {
    const auto passed = [](const char* what, const char* option, std::uint32_t limit) {
        return Error{std::string("too many ") + what + ": raise PhysicsOptions::" + option + " from " +
                     std::to_string(limit)};
    };
    if (!bodies_fit) return passed("bodies", "max_bodies", options.max_bodies);
    if (error == JPH::EPhysicsUpdateError::None) return {};
    if (error == JPH::EPhysicsUpdateError::ContactConstraintsFull)
        return passed("contacts", "max_contacts", options.max_contacts);
    // Pairs and contacts share one cache, and Jolt blames whichever came last.
    return Error{passed("pairs or contacts", "max_pairs", options.max_pairs).message + ", or max_contacts from " +
                 std::to_string(options.max_contacts)};
}

} // namespace

PhysicsSimulation::PhysicsSimulation(World& world, Alerts& alerts, const PhysicsOptions& options)
    : world_(world),
      scene_(world, options),
      complaints_(world, alerts),
      mirror_(world, scene_, complaints_, stirred_),
      contacts_(scene_),
      triggers_(scene_),
      epoch_(world.epoch()) {
    attach();
}

PhysicsSimulation::~PhysicsSimulation() {
    if (auto* const queries = world_.find_resource<PhysicsQueries>()) *queries = PhysicsQueries();
}

/// A restore resets the resources, or removes them.
void PhysicsSimulation::attach() {
    if (!world_.find_resource<PhysicsSettings>()) world_.emplace_resource<PhysicsSettings>();
    if (!world_.find_resource<PhysicsQueries>()) world_.emplace_resource<PhysicsQueries>();
    world_.resource<PhysicsQueries>() = PhysicsQueries(&scene_);
}

void PhysicsSimulation::take_settings() {
    const auto& wanted = world_.resource<PhysicsSettings>();
    if (wanted == scene_.settings) return;
    if (!within(wanted.gravity, 1e4F) || wanted.sub_steps < 1 || wanted.sub_steps > 16) {
        return complaints_.raise({}, "PhysicsSettings needs a gravity within 10,000 and 1 to 16 sub_steps; "
                                     "the last good settings stay");
    }
    scene_.apply(wanted);
    review_triggers_ = true;
    for (const BodySlot& slot : scene_.slots) {
        if (slot.spec.role == BodyRole::Dynamic) scene_.wake(slot.entity);
    }
}

/// As `Mirror::update`. A sleeper that comes back sleeps on if it rests against as many bodies as it did.
bool PhysicsSimulation::update_bodies() {
    const bool fit = mirror_.update();
    for (const auto& [entity, contacts] : stirred_.returned) {
        if (contacts_.add_resting(*scene_.find(entity)) != contacts || contacts == 0) scene_.wake(entity);
    }
    stirred_.returned.clear();
    scene_.flush();
    return fit;
}

void PhysicsSimulation::take_pushes(Entity entity) {
    const RigidBody* const found = world_.get<RigidBody>(entity);
    if (!found) return;
    const RigidBody given = *found;
    const std::array pushes{given.impulse, given.angular_impulse, given.force, given.torque};
    const bool pushed = pushes != std::array<glm::vec3, 4>{};
    if (pushed) {
        RigidBody& body = *world_.edit<RigidBody>(entity);
        body.impulse = body.angular_impulse = body.force = body.torque = {};
    }
    const BodySlot* const slot = scene_.find(entity);
    if (!slot || slot->spec.role != BodyRole::Dynamic) return;
    JPH::Body& body = *slot->body;
    if (given.velocity != to_glm(body.GetLinearVelocity()) ||
        given.angular_velocity != to_glm(body.GetAngularVelocity())) {
        if (within(given.velocity, max_push) && within(given.angular_velocity, max_push)) {
            body.SetLinearVelocityClamped(to_jolt(given.velocity));
            body.SetAngularVelocityClamped(to_jolt(given.angular_velocity));
        } else {
            complaints_.raise(entity, "its RigidBody's velocities must be within 1e9");
        }
        scene_.wake(entity);
    }
    if (!pushed) return;
    if (!std::ranges::all_of(pushes, [](glm::vec3 push) { return within(push, max_push); }))
        return complaints_.raise(entity, "its RigidBody's impulses, force and torque must be within 1e9");
    body.AddImpulse(to_jolt(given.impulse));
    body.AddAngularImpulse(to_jolt(given.angular_impulse));
    body.AddForce(to_jolt(given.force));
    body.AddTorque(to_jolt(given.torque));
    scene_.wake(entity);
}

/// Gives a kinematic body the velocity that takes it to its pose in this step.
void PhysicsSimulation::drive(BodySlot& slot, float seconds) {
    Entity jumped = teleported_.empty() ? Entity{} : slot.entity;
    while (jumped && !std::ranges::binary_search(teleported_, jumped)) jumped = world_.parent(jumped);
    slot.came_from = std::exchange(slot.reached, slot.pose);
    slot.travelled = slot.came_from != slot.pose && !jumped;
    const JPH::Vec3 position = to_jolt(slot.pose.position);
    const JPH::Quat rotation = to_jolt(slot.pose.rotation);
    if (slot.travelled) return slot.body->MoveKinematic(position, rotation, seconds);
    // Placing it again would keep it from falling asleep.
    const JPH::Vec3 zero = JPH::Vec3::sZero();
    if (!jumped && slot.body->GetLinearVelocity() == zero && slot.body->GetAngularVelocity() == zero) return;
    slot.body->SetLinearVelocity(zero);
    slot.body->SetAngularVelocity(zero);
    scene_.jolt->bodies().SetPositionAndRotation(slot.body->GetID(), position, rotation,
                                                 JPH::EActivation::DontActivate);
}

/// Jolt's list is in the order in which its threads woke the bodies.
void PhysicsSimulation::list_awake() {
    const JPH::PhysicsSystem& system = scene_.jolt->system();
    for (const JPH::BodyID id : std::span(system.GetActiveBodiesUnsafe(JPH::EBodyType::RigidBody),
                                          system.GetNumActiveBodies(JPH::EBodyType::RigidBody)))
        awake_.push_back(scene_.slot_of(id).entity);
    sort_unique(awake_);
}

void PhysicsSimulation::move_characters(float seconds) {
    for (const Entity entity : scene_.characters) {
        const CharacterController before = *world_.get<CharacterController>(entity);
        CharacterController now = before;
        if (!within(now.desired_velocity, max_speed) || !within({now.jump_speed, now.vertical_speed, 0}, max_speed)) {
            complaints_.raise(entity, "its CharacterController's speeds must be within 500");
            now.desired_velocity = {};
            now.jump_speed = now.vertical_speed = 0;
        }
        if (!within(now.ground_velocity, 2 * max_speed)) now.ground_velocity = {};
        BodySlot& slot = *scene_.find(entity);
        const glm::vec3 position = walk(scene_, contacts_, slot, now, seconds, nearby_);
        if (now != before) *world_.edit<CharacterController>(entity) = now;
        stirred_.unseated.push_back(entity);
        if (position == slot.pose.position) continue;
        stirred_.bodies.push_back(entity);
        arrive(slot, {position});
    }
    scene_.flush();
}

void PhysicsSimulation::arrive(BodySlot& slot, const RigidPose& pose) {
    if (std::exchange(slot.simulated, true)) return;
    std::uint32_t depth = 0;
    for (Entity above = world_.parent(slot.entity); above; above = world_.parent(above)) ++depth;
    arrivals_.push_back({depth, slot.entity, pose});
}

void PhysicsSimulation::write_back() {
    const Lookup<RigidBody> bodies = world_.lookup<RigidBody>();
    for (const Entity entity : awake_) {
        BodySlot& slot = *scene_.find(entity);
        slot.travelled = false;
        const glm::vec3 linear = to_glm(slot.body->GetLinearVelocity());
        const glm::vec3 angular = to_glm(slot.body->GetAngularVelocity());
        if (const RigidBody& body = *bodies.get(entity); body.velocity != linear || body.angular_velocity != angular) {
            RigidBody& written = *bodies.edit(entity);
            written.velocity = linear;
            written.angular_velocity = angular;
        }
        stirred_.bodies.push_back(entity);
        if (slot.spec.role == BodyRole::Dynamic) arrive(slot, pose_of(*slot.body));
    }

    // What is simulated stays where it is when physics moves its parent, even if it sleeps.
    below_.clear();
    for (const Arrival& arrival : arrivals_) mirror_.descendants(arrival.entity, true, below_);
    for (const Entity entity : below_) {
        BodySlot* const slot = scene_.find(entity);
        if (slot && slot->spec.role == BodyRole::Dynamic) arrive(*slot, pose_of(*slot->body));
        if (slot && slot->spec.role == BodyRole::Character) arrive(*slot, slot->pose);
    }

    if (!below_.empty()) std::ranges::sort(arrivals_, {}, &Arrival::depth);
    const Lookup<Transform> transforms = world_.lookup<Transform>();
    for (const auto& [depth, entity, pose] : arrivals_) {
        const Transform before = *transforms.get(entity);
        const Affine parent = depth > 0 ? world_.compute_world_transform(world_.parent(entity)) : Affine{};
        Transform now = before;
        unplace(pose, depth > 0 ? &parent : nullptr, now);
        if (scene_.characters.contains(entity)) now.rotation = before.rotation;
        if (now != before) *transforms.edit(entity) = now;
    }
}

Result<> PhysicsSimulation::step(WorkerPool& workers, float seconds, const PhysicsChannels& channels) {
    if (epoch_ != world_.epoch()) static_cast<void>(restore({}));
    attach();
    world_.propagate(&workers);
    take_settings();
    bool bodies_fit = update_bodies();
    for (const Entity entity : mirror_.examined()) take_pushes(entity);
    // Those that the last step made at its end have yet to be given their velocities.
    sort_unique(scene_.remade);
    for (const Entity entity : scene_.remade) {
        if (!std::ranges::binary_search(mirror_.examined(), entity)) take_pushes(entity);
    }
    scene_.flush();

    teleported_.clear();
    for (const Teleported& event : channels.teleports) teleported_.push_back(event.target);
    sort_unique(teleported_);
    awake_.clear();
    list_awake();
    for (const Entity entity : awake_) {
        BodySlot& slot = *scene_.find(entity);
        slot.spec.role == BodyRole::Kinematic ? drive(slot, seconds) : stirred_.unseated.push_back(entity);
    }
    // Jolt does not save this mark, and clears it only in a step in which something is awake.
    for (const Entity entity : scene_.remade) {
        const BodySlot* const slot = scene_.find(entity);
        if (slot && !awake_.empty()) scene_.jolt->bodies().InvalidateContactCache(slot->body->GetID());
    }
    scene_.remade.clear();

    scene_.jolt->system().SetContactListener(&contacts_);
    const JPH::EPhysicsUpdateError error = scene_.jolt->update(seconds, scene_.settings.sub_steps, workers);
    scene_.stepped();
    list_awake();
    for (const Entity entity : awake_) {
        if (BodySlot& slot = *scene_.find(entity); slot.spec.continuous != 0) sweep(scene_, slot, seconds, nearby_);
    }
    arrivals_.clear();
    move_characters(seconds);
    list_awake();
    write_back();

    // Takes note of physics' own writes, and brings along what rides on the bodies that have moved.
    world_.propagate(&workers);
    bodies_fit = update_bodies() && bodies_fit;
    for (const Arrival& arrival : arrivals_) {
        if (BodySlot* const slot = scene_.find(arrival.entity)) slot->simulated = false;
    }

    if (std::exchange(review_triggers_, false)) {
        for (const auto& [entity, index] : scene_.index[1]) stirred_.triggers.push_back(entity);
    }
    sort_unique(stirred_.bodies);
    sort_unique(stirred_.triggers);
    contacts_.report(stirred_.unseated, channels.began, channels.ended);
    triggers_.report(stirred_.triggers, stirred_.bodies, channels.entered, channels.exited);
    stirred_.clear();
    complaints_.end_step();
    return check_limits(scene_.options, bodies_fit, error);
}

void PhysicsSimulation::follow(const OriginShifted& shift) {
    if (epoch_ != world_.epoch()) return static_cast<void>(restore({}));
    mirror_.follow(shift);
    // Rounding may have carried a body across a trigger's edge. A restore would notice, so this must too.
    review_triggers_ = true;
}

void PhysicsSimulation::store(std::string& bytes) {
    if (epoch_ != world_.epoch()) static_cast<void>(restore({}));
    store_scene(scene_, bytes);
}

Result<> PhysicsSimulation::restore(std::string_view bytes) {
    epoch_ = world_.epoch();
    attach();
    const Assets& assets = world_.resource<Assets>();
    scene_.meshes.refresh(assets);
    const Result<> restored = bytes.empty() ? Result<>() : restore_scene(scene_, assets, bytes);
    if (bytes.empty() || !restored) {
        // At once, for the queries that come before the next step.
        scene_.clear();
        world_.propagate();
        mirror_.suspect_all();
        mirror_.update();
    }
    stirred_.clear();
    mirror_.suspect_all();
    review_triggers_ = true;
    if (restored) return {};
    return Error{"the state of physics cannot be used, as " + restored.error().message +
                 "; the bodies start afresh from their components"};
}

} // namespace orrery::detail
