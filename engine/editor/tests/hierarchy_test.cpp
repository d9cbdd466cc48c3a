#include "hierarchy/edits.h"
#include "hierarchy/outline.h"
#include "listing_words.h"
#include "rig.h"

#include <orrery/testing/results.h>

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

namespace orrery::editor {
namespace {

using ::testing::HasSubstr;
using testing::succeeds;

struct Cargo {
    int tons = 0;
};

struct CargoHold {
    int room = 0;
};

/// Ship(Mast(Flag) Hull) Quay Crane
void add_harbour_tree(App& app) {
    World& world = app.world();
    world.schemas().add<Cargo>("port.Cargo").field(1, "tons", &Cargo::tons);
    world.schemas().add<CargoHold>("port.CargoHold").field(1, "room", &CargoHold::room);
    const Entity ship = world.spawn(Name{"Ship"}, Transform::at(10, 0, 0));
    world.spawn_child(world.spawn_child(ship, Name{"Mast"}), Name{"Flag"}, Cargo{});
    world.spawn_child(ship, Name{"Hull"}, CargoHold{});
    world.spawn(Name{"Quay"}, Transform::at(0, 2, 0), Cargo{});
    world.spawn(Name{"Crane"}, Transform{});
}

class HierarchyTest : public ::testing::Test {
protected:
    Entity named(std::string_view name) const {
        for (const Entity entity : world.entities()) {
            if (space.name_of(entity) == name) return entity;
        }
        return {};
    }

    template <class Range>
    std::string spell(const Range& entities) const {
        std::string line;
        for (const Entity entity : entities) {
            line += (line.empty() ? "" : " ") + space.name_of(entity);
            if (!world.children(entity).empty()) line += "(" + spell(world.children(entity)) + ")";
        }
        return line;
    }

    std::string tree() const { return spell(space.edits.roots()); }

    std::string selected() const {
        std::string line;
        for (const Entity entity : space.selection.entities())
            line += (line.empty() ? "" : " ") + space.name_of(entity);
        return line;
    }

    /// The rows in view, from the top.
    std::string shown() const {
        std::map<float, std::string> rows;
        for (const Entity entity : world.entities()) {
            const std::string name = space.name_of(entity);
            if (rig.shows("hierarchy/" + name)) rows[rig.middle("hierarchy/" + name).y] = name;
        }
        std::string line;
        for (const auto& [y, name] : rows) line += (line.empty() ? "" : " ") + name;
        return line;
    }

    /// `part` goes from 0 at the row's top to 1 at its bottom.
    glm::vec2 on(const std::string& row, float part = 0.5F) const {
        const Landmark place = rig.find("hierarchy/" + row);
        return glm::mix(place.low, place.high, glm::vec2(0.7F, part));
    }

    void click_with(KeyCode key, const std::string& landmark) {
        rig.hold(key, true);
        rig.click("hierarchy/" + landmark);
        rig.hold(key, false);
    }

    void choose(const std::string& row, const std::string& item) {
        rig.click("hierarchy/" + row, MouseButton::Right);
        rig.click("hierarchy/menu/" + item);
        rig.frames(2);
    }

    void search(std::string_view words) {
        rig.click("hierarchy/(search)");
        rig.keys({KeyCode::LeftControl, KeyCode::A});
        rig.type(words);
    }

    void add_crates(int count) {
        for (int index = 0; index < count; ++index) world.spawn(Name{"Crate " + std::to_string(index)}, Transform{});
        space.touch();
        rig.frames(2);
    }

    Rig rig{add_harbour_tree};
    Workspace& space = rig.space();
    World& world = rig.world();
};

TEST(ListingWords, MatchInAnyOrderAndCaseAndSurviveBrokenText) {
    listing::WordMatcher matcher(listing::split_words("  ÉCU  ship ЁЖ Łódź ΟΔΟΣ 船"));
    EXPECT_TRUE(matcher.matches("船 SHIP écu ёж łÓDŹ οδος"));
    EXPECT_FALSE(matcher.matches("SHIP écu ёж łÓDŹ οδος"));
    std::string broken = "A\xC3Z\xFF×\xC3";
    listing::fold_case(broken);
    EXPECT_EQ(broken, "a\xC3z\xFF×\xC3");
}

TEST_F(HierarchyTest, ArrowsOpenAndCloseRowsAndSelectNothing) {
    EXPECT_EQ(shown(), "Ship Quay Crane");
    rig.click("hierarchy/Ship/arrow");
    EXPECT_EQ(shown(), "Ship Mast Hull Quay Crane");
    rig.click("hierarchy/Ship/arrow");
    EXPECT_EQ(shown(), "Ship Quay Crane");
    click_with(KeyCode::LeftAlt, "Ship/arrow");
    EXPECT_EQ(shown(), "Ship Mast Flag Hull Quay Crane");
    choose("(space)", "Collapse all");
    EXPECT_EQ(shown(), "Ship Quay Crane");
    EXPECT_EQ(selected(), "");
}

TEST_F(HierarchyTest, ClicksSelectRowsAndRanges) {
    rig.click("hierarchy/Ship/arrow");
    rig.click("hierarchy/Quay");
    click_with(KeyCode::LeftShift, "Mast");
    EXPECT_EQ(selected(), "Quay Hull Mast");
    click_with(KeyCode::LeftShift, "Crane");
    EXPECT_EQ(selected(), "Quay Crane");
    click_with(KeyCode::LeftControl, "Ship");
    click_with(KeyCode::LeftControl, "Quay");
    EXPECT_EQ(selected(), "Crane Ship");
    rig.click("hierarchy/(space)");
    EXPECT_EQ(selected(), "");
    rig.keys({KeyCode::LeftControl, KeyCode::A});
    EXPECT_EQ(selected(), "Ship Mast Hull Quay Crane");
}

TEST_F(HierarchyTest, KeysWalkTheTree) {
    rig.click("hierarchy/Quay");
    for (const KeyCode key : {KeyCode::Up, KeyCode::Up, KeyCode::Right, KeyCode::Right}) rig.keys({key});
    EXPECT_EQ(selected(), "Mast");
    rig.keys({KeyCode::LeftShift, KeyCode::Down});
    EXPECT_EQ(selected(), "Mast Hull");
    rig.keys({KeyCode::Left});
    EXPECT_EQ(selected(), "Ship");
    rig.keys({KeyCode::Left});
    EXPECT_EQ(shown(), "Ship Quay Crane");
    add_crates(200);
    rig.keys({KeyCode::End});
    EXPECT_EQ(selected(), "Crate 199");
    EXPECT_TRUE(rig.shows("hierarchy/Crate 199"));
    EXPECT_FALSE(rig.shows("hierarchy/Crate 100"));
}

TEST_F(HierarchyTest, DoubleClickAsksTheViewToFrameTheRow) {
    rig.frames(60);
    const std::optional<View> before = space.stage.view;
    rig.double_click("hierarchy/Ship");
    rig.frames(30);
    EXPECT_EQ(selected(), "Ship");
    EXPECT_TRUE(space.stage.frame_selection || space.stage.view != before);
}

TEST_F(HierarchyTest, SearchFindsNamesAndComponentsAlsoInClosedRows) {
    search("AN");
    EXPECT_EQ(shown(), "Crane");
    search("t:cargo");
    EXPECT_EQ(shown(), "Flag Quay");
    search("t:Carg");
    EXPECT_EQ(shown(), "Flag Hull Quay");
    search("t:nothing");
    EXPECT_EQ(shown(), "");
    search("t:port.Cargo l");
    EXPECT_EQ(shown(), "Flag");
    ASSERT_TRUE(succeeds(space.edits.rename(named("Quay"), "Wall")));
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(shown(), "Flag Wall");
    EXPECT_EQ(selected(), "Flag");
    rig.click("hierarchy/(search)");
    rig.keys({KeyCode::Escape});
    EXPECT_EQ(shown(), "Ship Mast Flag Hull Wall Crane");
}

TEST_F(HierarchyTest, RevealsTheEndOfADeepChainThatWasSelectedElsewhere) {
    Entity last = named("Crane");
    for (int depth = 0; depth < 20'000; ++depth) last = world.spawn_child(last);
    world.spawn_child(world.parent(last), Name{"Hook"});
    world.spawn_child(named("Hook"));
    space.touch();
    space.selection.set(named("Hook"));
    rig.frames(3);
    ASSERT_TRUE(rig.shows("hierarchy/Hook"));
    EXPECT_LT(rig.middle("hierarchy/Hook/arrow").x, rig.find("hierarchy/Hook").high.x * 0.7F);
}

TEST_F(HierarchyTest, StaysWhereItIsWhenSelectedEntitiesEnd) {
    add_crates(200);
    space.selection.set(std::array{named("Ship"), named("Crate 199")});
    rig.frames(3);
    world.destroy(named("Crate 199"));
    space.touch();
    rig.frames(3);
    EXPECT_EQ(selected(), "Ship");
    EXPECT_TRUE(rig.shows("hierarchy/Crate 198"));
}

TEST_F(HierarchyTest, RenamesInPlaceInOneStep) {
    rig.click("tab/Log");
    space.selection.set(named("Quay"));
    rig.keys({KeyCode::F2});
    rig.frames(2);
    rig.type("never");
    EXPECT_TRUE(rig.shows("hierarchy/(name)"));
    rig.keys({KeyCode::Escape});
    EXPECT_FALSE(space.edits.undo_label());

    rig.keys({KeyCode::F2});
    rig.frames(2);
    rig.type("码头 100%s ###");
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(shown(), "Ship 码头 100%s ### Crane");
    ASSERT_TRUE(succeeds(space.edits.undo()));
    rig.frames(2);

    choose("Quay", "Rename");
    rig.type("Pier");
    rig.click("hierarchy/Crane");
    EXPECT_EQ(shown(), "Ship Pier Crane");
    EXPECT_EQ(selected(), "Crane");
}

TEST_F(HierarchyTest, DraggingMovesARowAndLeavesTheSelectionAlone) {
    rig.click("hierarchy/Crane");
    rig.drag(on("Quay"), on("Ship"));
    EXPECT_EQ(tree(), "Ship(Mast(Flag) Hull Quay) Crane");
    EXPECT_EQ(world.get<Transform>(named("Quay"))->position, glm::vec3(-10, 2, 0));
    rig.frames(2);
    rig.drag(on("Quay"), on("Ship", 0.9F));
    EXPECT_EQ(tree(), "Ship(Quay Mast(Flag) Hull) Crane");
    rig.drag(on("Quay"), on("Mast", 0.9F));
    EXPECT_EQ(tree(), "Ship(Mast(Flag) Quay Hull) Crane");
    rig.drag(on("Hull"), on("Ship", 0.1F));
    EXPECT_EQ(shown(), "Hull Ship Mast Quay Crane");
    rig.drag(on("Hull"), on("(space)"));
    EXPECT_EQ(shown(), "Ship Mast Quay Crane Hull");
    EXPECT_EQ(selected(), "Crane");
}

TEST_F(HierarchyTest, DraggingASelectedRowMovesAllInOneStepOrNone) {
    space.selection.set(std::array{named("Crane"), named("Flag"), named("Mast")});
    rig.frames(3);
    rig.drag(on("Crane"), on("Quay"));
    EXPECT_EQ(tree(), "Ship(Hull) Quay(Mast(Flag) Crane)");
    ASSERT_TRUE(succeeds(space.edits.undo()));
    EXPECT_EQ(tree(), "Ship(Mast(Flag) Hull) Quay Crane");

    space.selection.set(std::array{named("Mast"), named("Crane")});
    rig.frames(3);
    rig.drag(on("Mast"), on("Crane"));
    EXPECT_EQ(tree(), "Ship(Mast(Flag) Hull) Quay Crane");
    ASSERT_FALSE(space.messages().empty());
    EXPECT_THAT(space.messages().back().text, HasSubstr("its own parent"));
    EXPECT_FALSE(space.edits.undo_label());
}

TEST_F(HierarchyTest, ADragEndsWithEscapeOrWithItsEntity) {
    for (const bool escape : {true, false}) {
        rig.move(on("Crane"));
        rig.press();
        rig.move(on("Ship"));
        escape ? rig.keys({KeyCode::Escape}) : void(world.destroy(named("Crane")));
        space.touch();
        rig.release();
        EXPECT_FALSE(space.edits.undo_label());
        EXPECT_EQ(selected(), "");
    }
}

TEST_F(HierarchyTest, ADragOpensWhatItLingersOnAndScrollsAtTheEdge) {
    const float bottom = rig.find("hierarchy/(space)").high.y;
    add_crates(60);
    rig.move(on("Crane"));
    rig.press();
    rig.move(on("Ship"));
    rig.frames(50);
    EXPECT_TRUE(rig.shows("hierarchy/Mast"));
    rig.move({on("Ship").x, bottom - 2});
    rig.frames(120);
    ASSERT_TRUE(rig.shows("hierarchy/Crate 59"));
    rig.move(on("Crate 57"));
    rig.release();
    EXPECT_EQ(world.parent(named("Crane")), named("Crate 57"));
}

TEST_F(HierarchyTest, TheMenuActsOnTheSelection) {
    choose("Quay", "Duplicate");
    EXPECT_EQ(space.edits.roots().size(), 4U);
    ASSERT_TRUE(succeeds(space.edits.undo()));
    rig.frames(2);
    choose("Crane", "Create child");
    EXPECT_EQ(world.parent(space.selection.primary()), named("Crane"));
    EXPECT_TRUE(rig.shows("hierarchy/" + selected()));
    choose("Crane", "Delete");
    choose("Ship", "Deactivate");
    EXPECT_FALSE(world.active(named("Flag")));
    choose("Ship", "Activate");
    EXPECT_TRUE(world.active(named("Flag")));
    choose("Ship", "Expand all below");
    rig.click("hierarchy/Hull");
    click_with(KeyCode::LeftControl, "Flag");
    choose("Hull", "Unparent");
    EXPECT_EQ(tree(), "Ship(Mast) Flag Hull Quay");
    EXPECT_EQ(world.get<Transform>(named("Flag"))->position.x, 10);
}

TEST_F(HierarchyTest, RowsAreNotRebuiltForValuesAndSeldomForABusyGame) {
    add_crates(2 * Outline::entities_per_frame);
    Outline outline;
    outline.update(space);
    space.begin_gesture("Move");
    for (int frame = 0; frame < 10; ++frame) {
        ASSERT_TRUE(succeeds(space.edits.set(named("Quay"), "orrery.Transform", "position.x", frame)));
        space.refresh();
        outline.update(space);
    }
    EXPECT_EQ(outline.builds(), 1U);
    space.end_gesture();

    ASSERT_TRUE(succeeds(space.playback.play()));
    outline.update(space);
    const std::uint64_t builds = outline.builds();
    const auto run_frames = [&](int count, bool spawning) {
        for (int frame = 0; frame < count; ++frame) {
            if (spawning) world.spawn();
            rig.frames();
            outline.update(space);
        }
    };
    run_frames(6, false);
    EXPECT_EQ(outline.builds(), builds);
    run_frames(7, true);
    EXPECT_EQ(outline.builds(), builds + 2);
    run_frames(3, false);
    EXPECT_EQ(outline.rows().size(), space.edits.roots().size());
    ASSERT_TRUE(succeeds(space.playback.stop()));
    outline.update(space);
    EXPECT_EQ(outline.rows().size(), space.edits.roots().size());
}

/// Lists of children, with the roots under the null entity.
struct PlainTree {
    bool holds(Entity root, Entity entity) {
        return root == entity ||
               std::ranges::any_of(children[root], [&](Entity child) { return holds(child, entity); });
    }

    /// A marker stands at the spot while the others leave, and then gives way to them.
    bool move(const Selection& moved, TreeSpot spot, Entity parent) {
        if (std::ranges::any_of(moved.entities(), [&](Entity entity) { return holds(entity, parent); })) return false;
        const Entity marker(999'999, 0);
        std::vector<Entity>& siblings = children[parent];
        auto at = spot.side == TreeSpot::Side::Under ? siblings.begin() : std::ranges::find(siblings, spot.entity);
        siblings.insert(spot.side == TreeSpot::Side::After ? at + 1 : at, marker);
        std::vector<Entity> taken;
        take(moved, {}, taken);
        at = siblings.erase(std::ranges::find(siblings, marker));
        siblings.insert(at, taken.begin(), taken.end());
        return true;
    }

    void take(const Selection& moved, Entity parent, std::vector<Entity>& taken) {
        for (const Entity child : children[parent])
            moved.contains(child) ? taken.push_back(child) : take(moved, child, taken);
        std::erase_if(children[parent], [&](Entity child) { return moved.contains(child); });
    }

    std::vector<Outline::Row> rows(const Outline* open, Entity parent = {}, std::uint32_t depth = 0) {
        std::vector<Outline::Row> all;
        for (const Entity child : children[parent]) {
            all.push_back({child, depth});
            if (!open || open->is_open(child)) std::ranges::copy(rows(open, child, depth + 1), std::back_inserter(all));
        }
        return all;
    }

    std::map<Entity, std::vector<Entity>> children;
};

TEST_F(HierarchyTest, RandomMovesAndRowsAgreeWithAPlainTree) {
    add_crates(8);
    const std::vector<Entity> all(world.entities().begin(), world.entities().end());
    PlainTree model;
    model.children[{}] = space.edits.roots();
    for (const Entity entity : all)
        model.children[entity] = {world.children(entity).begin(), world.children(entity).end()};
    Outline outline;
    std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed)
    const auto any = [&] { return all[random() % all.size()]; };
    for (int round = 0; round < 1000; ++round) {
        Selection moved;
        for (auto count = 1 + random() % 3; count > 0; --count) moved.add(any());
        const TreeSpot spot =
            random() % 6 == 0 ? TreeSpot{} : TreeSpot{any(), static_cast<TreeSpot::Side>(random() % 4)};
        const std::vector<Outline::Row> before = model.rows(nullptr);
        const std::uint64_t version = space.edits.version();
        const bool possible = model.move(moved, spot, spot.parent(world));
        ASSERT_EQ(static_cast<bool>(move_in_tree(space, moved, spot)), possible) << round;
        ASSERT_EQ(space.edits.version() == version, model.rows(nullptr) == before) << round;

        if (round % 3 == 0) outline.set_open(any(), random() % 4 != 0);
        outline.update(space);
        const std::vector<Outline::Row> rows = model.rows(&outline);
        ASSERT_TRUE(std::ranges::equal(outline.rows(), rows)) << round;
        for (const Entity entity : all) {
            const auto found = std::ranges::find(rows, entity, &Outline::Row::entity);
            ASSERT_EQ(outline.row_of(entity).value_or(rows.size()), static_cast<std::size_t>(found - rows.begin()));
        }
    }
}

} // namespace
} // namespace orrery::editor
