// The panels that watch a run: timeline, systems, events and cells.

#include "monitors/cells_map.h"
#include "monitors/events_history.h"
#include "monitors/readouts.h"
#include "monitors/systems_layout.h"
#include "rig.h"

#include <orrery/scene/origin.h>
#include <orrery/streaming/detail/streaming_access.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <random>

namespace orrery::editor {
namespace {

using ::testing::ElementsAre;
using testing::succeeds;

struct Fuel {
    int litres = 0;
};

struct Ping {
    int number = 0;
};

struct Spark {
    int number = 0;
};

std::uint64_t tick_of(Rig& rig) {
    return rig.space().app.schedule().ticks();
}

/// Leaves the game paused.
void play_until(Rig& rig, std::uint64_t tick) {
    while (tick_of(rig) < tick) {
        ASSERT_TRUE(succeeds(rig.space().playback.step()));
        const std::uint64_t before = tick_of(rig);
        rig.frames();
        ASSERT_EQ(tick_of(rig), before + 1);
    }
    rig.frames();
}

TEST(Readouts, AreShortAndKeepTheirMeaning) {
    EXPECT_EQ(duration_readout(0.42), "0.4 us");
    EXPECT_EQ(duration_readout(125.2), "125 us");
    EXPECT_EQ(duration_readout(999.7), "1.00 ms");
    EXPECT_EQ(duration_readout(16'670), "16.7 ms");
    EXPECT_EQ(count_readout(999), "999");
    EXPECT_EQ(count_readout(1'048'576), "1,048,576");
    EXPECT_EQ(unqualified_name("game::Pair<orrery::Mesh, game::{anonymous}::Hit>"), "Pair<Mesh, Hit>");
    EXPECT_EQ(unqualified_name("game::(anonymous namespace)::Hit"), "Hit");
}

class Timeline : public ::testing::Test {
public:
    Timeline() { rig.click("tab/Timeline"); }

    float height() { return rig.world().get<Transform>(balloon)->position.y; }

    Entity balloon;
    Rig rig{[this](App& app) {
                balloon = app.world().spawn(Transform{});
                app.add_system("rise",
                               [](Query<Transform> all) { all.each([](Transform& one) { ++one.position.y; }); });
            },
            {.checkpoint_ticks = 5}};
};

TEST_F(Timeline, SaysWhatToDoUnlessTheGamePlays) {
    EXPECT_TRUE(rig.shows("timeline/notice"));
    rig.click("timeline/Previous");
    EXPECT_FALSE(rig.space().playback.playing());
    play_until(rig, 1);
    EXPECT_FALSE(rig.shows("timeline/notice"));
    EXPECT_TRUE(rig.shows("timeline/plot"));
    ASSERT_TRUE(succeeds(rig.space().playback.stop()));
    rig.frames();
    EXPECT_TRUE(rig.shows("timeline/notice"));
}

TEST_F(Timeline, DraggingScrubsBackAndForthToTheNearestCheckpoint) {
    play_until(rig, 20);
    rig.move(rig.middle("timeline/stop/15") + glm::vec2(4, -20));
    EXPECT_EQ(height(), 20);
    rig.press();
    EXPECT_EQ(height(), 15);
    rig.move(rig.middle("timeline/stop/5"));
    EXPECT_EQ(height(), 5);
    rig.move({0, 0});
    EXPECT_EQ(height(), 0);
    rig.move(rig.middle("timeline/stop/10"));
    const std::uint64_t epoch = rig.world().epoch();
    rig.frames(3);
    EXPECT_EQ(rig.world().epoch(), epoch) << "a mouse that rests restores nothing";
    rig.release();
    rig.move(rig.middle("timeline/stop/20"));
    EXPECT_EQ(height(), 10);

    play_until(rig, 11);
    EXPECT_FALSE(rig.shows("timeline/stop/20"));
}

TEST_F(Timeline, TheButtonsGoFromCheckpointToCheckpoint) {
    play_until(rig, 12);
    std::vector<float> heights;
    for (const char* const button : {"Previous", "Previous", "Previous", "Previous", "Next", "Next"}) {
        rig.click(std::string("timeline/") + button);
        heights.push_back(height());
    }
    EXPECT_THAT(heights, ElementsAre(10, 5, 0, 0, 5, 10));
}

TEST_F(Timeline, AClickPausesARunningGame) {
    play_until(rig, 6);
    ASSERT_TRUE(succeeds(rig.space().playback.play()));
    rig.click("timeline/stop/5");
    EXPECT_FALSE(rig.space().playback.running());
    EXPECT_EQ(height(), 5);
}

TEST_F(Timeline, SetsTheTimeScale) {
    rig.drag(rig.middle("timeline/Speed"), {0, rig.middle("timeline/Speed").y});
    EXPECT_NEAR(rig.space().app.clock().time_scale(), 0.05, 1e-6);
    rig.click("timeline/1x");
    EXPECT_EQ(rig.space().app.clock().time_scale(), 1);
}

detail::SystemGraph random_graph(std::mt19937& random) {
    detail::SystemGraph graph;
    for (std::uint32_t stage = 0; stage < 4; ++stage) {
        graph.phases.push_back("Phase " + std::to_string(stage * 2 / 3));
        const auto first = static_cast<std::uint32_t>(graph.nodes.size());
        for (auto after = first, end = first + 1 + static_cast<std::uint32_t>(random() % 9); after < end; ++after) {
            graph.nodes.push_back({std::string(1 + random() % 40, 'x'), stage});
            for (std::uint32_t before = first; before < after; ++before) {
                if (random() % 3 == 0) graph.links.push_back({before, after, false, random() % 2 ? "game::Fuel" : ""});
            }
        }
    }
    return graph;
}

TEST(SystemsLayout, KeepsNodesApartBetweenTheirBarriersAndClearOfLinks) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < 50; ++round) {
        const detail::SystemGraph graph = random_graph(random);
        const SystemsLayout layout(graph, [](std::string_view line) { return static_cast<float>(line.size()) / 2; });
        const auto nodes_within = [&](glm::vec2 low, glm::vec2 high) {
            return std::ranges::count_if(layout.nodes, [&](const SystemsLayout::Box& box) {
                return low.x < box.high.x && high.x > box.low.x && low.y < box.high.y && high.y > box.low.y;
            });
        };
        ASSERT_EQ(layout.barriers.size(), 4U);
        ASSERT_EQ(layout.phases.size(), 3U);
        for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
            const auto [low, high] = layout.nodes[node];
            const std::uint32_t stage = graph.nodes[node].stage;
            ASSERT_EQ(nodes_within(low, high), 1);
            ASSERT_GT(low.x, stage > 0 ? layout.barriers[stage - 1] : 0);
            ASSERT_LT(high.x, layout.barriers[stage]);
            ASSERT_LE(high.y, layout.size.y);
        }
        for (std::size_t link = 0; link < graph.links.size(); ++link) {
            const std::vector<glm::vec2>& points = layout.links[link].points;
            ASSERT_EQ(layout.links[link].label, graph.links[link].conflict.empty() ? "" : "Fuel");
            ASSERT_EQ(points.front().x, layout.nodes[graph.links[link].before].high.x);
            ASSERT_EQ(points.back().x, layout.nodes[graph.links[link].after].low.x);
            for (std::size_t end = 1; end < points.size(); ++end) {
                ASSERT_LT(points[end - 1].x, points[end].x);
                ASSERT_EQ(nodes_within(glm::min(points[end - 1], points[end]), glm::max(points[end - 1], points[end])),
                          0);
            }
        }
    }
}

class Systems : public ::testing::Test {
public:
    Systems() { rig.click("tab/Systems"); }

    Landmark node(const std::string& name) const { return rig.find("systems/node/" + name); }
    float width(const std::string& name) const { return node(name).high.x - node(name).low.x; }

    Rig rig{[](App& app) {
        app.add_system("fill", [](Query<Fuel>) {}).in(Phase::Input);
        app.add_system("burn %s##", [](Query<Fuel>) {}).in(Phase::Input).every(2);
        app.add_system("apart", [] {}).in(Phase::Input);
    }};
};

TEST_F(Systems, TheGraphShowsBeforeAnyTickAndFollowsTheSchedule) {
    EXPECT_LT(node("fill").high.x, node("burn %s##").low.x);
    EXPECT_EQ(node("fill").low.x, node("apart").low.x);
    rig.move(rig.middle("systems/node/burn %s##"));
    rig.frames(2);
    EXPECT_TRUE(rig.shows("systems/tooltip/burn %s##"));

    Schedule& schedule = rig.space().app.schedule();
    schedule.add_system("late", [] {}).in(Phase::Input).after("missing");
    rig.frames();
    EXPECT_TRUE(rig.shows("systems/notice"));
    schedule.add_system("missing", [] {}).in(Phase::Input);
    schedule.remove_system("apart");
    rig.frames();
    EXPECT_LT(node("missing").high.x, node("late").low.x);
    EXPECT_FALSE(rig.shows("systems/node/apart"));
}

TEST_F(Systems, TheGraphZoomsScrollsAndFits) {
    const float before = width("fill");
    rig.move(rig.middle("systems/node/fill"));
    rig.scroll(4);
    EXPECT_NEAR(width("fill") / before, 2.07, 0.05);
    const glm::vec2 start = rig.middle("systems/node/burn %s##");
    rig.drag(rig.middle("systems/graph"), rig.middle("systems/graph") - glm::vec2(50, 0));
    EXPECT_NEAR(rig.middle("systems/node/burn %s##").x, start.x - 50, 1);
    rig.click("systems/Fit");
    EXPECT_GE(node("fill").low.x, rig.find("systems/graph").low.x);
    EXPECT_LE(node("orrery.propagate").high.x, rig.find("systems/graph").high.x);
}

TEST_F(Systems, TheTableSortsAndLeadsBackToTheGraph) {
    play_until(rig, 4);
    rig.click("systems/Table");
    const auto row = [&](const std::string& name) { return rig.middle("systems/row/" + name).y; };
    EXPECT_LT(row("fill"), row("apart"));
    rig.click("systems/column/Runs");
    rig.click("systems/column/Runs");
    EXPECT_LT(row("burn %s##"), row("fill"));
    rig.click("systems/column/System");
    EXPECT_LT(row("apart"), row("burn %s##"));
    rig.double_click("systems/row/apart");
    rig.frames();
    EXPECT_TRUE(rig.shows("systems/node/apart"));
}

class EventCounts : public ::testing::Test {
public:
    void tick(std::uint64_t number, int pings, int sparks = 0) {
        for (int index = 0; index < pings; ++index) events.send(Ping{index});
        for (int index = 0; index < sparks; ++index) events.send(Spark{index});
        history.record(number, events, alerts);
    }

    const EventHistory::Row& total(std::size_t priority) const { return history.buckets()[priority].total; }

    Events events;
    Alerts alerts;
    EventHistory history;
};

TEST_F(EventCounts, GoByTickAndBucket) {
    tick(1, 2);
    events.configure<Spark>({.priority = ChannelPriority::Render, .overflow = ChannelOverflow::DropOldest, .limit = 4});
    const Listener<Spark> slow = events.listener<Spark>();
    alerts.raise("hot");
    tick(2, 0, 7);
    tick(3, 4);
    EXPECT_THAT(total(0).per_tick, ElementsAre(0, 1, 0));
    EXPECT_TRUE(history.buckets()[1].channels.empty());
    EXPECT_THAT(total(2).per_tick, ElementsAre(2, 0, 4));
    EXPECT_EQ(total(2).rate(), 2);
    EXPECT_THAT(history.buckets()[3].channels.at(0)->per_tick, ElementsAre(7, 0));
    EXPECT_EQ(total(3).report.depth, 4U);
    EXPECT_EQ(total(3).report.dropped, 3U);
}

TEST_F(EventCounts, ForgetTicksThatWereUndoneOrAreOld) {
    for (int number = 1; number <= 4; ++number) tick(number, number);
    tick(3, 9);
    EXPECT_THAT(total(2).per_tick, ElementsAre(1, 2, 9));
    tick(50, 5);
    EXPECT_THAT(total(2).per_tick, ElementsAre(5));
    for (std::uint64_t number = 51; number < 700; ++number) tick(number, 1);
    EXPECT_EQ(total(2).per_tick, std::vector<float>(EventHistory::kept_ticks, 1));
}

TEST_F(EventCounts, TellTheBudgetAndWhatItHolds) {
    events.set_budget({.events_per_tick = 3, .aging = 7});
    tick(1, 5);
    history.refresh(events, alerts);
    EXPECT_EQ(history.budget().events_per_tick, 3U);
    EXPECT_EQ(history.budget().aging, 7U);
    EXPECT_EQ(total(2).held, 5U);
    events.set_budget({});
    history.refresh(events, alerts);
    EXPECT_EQ(history.budget().events_per_tick, 0U);
    EXPECT_EQ(total(2).held, 0U);
}

TEST(EventsPanel, PlotsTicksThatRanWhileItWasHidden) {
    Rig rig([](App& app) {
        app.events().configure<Ping>({.priority = ChannelPriority::Physics});
        app.add_system("ping", [](Writer<Ping> pings) { pings.send({}); });
    });
    rig.click("tab/Events");
    EXPECT_TRUE(rig.shows("events/notice"));
    EXPECT_TRUE(rig.shows("events/row/P3 Render"));
    EXPECT_FALSE(rig.shows("events/row/Ping"));
    rig.click("events/Unused");
    EXPECT_LT(rig.middle("events/row/P1 Physics").y, rig.middle("events/row/Ping").y);
    EXPECT_LT(rig.middle("events/row/Ping").y, rig.middle("events/row/P2 Logic").y);
    rig.click("events/Unused");
    rig.click("tab/Timeline");
    play_until(rig, 3);
    rig.click("tab/Events");
    EXPECT_TRUE(rig.shows("events/plot/Events"));
    rig.click("events/row/Ping");
    EXPECT_TRUE(rig.shows("events/plot/Ping"));
}

TEST(RunPanels, StillWorkAfterBeingSqueezed) {
    Rig rig;
    play_until(rig, 2);
    const glm::vec2 usual = rig.middle("splitter/bottom");
    rig.drag(usual, {usual.x, 719});
    for (const char* const tab : {"tab/Events", "tab/Systems", "tab/Timeline"}) rig.click(tab);
    rig.drag(rig.middle("splitter/bottom"), usual);
    EXPECT_TRUE(rig.shows("timeline/stop/0"));
    rig.click("tab/Systems");
    EXPECT_TRUE(rig.shows("systems/node/orrery.propagate_before_physics"));
}

TEST(CellTiles, MatchAPlainGroupingAtEveryLevel) {
    std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed)
    const auto coordinate = [&] { return static_cast<std::int32_t>(random() % 60) - 30; };
    std::multimap<CellCoord, CellLook> cells{{{-CellCoord::limit, CellCoord::limit}, CellLook::Failed},
                                             {{CellCoord::limit, -CellCoord::limit}, CellLook::Active}};
    for (int count = 0; count < 600; ++count)
        cells.emplace(CellCoord{coordinate(), coordinate()}, static_cast<CellLook>(random() % cell_look_count));
    CellTiles tiles;
    for (const auto& [cell, look] : cells) tiles.add(cell, look);

    using Seen = std::vector<std::pair<CellCoord, CellLook>>;
    for (const int level : {2, 0, 1, 3, 5, 30}) {
        for (int round = 0; round < 10; ++round) {
            const CellCoord low{coordinate(), round == 0 ? -CellCoord::limit : coordinate()};
            const CellCoord high{round == 0 ? CellCoord::limit : low.x + 20, coordinate()};
            const auto down = [&](std::int32_t number) {
                return static_cast<std::int32_t>(std::floor(number / std::pow(2.0, level)));
            };
            std::map<CellCoord, CellLook> expected;
            for (const auto& [cell, look] : cells) {
                const CellCoord at{down(cell.x), down(cell.z)};
                if (at.x >= down(low.x) && at.x <= down(high.x) && at.z >= down(low.z) && at.z <= down(high.z))
                    expected[at] = std::max(expected[at], look);
            }
            Seen seen;
            tiles.each(level, low, high, [&](const CellTiles::Tile& tile) { seen.emplace_back(tile.at, tile.look); });
            ASSERT_EQ(seen, Seen(expected.begin(), expected.end())) << level;
        }
    }
}

/// Ten cells of 16 metres along X have land. The one thing, in cell (1, 0), has lost its file.
class Cells : public ::testing::Test {
public:
    Cells() {
        std::string cells = R"({"x": 1, "z": 0, "layer": "things", "file": "lost.scene.json"})";
        for (int x = 0; x < 10; ++x) {
            folder.write(std::format("{}.scene.json", x), R"({"entities": []})");
            cells += std::format(R"(, {{"x": {0}, "z": 0, "layer": "land", "file": "{0}.scene.json"}})", x);
        }
        folder.write(CellManifest::file_name,
                     R"({"cell_size": 16, "layers": ["land", "things"], "cells": [)" + cells + "]}");
        rig.click("tab/Cells");
    }

    void open() {
        ASSERT_TRUE(succeeds(open_streamed_world(rig.world(), folder.path())));
        rig.space().touch();
        rig.frames(2);
    }

    testing::TemporaryFolder folder;
    Entity player;
    Rig rig{[this](App& app) {
        app.add_plugin(streaming_plugin());
        app.world().set_resource(StreamingSettings{.reads_per_tick = 100, .read_ticks = 1});
        player = app.world().spawn(Transform::at(8, 0, 8),
                                   StreamingSource{.load_radius = 26, .visible_radius = 9, .active_radius = 1});
    }};
};

TEST_F(Cells, SaysSoWhileNoWorldIsStreamed) {
    EXPECT_TRUE(rig.shows("cells/notice"));
    open();
    EXPECT_TRUE(rig.shows("cells/map"));
    close_streamed_world(rig.world());
    rig.frames();
    EXPECT_TRUE(rig.shows("cells/notice"));
}

TEST_F(Cells, TheMapFollowsTheSourceUntilItIsDragged) {
    open();
    const glm::vec2 middle = rig.middle("cells/map");
    const auto points_at = [&](const std::string& cell) {
        rig.move(middle + glm::vec2(7, 7));
        rig.frames(2);
        return rig.shows("cells/tooltip/" + cell);
    };
    EXPECT_TRUE(points_at("(0, 0)"));
    rig.world().edit<Transform>(player)->position = {130, 0, -14};
    ASSERT_TRUE(succeeds(shift_origin(rig.world(), rig.space().app.events(), {96, 0, 0})));
    rig.space().touch();
    EXPECT_TRUE(points_at("(8, -1)"));
    rig.drag(middle, middle + glm::vec2(60, 0));
    EXPECT_NEAR(rig.middle("cells/source").x, middle.x + 60, 1);
    EXPECT_TRUE(rig.space().selection.empty());
    rig.click("cells/source");
    EXPECT_EQ(rig.space().selection.primary(), player);
    rig.click("cells/Follow");
    EXPECT_NEAR(rig.middle("cells/source").x, middle.x, 1);
}

TEST_F(Cells, TheMapDraws256SourcesAndNoMore) {
    open();
    const auto rings_after_adding = [&](int count) {
        for (; count > 0; --count) rig.world().spawn(Transform::at(8, 0, 8), StreamingSource{.active_radius = 9});
        rig.space().touch();
        rig.frames(2);
        return rig.ink(IM_COL32(180, 250, 180, 255));
    };
    const std::ptrdiff_t nearly = rings_after_adding(254);
    const std::ptrdiff_t full = rings_after_adding(1);
    EXPECT_GT(full, nearly);
    EXPECT_EQ(rings_after_adding(1), full);
}

TEST_F(Cells, TheTotalsMatchWhatStreamingSaysOfEachCell) {
    open();
    const Streaming& streaming = rig.world().resource<Streaming>();
    const CellManifest& manifest = *detail::state_of(streaming).manifest;
    CellMap map;
    const auto check = [&](std::optional<std::uint32_t> only) {
        std::array<std::size_t, cell_look_count> expected{};
        for (int index = 0; index < 20 * 10; ++index) {
            const CellCoord cell{index / 10 - 5, index % 10 - 5};
            CellLook look = CellLook::Unloaded;
            bool has_file = false;
            for (std::uint32_t layer = only.value_or(0); layer <= only.value_or(1); ++layer) {
                look = std::max(look, cell_look(streaming.status(cell, manifest.layers[layer])));
                has_file |= manifest.find(cell, layer) != nullptr;
            }
            expected[static_cast<std::size_t>(look)] += has_file || look != CellLook::Unloaded ? 1 : 0;
        }
        map.update(streaming, only);
        EXPECT_EQ(map.counts, expected);
    };
    for (std::uint64_t tick = 0; tick < 8; ++tick) {
        play_until(rig, tick);
        rig.space().app.assets().wait_for_io();
        for (const std::optional<std::uint32_t> layer : {std::optional(0U), std::optional(1U), {}}) check(layer);
    }
    // The source reaches five by five cells but for the corners, and sees a cross of five.
    EXPECT_THAT(map.counts, ElementsAre(7, 16, 3, 1, 0, 0, 1));
    EXPECT_EQ(map.high, (CellCoord{9, 0}));
}

} // namespace
} // namespace orrery::editor
