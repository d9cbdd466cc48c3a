// A game's names never meet the engine's, and each kind of path starts where it should.

#include <orrery/orrery.h>
#include <orrery/streaming/streaming.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

using testing::succeeds;

void add_engine_plugins(App& app) {
    app.add_plugin(input_plugin());
    app.add_plugin(spatial_plugin());
    app.add_plugin(streaming_plugin());
#if __has_include(<orrery/physics/physics.h>)
    app.add_plugin(physics_plugin());
#endif
}

/// Runs no tick, and returns the exit status.
int start_with(App& app, std::vector<const char*> flags) {
    flags.insert(flags.begin(), {"game", "--headless", "--ticks", "0"});
    ::testing::internal::CaptureStdout();
    const int status = app.run(static_cast<int>(flags.size()), flags.data());
    ::testing::internal::GetCapturedStdout();
    return status;
}

TEST(Names, AGamesPluginsAreInstalledBesideTheEngines) {
    App app;
    add_engine_plugins(app);
    const std::vector<std::string> names{"scene", "animation", "input", "physics", "spatial", "streaming"};
    std::vector<std::string> installed;
    for (const std::string& name : names) app.add_plugin({name, [&](Schedule&) { installed.push_back(name); }});
    EXPECT_EQ(installed, names);
}

TEST(Names, EverySystemOfTheEngineHasItsPrefix) {
    App app;
    add_engine_plugins(app);
    ASSERT_TRUE(succeeds(app.schedule().build()));
    const std::vector<SystemTime> systems = app.schedule().system_times();
    EXPECT_GE(systems.size(), 7U);
    for (const SystemTime& system : systems) EXPECT_THAT(system.name, ::testing::StartsWith("orrery."));

    app.add_system("propagate", [] {}).in(Phase::Transform).after("orrery.propagate");
    EXPECT_TRUE(succeeds(app.schedule().build()));
}

TEST(Names, AGamesFlagTakesThePlaceOfTheEngines) {
    App app;
    int size = 0;
    std::filesystem::path cargo;
    app.flags().number("--size", "Of the board", size);
    app.flags().option("--load", "F", "What the ship carries", cargo);
    RunOptions seen;
    app.before_run([&](const RunOptions& options) { return seen = options, Result<>{}; });
    ASSERT_EQ(start_with(app, {"--size", "9", "--load", "coal", "--seed", "4"}), 0);
    EXPECT_EQ(size, 9);
    EXPECT_EQ(cargo, "coal");
    EXPECT_EQ(seen.width, RunOptions{}.width);
    EXPECT_TRUE(seen.load.empty());
    EXPECT_EQ(seen.seed, 4U);
    EXPECT_DEATH(app.flags().number("--size", "Again", size), "the flag --size exists already");
}

TEST(Paths, ThoseOfFlagsStartFromTheWorkingFolderWhereverTheAssetsAre) {
    const testing::TemporaryFolder folder;
    App app;
    app.assets().set_root(folder.path() / "content");
    std::vector<const char*> flags{"--save", "a.scene.bin"};
#if __has_include(<orrery/script/scripts.h>)
    folder.write("a.lua", "orrery.component('Mark')");
    flags.insert(flags.end(), {"--script", "a.lua"});
#endif
    const std::filesystem::path before = std::filesystem::current_path();
    current_path(folder.path());
    EXPECT_EQ(start_with(app, flags), 0);
#if __has_include(<orrery/script/scripts.h>)
    folder.write("b.lua", "error('no')");
    const Result<> loaded = App().scripts().load(std::filesystem::absolute("b.lua"));
    EXPECT_TRUE(!loaded && loaded.error().message.starts_with("b.lua:1:"));
#endif
    current_path(before);
    EXPECT_TRUE(exists(folder.path() / "a.scene.bin"));
}

} // namespace
} // namespace orrery
