#include <orrery/core/random.h>
#include <orrery/events/detail/bus.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

#include <numeric>
#include <thread>

namespace orrery {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::succeeds;

template <int Tag>
struct Numbered {
    std::uint64_t number;
};
using First = Numbered<1>;
using Second = Numbered<2>;
using Third = Numbered<3>;

/// Eight to a block, so that a few of them meet every edge.
struct Large {
    std::uint64_t number;
    std::array<std::byte, 1016> padding{};
};

template <class T>
std::vector<std::uint64_t> numbers(const Reader<T>& events) {
    std::vector<std::uint64_t> found;
    for (const T& event : events) found.push_back(event.number);
    return found;
}

class EventsTest : public ::testing::Test {
public:
    Result<> tick() {
        bus.begin_tick(++ticks);
        return bus.barrier();
    }

    Events events;
    detail::Bus& bus = events.bus();
    std::uint64_t ticks = 0;
};

TEST_F(EventsTest, EachListenerSeesEachEventOnceFromItsMaking) {
    const Listener<First> early = events.listener<First>();
    events.send(First{1});
    const Listener<First> late = events.listener<First>();
    events.send(First{2});
    EXPECT_THAT(numbers(early.poll()), ElementsAre(1, 2));
    EXPECT_THAT(numbers(early.poll()), IsEmpty());
    for (int count = 0; count < 5; ++count) ASSERT_TRUE(succeeds(tick()));
    EXPECT_EQ(events.report().at(0).depth, 1U);
    EXPECT_THAT(numbers(late.poll()), ElementsAre(2));
}

// The model keeps every event for ever, and a reader is a position in that list.
TEST_F(EventsTest, ALossyChannelAgreesWithAPlainListWhateverTheBlocks) {
    constexpr std::uint64_t limit = 50;
    events.configure<Large>({.overflow = ChannelOverflow::DropOldest, .limit = limit});
    bus.add_workers(1);
    detail::EventLog& log = bus.log(detail::event_type<Large>());
    detail::Outbox outbox(log);
    outbox.use(bus.lane(0));
    const std::array listeners{events.listener<Large>(), events.listener<Large>(), events.listener<Large>()};
    std::array<std::uint64_t, 3> places{};
    std::uint64_t sent = 0;
    RandomStream random(4);
    for (int step = 0; step < 4000; ++step) {
        const std::uint32_t burst = random.below(random.chance(0.05F) ? 200 : 12);
        switch (random.below(4)) {
        case 0:
            for (std::uint32_t count = 0; count < burst; ++count) events.send(Large{sent++});
            break;
        case 1:
            for (std::uint32_t count = 0; count < burst; ++count) Writer<Large>(outbox).send({sent++});
            log.take(outbox);
            bus.offer(log);
            break;
        case 2: ASSERT_TRUE(succeeds(tick())); break;
        default:
            const std::uint32_t which = random.below(random.below(3) + 1);
            const std::uint64_t first = std::max(places[which], sent - std::min(sent, limit));
            std::vector<std::uint64_t> expected(sent - first);
            std::iota(expected.begin(), expected.end(), first);
            const Reader<Large> shown = listeners[which].poll();
            ASSERT_EQ(shown.missed(), first - std::exchange(places[which], sent));
            // What is shown lasts, however much is sent meanwhile.
            for (std::uint32_t count = 0; count < burst * 4; ++count) events.send(Large{sent++});
            ASSERT_EQ(numbers(shown), expected);
        }
    }
    EXPECT_EQ(events.report().at(0).sent, sent);
    EXPECT_GT(events.report().at(0).dropped, 0U);
}

TEST_F(EventsTest, AReliableChannelFailsJustPastItsLimit) {
    events.configure<First>({.limit = 3});
    const Listener<First> listener = events.listener<First>();
    for (std::uint64_t number = 0; number < 3; ++number) events.send(First{number});
    ASSERT_TRUE(succeeds(tick()));
    events.send(First{3});
    EXPECT_THAT(tick().error().message,
                AllOf(HasSubstr("Numbered<1>"), HasSubstr("limit of 3"), HasSubstr("a listener")));
    EXPECT_FALSE(tick());
}

TEST_F(EventsTest, AHandlerThatSendsItsOwnTypeKeepsItsArgumentAndTheyComeNextRound) {
    std::vector<std::uint64_t> seen;
    events.on<First>([&](const First& event) {
        if (event.number == 0) {
            for (std::uint64_t number = 1; number <= 10'000; ++number)
                number % 2 ? events.send(First{number}) : events.trigger(First{number});
        }
        seen.push_back(event.number);
    });
    events.trigger(First{0});
    EXPECT_THAT(seen, ElementsAre(0));
    ASSERT_TRUE(succeeds(bus.barrier()));
    std::vector<std::uint64_t> expected(10'001);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(seen, expected);
}

TEST_F(EventsTest, AHandlerThatThrowsLosesNoOtherEvent) {
    std::string seen;
    events.on<First>([&](const First& event) {
        seen += 'a' + std::to_string(event.number);
        if (event.number == 2) throw std::runtime_error("two");
    });
    events.on<First>([&](const First& event) { seen += 'b' + std::to_string(event.number); });
    for (const std::uint64_t number : {1U, 2U, 3U}) events.send(First{number});
    EXPECT_THROW(std::ignore = tick(), std::runtime_error);
    ASSERT_TRUE(succeeds(tick()));
    EXPECT_EQ(seen, "a1a2a3b1b2b3");
}

TEST_F(EventsTest, APauseUnderABudgetNeedsNoMoreMemory) {
    events.set_budget({.events_per_tick = 4096});
    Sender<First> one = events.frame_sender<First>();
    Sender<Second> other = events.frame_sender<Second>();
    const Listener<First> listener = events.listener<First>();
    std::uint64_t frame = 0;
    const auto pause = [&] {
        for (int count = 0; count < 100'000; ++count, ++frame) one.send({frame}), other.send({frame}), bus.receive();
    };
    pause();
    EXPECT_EQ(testing::count_allocations(pause), 0U);
    ASSERT_TRUE(succeeds(tick()));
    ASSERT_TRUE(succeeds(tick()));
    std::vector<std::uint64_t> newest(4096);
    std::iota(newest.begin(), newest.end(), frame - newest.size());
    EXPECT_EQ(numbers(listener.poll()), newest);
}

TEST_F(EventsTest, ATriggerPassesTheBudgetButNotEarlierEvents) {
    events.set_budget({.events_per_tick = 1});
    std::string seen;
    events.on<First>([&](const First& event) { seen += std::to_string(event.number), events.trigger(Second{9}); });
    events.on<Second>([&](const Second&) { seen += '.'; });
    const Listener<First> listener = events.listener<First>();
    events.send(First{1});
    EXPECT_EQ(seen, "");
    events.trigger(First{2});
    EXPECT_EQ(seen, "1.2.");
    EXPECT_THAT(numbers(listener.poll()), ElementsAre(1, 2));
}

TEST_F(EventsTest, ABudgetServesByPriority) {
    events.configure<First>({.priority = ChannelPriority::Physics});
    events.configure<Third>({.priority = ChannelPriority::Render});
    events.set_budget({.events_per_tick = 2, .aging = 100});
    std::string seen;
    events.on<Third>([&](const Third&) { seen += '3'; });
    events.on<Second>([&](const Second&) { seen += '2'; });
    events.on<First>([&](const First&) { seen += '1'; });
    for (int count = 0; count < 2; ++count) events.send(Third{}), events.send(Second{}), events.send(First{});
    for (int count = 0; count < 3; ++count) {
        ASSERT_TRUE(succeeds(tick()));
        seen += ' ';
    }
    EXPECT_EQ(seen, "11 22 33 ");
    EXPECT_EQ(events.report().at(2).max_age, 3U);
}

TEST(Buckets, UnderSaturationNoneWaitsLongerThanStated) {
    for (const std::uint32_t aging : {0U, 1U, 2U, 4U, 9U}) {
        Events events;
        events.configure<First>({.priority = ChannelPriority::Physics});
        events.configure<Third>({.priority = ChannelPriority::Render});
        events.set_budget({.events_per_tick = 10, .aging = aging});
        std::uint64_t tick = 0;
        std::array<std::uint64_t, 3> waiting{}; // Events, by bucket.
        std::array<std::uint64_t, 3> since{};
        std::uint64_t delivered = 0;
        const auto serve = [&](std::size_t bucket) { --waiting[bucket], since[bucket] = tick, ++delivered; };
        const auto note = [&](std::size_t bucket) { since[bucket] = waiting[bucket]++ == 0 ? tick : since[bucket]; };
        events.on<First>([&](const First&) { serve(0); });
        events.on<Second>([&](const Second&) { serve(1); });
        events.on<Third>([&](const Third&) { serve(2); });
        RandomStream random(aging);
        for (tick = 1; tick < 2000; ++tick) {
            events.bus().begin_tick(tick);
            for (int count = 0; count < 15; ++count) note(0), events.send(First{});
            for (std::uint32_t count = random.below(30); tick % 200 < 100 && count > 0; --count)
                note(1), events.send(Second{});
            if (random.chance(0.2F)) note(2), events.send(Third{});
            ASSERT_TRUE(succeeds(events.bus().barrier()));
            ASSERT_EQ(delivered, 10 * tick);
            for (std::size_t bucket = 0; bucket < 3; ++bucket) {
                if (waiting[bucket] > 0) ASSERT_LT(tick - since[bucket], 2 * aging + 3) << "P" << bucket + 1;
            }
        }
    }
}

TEST_F(EventsTest, OutsideEventsEnterAtATickBoundaryAsFarAsTheyFit) {
    events.configure<Large>({.limit = 20});
    const Listener<Large> listener = events.listener<Large>();
    Sender<Large> one = events.sender<Large>();
    Sender<Large> other = events.sender<Large>();
    std::uint64_t sent = 0;
    while (one.try_send({sent})) ++sent;
    EXPECT_EQ(sent, 20U);
    other.send({20});
    ASSERT_TRUE(succeeds(bus.barrier()));
    EXPECT_TRUE(listener.poll().empty());
    ASSERT_TRUE(succeeds(tick()));
    EXPECT_EQ(listener.poll().size(), 20U);
    ASSERT_TRUE(succeeds(tick()));
    EXPECT_THAT(numbers(listener.poll()), ElementsAre(20));

    for (int count = 0; count <= 20; ++count) one.send({0});
    EXPECT_THAT(tick().error().message, HasSubstr("Large is past its limit of 20"));
}

TEST_F(EventsTest, ShortLivedSendersShareTheirMemoryAndALossyOneCountsItsDrops) {
    events.configure<First>({.overflow = ChannelOverflow::DropOldest, .limit = 100});
    const Listener<First> listener = events.listener<First>();
    for (std::uint64_t number = 0; number < 1000; ++number) events.sender<First>().send({number});
    ASSERT_TRUE(succeeds(tick()));
    const Reader<First> shown = listener.poll();
    EXPECT_TRUE(shown.size() == 100 && shown.missed() == 900);
    EXPECT_EQ(events.report().at(0).dropped, 900U);
}

TEST_F(EventsTest, TheArenaGrowsRatherThanDecideAnOverflow) {
    const Listener<Large> listener = events.listener<Large>();
    std::vector<std::uint64_t> expected(30'000); // Almost four times the first segment.
    std::iota(expected.begin(), expected.end(), 0);
    for (const std::uint64_t number : expected) events.send(Large{number});
    ASSERT_TRUE(succeeds(tick()));
    const Reader<Large> shown = listener.poll();
    EXPECT_EQ(numbers(shown), expected);
    shown.each_span([](std::span<const Large> run) {
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(run.data()) % detail::cache_line, 0U);
    });
}

TEST_F(EventsTest, ASteadyStreamAllocatesNothing) {
    events.set_budget({.events_per_tick = 4000});
    const Listener<First> listener = events.listener<First>();
    Sender<First> sender = events.sender<First>();
    std::size_t seen = 0;
    const auto stream = [&] {
        for (int round = 0; round < 2000; ++round) {
            for (int count = 0; count < 300; ++count) sender.send({}), events.send(First{});
            if (tick()) seen += listener.poll().size();
        }
    };
    stream();
    EXPECT_EQ(testing::count_allocations(stream), 0U);
    EXPECT_EQ(seen, 2'400'000U);
}

TEST(Senders, AndListenersOutliveTheirEvents) {
    std::optional<Events> events(std::in_place);
    Sender<First> sender = events->sender<First>();
    const Listener<First> listener = events->listener<First>();
    events->send(First{7});
    events.reset();
    std::jthread([&] { sender.send({8}); }).join();
    EXPECT_THAT(numbers(listener.poll()), ElementsAre(7));
}

TEST(EventsDeathTest, MisuseSaysWhatToDo) {
    Events events;
    events.send(First{});
    EXPECT_DEATH(events.configure<First>({.limit = 5}), "before its first event");
    events.configure<Second>({});
    EXPECT_DEATH((void)events.frame_sender<Second>(), "configure it with ChannelOverflow::DropOldest");
}

} // namespace
} // namespace orrery
