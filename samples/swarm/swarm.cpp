// A hit travels the whole way within one tick:
//
//   strike ─Contact (P1)─► resolve_contacts ─Damage (P2)─► take_damage, in the victim's shard ─Hurt, Killed─►
//   the machine "agent" ─Effect (P3)─► the snapshot thread; and after dying, destruction at a barrier

#include "swarm.h"

#include "components.h"
#include "swarm_game.reflect.h"

#include <orrery/orrery.h>

#include <cmath>

using namespace orrery;

namespace {

constexpr float square_metres_each = 6;
constexpr float cell_size = 3;
constexpr float walking_speed = 1.2F;
constexpr float charging_speed = 4;
constexpr float reach = 0.9F;
constexpr float sight = 6;
constexpr std::uint32_t ticks_between_blows = 24;

std::size_t cell_of(const Grid& grid, const Meadow& meadow, glm::vec3 place) {
    const auto index = [&](float along) {
        return static_cast<std::size_t>(
            std::clamp((along + meadow.radius) / cell_size, 0.0F, static_cast<float>(grid.side - 1)));
    };
    return index(place.z) * grid.side + index(place.x);
}

void face(Transform& transform, Agent& agent, glm::vec3 direction) {
    const float length = glm::length(direction);
    if (length < 1e-3F) return;
    agent.facing = direction / length;
    // The turn from +Z by half angles, which needs no trigonometry.
    const float cosine = std::clamp(agent.facing.z, -1.0F, 1.0F);
    transform.rotation =
        glm::quat(std::sqrt((1 + cosine) / 2), 0, std::copysign(std::sqrt((1 - cosine) / 2), agent.facing.x), 0);
}

void spawn_agent(Commands commands, const Meadow& meadow, const Box& bounds, RandomStream& dice) {
    Transform transform =
        Transform::at({dice.between(-meadow.radius, meadow.radius), 0, dice.between(-meadow.radius, meadow.radius)});
    Agent agent{.strength = dice.between(10, 40)};
    face(transform, agent, {dice.between(-1, 1), 0, dice.between(-1, 1)});
    commands.spawn(transform, agent, Health{}, Wandering{}, MeshInstance{meadow.mesh}, Appearance{}, Bounds{bounds});
}

Task<> open_meadow(AsyncWorld world, std::uint32_t count) {
    const auto mesh = co_await world.load<Mesh>("agent.gltf#mesh/0");
    if (!mesh) co_await world.fail(mesh.error().message);
    const Meadow meadow{std::sqrt(static_cast<float>(count) * square_metres_each) / 2, mesh->handle()};
    world.run([meadow](World& target) { target.set_resource(meadow); });
    for (std::uint32_t agent = 0; agent < count; ++agent) world.send(Vacancy{});
}

void fill_vacancies(Reader<Vacancy> vacancies, Meadow& meadow, const Assets& assets, Commands commands, Random random) {
    RandomStream dice = random.for_system();
    for (std::size_t agent = 0; agent < vacancies.size(); ++agent)
        spawn_agent(commands, meadow, assets.get(meadow.mesh)->bounds, dice);
    meadow.spawned += vacancies.size();
}

void map_agents(Query<const Transform, With<Agent>> agents, Grid& grid, const Meadow& meadow) {
    grid.side = static_cast<std::uint32_t>(2 * meadow.radius / cell_size) + 1;
    grid.cells.assign(std::size_t{grid.side} * grid.side, Entity{});
    agents.each([&](Entity entity, const Transform& transform) {
        grid.cells[cell_of(grid, meadow, transform.position)] = entity;
    });
}

void wander(Query<Transform, Agent, With<Wandering>> agents, const Grid& grid, const Meadow& meadow, const Time& time,
            Random random, Writer<Sighted> sighted) {
    agents.each([&](Entity entity, Transform& transform, Agent& agent) {
        glm::vec3& place = transform.position;
        place += agent.facing * (walking_speed * time.step);
        // Each makes up its mind about once a second.
        if ((entity.index() + time.tick) % 64 != 0) return;
        RandomStream dice = random.for_entity(entity);
        const bool outside = std::max(std::abs(place.x), std::abs(place.z)) > meadow.radius;
        face(transform, agent,
             outside ? -place : agent.facing + glm::vec3{dice.between(-1, 1), 0, dice.between(-1, 1)});
        const Entity other = grid.cells[cell_of(grid, meadow, place + agent.facing * cell_size)];
        if (other && other != entity && dice.chance(0.3F)) sighted.send({entity, other});
    });
}

void aim(Query<Attacking, const Transform> attackers, Lookup<const Transform> places, Lookup<const Health> living,
         Writer<Lost> lost) {
    attackers.each([&](Entity entity, Attacking& attack, const Transform& transform) {
        const bool there = living.has(attack.prey);
        attack.to_prey = there ? places.get(attack.prey)->position - transform.position : glm::vec3(0);
        if (!there || glm::length(attack.to_prey) > sight) lost.send({entity});
    });
}

void charge(Query<const Attacking, Transform, Agent> attackers, const Time& time) {
    attackers.each([&](const Attacking& attack, Transform& transform, Agent& agent) {
        face(transform, agent, attack.to_prey);
        if (glm::length(attack.to_prey) > 0.8F * reach)
            transform.position += agent.facing * (charging_speed * time.step);
    });
}

void strike(Query<Attacking, const WorldTransform> attackers, Lookup<const WorldTransform> places,
            Writer<Contact> contacts) {
    attackers.each([&](Entity entity, Attacking& attack, const WorldTransform& own) {
        if (attack.rest > 0) --attack.rest;
        if (attack.rest > 0) return;
        const WorldTransform* const prey = places.get(attack.prey);
        if (!prey || glm::distance(prey->column(3), own.column(3)) > reach) return;
        contacts.send({entity, attack.prey});
        attack.rest = ticks_between_blows;
    });
}

void resolve_contacts(Reader<Contact> contacts, Lookup<const Agent> agents, Random random, Writer<Damage> damage) {
    for (const Contact& contact : contacts) {
        const float luck = random.for_entity(contact.attacker).between(0.5F, 1.5F);
        if (const Agent* const attacker = agents.get(contact.attacker))
            damage.send({contact.victim, attacker->strength * luck});
    }
}

void take_damage(Inbox<Damage, Health> hits, Writer<Hurt> hurt, Writer<Killed> killed) {
    hits.each([&](const Damage& hit, Health& health) {
        if (health.points <= 0) return;
        health.points -= hit.amount;
        health.points > 0 ? hurt.send({hit.target, hit.amount}) : killed.send({hit.target});
    });
}

auto make_machine() {
    StateMachine<Wandering, Attacking, Staggered, Dying, Dead> agent("agent");
    agent.from<Wandering, Attacking, Staggered>().on<Killed>().to<Dying>();
    agent.from<Wandering, Attacking>()
        .on<Hurt>()
        .when([](const World&, const Hurt& hurt) { return hurt.amount > 20; })
        .to<Staggered>();
    agent.from<Wandering>().on<Sighted>().to<Attacking>([](const Sighted& seen) { return Attacking{seen.prey}; });
    agent.from<Attacking>().on<Lost>().to<Wandering>();
    agent.from<Attacking>().after(240).to<Wandering>();
    agent.from<Staggered>().after(20).to<Wandering>();
    agent.from<Dying>().after(30).to<Dead>();

    const auto show = [](bool death) {
        return [death](const StateTransition& step) {
            step.events.send(Effect{step.world.get<Transform>(step.entity)->position, death});
        };
    };
    const auto paint = [](glm::vec3 color) {
        return [color](const StateTransition& step) { step.world.edit<Appearance>(step.entity)->tint = {color, 1}; };
    };
    agent.on_enter<Wandering>(paint({0.85F, 0.85F, 0.8F}));
    agent.on_enter<Attacking>(paint({0.9F, 0.08F, 0.04F}));
    agent.on_enter<Staggered>(paint({1, 0.7F, 0.05F}));
    agent.on_enter<Dying>(paint(glm::vec3(0.03F)));
    agent.on_enter<Staggered>(show(false));
    agent.on_enter<Dying>(show(true));
    agent.on_enter<Dying>([](const StateTransition& step) { step.world.remove<Health>(step.entity); });
    agent.on_enter<Dead>([](const StateTransition& step) {
        step.commands.destroy(step.entity);
        step.events.send(Vacancy{});
    });
    return agent;
}

} // namespace

void add_swarm(App& app, const std::uint32_t& count) {
    reflect_swarm_game(app.schemas());
    app.world().set_resource(Meadow{});
    app.world().set_resource(Grid{});
    app.events().configure<Contact>({.priority = ChannelPriority::Physics});
    app.events().configure<Effect>(
        {.priority = ChannelPriority::Render, .overflow = ChannelOverflow::DropOldest, .limit = 1U << 16});
    app.start([&count](Tasks tasks) { tasks.start(open_meadow, count); });

    app.add_system("map_agents", map_agents);
    app.add_system("wander", wander).parallel().after("map_agents");
    app.add_system("aim", aim).parallel().after("wander");
    app.add_system("charge", charge).parallel().after("aim");
    app.add_system("strike", strike).in(Phase::Physics).parallel();

    const Phase combat = app.schedule().add_phase_after(Phase::Physics, "Combat");
    app.add_system("resolve_contacts", resolve_contacts).in(combat);
    app.add_system("take_damage", take_damage).in(combat).parallel().after("resolve_contacts");
    app.add_machine(make_machine()).in(combat).after("take_damage");
    app.add_system("fill_vacancies", fill_vacancies).in(Phase::Cleanup);
}
