#include "town.h"

#include <orrery/rollback/checkpoint.h>
#include <orrery/scene/simulation.h>
#include <orrery/streaming/detail/streaming_access.h>

namespace orrery::fixtures {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using Saves = InATown;

TEST_F(Saves, HoldTheChangesOfUnloadedCellsAndShowLaterEdits) {
    for (const char* id : {"moved", "destroyed"}) town.add(id, 8, 8);
    town.add("edited", 8, 8, R"("Health": {"points": 1})");
    begin();
    game.move("moved", 3, 4);
    world.destroy(game.find("destroyed"));
    game.spawn("spawned", 5, 6, Streamed{});
    game.go(8, 200);
    const fs::path save = town.folder.path() / "save.scene.json";
    const Result<SaveReport> saved = save_simulation(game.schedule, save);
    ASSERT_TRUE(succeeds(saved));

    std::string text = town.folder.read(Town::file({0, 0}));
    town.folder.write(Town::file({0, 0}), text.replace(text.find("\"points\": 1"), 11, "\"points\": 2"));
    Game later(town.folder.path());
    const Result<std::vector<std::string>> warnings = load_simulation(later.schedule, save);
    ASSERT_TRUE(succeeds(warnings));
    EXPECT_THAT(*warnings, IsEmpty());
    EXPECT_EQ(later.whereabouts("destroyed"), Whereabouts::Destroyed);
    later.go(8, 8);
    EXPECT_EQ(later.place("moved"), glm::dvec3(3, 0, 4));
    EXPECT_EQ(later.place("spawned"), glm::dvec3(5, 0, 6));
    EXPECT_FALSE(later.find("destroyed"));
    EXPECT_EQ(later.world.get<Health>(later.find("edited"))->points, 2);
}

TEST_F(Saves, MoveWithTheirFolderAndSayIfTheGridHasChanged) {
    town.folder.write("tree.gltf", triangle);
    town.add("tree", 8, 8, drawn("tree.gltf"));
    begin();
    game.move("tree", 3, 4);
    game.go(8, 200);
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, town.folder.path() / "save.scene.bin")));
    game.leave_and_return();
    game.go(8, 8);

    const testing::TemporaryFolder elsewhere;
    fs::copy(town.folder.path(), elsewhere.path());
    fs::remove(town.folder.path() / "tree.gltf");
    Game later(elsewhere.path());
    ASSERT_TRUE(succeeds(load_simulation(later.schedule, elsewhere.path() / "save.scene.bin")));
    later.leave_and_return();
    later.go(8, 8);
    EXPECT_EQ(state_hash(later.world), state_hash(world));
    EXPECT_THAT(later.alerts, IsEmpty());

    elsewhere.write(CellManifest::file_name, R"({"cell_size": 17})");
    const Result<std::vector<std::string>> warnings =
        load_simulation(later.schedule, elsewhere.path() / "save.scene.bin");
    ASSERT_TRUE(succeeds(warnings));
    EXPECT_THAT(*warnings, ElementsAre(HasSubstr("of another size")));
    later.tick();
    EXPECT_FALSE(later.streaming().is_open());
    EXPECT_EQ(later.streaming().stored_entities(), 1);
}

TEST_F(Saves, WithARecordOfCellsThatCannotBeSaySoAndStreamNothing) {
    town.add("crate", 8, 8);
    begin();
    const fs::path sound = town.folder.path() / "sound.scene.bin";
    const fs::path damaged = town.folder.path() / "damaged.scene.bin";
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, sound)));

    using State = detail::StreamingState;
    const auto expect_warning = [&](const char* cause, const std::function<void(State&)>& damage) {
        ASSERT_TRUE(succeeds(load_simulation(game.schedule, sound)));
        ASSERT_TRUE(game.streaming().is_open());
        damage(detail::state_of(game.streaming()));
        ASSERT_TRUE(succeeds(save_simulation(game.schedule, damaged)));
        const Result<std::vector<std::string>> warnings = load_simulation(game.schedule, damaged);
        ASSERT_TRUE(succeeds(warnings));
        EXPECT_THAT(*warnings, ElementsAre(HasSubstr(cause)));
        game.tick();
        EXPECT_FALSE(game.streaming().is_open());
    };
    expect_warning("beyond the grid", [](State& state) { state.cells.back().key.cell.x = INT32_MAX; });
    expect_warning("beyond the grid", [](State& state) { state.cells.front().key.cell.z = INT32_MIN; });
    expect_warning("unknown stage", [](State& state) { state.cells.back().stage = detail::CellStage{6}; });
    expect_warning("out of order", [](State& state) { state.cells.back() = state.cells.front(); });
    expect_warning("out of order", [](State& state) { state.layers_off = {2, 1}; });
}

TEST_F(Saves, CanBeMadeWhileTheManifestIsMissing) {
    town.add("crate", 8, 8);
    begin();
    game.move("crate", 3, 4);
    game.go(8, 200);
    fs::remove(town.folder.path() / CellManifest::file_name);
    const fs::path save = town.folder.path() / "save.scene.bin";
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, save)));

    // A game that could not stream must not cut its next save off from the world.
    ASSERT_TRUE(succeeds(load_simulation(game.schedule, save)));
    EXPECT_FALSE(game.streaming().is_open());
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, save)));
    town.write();
    ASSERT_TRUE(succeeds(load_simulation(game.schedule, save)));
    game.go(8, 8);
    EXPECT_EQ(game.place("crate"), glm::dvec3(3, 0, 4));
}

TEST_F(Saves, AddNoSchemaUnderTheReadersEvenIfARestoreCameBeforeTheFirstTick) {
    town.add("crate", 8, 8);
    town.write();
    game.tick();
    game.open(8, 8);
    SimulationCheckpoint checkpoint(game.schedule);
    ASSERT_TRUE(succeeds(checkpoint.take()));
    ASSERT_TRUE(succeeds(checkpoint.restore()));
    game.tick();
    const std::size_t schemas = world.schemas().all().size();
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, town.folder.path() / "save.scene.bin")));
    EXPECT_EQ(world.schemas().all().size(), schemas);
}

TEST_F(Saves, OneFromBeforeTheOpeningClosesTheWorld) {
    town.add("crate", 8, 8);
    game.tick();
    const fs::path save = town.folder.path() / "save.scene.bin";
    ASSERT_TRUE(succeeds(save_simulation(game.schedule, save)));
    begin();
    ASSERT_TRUE(succeeds(load_simulation(game.schedule, save)));
    game.spawn("player", 8, 8, near_source);
    game.tick(20);
    EXPECT_FALSE(game.streaming().is_open());
    EXPECT_EQ(world.entity_count(), 1);
}

} // namespace
} // namespace orrery::fixtures
