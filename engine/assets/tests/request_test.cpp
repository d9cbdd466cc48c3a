#include "notes.h"

#include <orrery/assets/detail/asset_access.h>
#include <orrery/core/hash.h>
#include <orrery/core/random.h>
#include <orrery/testing/allocations.h>

#include <optional>

namespace orrery::testing {
namespace {

class Requests : public NotesTest {
protected:
    Requests() {
        GltfWriter file;
        file.triangle();
        write({{"a", "A"}, {"b", "B"}, {"m.glb", file.glb(plain_mesh)}});
    }
};

TEST_F(Requests, HaveANameAtOnceAndDataFromTheNextTick) {
    const AssetHold<Note> a = request("a");
    EXPECT_EQ(request("./a").handle(), a.handle());
    assets.wait_for_io();
    EXPECT_EQ(assets.state(a.handle()), LoadState::Loading);
    EXPECT_EQ(assets.get(a.handle()), nullptr);
    EXPECT_FALSE(assets.find<Note>("a"));
    EXPECT_THAT(assets.all<Note>(), IsEmpty());
    EXPECT_EQ(assets.name(a.handle()), "a");
    EXPECT_EQ(assets.stable_id(a.bits()), hash_name("a"));
    EXPECT_EQ(detail::AssetAccess::source(assets, a.bits()).file, assets.root() / "a");
    EXPECT_EQ(assets.state(Handle<int>(a.bits())), LoadState::Absent);

    EXPECT_THAT(tick(), ElementsAre("Loaded a"));
    EXPECT_EQ(text(a.handle()), "A");
    EXPECT_EQ(assets.state(request("a").bits()), LoadState::Ready);
    EXPECT_THAT(tick(), IsEmpty());
    EXPECT_EQ(turnstile.runs("a"), 1);
}

TEST_F(Requests, ForPartsShareTheModelsLoad) {
    const AssetHold<Mesh> mesh = assets.request<Mesh>("m.glb#mesh/0");
    const AssetHold<Mesh> beyond = assets.request<Mesh>("m.glb#mesh/1");
    const AssetHold<Skin> mistyped = assets.request<Skin>("m.glb#mesh/0");
    EXPECT_EQ(assets.state(mesh.handle()), LoadState::Loading);
    EXPECT_THAT(assets.error(mistyped.handle()), HasSubstr("is a orrery::Mesh, not a orrery::Skin"));
    EXPECT_THAT(tick(), ElementsAre("Loaded m.glb#mesh/0", "Failed m.glb#mesh/1", "Loaded m.glb"));
    EXPECT_EQ(assets.get(assets.find<Model>("m.glb"))->meshes.at(0), mesh.handle());
    EXPECT_EQ(assets.state(beyond.handle()), LoadState::Failed);
    EXPECT_THAT(assets.error(beyond.handle()), HasSubstr("m.glb: has no mesh/1"));
}

TEST_F(Requests, ThatCannotSucceedFailAtOnceAndTakeNoName) {
    const AssetHold<int> no_loader = assets.request<int>("a");
    EXPECT_EQ(assets.state(no_loader.handle()), LoadState::Failed);
    EXPECT_THAT(assets.error(no_loader.handle()), HasSubstr("nothing reads a int"));
    const AssetHold<Note> a = request("a");
    EXPECT_THAT(assets.error(assets.request<Model>("a").bits()), HasSubstr("already named \"a\""));
    assets.set_unload_period(1);
    tick();
    EXPECT_EQ(assets.find<Note>("a"), a.handle());
}

TEST_F(Requests, FailWithTheReasonAndCanBeMadeAgain) {
    write({{"bad", "fail"}, {"worse", "throw"}});
    const AssetHold<Note> holds[] = {request("bad"), request("worse"), request("none")};
    const AssetHold<Mesh> part = assets.request<Mesh>("none.glb#mesh/0");
    const AssetHold<Image> image = assets.request<Image>("none.png");
    EXPECT_THAT(tick(), ElementsAre("Failed bad", "Failed worse", "Failed none", "Failed none.glb#mesh/0",
                                    "Failed none.glb", "Failed none.png"));
    EXPECT_EQ(assets.error(holds[0].handle()), (assets.root() / "bad").string() + ": says fail");
    EXPECT_THAT(assets.error(holds[1].handle()), AllOf(HasSubstr("worse: its loader threw"), HasSubstr("says throw")));
    EXPECT_THAT(assets.error(part.handle()), HasSubstr("none.glb: cannot be read"));
    EXPECT_THAT(assets.error(image.handle()), HasSubstr("none.png: cannot be read"));

    write({{"bad", "good"}});
    EXPECT_EQ(request("bad").handle(), holds[0].handle());
    EXPECT_EQ(assets.state(holds[0].handle()), LoadState::Loading);
    EXPECT_THAT(tick(), ElementsAre("Loaded bad"));
    EXPECT_EQ(assets.error(holds[0].handle()), "");
}

TEST_F(Requests, ByRuleArriveAtTheirTickWhicheverFinishesFirst) {
    assets.set_arrival(Arrival::after(3));
    turnstile.close("a");
    const AssetHold<Note> a = request("a");
    const AssetHold<Note> b = request("b");
    turnstile.await_runs("b", 1);
    turnstile.await_runs("a", 1);
    EXPECT_THAT(tick(), IsEmpty());
    next_tick = 0; // A restore turns the ticks back.
    EXPECT_THAT(tick(), IsEmpty());
    const std::jthread opener([&] { turnstile.open("a"); });
    EXPECT_THAT(tick(), ElementsAre("Loaded a", "Loaded b"));
}

TEST_F(Requests, WhenFinishedHoldUpNoTick) {
    assets.set_arrival(Arrival::when_finished());
    write({{"top", ">a >b"}});
    turnstile.close("a");
    const AssetHold<Note> top = request("top");
    while (!assets.find<Note>("b")) tick();
    turnstile.await_runs("a", 1);
    EXPECT_EQ(assets.state(top.handle()), LoadState::Loading);
    for (const LoadProgress& progress : {assets.progress(), assets.progress(top.handle())}) {
        EXPECT_EQ(std::pair(progress.finished, progress.total), (std::pair<std::size_t, std::size_t>(1, 3)));
        EXPECT_FLOAT_EQ(progress.fraction, 2.5F / 3);
    }
    EXPECT_EQ(assets.progress(assets.find<Note>("b")).fraction, 1);
    turnstile.open("a");
    EXPECT_THAT(settle(), ElementsAre("Loaded a", "Loaded top"));
    EXPECT_EQ(assets.progress().fraction, 1);
}

TEST_F(Requests, ArriveWithTheirDependenciesWhichLoadOnce) {
    write({{"top", ">sub/left >right"}, {"sub/left", ">../a"}, {"right", ">a"}});
    const AssetHold<Note> top = request("top");
    assets.wait_for_io();
    EXPECT_EQ(assets.size(), 1);
    EXPECT_THAT(tick(), ElementsAre("Loaded a", "Loaded sub/left", "Loaded right", "Loaded top"));
    for (const Handle<Note> side : assets.get(top.handle())->needs) EXPECT_EQ(text(assets.get(side)->needs.at(0)), "A");
    EXPECT_EQ(turnstile.runs("a"), 1);
}

TEST_F(Requests, MayDependOnAPartOfAModel) {
    assets.set_loader<Handle<Mesh>>([](LoadContext& context) { return context.request<Mesh>("m.glb#mesh/0"); });
    const auto shape = assets.request<Handle<Mesh>>("shape");
    assets.set_unload_period(1);
    settle();
    EXPECT_NE(assets.get(*assets.get(shape.handle())), nullptr);
}

TEST_F(Requests, FailThroughAChainOrACycleAndNameIt) {
    write({{"top", ">a >mid"}, {"mid", ">none"}, {"x", ">y"}, {"y", ">z"}, {"z", ">x"}, {"self", ">self"}});
    write({{"mixed", ">m.glb#mesh/0"}});
    for (const Arrival arrival : {Arrival::after(1), Arrival::when_finished()}) {
        assets = Assets(folder.path());
        teach(assets);
        assets.set_arrival(arrival);
        assets.set_unload_period(1);
        std::vector holds{request("top"), request("x"), request("self"), request("mixed")};
        settle();
        EXPECT_THAT(assets.error(holds[0].handle()),
                    ::testing::ContainsRegex("top: needs \"mid\": .*mid: needs \"none\": .*none: cannot be read"));
        EXPECT_THAT(assets.error(holds[1].handle()), HasSubstr("cycle: x -> y -> z -> x"));
        EXPECT_THAT(assets.error(holds[2].handle()), HasSubstr("cycle: self -> self"));
        EXPECT_THAT(assets.error(holds[3].handle()), HasSubstr("is a orrery::Mesh, not a"));
        holds.clear();
        tick();
        EXPECT_EQ(assets.size(), 0);
    }
}

TEST_F(Requests, MadeAgainRetryTheirFailedDependencies) {
    write({{"top", ">late"}});
    const AssetHold<Note> top = request("top");
    EXPECT_THAT(tick(), ElementsAre("Failed late", "Failed top"));
    write({{"late", "L"}});
    request("top");
    EXPECT_THAT(tick(), ElementsAre("Loaded late", "Loaded top"));
}

TEST_F(Requests, WithEndlessDependenciesFail) {
    assets.set_loader<int>([](LoadContext& context) {
        context.request<int>(std::to_string(std::stoi(context.path().filename()) + 1));
        return 0;
    });
    EXPECT_THAT(assets.load<int>("0").error().message, HasSubstr("nest more than 256 deep"));
    EXPECT_EQ(assets.size(), 0);
}

TEST_F(Requests, ByRuleGetTheSameHandlesWhateverTheThreadsDo) {
    for (int file = 0; file < 12; ++file) {
        const std::string number = std::to_string(file);
        write({{"top" + number, ">leaf" + number + " >leaf" + std::to_string(file / 3)}, {"leaf" + number, "L"}});
    }
    std::set<std::vector<std::uint64_t>> outcomes;
    for (int run = 0; run < 20; ++run) {
        Assets store(folder.path());
        teach(store);
        std::vector<AnyAssetHold> holds;
        for (int file = 0; file < 12; ++file) {
            holds.push_back(store.request<Note>("top" + std::to_string(file)));
            if (file < run) store.wait_for_io();
        }
        std::vector<std::uint64_t> outcome;
        for (const AssetChanged& change : store.advance(0))
            outcome.insert(outcome.end(), {change.bits, store.stable_id(change.bits)});
        ASSERT_EQ(outcome.size(), 48);
        outcomes.insert(outcome);
    }
    EXPECT_EQ(outcomes.size(), 1);
}

TEST_F(Requests, InFlightAreFinishedByABlockingLoadAndThenStay) {
    assets.set_arrival(Arrival::after(100));
    assets.set_unload_period(1);
    write({{"top", ">a"}});
    const Handle<Note> top = request("top").handle();
    turnstile.await_runs("top", 1);
    EXPECT_EQ(*assets.load<Note>("top"), top);
    EXPECT_EQ(text(assets.get(top)->needs.at(0)), "A");
    EXPECT_THAT(settle(), ElementsAre("Loaded a", "Loaded top"));
    EXPECT_EQ(turnstile.runs("top"), 1);
    EXPECT_TRUE(assets.remove(top));
    EXPECT_THAT(tick(), ElementsAre("Unloaded a"));
}

TEST_F(Requests, AloneStartThreads) {
    std::set<std::thread::id> threads;
    assets.set_loader<int>([&](LoadContext&) { return threads.insert(std::this_thread::get_id()), 1; });
    const auto count_threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
    const auto before = count_threads();
    write({{"top", ">a"}, {"broken", ">b >none"}});
    ASSERT_TRUE(assets.load<int>("one") && assets.load<Note>("top"));
    EXPECT_FALSE(assets.load<Note>("broken"));
    EXPECT_THAT(tick(), IsEmpty());
    EXPECT_EQ(assets.size(), 3);
    EXPECT_LE(count_threads(), before);

    const AssetHold<int> two = assets.request<int>("two");
    assets.wait_for_io();
    EXPECT_EQ(threads.size(), 2);
}

TEST_F(Requests, AreCancelledWithTheirLastHold) {
    assets.set_arrival(Arrival::when_finished());
    turnstile.close("a");
    AssetHold<Note> first = request("a");
    AnyAssetHold second = first;
    const Handle<Note> handle = first.handle();
    turnstile.await_runs("a", 1);
    first = {};
    EXPECT_THAT(tick(), IsEmpty());
    second = {};
    EXPECT_THAT(tick(), ElementsAre("Unloaded a"));
    EXPECT_EQ(assets.state(handle), LoadState::Absent);
    assets.wait_for_io();
    EXPECT_EQ(turnstile.cancellations(), 1);

    turnstile.open("a");
    first = request("a");
    EXPECT_NE(first.handle(), handle);
    EXPECT_THAT(settle(), ElementsAre("Loaded a"));
}

TEST_F(Requests, CancelOnlyTheDependenciesThatNobodyElseWants) {
    assets.set_arrival(Arrival::when_finished());
    write({{"top", ">a >b"}});
    turnstile.close("a");
    turnstile.close("b");
    AssetHold<Note> top = request("top");
    while (assets.size() < 3) tick();
    const AssetHold<Note> b = request("b");
    top = {};
    EXPECT_THAT(tick(), ElementsAre("Unloaded top", ::testing::StartsWith("Unloaded")));
    turnstile.open("b");
    EXPECT_THAT(settle(), ElementsAre("Loaded b"));
}

TEST_F(Requests, FailIfADependencyIsRemovedMeanwhile) {
    assets.set_arrival(Arrival::when_finished());
    write({{"top", ">a"}});
    turnstile.close("a");
    const AssetHold<Note> top = request("top");
    while (assets.size() < 2) tick();
    EXPECT_TRUE(assets.remove(request("a").handle()));
    EXPECT_THAT(settle(), ElementsAre("Failed top"));
    EXPECT_THAT(assets.error(top.handle()), HasSubstr("was removed"));
}

TEST_F(Requests, AreUnloadedOnThePeriodOnceUnusedWithDependantsFirst) {
    assets.set_unload_period(5);
    write({{"top", ">a >b"}});
    AssetHold<Note> top = request("top");
    AssetHold<Mesh> mesh = assets.request<Mesh>("m.glb#mesh/0");
    const Handle<int> added = assets.add("added", 1);
    const AssetHold<Note> b = request("b");
    settle();
    const AssetHold<Note> a = assets.hold(assets.find<Note>("a"));
    EXPECT_EQ(assets.size(), 6);

    write({{"outer", ">inner"}, {"inner", "I"}});
    AssetHold<Note> inner = request("inner");
    AssetHold<Note> outer = request("outer");
    tick();
    inner = outer = top = {};
    mesh = {};
    ASSERT_EQ(next_tick, 14);
    EXPECT_THAT(tick(), IsEmpty());
    EXPECT_THAT(tick(), ElementsAre("Unloaded top", "Unloaded m.glb#mesh/0", "Unloaded m.glb", "Unloaded outer",
                                    "Unloaded inner"));
    EXPECT_EQ(assets.size(), 3);
    EXPECT_TRUE(assets.hold(added));
    EXPECT_FALSE(assets.hold(Handle<Note>(added.bits())));
}

TEST_F(Requests, LeaveTicksWithoutAllocationsAndAskForUsesOnlyWhenInDoubt) {
    ASSERT_TRUE(succeeds(assets.watch(true)));
    assets.set_unload_period(10);
    AssetHold<Note> a = request("a");
    const std::uint64_t bits = a.bits();
    settle();
    int asked = 0;
    const auto run_100_ticks = [&] {
        for (int count = 0; count < 100; ++count)
            assets.advance(next_tick++, [&](FunctionRef<void(std::uint64_t)> mark) { ++asked, mark(bits); });
    };
    run_100_ticks();
    EXPECT_EQ(asked, 0);
    a = {};
    EXPECT_EQ(count_allocations(run_100_ticks), 0);
    EXPECT_EQ(asked, 10);
    EXPECT_EQ(assets.state(bits), LoadState::Ready);
}

TEST_F(Requests, EndWithTheStoreWhileRunningWaitingOrQueued) {
    write({{"top", ">a"}});
    turnstile.close("b");
    std::vector<AssetHold<Note>> holds;
    {
        Assets store(folder.path());
        teach(store);
        holds = {store.request<Note>("top"), store.request<Note>("b")};
        turnstile.await_runs("top", 1);
        turnstile.await_runs("b", 1);
        for (int file = 0; file < 50; ++file) holds.push_back(store.request<Note>(std::to_string(file) + "/b"));
    }
    EXPECT_EQ(turnstile.cancellations(), turnstile.runs("b"));
    EXPECT_LE(turnstile.runs("b"), 10);
    EXPECT_TRUE(AssetHold<Note>(holds.back()));
}

TEST_F(Requests, RaceWithCompletionCancellationAndShutdown) {
    constexpr int files = 8;
    for (int file = 0; file < files; ++file) {
        const std::string name = std::to_string(file);
        write({{name, name + (file < 2 ? "" : " >" + std::to_string(file - 1) + " >" + std::to_string(file / 3))}});
    }
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        RandomStream random(seed);
        Assets store(folder.path());
        teach(store);
        store.set_unload_period(2);
        std::vector<AssetHold<Note>> holds(files);
        for (std::uint64_t step = 0; step < 100; ++step) {
            const std::uint32_t file = random.below(files);
            switch (random.below(8)) {
            case 0: store.set_arrival(file < 4 ? Arrival::when_finished() : Arrival::after(file - 3)); break;
            case 1:
            case 2: holds[file] = store.request<Note>(std::to_string(file)); break;
            case 3: std::thread([hold = std::move(holds[file])] {}).join(); break;
            case 4:
                if (file == 3) ASSERT_TRUE(succeeds(store.load<Note>("3")));
                break;
            default: store.advance(step);
            }
            for (const AssetHold<Note>& hold : holds) {
                if (!hold || store.state(hold.handle()) == LoadState::Loading) continue;
                const Note* const note = store.get(hold.handle());
                ASSERT_NE(note, nullptr) << store.error(hold.handle());
                ASSERT_EQ(note->text, store.name(hold.handle()));
                for (const Handle<Note> needed : note->needs) ASSERT_NE(store.get(needed), nullptr);
            }
        }
    }
}

} // namespace
} // namespace orrery::testing
