#include "inspector/field_numbers.h"
#include "inspector_fixture.h"

#include <orrery/assets/shapes.h>
#include <orrery/world/accessor.h>

#include <imgui_internal.h>

namespace orrery::editor::inspected {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST_F(Inspector, AnglesDoNotJumpPastThePole) {
    const Entity other = inspect(Transform{.rotation = rotation_of({0, 40, 0})});
    const Entity entity = inspect(Transform{.rotation = rotation_of({0, 10, 0})});
    select({other, entity});
    drag("orrery.Transform.rotation.x", -240);
    EXPECT_TRUE(same_rotation(of<Transform>(entity).rotation, rotation_of({-120, 10, 0})));
    EXPECT_TRUE(same_rotation(of<Transform>(other).rotation, rotation_of({-120, 40, 0})));
    select({entity});
    enter("orrery.Transform.rotation.z", "5");
    EXPECT_TRUE(same_rotation(of<Transform>(entity).rotation, rotation_of({-120, 10, 5})));
    EXPECT_EQ(count_steps(), 2);
}

TEST_F(Inspector, EditsSwitchesTextEnumsOptionalsAndMatrices) {
    const Entity entity = inspect(Traits{}, Mood::Calm);
    click("Traits.flying");
    enter("Traits.motto", "Onward");
    enter("Traits.mood", "ang");
    enter("Mood.value", "3");
    click("Traits.shield:present");
    enter("Traits.shield.y", "4");
    enter("Traits.skew[1].x", "9");
    const Traits traits = of<Traits>(entity);
    EXPECT_TRUE(traits.flying);
    EXPECT_EQ(traits.motto, "Onward");
    EXPECT_EQ(traits.mood, Mood::Angry);
    EXPECT_EQ(static_cast<int>(of<Mood>(entity)), 3);
    EXPECT_EQ(traits.shield, glm::vec2(0, 4));
    EXPECT_EQ(traits.skew, glm::mat2(1, 0, 9, 1));
    EXPECT_EQ(middle("Traits.skew[1].x").y, middle("Traits.skew[0].x").y);
    click("Traits.shield:present");
    EXPECT_FALSE(of<Traits>(entity).shield);
    EXPECT_EQ(count_steps(), 8);
}

TEST_F(Inspector, ATextPastTheLimitHasNoBoxAndIsKept) {
    inspect(Traits{.motto = std::string(65'536, 'a')});
    EXPECT_TRUE(shows("Traits.motto"));
    const Entity entity = inspect(Traits{.motto = std::string(65'537, 'a')});
    EXPECT_FALSE(shows("Traits.motto"));
    click("Traits.flying");
    EXPECT_TRUE(of<Traits>(entity).flying);
    EXPECT_EQ(of<Traits>(entity).motto.size(), 65'537U);
}

TEST_F(Inspector, AColorIsPickedInOneStepAndKeepsItsIntensity) {
    const Entity entity = inspect(Traits{});
    click("Traits.color");
    const Landmark picker = rig.find("inspector/color");
    rig.drag(picker.low + glm::vec2(60, 60), picker.low - glm::vec2(4, 4));
    for (int axis = 0; axis < 3; ++axis) EXPECT_NEAR(of<Traits>(entity).color[axis], 4, 1e-3);
    EXPECT_EQ(count_steps(), 1);
}

TEST_F(Inspector, ListsGrowShrinkAndAreReordered) {
    const Entity entity = inspect(Patrol{});
    click("Patrol.route:add");
    click("Patrol.route[0]:label");
    enter("Patrol.route[0].place.z", "6");
    ASSERT_EQ(of<Patrol>(entity).route.size(), 1);
    EXPECT_EQ(of<Patrol>(entity).route[0].place.z, 6);
    EXPECT_EQ(of<Patrol>(entity).route[0].wait, 2);

    click("Patrol.beats:add");
    click("Patrol.beats:add");
    enter("Patrol.beats[1]", "5");
    EXPECT_THAT(of<Patrol>(entity).beats, ElementsAre(1, 5));
    choose("Patrol.beats[1]:label", "Move up");
    choose("Patrol.beats[1]:label", "Duplicate");
    EXPECT_THAT(of<Patrol>(entity).beats, ElementsAre(5, 1, 1));
    click("Patrol.beats[0]:remove");
    EXPECT_THAT(of<Patrol>(entity).beats, ElementsAre(1, 1));
}

TEST_F(Inspector, ALongListShowsAPageAtATime) {
    const Entity entity = inspect(Patrol{.beats = std::vector(5000, 1)});
    EXPECT_FALSE(shows("Patrol.beats[0]"));
    click("Patrol.beats:label");
    EXPECT_TRUE(shows("Patrol.beats[11]"));
    EXPECT_FALSE(shows("Patrol.beats[12]"));
    enter("Patrol.beats:first", "4000");
    click("Patrol.beats:later");
    enter("Patrol.beats[4012]", "8");
    EXPECT_EQ(of<Patrol>(entity).beats[4012], 8);
    click("Patrol.beats:add");
    EXPECT_TRUE(shows("Patrol.beats[5000]"));
    EXPECT_EQ(count_steps(), 2);
}

TEST_F(Inspector, ReferencesArePickedFollowedAndCleared) {
    const Entity crane = inspect(Name{"Crane"});
    const Entity entity = inspect(Links{});
    enter("Links.target", "cra");
    click("Links.home");
    click("pick/Crane");
    enter("Links.level", "");
    EXPECT_EQ(of<Links>(entity).target, crane);
    EXPECT_EQ(world.resolve(of<Links>(entity).home), crane);
    EXPECT_EQ(of<Links>(entity).level, world.current_scene());

    enter("Links.home", "far_gate");
    EXPECT_EQ(of<Links>(entity).home.id, PersistentId("far_gate"));
    click("Links.home:clear");
    EXPECT_FALSE(of<Links>(entity).home);
    click("Links.target:go");
    EXPECT_EQ(space.selection.primary(), crane);
}

TEST_F(Inspector, AssetsArePickedFromTheStore) {
    Assets& assets = world.resource<Assets>();
    assets.add("ball", sphere_mesh(1));
    const Handle<Mesh> crate = assets.add("crate", box_mesh(glm::vec3(1)));
    const Entity entity = inspect(Links{});
    click("Links.mesh");
    rig.keys({KeyCode::Down});
    rig.keys({KeyCode::Enter});
    EXPECT_EQ(of<Links>(entity).mesh, crate);
    enter("Links.mesh", "lost.glb#mesh/0");
    EXPECT_THAT(last_message(), HasSubstr("lost.glb"));
    EXPECT_EQ(of<Links>(entity).mesh, crate);
    click("Links.mesh:clear");
    EXPECT_FALSE(of<Links>(entity).mesh);
}

TEST_F(Inspector, ReferencesTakeWhatIsDroppedOnThemIfItSuits) {
    const Entity crane = inspect(Name{"Crane"});
    const Entity entity = inspect(Links{}, Health{});
    ImGuiContext* imgui = nullptr; // It is current only within a frame.
    const WriteObserver observer(world, [&](const FieldWrite&) { imgui = ImGui::GetCurrentContext(); });
    enter("Health.points", "1");
    ASSERT_TRUE(imgui);

    // Stands in for the panel that the drag starts in.
    struct Dragged {
        const char* type;
        Entity entity;
    };
    const auto drop = [&](Dragged dragged, const std::string& name) {
        ImGuiContextHook source;
        source.Type = ImGuiContextHookType_NewFramePost;
        source.UserData = &dragged;
        source.Callback = [](ImGuiContext*, ImGuiContextHook* hook) {
            if (!ImGui::BeginDragDropSource(ImGuiDragDropFlags_SourceExtern)) return;
            const auto& payload = *static_cast<const Dragged*>(hook->UserData);
            ImGui::SetDragDropPayload(payload.type, &payload.entity, sizeof payload.entity);
            ImGui::EndDragDropSource();
        };
        const ImGuiID hook = ImGui::AddContextHook(imgui, &source);
        rig.move(middle(name));
        ImGui::RemoveContextHook(imgui, hook);
        rig.frames(3);
    };

    drop({entity_payload, crane}, "Links.target");
    drop({entity_payload, crane}, "Links.home");
    EXPECT_EQ(of<Links>(entity).target, crane);
    EXPECT_EQ(world.resolve(of<Links>(entity).home), crane);

    space.dragged_asset = {.file = "ship.glb"};
    drop({asset_payload}, "Links.mesh");
    EXPECT_EQ(last_message(), "");
    space.dragged_asset = {.mesh = world.resource<Assets>().add("ball", sphere_mesh(1))};
    drop({asset_payload}, "Links.mesh");
    EXPECT_EQ(of<Links>(entity).mesh, space.dragged_asset.mesh);
    EXPECT_EQ(count_steps(), 4);
}

TEST_F(Inspector, ResetsAFieldOrAComponentButNotWhatIsReadOnly) {
    const Entity entity = inspect(Health{.points = 1, .armor = 9, .born = 3});
    choose("Health.points", "Reset to default");
    EXPECT_EQ(of<Health>(entity).points, 50);
    EXPECT_EQ(of<Health>(entity).armor, 9);
    choose("Health", "Reset to defaults");
    EXPECT_EQ(of<Health>(entity).armor, 1);
    EXPECT_EQ(of<Health>(entity).born, 3);
}

TEST_F(Inspector, ListEditsKeepReadOnlyAndTransientFields) {
    const Entity entity = inspect(Purse{{{1, 10}, {2, 20}}});
    choose("Purse.tokens[1]:label", "Move up");
    choose("Purse.tokens[0]:label", "Duplicate");
    click("Purse.tokens[0]:remove");
    click("Purse.tokens:add");
    using ::testing::FieldsAre;
    EXPECT_THAT(of<Purse>(entity).tokens, ElementsAre(FieldsAre(2, 20), FieldsAre(1, 10), FieldsAre(0, 0)));
    EXPECT_EQ(count_steps(), 4);
    EXPECT_THAT(of<Purse>(entity).tokens, ElementsAre(FieldsAre(1, 10), FieldsAre(2, 20)));
}

TEST_F(Inspector, RowsOfTheHierarchyAndTheAssetsAreDraggedOntoFields) {
    const Handle<Material> paint = space.app.assets().add("paint", Material{});
    const Entity crane = *space.edits.create("Crane");
    const Entity entity = inspect(Links{}, Appearance{});
    rig.drag(rig.middle("hierarchy/Crane"), middle("Links.target"));
    EXPECT_EQ(of<Links>(entity).target, crane);

    rig.click("assets/shelf/Other");
    for (const char* target : {"inspector/Links.mesh", "viewport/picture", "inspector/orrery.Appearance.material"})
        rig.drag(rig.middle("assets/paint"), rig.middle(target));
    EXPECT_EQ(of<Appearance>(entity).material, paint);
    EXPECT_EQ(last_message(), "");
    EXPECT_EQ(count_steps(), 3);
}

TEST_F(Inspector, AScriptsFieldIsOneValueOnceItsKindShows) {
    world.schemas()
        .add<Declared>("orrery.ScriptField")
        .field(1, "name", &Declared::name)
        .field(2, "flag", &Declared::flag)
        .field(3, "number", &Declared::number);
    world.schemas().add<Scripted>("Scripted").field(1, "fields", &Scripted::fields);
    const Entity entity = inspect(Scripted{{{"Fuse"}, {"Fuse.length", false, 3}, {"Fuse.lit"}}});
    EXPECT_FALSE(shows("Scripted.fields[1]:label"));
    enter("Scripted.fields[1].number", "0");
    EXPECT_EQ(of<Scripted>(entity).fields[1].number, 0);
    EXPECT_TRUE(shows("Scripted.fields[1].number"));
    click("Scripted.fields[2]:label");
    click("Scripted.fields[2].flag");
    EXPECT_TRUE(shows("Scripted.fields[2].flag"));
    EXPECT_FALSE(shows("Scripted.fields[2].number"));
}

} // namespace
} // namespace orrery::editor::inspected
