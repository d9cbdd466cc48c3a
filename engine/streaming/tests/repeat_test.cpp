#include "town.h"

#include <orrery/rollback/checkpoint.h>
#include <orrery/rollback/history.h>
#include <orrery/scene/model.h>
#include <orrery/scene/simulation.h>

namespace orrery::fixtures {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// A restless player in a small town, which is left and entered again all the time.
class Repeating : public ::testing::Test {
public:
    static constexpr std::size_t length = 160;

    Repeating() {
        RandomStream random(3);
        for (int index = 0; index < 120; ++index) {
            const std::string id = "t" + std::to_string(index);
            const std::string model = "m" + std::to_string(index % 12) + ".gltf";
            if (index < 12) town.folder.write(model, triangle);
            const double x = index % 6 * 16.0 + random.between(1, 15);
            town.add(id, x, random.between(1, 15),
                     index % 5 == 0 ? R"("Drift": {"velocity": [20, 0, 1]})" : drawn(model),
                     index % 7 == 0 ? "props" : "main");
            if (index % 4 == 0) town.add_child(id + 'c', id, R"("Rope": {"hard": ")" + id + "\"}");
        }
        town.add("broken", 40, 24);
        town.write();
        town.folder.write(Town::file({2, 1}), "{");
    }

    static void meddle(World& world, const Time& time) {
        RandomStream random(time.tick);
        const auto any_place = [&] { return world_origin(world).to_world({random.between(0, 96), 0, 8}); };
        if (time.tick % 16 == 0) world.edit<Transform>(world.resolve(soft("player")))->position = any_place();
        if (time.tick % 25 == 0) world.resource<Streaming>().set_layer_enabled("props", time.tick % 50 == 0);
        if (time.tick % 6 == 0) world.spawn(Transform::at(any_place()), Drift{{0, 0, 3}}, Streamed{});
        const Entity thing = world.resolve(soft("t" + std::to_string(random.below(120))));
        const Entity other = world.resolve(soft("t" + std::to_string(random.below(120))));
        if (!thing) return;
        if (time.tick % 5 == 0) {
            world.destroy(thing);
        } else if (time.tick % 5 == 1 && other && other != thing && !world.parent(other)) {
            EXPECT_TRUE(succeeds(world.set_parent(thing, other, KeepTransform::World)));
        } else {
            world.add(thing, Rope{other});
        }
    }

    std::unique_ptr<Game> make(unsigned threads = 1) const {
        auto game = std::make_unique<Game>(town.folder.path(), threads);
        game->settings() = {.entities_per_tick = 12, .reads_per_tick = 2, .read_ticks = 2, .shift_distance = 0};
        game->assets().set_unload_period(2);
        game->schedule.add_system("open", [&self = *game](World&) { self.open(8, 8); }).in(Phase::Startup);
        game->schedule.add_system("meddle", meddle);
        const auto drift = [](Query<Transform, const Drift> things, const Time& time) {
            things.each(
                [&](Transform& transform, const Drift& own) { transform.position += own.velocity * time.step; });
        };
        // After streaming, so that a save or a checkpoint finds moves that it has yet to see.
        game->schedule.add_system("drift", drift).in(Phase::Physics).parallel(64);
        return game;
    }

    /// By tick.
    std::vector<std::uint64_t> plain_hashes() const {
        const std::unique_ptr<Game> game = make();
        std::vector<std::uint64_t> hashes{0};
        std::size_t rises = 0;
        std::size_t falls = 0;
        while (hashes.size() <= length) {
            const std::size_t stored = game->streaming().stored_entities();
            game->tick();
            rises += game->streaming().stored_entities() > stored ? 1 : 0;
            falls += game->streaming().stored_entities() < stored ? 1 : 0;
            hashes.push_back(state_hash(game->world));
        }
        EXPECT_GT(std::min(rises, falls), 5);
        EXPECT_THAT(game->alerts, ElementsAre(HasSubstr(Town::file({2, 1}))));
        return hashes;
    }

    static void expect_to_follow(Game& game, const std::vector<std::uint64_t>& hashes, std::size_t ticks) {
        SCOPED_TRACE("from tick " + std::to_string(game.schedule.ticks()));
        for (; ticks > 0 && game.schedule.ticks() < length; --ticks) {
            game.tick();
            ASSERT_EQ(state_hash(game.world), hashes[game.schedule.ticks()]) << "tick " << game.schedule.ticks();
        }
    }

    Town town;
};

TEST_F(Repeating, OnAnyNumberOfWorkers) {
    const std::vector<std::uint64_t> hashes = plain_hashes();
    for (const unsigned threads : {2U, 5U}) expect_to_follow(*make(threads), hashes, length);
}

TEST_F(Repeating, FromASaveOfAnyTick) {
    const std::vector<std::uint64_t> hashes = plain_hashes();
    const std::unique_ptr<Game> game = make();
    while (game->schedule.ticks() < length) {
        ASSERT_NO_FATAL_FAILURE(expect_to_follow(*game, hashes, 1));
        const std::uint64_t tick = game->schedule.ticks();
        const fs::path path = town.folder.path() / (tick % 7 == 0 ? "save.scene.json" : "save.scene.bin");
        std::string bytes;
        ASSERT_TRUE(succeeds(encode_simulation(game->schedule, path, bytes)));
        const std::unique_ptr<Game> later = make();
        ASSERT_TRUE(succeeds(decode_simulation(later->schedule, path, bytes)));
        ASSERT_EQ(state_hash(later->world), hashes[tick]) << "tick " << tick;
        ASSERT_NO_FATAL_FAILURE(expect_to_follow(*later, hashes, tick % 20 == 0 ? 60 : 6));
    }
}

TEST_F(Repeating, FromCheckpointsInAnyOrder) {
    const std::vector<std::uint64_t> hashes = plain_hashes();
    const std::unique_ptr<Game> game = make();
    RandomStream random(1);
    // One at a time first, since they keep assets loaded for each other.
    for (SimulationCheckpoint only(game->schedule); game->schedule.ticks() < length;) {
        ASSERT_NO_FATAL_FAILURE(expect_to_follow(*game, hashes, 3));
        ASSERT_TRUE(succeeds(only.take()));
        ASSERT_NO_FATAL_FAILURE(expect_to_follow(*game, hashes, 20));
        ASSERT_TRUE(succeeds(only.restore()));
    }
    const std::unique_ptr<Game> other = make();
    std::vector<SimulationCheckpoint> checkpoints;
    while (other->schedule.ticks() < length) {
        other->tick(5);
        ASSERT_TRUE(succeeds(checkpoints.emplace_back(other->schedule).take()));
    }
    for (int round = 0; round < 30; ++round) {
        ASSERT_TRUE(succeeds(checkpoints[random.below(length / 5)].restore()));
        ASSERT_NO_FATAL_FAILURE(expect_to_follow(*other, hashes, random.below(12)));
    }
}

TEST_F(Repeating, WithAHistoryThatKeepsAssetsLoaded) {
    const std::vector<std::uint64_t> hashes = plain_hashes();
    for (const std::uint32_t capacity : {4U, 60U}) {
        const std::unique_ptr<Game> game = make();
        TickHistory history(game->schedule, capacity);
        for (std::size_t count = 1; game->schedule.ticks() < length; ++count) {
            ASSERT_TRUE(succeeds(history.tick(*game->workers)));
            ASSERT_TRUE(succeeds(history.check(count % 10 == 0 ? capacity : 2, *game->workers)));
            if (count % 23 == 0) ASSERT_TRUE(succeeds(history.rewind(std::min(history.size(), 9U))));
            ASSERT_EQ(state_hash(game->world), hashes[game->schedule.ticks()]) << "tick " << game->schedule.ticks();
        }
        game->tick();
        EXPECT_THAT(game->alerts, ElementsAre(HasSubstr(Town::file({2, 1}))));
    }
}

TEST_F(Repeating, InARollbackOfFilesThatCameWhenTheyHadFinished) {
    const std::unique_ptr<Game> game = make();
    game->assets().set_arrival(Arrival::when_finished());
    game->settings().read_ticks = 1;
    TickHistory history(game->schedule, 8);
    for (std::size_t tick = 1; tick <= length; ++tick) {
        if (tick % 4 == 0) game->assets().wait_for_io();
        ASSERT_TRUE(succeeds(history.tick(*game->workers)));
        ASSERT_TRUE(succeeds(history.check(tick % 3 == 0 ? 8 : 0, *game->workers)));
    }
    EXPECT_GT(game->streaming().stored_entities(), 0);
}

} // namespace
} // namespace orrery::fixtures
