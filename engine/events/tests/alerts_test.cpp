#include <orrery/events/alerts.h>
#include <orrery/testing/allocations.h>

#include <gmock/gmock.h>

#include <csignal>
#include <thread>

namespace orrery {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

std::vector<std::string> drain(Alerts& alerts) {
    std::vector<std::string> lines;
    alerts.drain(
        [&](const Alert& alert) { lines.push_back(std::string(alert.text) + '*' + std::to_string(alert.count)); });
    return lines;
}

class AlertsTest : public ::testing::Test {
public:
    Alerts make(AlertOptions options = {}) {
        options.clock = [this] { return now; };
        return Alerts(std::move(options));
    }

    static void raise_distinct(Alerts& alerts, int count) {
        for (int number = 0; number < count; ++number) alerts.raise(std::to_string(number));
    }

    std::chrono::nanoseconds now = 5s;
};

TEST_F(AlertsTest, TenPassEachSecond) {
    Alerts alerts = make();
    raise_distinct(alerts, 15);
    EXPECT_THAT(drain(alerts), SizeIs(10));
    now += 350ms;
    raise_distinct(alerts, 15);
    EXPECT_THAT(drain(alerts), ElementsAre("0*1", "1*1", "2*1"));
    now += 1h;
    raise_distinct(alerts, 15);
    EXPECT_THAT(drain(alerts), SizeIs(10));
    EXPECT_EQ(alerts.report().dropped, 22U);
}

TEST_F(AlertsTest, RepeatsCoalesceAndNeedNoToken) {
    Alerts alerts = make({.burst = 2});
    for (int count = 0; count < 100; ++count) alerts.raise("disk"), alerts.raise("network");
    EXPECT_THAT(drain(alerts), ElementsAre("disk*100", "network*100"));
    EXPECT_EQ(alerts.report().coalesced, 198U);
}

TEST_F(AlertsTest, ALongTextIsCutBetweenCharacters) {
    Alerts alerts = make();
    const std::string start(Alert::max_text - 1, 'a');
    alerts.raise(start + "é");
    EXPECT_THAT(drain(alerts), ElementsAre(start + "*1"));
}

TEST_F(AlertsTest, OnlyAnExcessWithinOneSecondIsAFlood) {
    Alerts alerts = make({.flood = 100});
    for (int round = 0; round < 5; ++round, now += 1s) raise_distinct(alerts, 110), drain(alerts);
    EXPECT_TRUE(alerts.health());
    ::testing::internal::CaptureStderr();
    raise_distinct(alerts, 111);
    EXPECT_THAT(::testing::internal::GetCapturedStderr(),
                AllOf(HasSubstr("more than 100"), HasSubstr("the last:  110")));
    EXPECT_THAT(alerts.health().error().message, HasSubstr("flood"));
    alerts.reset_breaker();
    EXPECT_TRUE(alerts.health());
}

TEST_F(AlertsTest, AFloodIsReportedOnceWithoutAllocatingAndLosesNoLatchedAlert) {
    int reports = 0;
    Alerts alerts = make({.policy = FloodPolicy::CallBack, .on_flood = [&](std::string_view) { ++reports; }});
    ::testing::internal::CaptureStderr();
    const auto flood = [&] {
        raise_distinct(alerts, 100'000);
        alerts.quit();
        alerts.fatal("out of memory");
        alerts.fatal("and again");
    };
    EXPECT_EQ(testing::count_allocations(flood), 0U);
    const std::string report = ::testing::internal::GetCapturedStderr();
    EXPECT_TRUE(reports == 1 && report.find("flooding") == report.rfind("flooding") && !report.empty());
    const std::vector<std::string> lines = drain(alerts);
    EXPECT_THAT(std::vector(lines.begin() + 10, lines.end()), ElementsAre("out of memory*2", "quit*1"));
    EXPECT_THAT(drain(alerts), IsEmpty());
    EXPECT_THAT(alerts.health().error().message, HasSubstr("out of memory"));
}

TEST_F(AlertsTest, EveryAlertFromManyThreadsIsDeliveredOrCounted) {
    Alerts alerts({.per_second = 1e9, .burst = 1'000'000, .flood = ~0U});
    std::uint64_t delivered = 0;
    const auto count = [&](const Alert& alert) {
        EXPECT_LT(std::stoi(std::string(alert.text)), 100);
        delivered += alert.count;
    };
    std::atomic<int> running = 4;
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            for (int round = 0; round < 50; ++round) raise_distinct(alerts, 100);
            --running;
        });
    }
    while (running > 0) alerts.drain(count), std::this_thread::yield();
    alerts.drain(count);
    EXPECT_EQ(delivered + alerts.report().dropped, 20'000U);
}

TEST(AlertsDeathTest, TheAbortPolicyEndsInSigabrtAfterItsReport) {
    Alerts alerts({.policy = FloodPolicy::Abort, .clock = [] { return 0ns; }});
    EXPECT_EXIT(AlertsTest::raise_distinct(alerts, 2000), ::testing::KilledBySignal(SIGABRT),
                "alerts are flooding.*policy: +abort");
}

} // namespace
} // namespace orrery
