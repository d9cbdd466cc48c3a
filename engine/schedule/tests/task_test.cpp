// NOLINTBEGIN(performance-unnecessary-value-param): a task's parameters are copies.

#include "fixture.h"

#include <orrery/testing/allocations.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>
#include <orrery/world/detail/structure.h>

#include <latch>
#include <thread>

namespace orrery::fixtures {
namespace {

using testing::succeeds;

struct Hit {
    Entity target;
    int amount = 0;
};

struct Bell {};

struct Text {
    std::string value;
};

/// Counts its deaths.
struct Local {
    explicit Local(int* counter) : deaths(counter) {}
    ~Local() { ++*deaths; }
    Local(const Local&) = delete;
    Local& operator=(const Local&) = delete;

    int* deaths;
};

Task<int> after(AsyncWorld world, std::uint64_t ticks, int value, int* deaths = nullptr) {
    std::optional<Local> local;
    if (deaths) local.emplace(deaths);
    co_await world.ticks(ticks);
    if (value < 0) co_return Error{"negative"};
    co_return value;
}

class TaskTest : public ScheduleTest {
public:
    TaskTest() {
        assets.set_loader<Text>([](LoadContext& context) -> Result<Text> {
            const Result<std::string> text = context.read();
            return text ? Text{*text} : Result<Text>(text.error());
        });
        schedule.on_tick_start([this](World&, std::uint64_t tick) { assets.advance(tick); });
        // Else tasks would begin in start-up, as tick 0.
        EXPECT_TRUE(succeeds(schedule.start(*workers)));
    }

    template <class Function>
    void start(Function function) {
        detail::launch(async, std::move(function)).detach();
    }

    void log(const std::string& text) { world.resource<Log>().text += text + '@' + std::to_string(async.tick()) + ' '; }

    /// Ticks until the task ends, and returns that tick.
    template <class T>
    std::uint64_t finish(const Task<T>& task) {
        for (int limit = 0; !task.done() && limit < 1000; ++limit) run();
        return schedule.ticks();
    }

    testing::TemporaryFolder folder;
    Assets& assets = world.emplace_resource<Assets>(folder.path());
    AsyncWorld async = schedule.async_world();
    int deaths = 0;
};

TEST_F(TaskTest, WaitsForTicksAndOtherTasks) {
    start([this](AsyncWorld own) -> Task<> {
        log("start");
        co_await own.ticks(0);
        co_await own.ticks(2);
        log("slept");
        log(std::to_string(*co_await after(own, 300, 7)));
    });
    EXPECT_EQ(run(400), "start@1 slept@3 7@303 ");
    EXPECT_EQ(schedule.task_count(), 0U);
}

TEST_F(TaskTest, ChangesTheWorldThroughCommandsAndLearnsWhatItSpawned) {
    schedule.add_system("count", [](Query<const Health> all, Reader<Hit> hits, Log& text) {
        text.text += std::to_string(all.count()) + std::to_string(hits.size()) + ' ';
    });
    start([this](AsyncWorld own) -> Task<> {
        const NewEntity made = own.spawn(Health{4});
        own.send(Hit{});
        EXPECT_EQ(own.read().entity_count(), 0U);
        const Outcome<Entity> entity = co_await own.spawned(made);
        log(std::to_string(own.get<Health>(*entity)->points));
        const Outcome<Entity> orphan = co_await own.spawned(own.spawn_child(Entity(99, 0)));
        log(orphan.error().message);
    });
    EXPECT_EQ(run(), "11 4@1 the entity was not spawned@1 ");
}

TEST_F(TaskTest, AWaiterWakesAsCancelledWhenTheOwnerOfItsTaskEnds) {
    folder.write("slow.txt", "text");
    assets.set_arrival(Arrival::after(5));
    const Entity owner = world.spawn();
    const auto inner = [this](AsyncWorld own) -> Task<> {
        const Local local(&deaths);
        co_await own.load<Text>("slow.txt");
        log("resumed");
    };
    start([&](AsyncWorld own) -> Task<> {
        const Outcome<> outcome = co_await inner(own).owned_by(owner);
        log(outcome.cancelled() ? "cancelled" : "wrong");
    });
    schedule.add_system("kill", [&](Commands commands, const Time& time) {
        if (time.tick == 2) commands.destroy(owner);
    });
    EXPECT_EQ(run(10), "cancelled@2 ");
    EXPECT_TRUE(deaths == 1 && schedule.task_count() == 0 && assets.size() == 0);
}

TEST_F(TaskTest, EndsWithItsLastReferenceUnlessDetached) {
    Task<int> kept = after(async, 5, 1, &deaths);
    const Task<int> detached = after(async, 5, 2, &deaths);
    after(async, 5, 3, &deaths).detach();
    detached.detach();
    run();
    kept = {};
    EXPECT_EQ(deaths, 1);
    detached.cancel();
    EXPECT_TRUE(deaths == 2 && detached.outcome().cancelled());
    run(5);
    EXPECT_EQ(deaths, 3);
    EXPECT_TRUE(after(async, 1, 1).owned_by(Entity(50, 0)).done());
}

TEST_F(TaskTest, ATaskThatCancelsItselfStopsAtItsNextWait) {
    Task<> self;
    const auto body = [&](AsyncWorld own) -> Task<> {
        const Local local(&deaths);
        const Task<> nothing = own.ticks(0);
        co_await nothing;
        self.cancel();
        log("on");
        co_await nothing;
        log("wrong");
    };
    self = body(async);
    EXPECT_EQ(run(3), "on@1 ");
    EXPECT_TRUE(deaths == 1 && self.outcome().cancelled());
}

TEST_F(TaskTest, SeveralWaitersEachGetTheValueAlsoAfterTheEnd) {
    const Task<int> shared = after(async, 1, 6);
    for (const std::uint64_t delay : {0U, 0U, 4U}) {
        start([&, delay](AsyncWorld own) -> Task<> {
            co_await own.ticks(delay);
            log(std::to_string(*co_await shared));
        });
    }
    EXPECT_EQ(run(5), "6@2 6@2 6@5 ");
}

TEST_F(TaskTest, AFailureReachesItsWaiterOrElseTheTick) {
    const auto throws = [](AsyncWorld) -> Task<> {
        throw std::runtime_error("thrown");
        co_return;
    };
    start([&](AsyncWorld own) -> Task<> {
        log((co_await after(own, 0, -1)).error().message);
        log((co_await throws(own)).error().message);
        co_await own.ticks(1);
        co_await own.fail("unheard");
        log("wrong");
    });
    EXPECT_EQ(run(), "negative@1 thrown@1 ");
    EXPECT_EQ(failure(), "a task failed on tick 2: unheard");
    EXPECT_EQ(run(), "");
}

TEST_F(TaskTest, AllOfGivesEveryValueOrTheFirstFailure) {
    const auto both = async.all_of(after(async, 3, 1), async.ticks(1), after(async, 1, 2));
    EXPECT_EQ(finish(both), 4U);
    EXPECT_EQ(*both.outcome(), std::tuple(1, std::monostate(), 2));

    const auto failing = async.all_of(std::vector{after(async, 100, 1, &deaths), after(async, 1, -1)});
    EXPECT_EQ(finish(failing), 6U);
    EXPECT_TRUE(failing.outcome().error().message == "negative" && deaths == 1);

    const auto listed = async.all_of(std::vector{after(async, 2, 8), after(async, 1, 9)});
    finish(listed);
    EXPECT_THAT(*listed.outcome(), ElementsAre(8, 9));
}

TEST_F(TaskTest, AnyOfGivesTheFirstAndCancelsTheRest) {
    const auto race = async.any_of(after(async, 9, 1, &deaths), after(async, 2, 2), async.next<Hit>());
    EXPECT_EQ(finish(race), 3U);
    EXPECT_TRUE(std::get<1>(*race.outcome()) == 2 && deaths == 1 && schedule.task_count() == 0);
}

TEST_F(TaskTest, ATimeoutCancelsWhatIsLateButNotWhatEndsAtTheLastMoment) {
    start([this](AsyncWorld own) -> Task<> {
        const Outcome<int> late = co_await own.timeout(2, after(own, 3, 1, &deaths));
        log(late.timed_out() && late.cancelled() && deaths == 1 ? late.error().message : "wrong");
        log(std::to_string(*co_await own.timeout(2, after(own, 2, 5))));
        log((co_await own.timeout(0, own.next<Hit>())).error().message);
        log((co_await own.timeout(~std::uint64_t{0}, own.ticks(1))) ? "ready" : "wrong");
    });
    EXPECT_EQ(run(8), "timed out@3 5@5 timed out@5 ready@6 ");
}

TEST_F(TaskTest, AWaitForEventsMissesNone) {
    const Entity mine = world.spawn();
    schedule.add_system("send", [&](Writer<Hit> hits, const Time& time) {
        if (time.tick == 2)
            hits.send({{}, 1}), hits.send({mine, 2}), hits.send({Entity(4096, 0), 3}), hits.send({mine, 4});
    });
    start([this](AsyncWorld own) -> Task<> {
        while (true) log("any" + std::to_string((co_await own.next<Hit>())->amount));
    });
    start([&](AsyncWorld own) -> Task<> {
        const Task<Hit> large = own.next<Hit>([](const Hit& hit) { return hit.amount > 2; });
        for (int count = 0; count < 2; ++count) log("mine" + std::to_string((co_await own.next<Hit>(mine))->amount));
        co_await own.ticks(2);
        log("large" + std::to_string((co_await large)->amount));
    });
    EXPECT_EQ(run(5), "any1@2 any2@2 mine2@2 any3@2 any4@2 mine4@2 large3@4 ");
}

TEST_F(TaskTest, AWaitHearsNoEventFromBeforeItWhoeverElseWaitsOrHasWaited) {
    const auto listen = [this](AsyncWorld own) -> Task<> { log(std::to_string((co_await own.next<Hit>())->amount)); };
    schedule.add_system("send", [&](Writer<Hit> hits, Tasks tasks, const Time& time) {
        hits.send({{}, static_cast<int>(time.tick)});
        if (time.tick % 3 == 1) tasks.start(listen);
    });
    EXPECT_EQ(run(6), "2@2 5@5 ");
    const Task<Hit> other = async.next<Hit>([](const Hit&) { return false; });
    EXPECT_EQ(run(3), "8@8 ");

    schedule.events().send(Hit{{}, -1});
    const Task<Hit> between_ticks = async.next<Hit>();
    schedule.events().send(Hit{{}, -2});
    finish(between_ticks);
    EXPECT_EQ(between_ticks.outcome()->amount, -2);
}

TEST_F(TaskTest, ALoopOverSeveralWaitsMissesNoEventWhateverWakesIt) {
    Task<> interruption = async.ticks(100);
    start([&](AsyncWorld own) -> Task<> {
        while (true) {
            const auto first = co_await own.any_of(own.next<Hit>(), own.next<Bell>(), interruption);
            log(!first ? "cancelled" : first->index() == 0 ? "hit" : "bell");
            if (!first) interruption = own.ticks(100);
        }
    });
    run();
    for (int count = 0; count < 2; ++count) schedule.events().send(Hit{}), schedule.events().send(Bell{});
    interruption.cancel();
    EXPECT_EQ(run(), "cancelled@2 bell@2 bell@2 hit@2 hit@2 ");
}

TEST_F(TaskTest, ATimeoutThatIsDueWhenItBeginsStillComesLast) {
    const Task<Hit> hit = async.timeout(1, async.next<Hit>());
    const Task<int> nested = async.timeout(1, after(async, 0, 4));
    schedule.events().send(Hit{{}, 3});
    run();
    EXPECT_TRUE(hit.outcome() && hit.outcome()->amount == 3);
    EXPECT_TRUE(nested.outcome() && *nested.outcome() == 4);
}

// If each end made it look at all the others, this would take ten billion steps.
TEST_F(TaskTest, AllOfFollowsVeryManyTasksThatEndOneByOne) {
    constexpr std::uint32_t count = 100'000;
    std::vector<Task<Hit>> waits;
    waits.reserve(count);
    for (std::uint32_t index = 0; index < count; ++index) waits.push_back(async.next<Hit>(Entity(index, 0)));
    const auto all = async.all_of(std::move(waits));
    for (std::uint32_t index = 0; index < count; ++index) schedule.events().send(Hit{Entity(index, 0)});
    run();
    EXPECT_EQ(all.outcome()->size(), count);

    const Task<int> failed = after(async, 0, -1);
    run();
    const auto doomed = async.all_of(async.ticks(100), failed);
    run();
    EXPECT_EQ(doomed.outcome().error().message, "negative");
}

TEST_F(TaskTest, AWaitForASpawnFailsIfItsCommandIsDiscarded) {
    start([this](AsyncWorld own) -> Task<> {
        own.run([](World&) { throw std::runtime_error("thrown"); });
        log((co_await own.spawned(own.spawn())).error().message);
    });
    EXPECT_THAT(failure(), HasSubstr("thrown"));
    EXPECT_EQ(run(), "the entity was not spawned@1 ");
}

TEST_F(TaskTest, WhatTheTasksOfAnEarlierEpochCommandedDoesNotReachARestoredWorld) {
    struct Farewell {
        ~Farewell() { world.spawn(); }
        AsyncWorld world;
    };
    start([](AsyncWorld own) -> Task<> {
        const Farewell farewell{own};
        co_await own.ticks(100);
    });
    run();
    async.spawn();
    detail::restore_entities(world, {}, detail::capture_continuation(world), {}, [] {});
    schedule.resume(1, schedule.step());
    async.spawn();
    run();
    EXPECT_EQ(world.entity_count(), 1U);
}

TEST_F(TaskTest, AParallelSystemStartsOwnedTasksInOrder) {
    const std::vector<Entity> entities = spawn(200);
    std::vector<Entity> order;
    const auto guard = [&](AsyncWorld own, Entity owner, int* counter) -> Task<> {
        const Local local(counter);
        order.push_back(owner);
        co_await own.ticks(1000);
    };
    const auto start_all = [&](Query<With<Health>> all, Tasks tasks) {
        all.each([&](Entity entity) { tasks.start(entity, guard, &deaths); });
    };
    schedule.add_system("start", start_all).every(100, 1).parallel(64);
    run();
    EXPECT_EQ(order, entities);
    world.destroy(entities);
    run();
    EXPECT_TRUE(deaths == 200 && schedule.task_count() == 0);
}

TEST_F(TaskTest, ALoadWakesItsWaitersWithTheAssetOrTheReason) {
    folder.write("a.txt", "alpha");
    start([this](AsyncWorld own) -> Task<> {
        const Task<AssetHold<Text>> missing = own.load<Text>("gone.txt");
        const auto text = co_await own.load<Text>("a.txt");
        log(assets.get(text->handle())->value);
        const auto failed = co_await missing;
        EXPECT_EQ(failed.status(), TaskStatus::Failed);
        EXPECT_THAT(failed.error().message, AllOf(HasSubstr("gone.txt"), HasSubstr("No such file")));
        log((co_await own.load<Text>("a.txt")) ? "again" : "wrong");
    });
    EXPECT_EQ(run(3), "alpha@2 again@2 ");
}

TEST_F(TaskTest, LoadsThatFinishAroundTheStartOfTheWaitAllWake) {
    assets.set_arrival(Arrival::when_finished());
    int woken = 0;
    for (int round = 0; round < 300; ++round) {
        const std::string name = std::to_string(round);
        folder.write(name, name);
        const AssetHold<Text> early = assets.request<Text>(name);
        run(round % 3);
        if (round % 5 == 0) assets.wait_for_io();
        const Task<AssetHold<Text>> wait = async.load<Text>(name);
        while (!wait.done()) run();
        woken += assets.get(wait.outcome()->handle())->value == name;
    }
    EXPECT_EQ(woken, 300);
}

TEST_F(TaskTest, ASystemIsParkedUntilItsAssetsAreReadyAndFailsWithThem) {
    folder.write("a.txt", "alpha");
    assets.set_arrival(Arrival::after(3));
    schedule
        .add_system("parked",
                    [](const Assets& store, Reader<Hit> hits, Log& text) {
                        text.text += store.get(store.find<Text>("a.txt"))->value + std::to_string(hits.size());
                    })
        .needs<Text>("a.txt");
    schedule.events().send(Hit{});
    EXPECT_EQ(run(2), "");
    EXPECT_EQ(run(), "alpha1");
    schedule.add_system("doomed", [] {}).needs(assets.request<Text>("gone.txt"));
    run(2);
    EXPECT_THAT(failure(), AllOf(HasSubstr("\"doomed\""), HasSubstr("gone.txt")));
}

TEST_F(TaskTest, SteadyTasksAllocateNothing) {
    schedule.add_system("send", [](Writer<Hit> hits) { hits.send({}); }).every(3);
    int rounds = 0;
    for (int count = 0; count < 50; ++count) {
        start([&](AsyncWorld own) -> Task<> {
            for (;; ++rounds) co_await own.all_of(own.timeout(2, own.next<Hit>()), after(own, 1, 1));
        });
    }
    const auto ticks = [&] {
        for (int tick = 0; tick < 300; ++tick) std::ignore = schedule.tick(*workers);
    };
    ticks();
    rounds = 0;
    EXPECT_EQ(testing::count_allocations(ticks), 0U);
    EXPECT_GT(rounds, 5000);
}

TEST(TaskShutdown, InTheMiddleOfALoadEndsEveryTaskAndTheLoader) {
    const testing::TemporaryFolder folder;
    folder.write("a.txt", "alpha");
    int deaths = 0;
    std::latch loading(1);
    Task<> outliving;
    {
        World world;
        Assets& assets = world.emplace_resource<Assets>(folder.path());
        assets.set_arrival(Arrival::when_finished());
        assets.set_loader<Text>([&](LoadContext& context) -> Result<Text> {
            loading.count_down();
            while (!context.cancelled()) std::this_thread::yield();
            return Text{};
        });
        Schedule schedule(world);
        const auto body = [&](AsyncWorld own) -> Task<> {
            const Local local(&deaths);
            co_await own.load<Text>("a.txt");
        };
        outliving = body(schedule.async_world());
        ASSERT_TRUE(succeeds(schedule.tick(**WorkerPool::create(1))));
        loading.wait();
    }
    EXPECT_TRUE(deaths == 1 && outliving.outcome().cancelled());
}

} // namespace
} // namespace orrery::fixtures

// NOLINTEND(performance-unnecessary-value-param)
