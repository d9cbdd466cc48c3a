#include "simulation.h"

#include <orrery/physics/physics.h>
#include <orrery/scene/model.h>

namespace orrery {
namespace {

void add_components(Schemas& schemas) {
    constexpr FieldAttributes not_negative{.min = 0};
    constexpr FieldAttributes result{.read_only = true};
    schemas.add<ColliderShape>("orrery.ColliderShape")
        .enumerator("Box", ColliderShape::Box)
        .enumerator("Sphere", ColliderShape::Sphere)
        .enumerator("Capsule", ColliderShape::Capsule)
        .enumerator("Convex", ColliderShape::Convex)
        .enumerator("Mesh", ColliderShape::Mesh);
    schemas.add<Collider>("orrery.Collider")
        .field(1, "shape", &Collider::shape)
        .field(2, "size", &Collider::size, not_negative)
        .field(3, "radius", &Collider::radius, not_negative)
        .field(4, "height", &Collider::height, not_negative)
        .field(5, "mesh", &Collider::mesh)
        .field(6, "offset", &Collider::offset)
        .field(7, "friction", &Collider::friction, not_negative)
        .field(8, "restitution", &Collider::restitution, {.min = 0, .max = 1})
        .field(9, "trigger", &Collider::trigger);
    schemas.add<BodyKind>("orrery.BodyKind")
        .enumerator("Static", BodyKind::Static)
        .enumerator("Kinematic", BodyKind::Kinematic)
        .enumerator("Dynamic", BodyKind::Dynamic);
    schemas.add<RigidBody>("orrery.RigidBody")
        .field(1, "kind", &RigidBody::kind)
        .field(2, "mass", &RigidBody::mass, not_negative)
        .field(3, "linear_damping", &RigidBody::linear_damping, not_negative)
        .field(4, "angular_damping", &RigidBody::angular_damping, not_negative)
        .field(5, "gravity_factor", &RigidBody::gravity_factor)
        .field(6, "locked", &RigidBody::locked, {.max = 63})
        .field(7, "continuous", &RigidBody::continuous)
        .field(8, "may_sleep", &RigidBody::may_sleep)
        .field(9, "velocity", &RigidBody::velocity)
        .field(10, "angular_velocity", &RigidBody::angular_velocity)
        .field(11, "impulse", &RigidBody::impulse)
        .field(12, "angular_impulse", &RigidBody::angular_impulse)
        .field(13, "force", &RigidBody::force)
        .field(14, "torque", &RigidBody::torque);
    schemas.add<CharacterController>("orrery.CharacterController")
        .field(1, "radius", &CharacterController::radius, not_negative)
        .field(2, "height", &CharacterController::height, not_negative)
        .field(3, "max_slope", &CharacterController::max_slope, not_negative)
        .field(4, "step_height", &CharacterController::step_height, not_negative)
        .field(5, "mass", &CharacterController::mass, not_negative)
        .field(6, "strength", &CharacterController::strength, not_negative)
        .field(7, "gravity_factor", &CharacterController::gravity_factor)
        .field(8, "desired_velocity", &CharacterController::desired_velocity)
        .field(9, "jump_speed", &CharacterController::jump_speed)
        .field(10, "vertical_speed", &CharacterController::vertical_speed)
        .field(11, "velocity", &CharacterController::velocity, result)
        .field(12, "ground_velocity", &CharacterController::ground_velocity, result)
        .field(13, "ground_normal", &CharacterController::ground_normal, result)
        .field(14, "ground", &CharacterController::ground, result)
        .field(15, "grounded", &CharacterController::grounded, result);
    schemas.add<PhysicsSettings>("orrery.PhysicsSettings")
        .field(1, "gravity", &PhysicsSettings::gravity)
        .field(2, "sub_steps", &PhysicsSettings::sub_steps, {.min = 1, .max = 16})
        .field(3, "ignored", &PhysicsSettings::ignored);
    // It holds no state, and so nothing of it is left out of a save.
    schemas.add<PhysicsQueries>("orrery.PhysicsQueries");
}

void add_events(Schemas& schemas, Events& events) {
    schemas.add<ContactBegan>("orrery.ContactBegan")
        .field(1, "target", &ContactBegan::target)
        .field(2, "other", &ContactBegan::other)
        .field(3, "target_collider", &ContactBegan::target_collider)
        .field(4, "other_collider", &ContactBegan::other_collider)
        .field(5, "point", &ContactBegan::point)
        .field(6, "normal", &ContactBegan::normal)
        .field(7, "speed", &ContactBegan::speed);
    schemas.add<ContactEnded>("orrery.ContactEnded")
        .field(1, "target", &ContactEnded::target)
        .field(2, "other", &ContactEnded::other);
    schemas.add<TriggerEntered>("orrery.TriggerEntered")
        .field(1, "target", &TriggerEntered::target)
        .field(2, "visitor", &TriggerEntered::visitor);
    schemas.add<TriggerExited>("orrery.TriggerExited")
        .field(1, "target", &TriggerExited::target)
        .field(2, "visitor", &TriggerExited::visitor);
    constexpr ChannelOptions physics{.priority = ChannelPriority::Physics};
    events.configure<ContactBegan>(physics);
    events.configure<ContactEnded>(physics);
    events.configure<TriggerEntered>(physics);
    events.configure<TriggerExited>(physics);
}

void install(Schedule& schedule, const PhysicsOptions& options) {
    schedule.add_plugin(scene_plugin());
    add_components(schedule.world().schemas());
    add_events(schedule.world().schemas(), schedule.events());
    const auto simulation = std::make_shared<detail::PhysicsSimulation>(schedule.world(), schedule.alerts(), options);
    const auto step = [simulation](World& /*world*/, WorkerPool& workers, const Time& time,
                                   Reader<Teleported> teleports, Writer<ContactBegan> began, Writer<ContactEnded> ended,
                                   Writer<TriggerEntered> entered, Writer<TriggerExited> exited) {
        return simulation->step(workers, time.step, {teleports, began, ended, entered, exited});
    };
    schedule.add_system("orrery.step_physics", step).in(Phase::Physics);
    schedule.events().on<OriginShifted>([simulation](const OriginShifted& shift) { simulation->follow(shift); });
    schedule.add_plugin_state({"orrery.physics", [simulation](World&, std::string& bytes) { simulation->store(bytes); },
                               [simulation](World&, std::string_view bytes) { return simulation->restore(bytes); }});
}

} // namespace

void PhysicsSettings::set_collides(unsigned layer, unsigned other, bool collides) {
    ORRERY_CHECK(layer < 32 && other < 32, "give the numbers of two layers, from 0 to 31, and not their masks");
    ignored[layer] = collides ? ignored[layer] & ~(1U << other) : ignored[layer] | 1U << other;
    ignored[other] = collides ? ignored[other] & ~(1U << layer) : ignored[other] | 1U << layer;
}

Plugin physics_plugin(const PhysicsOptions& options) {
    for (const std::uint32_t limit : {options.max_bodies, options.max_pairs, options.max_contacts})
        ORRERY_CHECK(limit > 0 && limit <= 1U << 21, "give each of the PhysicsOptions a value from 1 to 2,097,152");
    return {"orrery.physics", [options](Schedule& schedule) { install(schedule, options); }};
}

} // namespace orrery
