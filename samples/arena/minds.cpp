// An enemy prowls until it sees the hero, chases and strikes, and then circles for a moment before it tries again.

#include "arena.h"

namespace arena {
namespace {

using namespace orrery;

constexpr float sight = 13;

/// Null once the hero has fallen.
const Transform* find_prey(const Match& match, const Lookup<const Transform>& places,
                           const Lookup<const Health>& healths) {
    const Health* const health = healths.get(match.hero);
    return health && health->points > 0 ? places.get(match.hero) : nullptr;
}

void look(Query<const Transform, Optional<const Prowling>, With<Enemy>, Without<Stalker>> enemies,
          Lookup<const Transform> places, Lookup<const Health> healths, const Match& match,
          const PhysicsQueries& physics, Writer<Sighted> sighted, Writer<LostSight> lost) {
    const Transform* const prey = find_prey(match, places, healths);
    enemies.each([&](Entity enemy, const Transform& transform, const Prowling* prowling) {
        const glm::vec3 way = prey ? prey->position - transform.position : glm::vec3(0);
        const float distance = glm::length(way);
        const bool sees = prey && distance < sight &&
                          !physics.cast_ray(transform.position + up, way, distance, {layers::mask(layers::Ground)});
        if (sees && prowling) sighted.send({enemy});
        if (!sees && !prowling) lost.send({enemy});
    });
}

/// Drifts to the middle, and round it.
void prowl(Query<Steering, const Transform, With<Prowling>> enemies) {
    enemies.each([](Steering& steering, const Transform& transform) {
        const glm::vec3 inwards = towards(transform.position, {});
        const bool far = glm::length(level(transform.position)) > 5;
        steering = {.move = (far ? inwards : glm::cross(up, inwards)) * 0.55F};
    });
}

void chase(Query<Steering, const Transform, const Fighter, With<Chasing>> enemies, Lookup<const Transform> places,
           Lookup<const Health> healths, const Match& match, Writer<AttackWanted> attacks) {
    const Transform* const prey = find_prey(match, places, healths);
    if (!prey) return;
    enemies.each([&](Entity enemy, Steering& steering, const Transform& transform, const Fighter& fighter) {
        const glm::vec3 way = towards(transform.position, prey->position);
        const bool close = glm::distance(transform.position, prey->position) < 0.85F * fighter.reach;
        steering = {.move = close ? glm::vec3(0) : way, .face = way};
        if (close && glm::dot(forward(transform), way) > 0.8F) attacks.send({enemy});
    });
}

void circle(Query<Steering, const Transform, With<Circling>> enemies, Lookup<const Transform> places,
            Lookup<const Health> healths, const Match& match) {
    const Transform* const prey = find_prey(match, places, healths);
    if (!prey) return;
    enemies.each([&](Entity enemy, Steering& steering, const Transform& transform) {
        const glm::vec3 way = towards(transform.position, prey->position);
        const float side = enemy.index() % 2 == 0 ? 0.4F : -0.4F;
        steering = {.move = glm::cross(up, way) * side - way * 0.15F, .face = way};
    });
}

} // namespace

void add_minds(App& app) {
    StateMachine<Prowling, Chasing, Circling> mind("mind");
    mind.from<Prowling>().on<Sighted>().to<Chasing>();
    mind.from<Chasing>().on<LostSight>().to<Prowling>();
    mind.from<Chasing>().on<MarkerReached>().when(marker_is("strike")).to<Circling>();
    mind.from<Circling>().after(70).to<Chasing>();

    app.add_system("look", look).parallel(64).every(6);
    app.in_order(Phase::Gameplay)
        .after("look")
        .add_machine(mind)
        .add("prowl", prowl)
        .add("chase", chase)
        .add("circle", circle);
}

#if __has_include(<orrery/script/scripts.h>)

void add_stalkers(App& app) {
    constexpr std::string_view script =
#include "stalker.lua.inc"
        app.before_run([loaded = app.scripts().load_text("stalker.lua", script)](const RunOptions&) { return loaded; });
}

void make_stalker(World& world, Entity grunt) {
    world.remove<Prowling>(grunt);
    world.add(grunt, Stalker{}, Name{"Stalker"});
    world.edit<HudBar>(grunt)->color = {0.6F, 0.2F, 0.9F, 1};
}

#else

void add_stalkers(App& /*app*/) {}
void make_stalker(World& /*world*/, Entity /*grunt*/) {}

#endif

} // namespace arena
