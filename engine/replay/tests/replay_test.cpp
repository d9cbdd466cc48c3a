#include "game.h"

#include <orrery/scene/model.h>
#include <orrery/scene/scene_files.h>
#include <orrery/testing/allocations.h>

#include <atomic>
#include <thread>

namespace orrery::testing {
namespace {

namespace fs = std::filesystem;

class Replay : public RecordingTest {
protected:
    /// Returns the last hash.
    std::uint64_t record_race(std::uint64_t ticks = 20) {
        Race race;
        race.schedule.set_seed(5);
        EXPECT_TRUE(succeeds(race.record(path, ticks, race.player())));
        return race.hash();
    }
};

TEST_F(Replay, RepeatsWhatAnotherThreadSentOnAnyNumberOfWorkers) {
    Race live({.threads = 3, .runners = 500});
    live.schedule.set_seed(77);
    live.schedule.set_step(0.02);
    Sender<Push> sender = live.schedule.events().sender<Push>();
    sender.send({1, 1});       // It enters at start-up.
    std::atomic<int> sent = 0; // Only a count.
    std::jthread other([&] {
        for (int count = 0; count < 600; ++count, ++sent) {
            sender.send({static_cast<std::uint8_t>(count), count});
            std::this_thread::yield();
        }
    });
    ASSERT_TRUE(succeeds(live.record(path, 30, [&](std::uint64_t count) {
        while (sent < static_cast<int>(count) * 20) std::this_thread::yield();
    })));
    EXPECT_THAT(live.warnings, IsEmpty());

    for (const unsigned threads : {1U, 2U, 8U}) {
        Race again({.threads = threads, .runners = 500});
        ASSERT_TRUE(succeeds(again.replay(path)));
        EXPECT_EQ(again.hash(), live.hash());
        EXPECT_EQ(again.schedule.ticks(), 30);
        EXPECT_EQ(again.schedule.seed(), 77);
        EXPECT_EQ(again.schedule.step(), 0.02);
        EXPECT_THAT(again.warnings, IsEmpty());
    }
}

TEST_F(Replay, DiscardsLiveEventsUntilItEnds) {
    const std::uint64_t hash = record_race();
    Race again;
    Sender<Push> sender = again.schedule.events().sender<Push>();
    sender.send({0, 99});
    ASSERT_TRUE(succeeds(again.replay(path, [&](std::uint64_t) { sender.send({0, 99}); })));
    EXPECT_EQ(again.hash(), hash);

    const std::size_t runners = again.world.entity_count();
    sender.send({0, 99});
    ASSERT_TRUE(succeeds(again.schedule.tick(*again.workers)));
    EXPECT_EQ(again.world.entity_count(), runners + 1);
}

TEST_F(Replay, RepeatsWhatALossyChannelDroppedDuringAPause) {
    const ChannelOptions lossy{.overflow = ChannelOverflow::DropOldest, .limit = 4};
    Race live;
    live.schedule.events().configure<Push>(lossy);
    Sender<Push> sender = live.schedule.events().frame_sender<Push>();
    ASSERT_TRUE(succeeds(live.record(path, 12, [&](std::uint64_t count) {
        for (int frame = 0; frame < 3 * static_cast<int>(count); ++frame) {
            sender.send({1, frame});
            if (count % 2 == 0) live.schedule.events().bus().receive();
        }
    })));
    Race again;
    again.schedule.events().configure<Push>(lossy);
    EXPECT_TRUE(succeeds(again.replay(path)));
}

TEST_F(Replay, NamesTheTickAndTheTypeOfAPlantedDivergence) {
    for (const unsigned threads : {1U, 4U}) {
        int hidden = 0;
        const auto leak = [&](Query<Runner> runners, const Time& time) {
            if (time.tick >= 13) runners.each([&](Runner& runner) { runner.place += hidden; });
        };
        Race live;
        live.schedule.add_system("leak", leak);
        ASSERT_TRUE(succeeds(live.record(path, 20, live.player())));
        hidden = 1;
        Race again({.threads = threads});
        again.schedule.add_system("leak", leak);
        EXPECT_THAT(
            again.replay(path).error().message,
            HasSubstr(path.string() + ": the replay differs on tick 13 in component Runner; the build is the same"));
        EXPECT_EQ(again.schedule.ticks(), 13);
    }
}

TEST_F(Replay, NamesEveryPartThatDiffers) {
    record_race();
    Race again;
    const Result<> outcome = again.replay(path, [&](std::uint64_t count) {
        if (count != 6) return;
        ++again.world.resource<Score>().points;
        again.world.spawn(Layers{1});
    });
    EXPECT_THAT(outcome.error().message, HasSubstr("on tick 7 in component orrery.Layers (only in this run), "
                                                   "resource Score, the entities or their hierarchy;"));
}

TEST_F(Replay, ChecksStartUpAndNamesOtherFlags) {
    record_race();
    EXPECT_EQ(Replayer::open(path)->program(), (RecordedProgram{"game", {"--count", "3"}}));
    Race again({.runners = 0});
    again.program.flags = {"--count", "0"};
    EXPECT_THAT(again.replay(path).error().message,
                AllOf(HasSubstr("on tick 0 (start-up) in component Runner (only in the recording)"),
                      HasSubstr(R"(recorded with "game --count 3", and this is "game --count 0")")));
}

TEST_F(Replay, OutlastsRenamedTypesAndFields) {
    record_race();
    Race again({.add_schemas = false});
    Schemas& schemas = again.world.schemas();
    schemas.add<Push>("Shove", {.id = hash_name("Push")})
        .field(1, "track", &Push::lane)
        .field(2, "might", &Push::force);
    schemas.add<Runner>("Athlete", {.id = hash_name("Runner")}).field(1, "metres", &Runner::place);
    schemas.add<Score>("Tally").field(1, "sum", &Score::points); // Even without its id.
    EXPECT_TRUE(succeeds(again.replay(path)));
    EXPECT_THAT(again.warnings, IsEmpty());
}

TEST_F(Replay, UpgradesEventsAndSkipsStateWhoseFieldsChanged) {
    struct OldKey {
        std::int16_t code = 0;
        bool gone = true;
    };
    struct Key {
        std::int32_t added = 4;
        std::int64_t key = 0;
    };
    struct OldLast {
        std::int16_t code = 0;
    };
    struct Last {
        std::int64_t code = 0;
    };
    Rig live;
    live.world.schemas().add<OldKey>("Key").field(1, "code", &OldKey::code).field(2, "gone", &OldKey::gone);
    live.world.schemas().add<OldLast>("Last").field(1, "code", &OldLast::code);
    live.world.set_resource(OldLast{});
    live.schedule.on<OldKey>([](World& world, const OldKey& key) { world.resource<OldLast>().code = key.code; });
    Sender<OldKey> sender = live.schedule.events().sender<OldKey>();
    ASSERT_TRUE(succeeds(live.record(path, 3, [&](std::uint64_t) { sender.send({-300}); })));

    Rig again;
    again.world.schemas().add<Key>("Key").field(1, "key", &Key::key).field(3, "added", &Key::added);
    again.world.schemas().add<Last>("Last").field(1, "code", &Last::code);
    again.world.set_resource(Last{});
    again.schedule.on<Key>([](World& world, const Key& key) { world.resource<Last>().code += key.key + key.added; });
    ASSERT_TRUE(succeeds(again.replay(path)));
    EXPECT_EQ(again.world.resource<Last>().code, 3 * -296);
    EXPECT_THAT(again.warnings, ElementsAre(HasSubstr("resource Last has other fields")));

    Rig without;
    without.world.schemas().add<OldLast>("Last").field(1, "code", &OldLast::code);
    without.world.set_resource(OldLast{});
    EXPECT_THAT(without.replay(path).error().message, HasSubstr("this program has no schema for Key"));
}

TEST_F(Replay, BlamesEventsThatHadNoSchema) {
    const auto add_state = [](Race& race) {
        race.world.schemas().add<Score>("Score").field(1, "points", &Score::points);
    };
    Race live({.add_schemas = false});
    add_state(live);
    ASSERT_TRUE(succeeds(live.record(path, 9, live.player())));
    EXPECT_THAT(live.warnings, ElementsAre(HasSubstr("Push has no schema, so those events are not recorded")));

    Race again({.add_schemas = false});
    add_state(again);
    EXPECT_THAT(again.replay(path).error().message,
                AllOf(HasSubstr("on tick 2 in resource Score"), HasSubstr("Push had no schema")));
}

TEST_F(Replay, CarriesTheSavesThatItBeganWithAndLoadedLater) {
    const fs::path first = folder.path() / "first.scene.json";
    const fs::path quick = folder.path() / "quick.scene.bin";
    {
        Race earlier;
        ASSERT_TRUE(succeeds(earlier.record(path, 100, earlier.player())));
        ASSERT_TRUE(succeeds(save_simulation(earlier.schedule, first)));
    }
    Race live;
    ASSERT_TRUE(succeeds(live.create_recorder(path)));
    ASSERT_TRUE(succeeds(live.load(first)));
    live.schedule.set_seed(9);
    ASSERT_TRUE(succeeds(live.record_ticks(path, 20, [&, play = live.player()](std::uint64_t count) {
        play(count);
        if (count == 4) ASSERT_TRUE(succeeds(save_simulation(live.schedule, quick)));
        if (count == 11 || count == 14) ASSERT_TRUE(succeeds(live.load(quick)));
    })));
    ASSERT_TRUE(succeeds(live.load(quick)));
    ASSERT_TRUE(succeeds(live.recorder->finish()));
    fs::remove(first);
    fs::remove(quick);

    for (const unsigned threads : {1U, 4U}) {
        Race again({.threads = threads});
        ASSERT_TRUE(succeeds(again.replay(path)));
        EXPECT_EQ(again.schedule.ticks(), 104);
        EXPECT_EQ(again.hash(), live.hash());
    }
    Race meddled;
    const Result<> outcome = meddled.replay(path, [&](std::uint64_t count) {
        if (count == 12) ++meddled.world.resource<Score>().points;
    });
    EXPECT_THAT(outcome.error().message, HasSubstr("on tick 106 (13 ticks into the recording) in resource Score"));
}

TEST_F(Replay, CarriesASceneThatItSwitchedTo) {
    const fs::path level = folder.path() / "level.scene.json";
    Race editor;
    editor.schedule.add_plugin(scene_plugin());
    editor.world.spawn(Runner{40}, Name{"lone"});
    ASSERT_TRUE(succeeds(save_scene(editor.world, editor.world.current_scene(), level)));

    Race live;
    live.schedule.add_plugin(scene_plugin());
    ASSERT_TRUE(succeeds(live.record(path, 6, [&](std::uint64_t count) {
        if (count == 3) ASSERT_TRUE(succeeds(live.load(level)));
    })));
    fs::remove(level);
    Race again;
    again.schedule.add_plugin(scene_plugin());
    ASSERT_TRUE(succeeds(again.replay(path)));
    EXPECT_EQ(again.world.entity_count(), 1);
}

TEST_F(Replay, RepeatsRewinds) {
    Race live;
    live.history.emplace(live.schedule, 30);
    ASSERT_TRUE(succeeds(live.record_ticks(path, 60, [&, play = live.player()](std::uint64_t count) {
        play(count);
        for (int frame = 0; count == 25 && frame < 10; ++frame) ASSERT_TRUE(succeeds(live.history->rewind(2)));
        if (count > 40 && count < 45) ASSERT_TRUE(succeeds(live.history->rewind(3)));
    })));
    ASSERT_TRUE(succeeds(live.history->rewind(1)));
    ASSERT_TRUE(succeeds(live.recorder->finish()));

    for (const unsigned threads : {1U, 4U}) {
        Race again({.threads = threads});
        again.history.emplace(again.schedule, 30);
        again.checked_ticks = threads - 1;
        ASSERT_TRUE(succeeds(again.replay(path)));
        EXPECT_EQ(again.schedule.ticks(), 27);
        EXPECT_EQ(again.hash(), live.hash());
    }
    EXPECT_THAT(Race().replay(path).error().message, HasSubstr("its rewind from tick 25 to tick 5 cannot be repeated"));
}

TEST_F(Replay, RefusesTicksAndRewindsBehindItsBack) {
    Race live;
    const Result<> recorded = live.record(path, 9, [&](std::uint64_t count) {
        if (count == 5) ASSERT_TRUE(succeeds(live.schedule.tick(*live.workers)));
    });
    EXPECT_THAT(recorded.error().message, HasSubstr("went from tick 5 to tick 6 without the recorder"));

    Race again;
    again.history.emplace(again.schedule, 5);
    const Result<> replayed = again.replay(path, [&](std::uint64_t count) {
        if (count == 3) ASSERT_TRUE(succeeds(again.history->rewind(1)));
    });
    EXPECT_THAT(replayed.error().message, HasSubstr("is at tick 3, but this run is at tick 2"));
}

TEST_F(Replay, ASteadyTickAllocatesNothing) {
    std::vector<std::size_t> counts(200);
    Race live;
    Sender<Push> sender = live.schedule.events().sender<Push>();
    ASSERT_TRUE(succeeds(live.record(path, counts.size(), [&](std::uint64_t count) {
        sender.send({1, 1});
        counts[count] = allocations_so_far();
    })));
    EXPECT_EQ(counts.back(), counts[150]);
    Race again;
    ASSERT_TRUE(succeeds(again.replay(path, [&](std::uint64_t count) { counts[count] = allocations_so_far(); })));
    EXPECT_EQ(counts.back(), counts[150]);
}

struct Page {
    std::string text;
};

struct Show {
    Handle<Page> page;
};

struct Shelf {
    Handle<Page> book;
    Handle<Page> shown;
    std::uint64_t trail = 0; ///< Of which assets changed, and on which ticks.
};

/// Asks for a book on tick 2. A page that starts with > needs the one that it names, and "fail" fails.
class Library : public Rig {
public:
    explicit Library(const fs::path& root, unsigned threads = 1) : Rig(threads) {
        world.emplace_resource<Assets>(root).set_loader<Page>([this](LoadContext& context) -> Result<Page> {
            while (context.path().filename() == "appendix" && held && !context.cancelled()) std::this_thread::yield();
            const Result<std::string> text = context.read();
            if (!text || *text == "fail") return Error{"is torn"};
            if (text->starts_with('>')) context.request<Page>(text->substr(1));
            return Page{*text};
        });
        schedule.add_plugin(scene_plugin());
        world.schemas().add<Show>("Show").field(1, "page", &Show::page);
        world.schemas()
            .add<Shelf>("Shelf")
            .field(1, "book", &Shelf::book)
            .field(2, "shown", &Shelf::shown)
            .field(3, "trail", &Shelf::trail);
        world.set_resource(Shelf{});
        schedule.add_system("read", [](Assets& store, Shelf& shelf, Reader<AssetChanged> changes, const Time& time) {
            if (time.tick == 2) shelf.book = store.request<Page>("book").handle();
            for (const AssetChanged& change : changes)
                shelf.trail =
                    shelf.trail * 31 + time.tick + store.stable_id(change.bits) + static_cast<int>(change.kind);
            shelf.trail += static_cast<int>(store.state(shelf.book));
        });
        schedule.on<Show>([](World& target, const Show& show) { target.resource<Shelf>().shown = show.page; });
    }

    ~Library() {
        recorder.reset();
        history.reset();
        world.remove_resource<Assets>(); // Its loader reads `held`.
    }

    Assets& assets() { return world.resource<Assets>(); }
    Handle<Page> book() { return world.resource<Shelf>().book; }

    /// The appendix, and with it the book, arrives on tick 10.
    Result<> record_slow_disk(const fs::path& path) {
        assets().set_arrival(Arrival::when_finished());
        held = true;
        return record(path, 15, [this](std::uint64_t count) {
            if (count == 9) held = false;
            if (count == 2 || count == 9) assets().wait_for_io();
        });
    }

    std::atomic<bool> held = false; // Guards nothing.
};

class ReplayedAssets : public RecordingTest {
protected:
    ReplayedAssets() {
        folder.write("book", ">appendix");
        folder.write("appendix", "end");
    }
};

TEST_F(ReplayedAssets, ArriveOnTheirRecordedTicksWhateverTheArrival) {
    Library live(folder.path());
    live.history.emplace(live.schedule, 4);
    live.checked_ticks = 4;
    ASSERT_TRUE(succeeds(live.record_slow_disk(path)));
    for (const Arrival arrival : {Arrival::when_finished(), Arrival::after(1), Arrival::after(50)}) {
        Library again(folder.path(), 1 + arrival.delay.value_or(0) % 4);
        again.assets().set_arrival(arrival);
        if (arrival.delay == 1U) again.history.emplace(again.schedule, again.checked_ticks = 3);
        ASSERT_TRUE(succeeds(again.replay(path, [&](std::uint64_t count) {
            EXPECT_EQ(again.assets().get(again.book()) != nullptr, count >= 10) << count;
        })));
    }
}

TEST_F(ReplayedAssets, FailAgainAlsoIfTheFileHasMended) {
    folder.write("appendix", "fail");
    Library live(folder.path());
    ASSERT_TRUE(succeeds(live.record_slow_disk(path)));
    folder.write("appendix", "end");
    Library again(folder.path());
    ASSERT_TRUE(succeeds(again.replay(path)));
    EXPECT_THAT(again.assets().error(again.book()), HasSubstr("is torn"));
}

TEST_F(ReplayedAssets, ThatNoLongerLoadAreNamed) {
    ASSERT_TRUE(succeeds(Library(folder.path()).record_slow_disk(path)));
    fs::remove(folder.path() / "appendix");
    EXPECT_THAT(Library(folder.path()).replay(path).error().message,
                AllOf(HasSubstr("an asset that arrived on tick 10 fails to load now"), HasSubstr("appendix: is torn")));
}

TEST_F(ReplayedAssets, GoByNameInEvents) {
    folder.write("poster", "hello");
    Library live(folder.path());
    live.assets().add("only here", Page{}); // So that the handles differ.
    Sender<Show> sender = live.schedule.events().sender<Show>();
    ASSERT_TRUE(succeeds(live.record(path, 9, [&](std::uint64_t count) {
        if (count == 4) sender.send({live.book()});
        if (count == 5) sender.send({});
        if (count == 6) sender.send({*live.assets().load<Page>("poster")});
    })));
    Library again(folder.path());
    ASSERT_TRUE(succeeds(again.replay(path)));
    EXPECT_EQ(again.assets().name(again.world.resource<Shelf>().shown), "poster");
}

TEST_F(ReplayedAssets, AreNotReloadedAndTheReplaySaysSo) {
    Library live(folder.path());
    ASSERT_TRUE(succeeds(live.assets().watch(true)));
    ASSERT_TRUE(succeeds(live.record(path, 12, [&](std::uint64_t count) {
        if (count == 5) folder.write("appendix", "new end");
        if (count >= 5) live.assets().wait_for_io();
    })));
    EXPECT_THAT(live.warnings, ElementsAre(HasSubstr("appendix was reloaded on tick")));
    EXPECT_THAT(Library(folder.path()).replay(path).error().message,
                HasSubstr("in resource Shelf; the likely cause is that appendix was reloaded on tick"));
}

} // namespace
} // namespace orrery::testing
