#include "components.h"
#include "swarm.h"

#include <orrery/orrery.h>
#include <orrery/testing/allocations.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

using testing::succeeds;

class Swarm : public ::testing::Test {
public:
    Swarm() {
        app.assets().set_root(program_folder() / "../bin/assets");
        add_swarm(app, count);
    }

    void run(int ticks) {
        for (int tick = 0; tick < ticks; ++tick) ASSERT_TRUE(succeeds(app.schedule().tick(*workers)));
    }

    std::uint32_t count = 3000;
    App app;
    World& world = app.world();
    std::unique_ptr<WorkerPool> workers = *WorkerPool::create(3);
};

TEST_F(Swarm, AHitTravelsTheWholeWayWithinItsTick) {
    const Listener<Contact> contacts = app.events().listener<Contact>();
    const Listener<Killed> kills = app.events().listener<Killed>();
    SnapshotEvents<Effect> effects;
    std::vector<Entity> fallen;
    while (fallen.empty() && app.schedule().ticks() < 600) {
        ASSERT_NO_FATAL_FAILURE(run(1));
        const Reader<Contact> touched = contacts.poll();
        std::size_t deaths = 0;
        EXPECT_EQ(effects.read(*app.snapshots().lease(), [&](const Effect& effect) { deaths += effect.death; }), 0U);
        for (const Killed& kill : kills.poll()) {
            EXPECT_GT(std::ranges::count(touched, kill.target, &Contact::victim), 0);
            EXPECT_TRUE(world.has<Dying>(fallen.emplace_back(kill.target)));
        }
        EXPECT_EQ(deaths, fallen.size());
    }
    ASSERT_FALSE(fallen.empty());
    run(29);
    EXPECT_TRUE(world.alive(fallen.front()));
    run(1);
    EXPECT_FALSE(world.alive(fallen.front()));
    EXPECT_EQ(world.entity_count(), count);
    EXPECT_EQ(world.resource<Meadow>().spawned, count + fallen.size());
}

TEST_F(Swarm, ASteadyTickAllocatesNothing) {
    run(1200);
    const std::uint64_t spawned = world.resource<Meadow>().spawned;
    bool all_ran = true;
    const auto ticks = [&] {
        for (int tick = 0; tick < 300; ++tick) all_ran &= static_cast<bool>(app.schedule().tick(*workers));
    };
    EXPECT_EQ(testing::count_allocations(ticks), 0U);
    EXPECT_TRUE(all_ran);
    EXPECT_GT(world.resource<Meadow>().spawned, spawned + 100);
}

} // namespace
} // namespace orrery
