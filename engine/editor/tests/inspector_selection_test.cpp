#include "inspector/field_differences.h"
#include "inspector/field_writer.h"
#include "inspector/types.h"
#include "inspector_fixture.h"

#include <orrery/testing/results.h>

namespace orrery::editor::inspected {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::succeeds;

TEST_F(Inspector, EditsAllThatAreSelectedInOneStepAndMarksWhatDiffers) {
    const Entity weak = inspect(Health{.points = 1});
    const Entity bare = inspect(Transform{});
    const Entity strong = inspect(Health{.points = 9});
    select({weak, bare, strong});
    EXPECT_TRUE(shows("Health.points:mixed"));
    EXPECT_FALSE(shows("Health.armor:mixed"));
    enter("Health.points", "9");
    EXPECT_EQ(of<Health>(weak).points, 9);
    EXPECT_FALSE(shows("Health.points:mixed"));

    enter("add", "health");
    EXPECT_TRUE(world.has<Health>(bare));
    click("Health:menu");
    click("menu/Remove");
    for (const Entity entity : {weak, bare, strong}) EXPECT_FALSE(world.has<Health>(entity));
    EXPECT_EQ(count_steps(), 3);
}

TEST_F(Inspector, AnEditThatOneEntityRefusesChangesNone) {
    const Entity loose = inspect(Transform{});
    const Entity child = world.spawn_child(world.spawn());
    select({loose, child});
    choose("orrery.Transform", "Remove");
    EXPECT_TRUE(world.has<Transform>(loose));
    EXPECT_THAT(last_message(), HasSubstr("needs its orrery.Transform"));
}

TEST_F(Inspector, ALargeSelectionIsComparedInSlicesAndWrittenOnRelease) {
    std::vector<Entity> crowd(FieldDifferences::slice + FieldBout::live_targets);
    world.spawn_many(crowd, Health{});
    world.edit<Health>(crowd[crowd.size() - 2])->armor = 2;
    select(crowd);
    EXPECT_TRUE(shows("Health.armor:mixed"));
    EXPECT_FALSE(shows("Health.points:mixed"));
    drag("Health.points", 20);
    EXPECT_TRUE(std::ranges::all_of(crowd, [&](Entity entity) { return of<Health>(entity).points == 60; }));
    EXPECT_EQ(count_steps(), 1);
    EXPECT_TRUE(std::ranges::all_of(crowd, [&](Entity entity) { return of<Health>(entity).points == 50; }));

    type("Health.points", "7");
    rig.hold(KeyCode::LeftControl, true);
    EXPECT_EQ(of<Health>(crowd.front()).points, 7) << "before a shortcut can save";
}

TEST_F(Inspector, TheFirstTargetPastTheLimitGetsAnEditOnlyAtItsEnd) {
    std::vector<Entity> crowd(257);
    world.spawn_many(crowd, Health{});
    FieldBout bout;
    bout.propose(space, crowd, {"Set", [&](Entity entity) { return space.edits.set(entity, "Health", "points", 7); }});
    EXPECT_EQ(of<Health>(crowd[0]).points, 50);
    EXPECT_EQ(of<Health>(crowd[1]).points, 7);
    bout.finish(space);
    EXPECT_EQ(of<Health>(crowd[0]).points, 7);
}

TEST_F(Inspector, ShowsTheEnginesComponentsLastAndNamesThoseWithoutASchema) {
    inspect(Transform{}, Health{}, Secret{});
    EXPECT_LT(middle("orrery.Transform").y, middle("Health").y);
    EXPECT_LT(middle("Health").y, middle("orrery.WorldTransform").y);
    EXPECT_FALSE(shows("orrery.WorldTransform.rows:label"));
    EXPECT_TRUE(shows("unreflected/" + std::string(type_key<Secret>->name)));
    click("add");
    EXPECT_TRUE(shows("pick/Patrol"));
    EXPECT_FALSE(shows("pick/Health"));
}

TEST_F(Inspector, APartsOverridesAreMarkedAndReverted) {
    const Entity frame = prefab_part(world, place_door(), "frame");
    select({frame});
    click("orrery.Transform");
    click("Sizes");
    EXPECT_TRUE(shows("unknown/Creak"));
    EXPECT_FALSE(shows("Health.points:overridden"));
    enter("Health.points", "5");
    enter("Health.armor", "3");
    EXPECT_TRUE(shows("Health.points:overridden"));
    choose("Health.points", "Revert to prefab");
    EXPECT_EQ(of<Health>(frame).points, 20);
    EXPECT_FALSE(shows("Health.points:overridden"));
    EXPECT_TRUE(shows("Health.armor:overridden"));

    choose("Sizes", "Remove");
    enter("add", "Mood");
    EXPECT_TRUE(shows("Mood:overridden"));
    EXPECT_TRUE(shows("revert/frame/Sizes removed"));
    click("revert_all");
    EXPECT_TRUE(world.has<Sizes>(frame));
    EXPECT_FALSE(world.has<Mood>(frame));
    EXPECT_EQ(of<Health>(frame).armor, 1);
    EXPECT_EQ(count_steps(), 6);
}

TEST_F(Inspector, AnInstanceListsTheOverridesOfAllItsParts) {
    const Entity door = place_door();
    const Entity frame = prefab_part(world, door, "frame");
    ASSERT_TRUE(succeeds(space.edits.set(frame, "Health", "points", 1)));
    ASSERT_TRUE(succeeds(space.edits.destroy(prefab_part(world, door, "handle"))));
    select({door});
    click("revert/handle/Removed");
    EXPECT_TRUE(prefab_part(world, door, "handle"));
    click("override/frame/Health.points");
    EXPECT_EQ(space.selection.primary(), frame);
    select({door});
    click("revert_all");
    EXPECT_EQ(of<Health>(frame).points, 20);
}

TEST_F(Inspector, RevertingSaysHowMuchAndTakesInAllSelectedParts) {
    const std::vector frames{prefab_part(world, place_door(), "frame"), prefab_part(world, place_door(), "frame"),
                             prefab_part(world, place_door(), "frame")};
    for (const Entity frame : {frames[0], frames[2]})
        ASSERT_TRUE(succeeds(space.edits.set(frame, "Health", "points", 1)));
    space.edits.clear();
    select(frames);
    choose("Health.points", "Revert to prefab");
    for (const Entity frame : frames) EXPECT_EQ(of<Health>(frame).points, 20);
    EXPECT_EQ(count_steps(), 1);

    std::ofstream(rig.folder() / "guard.scene.json")
        << R"({"entities": [{"id": "guard", "components": {"Patrol": {"beats": [1, 2]}}}]})";
    const Entity guard = prefab_part(world, *space.edits.place(*load_prefab(world, "guard.scene.json")), "guard");
    select({guard});
    enter("Patrol.beats[0]", "9");
    choose("Patrol.beats[1]:label", "Revert all of Beats to prefab");
    EXPECT_THAT(of<Patrol>(guard).beats, ElementsAre(1, 2));
}

TEST_F(Inspector, AnEntityOfAnotherSceneIsReadOnlyAndNoTargetUntilPlay) {
    const Entity other = inspect(Transform{}, Health{}, Name{"Other"});
    EXPECT_TRUE(rig.shows("viewport/handle.x"));
    ASSERT_TRUE(succeeds(world.move_to_scene(other, world.create_scene("menu"))));
    select({other});
    EXPECT_TRUE(shows("other_scene"));
    EXPECT_FALSE(rig.shows("viewport/handle.x"));
    EXPECT_FALSE(shows("Health:menu"));
    drag("Health.points", 20);
    click("active");
    EXPECT_EQ(last_message(), "");
    rig.keys({KeyCode::LeftControl, KeyCode::D});
    rig.keys({KeyCode::Delete});
    EXPECT_THAT(last_message(), HasSubstr("is in the scene \"menu\""));
    EXPECT_EQ(count_steps(), 0);

    inspect(Links{});
    click("Links.target");
    EXPECT_FALSE(shows("pick/Other"));
    select({other});
    ASSERT_TRUE(succeeds(space.playback.play()));
    rig.frames(2);
    enter("Health.points", "7");
    EXPECT_EQ(of<Health>(other).points, 7);
}

TEST_F(Inspector, LightingIsOfferedAsAComponentOnly) {
    const Entity entity = inspect(Transform{});
    const AddableTypes types(space, false);
    const auto [title, remark, dim] = types.choices().describe(world.schemas().find<Lighting>()->id, "");
    EXPECT_EQ(remark, "");
    enter("add", "Lighting");
    EXPECT_TRUE(world.has<Lighting>(entity));
    rig.click("tab/Resources");
    rig.click("resources/add");
    rig.type("Lighting");
    EXPECT_FALSE(rig.shows("resources/pick/Lighting"));
}

TEST_F(Inspector, AnEnumIsAResourceWithOneValue) {
    rig.click("tab/Resources");
    panel = "resources/";
    enter("add", "Mood");
    enter("Mood.value", "ang");
    EXPECT_EQ(world.resource<Mood>(), Mood::Angry);
}

TEST_F(Inspector, ResourcesAreEditedAndAdded) {
    rig.click("tab/Resources");
    panel = "resources/";
    enter("Wind.speed", "8");
    enter("add", "fog");
    drag("Fog.density", 20);
    EXPECT_EQ(world.resource<Wind>().speed, 8);
    EXPECT_EQ(world.resource<Fog>().density, 0.7F);
    EXPECT_EQ(count_steps(), 3);
    EXPECT_EQ(world.find_resource<Fog>(), nullptr);
}

} // namespace
} // namespace orrery::editor::inspected
