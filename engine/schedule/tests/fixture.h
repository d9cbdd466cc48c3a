#pragma once

#include <orrery/platform/worker_pool.h>
#include <orrery/schedule/schedule.h>

#include <gmock/gmock.h>

namespace orrery::fixtures {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

struct Health {
    std::uint64_t points = 0;
};

struct Speed {
    std::uint64_t value = 0;
};

/// A resource. Systems that write it conflict, so it shows their order.
struct Log {
    std::string text;
};

inline auto logs(const char* text) {
    return [text](Log& log) { log.text += text; };
}

class ScheduleTest : public ::testing::Test {
public:
    ScheduleTest() { world.set_resource(Log{}); }

    /// Runs ticks that must succeed, and returns what they logged.
    std::string run(int ticks = 1) {
        for (int tick = 0; tick < ticks; ++tick) {
            const Result<> result = schedule.tick(*workers);
            EXPECT_TRUE(result) << result.error().message;
        }
        return std::exchange(world.resource<Log>().text, {});
    }

    std::string failure() { return schedule.tick(*workers).error().message; }

    std::vector<Entity> spawn(std::size_t count) {
        std::vector<Entity> entities(count);
        world.spawn_many(entities, Health{}, Speed{1});
        return entities;
    }

    World world;
    Schedule schedule{world};
    std::unique_ptr<WorkerPool> workers = *WorkerPool::create(3);
};

} // namespace orrery::fixtures
