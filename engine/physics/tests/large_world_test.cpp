#include "stage.h"

#include <orrery/scene/detail/publisher.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/simulation.h>
#include <orrery/scene/suspended.h>
#include <orrery/spatial/spatial.h>
#include <orrery/world/detail/state_parts.h>

namespace orrery::testing {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::Gt;
using ::testing::IsEmpty;
using ::testing::Lt;
using ::testing::UnorderedElementsAre;
using ::testing::UnorderedElementsAreArray;

struct Land : Stage {
    void shift_to(glm::dvec3 origin) { EXPECT_TRUE(succeeds(shift_origin(world, schedule.events(), origin))); }

    glm::dvec3 absolute(Entity entity) const { return world_origin(world).to_absolute(position(entity)); }

    /// Three crates that are not quite in line.
    std::vector<Entity> stack(glm::vec3 foot) {
        return {crate(foot + glm::vec3(0, 0.5F, 0)), crate(foot + glm::vec3(0.1F, 1.5F, 0)),
                crate(foot + glm::vec3(0, 2.5F, 0.1F))};
    }

    std::size_t state_size() {
        std::string bytes;
        schedule.plugin_states()[0].store(world, bytes);
        return bytes.size();
    }
};

struct Shifts : ::testing::Test, Land {};
struct Suspension : ::testing::Test, Land {};

/// Where one thing is on one tick, according to each part of the engine.
struct Sighting {
    glm::dvec3 simulated;
    glm::dvec3 hit;   ///< By a ray of physics, from above.
    double indexed;   ///< How far the spatial index finds it from a lookout.
    glm::dvec3 drawn; ///< Halfway through the tick.
};
using Track = std::vector<Sighting>;

/// What becomes of the things of a little scene, relative to the `site` at which it is built.
std::vector<Track> play_at(glm::dvec3 site, bool shifting) {
    Land land;
    land.schedule.add_plugin(spatial_plugin());
    SnapshotExchange exchange;
    detail::SnapshotPublisher publisher(land.world, exchange);
    const auto at = [&](float x, float y, float z) {
        return Transform::at(world_origin(land.world).to_world(site + glm::dvec3(x, y, z)));
    };
    for (int leg = 1; shifting && leg <= 100; ++leg) land.shift_to(site * (leg / 100.0));
    land.world.spawn(at(0, -0.5F, 0), Collider::box({60, 1, 60}));
    const std::array things{
        land.world.spawn(at(0, 0.5F, 0), Collider{}, RigidBody{.velocity = {3, 0, 0}}),
        land.world.spawn(at(0, 2, 4), Collider::sphere(0.5F), RigidBody{.velocity = {0.2F, 0, 0}}),
        land.world.spawn(at(0, 3, 8), Collider{}, RigidBody{.gravity_factor = 0, .velocity = {0, 0, 0.15F}}),
        land.world.spawn(at(0, 0, -4), CharacterController{.desired_velocity = {0.7F, 0, 0}})};
    for (const Entity thing : things) land.world.add(thing, Bounds{{glm::vec3(-0.5F), glm::vec3(0.5F)}});

    const auto sight = [&](Entity thing) {
        const glm::vec3 above = land.position(thing) + glm::vec3(0, 5, 0);
        const PhysicsHit hit = land.queries().cast_ray(above, {0, -1, 0}, 9).value();
        EXPECT_EQ(hit.entity, thing);
        const auto is_thing = [&](Entity entity) { return entity == thing; };
        const auto& index = land.world.resource<SpatialIndex>();
        const SnapshotLease snapshot = exchange.lease();
        const SnapshotPose pose = snapshot->poses().get(thing).value();
        const glm::vec3 halfway = glm::mix(pose.previous.position(), pose.current.position(), 0.5F);
        return Sighting{land.absolute(thing) - site, world_origin(land.world).to_absolute(hit.point) - site,
                        index.nearest(at(-20, 0, -20).position, 60, {}, is_thing).value().distance,
                        snapshot->origin() + glm::dvec3(halfway) - site};
    };
    std::vector<Track> tracks(things.size());
    for (int tick = 1; tick <= 120; ++tick) {
        land.run();
        publisher.publish(land.schedule.ticks());
        if (shifting && tick % 20 == 0) land.shift_to(site + glm::dvec3(tick / 20 % 2 * 16, 0, tick / 20 % 3 * -8));
        for (std::size_t thing = 0; thing < things.size(); ++thing) tracks[thing].push_back(sight(things[thing]));
    }
    return tracks;
}

/// For each field of a sighting, the most that two tracks differ by.
std::array<double, 4> gaps(const Track& one, const Track& other) {
    glm::dvec4 most(0);
    for (std::size_t tick = 0; tick < one.size(); ++tick) {
        const auto gap = [&](auto field) { return glm::distance(one[tick].*field, other[tick].*field); };
        most = glm::max(most, glm::dvec4(gap(&Sighting::simulated), gap(&Sighting::hit), gap(&Sighting::indexed),
                                         gap(&Sighting::drawn)));
    }
    return {most.x, most.y, most.z, most.w};
}

TEST(FarOut, PhysicsTheIndexAndThePosesGoAsAtTheCentreOnlyIfTheOriginFollows) {
    constexpr glm::dvec3 far_out{100'000, 0, -100'000};
    const std::vector<Track> centre = play_at({}, false);
    const std::vector<Track> followed = play_at(far_out, true);
    const std::vector<Track> left = play_at(far_out, false);
    for (std::size_t thing = 0; thing < centre.size(); ++thing) {
        SCOPED_TRACE(thing);
        EXPECT_THAT(gaps(followed[thing], centre[thing]), Each(Lt(1e-4)));
        // The crate is fast, and soon stops.
        if (thing > 0) EXPECT_THAT(gaps(left[thing], centre[thing]), Each(Gt(0.1)));
    }
}

// The table of precision in docs/origin.md.
TEST(FarOut, AwayFromTheOriginABodyMovesOnlyIfATickTakesItHalfwayToTheNextFloat) {
    Land land;
    for (const auto& [distance, slowest] :
         {std::pair{1e3F, 0.0018F}, {2e3F, 0.0037F}, {8e3F, 0.015F}, {3e4F, 0.059F}, {1e5F, 0.23F}, {1e6F, 1.9F}}) {
        const auto moves = [&, start = distance](float z, float speed) {
            const Entity crate =
                land.crate({start, 0, z},
                           {.linear_damping = 0, .gravity_factor = 0, .may_sleep = false, .velocity = {speed, 0, 0}});
            land.run(3);
            return land.position(crate).x != start;
        };
        EXPECT_FALSE(moves(0, slowest * 0.95F)) << distance;
        EXPECT_TRUE(moves(5, slowest * 1.05F)) << distance;
    }
}

TEST_F(Shifts, WakeNobodyAndSendNothing) {
    floor();
    std::vector<Entity> sleepers = stack({0.3F, 0, 0.7F});
    // Children round in their own way.
    const Entity house = world.spawn(Transform{.position = {7.3F, 0, 1.1F}, .rotation = about_z(0.5F)});
    const Entity room = world.spawn_child(house, Transform::at(0.37F, 1, 0.21F));
    world.spawn_child(room, Transform::at(0.13F, 0, 0), Collider::box({4, 0.2F, 4}));
    world.spawn_child(room, Transform::at(0.13F, 0.6F, 0), Collider::sphere(1).as_trigger());
    sleepers.push_back(world.spawn_child(room, Transform::at(0.11F, 0.6F, 0), Collider{}, RigidBody{}));
    sleepers.push_back(
        world.spawn_child(room, Transform::at(1.7F, 4, 0), Collider{}, RigidBody{.kind = BodyKind::Kinematic}));
    const Entity stander = walker({-5, 0, 0});
    run(120);

    RandomStream random(1);
    for (int round = 0; round < 20; ++round) {
        const glm::dvec3 before = absolute(sleepers[2]);
        shift_to(glm::dvec3(random_vector(random, -500, 500)));
        const glm::vec3 above = position(sleepers[2]) + glm::vec3(0, 5, 0);
        ASSERT_EQ(queries().cast_ray(above, {0, -1, 0}, 9).value().entity, sleepers[2]);
        ASSERT_THAT(run(), IsEmpty());
        for (const Entity sleeper : sleepers) ASSERT_FALSE(queries().awake(sleeper)) << round;
        ASSERT_LT(glm::distance(absolute(sleepers[2]), before), 1e-4);
        ASSERT_TRUE(character(stander).grounded);
    }
}

TEST_F(Shifts, LeaveAnAwakeStackAtRestAndAPlatformAtItsSpeed) {
    floor();
    const std::vector<Entity> crates = stack({});
    for (const Entity one : crates) world.edit<RigidBody>(one)->may_sleep = false;
    const Entity platform =
        world.spawn(Transform::at(10, 1, 0), Collider::box({4, 0.2F, 4}), RigidBody{.kind = BodyKind::Kinematic});
    const Entity rider = walker({10, 1.1F, 0});
    // The platform has been moved already when the shift comes.
    schedule.add_system("travel", [&](World&, const Time& time) {
        world.edit<Transform>(platform)->position.x += 2 * time.step;
        if (time.tick > 90) shift_to({time.tick % 3 * 64, 0, time.tick % 2 * 64});
    });
    run(90);
    const glm::dvec3 top = absolute(crates[2]);
    const glm::dvec3 footing = absolute(rider) - absolute(platform);
    for (int tick = 0; tick < 30; ++tick) {
        ASSERT_THAT(run(), IsEmpty());
        ASSERT_NEAR(body(platform).velocity.x, 2, 2e-3);
        ASSERT_NEAR(character(rider).ground_velocity.x, 2, 2e-3);
        ASSERT_LT(glm::length(body(crates[2]).velocity), 5e-3);
    }
    EXPECT_LT(glm::distance(absolute(crates[2]), top), 1e-3);
    EXPECT_LT(glm::distance(absolute(rider) - absolute(platform), footing), 1e-3);
}

TEST_F(Shifts, AreNoPartOfTheWayThatAContinuousBodyIsSweptAlong) {
    const auto wall = [&](float x) { return world.spawn(Transform::at(x, 0, 0), Collider::box({0.05F, 4, 4})); };
    wall(-3);
    const Entity ahead = wall(21);
    const Entity bullet = world.spawn(Transform{}, Collider::sphere(0.05F),
                                      RigidBody{.gravity_factor = 0, .continuous = true, .velocity = {300, 0, 0}});
    Log heard;
    for (int tick = 0; tick < 8; ++tick) {
        shift_to({tick % 2 * 64, 0, 0});
        std::ranges::copy(run(), std::back_inserter(heard));
    }
    EXPECT_THAT(heard, UnorderedElementsAre(line("began", bullet, ahead), line("began", ahead, bullet)));
    EXPECT_NEAR(absolute(bullet).x, 20.925, 0.02);
}

TEST_F(Shifts, DoNotHideAMoveOfAChildInTheSameTick) {
    const Entity table = world.spawn_child(world.spawn(), Transform{}, Collider{});
    const Entity vase = crate({0, 1, 0});
    run(60);
    world.edit<Transform>(table)->position.y -= 0.1F;
    shift_to({256, 0, 0});
    run(60);
    EXPECT_NEAR(position(vase).y, 0.9, 0.025);
}

TEST_F(Shifts, HappenOnceThoughASaveHoldsTheirEvent) {
    int heard = 0;
    const auto listen = [&](Reader<OriginShifted> shifts) {
        for (const OriginShifted& shift : shifts) heard += shift.offset.x == 1000 ? 1 : 100;
    };
    schedule.add_system("hear", listen);
    floor();
    const Entity sleeper = crate({0, 0.5F, 0});
    run(60);
    shift_to({1000, 0, 0});
    std::string bytes;
    ASSERT_THAT(encode_simulation(schedule, "/saves/game.bin", bytes)->left_out, IsEmpty());

    Land loaded;
    loaded.schedule.add_system("hear", listen);
    ASSERT_TRUE(succeeds(decode_simulation(loaded.schedule, "/saves/game.bin", bytes)));
    EXPECT_THAT(loaded.run(2), IsEmpty());
    EXPECT_EQ(heard, 1);
    EXPECT_EQ(loaded.below(-1000).entity, sleeper);
    EXPECT_FALSE(loaded.queries().awake(sleeper));
    run(2);
    EXPECT_EQ(detail::hash_world(loaded.world), detail::hash_world(world));
}

TEST_F(Suspension, EndsContactsAndVisitsAndKeepsVelocities) {
    const Entity ground = floor();
    const Entity zone = world.spawn(Transform{}, Collider::sphere(20).as_trigger());
    const Entity root = world.spawn(Transform{});
    const Entity ball =
        world.spawn_child(root, Transform::at(0, 0.5F, 0), Collider::sphere(0.5F), RigidBody{.velocity = {2, 0, 0}});
    const Entity flier = world.spawn_child(root, Transform::at(0, 50, 0), CharacterController{});
    run(30);
    const glm::vec3 place = position(ball);
    const glm::vec3 velocity = body(ball).velocity;
    const float fall = character(flier).vertical_speed;

    world.add(root, PhysicsSuspended{});
    EXPECT_THAT(run(10), UnorderedElementsAre(line("ended", ball, ground), line("ended", ground, ball),
                                              line("exited", zone, ball)));
    EXPECT_EQ(queries().body_count(), 2);
    EXPECT_EQ(position(ball), place);
    EXPECT_EQ(character(flier).vertical_speed, fall);

    world.remove<PhysicsSuspended>(root);
    EXPECT_THAT(run(), UnorderedElementsAre(line("began", ball, ground), line("began", ground, ball),
                                            line("entered", zone, ball)));
    EXPECT_TRUE(near(body(ball).velocity, velocity, 0.01));
    EXPECT_LT(character(flier).vertical_speed, fall);
}

TEST_F(Suspension, CoversWhatJoinsAndFreesWhatLeaves) {
    const Entity root = world.spawn(Transform{}, PhysicsSuspended{});
    const Entity born = world.spawn_child(root, Transform::at(3, 0, 0), Collider{});
    const Entity cart = crate({}, {.kind = BodyKind::Kinematic});
    const Entity wheel = world.spawn_child(cart, Transform::at(6, 0, 0), Collider{});
    run();
    EXPECT_FALSE(below(3).entity);
    EXPECT_EQ(below(6).entity, cart);

    ASSERT_TRUE(succeeds(world.set_parent(born, {})));
    ASSERT_TRUE(succeeds(world.set_parent(wheel, root)));
    run();
    EXPECT_EQ(below(3).entity, born);
    EXPECT_FALSE(below(6).entity);

    world.destroy(root, ChildPolicy::Detach);
    run();
    EXPECT_EQ(below(6).entity, wheel);
}

TEST_F(Suspension, SleepersComeBackAsleepWhereTheyWereAndTouchAgain) {
    std::vector<Entity> cell = stack({});
    cell.push_back(floor());
    const Log first = run(120);
    for (int visit = 0; visit < 3; ++visit) {
        for (const Entity root : cell) world.add(root, PhysicsSuspended{});
        EXPECT_EQ(run(3).size(), first.size());
        shift_to({visit * 32, 0, 0});
        const Transform top = *world.get<Transform>(cell[2]);
        for (const Entity root : cell) world.remove<PhysicsSuspended>(root);
        contacts.clear();
        EXPECT_THAT(run(), UnorderedElementsAreArray(first));
        for (const ContactBegan& contact : contacts)
            EXPECT_EQ(contact.normal.y > 0.9F, position(contact.target).y > position(contact.other).y);
        EXPECT_FALSE(queries().awake(cell[2]));
        EXPECT_THAT(run(40), IsEmpty());
        EXPECT_EQ(*world.get<Transform>(cell[2]), top);
    }
    world.edit<RigidBody>(cell[2])->impulse = {0, 0.01F, 0};
    EXPECT_THAT(run(60), IsEmpty());
}

TEST_F(Suspension, ASleeperWakesIfItOrItsGroundHasChangedMeanwhile) {
    const Entity table = world.spawn(Transform{}, Collider{});
    world.spawn(Transform::at(9, 0, 0), Collider{});
    std::vector<Entity> crates{crate({0, 1, 0}), crate({0, 2, 0}), crate({9, 1, 0})};
    run(90);
    for (const Entity one : crates) world.add(one, PhysicsSuspended{});
    run();
    world.destroy(table);
    world.edit<Transform>(crates[2])->position.x += 0.9F;
    for (const Entity one : crates) world.remove<PhysicsSuspended>(one);
    run(90);
    for (const Entity one : crates) EXPECT_LT(position(one).y, -1);
}

TEST_F(Suspension, TheStateDoesNotGrowAsCellsComeAndGo) {
    std::vector<std::size_t> sizes;
    for (int cell = 0; cell < 12; ++cell) {
        shift_to({cell * 64, 0, 0});
        const Handle<Mesh> rock = assets().add("rock" + std::to_string(cell), cube_mesh(1));
        std::vector<Entity> roots = stack({});
        roots.push_back(floor());
        for (int count = 0; count < 100; ++count)
            roots.push_back(world.spawn(Transform::at(5, 0, static_cast<float>(count)), Collider::convex(rock)));
        for (const Entity root : roots) world.add(root, PhysicsSuspended{});
        run();
        ASSERT_EQ(queries().body_count(), 0);
        for (const Entity root : roots) world.remove<PhysicsSuspended>(root);
        run(60);
        ASSERT_THAT(roots, Contains(below(5).entity));
        ASSERT_FALSE(queries().awake(roots[0]));
        for (const Entity root : roots) world.add(root, PhysicsSuspended{});
        run();
        world.destroy(roots);
        assets().remove(rock);
        run();
        sizes.push_back(state_size());
    }
    EXPECT_THAT(sizes, Each(sizes[0]));
}

} // namespace
} // namespace orrery::testing
