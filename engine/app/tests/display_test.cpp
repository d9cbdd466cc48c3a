// NOLINTBEGIN(concurrency-mt-unsafe): the environment is changed only while no other thread runs.

#include "display.h"
#include "hud.h"
#include "orbit.h"

#include <orrery/orrery.h>
#include <orrery/testing/files.h>
#include <orrery/testing/gpu.h>
#include <orrery/testing/results.h>
#include <orrery/testing/virtual_display.h>

#include <gmock/gmock.h>

#include <latch>

namespace orrery {
namespace {

using detail::WindowState;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::succeeds;
using testing::xdotool;

/// A red triangle that drifts.
void add_triangle(App& app) {
    const Handle<Material> red =
        app.assets().add("red", Material{.base_color = {0, 0, 0, 1}, .emissive = {0.6F, 0, 0}, .double_sided = true});
    const Box bounds{{-1, -1, 0}, {1, 1, 0}};
    const Primitive triangle{.positions = {{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}}, .material = red};
    const Handle<Mesh> mesh = app.assets().add("triangle", Mesh{.primitives = {triangle}, .bounds = bounds});
    app.world().spawn(Transform{}, MeshInstance{mesh}, Bounds{bounds});
    app.add_system("drift", [](Query<Transform> all, Random random) {
        all.each([&](Transform& transform) { transform.position.x += random.for_system().between(-1e-4F, 1e-4F); });
    });
}

class InAWindow : public ::testing::TestWithParam<Latency> {};

TEST_P(InAWindow, ItOpensResizesSteersPausesAndCloses) {
    const testing::VirtualDisplay display;
    if (!display.usable()) GTEST_SKIP() << "needs windows, Xvfb and xdotool";
    App app({.rendering = {.samples = 1, .shadow_size = 0}});
    add_triangle(app);
    std::atomic<int> drawn = 0;
    app.on_snapshot([&](const Snapshot&) { ++drawn; });
    const auto on_window = [](std::vector<std::string> action) {
        EXPECT_TRUE(testing::xdotool_on("display test", std::move(action)));
    };
    // Each step waits for some frames after the one before. The pause button lies at about (38, 155).
    int step = 0;
    int drawn_at_step = 0;
    app.on_frame([&](const World&, FixedStep& clock, AppExit&) {
        if (step == 4 && clock.paused()) ++step, on_window({"windowfocus", "--sync", "key", "Escape"});
        if (step >= 4 || drawn < drawn_at_step + 4) return;
        if (step == 0) on_window({"windowsize", "--sync", "440", "200"});
        if (step == 1) on_window({"mousemove", "--window", "%1", "430", "190"});
        if (step == 2) EXPECT_TRUE(xdotool({"click", "4", "click", "4"}));
        if (step == 3) on_window({"mousemove", "--window", "%1", "38", "155", "click", "1"});
        ++step;
        drawn_at_step = drawn;
    });
    ::testing::internal::CaptureStderr();
    const Result<RunReport> report =
        app.run({.width = 120, .height = 90, .title = "display test", .latency = GetParam(), .validate = true});
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
    ASSERT_TRUE(succeeds(report));
    EXPECT_TRUE(step == 5 && report->render.width == 440 && report->render.height == 200);
    EXPECT_EQ(report->render.last_frame.drawn, 1U);

    App headless;
    add_triangle(headless);
    EXPECT_EQ(headless.run({.headless = true, .ticks = report->ticks})->state_hash, report->state_hash);
}

INSTANTIATE_TEST_SUITE_P(Latencies, InAWindow, ::testing::Values(Latency::OneFrame, Latency::SameFrame));

constexpr InputAction jump{"jump"};
constexpr InputAction attack{"attack"};

TEST(Display, RealKeysAndClicksReachActionsButNotThroughThePanel) {
    const testing::VirtualDisplay display;
    if (!display.usable()) GTEST_SKIP() << "needs windows, Xvfb and xdotool";
    static constexpr InputAction aim{"aim"};
    static constexpr FrameAction menu{"menu"};
    App app({.rendering = {.samples = 1, .shadow_size = 0}});
    app.world().spawn(HudText{"HUD"}, HudBar{});
    Controls& controls = app.controls();
    controls.bind(jump, KeyCode::Space).bind(attack, MouseButton::Left).bind(aim, MouseAxis::Pointer);
    controls.bind(menu, KeyCode::Escape);
    int jumps = 0;
    std::vector<glm::vec2> attacks;
    app.add_system("watch", [&](const Input& input) {
        jumps += input.pressed(jump) ? 1 : 0;
        if (input.pressed(attack)) attacks.push_back(input.vector(aim));
    });
    std::atomic<int> drawn = 0;
    app.on_snapshot([&](const Snapshot&) { ++drawn; });
    int step = 0;
    app.on_frame([&](const World&, FixedStep&, AppExit& exit) {
        const auto when = [&](int turn, bool ready, std::vector<std::string> action) {
            if (step != turn || !ready) return;
            EXPECT_TRUE(testing::xdotool_on("input test", std::move(action)));
            ++step;
        };
        // The first click is on the panel's text.
        when(0, drawn > 4, {"windowfocus", "--sync", "mousemove", "--window", "%1", "60", "45", "click", "1"});
        when(1, true, {"mousemove", "--window", "%1", "450", "150", "click", "1"});
        if (step == 2 && xdotool({"key", "space", "space", "Escape"})) ++step;
        if (step == 3 && controls.pressed(menu)) ++step;
        exit.requested = step == 4 && jumps >= 2;
    });
    ::testing::internal::CaptureStderr();
    const Result<RunReport> report = app.run({.width = 600, .height = 200, .title = "input test", .validate = true});
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
    ASSERT_TRUE(succeeds(report));
    EXPECT_TRUE(step == 4 && jumps == 2);
    EXPECT_THAT(attacks, ElementsAre(glm::vec2(0.75F)));
}

TEST(Display, TheViewGetsOnlyWhatThePanelAndTheGameLeave) {
    App app;
    Controls& controls = app.controls();
    detail::EventRouter router;
    router.set_panel({0, 0, 50, 50});
    // How often the view saw the left and the right button change, the wheel turn, and F1 and Home go down.
    const auto seen_at = [&](float place) {
        const WindowState before = router.for_view();
        std::vector events{DeviceEvent::pointer({place, place}, {}), DeviceEvent::wheel(1)};
        for (const bool down : {true, false}) {
            events.insert(events.end(),
                          {DeviceEvent::button(MouseButton::Left, down), DeviceEvent::button(MouseButton::Right, down),
                           DeviceEvent::button(KeyCode::F1, down), DeviceEvent::button(KeyCode::Home, down)});
        }
        router.feed(&controls);
        router.route(events, {100, 100});
        router.feed(&controls);
        const WindowState& now = router.for_view();
        return std::format("{}{}{}{}{}", now.button_changes[0] - before.button_changes[0],
                           now.button_changes[1] - before.button_changes[1], now.scrolled - before.scrolled,
                           now.key_presses[1] - before.key_presses[1], now.key_presses[2] - before.key_presses[2]);
    };
    EXPECT_EQ(seen_at(0.75F), "22111");
    EXPECT_EQ(seen_at(0.25F), "00011");
    controls.bind(attack, MouseButton::Left).bind(jump, MouseAxis::WheelUp).bind(jump, KeyCode::F1);
    EXPECT_EQ(seen_at(0.75F), "02001");
    controls.unbind(jump).capture_pointer(true);
    EXPECT_EQ(seen_at(0.75F), "00011");
}

TEST(Hud, WhatFollowsAnEntityIsBetweenItsTicksAndBelowTheRest) {
    Snapshot snapshot;
    const Entity walker(0, 0);
    const Entity behind(1, 0);
    snapshot.set_pose(walker, Transform::at(-1, 0, 0).matrix(), Transform::at(3, 0, 0).matrix());
    snapshot.set_pose(behind, Transform::at(0, 0, 9).matrix(), Transform::at(0, 0, 9).matrix());
    snapshot.set(Entity(2, 0), HudText{"label", {.anchor = {1, 1}, .offset = {-20, -40}}});
    snapshot.set(Entity(3, 0), HudBar{});
    snapshot.set(Entity(4, 0), HudBar{{.follow = walker}});
    snapshot.set(Entity(5, 0), HudBar{{.follow = behind}});
    snapshot.set(Entity(6, 0), HudBar{{.follow = Entity(0, 1)}});
    snapshot.set(Entity(7, 0), HudBar{{.offset = {NAN, 0}}});
    snapshot.set(Entity(8, 0), HudBar{{.offset = {2, 2}, .order = -1}});
    std::vector<detail::HudItem> items;
    detail::lay_out_hud(snapshot, View{}, 0.25F, {640, 360}, items);
    std::vector<glm::vec2> positions(items.size());
    std::ranges::transform(items, positions.begin(), &detail::HudItem::position);
    EXPECT_THAT(positions, ElementsAre(glm::vec2(1), glm::vec2(320, 180), glm::vec2(0), glm::vec2(630, 340)));
}

TEST(Hud, AScreenshotHasItAlikeAtAnySize) {
    if (!testing::has_vulkan() || !ORRERY_WITH_IMAGES || !detail::Overlay::available())
        GTEST_SKIP() << "needs Vulkan, PNG and ImGui";
    const testing::TemporaryFolder folder;
    App app({.rendering = {.samples = 1, .shadow_size = 0}});
    World& world = app.world();
    world.spawn(Transform::at(0, 0, 5), Camera{.field_of_view = 2 * std::atan(0.5F)});
    const Entity enemy = world.spawn(Transform::at(-2.5F, -2.25F, 0));
    world.spawn(HudBar{.size = {720, 144}, .fill = 0.5F, .color = {0, 1, 0, 1}, .background = {0, 0, 1, 1}});
    world.spawn(
        HudBar{.place = {.follow = enemy, .world_offset = {0, 1, 0}}, .size = {288, 72}, .color = {1, 0, 0, 1}});
    world.spawn(HudText{.text = "HH\nH", .place = {.anchor = {1, 1}}, .size = 180, .color = {1, 1, 0, 1}});
    world.spawn(HudText{std::string(100'000, '\xFF'), {.anchor = {0, 2}}, 9000, glm::vec4(NAN)});

    std::vector<glm::vec4> texts;
    for (const std::uint32_t height : {100U, 300U}) {
        const std::filesystem::path path = folder.path() / (std::to_string(height) + ".png");
        ASSERT_TRUE(succeeds(app.run({.headless = true,
                                      .ticks = 1,
                                      .screenshot = path,
                                      .width = 2 * height,
                                      .height = height,
                                      .validate = true})));
        const Image& image = *app.assets().get(*app.assets().load<Image>(path));
        // The left, top, right and bottom of a colour, in picture heights.
        const auto extent = [&](glm::vec3 color) {
            glm::vec2 low(9);
            glm::vec2 high(0);
            for (std::uint32_t index = 0; index < image.pixels.size(); ++index) {
                if (glm::distance(glm::vec3(image.pixels[index]) / 255.0F, color) > 0.5F) continue;
                const glm::vec2 pixel(index % image.width, index / image.width);
                low = glm::min(low, pixel / static_cast<float>(height));
                high = glm::max(high, (pixel + 1.0F) / static_cast<float>(height));
            }
            return glm::vec4(low, high);
        };
        EXPECT_LT(glm::distance(extent({0, 1, 0}), glm::vec4(0, 0, 0.5F, 0.2F)), 0.03F);
        EXPECT_NEAR(extent({0, 0, 1}).z, 1, 0.015);
        EXPECT_LT(glm::distance(extent({1, 0, 0}), glm::vec4(0.3F, 0.7F, 0.7F, 0.8F)), 0.03F);
        const glm::vec4 text = texts.emplace_back(extent({1, 1, 0}));
        EXPECT_LT(glm::distance(text, glm::vec4(1.73F, 0.54F, 1.98F, 0.94F)), 0.06F);
    }
    EXPECT_LT(glm::distance(texts[0], texts[1]), 0.03F);
}

TEST(Display, AScreenshotNeedsNoDisplayAndChangesNoHash) {
    if (!testing::has_vulkan() || !ORRERY_WITH_IMAGES) GTEST_SKIP() << "needs Vulkan and PNG";
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    const testing::TemporaryFolder folder;
    App app({.rendering = {.shadow_size = 0}});
    add_triangle(app);
    const Result<RunReport> report =
        app.run({.ticks = 3, .screenshot = folder.path() / "a.png", .width = 48, .height = 32});
    ASSERT_TRUE(succeeds(report));
    EXPECT_THAT(report->warnings, ElementsAre(HasSubstr("there is no display")));
    const Image& image = *app.assets().get(*app.assets().load<Image>(folder.path() / "a.png"));
    ASSERT_TRUE(image.width == 48 && image.height == 32);
    const auto red = [](glm::u8vec4 pixel) { return pixel.r > 150 && pixel.b < 100; };
    EXPECT_TRUE(red(image.pixels[16 * 48 + 24]) && !red(image.pixels[0]));

    App plain;
    add_triangle(plain);
    EXPECT_EQ(plain.run({.headless = true, .ticks = 3})->state_hash, report->state_hash);
    EXPECT_THAT(app.run({.headless = true, .ticks = 9, .screenshot = "/nowhere/a.png"}).error().message,
                HasSubstr("/nowhere"));
    EXPECT_THAT(
        app.run({.headless = true, .ticks = 9, .screenshot = folder.write("model.glb", "glTF")}).error().message,
        HasSubstr("would be lost"));
    EXPECT_EQ(folder.read("model.glb"), "glTF");
    EXPECT_EQ(app.schedule().ticks(), 3U);
}

TEST(Display, AScreenshotReplacesNeitherAHugeNorAnUnreadableFileOfAnotherKind) {
    const testing::TemporaryFolder folder;
    const std::filesystem::path path = folder.write("archive", "data");
    const auto refusal = [&] {
        const Result<detail::Screenshot> shot = detail::Screenshot::prepare({.screenshot = path}, {});
        return shot ? "" : shot.error().message;
    };
    std::filesystem::resize_file(path, std::uintmax_t{3} << 30); // It is sparse.
    EXPECT_THAT(refusal(), HasSubstr("archive: is not a PNG picture"));
    std::filesystem::permissions(path, std::filesystem::perms::owner_write);
    // The superuser can read it all the same.
    EXPECT_THAT(refusal(), HasSubstr(geteuid() == 0 ? "would be lost" : "is not replaced"));
}

TEST(Display, AStalledSecondThreadDelaysNoTickAndChangesNoHash) {
    App app;
    add_triangle(app);
    std::latch stalled(1);
    std::latch all_ticks_done(1);
    app.on_snapshot([&](const Snapshot& snapshot) {
        if (snapshot.tick() == 0) stalled.count_down(), all_ticks_done.wait();
    });
    app.on_frame([&](const World&, FixedStep&, AppExit& exit) {
        stalled.wait();
        if (app.schedule().ticks() == 50) exit.requested = true, all_ticks_done.count_down();
    });
    const Result<RunReport> report = app.run({.headless = true});
    ASSERT_TRUE(succeeds(report));
    EXPECT_TRUE(report->ticks == 50 && report->snapshots.read == 2);
    App plain;
    add_triangle(plain);
    EXPECT_EQ(plain.run({.headless = true, .ticks = 50})->state_hash, report->state_hash);
}

TEST(Display, WithSameFrameLatencyEachFrameSeesItsOwnLastTick) {
    App app;
    std::vector<std::uint64_t> seen;
    app.on_snapshot([&](const Snapshot& snapshot) {
        if (seen.emplace_back(snapshot.tick()) == 12) throw std::runtime_error("twelve");
    });
    EXPECT_THAT(app.run({.headless = true, .fps = 20, .latency = Latency::SameFrame}).error().message,
                HasSubstr("twelve"));
    EXPECT_THAT(seen, ElementsAre(3, 6, 9, 12));
}

TEST(Display, ItsTimeMovesEvenlyWaitsForALateTickAndSkipsAheadWithTheSnapshots) {
    detail::DisplayTime time;
    std::vector<float> fractions;
    for (const std::uint64_t tick : {1U, 1U, 1U, 1U, 1U, 1U, 2U, 2U, 9U, 9U, 3U})
        fractions.push_back(time.advance(tick, 0.25));
    EXPECT_THAT(fractions, ElementsAre(0.25, 0.5, 0.75, 1, 1, 1, 0.25, 0.5, 0, 0.25, 1));
}

TEST(Display, ThePointerTurnsSlidesAndZoomsTheView) {
    const View start{.eye = {1, 0, 5}, .target = {1, 0, 0}};
    const auto dragged = [&](WindowState::Button button, glm::vec2 to) {
        WindowState before{.size = {100, 100}, .pointer = {0, 0}};
        before.button_changes[button] = 1;
        WindowState now = before;
        now.pointer = to;
        return detail::orbit(start, before, now);
    };
    EXPECT_FALSE(dragged(WindowState::Left, {0, 0}));
    const View turned = *dragged(WindowState::Left, {10, 1000});
    EXPECT_TRUE(turned.target == start.target && turned.eye.x < 1 && turned.eye.y > 4.9F && turned.eye.z > 0);
    EXPECT_NEAR(glm::distance(turned.eye, turned.target), 5, 1e-4);
    const View slid = *dragged(WindowState::Right, {10, 10});
    EXPECT_TRUE(slid.target.x < 1 && slid.target.y > 0);
    EXPECT_NEAR(glm::distance(slid.eye - slid.target, start.eye - start.target), 0, 1e-4);
    EXPECT_LT(detail::orbit(start, {}, {.scrolled = 2})->eye.z, 4);
    EXPECT_FALSE(detail::orbit(start, {}, {.pointer = {5, 5}}));
}

} // namespace
} // namespace orrery

// NOLINTEND(concurrency-mt-unsafe)
