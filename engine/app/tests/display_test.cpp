// NOLINTBEGIN(concurrency-mt-unsafe): the environment is changed only while no other thread runs.

#include "display.h"
#include "orbit.h"

#include <orrery/orrery.h>
#include <orrery/testing/files.h>
#include <orrery/testing/gpu.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <latch>

namespace orrery {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::succeeds;

/// Negative if the program is not installed.
pid_t start_program(std::vector<std::string> arguments) {
    std::vector<char*> argv(arguments.size() + 1);
    std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });
    pid_t child = 0;
    return posix_spawnp(&child, argv[0], nullptr, nullptr, argv.data(), environ) == 0 ? child : -1;
}

bool xdotool(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "xdotool");
    const pid_t child = start_program(std::move(arguments));
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/// An X server of the test's own, which `DISPLAY` names while it lives.
class VirtualDisplay {
public:
    VirtualDisplay() {
        std::array<int, 2> ends{};
        if (pipe(ends.data()) != 0) return;
        server_ = start_program({"Xvfb", "-displayfd", std::to_string(ends[1]), "-screen", "0", "640x480x24",
                                 "-nolisten", "tcp", "-noreset"});
        close(ends[1]);
        std::string name = ":";
        for (char digit = 0; read(ends[0], &digit, 1) == 1 && digit != '\n';) name += digit;
        close(ends[0]);
        setenv("DISPLAY", name.c_str(), 1);
        unsetenv("WAYLAND_DISPLAY");
    }
    ~VirtualDisplay() {
        unsetenv("DISPLAY");
        if (server_ > 0 && kill(server_, SIGTERM) == 0) waitpid(server_, nullptr, 0);
    }
    VirtualDisplay(const VirtualDisplay&) = delete;
    VirtualDisplay& operator=(const VirtualDisplay&) = delete;

    bool running() const { return server_ > 0; }

private:
    pid_t server_ = -1;
};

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
    const VirtualDisplay display;
    if (!ORRERY_WITH_WINDOW || !display.running() || !xdotool({"version"}))
        GTEST_SKIP() << "needs windows, Xvfb and xdotool";
    App app({.rendering = {.samples = 1, .shadow_size = 0}});
    add_triangle(app);
    std::atomic<int> drawn = 0;
    app.on_snapshot([&](const Snapshot&) { ++drawn; });
    const auto on_window = [](std::vector<std::string> action) {
        action.insert(action.begin(), {"search", "--sync", "--name", "^display test$"});
        EXPECT_TRUE(xdotool(std::move(action)));
    };
    // Each step waits for some frames after the one before. The pause button lies at about (38, 155).
    int step = 0;
    int drawn_at_step = 0;
    app.on_frame([&](const World&, FixedStep& clock, Exit&) {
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

TEST(Display, AStalledSecondThreadDelaysNoTickAndChangesNoHash) {
    App app;
    add_triangle(app);
    std::latch stalled(1);
    std::latch all_ticks_done(1);
    app.on_snapshot([&](const Snapshot& snapshot) {
        if (snapshot.tick() == 0) stalled.count_down(), all_ticks_done.wait();
    });
    app.on_frame([&](const World&, FixedStep&, Exit& exit) {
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
