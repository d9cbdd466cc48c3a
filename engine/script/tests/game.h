#pragma once

#include <orrery/platform/worker_pool.h>
#include <orrery/schedule/schedule.h>
#include <orrery/script/scripts.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery::testing {

enum class Mood : std::uint8_t { Calm, Angry };

struct Health {
    float points = 10;
    std::int32_t serial = 7;
    Mood mood = Mood::Calm;
    Entity attacker;
    std::vector<glm::vec3> route;
    std::optional<std::int32_t> shield;
};

struct Score {
    std::int64_t total = 0;
};

struct Hit {
    Entity target;
    float damage = 0;
};

struct Game {
    explicit Game(unsigned threads = 1) : workers(*WorkerPool::create(threads)) {
        Schemas& schemas = world.schemas();
        schemas.add<Mood>("game.Mood").enumerator("Calm", Mood::Calm).enumerator("Angry", Mood::Angry);
        schemas.add<Health>("game.Health")
            .field(1, "points", &Health::points, {.min = 0, .max = 100})
            .field(2, "serial", &Health::serial, {.read_only = true})
            .field(3, "mood", &Health::mood)
            .field(4, "attacker", &Health::attacker)
            .field(5, "route", &Health::route)
            .field(6, "shield", &Health::shield);
        schemas.add<Score>("game.Score").field(1, "total", &Score::total);
        schemas.add<Hit>("game.Hit").field(1, "target", &Hit::target).field(2, "damage", &Hit::damage);
        world.set_resource(Score{});
        scripts.set_limits({.instructions = 300'000, .memory = 1 << 20});
    }

    Result<> load(const std::string& text) { return scripts.load_text("test.lua", text); }

    Result<> run(int ticks = 1) {
        Result<> ran;
        while (ran && ticks-- > 0) ran = schedule.tick(*workers);
        return ran;
    }

    /// Runs `body`, which begins on line 2, once. Returns the error, if any.
    std::string run_system(const std::string& body) {
        Result<> done = load("orrery.system('s', {reads = {'Name'}, writes = {'Health', 'Score', 'Transform'}}, "
                             "function(time) local e, health = world.query('Health')()\n" +
                             body + "\nend)");
        if (done) done = run();
        return done.error().message;
    }

    std::int64_t total() { return world.resource<Score>().total; }

    World world;
    Schedule schedule{world};
    Scripts scripts{schedule};
    std::unique_ptr<WorkerPool> workers;
    Entity first = world.spawn(Health{}, Transform{}, Name{"First"});
};

class Script : public ::testing::Test, public Game {};

} // namespace orrery::testing
