#include "town.h"

namespace orrery::fixtures {
namespace {

using Origin = InATown;

TEST_F(Origin, FollowsThePrimarySourceAndKeepsFarCellsExact) {
    constexpr double far = 6400 * 16;
    town.add("near", 1.001953125, 8);
    town.add("far", far + 1.001953125, 8);
    town.add("moved", far + 8, 8);
    begin();
    game.move("near", 2.001953125, 8);
    game.go(1000, 8);
    EXPECT_EQ(world_origin(world).position, glm::dvec3(0));

    game.settings().shift_distance = 100;
    StreamingSource primary = near_source;
    primary.primary = true;
    game.spawn("leader", far + 8, 8, primary);
    game.go(8, 8);
    EXPECT_EQ(world_origin(world).position, glm::dvec3(far, 0, 0));
    EXPECT_EQ(game.streaming().cell_at({1, 0, -1}), (CellCoord{6400, -1}));
    EXPECT_EQ(game.place("far").x, far + 1.001953125);
    EXPECT_EQ(game.place("near").x, 2); // Floats are 8 mm apart there.
    game.move("moved", far + 3.001953125, 8);

    // Each comes back as it was, though one has been through a coarse place, and the other has no file to read.
    world.destroy(game.find("leader"));
    game.leave_and_return();
    EXPECT_EQ(world_origin(world).position, glm::dvec3(0));
    EXPECT_EQ(game.place("near").x, 2.001953125);
    game.spawn("pebble", 1.001953125, 24, Streamed{});
    game.go(far + 8, 8);
    EXPECT_EQ(game.place("moved").x, far + 3.001953125);
    game.go(8, 8);
    EXPECT_EQ(game.place("pebble").x, 1.001953125);
    EXPECT_EQ(game.streaming().stored_entities(), 1);
}

TEST_F(Origin, AShiftIsNoChangeToACell) {
    town.add("crate", 1.1, 7.3);
    begin(8, 8, {.load_radius = 200, .visible_radius = 0, .active_radius = 0});
    game.settings().shift_distance = 0;
    game.go(150, 8);
    EXPECT_EQ(world_origin(world).position, glm::dvec3(144, 0, 0));
    ASSERT_TRUE(succeeds(shift_origin(world, game.schedule.events(), {-900.3, 5, 0.7})));
    EXPECT_EQ(game.streaming().cell_at({0, 0, 0}), (CellCoord{-57, 0}));
    ASSERT_TRUE(succeeds(shift_origin(world, game.schedule.events(), {140.3, 5, 0.7})));
    game.go(150, 600);
    EXPECT_FALSE(game.find("crate"));
    EXPECT_EQ(game.streaming().stored_entities(), 0);
}

TEST_F(Origin, WhatAHandlerOfTheShiftDoesIsAChange) {
    town.add("crate", 8, 8);
    begin(8, 8, {.load_radius = 200, .visible_radius = 0, .active_radius = 0});
    game.schedule.on<OriginShifted>([&](World&, const OriginShifted&) {
        if (game.find("crate")) game.move("crate", 3, 4);
        world.propagate();
    });
    game.settings().shift_distance = 0;
    game.go(8, 600);
    game.go(8, 8);
    EXPECT_EQ(game.place("crate"), glm::dvec3(3, 0, 4));
}

} // namespace
} // namespace orrery::fixtures
