#include "notes.h"

#include <orrery/assets/detail/timeline.h>
#include <orrery/core/hash.h>

#include <array>

namespace orrery::testing {
namespace {

class Timeline : public NotesTest {
protected:
    Timeline() {
        write({{"a", "A >b"}, {"b", "B"}, {"c", "C >b >bad"}, {"d", "D"}, {"bad", "fail"}});
        detail::set_rewind_window(assets, 10);
    }

    void rewind(std::uint64_t to) {
        detail::rewind_assets(assets, to);
        next_tick = to + 1;
    }

    void run_until(std::uint64_t last) {
        while (next_tick <= last) tick();
    }
};

TEST_F(Timeline, AnAssetIsReadyOnlyFromTheTickOfItsArrival) {
    run_until(2);
    const AssetHold<Note> a = request("a");
    EXPECT_THAT(tick(), ElementsAre("Loaded b", "Loaded a"));
    run_until(6);

    rewind(1);
    EXPECT_EQ(assets.state(a.handle()), LoadState::Loading);
    EXPECT_EQ(assets.get(a.handle()), nullptr);
    EXPECT_THAT(assets.all<Note>(), IsEmpty());
    EXPECT_THAT(tick(), IsEmpty());
    EXPECT_EQ(request("a").handle(), a.handle());
    EXPECT_THAT(tick(), ElementsAre("Loaded b", "Loaded a"));
    EXPECT_EQ(text(a.handle()), "A");
    EXPECT_EQ(turnstile.runs("a"), 1);
}

TEST_F(Timeline, ALoadInFlightDoesNotArriveInATickThatIsRunAgain) {
    assets.set_arrival(Arrival::when_finished());
    turnstile.close("d");
    const AssetHold<Note> d = request("d");
    run_until(5);
    turnstile.open("d");
    assets.wait_for_io();
    rewind(2);
    run_until(5);
    EXPECT_EQ(assets.state(d.handle()), LoadState::Loading);
    EXPECT_THAT(tick(), ElementsAre("Loaded d"));
}

TEST_F(Timeline, AnotherFutureDoesNotWaitForTheFirst) {
    run_until(8);
    const AssetHold<Note> a = request("a");
    run_until(10);
    rewind(1);
    tick();
    const AssetHold<Note> again = request("a");
    const AssetHold<Note> d = request("d");
    EXPECT_THAT(tick(), ElementsAre("Loaded b", "Loaded a", "Loaded d"));
    EXPECT_THAT(settle(), IsEmpty());
}

TEST_F(Timeline, ABlockingLoadIsUndoneAndDoneAgain) {
    run_until(2);
    const Handle<Note> a = *assets.load<Note>("a");
    rewind(1);
    EXPECT_FALSE(assets.find<Note>("a"));
    tick();
    EXPECT_EQ(*assets.load<Note>("a"), a);
    EXPECT_EQ(text(assets.get(a)->needs.at(0)), "B");
    EXPECT_EQ(turnstile.runs("a"), 1);
}

TEST_F(Timeline, AnAssetStaysWhileACheckpointCouldNameIt) {
    assets.set_unload_period(5);
    const Handle<Note> d = [&] {
        const AssetHold<Note> hold = request("d");
        run_until(3);
        return hold.handle();
    }();
    run_until(15);
    EXPECT_EQ(text(d), "D");
    EXPECT_THAT(tick(), ElementsAre("Unloaded d"));
}

TEST_F(Timeline, ALoadOfASaveEndsWhatARewindHid) {
    const AssetHold<Note> d = request("d");
    run_until(3);
    rewind(0);
    next_tick = 500;
    tick();
    EXPECT_EQ(text(d.handle()), "D");
}

// Requests, failures and new tries at random, with the last few ticks run again after each.
TEST_F(Timeline, TicksThatAreRunAgainSeeWhatTheySawBefore) {
    const std::array<std::string, 5> names{"a", "b", "c", "d", "bad"};
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
        assets = Assets(folder.path());
        teach(assets);
        detail::set_rewind_window(assets, 10);
        assets.set_arrival(seed % 3 == 0 ? Arrival::when_finished()
                                         : Arrival::after(static_cast<std::uint32_t>(seed % 3)));
        next_tick = 1;
        std::map<std::string, std::pair<std::uint64_t, AssetHold<Note>>> first_asked;
        const auto play = [&] {
            const std::uint64_t now = next_tick;
            Changes seen = tick();
            for (const std::string& name : names) {
                Hasher dice;
                dice.add(seed * 100 + now);
                dice.add(name);
                if (dice.digest() % 5 == 0) {
                    const AssetHold<Note> hold = request(name);
                    first_asked.try_emplace(name, now, hold);
                }
                seen.emplace_back(assets.find<Note>(name) ? "found" : "not found");
                if (const auto asked = first_asked.find(name); asked != first_asked.end() && asked->second.first <= now)
                    seen.push_back(std::to_string(static_cast<int>(assets.state(asked->second.second.handle()))));
            }
            return seen;
        };
        std::vector<Changes> seen(1);
        for (std::uint64_t last = 1; last <= 25; ++last) {
            seen.push_back(play());
            rewind(last - std::min(last, 1 + (seed + last) % 7));
            while (next_tick <= last) {
                const std::uint64_t now = next_tick;
                ASSERT_EQ(play(), seen[now]) << "seed " << seed << ", tick " << now << " after " << last;
            }
        }
    }
}

} // namespace
} // namespace orrery::testing
