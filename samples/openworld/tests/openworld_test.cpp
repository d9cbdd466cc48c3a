#include "openworld.h"

#include <orrery/testing/files.h>

#include <gmock/gmock.h>

namespace openworld {
namespace {

using namespace orrery;
using ::testing::HasSubstr;

class Land : public ::testing::Test {
public:
    void start() {
        add_game(app, options);
        run(0);
    }

    RunReport run(std::uint64_t ticks) { return *app.run({.headless = true, .ticks = ticks, .workers = 1}); }

    bool run_until(FunctionRef<bool()> done, int most_ticks = 1500) {
        for (int ticks = 0; !done() && ticks < most_ticks; ticks += 10) run(10);
        return done();
    }

    void teleport(glm::dvec3 place) {
        place.y = ground_height(place);
        world.edit<Transform>(journey().traveller)->position = world_origin(world).to_world(place);
        run(2);
        ASSERT_TRUE(run_until([&] { return world.resource<Streaming>().settled(); }));
    }

    const Journey& journey() const { return world.resource<Journey>(); }
    glm::dvec3 place_of(Entity entity) const {
        return world_origin(world).to_absolute(world.get<Transform>(entity)->position);
    }

    /// Where those of one kind are that are loaded.
    std::map<PersistentId, glm::dvec3> loaded(std::uint32_t kind) {
        std::map<PersistentId, glm::dvec3> found;
        world.query<const Layers, const PersistentId>().each([&](Entity entity, Layers layers, PersistentId id) {
            if (layers.mask == kind) found[id] = place_of(entity);
        });
        return found;
    }

    orrery::testing::TemporaryFolder folder;
    Options options{.folder = folder.path() / "land", .cells = 5, .view = 16};
    App app;
    World& world = app.world();
};

TEST_F(Land, KickedCratesAndCollectedGemsStaySoAfterTheirCellHasUnloaded) {
    options.autopilot_if_headless = false;
    glm::vec2 stick(0);
    app.before_tick([&](const World&) { app.controls().set(actions::move, stick); });
    start();
    const glm::dvec3 camp = beacon_place(options.cells, 0);
    teleport(camp + glm::dvec3(4, 0, 8));
    const auto untouched = loaded(kinds::crate);
    stick = {0, 1};
    ASSERT_TRUE(run_until([&] { return journey().kicks > 0; }));
    stick = {0, 0};
    run(300);
    const auto kicked = loaded(kinds::crate);
    const auto [gem, gem_place] = *loaded(kinds::gem).begin();
    teleport(gem_place);
    run(2);
    EXPECT_GT(journey().gems, 0U);

    teleport(grid.corner(first_cell) + glm::dvec3(4, 0, 4));
    EXPECT_FALSE(world.resolve(beacon(options.cells, 0)));
    teleport(camp + glm::dvec3(0, 0, 12));
    int moved = 0;
    for (const auto& [id, place] : loaded(kinds::crate)) {
        if (grid.cell_at(place) != grid.cell_at(camp)) continue;
        EXPECT_LT(glm::distance(place, kicked.at(id)), 0.05);
        moved += glm::distance(place, untouched.at(id)) > 2 ? 1 : 0;
    }
    EXPECT_GT(moved, 0);
    teleport(gem_place);
    EXPECT_EQ(world.resource<Streaming>().whereabouts(Entities(world), {gem}), Whereabouts::Destroyed);
}

TEST_F(Land, TheAutopilotLightsABeaconAHundredKilometresOutWhileTheOriginFollows) {
    options.cells = 7;
    start();
    world.resource<StreamingSettings>().shift_distance = 64;
    const WorldOrigin first = world_origin(world);
    ASSERT_TRUE(run_until([&] { return world_origin(world) != first; }));
    const std::uint32_t stop = journey().stop;
    ASSERT_TRUE(run_until([&] { return journey().stop > stop; }));
    EXPECT_GT(place_of(journey().traveller).x, 100'000);
    const Entity pillar = world.resolve(beacon(options.cells, stop));
    ASSERT_TRUE(pillar);
    EXPECT_THAT(std::string(app.assets().name(world.get<MeshInstance>(pillar)->mesh)), HasSubstr("lit beacon"));
}

// Hashing every tick is slow, so only the ticks around a shift are replayed and rolled back.
TEST_F(Land, AJourneyThatHasLeftChangesBehindGoesOnTheSameFromASaveAndThroughAShift) {
    options.cells = 7;
    start();
    const WorldOrigin first = world_origin(world);
    ASSERT_TRUE(run_until([&] {
        return world.resource<Streaming>().stored_entities() > 0 &&
               place_of(journey().traveller).x < first.position.x - 100;
    }));
    ASSERT_EQ(world_origin(world), first);
    world.resource<StreamingSettings>().shift_distance = 64;
    const std::string save = folder.path() / "save.scene.bin", recording = folder.path() / "journey.rec";
    ASSERT_TRUE(app.save(save));
    const std::uint64_t near = run(20).state_hash;
    ASSERT_NE(world_origin(world), first);
    const std::uint64_t far = run(400).state_hash;

    const auto hash_of = [&](const RunOptions& flags) {
        App other;
        add_game(other, options);
        const Result<RunReport> report = other.run(flags);
        EXPECT_TRUE(report) << report.error().message;
        return report ? report->state_hash : 0;
    };
    EXPECT_EQ(hash_of({.headless = true, .ticks = 420, .workers = 3, .fps = 24, .load = save}), far);
    EXPECT_EQ(hash_of({.headless = true, .ticks = 20, .load = save, .record = recording}), near);
    EXPECT_EQ(hash_of({.headless = true, .replay = recording}), near);
    EXPECT_EQ(hash_of({.headless = true, .ticks = 20, .load = save, .check_rollback = 2}), near);
}

TEST_F(Land, TheJourneyGoesOnOverACellWhoseFileIsDamaged) {
    const CellManifest manifest = *CellManifest::read(*provide_land(options));
    folder.write(manifest.locate(manifest.find(grid.cell_at(beacon_place(options.cells, 0)), 0)->path), "damaged");
    int alerts = 0;
    app.on_alert([&](const Alert&) { ++alerts; });
    start();
    EXPECT_TRUE(run_until([&] { return journey().stop == 2; }));
    EXPECT_EQ(alerts, 1);
}

TEST_F(Land, HoldsAMillionEntitiesAtItsUsualSize) {
    options.cells = 4;
    const CellManifest manifest = *CellManifest::read(*provide_land(options));
    add_game(app, options);
    std::map<CellCoord, std::size_t> entities;
    for (const CellFile& file : manifest.files)
        entities[file.cell] += SceneFile::read(manifest.locate(file.path), app.schemas())->entity_count();
    const auto cells = static_cast<std::size_t>(Options{}.cells) * Options{}.cells;
    for (const auto& [cell, count] : entities) EXPECT_GE(count * cells, 1'000'000U) << to_string(cell);
}

TEST_F(Land, IsGeneratedAgainOnlyWhenItIsStaleAndNeverOverAnotherWorld) {
    options.cells = 4;
    CellManifest manifest = *CellManifest::read(*provide_land(options));
    EXPECT_EQ(manifest.files.size(), 4U * 4 * 3);
    const std::filesystem::path file = manifest.locate(manifest.files[0].path);
    const std::string bytes = folder.read(file);
    folder.write(file, "edited");
    ASSERT_TRUE(provide_land(options));
    EXPECT_EQ(folder.read(file), "edited");

    manifest.generator = "another game";
    folder.write(manifest.path, manifest.text());
    EXPECT_THAT(provide_land(options).error().message, HasSubstr("holds another world"));
    manifest.generator = "openworld 0";
    folder.write(manifest.path, manifest.text());
    ASSERT_TRUE(provide_land(options));
    EXPECT_EQ(folder.read(file), bytes);
}

} // namespace
} // namespace openworld
