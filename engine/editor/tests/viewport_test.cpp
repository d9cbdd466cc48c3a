#include "panel.h"
#include "rig.h"
#include "shell/ui_context.h"

#include <orrery/assets/shapes.h>
#include <orrery/scene/mesh.h>
#include <orrery/scene/origin.h>

#if __has_include(<orrery/physics/components.h>)
#include <orrery/physics/components.h>
#endif

#include <gtest/gtest.h>

namespace orrery::editor {
namespace {

/// Two boxes and an empty entity, seen from the front.
class Viewport : public ::testing::Test {
protected:
    void prepare(App& app) {
        cube = app.assets().add("cube", box_mesh(glm::vec3(1)));
        left = *spawn_mesh(app.world(), cube, Transform::at(-3, 0, 0));
        right = *spawn_mesh(app.world(), cube, Transform::at(3, 0, 0));
        empty = app.world().spawn(Transform::at(0, -2.5F, 0));
        app.world().spawn(Transform::at(0, 0, 10), Camera{});
    }

    View view() { return space.stage.view.value_or(space.stage.drawn); }
    glm::vec2 pixel(glm::vec3 point) {
        const glm::vec2 size = space.stage.size;
        return glm::round(space.stage.corner + view().project(point, size.x / size.y).value() * size);
    }
    void click_at(glm::vec3 point) { rig.click(pixel(point)); }
    void pull(std::string_view grip, glm::vec2 by) { rig.drag(rig.middle(grip), rig.middle(grip) + by); }
    std::vector<Entity> selected() const {
        return {space.selection.entities().begin(), space.selection.entities().end()};
    }
    Transform local(Entity entity) { return *rig.world().get<Transform>(entity); }

    Handle<Mesh> cube;
    Entity left;
    Entity right;
    Entity empty;
    Rig rig{[this](App& app) { prepare(app); }};
    Workspace& space = rig.space();
};

TEST_F(Viewport, StartsFromTheScenesCameraOrElseFramesEverything) {
    EXPECT_LT(glm::distance(view().eye, {0, 0, 10}), 1e-4);
    const Landmark picture = rig.find("viewport/picture");
    EXPECT_EQ(space.stage.corner, picture.low);
    EXPECT_EQ(glm::vec2(space.stage.size), picture.high - picture.low);

    ASSERT_TRUE(space.document.open_empty(rig.folder() / "other.scene.json"));
    ASSERT_TRUE(spawn_mesh(rig.world(), cube, Transform::at(100, 5, 0)));
    space.opened();
    rig.frames();
    EXPECT_EQ(view().target, glm::vec3(100, 5, 0));
    EXPECT_LT(glm::distance(view().eye, view().target), 5);
}

#if __has_include(<orrery/physics/components.h>)
TEST_F(Viewport, DrawsTheCollidersOf64SelectedEntitiesAndNoMore) {
    std::vector<Entity> solids;
    const auto wires_after_adding = [&](int count) {
        for (; count > 0; --count) solids.push_back(rig.world().spawn(Transform{}, Collider{}));
        space.touch();
        space.selection.set(solids);
        rig.frames(2);
        return rig.ink(IM_COL32(120, 255, 170, 255));
    };
    const std::ptrdiff_t one = wires_after_adding(1);
    EXPECT_GT(one, 0);
    EXPECT_EQ(wires_after_adding(63), 64 * one);
    EXPECT_EQ(wires_after_adding(1), 64 * one);
}
#endif

TEST_F(Viewport, ClicksAndRectanglesSelect) {
    click_at({-3, 0, 0});
    EXPECT_EQ(selected(), std::vector{left});
    rig.hold(KeyCode::LeftShift, true);
    click_at({0, -2.5F, 0});
    rig.hold(KeyCode::LeftShift, false);
    rig.hold(KeyCode::LeftControl, true);
    click_at({3, 0, 0});
    click_at({-3, 0, 0});
    rig.hold(KeyCode::LeftControl, false);
    EXPECT_EQ(selected(), (std::vector{empty, right}));
    click_at({-2, 2, 0});
    EXPECT_TRUE(space.selection.empty());

    // It cuts through the right box.
    rig.drag(pixel({3, -3, 0}), pixel({-4.5F, 1.5F, 0}));
    EXPECT_EQ(selected(), (std::vector{left, empty}));
    EXPECT_FALSE(space.edits.undo_label());
}

TEST_F(Viewport, AFurtherClickGoesDeeperIntoAnInstance) {
    const Handle<Model> model = space.app.assets().add("model", Model{.nodes = {{}, {.parent = 0, .mesh = cube}}});
    const Entity instance = *space.edits.place(model, Transform::at(0, 1, 0));
    click_at({0, 1, 0});
    EXPECT_EQ(selected(), std::vector{instance});
    // This one is on the handle that the first has brought.
    click_at({0, 1, 0});
    EXPECT_EQ(selected(), std::vector{model_parts(rig.world(), instance)[1]});
}

TEST_F(Viewport, ADragIsOneStep) {
    click_at({-3, 0, 0});
    rig.click("viewport/handle.x");
    EXPECT_EQ(selected(), std::vector{left});
    EXPECT_FALSE(space.edits.undo_label());

    pull("viewport/handle.x", pixel({2, 1, 0}) - pixel({0, 0, 0}));
    EXPECT_NEAR(local(left).position.x, -1, 0.03);
    EXPECT_EQ(local(left).position.y, 0);
    EXPECT_EQ(space.edits.undo_label(), "Move");
    rig.keys({KeyCode::LeftControl, KeyCode::Z});
    EXPECT_EQ(local(left), Transform::at(-3, 0, 0));
    EXPECT_FALSE(space.edits.undo_label());
}

TEST_F(Viewport, EscapeOrGoingBackLeavesNoStep) {
    click_at({-3, 0, 0});
    const glm::vec2 start = rig.middle("viewport/handle.y");
    for (const bool escape : {true, false}) {
        rig.move(start);
        rig.press();
        rig.move(start - 40.0F);
        EXPECT_GT(local(left).position.y, 0.5F);
        if (escape) rig.keys({KeyCode::Escape});
        rig.move(escape ? start - 60.0F : start);
        rig.release();
        EXPECT_EQ(local(left), Transform::at(-3, 0, 0));
        EXPECT_EQ(selected(), std::vector{left});
        EXPECT_FALSE(space.edits.undo_label());
    }
}

TEST_F(Viewport, SeveralTurnAndGrowAboutTheirMiddleInSteps) {
    space.selection.set(std::array{left, right});
    rig.click("viewport/Rotate");
    const glm::vec2 centre = pixel({});
    const glm::vec2 spoke = rig.middle("viewport/handle.z") - centre;
    rig.hold(KeyCode::LeftControl, true);
    rig.drag(centre + spoke, centre + glm::vec2(spoke.y + 4, -spoke.x));
    rig.hold(KeyCode::LeftControl, false);
    EXPECT_LT(glm::distance(local(right).position, {0, 3, 0}), 1e-5);
    EXPECT_LT(glm::distance(local(left).rotation * glm::vec3(1, 0, 0), {0, 1, 0}), 1e-5);

    rig.keys({KeyCode::R});
    rig.hold(KeyCode::LeftControl, true);
    pull("viewport/handle.x", rig.middle("viewport/handle.x") - centre + 1.0F);
    EXPECT_LT(glm::distance(local(left).position, {0, -6, 0}), 1e-5);
    EXPECT_LT(glm::distance(local(left).scale, {2, 1, 1}), 1e-5);
    EXPECT_EQ(space.edits.undo_label(), "Scale");
}

TEST_F(Viewport, LocalHandlesTurnWithTheEntity) {
    ASSERT_TRUE(space.edits.set(left, "orrery.Transform", "rotation", AnyValue::list({0, 0, 0.70710678, 0.70710678})));
    click_at({-3, 0, 0});
    rig.click("viewport/Local");
    pull("viewport/handle.x", {50, -50});
    EXPECT_NEAR(local(left).position.x, -3, 1e-5);
    EXPECT_GT(local(left).position.y, 0.5F);
}

TEST_F(Viewport, ADragOutlivesOneOfItsEntities) {
    space.selection.set(std::array{left, right});
    rig.frames();
    const glm::vec2 start = rig.middle("viewport/handle.y");
    rig.move(start);
    rig.press();
    rig.move(start - 20.0F);
    rig.world().destroy(right);
    space.touch();
    rig.move(start - 80.0F);
    rig.release();
    EXPECT_GT(local(left).position.y, 1);
    EXPECT_TRUE(space.messages().empty());
}

TEST_F(Viewport, TheCameraOrbitsPansZoomsFliesAndFrames) {
    const glm::vec2 middle = rig.middle("viewport/picture");
    View before = view();
    rig.hold(KeyCode::LeftAlt, true);
    rig.drag(middle, middle + 60.0F);
    rig.hold(KeyCode::LeftAlt, false);
    EXPECT_EQ(view().target, before.target);
    EXPECT_LT(view().eye.x, -1);
    EXPECT_GT(view().eye.y, 1);

    rig.hold(KeyCode::LeftShift, true);
    const glm::vec2 was = pixel(before.target);
    rig.drag(middle, middle + glm::vec2(40, -20), MouseButton::Middle);
    rig.hold(KeyCode::LeftShift, false);
    EXPECT_LT(glm::distance(pixel(before.target), was + glm::vec2(40, -20)), 2);
    rig.scroll(2);
    EXPECT_LT(glm::distance(view().eye, view().target), 8);

    before = view();
    rig.press(MouseButton::Right);
    rig.move(middle);
    EXPECT_LT(glm::distance(view().eye, before.eye), 1e-4);
    EXPECT_NE(view().target, before.target);
    rig.keys({KeyCode::W});
    rig.release(MouseButton::Right);
    EXPECT_GT(glm::dot(glm::normalize(view().eye - before.eye), glm::normalize(view().target - view().eye)), 0.999);
    EXPECT_TRUE(space.selection.empty());

    space.selection.set(right);
    rig.keys({KeyCode::F});
    EXPECT_EQ(view().target, glm::vec3(3, 0, 0));
    rig.click("viewport/axis.y");
    EXPECT_GT(glm::normalize(view().eye - view().target).y, 0.9999);
}

TEST_F(Viewport, AShiftOfTheOriginDoesNotShow) {
    const glm::vec2 before = pixel(local(left).position);
    ASSERT_TRUE(shift_origin(rig.world(), space.app.events(), {500, 20, -300}));
    space.touch();
    rig.frames();
    EXPECT_LT(glm::distance(pixel(local(left).position), before), 1.5);
    rig.click(before);
    EXPECT_EQ(selected(), std::vector{left});
}

TEST_F(Viewport, TheGameHasThePictureWhileItRuns) {
    click_at({-3, 0, 0});
    const View editing = view();
    rig.click("toolbar/Play");
    rig.frames();
    EXPECT_FALSE(space.stage.view);
    EXPECT_TRUE(space.stage.game_has_keys);
    EXPECT_FALSE(space.stage.game_has_pointer);
    EXPECT_FALSE(rig.shows("viewport/handle.x"));
    space.stage.drawn = {.eye = {0, 0, -12}};
    click_at({3, 0, 0});
    EXPECT_TRUE(space.stage.game_has_pointer);
    EXPECT_EQ(selected(), std::vector{left});

    rig.click("toolbar/Pause");
    click_at({3, 0, 0});
    EXPECT_EQ(selected(), std::vector{right});
    EXPECT_FALSE(space.stage.view || space.stage.game_has_keys || space.stage.game_has_pointer);
    rig.scroll(1);
    EXPECT_NEAR(space.stage.view.value().eye.z, -10.2, 0.01);

    rig.click("toolbar/Play");
    rig.frames();
    EXPECT_FALSE(space.stage.view);
    rig.click("viewport/Game camera");
    EXPECT_NEAR(space.stage.view.value().eye.z, -12, 0.01);
    EXPECT_FALSE(space.stage.game_has_keys);
    pull("viewport/handle.y", {0, -50});
    EXPECT_GT(local(right).position.y, 0.5F);

    rig.click("toolbar/Stop");
    rig.frames();
    EXPECT_EQ(space.stage.view, editing);
}

TEST_F(Viewport, AnAssetLandsOnWhatItIsDroppedOn) {
    // The viewport by itself, under a strip that assets come from.
    UiContext ui(nullptr);
    const std::unique_ptr<Panel> panel = make_viewport_panel();
    const auto send = [&](DeviceEvent event) {
        ui.feed(event);
        for (int frame = 0; frame < 3; ++frame) {
            ui.frame({{800, 600}}, 0.02F, [&] {
                ImGui::SetNextWindowPos({0, 0});
                ImGui::SetNextWindowSize({800, 600});
                ImGui::Begin("All", nullptr, ImGuiWindowFlags_NoDecoration);
                ImGui::Button("Assets", {700, 50});
                if (ImGui::BeginDragDropSource()) {
                    ImGui::SetDragDropPayload(asset_payload, nullptr, 0);
                    ImGui::EndDragDropSource();
                }
                space.refresh();
                panel->show(space);
                ImGui::End();
            });
        }
    };
    const auto drop_at = [&](glm::vec3 point) {
        send(DeviceEvent::pointer({0.5F, 0.05F}, {}));
        send(DeviceEvent::button(MouseButton::Left, true));
        send(DeviceEvent::pointer(pixel(point) / glm::vec2(800, 600), {}));
        send(DeviceEvent::button(MouseButton::Left, false));
        return local(space.selection.primary()).position;
    };
    space.dragged_asset = {.name = "Cube", .mesh = cube};
    rig.world().spawn(Camera{.priority = 1, .follow = empty, .offset = {0, 9, 9}});
    EXPECT_LT(glm::distance(drop_at({3, 0.5F, 0}), {3, 0.5F, 0}), 0.05);
    const glm::vec3 on_ground = drop_at({0, 0, 2});
    EXPECT_LT(glm::distance(on_ground, {0, 0, 2}), 0.05);
    EXPECT_EQ(on_ground.y, 0);
    EXPECT_EQ(space.edits.undo_label(), "Place Cube");
}

} // namespace
} // namespace orrery::editor
