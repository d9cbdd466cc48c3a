#include "commands.h"
#include "rig.h"

#include <orrery/scene/simulation.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

#include <fstream>

namespace orrery::editor {
namespace {

using ::testing::HasSubstr;
using testing::succeeds;
using enum KeyCode;

struct Fuse {
    int left = 1000;
};

/// A bomb that burns down, and fails or exits on request.
class ShellTest : public ::testing::Test {
public:
    void prepare(App& app) {
        app.schemas().add<Fuse>("Fuse").field(1, "left", &Fuse::left);
        bomb = app.world().spawn(Transform{}, Name{"Bomb"}, Fuse{});
        app.controls().bind(cut, Space).bind(freeze, P);
        app.on_frame([&app](const World&, FixedStep& clock, AppExit&) {
            if (app.controls().pressed(freeze)) clock.set_paused(!clock.paused());
        });
        app.add_system("burn",
                       [this](Query<Fuse> fuses, const Input& input, AppExit& exit, Commands commands) -> Result<> {
                           if (fails) return Error{"the fuse is wet"};
                           exit.requested = exits;
                           fuses.each([&](Fuse& fuse) { fuse.left -= input.pressed(cut) ? 100 : 1; });
                           commands.spawn(Transform{});
                           return {};
                       });
    }

    std::string read(const std::string& name) const {
        std::ifstream file(rig.folder() / name);
        return {std::istreambuf_iterator<char>(file), {}};
    }
    void write(const std::string& name, std::string_view bytes) const { std::ofstream(rig.folder() / name) << bytes; }
    bool has_file(const std::string& name) const { return exists(rig.folder() / name); }

    void change(const std::string& name = "Dud") { ASSERT_TRUE(succeeds(space.edits.rename(bomb, name))); }
    void choose(const std::string& file) { rig.frames(2), rig.type(file), rig.keys({Enter}), rig.frames(2); }
    int left() { return rig.world().get<Fuse>(bomb)->left; }
    std::uint64_t tick() { return space.app.schedule().ticks(); }
    std::string last_message() const { return space.messages().empty() ? "" : space.messages().back().text; }

    static constexpr InputAction cut{"cut"};
    static constexpr FrameAction freeze{"freeze"};
    bool fails = false;
    bool exits = false;
    Entity bomb;
    Rig rig{[this](App& app) { prepare(app); }, {.autosave_seconds = 1, .checkpoint_ticks = 2}};
    Workspace& space = rig.space();
};

TEST_F(ShellTest, ShortcutsAndMenusCreateDuplicateDeleteUndoAndRedo) {
    rig.keys({LeftControl, LeftShift, N});
    const Entity made = space.selection.primary();
    ASSERT_TRUE(succeeds(space.edits.reparent(bomb, {.parent = made})));
    space.selection.add(bomb);
    rig.keys({RightControl, D});
    EXPECT_EQ(rig.world().entity_count(), 4U);
    rig.keys({Delete});
    EXPECT_EQ(rig.world().entity_count(), 2U);
    rig.keys({LeftControl, Z});
    EXPECT_EQ(rig.world().entity_count(), 4U);
    rig.click("menu/Edit");
    rig.click("menu/Undo");
    EXPECT_EQ(rig.world().entity_count(), 2U);
    rig.keys({LeftControl, LeftShift, Z});
    EXPECT_EQ(rig.world().entity_count(), 4U);
    rig.keys({LeftControl, Y});
    EXPECT_EQ(rig.world().entity_count(), 2U);
}

TEST_F(ShellTest, AShortcutCountsWhenCtrlIsLetGoInTheFrameOfItsKey) {
    change();
    rig.hold(LeftControl, true);
    rig.at_once({DeviceEvent::button(Z, true), DeviceEvent::button(LeftControl, false), DeviceEvent::button(Z, false)});
    EXPECT_EQ(space.name_of(bomb), "Bomb");
}

TEST_F(ShellTest, NothingTicksUntilPlayAndStopBringsBackTheEditedWorld) {
    change();
    rig.frames(61); // The autosave gives the bomb a persistent id.
    const std::uint64_t edited = state_hash(rig.world());
    EXPECT_EQ(tick(), 0U);

    rig.click("toolbar/Play");
    rig.frames(10);
    rig.click("toolbar/Pause");
    const int paused = left();
    EXPECT_LE(paused, 990);
    rig.frames(10);
    rig.click("toolbar/Step");
    rig.frames(10);
    EXPECT_EQ(left(), paused - 1);

    change("Changed while playing");
    rig.click("toolbar/Stop");
    rig.frames(10);
    EXPECT_EQ(state_hash(rig.world()), edited);
    EXPECT_EQ(tick(), 0U);
    rig.keys({LeftControl, Z});
    EXPECT_EQ(space.name_of(bomb), "Bomb");
}

TEST_F(ShellTest, TheGameGetsKeysOnlyWhileItHasTheViewport) {
    rig.keys({Space});
    rig.keys({LeftControl, P});
    rig.frames(3);
    EXPECT_EQ(left(), 1000 - static_cast<int>(tick()));
    rig.keys({Space});
    EXPECT_EQ(left(), 1000 - static_cast<int>(tick()) - 99);

    rig.click("tab/Log");
    rig.keys({Space});
    EXPECT_EQ(left(), 1000 - static_cast<int>(tick()) - 99);
    rig.click("viewport/picture");
    rig.keys({Escape});
    EXPECT_TRUE(space.playback.playing() && !space.playback.running());
}

TEST_F(ShellTest, TheGamesOwnPauseIsApartFromTheEditors) {
    rig.keys({LeftControl, P});
    rig.keys({P});
    const std::uint64_t frozen = tick();
    rig.keys({LeftControl, S});
    EXPECT_EQ(tick(), frozen);
    EXPECT_FALSE(has_file("test.scene.json"));
    rig.keys({P});
    EXPECT_GT(tick(), frozen);
    rig.keys({LeftControl, P});
    EXPECT_FALSE(space.playback.running() || space.app.clock().paused());
}

TEST_F(ShellTest, SavingAsksBeforeItGivesUpWhatWasChangedWhilePlaying) {
    rig.keys({F10});
    change();
    rig.keys({LeftControl, S});
    rig.click("dialog/Cancel");
    ASSERT_TRUE(succeeds(space.playback.scrub(0)));
    EXPECT_EQ(space.name_of(bomb), "Bomb");
    change("Squib");
    ASSERT_TRUE(succeeds(space.playback.scrub(0)));
    EXPECT_EQ(space.name_of(bomb), "Squib");

    change();
    rig.keys({LeftControl, S});
    rig.click("dialog/Stop");
    EXPECT_THAT(read("test.scene.json"), HasSubstr("Bomb"));
}

TEST_F(ShellTest, AnAutosaveInTheWayIsKeptAndAutosavingGoesOn) {
    write("old.scene.json.autosave", "stale");
    write("bad.scene.json", R"({"entities": []})");
    write("bad.scene.json.autosave", "broken");
    rig.keys({LeftControl, LeftShift, S});
    choose("old");
    EXPECT_EQ(read("old.scene.json.autosave.1"), "stale");
    rig.keys({LeftControl, O});
    choose("bad.scene.json");
    rig.click("dialog/Recover");
    rig.click("dialog/Close");
    ASSERT_TRUE(succeeds(space.edits.create("Fresh")));
    rig.frames(61);
    EXPECT_EQ(read("bad.scene.json.autosave.1"), "broken");
    EXPECT_THAT(read("bad.scene.json.autosave"), HasSubstr("Fresh"));
}

TEST_F(ShellTest, ScrubbingGoesBackAndForthAndPlayingOnGivesUpTheFuture) {
    ASSERT_TRUE(succeeds(space.playback.play()));
    std::map<std::uint64_t, std::uint64_t> hashes;
    for (; tick() < 9; rig.frames()) hashes[tick()] = state_hash(rig.world());
    hashes[9] = state_hash(rig.world());
    for (const std::uint64_t stop : {4, 0, 8, 9, 2}) {
        ASSERT_TRUE(succeeds(space.playback.scrub(stop)));
        rig.frames(2);
        EXPECT_EQ(state_hash(rig.world()), hashes.at(stop));
    }
    ASSERT_TRUE(succeeds(space.playback.step()));
    rig.frames(2);
    EXPECT_EQ(state_hash(rig.world()), hashes.at(3));
    EXPECT_THAT(space.playback.scrub(8).error().message, HasSubstr("no checkpoint of tick 8"));
}

TEST_F(ShellTest, TheTimelineKeepsTheNewestCheckpoints) {
    ASSERT_TRUE(succeeds(space.playback.play()));
    space.app.clock().set_time_scale(8);
    while (tick() < 800) rig.frames();
    EXPECT_EQ(space.playback.stops().size(), 360U);
    EXPECT_GE(space.playback.stops().back().tick + 1, tick());
    const std::uint64_t oldest = space.playback.stops().front().tick;
    ASSERT_TRUE(succeeds(space.playback.scrub(oldest)));
    EXPECT_EQ(left(), 1000 - static_cast<int>(oldest));
}

TEST_F(ShellTest, TheTimelinesCheckpointsHoldAMillionEntities) {
    while (space.world.entity_count() < 100'000) space.world.spawn();
    ASSERT_TRUE(succeeds(space.playback.play()));
    const std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
    const auto run_until = [&](std::uint64_t end) {
        while (tick() < end) {
            ASSERT_TRUE(succeeds(space.app.schedule().tick(*workers)));
            space.world.destroy(space.world.entities().back()); // The tick has spawned it.
            ASSERT_TRUE(succeeds(space.playback.after_tick(1)));
        }
    };
    run_until(20);
    EXPECT_EQ(space.playback.stops().size(), 10U);
    space.world.spawn();
    run_until(22);
    EXPECT_EQ(space.playback.stops().size(), 9U);
}

TEST_F(ShellTest, TheLogKeepsTheNewestMessages) {
    for (int number = 0; number <= 500; ++number) space.log(Message::Kind::Note, std::to_string(number));
    EXPECT_EQ(space.messages().size(), 500U);
    EXPECT_EQ(space.messages().front().text, "1");
}

TEST_F(ShellTest, AFailingSystemPausesAndAnExitStopsButNeitherEndsTheEditor) {
    fails = true;
    rig.click("toolbar/Play");
    rig.frames(3);
    EXPECT_TRUE(space.playback.playing() && !space.playback.running());
    EXPECT_THAT(last_message(), HasSubstr("the fuse is wet"));

    fails = false, exits = true;
    rig.click("toolbar/Play");
    rig.frames(3);
    EXPECT_FALSE(space.playback.playing() || rig.ended());
    EXPECT_EQ(left(), 1000);
}

TEST_F(ShellTest, QuittingAsksAboutUnsavedWork) {
    change();
    rig.frames(61);
    EXPECT_TRUE(has_file("test.scene.json.autosave"));
    rig.keys({LeftControl, Q});
    rig.click("dialog/Cancel");
    EXPECT_FALSE(rig.ended());
    rig.keys({LeftControl, Q});
    rig.click("dialog/Discard");
    EXPECT_TRUE(rig.ended());
    EXPECT_FALSE(has_file("test.scene.json.autosave") || has_file("test.scene.json"));
}

TEST_F(ShellTest, AFailedSaveKeepsTheWorkAndTheEditor) {
    change();
    create_directory(rig.folder() / "test.scene.json");
    rig.keys({LeftControl, Q});
    rig.click("dialog/Save");
    rig.click("dialog/Replace");
    rig.click("dialog/Close");
    EXPECT_THAT(last_message(), HasSubstr("test.scene.json"));
    EXPECT_TRUE(space.document.dirty() && !rig.ended());
}

TEST_F(ShellTest, SavingAsksBeforeItReplacesAnotherProgramsWork) {
    rig.keys({LeftControl, S});
    EXPECT_THAT(read("test.scene.json"), HasSubstr("Bomb"));
    write("test.scene.json", R"({"entities": []})");
    change();
    rig.keys({LeftControl, S});
    rig.keys({Enter}); // The choice that loses nothing.
    choose("新的");
    EXPECT_THAT(read("新的.scene.json"), HasSubstr("Dud"));
    EXPECT_EQ(read("test.scene.json"), R"({"entities": []})");

    rig.keys({LeftControl, LeftShift, S});
    choose("test.scene.json");
    rig.click("dialog/Replace");
    EXPECT_THAT(read("test.scene.json"), HasSubstr("Dud"));
}

TEST_F(ShellTest, OpeningSavesFirstAndABrokenFileChangesNothing) {
    create_directory(rig.folder() / "levels");
    write("levels/one.scene.json", R"({"entities": [{}, {}]})");
    write("broken.scene.json", R"({"entities": [)");
    change();
    rig.keys({LeftControl, O});
    choose("broken.scene.json");
    rig.click("dialog/Discard");
    rig.click("dialog/Close");
    EXPECT_THAT(last_message(), HasSubstr("broken.scene.json"));
    EXPECT_EQ(space.name_of(bomb), "Dud");

    rig.keys({LeftControl, O});
    rig.double_click("dialog/levels");
    rig.double_click("dialog/one.scene.json");
    rig.click("dialog/Save");
    EXPECT_THAT(read("test.scene.json"), HasSubstr("Dud"));
    EXPECT_EQ(rig.world().entity_count(), 2U);

    rig.keys({LeftControl, N});
    EXPECT_EQ(rig.world().entity_count(), 0U);
    rig.keys({LeftControl, S});
    EXPECT_TRUE(rig.shows("dialog/name"));
}

TEST_F(ShellTest, APrefabThatHasBeenEditedIsPlacedAsItNowIs) {
    write("door.scene.json", R"({"entities": [{}]})");
    const Placeable door{.name = "Door", .file = rig.folder() / "door.scene.json"};
    place(space, door);
    rig.keys({LeftControl, O});
    choose("door.scene.json");
    rig.click("dialog/Discard");
    place(space, door);
    EXPECT_EQ(rig.world().entity_count(), 1U);
    create_entity(space);
    rig.keys({LeftControl, S});
    rig.keys({LeftControl, N});
    place(space, door);
    EXPECT_EQ(rig.world().entity_count(), 3U);
}

TEST_F(ShellTest, WhatAnotherRunHasLeftIsOfferedAndRecovered) {
    {
        Rig crashed;
        ASSERT_TRUE(succeeds(crashed.space().document.save_as(rig.folder() / "left.scene.json")));
        ASSERT_TRUE(succeeds(crashed.space().edits.create("Unsaved")));
    }
    rig.keys({LeftControl, O});
    choose("left.scene.json");
    EXPECT_EQ(rig.world().entity_count(), 0U);
    rig.keys({Escape});
    rig.frames(120);
    rig.click("dialog/Recover");
    ASSERT_EQ(rig.world().entity_count(), 1U);
    EXPECT_EQ(space.name_of(space.edits.roots().at(0)), "Unsaved");
    EXPECT_TRUE(space.document.dirty());
}

TEST_F(ShellTest, SavingWhileTypingSavesWhatWasTyped) {
    space.selection.set(bomb);
    rig.frames(2);
    rig.click("inspector/name");
    rig.keys({LeftControl, A});
    rig.type("炸弹𠮷");
    EXPECT_THAT(last_message(), HasSubstr("above U+FFFF"));
    rig.keys({Delete});
    rig.keys({LeftControl, S});
    EXPECT_THAT(read("test.scene.json"), HasSubstr("\"炸弹\""));
    EXPECT_FALSE(space.document.dirty());
}

TEST_F(ShellTest, SplittersResizeThePanels) {
    const glm::uvec2 before = space.stage.size;
    rig.drag(rig.middle("splitter/left"), rig.middle("splitter/left") + glm::vec2(100, 0));
    EXPECT_NEAR(space.stage.size.x, before.x - 100, 4);
    rig.drag(rig.middle("splitter/bottom"), {500, -300});
    EXPECT_GT(space.stage.size.y, 50U);
    EXPECT_LT(space.stage.size.y, before.y);
}

} // namespace
} // namespace orrery::editor
