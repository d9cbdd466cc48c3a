// The limits of docs/limits.md that no test of their own module steps just past. They share one file, which is quicker
// to build.

#include <orrery/app/detail/overlay.h>
#include <orrery/orrery.h>
#include <orrery/render/renderer.h>
#include <orrery/rhi/null_device.h>
#include <orrery/spatial/box_tree.h>
#include <orrery/streaming/manifest.h>
#include <orrery/streaming/streaming.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>
#include <orrery/testing/stage.h>
#if __has_include(<orrery/physics/physics.h>)
#include <orrery/physics/physics.h>
#endif
#if __has_include(<orrery/script/scripts.h>)
#include <orrery/script/scripts.h>
#endif

#include <gmock/gmock.h>

#include <cmath>
#include <format>

namespace orrery {
namespace {

using ::testing::HasSubstr;
using testing::succeeds;

/// `attempt(value)` returns a `Result`.
void expect_limit(auto last_good, auto first_bad, const char* cause, const auto& attempt) {
    EXPECT_EQ(attempt(last_good).error().message, "") << cause;
    EXPECT_THAT(attempt(first_bad).error().message, HasSubstr(cause));
}

/// `count` copies of `pattern`, each with its number in place of `{0}`.
std::string numbered(std::string_view pattern, int count) {
    std::string text;
    for (int number = 0; number < count; ++number) text += std::vformat(pattern, std::make_format_args(number));
    return text;
}

Result<> tick_once(App& app) {
    return app.schedule().tick(**WorkerPool::create(1));
}

TEST(JustPastTheLimit, OfAManifestItIsRefused) {
    const auto parse = [](const std::string& keys) {
        return CellManifest::parse("m", R"({"cell_size": 1, )" + keys + '}');
    };
    const auto with_size = [](const std::string& size) {
        return CellManifest::parse("m", R"({"cell_size": )" + size + '}');
    };
    expect_limit("0.001", "0.000999", "expected metres", with_size);
    expect_limit("1000000", "1000000.01", "expected metres", with_size);
    expect_limit(32, 33, "at most 32",
                 [&](int layers) { return parse(R"("layers": [)" + numbered(R"("{0}",)", layers) + ']'); });
    expect_limit(32, 33, "no name for a layer",
                 [&](int length) { return parse(R"("layers": [")" + std::string(length, 'a') + "\"]"); });
    expect_limit(4096, 4097, "the path of a scene file",
                 [&](int length) { return parse(R"("persistent": ")" + std::string(length, 'a') + '"'); });
    const auto with_cell = [&](int x) {
        return parse(R"("cells": [{"file": "a", "z": 0, "x": )" + std::to_string(x) + "}]");
    };
    expect_limit(1'000'000'000, 1'000'000'001, "within 1000000000", with_cell);
    expect_limit(-1'000'000'000, -1'000'000'001, "within 1000000000", with_cell);
    expect_limit(16, 17, "nest more than 16 deep", [&](int depth) {
        return parse(R"("comment": )" + std::string(depth - 1, '[') + std::string(depth - 1, ']'));
    });

    // The cells are counted before they are looked at.
    std::string cells;
    for (int count = 0; count < 2'000'000; ++count) cells += "0,";
    EXPECT_THAT(parse(R"("cells": [)" + cells + "0]").error().message, HasSubstr("at most 2000000"));
}

TEST(JustPastTheLimit, OfASourcesReachACellStaysUnloaded) {
    const testing::TemporaryFolder folder;
    folder.write("a.scene.json", R"({"entities": [{"id": "last"}]})");
    folder.write("b.scene.json", R"({"entities": [{"id": "beyond"}]})");
    folder.write(CellManifest::file_name, R"({"cell_size": 16, "cells": [
        {"x": 128, "z": 0, "file": "a.scene.json"}, {"x": 129, "z": 0, "file": "b.scene.json"}]})");
    App app;
    app.add_plugin(streaming_plugin());
    World& world = app.world();
    ASSERT_TRUE(succeeds(open_streamed_world(world, folder.path())));
    world.spawn(Transform::at(8, 0, 8), StreamingSource{.load_radius = 1e9F, .visible_radius = 0, .active_radius = 0});
    for (int ticks = 0; ticks == 0 || !world.resource<Streaming>().settled(); ++ticks) {
        ASSERT_LT(ticks, 5000) << "it never settles";
        ASSERT_TRUE(succeeds(tick_once(app)));
    }
    EXPECT_TRUE(world.resolve({PersistentId("last")}));
    EXPECT_FALSE(world.resolve({PersistentId("beyond")}));
}

TEST(JustPastTheLimit, OfAScenesWarningsOneIsLeftOut) {
    const testing::TemporaryFolder folder;
    const auto count_warnings = [&](const std::string& text) {
        App app;
        return app.load(folder.write("a.scene.json", text))->size();
    };
    for (const int types : {64, 65}) {
        const std::string scene = R"({"entities": [{"components": {)" + numbered(R"("T{0}": {{}},)", types) +
                                  R"(}}], "schemas": {)" + numbered(R"("T{0}": {{"fields": {{}}}},)", types) + "}}";
        EXPECT_EQ(count_warnings(scene), 64U);
    }
    folder.write("part.scene.json", R"({"entities": []})");
    for (const int parts : {128, 129}) {
        const std::string scene =
            R"({"entities": [{"id": "x", "components": {"orrery.PrefabInstance": {"prefab": "part.scene.json"}}},)" +
            numbered(R"({{"id": "x/{0}", "active": false}},)", parts) + "]}";
        EXPECT_EQ(count_warnings(scene), 128U);
    }
}

TEST(JustPastTheLimit, OfWhatPrefabsExpandToTheLoadFails) {
    const testing::TemporaryFolder folder;
    folder.write("part.scene.json", R"({"entities": [)" + numbered("{{}},", 15'999) + "]}");
    const std::string instances = numbered(
        R"({{"id": "{0}", "components": {{"orrery.PrefabInstance": {{"prefab": "part.scene.json"}}}}}},)", 1000);
    EXPECT_THAT(App().load(folder.write("a.scene.json", R"({"entities": [)" + instances + "{}]}")).error().message,
                HasSubstr("more than 16000000 entities"));
}

TEST(JustPastTheLimit, OfAFileItIsRefusedUnread) {
    const testing::TemporaryFolder folder;
    // Sparse, so it takes no room.
    const auto file_past = [&](std::uintmax_t limit) {
        const std::filesystem::path path = folder.write("large", "");
        return resize_file(path, limit + 1), path;
    };
    EXPECT_THAT(CellManifest::read(file_past(256 << 20)).error().message, HasSubstr("is too large"));
    App app;
    app.assets().set_loader<std::string>([](LoadContext& context) { return context.read(); });
    EXPECT_THAT(app.assets().load<std::string>(file_past(1 << 30)).error().message, HasSubstr("is too large"));
#if __has_include(<orrery/script/scripts.h>)
    EXPECT_THAT(app.scripts().load(file_past(16 << 20)).error().message, HasSubstr("is too large"));
#endif
}

TEST(JustPastTheLimit, OfDependenciesTheLoadFails) {
    expect_limit(256, 257, "nest more than 256 deep", [](int files) {
        Assets assets;
        assets.set_loader<int>([](LoadContext& context) {
            const int left = std::stoi(context.path().filename());
            if (left > 1) context.request<int>(std::to_string(left - 1));
            return left;
        });
        return assets.load<int>(std::to_string(files));
    });
}

TEST(JustPastTheLimit, OfTheOriginTheShiftFails) {
    App app;
    expect_limit(1e15, std::nextafter(1e15, 2e15), "within 1e15",
                 [&](double x) { return shift_origin(app.world(), app.events(), {x, 0, 0}); });
}

TEST(JustPastTheLimit, OfAnIndexedCoordinateItIsClamped) {
    const float limit = 1e18F;
    const float past = std::nextafter(limit, 2 * limit);
    const auto point_at = [](float x) { return Box{{x, 0, 0}, {x, 0, 0}}; };
    const Entity entity(0, 0);
    BoxTree tree;
    const auto meet = [&](float placed, float sought) {
        tree.set(entity, point_at(placed));
        std::vector<Entity> found;
        tree.overlap_box(point_at(sought), found);
        return found == std::vector{entity};
    };
    for (const float sign : {1.0F, -1.0F}) {
        EXPECT_FALSE(meet(sign * std::nextafter(limit, 0.0F), sign * limit));
        EXPECT_TRUE(meet(sign * past, sign * limit));
        EXPECT_TRUE(meet(sign * limit, sign * past));
        EXPECT_TRUE(tree.nearest({sign * limit, 0, 0}, limit));
        EXPECT_FALSE(tree.nearest({sign * past, 0, 0}, limit));
    }
}

TEST(JustPastTheLimit, OfTheDeviceTheCallIsRefused) {
    rhi::NullDevice device;
    const auto pipeline = [&](rhi::GraphicsPipelineDesc desc) {
        desc.depth_format = rhi::Format::Depth32;
        return device.create_graphics_pipeline(desc);
    };
    expect_limit(8, 9, "more than 8 vertex buffers",
                 [&](int count) { return pipeline({.vertex_buffers = std::vector<rhi::VertexBuffer>(count, {4})}); });
    expect_limit(2048U, 2049U, "a stride is above 2048",
                 [&](std::uint32_t stride) { return pipeline({.vertex_buffers = {{stride}}}); });
    expect_limit(15U, 16U, "location 16 is out of range", [&](std::uint32_t location) {
        return pipeline({.vertex_buffers = {{4}}, .attributes = {{location, rhi::Format::R32Uint}}});
    });
    const rhi::Pipeline compute = *device.create_compute_pipeline({});
    expect_limit(65'535U, 65'536U, "at most 65535", [&](std::uint32_t groups) {
        rhi::CommandList list = device.begin(rhi::Queue::Compute);
        list.set_pipeline(compute);
        list.dispatch(1, groups);
        return device.submit(std::move(list));
    });
    const auto renderer = [&](std::uint32_t size) { return Renderer::create(device, {.shadow_size = size}); };
    expect_limit(64U, 63U, "63 texels", renderer);
    EXPECT_THAT(renderer(device.info().max_texture_size + 1).error().message, HasSubstr("16385 texels"));
}

TEST(JustPastTheLimit, OfAMeshTheFrameFails) {
    // On the device a vertex takes 64 bytes, and 16 for each morph target, even an empty one. That makes 2 GiB, and
    // the indices do not fit.
    testing::Stage stage;
    std::vector<glm::vec3> positions(32'768);
    positions[0].x = positions[1].y = 1;
    stage.spawn(stage.mesh({.positions = positions, .indices = {0, 1, 2}, .targets = std::vector<MorphTarget>(4092)}));
    rhi::NullDevice device;
    const Frame frame{*device.create_texture({.size = {16, 16}, .target = true}), {16, 16}};
    EXPECT_THAT((*Renderer::create(device, {.shadow_size = 0}))->draw(stage.snapshot, frame).error().message,
                HasSubstr("more than the 2 GiB"));
}

TEST(JustPastTheLimit, OfTheHudItIsNotDrawn) {
    if (!detail::Overlay::available()) GTEST_SKIP() << "needs ImGui";
    rhi::NullDevice device;
    const rhi::Format format = rhi::Format::Rgba8Srgb;
    const rhi::Texture target = *device.create_texture({.size = {16, 16}, .format = format, .target = true});
    const std::unique_ptr<detail::Overlay> overlay = *detail::Overlay::create(device, format);
    const auto draws = [&](const HudText& text) {
        Snapshot snapshot;
        snapshot.set(Entity(0, 0), text);
        EXPECT_TRUE(succeeds(overlay->prepare({snapshot, View{}, 1, {16, 16}})));
        rhi::CommandList list = device.begin();
        list.begin_pass({.color = target});
        overlay->record(list);
        list.end_pass();
        EXPECT_TRUE(succeeds(device.submit(std::move(list))));
        return !device.take_draws().empty();
    };
    EXPECT_TRUE(draws({std::string(4095, ' ') + 'H'}));
    EXPECT_FALSE(draws({std::string(4096, ' ') + 'H'}));
    EXPECT_TRUE(draws({.text = "H", .size = std::nextafter(1e5F, 0.0F)}));
    EXPECT_FALSE(draws({.text = "H", .size = 1e5F}));
}

TEST(JustPastTheLimit, OfTeleportsEverythingSnaps) {
    App app;
    const Entity walker = app.world().spawn(Transform{});
    app.add_system("move", [walker](Lookup<Transform> places, Writer<Teleported> jumps, const Time& time) {
        places.edit(walker)->position.x += 1;
        for (std::uint64_t count = 0; count < (1 << 20) + time.tick - 1; ++count) jumps.send({});
    });
    for (const float way : {1.0F, 0.0F}) {
        ASSERT_TRUE(succeeds(app.run({.headless = true, .ticks = 1, .workers = 1})));
        const SnapshotLease snapshot = app.snapshots().lease();
        const std::optional<SnapshotPose> pose = snapshot->poses().get(walker);
        ASSERT_TRUE(pose);
        EXPECT_EQ(pose->current.position().x - pose->previous.position().x, way);
    }
}

TEST(JustPastTheLimit, OfDebugLinesTheOldestGo) {
    constexpr std::uint32_t limit = 262'144;
    App app;
    app.add_system("draw", [](Writer<DebugLine> lines, const Time& time) {
        const std::uint32_t count = time.tick == 1 ? limit : 1;
        for (std::uint32_t line = 0; line < count; ++line)
            lines.send({.from = glm::vec3(static_cast<float>(line)), .ticks = 9});
    });
    for (const float oldest : {0.0F, 1.0F}) {
        ASSERT_TRUE(succeeds(app.run({.headless = true, .ticks = 1, .workers = 1})));
        const SnapshotLease snapshot = app.snapshots().lease();
        ASSERT_EQ(snapshot->lines().size(), limit);
        EXPECT_EQ(snapshot->lines().front().from.x, oldest);
    }
}

TEST(JustPastTheLimit, OfWaitingAlertsOneIsDropped) {
    Alerts alerts({.burst = 100});
    for (int number = 0; number < 64; ++number) alerts.raise(std::to_string(number));
    EXPECT_EQ(alerts.report().dropped, 0U);
    alerts.raise("one more");
    EXPECT_EQ(alerts.report().dropped, 1U);
}

TEST(JustPastTheLimit, OfReasonsForRefusedCommandsOneIsOnlyCounted) {
    App app;
    const Entity entity = app.world().spawn();
    app.add_system("refused", [entity](Commands commands, const Time& time) {
        for (int count = time.tick == 1 ? 16 : 1; count > 0; --count) commands.set_parent(entity, entity);
    });
    for (const std::uint64_t refused : {16, 17}) {
        ASSERT_TRUE(succeeds(tick_once(app)));
        EXPECT_EQ(app.schedule().command_report().refused, refused);
        EXPECT_EQ(app.schedule().command_report().messages.size(), 16U);
    }
}

TEST(JustPastTheLimit, OfATraceACallIsLeftOut) {
    App app;
    app.schedule().start_trace();
    ASSERT_TRUE(succeeds(tick_once(app)));
    const ScheduleTrace& trace = app.schedule().trace();
    const std::size_t in_a_tick = trace.spans.size();
    for (const std::size_t past : {0, 1}) {
        // In place of the ticks that it would take to get there.
        const_cast<ScheduleTrace&>(trace).spans.resize(2'000'000 - in_a_tick + past);
        ASSERT_TRUE(succeeds(tick_once(app)));
        EXPECT_EQ(trace.spans.size(), 2'000'000U);
        EXPECT_EQ(trace.omitted, past);
    }
}

TEST(JustPastTheLimit, OfGamepadsOneIsIgnored) {
    App app;
    app.controls().feed(DeviceEvent::plug(16, true));
    app.controls().feed(DeviceEvent::plug(15, true));
    EXPECT_EQ(app.controls().gamepad_of(0), 15);
    EXPECT_FALSE(app.controls().gamepad_of(1));
}

TEST(JustPastTheLimit, OfAFlagItIsWrongUsage) {
    for (const auto& [flag, value] : {std::pair("--workers", "1025"),
                                      {"--check-rollback", "10001"},
                                      {"--size", "16385x1"},
                                      {"--size", "1x16385"},
                                      {"--fps", "0.0999"},
                                      {"--fps", "1000001"}}) {
        const std::array words{"game", "--headless", "--ticks", "0", flag, value};
        EXPECT_EQ(App().run(static_cast<int>(words.size()), words.data()), 2) << flag << ' ' << value;
    }
}

TEST(JustPastTheLimit, OfAnArgumentTheProgramAborts) {
    EXPECT_EQ(SnapshotExchange(8).slots(), 8U);
    EXPECT_DEATH(SnapshotExchange(9), "from 2 to 8");
    App app;
    app.controls().swap_gamepads(0, 15);
    EXPECT_DEATH(app.controls().swap_gamepads(0, 16), "players 0 to 15");
    struct Pair {
        int first = 0;
        int second = 0;
    };
    EXPECT_DEATH(
        app.schemas().add<Pair>("Pair").field(0x7FFF'FFFF, "a", &Pair::first).field(1U << 31, "b", &Pair::second),
        "b.* needs an id from 1 to 2147483647");
}

#if __has_include(<orrery/script/scripts.h>)
TEST(JustPastTheLimit, OfAScriptsEventTheLoadFails) {
    const auto declare = [](int count, const std::string& value) {
        std::string fields;
        for (int field = 0; field < count; ++field) fields += 'f' + std::to_string(field) + " = " + value + ',';
        return App().scripts().load_text("a.lua", "orrery.event('E', {" + fields + "})");
    };
    expect_limit(12, 13, "at most 12 numbers", [&](int count) { return declare(count, "0"); });
    expect_limit(4, 5, "and 4 entities", [&](int count) { return declare(count, "orrery.no_entity"); });
}

TEST(JustPastTheLimit, OfAScriptsEarlierVersionsTheOldestButTheFirstIsForgotten) {
    const testing::TemporaryFolder folder;
    const auto write = [&](int version) {
        return folder.write("a.lua",
                            "orrery.system('s', {}, function() error('v" + std::to_string(version) + "') end)");
    };
    App app;
    ASSERT_TRUE(succeeds(app.scripts().load(write(0))));
    ASSERT_TRUE(succeeds(app.scripts().watch()));
    for (int version = 1; version <= 9; ++version) {
        write(version);
        ASSERT_TRUE(app.scripts().reload_changed().empty());
    }
    const std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
    for (int version = 9; version >= 2; --version) {
        ASSERT_TRUE(succeeds(app.schedule().tick(*workers)));
        EXPECT_THAT(app.scripts().reload_changed().at(0).message, HasSubstr(" v" + std::to_string(version)));
    }
    EXPECT_THAT(app.schedule().tick(*workers).error().message, HasSubstr(" v0"));
}
#endif

#if __has_include(<orrery/physics/physics.h>)
Result<> tick_or_last_alert(App& app) {
    Result<> outcome = tick_once(app);
    app.alerts().drain([&](const Alert& alert) { outcome = Error{std::string(alert.text)}; });
    return outcome;
}

TEST(JustPastTheLimit, OfAPhysicalValueAnAlertNamesIt) {
    App app({.alerts = {.burst = 100}});
    app.add_plugin(physics_plugin({.max_bodies = 8, .max_pairs = 8, .max_contacts = 8}));
    const auto simulate = [&](auto... components) {
        const Entity entity = app.world().spawn(components...);
        Result<> outcome = tick_or_last_alert(app);
        app.world().destroy(entity);
        return outcome;
    };
    const auto expect_highest = [](float limit, const char* cause, const auto& attempt) {
        expect_limit(limit, std::nextafter(limit, 2 * limit), cause, attempt);
    };
    const auto with_mass = [&](float mass) { return simulate(Transform{}, Collider{}, RigidBody{.mass = mass}); };
    const auto with_size = [&](float size) { return simulate(Transform{}, Collider::box({1, size, 1})); };
    expect_highest(1e7F, "position", [&](float x) { return simulate(Transform::at(x, 0, 0), Collider{}); });
    expect_highest(1e5F, "size", with_size);
    expect_limit(1e-4F, std::nextafter(1e-4F, 0.0F), "size", with_size);
    expect_highest(1e9F, "mass", with_mass);
    expect_limit(1e-3F, std::nextafter(1e-3F, 0.0F), "mass", with_mass);
    expect_highest(1e3F, "friction", [&](float value) { return simulate(Transform{}, Collider{.friction = value}); });
    expect_highest(1e3F, "damping",
                   [&](float value) { return simulate(Transform{}, Collider{}, RigidBody{.linear_damping = value}); });
    expect_highest(1e3F, "gravity_factor",
                   [&](float value) { return simulate(Transform{}, Collider{}, RigidBody{.gravity_factor = value}); });
    expect_highest(1e9F, "impulses",
                   [&](float x) { return simulate(Transform{}, Collider{}, RigidBody{.impulse = {x, 0, 0}}); });
    expect_highest(500, "speeds",
                   [&](float x) { return simulate(Transform{}, CharacterController{.desired_velocity = {x, 0, 0}}); });
    expect_highest(100, "radius", [&](float value) {
        return simulate(Transform{}, CharacterController{.radius = value, .height = 300});
    });
    expect_highest(1e3F, "height",
                   [&](float value) { return simulate(Transform{}, CharacterController{.height = value}); });
    const auto walk = [&](const CharacterController& character) { return simulate(Transform{}, character); };
    expect_limit(0.01F, std::nextafter(0.01F, 0.0F), "radius", [&](float value) { return walk({.radius = value}); });
    expect_limit(0.02F, std::nextafter(0.02F, 0.0F), "max_slope",
                 [&](float value) { return walk({.max_slope = value}); });
    expect_highest(1.571F, "max_slope", [&](float value) { return walk({.max_slope = value}); });
    expect_highest(1e6F, "mass", [&](float value) { return walk({.mass = value}); });
    expect_highest(1e9F, "strength", [&](float value) { return walk({.strength = value}); });
    expect_highest(1e9F, "velocities",
                   [&](float x) { return simulate(Transform{}, Collider{}, RigidBody{.velocity = {x, 0, 0}}); });
    expect_highest(1e5F, "offset", [&](float x) { return simulate(Transform{}, Collider{.offset = {x, 0, 0}}); });
    expect_highest(1, "restitution",
                   [&](float value) { return simulate(Transform{}, Collider{.restitution = value}); });
    expect_highest(1e7F, "scale must",
                   [&](float x) { return simulate(Transform{.scale = {x, 1, 1}}, Collider::box({1e-3F, 1, 1})); });
}

TEST(JustPastTheLimit, OfAPhysicsSettingAnAlertNamesIt) {
    const auto simulate = [](const PhysicsSettings& settings) {
        App app;
        app.add_plugin(physics_plugin({.max_bodies = 8, .max_pairs = 8, .max_contacts = 8}));
        app.world().resource<PhysicsSettings>() = settings;
        return tick_or_last_alert(app);
    };
    expect_limit(1e4F, std::nextafter(1e4F, 2e4F), "gravity",
                 [&](float y) { return simulate({.gravity = {0, y, 0}}); });
    expect_limit(16U, 17U, "sub_steps", [&](std::uint32_t count) { return simulate({.sub_steps = count}); });
}

TEST(JustPastTheLimit, OfPhysicsAlertsInATickOneIsOnlyCounted) {
    for (const auto& [count, last] : {std::pair(4, "mass must be"), {5, "and 1 more"}}) {
        App app;
        app.add_plugin(physics_plugin({.max_bodies = 8, .max_pairs = 8, .max_contacts = 8}));
        for (int body = 0; body < count; ++body) app.world().spawn(Transform{}, Collider{}, RigidBody{.mass = 0});
        EXPECT_THAT(tick_or_last_alert(app).error().message, HasSubstr(last));
    }
}

TEST(JustPastTheLimit, OfABodysSpeedItIsClamped) {
    App app;
    app.add_plugin(physics_plugin({.max_bodies = 8, .max_pairs = 8, .max_contacts = 8}));
    const auto after_a_tick = [&](glm::vec2 speeds) {
        RigidBody body{.linear_damping = 0, .angular_damping = 0, .gravity_factor = 0};
        body.velocity.x = speeds.x;
        body.angular_velocity.x = speeds.y;
        const Entity entity = app.world().spawn(Transform{}, Collider{}, body);
        EXPECT_TRUE(succeeds(tick_once(app)));
        body = *app.world().get<RigidBody>(entity);
        app.world().destroy(entity);
        return glm::vec2(body.velocity.x, body.angular_velocity.x);
    };
    const glm::vec2 limits(500, 15 * testing::pi);
    EXPECT_LT(glm::distance(after_a_tick(limits - 0.01F), limits - 0.01F), 1e-3F);
    EXPECT_LT(glm::distance(after_a_tick(limits + 0.01F), limits), 1e-3F);
}

TEST(JustPastTheLimit, OfAHullACornerIsLeftOut) {
    for (const int count : {256, 257}) {
        // Spread evenly over a ball, so that each is a corner.
        std::vector<glm::vec3> points(count);
        for (int index = 0; index < count; ++index) {
            const float y = static_cast<float>(2 * index + 1) / static_cast<float>(count) - 1;
            const float angle = 2.4F * static_cast<float>(index);
            points[index] =
                10.0F * (std::sqrt(1 - y * y) * glm::vec3(std::cos(angle), 0, std::sin(angle)) + glm::vec3(0, y, 0));
        }
        App app;
        app.add_plugin(physics_plugin({.max_bodies = 8, .max_pairs = 8, .max_contacts = 8}));
        const Handle<Mesh> ball = app.assets().add("ball", Mesh{.primitives = {{.positions = points}}});
        app.world().spawn(Transform{}, Collider::convex(ball));
        ASSERT_TRUE(succeeds(tick_once(app)));
        const auto reached = [&](glm::vec3 point) {
            return app.world().resource<PhysicsQueries>().cast_ray(2.0F * point, -point / 10.0F, 10.02F).has_value();
        };
        EXPECT_EQ(std::ranges::count_if(points, reached), 256);
    }
}

TEST(JustPastTheLimit, OfACharactersSurfacesOneIsNotTouched) {
    for (const int floors : {256, 257}) {
        App app;
        app.add_plugin(physics_plugin({.max_bodies = 512, .max_pairs = 512, .max_contacts = 512}));
        for (int count = 0; count < floors; ++count) app.world().spawn(Transform::at(0, -0.5F, 0), Collider{});
        const Entity hero = app.world().spawn(Transform{}, CharacterController{});
        int touched = 0;
        const auto listen = [&](Reader<ContactBegan> contacts) {
            for (const ContactBegan& contact : contacts) touched += contact.target == hero ? 1 : 0;
        };
        app.add_system("listen", listen).in(Phase::Cleanup);
        ASSERT_TRUE(succeeds(tick_once(app)));
        EXPECT_EQ(touched, 256);
    }
}

TEST(JustPastTheLimit, OfAPhysicsOptionOrLayerTheProgramAborts) {
    (void)physics_plugin({.max_bodies = 2'097'152});
    EXPECT_DEATH((void)physics_plugin({.max_bodies = 2'097'153}), "from 1 to 2,097,152");
    PhysicsSettings().set_collides(0, 31, false);
    EXPECT_DEATH(PhysicsSettings().set_collides(0, 32, false), "from 0 to 31");
}
#endif

} // namespace
} // namespace orrery
