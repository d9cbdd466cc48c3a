// The limits of docs/limits.md that no test of their own module steps just past. They share one file, which is quicker
// to build.

#include <orrery/app/app.h>
#include <orrery/render/renderer.h>
#include <orrery/rhi/null_device.h>
#include <orrery/scene/origin.h>
#include <orrery/streaming/manifest.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>
#if __has_include(<orrery/physics/physics.h>)
#include <orrery/physics/physics.h>
#endif
#if __has_include(<orrery/script/scripts.h>)
#include <orrery/script/scripts.h>
#endif

#include <gmock/gmock.h>

#include <cmath>

namespace orrery {
namespace {

using ::testing::HasSubstr;
using testing::succeeds;

/// `attempt(value)` returns a `Result`.
void expect_limit(auto last_good, auto first_bad, const char* cause, const auto& attempt) {
    EXPECT_EQ(attempt(last_good).error().message, "") << cause;
    EXPECT_THAT(attempt(first_bad).error().message, HasSubstr(cause));
}

TEST(JustPastTheLimit, OfAManifestItIsRefused) {
    const auto parse = [](const std::string& keys) {
        return CellManifest::parse(R"({"cell_size": 1, )" + keys + '}', "m");
    };
    const auto with_size = [](const std::string& size) {
        return CellManifest::parse(R"({"cell_size": )" + size + '}', "m");
    };
    expect_limit("0.001", "0.000999", "expected metres", with_size);
    expect_limit("1000000", "1000000.01", "expected metres", with_size);
    expect_limit(32, 33, "at most 32", [&](int layers) {
        std::string names;
        for (int layer = 0; layer < layers; ++layer) names += '"' + std::to_string(layer) + "\",";
        return parse(R"("layers": [)" + names + ']');
    });
    expect_limit(32, 33, "no name for a layer",
                 [&](int length) { return parse(R"("layers": [")" + std::string(length, 'a') + "\"]"); });
    expect_limit(4096, 4097, "the path of a scene file",
                 [&](int length) { return parse(R"("persistent": ")" + std::string(length, 'a') + '"'); });
    const auto with_cell = [&](int x) {
        return parse(R"("cells": [{"file": "a", "z": 0, "x": )" + std::to_string(x) + "}]");
    };
    expect_limit(1'000'000'000, 1'000'000'001, "within 1000000000", with_cell);
    expect_limit(-1'000'000'000, -1'000'000'001, "within 1000000000", with_cell);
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
TEST(JustPastTheLimit, OfAPhysicalValueAnAlertNamesIt) {
    App app({.alerts = {.burst = 100}});
    app.add_plugin(physics_plugin({.max_bodies = 8, .max_pairs = 8, .max_contacts = 8}));
    const auto simulate = [&](auto... components) {
        const Entity entity = app.world().spawn(components...);
        Result<> outcome = app.schedule().tick(**WorkerPool::create(1));
        app.alerts().drain([&](const Alert& alert) { outcome = Error{std::string(alert.text)}; });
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
