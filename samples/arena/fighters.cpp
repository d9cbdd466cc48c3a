// The hero and the enemies have the same body: one state machine, which also chooses their animations.

#include "arena.h"

#include <cmath>
#include <numbers>

namespace arena {
namespace {

using namespace orrery;

constexpr float jump_speed = 9.5F;
constexpr float turn_rate = 14; // Radians a second.

Result<Entity> spawn_fighter(World& world, const Figure& figure, glm::vec3 place, const Fighter& fighter,
                             float health) {
    const glm::vec3 inwards = towards(place, {});
    Result<Entity> body =
        spawn_model(world, figure.model, {place, glm::angleAxis(std::atan2(inwards.x, inwards.z), up)});
    if (!body) return body;
    world.add(*body, fighter, Health{health, health}, Steering{}, Moving{},
              CharacterController{.radius = figure.radius, .height = figure.height, .gravity_factor = 2.6F});
    const Result<Entity> weapon = spawn_mesh(world, figure.weapon);
    const Result<> armed = weapon ? attach_to_bone(world, *weapon, *body, weapon_bone) : weapon.error();
    return armed ? body : armed.error();
}

/// The blow lands when the clip says so, on all that is in front of the fighter.
void strike(Inbox<MarkerReached, const Fighter, const Transform, Optional<const Hero>, With<Attacking>> markers,
            const PhysicsQueries& physics, Writer<Blow> blows) {
    markers.each(
        [&](const MarkerReached& marker, const Fighter& fighter, const Transform& transform, const Hero* hero) {
            if (!marker.is("strike")) return;
            const glm::vec3 centre = transform.position + up + forward(transform) * (fighter.reach * 0.45F);
            const PhysicsFilter victims{layers::mask(hero ? layers::Enemy : layers::Hero, layers::Prop)};
            for (const Entity victim : physics.overlap_sphere(centre, fighter.reach * 0.55F, victims))
                blows.send({victim, fighter.damage, forward(transform)});
        });
}

void knock_props(Inbox<Blow, RigidBody, const Transform> blows, Writer<Burst> bursts) {
    blows.each([&](const Blow& blow, RigidBody& body, const Transform& transform) {
        body.add_impulse((blow.direction * 6.0F + up * 4.0F) * body.mass, up * 0.15F);
        bursts.send({transform.position, 3});
    });
}

void wound(Inbox<Blow, Health, Fighter, const Transform> blows, Writer<Hurt> hurt, Writer<Killed> killed,
           Writer<Burst> bursts) {
    blows.each([&](const Blow& blow, Health& health, Fighter& fighter, const Transform& transform) {
        if (health.points <= 0) return;
        health.points = std::max(health.points - blow.damage, 0.0F);
        const bool staggers = blow.damage > fighter.poise;
        fighter.knockback = blow.direction * (staggers ? 7.0F : 2.0F);
        bursts.send({transform.position + up});
        if (health.points <= 0) {
            killed.send({blow.target});
        } else if (staggers) {
            hurt.send({blow.target});
        }
    });
}

/// A body that has only just run off an edge still counts as moving, and so may jump.
void feel_ground(Query<const CharacterController, Optional<const Jumping>, Optional<const Falling>> bodies,
                 Writer<Landed> landed, Writer<LostFooting> lost) {
    bodies.each([&](Entity body, const CharacterController& legs, const Jumping* jumping, const Falling* falling) {
        if (legs.grounded && (jumping || falling)) landed.send({body});
        if (!legs.grounded && !falling && legs.vertical_speed < -3) lost.send({body});
    });
}

void turn(Transform& transform, glm::vec3 wanted, float most) {
    if (wanted == glm::vec3(0)) return;
    const glm::vec3 now = forward(transform);
    const float heading = std::atan2(now.x, now.z);
    const float error = std::remainder(std::atan2(wanted.x, wanted.z) - heading, 2 * std::numbers::pi_v<float>);
    transform.rotation = glm::angleAxis(heading + std::clamp(error, -most, most), up);
}

void walk(Query<CharacterController, Transform, Fighter, const Steering, const Health, Optional<const Attacking>,
                Optional<const Staggered>>
              bodies,
          const Time& time) {
    bodies.each([&](CharacterController& legs, Transform& transform, Fighter& fighter, const Steering& steering,
                    const Health& health, const Attacking* attacking, const Staggered* staggered) {
        const float control = staggered || health.points <= 0 ? 0 : attacking ? 0.2F : 1;
        const glm::vec3 wanted = steering.move * fighter.speed * control + fighter.knockback;
        legs.desired_velocity = glm::mix(legs.desired_velocity, wanted, std::min(time.step * 16, 1.0F));
        fighter.knockback *= std::max(1 - time.step * 8, 0.0F);
        turn(transform, steering.face == glm::vec3(0) ? steering.move : steering.face, turn_rate * control * time.step);
    });
}

/// The stride follows how far the body really went, so it stops at a wall, and on the platform.
void match_stride(Query<ClipMixer, const CharacterController> bodies) {
    bodies.each(
        [](ClipMixer& mixer, const CharacterController& legs) { mixer.parameter = glm::length(level(legs.velocity)); });
}

auto make_body() {
    StateMachine<Moving, Jumping, Falling, Attacking, Staggered, Dying, Dead> body("body");
    body.from<Moving, Jumping, Falling, Attacking, Staggered>().on<Killed>().to<Dying>();
    body.from<Moving, Jumping, Falling, Attacking>().on<Hurt>().to<Staggered>();
    body.from<Moving>().on<JumpWanted>().to<Jumping>();
    body.from<Jumping, Falling>().on<Landed>().to<Moving>();
    body.from<Moving, Jumping, Falling>().on<AttackWanted>().to<Attacking>();
    body.from<Moving, Jumping>().on<LostFooting>().to<Falling>();
    const auto grounded = [](const World& world, const ClipEnded& end) {
        return world.get<CharacterController>(end.target)->grounded;
    };
    body.from<Attacking, Staggered>().on<ClipEnded>().when(grounded).to<Moving>();
    body.from<Attacking, Staggered>().on<ClipEnded>().to<Falling>();
    body.from<Dying>().after(100).to<Dead>();

    body.on_enter<Moving>(play_animation("move"));
    body.on_enter<Jumping>(play_animation("jump", {.fade = 0.08F, .loop = false}));
    body.on_enter<Falling>(play_animation("fall", {.fade = 0.25F}));
    body.on_enter<Attacking>(play_animation("attack", {.fade = 0, .loop = false}));
    body.on_enter<Staggered>(play_animation("hurt", {.fade = 0, .loop = false}));
    body.on_enter<Dying>(play_animation("die", {.fade = 0.1F, .loop = false}));

    body.on_enter<Jumping>([](const StateTransition& step) {
        step.world.edit<CharacterController>(step.entity)->jump_speed = jump_speed;
    });
    body.on_enter<Dying>([](const StateTransition& step) {
        step.commands.add(step.entity, Layers{layers::mask(layers::Corpse)});
        step.commands.remove<HudBar>(step.entity);
    });
    body.on_enter<Dead>([](const StateTransition& step) {
        if (step.world.has<Hero>(step.entity)) return step.events.send(Announcement{News::Defeat});
        step.events.send(Burst{step.world.get<Transform>(step.entity)->position, 12});
        step.commands.destroy(step.entity);
    });
    return body;
}

} // namespace

Result<Entity> spawn_hero(World& world, const Art& art) {
    const Fighter fighter{.speed = art.hero.run_speed, .damage = 20, .reach = 2.4F, .poise = 10};
    Result<Entity> hero = spawn_fighter(world, art.hero, places::hero_start, fighter, 100);
    if (hero) world.add(*hero, Hero{}, Name{"Hero"}, Layers{layers::mask(layers::Hero)});
    return hero;
}

Result<Entity> spawn_enemy(World& world, const Art& art, glm::vec3 place, bool brute) {
    const Figure& figure = brute ? art.brute : art.grunt;
    const Fighter fighter = brute ? Fighter{.speed = 2.8F, .damage = 25, .reach = 3, .poise = 30}
                                  : Fighter{.speed = 3.8F, .damage = 8, .reach = 1.7F};
    Result<Entity> enemy = spawn_fighter(world, figure, place, fighter, brute ? 100 : 40);
    if (!enemy) return enemy;
    const HudBar bar{.place = {.follow = *enemy, .world_offset = up * (figure.height + 0.4F)},
                     .size = {brute ? 70 : 44, 8},
                     .color = {0.8F, 0.1F, 0.05F, 1},
                     .rounding = 3};
    world.add(*enemy, Enemy{brute ? 500U : 100U}, Prowling{}, Name{brute ? "Brute" : "Grunt"},
              Layers{layers::mask(layers::Enemy)}, bar);
    return enemy;
}

void add_fighters(App& app) {
    app.in_order(Phase::Gameplay)
        .after("circle")
        .add("strike", strike)
        .add("knock_props", knock_props)
        .add("wound", wound)
        .add("feel_ground", feel_ground)
        .add_machine(make_body())
        .add("walk", walk);
    app.add_system("match_stride", match_stride).in(Phase::Animation).before("orrery.advance_clips");
}

} // namespace arena
