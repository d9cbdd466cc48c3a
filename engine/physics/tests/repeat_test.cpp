#include "stage.h"

#include <orrery/core/hash.h>
#include <orrery/rollback/history.h>
#include <orrery/scene/origin.h>
#include <orrery/scene/suspended.h>
#include <orrery/serialize/detail/save_world.h>
#include <orrery/world/detail/state_parts.h>

#include <thread>

namespace orrery::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct Save {
    std::uint64_t tick = 0;
    std::filesystem::path path;
    std::string world;
    std::string physics;
};

Save save(Stage& stage, const char* path = "/saves/game.bin") {
    Save saved{stage.schedule.ticks(), path};
    const Result<SaveReport> encoded = detail::encode_world(stage.world, saved.path, saved.world, {{saved.tick}});
    EXPECT_TRUE(succeeds(encoded));
    EXPECT_THAT(encoded->left_out, IsEmpty());
    stage.schedule.plugin_states()[0].store(stage.world, saved.physics);
    return saved;
}

Result<> load(Stage& stage, const Save& saved) {
    const Result<SceneFile> file = SceneFile::parse(saved.path, saved.world, stage.world.schemas());
    if (!file) return file.error();
    if (const auto restored = detail::restore_world(stage.world, *file); !restored) return restored.error();
    stage.schedule.resume(saved.tick, stage.schedule.step());
    return stage.schedule.plugin_states()[0].restore(stage.world, saved.physics);
}

/// A pit in which anything may happen to anything. What happens follows from the seed, the tick and the world.
struct Pit : Stage {
    Pit(std::uint64_t key, unsigned threads) : Stage(threads), seed(key) {
        // So that the handles of meshes differ between pits.
        for (unsigned index = 0; index < threads; ++index) assets().add(std::to_string(index), Mesh{});
        small = assets().add("small", cube_mesh(0.4F));
        large = assets().add("large", cube_mesh(0.7F));
        const auto meddler = [this](const char* name, Phase phase) {
            const auto system = [this, phase](World& /*world*/, const Time& time) {
                meddle(RandomStream(seed).fork(time.tick).fork(static_cast<std::uint64_t>(phase)));
            };
            schedule.add_system(name, system).in(phase);
        };
        meddler("before", Phase::Gameplay);
        // What this changes is still waiting for physics when the state is stored.
        meddler("after", Phase::Animation);
    }

    void fill() {
        RandomStream random(seed);
        world.spawn(Transform{.position = {0, -7, 0}, .scale = {100, 10, 100}}, Collider::triangles(large));
        for (int count = 0; count < 170; ++count) spawn(random);
    }

    Collider any_collider(RandomStream& random) const {
        const std::array shapes{Collider::box(random_vector(random, 0.4F, 1.5F)), Collider::sphere(0.5F),
                                Collider::capsule(0.3F, 1.2F), Collider::convex(small), Collider::convex(large)};
        Collider collider = shapes[random.below(shapes.size())];
        collider.restitution = random.chance(0.1F) ? 0.6F : 0;
        collider.trigger = random.chance(0.08F);
        return collider;
    }

    static glm::vec3 any_place(RandomStream& random) {
        return random_vector(random, -1, 1) * glm::vec3(12, 1, 12) + glm::vec3(0, 1.6F, 0);
    }

    void spawn(RandomStream& random) {
        const Entity entity = world.spawn(Transform::at(any_place(random)), Name{});
        const std::uint32_t kind = random.below(12);
        if (kind == 0) return world.add(entity, CharacterController{.desired_velocity = {1, 0, 0.5F}}), void();
        world.add(entity, any_collider(random));
        if (kind == 1) return;
        world.add(entity, RigidBody{.kind = kind == 2 ? BodyKind::Kinematic : BodyKind::Dynamic,
                                    .angular_damping = 2,
                                    .continuous = kind == 3});
        if (kind == 4) world.spawn_child(entity, Transform::at(0.8F, 0, 0), any_collider(random), Name{});
    }

    void meddle(RandomStream random) {
        std::vector<Entity> all;
        for (const Entity entity : world.registry().view<Name>()) all.push_back(entity);
        std::ranges::sort(all);
        const auto pick = [&] { return all[random.below(static_cast<std::uint32_t>(all.size()))]; };
        const Entity entity = pick();
        const Edit<RigidBody> rigid = world.edit<RigidBody>(entity);
        switch (random.below(20)) {
        case 0:
        case 1: spawn(random); break;
        case 2: world.destroy(entity, random.chance(0.5F) ? ChildPolicy::Detach : ChildPolicy::Destroy); break;
        case 3: world.edit<Transform>(entity)->position = any_place(random); break;
        case 4: world.edit<Transform>(entity)->scale = {random.between(-1.5F, 1.5F), 1, 1}; break;
        case 5: world.add(entity, any_collider(random)); break;
        case 6: world.remove<Collider>(entity); break;
        case 7: world.remove<RigidBody>(entity); break;
        case 8: world.add(entity, RigidBody{.kind = static_cast<BodyKind>(random.below(3))}); break;
        case 9: world.set_active(entity, !world.active(entity)); break;
        case 10:
            static_cast<void>(world.set_parent(entity, random.chance(0.7F) ? pick() : Entity{}, KeepTransform::World));
            break;
        case 11: world.add(entity, Layers{1U << random.below(2)}); break;
        case 12:
            if (!random.chance(0.1F)) break;
            world.resource<PhysicsSettings>().set_collides(1, 1, random.chance(0.5F));
            world.resource<PhysicsSettings>().sub_steps = 1 + random.below(2);
            break;
        case 13:
            if (rigid) rigid->add_impulse(random_vector(random, -9, 9), {0.2F, 0, 0});
            break;
        case 14:
            if (rigid) rigid->velocity = random_vector(random, -30, 30);
            break;
        case 15:
            if (!world.remove<PhysicsSuspended>(entity)) world.add(entity, PhysicsSuspended{});
            break;
        case 16:
            for (const Entity one : all) {
                if (random.chance(0.5F)) world.remove<PhysicsSuspended>(one);
                if (queries().awake(one) ? random.chance(0.02F) : random.chance(0.2F))
                    world.add(one, PhysicsSuspended{});
            }
            break;
        case 17:
            EXPECT_TRUE(succeeds(shift_origin(world, schedule.events(),
                                              random_vector(random, -1, 1) * glm::vec3(3, 0.3F, 3), workers.get())));
            break;
        default: break;
        }
        world.query<CharacterController>().each([&](CharacterController& one) {
            if (random.chance(0.02F)) one.desired_velocity = random_vector(random, -4, 4);
            if (random.chance(0.01F)) one.jump_speed = 4;
        });
        world.query<Lazy<Transform>, const RigidBody>().each(
            [](Entity owner, Lazy<Transform> at, const RigidBody& one) {
                if (one.kind == BodyKind::Kinematic && owner.index() % 2 == 0) at.write().position.x += 0.005F;
            });
    }

    /// Runs a tick, and hashes the world, the events, and what queries saw before it.
    std::uint64_t next() {
        Hasher hasher;
        for (const PhysicsHit& hit : queries().cast_ray_all({-20, 0.3F, -19}, {1, 0, 1}, 60, {.triggers = true}))
            hasher.add(hit.collider.bits()), hasher.add(hit.distance);
        contacts.clear();
        for (const std::string& event : run()) hasher.add(event), events.push_back(event);
        for (const ContactBegan& contact : contacts) hasher.add(contact.point.x), hasher.add(contact.speed);
        hasher.add(detail::hash_world(world, [&](std::uint64_t bits) { return assets().stable_id(bits); }));
        return hasher.digest();
    }

    std::uint64_t seed;
    Handle<Mesh> small;
    Handle<Mesh> large;
    Log events;
};

struct Repeats : ::testing::TestWithParam<std::uint64_t> {
    /// --gtest_random_seed gives other games.
    std::uint64_t seed = GetParam() + std::uint64_t{7} * GTEST_FLAG_GET(random_seed);
};

TEST_P(Repeats, OnAnyWorkersAfterARestoreAndInAFreshLoad) {
    constexpr std::uint64_t ticks = 120;
    Pit original(seed, 1);
    original.fill();
    std::vector<std::uint64_t> hashes;
    std::vector<Save> saves;
    for (std::uint64_t tick = 0; tick < ticks; ++tick) {
        saves.push_back(save(original));
        hashes.push_back(original.next());
    }
    const auto follows = [&](Pit& pit, std::uint64_t count) {
        for (std::uint64_t tick = pit.schedule.ticks(); count > 0 && tick < ticks; ++tick, --count) {
            if (pit.next() != hashes[tick]) return ::testing::AssertionFailure() << "tick " << tick + 1 << " differs";
        }
        return ::testing::AssertionSuccess();
    };

    for (const unsigned threads : {2U, 8U}) {
        Pit pit(seed, threads);
        pit.fill();
        ASSERT_TRUE(follows(pit, ticks)) << threads << " workers";
    }
    RandomStream random(seed);
    for (int round = 0; round < 20; ++round) {
        const Save& saved = saves[random.below(ticks)];
        ASSERT_TRUE(succeeds(load(original, saved)));
        ASSERT_TRUE(save(original).physics == saved.physics);
        ASSERT_TRUE(follows(original, random.below(8))) << "restored to " << saved.tick;
    }
    for (const std::uint64_t tick : {1, 45, 90}) {
        Pit fresh(seed, 2);
        ASSERT_TRUE(succeeds(load(fresh, saves[tick])));
        ASSERT_TRUE(follows(fresh, 30)) << "loaded at " << tick;
    }
}

TEST_P(Repeats, EventsAlternateAndBodiesAreThoseOfARebuild) {
    Pit pit(seed, 1);
    pit.fill();
    for (int tick = 0; tick < 150; ++tick) pit.next();
    pit.schedule.remove_system("before");
    pit.schedule.remove_system("after");
    pit.next(), pit.next();

    Pit rebuilt(seed, 1);
    Save saved = save(pit);
    saved.physics.clear();
    ASSERT_TRUE(succeeds(load(rebuilt, saved)));
    EXPECT_EQ(rebuilt.queries().body_count(), pit.queries().body_count());
    RandomStream random(seed);
    const auto around = [](const Pit& in, glm::vec3 place) {
        std::vector<Entity> found = in.queries().overlap_sphere(place, 1, {.triggers = true});
        // A kinematic body follows a moving parent one tick later.
        std::erase_if(found, [&](Entity entity) {
            const RigidBody* const rigid = in.world.get<RigidBody>(entity);
            return rigid && rigid->kind == BodyKind::Kinematic && in.world.parent(entity);
        });
        return found;
    };
    for (int probe = 0; probe < 200; ++probe) {
        const glm::vec3 place = Pit::any_place(random);
        ASSERT_EQ(around(rebuilt, place), around(pit, place));
    }

    ASSERT_TRUE(succeeds(pit.world.switch_scene(pit.world.create_scene("empty"))));
    pit.next();
    std::map<std::string, bool> open;
    for (const std::string& event : pit.events) {
        const bool contact = event.starts_with("began") || event.starts_with("ended");
        const bool begins = event.starts_with("began") || event.starts_with("entered");
        ASSERT_NE(std::exchange(open[(contact ? "contact" : "trigger") + event.substr(event.find(' '))], begins),
                  begins)
            << event;
    }
    EXPECT_GT(open.size(), 300);
    for (const auto& [pair, still] : open) EXPECT_FALSE(still) << pair;
}

TEST_P(Repeats, UnderARollbackOnEveryTick) {
    Pit pit(seed, 2);
    pit.fill();
    TickHistory history(pit.schedule, 4);
    for (int tick = 0; tick < 50; ++tick) {
        ASSERT_TRUE(succeeds(history.tick(*pit.workers)));
        ASSERT_TRUE(succeeds(history.check(3, *pit.workers)));
    }
    EXPECT_EQ(history.size(), 4);
}

INSTANTIATE_TEST_SUITE_P(Seeds, Repeats, ::testing::Values(1, 2101));

// Jolt splits a large pile among its jobs, which then wait for each other.
TEST(Piles, FallTheSameWayOnAnyWorkers) {
    const auto topple = [](unsigned threads) {
        Stage stage(threads);
        stage.floor();
        for (int index = 0; index < 288; ++index) {
            const glm::vec3 cell(glm::ivec3(index % 6, index / 36, index / 6 % 6));
            stage.crate(cell + glm::vec3(0.3F * cell.y, 0.5F, 0));
        }
        const Log events = stage.run(25);
        return std::pair(detail::hash_world(stage.world), events);
    };
    const auto alone = topple(1);
    EXPECT_TRUE(topple(2) == alone);
    EXPECT_TRUE(topple(8) == alone);
}

TEST(TwoApps, OnTwoThreadsDoNotMeet) {
    const auto play = [](std::uint64_t& hash) {
        for (int round = 0; round < 2; ++round) {
            Pit pit(5, 2);
            pit.fill();
            for (int tick = 0; tick < 10; ++tick) hash = pit.next();
        }
    };
    std::array<std::uint64_t, 3> hashes{};
    play(hashes[0]);
    std::thread other(play, std::ref(hashes[1]));
    play(hashes[2]);
    other.join();
    EXPECT_THAT(hashes, ::testing::Each(hashes[0]));
}

struct Restores : ::testing::Test, Stage {
    Restores() { run(60); }

    Entity ground = floor();
    Entity sleeper = crate({12.25F, 0.5F, 0});
    Entity flier = crate({0, 9, 0}, {.linear_damping = 0, .gravity_factor = 0, .velocity = {0, 0, 3}});
};

TEST_F(Restores, KeepSleepAndContacts) {
    Stage fresh;
    ASSERT_TRUE(succeeds(load(fresh, save(*this))));
    EXPECT_THAT(fresh.run(), IsEmpty());
    EXPECT_FALSE(fresh.queries().awake(sleeper));
}

TEST_F(Restores, FallBackOnTheComponentsWhenTheBytesAreUnfit) {
    const Save good = save(*this);
    const auto falls_back = [&](Stage& stage, const Save& saved, const char* cause) {
        EXPECT_THAT(load(stage, saved).error().message, HasSubstr(cause));
        EXPECT_EQ(stage.below(12).entity, sleeper);
        stage.run(20);
        EXPECT_TRUE(near(stage.position(flier), {0, 9, 4}, 1e-4));
    };
    for (const auto& [at, cause] :
         {std::pair(0, "version of Orrery"), {8, "of Jolt"}, {16, "checksum"}, {300, "checksum"}}) {
        Save spoiled = good;
        spoiled.physics[at] ^= 2;
        falls_back(*this, spoiled, cause);
    }
    Save cut = good;
    cut.physics.resize(10);
    falls_back(*this, cut, "cut short");

    Stage cramped(1, {.max_bodies = 2});
    EXPECT_THAT(load(cramped, good).error().message, HasSubstr("max_bodies"));
}

TEST_F(Restores, AnEditedTransformInATextSaveWins) {
    Save text = save(*this, "/saves/game.json");
    const std::size_t at = text.world.find("12.2");
    ASSERT_NE(at, std::string::npos);
    text.world[at] = '4';
    Stage fresh;
    ASSERT_TRUE(succeeds(load(fresh, text)));
    fresh.run(5);
    EXPECT_NEAR(fresh.position(sleeper).x, 42.25, 0.06);
    EXPECT_EQ(fresh.below(42).entity, sleeper);
}

TEST_F(Restores, OfTheWorldAloneRebuildTheBodies) {
    const Save saved = save(*this);
    world.edit<RigidBody>(flier)->velocity = {};
    world.destroy(sleeper);
    run(5);
    ASSERT_TRUE(succeeds(detail::restore_world(world, *SceneFile::parse(saved.path, saved.world, world.schemas()))));
    run(20);
    EXPECT_EQ(below(12).entity, sleeper);
    EXPECT_TRUE(near(position(flier), {0, 9, 4}, 1e-4));
}

TEST_F(Restores, UseAMeshAsItIsNow) {
    world.spawn(Transform::at(-9, 0, 0), Collider::triangles(assets().add("hill", cube_mesh(1))));
    run();
    const Save saved = save(*this);
    assets().add("hill", cube_mesh(2));
    for (const int ticks_between : {0, 1}) {
        run(ticks_between);
        ASSERT_TRUE(succeeds(load(*this, saved)));
        run();
        EXPECT_NEAR(below(-9).point.y, 2, 1e-3);
    }
}

} // namespace
} // namespace orrery::testing
