// The level and the rules of a match. Each match is a scene, so a restart only has to switch to a new one.

#include "arena.h"
#include "arena_game.reflect.h"

#include <cmath>
#include <numbers>

namespace arena {
namespace {

using namespace orrery;

constexpr Layers trigger_layer{layers::mask(layers::Trigger)};

void spawn_props(const Commands& commands, const Art& art) {
    constexpr Layers layer{layers::mask(layers::Prop)};
    for (const glm::vec3 stack : places::crate_stacks) {
        for (const float row : {0.0F, 1.0F, 2.0F}) {
            for (const float column : {0.0F, 1.0F, 2.0F}) {
                if (row + column > 2) continue;
                const glm::vec3 place = stack + glm::vec3((column + row / 2 - 1) * 1.08F, row + 0.5F, 0);
                commands.spawn(art.crate, Transform::at(place), Name{"Crate"}, Collider::box({1, 1, 1}),
                               RigidBody{.mass = 12}, layer);
            }
        }
    }
    for (const glm::vec3 place : places::barrels) {
        commands.spawn(art.barrel, Transform::at(place + up * 0.55F), Name{"Barrel"}, Collider::convex(art.barrel),
                       RigidBody{.mass = 18, .angular_damping = 0.6F}, layer);
    }
    Collider ball = Collider::sphere(0.5F);
    ball.restitution = 0.6F;
    commands.spawn(art.ball, Transform::at(places::ball + up * 0.5F), Name{"Ball"}, ball,
                   RigidBody{.mass = 3, .angular_damping = 0.8F}, layer);
}

void spawn_level(const Commands& commands, const Art& art) {
    commands.spawn(art.level, {}, Name{"Arena"}, Collider::triangles(art.level_collision), art.lighting);
    commands.spawn(art.landscape, {}, Name{"Landscape"});
    commands.spawn(art.platform, Transform::at(places::platform_low), Name{"Platform"}, Collider::box({3, 0.4F, 3}),
                   RigidBody{.kind = BodyKind::Kinematic}, Shuttle{places::platform_low, places::platform_high});

    // Each lets out beside the other, or it would send the hero straight back.
    const Collider beam = Collider::sphere(0.6F).as_trigger();
    const glm::vec3 tower_exit = places::tower_pad + towards(places::tower_pad, places::gems.back()) * 1.5F;
    const glm::vec3 ground_exit = places::ground_pad + towards(places::ground_pad, {}) * 2.0F;
    commands.spawn(art.pad, Transform::at(places::ground_pad), Name{"Ground pad"}, beam, trigger_layer,
                   Teleporter{tower_exit});
    commands.spawn(art.pad, Transform::at(places::tower_pad), Name{"Tower pad"}, beam, trigger_layer,
                   Teleporter{ground_exit});

    for (const glm::vec3 place : places::gems)
        commands.spawn(art.gem, Transform::at(place), Name{"Gem"}, beam, trigger_layer, Pickup{.score = 50});
    spawn_props(commands, art);
}

Result<> begin_match(World& world, const Commands& commands, const Art& art) {
    if (Result<> switched = world.switch_scene(world.create_scene("match")); !switched) return switched;
    const Result<Entity> hero = spawn_hero(world, art);
    if (!hero) return hero.error();
    Match& match = world.resource<Match>();
    match = {.hero = *hero, .best = match.best};
    world.spawn(Transform{}, Name{"Camera"},
                Camera{.follow = *hero, .offset = {0, 7, 10}, .look_height = 1.2F, .lag = 0.25F});
    spawn_hud(world, *hero);
    spawn_level(commands, art);
    return {};
}

/// A wave has one enemy more than the last, every third is a brute, and the last but one is a stalker. They come in
/// one by one.
Result<> send_enemies(World& world, Events& events, RandomStream random, const Art& art) {
    Match& match = world.resource<Match>();
    const bool cleared = world.query<With<Enemy>, Without<Dying>>().empty();
    if ((match.to_come == 0 && !cleared) || world.has<Dead>(match.hero) || --match.countdown > 0) return {};
    if (match.to_come == 0) {
        match.to_come = ++match.wave + 2;
        if (match.wave > 1) events.send(Announcement{News::Wave});
    }
    const glm::vec3 gate = places::gates[random.below(places::gates.size())];
    const bool brute = match.wave > 1 && match.to_come % 3 == 0;
    match.countdown = --match.to_come > 0 ? 50 : 100;
    events.send(Burst{gate + up});
    const Result<Entity> enemy = spawn_enemy(world, art, gate, brute);
    if (enemy && match.to_come == 1) make_stalker(world, *enemy);
    return enemy ? Result<>{} : enemy.error();
}

void move_shuttles(Query<Transform, Shuttle> shuttles, const Time& time) {
    shuttles.each([&](Transform& transform, Shuttle& shuttle) {
        shuttle.phase = std::fmod(shuttle.phase + time.step / shuttle.seconds, 1.0F);
        const float way = 0.5F - 0.5F * std::cos(shuttle.phase * 2 * std::numbers::pi_v<float>);
        transform.position = glm::mix(shuttle.from, shuttle.to, way);
    });
}

void teleport(Inbox<TriggerEntered, const Teleporter> entries, Lookup<Transform> places, Writer<Teleported> teleported,
              Writer<Burst> bursts) {
    entries.each([&](const TriggerEntered& entry, const Teleporter& teleporter) {
        if (!places.has(entry.visitor)) return;
        places.edit(entry.visitor)->position = teleporter.exit;
        teleported.send({entry.visitor});
        bursts.send({teleporter.exit + up, 16});
    });
}

void collect(Inbox<TriggerEntered, const Pickup, const Transform> entries, Lookup<Health> healths, Match& match,
             Writer<Burst> bursts, Commands commands) {
    entries.each([&](const TriggerEntered& entry, const Pickup& pickup, const Transform& transform) {
        const Edit<Health> health = healths.edit(entry.visitor);
        if (!health || health->points <= 0) return;
        health->points = std::min(health->points + pickup.health, health->most);
        match.score += pickup.score;
        bursts.send({transform.position});
        commands.destroy(entry.target);
    });
}

/// Scores the fallen, of whom some leave a heart.
auto reward(Handle<Mesh> heart) {
    return [=](Inbox<Killed, const Enemy, const Transform> kills, Match& match, Random random, Commands commands) {
        kills.each([&](const Killed& kill, const Enemy& enemy, const Transform& transform) {
            match.score += enemy.bounty;
            ++match.kills;
            if (!random.for_entity(kill.target).chance(0.35F)) return;
            commands.spawn(heart, Transform::at(transform.position + up * 0.8F), Collider::sphere(0.6F).as_trigger(),
                           trigger_layer, Pickup{.health = 25});
        });
        match.best = std::max(match.best, match.score);
    };
}

void spin_pickups(Query<Transform, With<Pickup>> pickups, const Time& time) {
    const auto angle = static_cast<float>(std::fmod(time.seconds * 2, 2 * std::numbers::pi));
    pickups.each([&](Transform& transform) { transform.rotation = glm::angleAxis(angle, up); });
}

auto scatter_sparks(Handle<Mesh> spark) {
    return [=](Reader<Burst> bursts, Random random, Commands commands) {
        RandomStream stream = random.for_system();
        for (const Burst& burst : bursts) {
            for (std::uint32_t number = 0; number < burst.count; ++number) {
                const glm::vec3 velocity{stream.between(-3, 3), stream.between(1, 5), stream.between(-3, 3)};
                commands.spawn(spark, Transform::at(burst.place), Spark{velocity}, Appearance{.casts_shadow = false});
            }
        }
    };
}

void fly_sparks(Query<Transform, Spark> sparks, const Time& time, Commands commands) {
    sparks.each([&](Entity entity, Transform& transform, Spark& spark) {
        spark.velocity.y -= 12 * time.step;
        spark.life -= 2 * time.step;
        transform.position += spark.velocity * time.step;
        transform.scale = glm::vec3(std::max(spark.life, 0.0F));
        if (spark.life <= 0) commands.destroy(entity);
    });
}

void separate_layers(PhysicsSettings& physics) {
    for (const unsigned layer : {layers::Hero, layers::Enemy, layers::Prop, layers::Corpse})
        physics.set_collides(layers::Corpse, layer, false);
    for (const unsigned layer : {layers::Ground, layers::Enemy, layers::Prop, layers::Corpse})
        physics.set_collides(layers::Trigger, layer, false);
}

} // namespace

void add_match(App& app, const Art& art) {
    separate_layers(app.world().resource<PhysicsSettings>());
    app.world().set_resource(Match{});
    const auto begin = [art](World& world, Commands commands) { return begin_match(world, commands, art); };
    app.start(begin);
    app.add_system("restart", begin).in(Phase::Input).before("command_hero").run_if([](const Input& input) {
        return input.pressed(actions::restart);
    });
    app.in_order(Phase::Gameplay).after("walk").add("move_shuttles", move_shuttles);
    app.in_order(Phase::Cleanup)
        .add("send_enemies", [art](World& world, Events& events,
                                   Random random) { return send_enemies(world, events, random.for_system(), art); })
        .add("teleport", teleport)
        .add("collect", collect)
        .add("reward", reward(art.heart))
        .add("spin_pickups", spin_pickups)
        .add("scatter_sparks", scatter_sparks(art.spark))
        .add("fly_sparks", fly_sparks);
}

void add_game(App& app, const Options& options) {
    app.add_plugin(physics_plugin({.max_bodies = 1024, .max_pairs = 4096, .max_contacts = 2048}));
    reflect_arena_game(app.schemas());
    add_controls(app, options);
    add_minds(app);
    add_fighters(app);
    add_match(app, make_art(app.assets())); // Not in start-up: a loaded save skips that, and names these assets.
    add_hud(app);
    add_stalkers(app);
}

} // namespace arena
