// A simulation that uses all that a checkpoint holds, against a twin that is never rolled back.

#include <orrery/platform/worker_pool.h>
#include <orrery/rollback/checkpoint.h>
#include <orrery/rollback/history.h>
#include <orrery/testing/results.h>
#include <orrery/world/detail/state_parts.h>

namespace orrery {
namespace {

using testing::succeeds;

struct Stamina {
    std::uint64_t points = 0;
};
struct Speed {
    std::uint64_t value = 0;
};
/// No schema, and not plain bytes.
struct Note {
    std::string text;
};
struct Asleep {};

/// Readers stir in all that they see, so that it reaches the hash.
struct Seen {
    void stir(std::uint64_t value) { digest = RandomStream(digest).fork(value).bits(); }

    std::uint64_t digest = 0;
    std::vector<SceneId> scenes;
};
struct Bonus {
    std::uint64_t value = 0;
};

struct Press {
    std::uint64_t value;
};
struct Noise {
    std::uint64_t value;
};
struct Hit {
    Entity target;
    std::uint64_t damage;
};
struct Late {
    std::uint64_t tick;
};

void change_something(World& world, RandomStream& dice) {
    const auto pick = [&] {
        const std::span<const Entity> living = world.entities();
        return living.empty() ? Entity{} : living[dice.below(static_cast<std::uint32_t>(living.size()))];
    };
    const Entity one = pick();
    const Entity other = pick();
    const Transform place = Transform::at(dice.unit(), dice.unit(), 0);
    std::vector<SceneId>& scenes = world.resource<Seen>().scenes;
    switch (dice.below(20)) {
    case 0:
    case 1: world.spawn(Stamina{dice.bits()}, Speed{1}); break;
    case 2:
    case 3: world.spawn(place, Stamina{1}, Bounds{{glm::vec3(0), glm::vec3(1)}}); break;
    case 4:
    case 5: world.spawn_child(one, place, Speed{2}, Note{std::string(dice.below(40), 'x')}); break;
    case 6: world.destroy(one); break;
    case 7: world.destroy(one, ChildPolicy::Detach); break;
    case 8:
        std::ignore = world.set_parent(one, other, dice.chance(0.5F) ? KeepTransform::World : KeepTransform::Local);
        break;
    case 9: world.set_active(one, dice.chance(0.6F)); break;
    case 10: world.add(one, Stamina{3}, Note{"short"}); break;
    case 11: dice.chance(0.5F) ? world.remove<Speed>(one) : world.remove<Transform>(one); break;
    case 12: world.resource<Seen>().stir(world.resolve({world.identify(one)}).bits()); break;
    case 13: world.add(one, place); break;
    case 14: world.has<Asleep>(one) ? world.remove<Asleep>(one) : world.add(one, Asleep{}); break;
    case 15: dice.chance(0.5F) ? void(world.set_resource(Bonus{dice.bits()})) : world.remove_resource<Bonus>(); break;
    case 16:
        if (scenes.size() < 3)
            world.set_current_scene(scenes.emplace_back(world.create_scene("scene " + to_string(one))));
        break;
    case 17:
        if (scenes.size() > 1 && dice.chance(0.2F) && world.unload_scene(scenes.front())) scenes.erase(scenes.begin());
        break;
    case 18:
        if (dice.chance(0.03F)) std::ignore = world.group<Stamina, Speed>();
        break;
    default:
        // Enough nodes that their holes are closed when they go.
        if (!dice.chance(0.05F)) break;
        const Entity root = world.spawn(place);
        for (int count = 0; count < 300; ++count) world.spawn_child(root, place);
        if (dice.chance(0.7F)) world.destroy(root);
    }
}

Task<> guard(AsyncWorld world, Entity owner) {
    while (true) {
        const Outcome<Hit> hit = co_await world.next<Hit>(owner);
        const Outcome<Entity> spawned = co_await world.spawned(world.spawn_child(owner, Note{std::string(30, 'g')}));
        co_await world.ticks(2);
        if (spawned) world.add(*spawned, Stamina{hit->damage});
    }
}

Task<> tally(AsyncWorld world) {
    for (std::uint64_t count = 0;; ++count) {
        const Outcome<Late> late = co_await world.next<Late>();
        world.run([value = late->tick * 1000 + count](World& target) { target.resource<Seen>().stir(value); });
        if (count % 3 == 0) world.send(Noise{count});
    }
}

struct Options {
    std::uint64_t seed;
    unsigned workers;
    bool tasks;
};

struct Game {
    explicit Game(const Options& options) : workers(*WorkerPool::create(options.workers)) {
        world.schemas().add<Stamina>("Stamina").field(1, "points", &Stamina::points);
        world.schemas().add<Speed>("Speed").field(1, "value", &Speed::value);
        world.schemas().add<Asleep>("Asleep");
        world.schemas().add<Bonus>("Bonus").field(1, "value", &Bonus::value);
        world.schemas().add<Seen>("Seen").field(1, "digest", &Seen::digest).field(2, "scenes", &Seen::scenes);
        world.set_resource(Seen{});
        schedule.set_seed(options.seed);
        if (options.seed % 2 == 1) events.set_budget({.events_per_tick = 12, .aging = 2});
        add_writers();
        add_readers();
        if (!options.tasks) return;
        tally(schedule.async_world()).detach();
        schedule.add_system("guards", [](Query<const Stamina, Added<Stamina>> fresh, Tasks tasks) {
            fresh.each([&](Entity entity, const auto&) { tasks.start(entity, guard); });
        });
        schedule
            .add_system("direct",
                        [](World&, AsyncWorld async, const Time& time) {
                            if (time.tick % 7 == 0) async.spawn(Speed{time.tick});
                            if (time.tick % 50 == 0) tally(async).detach();
                        })
            .in(Phase::Publish);
    }

    void add_writers() {
        schedule.add_system("chaos", [](World& target, Random random, Reader<Press> pressed) {
            RandomStream dice = random.for_system();
            for (const Press& press : pressed) dice = dice.fork(press.value);
            for (std::uint32_t count = dice.below(12); count > 0; --count) change_something(target, dice);
        });
        schedule
            .add_system("fight",
                        [](Query<Stamina, const Speed, Without<Asleep>> all, Random random, Writer<Hit> hits,
                           Commands commands) {
                            all.each([&](Entity entity, Stamina& health, const Speed& speed) {
                                RandomStream dice = random.for_entity(entity);
                                health.points += speed.value;
                                if (dice.chance(0.2F)) hits.send({entity, dice.below(9)});
                                if (dice.chance(0.01F)) commands.destroy(entity), commands.spawn(Stamina{}, Speed{3});
                            });
                        })
            .parallel(64);
        // After the last propagation but one, and the last chance of the tasks to hear.
        schedule
            .add_system("late",
                        [](World& target, Writer<Late> late, const Time& time) {
                            late.send({time.tick});
                            if (target.entity_count() > 0)
                                target.add(target.entities().front(),
                                           Transform::at(0, static_cast<float>(time.tick), 0));
                        })
            .in(Phase::Publish);
    }

    void add_readers() {
        schedule
            .add_system("changes",
                        [](Query<const Stamina, Changed<Stamina>> changed, Query<const Note, Added<Note>> added,
                           Query<const WorldTransform, Changed<WorldTransform>> moved, Removed<Speed> removed,
                           Seen& seen) {
                            const auto stir = [&](Entity entity, const auto&) { seen.stir(entity.bits()); };
                            changed.each(stir), added.each(stir), moved.each(stir);
                            for (const Entity entity : removed) seen.stir(entity.bits());
                        })
            .every(3, 1);
        schedule
            .add_system("slow",
                        [](Reader<Hit> hits, Reader<Noise> noise, Seen& seen) {
                            for (const Hit& hit : hits) seen.stir(hit.damage + hit.target.bits());
                            for (const Noise& event : noise) seen.stir(event.value);
                            seen.stir(noise.missed());
                        })
            .every(5);
        schedule
            .add_system("damage",
                        [](Inbox<Hit, Stamina> hits) {
                            hits.each([](const Hit& hit, Stamina& health) { health.points -= hit.damage; });
                        })
            .parallel()
            .in(Phase::Input);
        schedule.on<Late>([](World& target, const Late& late) { target.resource<Seen>().stir(late.tick); });
    }

    /// What the outside sends before a tick, over `frames` frames.
    void send(std::uint64_t tick, unsigned frames) {
        if (tick % 3 != 0) presses.send({tick});
        for (std::uint64_t count = 0; count < tick % 5; ++count) {
            noises.send({tick * 10 + count});
            if (count < frames) events.bus().receive();
        }
    }

    /// With what the hash leaves out.
    std::uint64_t fingerprint() {
        Seen all{detail::hash_world(world)};
        world.query<const Note>().each(
            [&](Entity entity, const Note& note) { all.stir(entity.bits() + hash_name(note.text)); });
        const detail::Pool& nodes = detail::WorldAccess::pool<Transform>(world);
        for (const Entity entity : std::span(nodes.entities(), nodes.rows())) all.stir(entity.bits());
        all.stir(detail::WorldAccess::pool<Stamina>(world).group != nullptr);
        return all.digest;
    }

    std::uint64_t events_sent() const {
        std::uint64_t sent = 0;
        for (const ChannelReport& channel : events.report()) sent += channel.sent;
        return sent;
    }

    void listen() {
        for (const Hit& hit : listener.poll()) heard.push_back(hit.target.bits() + hit.damage);
    }

    static Sender<Noise> lossy_sender(Events& channels) {
        channels.configure<Noise>(
            {.priority = ChannelPriority::Physics, .overflow = ChannelOverflow::DropOldest, .limit = 6});
        return channels.sender<Noise>();
    }

    World world{{.last_generation = 3}};
    Schedule schedule{world};
    Events& events = schedule.events();
    std::unique_ptr<WorkerPool> workers;
    Sender<Press> presses = events.sender<Press>();
    Sender<Noise> noises = lossy_sender(events);
    Listener<Hit> listener = events.listener<Hit>();
    std::vector<std::uint64_t> heard;
};

constexpr std::uint64_t length = 150;

/// By tick.
std::vector<std::uint64_t> run_straight(Game& game) {
    std::vector<std::uint64_t> prints;
    EXPECT_TRUE(succeeds(game.schedule.start(*game.workers)));
    for (prints.push_back(game.fingerprint()); prints.size() <= length; prints.push_back(game.fingerprint())) {
        game.send(prints.size(), 0);
        EXPECT_TRUE(succeeds(game.schedule.tick(*game.workers)));
        game.listen();
    }
    return prints;
}

class RolledBack : public ::testing::TestWithParam<unsigned> {
public:
    Options options(bool tasks) const { return {GetParam(), 1 + GetParam() % 3 * 2, tasks}; }

    RandomStream dice{GetParam()};
};

TEST_P(RolledBack, ResimulationLeavesTheWorldItsTasksAndItsListenersAsTheyWere) {
    Game twin({GetParam(), 1, true});
    const std::vector<std::uint64_t> expected = run_straight(twin);
    Game game(options(true));
    TickHistory history(game.schedule, 9);
    ASSERT_TRUE(succeeds(game.schedule.start(*game.workers)));
    for (std::uint64_t tick = 1; tick <= length; ++tick) {
        SCOPED_TRACE(tick);
        game.send(tick, dice.below(5));
        if (dice.chance(0.3F)) {
            ASSERT_TRUE(succeeds(history.resimulate(dice.below(history.size() + 1), *game.workers)));
        }
        ASSERT_TRUE(succeeds(history.tick(*game.workers)));
        if (dice.chance(0.7F)) {
            ASSERT_TRUE(succeeds(history.check(dice.below(12), *game.workers)));
        }
        ASSERT_EQ(game.fingerprint(), expected[tick]);
        if (dice.chance(0.3F)) game.listen();
    }
    game.listen();
    EXPECT_EQ(history.size(), 9U);
    EXPECT_GT(twin.heard.size(), 20U);
    EXPECT_EQ(game.heard, twin.heard);
    EXPECT_EQ(game.schedule.task_count(), twin.schedule.task_count());
    EXPECT_EQ(game.schedule.command_report().dropped, twin.schedule.command_report().dropped);
    EXPECT_EQ(game.events_sent(), twin.events_sent());
}

TEST_P(RolledBack, NothingIsLeftOfAFutureThatWasRewoundOrCorrected) {
    Game twin({GetParam(), 1, false});
    const std::vector<std::uint64_t> expected = run_straight(twin);
    Game game(options(false));
    TickHistory history(game.schedule, 12);
    ASSERT_TRUE(succeeds(game.schedule.start(*game.workers)));
    while (game.schedule.ticks() + 12 < length) {
        const std::uint64_t first = game.schedule.ticks() + 1;
        const std::uint32_t count = 1 + dice.below(12);
        SCOPED_TRACE(first);
        game.presses.send({dice.bits()});
        for (std::uint64_t tick = first; tick < first + count; ++tick) {
            game.send(tick, dice.below(5));
            ASSERT_TRUE(succeeds(history.tick(*game.workers)));
        }
        if (dice.chance(0.5F)) {
            const std::uint32_t part = dice.below(count);
            ASSERT_TRUE(succeeds(history.rewind(part)) && succeeds(history.rewind(count - part)));
        } else {
            OutsideEvents& outside = *history.outside_events(first);
            outside.remove<Press>();
            if (first % 3 != 0) outside.add(Press{first});
            ASSERT_TRUE(succeeds(history.resimulate(count, *game.workers)));
        }
        ASSERT_EQ(game.fingerprint(), expected[game.schedule.ticks()]);
    }
}

TEST_P(RolledBack, CheckpointsCanBeRestoredInAnyOrder) {
    Game twin({GetParam(), 1, false});
    const std::vector<std::uint64_t> expected = run_straight(twin);
    Game game(options(false));
    ASSERT_TRUE(succeeds(game.schedule.start(*game.workers)));
    std::vector<SimulationCheckpoint> checkpoints;
    while (checkpoints.size() < 4) ASSERT_TRUE(succeeds(checkpoints.emplace_back(game.schedule).take()));
    for (int round = 0; round < 40; ++round) {
        for (std::uint32_t count = dice.below(25); count > 0 && game.schedule.ticks() < length; --count) {
            game.send(game.schedule.ticks() + 1, 0);
            ASSERT_TRUE(succeeds(game.schedule.tick(*game.workers)));
            ASSERT_EQ(game.fingerprint(), expected[game.schedule.ticks()]) << "tick " << game.schedule.ticks();
        }
        ASSERT_TRUE(succeeds(checkpoints[dice.below(4)].take()));
        for (std::uint32_t count = dice.below(30); count > 0; --count) change_something(game.world, dice);
        ASSERT_TRUE(succeeds(checkpoints[dice.below(4)].restore()));
        ASSERT_EQ(game.fingerprint(), expected[game.schedule.ticks()]) << "tick " << game.schedule.ticks();
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RolledBack, ::testing::Range(0U, 6U));

} // namespace
} // namespace orrery
