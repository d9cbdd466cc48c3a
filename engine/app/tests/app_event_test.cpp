#include <orrery/orrery.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <latch>
#include <numeric>

namespace orrery {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::succeeds;

template <int Tag>
struct Numbered {
    std::uint64_t number = 0;
};
using Contact = Numbered<1>;
using Note = Numbered<2>;
using Spark = Numbered<3>;

struct Digest {
    std::uint64_t value = 0;
};

std::vector<std::uint64_t> counting(std::size_t count) {
    std::vector<std::uint64_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

TEST(AppEvents, EveryKindOfReaderSeesEachOnceInOrderAtAnyFrameRate) {
    for (const double fps : {15, 240}) {
        App app;
        std::array<std::vector<std::uint64_t>, 4> seen;
        const auto into = [&](std::size_t reader) {
            return [&seen, reader](Reader<Spark> sparks) {
                for (const Spark& spark : sparks) seen[reader].push_back(spark.number);
            };
        };
        app.events().configure<Spark>({.priority = ChannelPriority::Render, .limit = 1000});
        app.add_system("send", [](Writer<Spark> sparks, const Time& time) {
            for (std::uint64_t part = 0; part < 10 && time.tick <= 100; ++part)
                sparks.send({time.tick * 10 - 10 + part});
        });
        app.add_system("each", into(0));
        app.add_system("seldom", into(1)).every(7);
        app.on_frame([&, sparks = app.events().listener<Spark>()](const World&, FixedStep&, AppExit&) {
            into(2)(sparks.poll());
        });
        app.on_snapshot([&, sparks = SnapshotEvents<Spark>()](const Snapshot& snapshot) mutable {
            EXPECT_EQ(sparks.read(snapshot, [&](const Spark& spark) { seen[3].push_back(spark.number); }), 0U);
        });
        ASSERT_TRUE(succeeds(app.run({.headless = true, .ticks = 112, .fps = fps})));
        EXPECT_THAT(seen, ::testing::Each(counting(1000)));
    }
}

TEST(AppEvents, RenderEventsSurviveSkippedSnapshotsUpToTheLimit) {
    App app;
    app.events().configure<Spark>({.priority = ChannelPriority::Render, .limit = 25});
    app.add_system("send", [](Writer<Spark> sparks, const Time& time) { sparks.send({time.tick - 1}); });
    SnapshotEvents<Spark> sparks;
    std::uint64_t next = 0;
    for (const std::uint64_t ticks : {1U, 25U, 7U, 60U, 2U}) {
        ASSERT_TRUE(succeeds(app.run({.headless = true, .ticks = ticks, .workers = 1})));
        const std::uint64_t lost = ticks - std::min<std::uint64_t>(ticks, 25);
        next += lost;
        EXPECT_EQ(sparks.read(*app.snapshots().lease(), [&](const Spark& spark) { EXPECT_EQ(spark.number, next++); }),
                  lost);
        EXPECT_EQ(next, app.schedule().ticks());
    }
}

TEST(AppEvents, ALongPauseWithEventsEachFrameNeedsNoMoreMemory) {
    App app;
    Sender<Note> sender = app.events().frame_sender<Note>();
    std::uint64_t frame = 0;
    std::array<std::size_t, 2> allocations{};
    app.on_frame([&](const World&, FixedStep& clock, AppExit&) {
        for (std::uint64_t part = 0; part < 20; ++part) sender.send({frame}); // 16 MB, twice the arena's start.
        if (frame == 1000 || frame == 100'000) allocations[frame / 100'000] = testing::allocations_so_far();
        clock.set_paused(++frame <= 100'000);
    });
    std::latch reader_ready(1);
    app.on_snapshot([&](const Snapshot& snapshot) { snapshot.tick() == 0 ? reader_ready.count_down() : void(); });
    app.on_frame([&](const World&, FixedStep&, AppExit&) { reader_ready.wait(); });
    std::vector<std::uint64_t> told;
    app.add_system("read", [&](Reader<Note> notes) { told = {notes.size(), notes.missed(), notes.begin()->number}; });
    ASSERT_TRUE(succeeds(app.run({.headless = true, .ticks = 1})));
    EXPECT_EQ(allocations[0], allocations[1]);
    EXPECT_THAT(told, ElementsAre(4096, 100'001 * 20 - 4096, 100'000 - 4096 / 20));
}

TEST(AppEvents, QuitGetsThroughFullBucketsAndAFlood) {
    int reports = 0;
    App app({.alerts = {.policy = FloodPolicy::CallBack, .on_flood = [&](std::string_view) { ++reports; }}});
    app.events().configure<Contact>({ChannelPriority::Physics, ChannelOverflow::DropOldest, 100});
    app.events().configure<Note>({ChannelPriority::Logic, ChannelOverflow::DropOldest, 100});
    app.events().configure<Spark>({ChannelPriority::Render, ChannelOverflow::DropOldest, 100});
    app.events().set_budget({.events_per_tick = 1});
    app.add_system("flood", [](Writer<Contact> contacts, Writer<Note> notes, Writer<Spark> sparks, Alerts& alerts,
                               const Time& time) {
        for (int count = 0; count < 5000; ++count)
            contacts.send({}), notes.send({}), sparks.send({}), alerts.raise(std::to_string(count));
        if (time.tick == 20) alerts.quit();
    });
    std::vector<Alert::Kind> kinds;
    app.on_alert([&](const Alert& alert) { kinds.push_back(alert.kind); });
    const Result<RunReport> report = app.run({.headless = true, .fps = 1});
    ASSERT_TRUE(succeeds(report));
    EXPECT_TRUE(report->ticks == 20 && reports == 1 && kinds.back() == Alert::Kind::Quit);
    ASSERT_EQ(report->channels.size(), 3U);
    for (const ChannelReport& channel : report->channels)
        EXPECT_TRUE(channel.max_depth == 100 && channel.dropped > 90'000);
}

TEST(AppEvents, AFloodOrAFatalAlertStopsTheRunInOrder) {
    for (const bool fatal : {false, true}) {
        const testing::TemporaryFolder folder;
        App app({.alerts = {.flood = 5}});
        app.add_system("alarm", [fatal](Alerts& alerts, const Time& time) {
            for (int count = 0; count < 50 && time.tick == 3; ++count)
                fatal ? alerts.fatal("no memory") : alerts.raise("hot");
        });
        const std::string save = folder.path() / "last.scene.bin";
        EXPECT_THAT(app.run({.headless = true, .save = save}).error().message,
                    HasSubstr(fatal ? "no memory" : "flood"));
        EXPECT_EQ(SceneFile::read(save, app.schemas())->moment()->tick, 3U);
    }
}

/// Whatever is queued, held back or missed shows in the digest, with the tick on which it was read.
void add_relay(App& app, bool budget) {
    app.schemas().add<Contact>("Contact").field(1, "number", &Contact::number);
    app.schemas().add<Note>("Note").field(1, "number", &Note::number);
    app.schemas().add<Spark>("Spark").field(1, "number", &Spark::number);
    app.schemas().add<Digest>("Digest").field(1, "value", &Digest::value);
    app.world().set_resource(Digest{});
    app.events().configure<Contact>({ChannelPriority::Physics, ChannelOverflow::DropOldest, 40});
    app.events().configure<Spark>({.priority = ChannelPriority::Logic});
    if (budget) app.events().set_budget({.events_per_tick = 9, .aging = 2});
    const auto digest = []<class T>(T) {
        return [](Reader<T> events, Digest& into, const Time& time) {
            for (const T& event : events) into.value = into.value * 31 + event.number + time.tick;
            into.value += events.missed();
        };
    };
    app.add_system("early", digest(Note{}));
    app.add_system("send", [](Writer<Contact> contacts, Writer<Note> notes, Writer<Spark> sparks, Random random) {
        RandomStream dice = random.for_system();
        for (std::uint32_t count = dice.below(20); count > 0; --count) contacts.send({dice.bits()});
        notes.send({dice.bits()}), sparks.send({dice.bits()});
    });
    app.add_system("seldom", digest(Contact{})).every(11);
    app.on<Spark>([](World& world, const Spark& spark) {
        world.resource<Digest>().value = world.resource<Digest>().value * 7 + spark.number;
    });
}

TEST(AppEvents, ASaveHoldsWhatIsQueuedAndWhereEachReaderIs) {
    const testing::TemporaryFolder folder;
    for (const bool budget : {false, true}) {
        App unbroken;
        add_relay(unbroken, budget);
        const std::uint64_t expected = unbroken.run({.headless = true, .ticks = 100})->state_hash;
        App resumed; // It is used again, so each load also replaces what it had queued.
        add_relay(resumed, budget);
        for (std::uint64_t ticks = 30; ticks < 45; ++ticks) {
            const std::string save = folder.path() / (ticks % 2 == 0 ? "a.scene.json" : "a.scene.bin");
            App first;
            add_relay(first, budget);
            EXPECT_THAT(first.run({.headless = true, .ticks = ticks, .workers = 1, .save = save})->warnings,
                        ElementsAre());
            const Result<RunReport> report =
                resumed.run({.headless = true, .ticks = 100 - ticks, .workers = 1, .load = save});
            ASSERT_TRUE(succeeds(report));
            EXPECT_EQ(report->state_hash, expected) << ticks << (budget ? " under a budget" : "");
        }
    }
}

TEST(AppEvents, ASaveNamesWhatItCannotHoldAndALoadCancelsTasks) {
    const testing::TemporaryFolder folder;
    const std::string save = folder.path() / "a.scene.bin";
    App app;
    app.add_system("early", [](Reader<Note>) {});
    app.add_system("send", [](Writer<Note> notes) { notes.send({}); });
    const Task<> waiting = app.schedule().async_world().ticks(100);
    EXPECT_THAT(app.run({.headless = true, .ticks = 2, .save = save})->warnings,
                ElementsAre(HasSubstr("Numbered<2> has no schema"), HasSubstr("tasks are still running")));
    ASSERT_TRUE(succeeds(app.load(save)));
    EXPECT_TRUE(waiting.outcome().cancelled());
}

TEST(AppEvents, CountersShowInTheJson) {
    App app;
    add_relay(app, true);
    const std::array arguments{"game", "--headless", "--ticks", "50", "--json"};
    ::testing::internal::CaptureStdout();
    ASSERT_EQ(app.run(arguments.size(), arguments.data()), 0);
    const nlohmann::json events = nlohmann::json::parse(::testing::internal::GetCapturedStdout()).at("events");
    const nlohmann::json& physics = events.at("buckets").at(1);
    EXPECT_TRUE(physics.at("depth") > 0 && physics.at("max_age") > 0 && physics.at("dropped") > 0) << events;
    EXPECT_EQ(events.at("channels").at(1).at("sent"), 50);
}

TEST(AppAssets, ATaskSpawnsTheModelThatItAwaitedAndAReloadIsAnEvent) {
    const testing::TemporaryFolder folder;
    const auto model = [](const char* name) {
        return std::string(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": ")") + name +
               "\"}]}";
    };
    folder.write("m.gltf", model("old"));
    App app;
    app.assets().set_root(folder.path());
    app.start([](AsyncWorld world) -> Task<> {
        world.spawn(*co_await world.load<Model>("m.gltf"), Transform::at(1, 2, 3), Digest{5});
    });
    const Listener<AssetChanged> changes = app.events().listener<AssetChanged>();
    std::vector<std::string> warnings;
    app.on_alert([&](const Alert& alert) { warnings.emplace_back(alert.text); });
    const auto run = [&] {
        app.assets().wait_for_io();
        EXPECT_TRUE(succeeds(app.run({.headless = true, .ticks = 1, .watch = true})));
        std::vector<AssetChanged::Kind> kinds;
        for (const AssetChanged& change : changes.poll()) kinds.push_back(change.kind);
        return kinds;
    };
    const auto run_until_change = [&] {
        std::vector<AssetChanged::Kind> kinds;
        for (int tries = 0; tries < 100 && kinds.empty(); ++tries) kinds = run();
        return kinds;
    };
    EXPECT_THAT(run(), ElementsAre(AssetChanged::Kind::Loaded));
    EXPECT_EQ((app.world().query<With<Digest>, With<ModelInstance>>().count()), 1U);
    folder.write("m.gltf", "{");
    EXPECT_THAT(run_until_change(), ElementsAre(AssetChanged::Kind::ReloadFailed));
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("m.gltf")));
    folder.write("m.gltf", model("new"));
    EXPECT_THAT(run_until_change(), ElementsAre(AssetChanged::Kind::Reloaded));
    EXPECT_EQ(app.assets().get(app.assets().find<Model>("m.gltf"))->nodes.at(0).name, "new");
}

} // namespace
} // namespace orrery
