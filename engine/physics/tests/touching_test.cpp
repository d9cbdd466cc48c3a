#include "stage.h"

namespace orrery::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Touching : ::testing::Test, Stage {};

TEST_F(Touching, BeginsOnceLastsThroughSleepAndEndsWithTheBody) {
    const Entity ground = floor();
    const Entity box = crate({0, 1, 0});
    EXPECT_THAT(run(120), ElementsAre(line("began", ground, box), line("began", box, ground)));
    EXPECT_FALSE(queries().awake(box));
    EXPECT_TRUE(near(contacts[1].normal, {0, 1, 0}, 1e-3));
    EXPECT_NEAR(contacts[1].speed, 3.1, 0.3);
    EXPECT_NEAR(contacts[1].point.y, 0, 0.1);
    world.edit<RigidBody>(box)->impulse = {0.1F, 0, 0};
    world.edit<Collider>(ground)->friction = 1;
    EXPECT_THAT(run(120), IsEmpty());
    world.edit<RigidBody>(box)->impulse = {0, 5, 0};
    EXPECT_THAT(run(5), ElementsAre(line("ended", ground, box), line("ended", box, ground)));
    run(180);
    world.destroy(box);
    EXPECT_THAT(run(), ElementsAre(line("ended", ground, box), line("ended", box, ground)));
    for (const ChannelReport& channel : schedule.events().report()) {
        if (channel.name.find("Contact") != std::string::npos)
            EXPECT_EQ(channel.options.priority, ChannelPriority::Physics);
    }
}

TEST_F(Touching, ATriggerSeesBodiesAndCharactersAwakeOrAsleepAndStopsNone) {
    floor();
    const Entity zone = world.spawn(Transform{}, Collider::box({4, 4, 4}).as_trigger());
    const Entity box = crate({0, 3, 1.2F});
    const Entity hero = walker({-4, 0, -1}, {2, 0, 0});
    const auto of_triggers = [&](int ticks) {
        Log events = run(ticks);
        std::erase_if(events, [](const std::string& event) { return event[0] == 'b' || event.starts_with("ended"); });
        return events;
    };
    EXPECT_THAT(of_triggers(240),
                ElementsAre(line("entered", zone, box), line("entered", zone, hero), line("exited", zone, hero)));
    EXPECT_FALSE(queries().awake(box));
    world.edit<Transform>(zone)->position.y = 20;
    EXPECT_THAT(of_triggers(1), ElementsAre(line("exited", zone, box)));
    world.edit<Transform>(zone)->position.y = 0;
    EXPECT_THAT(of_triggers(1), ElementsAre(line("entered", zone, box)));
    world.add(zone, Layers{0});
    EXPECT_THAT(of_triggers(1), ElementsAre(line("exited", zone, box)));
    world.remove<Layers>(zone);
    of_triggers(1);
    world.destroy(zone);
    EXPECT_THAT(of_triggers(1), ElementsAre(line("exited", zone, box)));
    EXPECT_FALSE(queries().awake(box));
}

TEST_F(Touching, ATriggerRidesOnItsBodyWithinTheTickAndIgnoresIt) {
    const Entity shot = crate({}, {.linear_damping = 0, .gravity_factor = 0, .velocity = {60, 0, 0}});
    const Entity aura = world.spawn_child(shot, Collider::sphere(2).as_trigger());
    const Entity target = crate({3, 1.5F, 0}, kinematic);
    EXPECT_THAT(run(), ElementsAre(line("entered", aura, target)));
}

} // namespace
} // namespace orrery::testing
