#include <orrery/platform/worker_pool.h>
#include <orrery/rollback/checkpoint.h>
#include <orrery/rollback/history.h>
#include <orrery/scene/detail/publisher.h>
#include <orrery/scene/model.h>
#include <orrery/scene/simulation.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::succeeds;

struct Text {
    std::string value;
};
struct Health {
    std::uint64_t points = 0;
    Handle<Text> text;
};
struct Score {
    std::uint64_t value = 0;
};
struct Ping {
    std::uint64_t number = 0;
};
struct Owner {
    std::unique_ptr<int> value;
};

class Rollback : public ::testing::Test {
public:
    Rollback() {
        world.schemas().add<Health>("Health").field(1, "points", &Health::points).field(2, "text", &Health::text);
        world.schemas().add<Score>("Score").field(1, "value", &Score::value);
        schedule.add_plugin(scene_plugin());
        assets().set_root(files.path());
        assets().set_loader<Text>([](LoadContext& context) -> Result<Text> { return Text{*context.read()}; });
        files.write("a.txt", "a");
    }

    Assets& assets() { return world.resource<Assets>(); }

    void run(int ticks, std::uint32_t check = 0) {
        for (int count = 0; count < ticks; ++count) {
            ASSERT_TRUE(succeeds(history.tick(workers)));
            if (check > 0) {
                ASSERT_TRUE(succeeds(history.check(check, workers)));
            }
        }
    }

    /// Keeps `state` as a plugin would.
    void add_state(const std::string& name, std::string& state) {
        schedule.add_plugin_state({name, [&state](World&, std::string& bytes) { bytes += state; },
                                   [&state](World&, std::string_view bytes) -> Result<> {
                                       state = bytes;
                                       return state == "bad" ? Result<>(Error{"it is bad"}) : Result<>{};
                                   }});
    }

    testing::TemporaryFolder files;
    World world;
    Score& score = world.set_resource(Score{});
    Schedule schedule{world};
    std::unique_ptr<WorkerPool> pool = *WorkerPool::create(2);
    WorkerPool& workers = *pool;
    TickHistory history{schedule, 8};
    SimulationCheckpoint checkpoint{schedule};
};

void churn(World& world, Events& events, Random random, Reader<Ping> pings) {
    RandomStream dice = random.for_system();
    if (world.entity_count() >= 40) world.destroy(world.entities()[dice.below(40)]);
    world.spawn(Health{dice.bits()}, Transform::at(dice.unit(), 0, 0),
                Name{"too long a name to lie in the string itself"});
    for (const Ping& ping : pings) world.resource<Score>().value += ping.number;
    events.send(Ping{dice.below(100)});
}

TEST_F(Rollback, ACheckpointAtTick100LeadsToTheSameIdsOrderAndHashOnEveryTick) {
    schedule.add_system("churn", churn);
    run(100);
    schedule.events().send(Ping{7});
    ASSERT_TRUE(succeeds(checkpoint.take()));
    const auto go_on = [&] {
        std::vector<std::uint64_t> seen;
        while (schedule.ticks() < 130 && succeeds(schedule.tick(workers))) {
            world.query<const Health>().each([&](Entity entity, const Health&) { seen.push_back(entity.bits()); });
            seen.push_back(state_hash(world));
        }
        return seen;
    };
    const std::vector<std::uint64_t> first = go_on();
    schedule.set_seed(5);
    schedule.events().send(Ping{9});
    ASSERT_TRUE(succeeds(checkpoint.restore()));
    EXPECT_TRUE(schedule.ticks() == 100 && checkpoint.tick() == 100U && world.epoch() == 1);
    EXPECT_EQ(&world.resource<Score>(), &score);
    EXPECT_EQ(go_on(), first);
    EXPECT_EQ(first.size(), 30U * 41);
}

TEST_F(Rollback, SteadyTicksAndRollbacksAllocateNothing) {
    std::string state(100, 's');
    add_state("plugin", state);
    const Entity root = world.spawn(Transform{}, Name{std::string(50, 'n')});
    world.identify(root);
    schedule.add_system(
        "steady", [root](Query<const Health, Changed<Health>> fresh, Removed<Health>, Reader<Ping>, Commands commands) {
            fresh.each([&](Entity entity, const auto&) { commands.destroy(entity); });
            commands.spawn_child(root, Health{});
        });
    const auto forever = [](AsyncWorld async) -> Task<> {
        for (;; co_await async.ticks(1)) async.send(Ping{});
    };
    forever(schedule.async_world()).detach();
    Sender<Ping> sender = schedule.events().sender<Ping>();
    bool sound = true;
    const auto work = [&] {
        for (int count = 0; count < 1100; ++count) {
            sender.send({});
            sound &= history.tick(workers) && history.check(3, workers) && checkpoint.take();
        }
    };
    work();
    EXPECT_EQ(testing::count_allocations(work), 0U);
    EXPECT_TRUE(sound);
}

TEST_F(Rollback, ACheckpointSaysWhyItCannotBeTakenOrRestored) {
    EXPECT_THAT(checkpoint.restore().error().message, HasSubstr("holds nothing"));
    EXPECT_THAT(checkpoint.take().error().message, HasSubstr("before start-up"));
    std::string state = "bad";
    add_state("moody", state);
    run(1);
    ASSERT_TRUE(succeeds(checkpoint.take()));
    EXPECT_THAT(checkpoint.restore().error().message, AllOf(HasSubstr("moody"), HasSubstr("it is bad")));

    const Entity entity = world.spawn(Owner{});
    EXPECT_THAT(checkpoint.take().error().message, AllOf(HasSubstr("component"), HasSubstr("Owner cannot be copied")));
    EXPECT_FALSE(checkpoint.tick() || history.tick(workers));
    world.destroy(entity);
    world.set_resource(Owner{});
    EXPECT_TRUE(succeeds(checkpoint.take()));
    world.schemas().add<Owner>("Owner");
    EXPECT_THAT(checkpoint.take().error().message, AllOf(HasSubstr("resource"), HasSubstr("Owner cannot be copied")));
}

TEST_F(Rollback, ARestoreLeavesResourcesWithoutASchemaAndEndsComponentsOnce) {
    struct Shared {
        const std::shared_ptr<int> value; // So it cannot be assigned.
    };
    const auto counted = std::make_shared<int>();
    std::string state = "then";
    add_state("plugin", state);
    run(1);
    world.spawn(Shared{counted});
    ASSERT_TRUE(succeeds(checkpoint.take()));
    world.spawn(Shared{counted}, Owner{std::make_unique<int>()});
    world.set_resource(Text{"stays"});
    world.remove_resource<Score>();
    state = "now";
    ASSERT_TRUE(succeeds(checkpoint.restore()));
    EXPECT_EQ(counted.use_count(), 3);
    EXPECT_TRUE(world.resource<Text>().value == "stays" && world.find_resource<Score>() && state == "then");
}

TEST_F(Rollback, ACheckpointHoldsTheAssetsThatItsWorldNames) {
    assets().set_unload_period(1);
    const Handle<Text> text = [&] {
        const AssetHold<Text> hold = assets().request<Text>("a.txt");
        world.spawn(Health{1, hold.handle()});
        return hold.handle();
    }();
    ASSERT_TRUE(succeeds(schedule.tick(workers)) && succeeds(checkpoint.take()));
    world.destroy(world.entities().front());
    ASSERT_TRUE(succeeds(schedule.tick(workers)) && succeeds(schedule.tick(workers)));
    EXPECT_TRUE(assets().get(text));
    ASSERT_TRUE(succeeds(checkpoint.take()) && succeeds(schedule.tick(workers)));
    EXPECT_FALSE(assets().get(text));
}

TEST_F(Rollback, AnAssetArrivesAtTheSameTickWhenThatIsRunAgain) {
    assets().set_arrival(Arrival::after(2));
    const auto load = [](AsyncWorld async) -> Task<> {
        co_await async.ticks(2);
        const Outcome<AssetHold<Text>> text = co_await async.load<Text>("a.txt");
        async.spawn(Health{async.tick(), text->handle()});
    };
    load(schedule.async_world()).detach();
    schedule.add_system("look", [](const Assets& store, Reader<AssetChanged> changes, Score& sum) {
        sum.value += (store.find<Text>("a.txt") ? 1 : 0) + 100 * changes.size();
    });
    run(10, 5);
    ASSERT_EQ(world.entity_count(), 1U);
    EXPECT_EQ(world.get<Health>(world.entities().front())->points, 4U);
    EXPECT_EQ(score.value, 107U);
}

TEST_F(Rollback, StateThatASystemCapturesIsCaughtAtItsTickWithItsType) {
    world.spawn(Health{});
    schedule.add_system("cheat", [calls = std::make_shared<int>()](Query<Health> all, const Time& time, Score& sum) {
        ++sum.value;
        if (time.tick >= 12) all.each([&](Health& health) { health.points = ++*calls; });
    });
    run(11, 5);
    ASSERT_TRUE(succeeds(history.tick(workers)));
    EXPECT_THAT(history.check(5, workers).error().message,
                AllOf(HasSubstr("tick 12 "), HasSubstr("component Health"), ::testing::Not(HasSubstr("Score"))));
}

TEST_F(Rollback, SnapshotsSnapAfterARewindAndHoldEachRenderEventOnce) {
    SnapshotExchange exchange(3);
    detail::SnapshotPublisher publisher(world, exchange);
    publisher.include(schedule.events());
    schedule.events().configure<Ping>({.priority = ChannelPriority::Render, .limit = 64});
    schedule.add_system("move", [&](World& target, const Time& time, Writer<Ping> pings, Alerts& alerts) {
        target.query<Transform>().each([](Transform& place) { place.position.x += 1; });
        if (time.tick == 5) target.spawn(Transform{}, Bounds{});
        pings.send({time.tick});
        alerts.raise("moved");
    });
    schedule
        .add_system("publish",
                    [&](World&, const Time& time) {
                        if (!schedule.resimulating()) publisher.publish(time.tick);
                    })
        .in(Phase::Publish);
    const Entity mover = world.spawn(Transform{});
    run(6, 3);
    const Entity late = world.entities().back();
    std::vector<std::uint64_t> pings;
    SnapshotEvents<Ping>().read(*exchange.lease(), [&](const Ping& ping) { pings.push_back(ping.number); });
    EXPECT_THAT(pings, ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_EQ(schedule.alerts().report().raised, 6U);
    EXPECT_EQ(exchange.published(), 6U);

    ASSERT_TRUE(succeeds(history.rewind(4)));
    for (int slot = 0; slot < 3; ++slot) {
        publisher.publish(schedule.ticks());
        const SnapshotLease snapshot = exchange.lease();
        const SnapshotPose pose = snapshot->poses().get(mover).value();
        EXPECT_TRUE(pose.previous.position().x == 2 && pose.current.position().x == 2);
        EXPECT_FALSE(snapshot->poses().get(late) || snapshot->table<WorldBounds>().get(late));
    }
    schedule.remove_system("publish");
}

TEST_F(Rollback, ARewindCancelsTheTasksThatHaveRunSinceAndTakesBackTheirResults) {
    const auto spawn_at = [](AsyncWorld async, std::uint64_t tick) -> Task<Entity> {
        co_await async.ticks(tick);
        const Outcome<Entity> entity = co_await async.spawned(async.spawn(Health{tick}));
        co_await async.ticks(1);
        co_return *entity;
    };
    const AsyncWorld async = schedule.async_world();
    const Task<Entity> before = spawn_at(async, 1), ended = spawn_at(async, 4), running = spawn_at(async, 6),
                       asleep = spawn_at(async, 8);
    run(6);
    ASSERT_TRUE(ended.outcome() && !running.done());
    ASSERT_TRUE(succeeds(history.rewind(3)));
    EXPECT_TRUE(before.outcome() && ended.outcome().cancelled() && running.outcome().cancelled());
    run(6);
    EXPECT_EQ(world.get<Health>(*asleep.outcome())->points, 8U);
    EXPECT_EQ(world.entity_count(), 2U);
}

TEST_F(Rollback, ATaskCommandThatCannotBeCopiedIsAppliedButNotRunAgain) {
    run(2);
    schedule.async_world().run(
        [value = std::make_unique<int>(4)](World& target) { target.resource<Score>().value = *value; });
    run(2);
    EXPECT_THAT(history.resimulate(2, workers).error().message, HasSubstr("tick 3 cannot be run again"));
    EXPECT_TRUE(score.value == 4 && succeeds(history.resimulate(1, workers)) && succeeds(history.rewind(2)));
    EXPECT_EQ(score.value, 0U);
}

TEST_F(Rollback, TheHistoryStartsAfreshWhenItsTicksNoLongerLeadToThePresent) {
    schedule.add_system("fragile", [](Reader<Ping> pings) { return pings.empty() ? Result<>{} : Error{"pinged"}; });
    run(20);
    EXPECT_TRUE(history.size() == 8 && history.outside_events(13) && !history.outside_events(12) &&
                !history.outside_events(21));
    EXPECT_THAT(history.rewind(9).error().message, HasSubstr("the history holds 8"));
    const auto expect_afresh = [&] {
        EXPECT_EQ(history.size(), 0U);
        run(3, 8);
        EXPECT_EQ(history.size(), 3U);
    };
    std::string bytes;
    ASSERT_TRUE(succeeds(encode_simulation(schedule, "a.scene.bin", bytes)));
    ASSERT_TRUE(succeeds(decode_simulation(schedule, "a.scene.bin", bytes)));
    expect_afresh();
    ASSERT_TRUE(succeeds(schedule.tick(workers)));
    expect_afresh();
    schedule.add_system("new", [] {});
    expect_afresh();

    history.outside_events(schedule.ticks() - 1)->add(Ping{});
    EXPECT_THAT(history.resimulate(3, workers).error().message, HasSubstr("pinged"));
    EXPECT_FALSE(schedule.resimulating());
    schedule.remove_system("fragile");
    expect_afresh();
}

TEST_F(Rollback, WhatEnteredInAPauseIsLoggedAndCanBeFedToAnotherBus) {
    Sender<Ping> sender = schedule.events().frame_sender<Ping>();
    schedule.add_system("sum", [](Reader<Ping> pings, Score& sum) {
        sum.value = pings.missed() << 32;
        for (const Ping& ping : pings) sum.value += ping.number;
    });
    run(1);
    detail::Bus& bus = schedule.events().bus();
    for (std::uint64_t frame = 0; frame < 20'000; ++frame) sender.send({frame}), bus.receive();
    run(1, 1);
    const std::uint64_t live = score.value;
    const OutsideEvents log = bus.entered();
    EXPECT_EQ(live >> 32, 20'000U - 4096);
    EXPECT_LE(log.of<Ping>().size(), 2U * 4096);

    bus.set_discarding(true);
    bus.feed(log);
    sender.send({1});
    ASSERT_TRUE(succeeds(history.resimulate(2, workers)));
    run(1);
    EXPECT_EQ(score.value, live);
    bus.set_discarding(false);
    run(1);
    EXPECT_EQ(score.value, 0U);
}

TEST_F(Rollback, SavesHoldThePluginsStatesInBothForms) {
    std::string state;
    add_state("plugin", state);
    for (const char* name : {"a.scene.json", "a.scene.bin"}) {
        for (std::string saved; saved.size() < 5; saved += static_cast<char>(saved.size() * 85)) {
            state = saved;
            ASSERT_TRUE(succeeds(save_simulation(schedule, files.path() / name)));
            state = "changed";
            EXPECT_THAT(*load_simulation(schedule, files.path() / name), IsEmpty());
            EXPECT_EQ(state, saved);
        }
    }
    state = "bad";
    const std::uint64_t hash = state_hash(world);
    std::string text;
    ASSERT_TRUE(succeeds(encode_simulation(schedule, "a.scene.json", text)));
    EXPECT_THAT(*decode_simulation(schedule, "a.scene.json", text), ElementsAre(HasSubstr("it is bad")));
    EXPECT_EQ(state_hash(world), hash);
    text.replace(text.find("YmFk"), 4, "Y!Fk");
    EXPECT_THAT(*decode_simulation(schedule, "a.scene.json", text), ElementsAre(HasSubstr("not base64")));
    text.replace(text.find("\"plugin\""), 8, "\"absent\"");
    state = "changed";
    EXPECT_THAT(*decode_simulation(schedule, "a.scene.json", text), ElementsAre(HasSubstr("no such plugin")));
    EXPECT_EQ(state, "");
}

} // namespace
} // namespace orrery
