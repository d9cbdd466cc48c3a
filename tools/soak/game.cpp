#include "game.h"

#include "content.h"

#include <orrery/app/app.h>
#include <orrery/scene/model.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/scene_files.h>
#include <orrery/schedule/async_world.h>
#include <orrery/schedule/inbox.h>
#include <orrery/streaming/streaming.h>
#if SOAK_PHYSICS
#include <orrery/physics/physics.h>
#endif

namespace soak {
namespace {

using namespace orrery;

struct Leaf {
    float life = 1;
};
struct Blown {
    Entity target;
    float strength = 0;
};

Result<> enter_village(World& world) {
    const Result<AddedScene> village = switch_scene(world, "village.scene.json");
    if (!village) return village.error();
#if SOAK_PHYSICS
    world.spawn(Transform::at(0, -0.5F, 0), Collider::box({40, 1, 40}));
    world.spawn(Transform::at(-8, 0, 0), CharacterController{.desired_velocity = {4, 0, 0}});
    world.spawn(Transform{}, Collider::sphere(3).as_trigger());
#endif
    return {};
}

Result<> enter_land(World& world) {
    if (Result<> switched = world.switch_scene(world.create_scene("land")); !switched) return switched;
    world.spawn(
        Transform::at(8, 0, 16),
        StreamingSource{.load_radius = 24, .visible_radius = 20, .active_radius = 8, .hysteresis = 2, .primary = true});
    return open_streamed_world(world, "land");
}

Result<> change_scenes(World& world, Events& events, const Time& time) {
    switch (time.tick % round_ticks) {
    case village_begins: return enter_village(world);
    case land_begins: return enter_land(world);
    case rest_begins:
        if (Result<> switched = world.switch_scene(world.create_scene("rest")); !switched) return switched;
        return shift_origin(world, events, {0, 0, 0});
    default: return {};
    }
}

/// To the far end and back, so that cells return with what was stored in them.
void walk(Query<Transform, With<StreamingSource>> walkers, const Time& time) {
    constexpr std::uint64_t one_way = (rest_begins - land_begins) / 2;
    constexpr float stride = (Content::cells_long - 1) * Content::cell_size / one_way;
    const bool outward = time.tick % round_ticks < land_begins + one_way;
    walkers.each([&](Transform& transform) { transform.position.x += outward ? stride : -stride; });
}

void shed_leaves(Query<const Transform, With<StreamingSource>> walkers, Commands commands, Random random,
                 const Time& time) {
    if (time.tick % round_ticks >= rest_begins) return;
    RandomStream stream = random.for_system();
    glm::vec3 place{stream.between(-6, 6), 1, stream.between(-6, 6)};
    walkers.each([&](const Transform& walker) { place += walker.position; });
    const NewEntity leaf = commands.spawn(Transform::at(place), Leaf{stream.between(1, 8)});
    commands.spawn_child(leaf, Transform::at(0, 1, 0));
    if (stream.chance(0.3F)) commands.add(leaf, Streamed{});
#if SOAK_PHYSICS
    if (stream.chance(0.3F)) commands.add(leaf, Collider::sphere(0.4F), RigidBody{});
#endif
}

void blow(Reader<Gust> gusts, Query<const Leaf> leaves, Writer<Blown> blown) {
    for (const Gust& gust : gusts) leaves.each([&](Entity leaf, const Leaf&) { blown.send({leaf, gust.strength}); });
}

void wither(Inbox<Blown, Leaf> blown, Commands commands) {
    blown.each([&](const Blown& event, Leaf& leaf) {
        leaf.life -= event.strength;
        if (leaf.life <= 0) commands.destroy(event.target);
    });
}

/// Its model is loaded for it, and unloaded after it. A switch of scene cancels it at any of its waits.
Task<> visit(AsyncWorld world, Entity host, std::uint32_t number) {
    const auto model = co_await world.load<Model>(Content::guest_model(number));
    if (!model) co_await world.fail(model.error().message);
    const auto guest = co_await world.spawned(world.spawn(*model, Transform{}));
    if (!guest) co_return;
    const auto waited = co_await world.all_of(world.ticks(10 + 5 * number), world.next<Gust>());
    if (!waited) co_return;
    world.send(Gust{0.5F});
    world.send(GuestLeft{number});
    world.destroy(*guest);
    world.destroy(host);
}

void invite(Commands commands, Tasks tasks, Random random, const Time& time) {
    if (time.tick % round_ticks < rest_begins)
        tasks.start(commands.spawn(Transform{}), visit, random.for_system().below(Content::guest_models));
}

} // namespace

void add_game(App& app) {
    app.schemas().add<Leaf>("soak.Leaf").field(1, "life", &Leaf::life);
    app.schemas().add<ScriptEdition>("soak.ScriptEdition").field(1, "number", &ScriptEdition::number);
    app.world().set_resource(ScriptEdition{});
#if SOAK_PHYSICS
    app.add_plugin(physics_plugin({.max_bodies = 1024, .max_pairs = 2048, .max_contacts = 2048}));
#endif
    app.add_plugin(streaming_plugin());
    app.world().resource<StreamingSettings>() = {
        .entities_per_tick = 16, .reads_per_tick = 2, .read_ticks = 2, .shift_distance = 2 * Content::cell_size};
    app.assets().set_unload_period(20);

    app.add_system("change_scenes", change_scenes).in(Phase::Input);
    app.add_system("walk", walk);
    app.add_system("shed_leaves", shed_leaves);
    app.add_system("blow", blow);
    app.add_system("wither", wither).parallel();
    app.add_system("invite", invite).every(16);
}

} // namespace soak
