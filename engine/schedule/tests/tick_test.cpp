#include "fixture.h"

#include <orrery/schedule/fixed_step.h>

#include <cmath>
#include <set>

namespace orrery::fixtures {
namespace {

using Tick = ScheduleTest;

TEST_F(Tick, EveryNthSystemsAlternateWithAMatchingStep) {
    schedule.set_step(0.25);
    const auto report = [](Log& log, const Time& time) {
        log.text += std::to_string(time.tick) +
                    (time.step == 0.5F && time.seconds * 4 == static_cast<double>(time.tick) ? "" : "?");
    };
    schedule.add_system("even", report).every(2);
    schedule.add_system("odd", logs("o")).every(2, 1);
    EXPECT_EQ(run(5), "o2o4o");
}

TEST_F(Tick, ARunConditionSeesWhatEarlierSystemsOfTheTickWrote) {
    world.set_resource(Health{});
    schedule.add_system("count", [](Health& health) { ++health.points; });
    schedule.add_system("third", logs("x")).run_if([](const Health& health) { return health.points == 3; });
    schedule.add_system("never", [](Speed&) {}).run_if([](const Speed* speed) { return speed != nullptr; });
    EXPECT_EQ(run(2), "");
    EXPECT_EQ(run(1), "x");
}

TEST_F(Tick, ASystemThatSkipsTicksMissesNoChange) {
    const std::vector<Entity> entities = spawn(10);
    schedule.add_system("change", [&](Lookup<Health> health, Commands commands, Time time) {
        health.edit(entities[time.tick])->points = 1;
        commands.remove<Speed>(entities[time.tick]);
        commands.spawn(Speed{});
    });
    const auto report = [](Query<Changed<Health>> changed, Query<Added<Speed>> added, Removed<Speed> removed,
                           Log& log) {
        for (const std::size_t count : {changed.count(), added.count(), removed.size()})
            log.text += std::to_string(count) + ' ';
    };
    schedule.add_system("report", report).in(Phase::Cleanup).run_if([](Time time) { return time.tick % 3 == 1; });
    EXPECT_EQ(run(), "10 10 1 ");
    EXPECT_EQ(run(3), "3 3 3 ");
}

TEST_F(Tick, CommandsApplyAtTheEndOfThePhaseOrBeforeASystemThatTakesTheWorld) {
    const auto count = [](Entities entities, Log& log) { log.text += std::to_string(entities.count()); };
    const auto spawn_one = [](Commands commands) { commands.spawn(); };
    schedule.add_system("spawn", spawn_one);
    schedule.add_system("same stage", count).after("spawn");
    schedule.add_system("alone", [](World& all) { all.resource<Log>().text += std::to_string(all.entity_count()); });
    schedule.add_system("spawn again", spawn_one);
    schedule.add_system("next phase", count).in(Phase::Physics);
    EXPECT_EQ(run(), "012");
}

TEST_F(Tick, ASystemCanAskForABarrierAfterItself) {
    schedule.add_system("count", [](Query<Health> all, Log& log) { log.text += std::to_string(all.count()); })
        .after("spawn");
    schedule.add_system("spawn", [](Commands commands) { commands.spawn(Health{}); }).then_barrier();
    EXPECT_EQ(run(2), "12");
}

TEST_F(Tick, ChangesThatLedToNothingAreReportedAgain) {
    world.remove<Speed>(spawn(3).front());
    schedule.add_system("woken", logs("x"))
        .run_if([](Query<Changed<Health>> changed) { return !changed.empty(); })
        .run_if([](Time time) { return time.tick >= 3; });
    EXPECT_EQ(run(2), "");
    EXPECT_EQ(run(2), "x");

    schedule.add_system("react", [](Query<Added<Speed>> added, Removed<Health> removed, Commands commands) {
        for (std::size_t count = added.count() + removed.size(); count > 0; --count) commands.spawn();
    });
    schedule.add_system("fail", []() -> Result<> { return Error{"no"}; }).after("react");
    world.remove<Health>(Entity(0, 0));
    EXPECT_THAT(failure(), HasSubstr("no"));
    schedule.remove_system("fail");
    run(2);
    EXPECT_EQ(world.entity_count(), 3U + 2 + 1);
}

TEST_F(Tick, AFailedStartUpIsFinalAndIsNotRepeated) {
    schedule.add_system("spawn", [](World& all) { all.spawn(); }).in(Phase::Startup);
    schedule.add_system("fail", []() -> Result<> { return Error{"no"}; }).in(Phase::Startup);
    EXPECT_THAT(failure(), HasSubstr("at start-up: no"));
    EXPECT_THAT(failure(), HasSubstr("at start-up: no"));
    EXPECT_EQ(world.entity_count(), 1U);
}

TEST_F(Tick, TwoEntitiesThatDestroyBothInOneLoopEachEndOnce) {
    const auto token = std::make_shared<int>();
    const std::array both{world.spawn(Health{1}, token), world.spawn(Health{2}, token)};
    schedule.add_system("fight", [&](Query<const Health> fighters, Commands commands, Log& log) {
        fighters.each([&](const Health& health) {
            for (const Entity entity : both) commands.destroy(entity);
            log.text += std::to_string(health.points);
        });
    });
    EXPECT_EQ(run(2), "12");
    EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Tick, OneSystemDestroysAndAnotherAddsInEitherOrder) {
    const auto token = std::make_shared<int>();
    const Entity first = world.spawn();
    const Entity second = world.spawn();
    schedule.add_system("earlier", [&](Commands commands) { commands.destroy(first), commands.add(second, token); });
    schedule.add_system("later", [&](Commands commands) { commands.add(first, token), commands.destroy(second); });
    run();
    EXPECT_EQ(world.entity_count(), 0U);
    EXPECT_EQ(token.use_count(), 1);
    EXPECT_EQ(schedule.command_report().dropped, 2U);
}

TEST_F(Tick, WorldMatricesAreCurrentAtInputPhysicsTransformPublishAndTheEnd) {
    const Entity parent = world.spawn(Transform::at(1, 0, 0));
    const Entity child = world.spawn_child(parent);
    const auto move = [=](Lookup<Transform> transforms) { transforms.edit(parent)->position.x += 1; };
    const auto report = [=](Lookup<const WorldTransform> worlds, Log& log) {
        log.text += std::to_string(std::lround(worlds.get(child)->position().x));
    };
    for (const Phase phase : {Phase::Input, Phase::Physics, Phase::Transform, Phase::Publish}) {
        const std::string number = std::to_string(static_cast<int>(phase));
        schedule.add_system("report" + number, report).in(phase);
        schedule.add_system("move" + number, move).in(phase);
    }
    EXPECT_EQ(run(), "1234");
    EXPECT_EQ(world.get<WorldTransform>(child)->position().x, 5);
}

TEST_F(Tick, AnExceptionStopsTheTickCleanlyAndNamesTheSystem) {
    const Entity culprit = spawn(5000)[3000];
    schedule
        .add_system("thrower",
                    [&](Query<const Health> all, Commands commands) {
                        all.each([&](Entity entity, const Health&) {
                            commands.spawn();
                            if (entity == culprit) throw std::out_of_range("too far");
                        });
                    })
        .parallel();
    schedule.add_system("next", logs("x")).after("thrower");
    EXPECT_EQ(failure(), R"(system "thrower" failed on tick 1: too far)");
    EXPECT_THROW(std::rethrow_exception(schedule.exception()), std::out_of_range);
    EXPECT_EQ(world.entity_count(), 5000U);
    EXPECT_EQ(schedule.ticks(), 0U);

    world.destroy(culprit);
    EXPECT_EQ(run(), "x");
    EXPECT_EQ(world.entity_count(), 2 * 4999U);
}

TEST_F(Tick, OtherFailuresNameTheSystemToo) {
    const auto failure_of = [&](auto function) {
        schedule.add_system("it", function);
        std::string message = failure();
        schedule.remove_system("it");
        return message;
    };
    EXPECT_THAT(failure_of([]() -> Result<> { return Error{"no"}; }), HasSubstr(R"("it" failed on tick 1: no)"));
    EXPECT_THAT(failure_of([](const Speed&) {}), HasSubstr("no resource orrery::fixtures::Speed"));
    EXPECT_THAT(failure_of([](World&) { throw 1; }), HasSubstr(R"("it" failed)"));
    EXPECT_THAT(failure_of([](Commands commands) { commands.run([](World&) { throw std::bad_alloc(); }); }),
                HasSubstr(R"("it" failed on tick 1: out of memory)"));
}

TEST_F(Tick, UndeclaredAccessIsCaught) {
    workers = *WorkerPool::create(1); // A death test forks, which threads do not survive.
    const Entity entity = world.spawn(Health{});
    schedule.add_system("reads", [&] { (void)world.get<Health>(entity); });
    EXPECT_DEBUG_DEATH(run(), "undeclared access");
    schedule.remove_system("reads");
    schedule.add_system("edits", [edit = world.edit<Health>(entity)] { edit->points = 1; });
    EXPECT_DEBUG_DEATH(run(), "undeclared access");
    schedule.remove_system("edits");
    schedule.add_system("destroys", [&] { world.destroy(entity); });
    EXPECT_DEATH(run(), "take Commands instead");
}

TEST_F(Tick, RandomNumbersFollowSeedTickSystemAndEntityAlone) {
    const auto draw = [&](std::uint64_t seed, bool crowded) {
        World other;
        Schedule runner(other);
        runner.set_seed(seed);
        auto& drawn = other.set_resource(std::vector<std::uint64_t>());
        const auto record = [](Random random, std::vector<std::uint64_t>& numbers) {
            for (RandomStream stream : {random.for_system(), random.for_entity({0, 0}), random.for_entity({0, 1})}) {
                numbers.push_back(stream.bits());
            }
        };
        if (crowded) runner.add_system("another", [](Random random) { (void)random.for_system().bits(); });
        runner.add_system("first", record);
        runner.add_system("second", record);
        EXPECT_TRUE(runner.tick(*workers) && runner.tick(*workers));
        return drawn;
    };
    EXPECT_EQ(draw(1, false), draw(1, true));
    std::set<std::uint64_t> distinct;
    for (const std::uint64_t seed : {1, 2}) {
        for (const std::uint64_t number : draw(seed, false)) distinct.insert(number);
    }
    EXPECT_EQ(distinct.size(), 24U);
}

TEST_F(Tick, LastsFromANanosecondToABillionSeconds) {
    for (const double step : {1e-9, 1e9}) {
        schedule.set_step(step);
        EXPECT_EQ(schedule.step(), step);
        EXPECT_EQ(FixedStep(step).advance(3 * step), 3U);
    }
    for (const double step : {0.999e-9, 1.001e9, std::nan("")}) {
        EXPECT_DEATH(schedule.set_step(step), "1e-9 to 1e9 seconds");
        EXPECT_DEATH(FixedStep{step}, "1e-9 to 1e9 seconds");
    }
}

TEST(FixedStep, ALongFrameRunsTheBudgetAndReportsTheRestAsDropped) {
    FixedStep clock(1, 4);
    EXPECT_EQ(clock.advance(10), 4U);
    EXPECT_EQ(clock.dropped_seconds(), 6);
    EXPECT_EQ(clock.advance(0.5), 0U);
    EXPECT_EQ(clock.fraction(), 0.5);
}

TEST(FixedStep, EveryDisplayRateRunsTheSameTicksEachSecond) {
    for (const int rate : {15, 24, 60, 144, 240, 1000}) {
        FixedStep clock(1.0 / 60);
        for (int second = 0; second < 100; ++second) {
            std::uint32_t ticks = 0;
            for (int frame = 0; frame < rate; ++frame) ticks += clock.advance(1.0 / rate);
            ASSERT_EQ(ticks, 60U) << rate << " Hz, second " << second;
        }
    }
}

TEST(FixedStep, PausesStepsAndScales) {
    FixedStep clock(1);
    clock.set_paused(true);
    EXPECT_EQ(clock.advance(100), 0U);
    clock.single_step();
    EXPECT_EQ(clock.advance(100), 1U);
    clock.set_paused(false);
    clock.set_time_scale(0.5);
    EXPECT_EQ(clock.advance(4), 2U);
    for (const double nonsense : {-5.0, std::nan(""), HUGE_VAL}) EXPECT_EQ(clock.advance(nonsense), 0U);
    EXPECT_EQ(clock.dropped_seconds(), 0);
}

} // namespace
} // namespace orrery::fixtures
