#include "fixture.h"

#include <orrery/testing/results.h>

#include <numeric>
#include <thread>

namespace orrery::fixtures {
namespace {

using testing::succeeds;

struct Note {
    std::uint64_t number = 0;
};

struct Damage {
    Entity target;
    std::uint64_t amount = 0;
};

struct Shield {};

using EventSystems = ScheduleTest;

auto logs_notes(const char* name) {
    return [name](Reader<Note> notes, Log& log) {
        for (const Note& note : notes) log.text += name + std::to_string(note.number) + ' ';
    };
}

void send_tick(Writer<Note> notes, const Time& time) {
    notes.send({time.tick});
}

TEST_F(EventSystems, LaterReadersSeeAnEventInItsTickAndEarlierOnesInTheNext) {
    schedule.add_system("early", logs_notes("e"));
    schedule.add_system("send", send_tick);
    schedule.add_system("late", logs_notes("l"));
    schedule.add_system("seldom", logs_notes("s")).in(Phase::Cleanup).every(3);
    EXPECT_EQ(run(3), "l1 e1 l2 e2 l3 s1 s2 s3 ");
}

TEST_F(EventSystems, AReaderThatIsHeldBackLosesNothing) {
    schedule.add_system("send", send_tick);
    schedule.add_system("read", logs_notes("r")).run_if([](Reader<Note> notes) {
        return notes.begin()->number % 2 == 0;
    });
    EXPECT_EQ(run(4), "r1 r2 r3 r4 ");
}

TEST_F(EventSystems, ReadersConflictWithWritersButNotWithEachOtherOrTheComponent) {
    schedule.set_strict(true);
    schedule.add_system("one", send_tick);
    schedule.add_system("other", send_tick);
    schedule.add_system("component", [](Query<Note>) {});
    schedule.add_system("read", [](Reader<Note>) {}).after("one").after("other");
    ASSERT_TRUE(succeeds(schedule.build()));
    schedule.add_system("unordered", [](Reader<Note>) {}).after("one");
    EXPECT_THAT(failure(),
                AllOf(HasSubstr(R"("other" and "unordered")"), HasSubstr("Note"), Not(HasSubstr("\"read\""))));
}

TEST_F(EventSystems, ASystemThatSendsWhatItReadsGetsThemNextTime) {
    std::vector<std::size_t> sizes;
    schedule.add_system("echo", [&](Reader<Note> notes, Writer<Note> writer) {
        sizes.push_back(notes.size());
        for (const Note& note : notes) {
            if (note.number != 77) continue;
            for (int count = 0; count < 10'000; ++count) writer.send({1});
            EXPECT_EQ(note.number, 77U);
        }
    });
    schedule.events().send(Note{77});
    run(3);
    EXPECT_THAT(sizes, ElementsAre(1, 10'000, 0));
}

TEST(EventOrder, IsSystemShardSequenceOnAnyWorkers) {
    constexpr std::uint64_t entities = 5000;
    std::vector<std::uint64_t> expected;
    for (const std::uint64_t base : {0U, 100'000U}) {
        for (std::uint64_t number = 0; number < entities * 3; ++number) expected.push_back(base + number);
    }
    for (const unsigned threads : {1U, 2U, 8U}) {
        World world;
        for (std::uint64_t index = 0; index < entities; ++index) world.spawn(Speed{index});
        Schedule schedule(world);
        for (const std::uint64_t base : {0U, 100'000U}) {
            const auto send = [base](Query<const Speed> speeds, Writer<Note> notes) {
                speeds.each([&](Speed speed) {
                    for (std::uint64_t part = 0; part < 3; ++part) notes.send({base + speed.value * 3 + part});
                });
            };
            schedule.add_system("send" + std::to_string(base), send).parallel(base == 0 ? 64 : 1024);
        }
        for (const char* name : {"a", "b", "c"}) {
            schedule.add_system(
                name, [&](Reader<Note> notes) { EXPECT_TRUE(std::ranges::equal(notes, expected, {}, &Note::number)); });
        }
        const std::unique_ptr<WorkerPool> workers = *WorkerPool::create(threads);
        for (int tick = 0; tick < 20; ++tick) ASSERT_TRUE(succeeds(schedule.tick(*workers)));
        EXPECT_EQ(schedule.events().report().at(0).sent, 20 * expected.size());
    }
}

TEST_F(EventSystems, OverflowGoesByCountsAndNamesTheChannelAndItsSlowestReader) {
    schedule.events().configure<Note>({.limit = 6400});
    spawn(6400);
    schedule
        .add_system("send",
                    [](Query<const Speed> all, Writer<Note> notes) { all.each([&](Speed) { notes.send({}); }); })
        .parallel(64);
    schedule.add_system("read", [](Reader<Note>) {}).run_if([](const Time& time) { return time.tick < 3; });
    run(3);
    EXPECT_THAT(failure(),
                AllOf(HasSubstr("tick 4"), HasSubstr("Note is past its limit of 6400"), HasSubstr("\"read\"")));
}

TEST_F(EventSystems, ALossyChannelKeepsTheNewestOfABurst) {
    schedule.events().configure<Note>({.overflow = ChannelOverflow::DropOldest, .limit = 3});
    schedule.add_system("send", [](Writer<Note> notes) {
        for (std::uint64_t number = 0; number < 100'000; ++number) notes.send({number});
    });
    schedule.add_system("read", logs_notes(""));
    schedule.add_system("count", [](Reader<Note> notes, Log& log) { log.text += std::to_string(notes.missed()); });
    EXPECT_EQ(run(), "99997 99998 99999 99997");
}

TEST_F(EventSystems, AFailedStageReadsItsEventsAgainAndSendsNone) {
    bool fails = true;
    const Listener<Damage> hits = schedule.events().listener<Damage>();
    schedule.add_system("relay", [&](Reader<Note> notes, Writer<Damage> writer) -> Result<> {
        for (const Note& note : notes) writer.send({.amount = note.number});
        return fails ? Error{"not yet"} : Result<>{};
    });
    schedule.events().send(Note{5});
    EXPECT_THAT(failure(), HasSubstr("not yet"));
    EXPECT_TRUE(hits.poll().empty());
    fails = false;
    run(2);
    EXPECT_EQ(hits.poll().size(), 1U);
}

TEST_F(EventSystems, HandlersHaveTheWorldAtOnceOrAtTheNextBarrier) {
    schedule.on<Note>([](World& target, const Note& note) {
        if (note.number == 2) throw std::runtime_error("two");
        target.resource<Log>().text += std::to_string(note.number);
    });
    schedule
        .add_system("trigger",
                    [](World& target, Events& events) {
                        events.trigger(Note{9});
                        target.resource<Log>().text += '!';
                    })
        .in(Phase::Input);
    schedule.add_system("send", send_tick);
    schedule.add_system("after", logs("."));
    EXPECT_EQ(run(), "9!.1");
    EXPECT_EQ(failure(), "delivering events failed on tick 2: two");
}

TEST_F(EventSystems, UnderABudgetEventsComeAtBarriers) {
    schedule.events().set_budget({.events_per_tick = 1});
    schedule.add_system("send", [](Writer<Note> notes, const Time& time) {
        if (time.tick == 1) notes.send({1}), notes.send({2});
    });
    schedule.add_system("same", logs_notes("s"));
    schedule.add_system("next", logs_notes("n")).in(Phase::Cleanup);
    EXPECT_EQ(run(), "n1 ");
    EXPECT_EQ(run(), "s1 s2 n2 ");
}

TEST(TargetedEvents, ReachTheirTargetsInOrderOnAnyWorkers) {
    std::optional<std::vector<std::uint64_t>> first_order;
    for (const unsigned threads : {1U, 2U, 8U}) {
        World world;
        std::vector<Entity> entities(6000);
        world.spawn_many(entities, Health{});
        world.destroy(entities[1]);
        world.set_active(entities[2], false);
        world.add(entities[3], Shield{});
        world.remove<Health>(entities[4]);
        world.add(entities[5], Speed{1000});
        Watch<const Health, Changed<Health>> changed(world);
        (void)changed.poll();
        Schedule schedule(world);
        const auto take = [](Inbox<Damage, Health, Optional<const Speed>, Without<Shield>> hits, Writer<Note> notes) {
            hits.each([&](const Damage& hit, Health& health, const Speed* speed) {
                health.points = health.points * 31 + hit.amount + (speed ? speed->value : 0);
                notes.send({hit.amount});
            });
        };
        schedule.add_system("take", take).parallel();
        const Listener<Note> notes = schedule.events().listener<Note>();

        std::vector<std::uint64_t> model(entities.size());
        RandomStream random(1);
        for (std::uint64_t amount = 1; amount < 20'000; ++amount) {
            const std::uint32_t index = random.below(amount % 10 == 0 ? 8 : 5000);
            schedule.events().send(Damage{entities[index], amount});
            if (index < 1 || index > 4) model[index] = model[index] * 31 + amount + (index == 5 ? 1000 : 0);
        }
        schedule.events().send(Damage{});
        ASSERT_TRUE(succeeds(schedule.tick(**WorkerPool::create(threads))));

        for (std::size_t index = 0; index < entities.size(); ++index) {
            if (const Health* const health = world.get<Health>(entities[index]))
                ASSERT_EQ(health->points, model[index]) << index;
        }
        EXPECT_EQ(changed.poll().count(), model.size() - std::ranges::count(model, 0U));
        EXPECT_EQ(schedule.system_times().front().shards, detail::Router::parallel_shards);
        std::vector<std::uint64_t> order;
        for (const Note& note : notes.poll()) order.push_back(note.number);
        EXPECT_TRUE(order == first_order.value_or(order));
        first_order = order;
    }
}

TEST_F(EventSystems, AHandlerThatCouldRaceIsRefused) {
    const auto refusal = [&](auto system) {
        schedule.add_system("racy", system).parallel();
        std::string message = schedule.build().error().message;
        schedule.remove_system("racy");
        return message;
    };
    EXPECT_THAT(refusal([](Inbox<Damage, Health>, Lookup<const Health>) {}), HasSubstr("cannot also read"));
    EXPECT_THAT(refusal([](Inbox<Damage, Health>, Query<Speed>) {}), HasSubstr("can write only"));
    EXPECT_THAT(refusal([](Query<Speed>, Inbox<Damage, Health>) {}), HasSubstr("must come before"));
    EXPECT_THAT(refusal([](Query<Speed>, Events&) {}), HasSubstr("without World"));
}

TEST_F(EventSystems, EightOutsideThreadsLoseDoubleAndReorderNothing) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
    constexpr std::uint64_t each = 25'000;
#else
    constexpr std::uint64_t each = 1'250'000;
#endif
    struct Outside {
        std::uint64_t sender;
        std::uint64_t number;
    };
    schedule.events().configure<Outside>({.limit = each / 10});
    std::array<std::uint64_t, 8> next{};
    std::uint64_t wrong = 0;
    std::uint64_t seen = 0;
    schedule.add_system("check", [&](Reader<Outside> events) {
        for (const Outside& event : events) wrong += event.number != next.at(event.sender)++;
        seen += events.size();
    });
    std::vector<std::jthread> threads(next.size());
    for (std::uint64_t index = 0; index < threads.size(); ++index) {
        threads[index] = std::jthread([&, index](const std::stop_token& stop) {
            Sender<Outside> sender = schedule.events().sender<Outside>();
            for (std::uint64_t number = 0; number < each && !stop.stop_requested();)
                sender.try_send({index, number}) ? void(++number) : std::this_thread::yield();
        });
    }
    while (seen < each * next.size() && wrong == 0) ASSERT_TRUE(succeeds(schedule.tick(*workers)));
    threads.clear();
    run(2);
    EXPECT_EQ(wrong, 0U);
    EXPECT_THAT(next, ::testing::Each(each));
}

} // namespace
} // namespace orrery::fixtures
