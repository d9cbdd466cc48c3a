#include <orrery/gameplay/state_machine.h>
#include <orrery/platform/worker_pool.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

struct Idle {};
struct Staggered {
    int by = 0;
};
struct Dead {};
struct Dry {};
struct Wet {};

struct Hurt {
    Entity target;
    int amount = 0;
};
struct Killed {
    Entity target;
};

class Machines : public ::testing::Test {
public:
    Machines() {
        body.from_any().on<Killed>().to<Dead>();
        body.from<Idle, Staggered>()
            .on<Hurt>()
            .when([](const World&, const Hurt& hurt) { return hurt.amount > 5; })
            .to<Staggered>([](const Hurt& hurt) { return Staggered{hurt.amount}; });
        body.from<Staggered>().after(3).when([this](const World&, const StateTimeout&) { return !pinned; }).to<Idle>();
        note<Idle>("idle");
        note<Staggered>("staggered");
        note<Dead>("dead");
    }

    template <class State>
    void note(const std::string& name) {
        body.on_enter<State>([this, name](const StateTransition& step) {
            EXPECT_TRUE(step.world.has<State>(step.entity));
            log += '+' + name + ' ';
        });
        body.on_exit<State>([this, name](const StateTransition& step) {
            EXPECT_TRUE(step.world.has<State>(step.entity));
            log += '-' + name + ' ';
        });
    }

    std::string run(int ticks = 1) {
        if (!std::exchange(installed, true)) body.install(schedule);
        for (int tick = 0; tick < ticks; ++tick) EXPECT_TRUE(testing::succeeds(schedule.tick(*workers)));
        return std::exchange(log, {});
    }

    World world;
    Schedule schedule{world};
    Events& events = schedule.events();
    std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
    StateMachine<Idle, Staggered, Dead> body{"body"};
    Entity hero = world.spawn(Idle{});
    std::string log;
    bool installed = false;
    bool pinned = false;
};

TEST_F(Machines, EventsPassGuardsAndTimeoutsCountTicks) {
    EXPECT_EQ(run(), "+idle ");
    events.send(Hurt{hero, 1});
    events.send(Hurt{Entity(9, 9), 9});
    EXPECT_EQ(run(), "");
    events.send(Hurt{hero, 8});
    EXPECT_EQ(run(), "-idle +staggered ");
    EXPECT_TRUE(world.get<Staggered>(hero)->by == 8 && world.query<With<Idle>>().empty());
    EXPECT_EQ(run(2), "");
    EXPECT_EQ(run(), "-staggered +idle ");
}

TEST_F(Machines, OfTwoEventsInATickTheFirstDeclaredTransitionAndItsFirstEventWin) {
    run();
    for (const int amount : {2, 7, 9}) events.send(Hurt{hero, amount});
    EXPECT_EQ(run(), "-idle +staggered ");
    EXPECT_EQ(world.get<Staggered>(hero)->by, 7);
    run(2);
    events.send(Hurt{hero, 9});
    events.send(Killed{hero});
    EXPECT_EQ(run(9), "-staggered +dead ");
}

TEST_F(Machines, ATimeoutStartsAgainOnReentryAndWaitsForItsGuardAndForActivity) {
    run();
    events.send(Hurt{hero, 9});
    run(2);
    events.send(Hurt{hero, 9});
    EXPECT_EQ(run(2), "-staggered +staggered ");
    world.set_active(hero, false);
    events.send(Killed{hero});
    EXPECT_EQ(run(9), "");
    world.set_active(hero, true);
    EXPECT_EQ(run(), "");
    pinned = true;
    EXPECT_EQ(run(9), "");
    pinned = false;
    EXPECT_EQ(run(), "-staggered +idle ");
}

TEST_F(Machines, AStateFromOutsideReplacesTheOneThatWas) {
    run();
    world.add(hero, Staggered{});
    EXPECT_EQ(run(), "-idle +staggered ");
    world.remove<Staggered>(hero);
    events.send(Killed{hero});
    EXPECT_EQ(run(5), "");
    world.add(hero, Staggered{});
    EXPECT_EQ(run(4), "+staggered -staggered +idle ");
}

TEST_F(Machines, ATimeoutOfZeroTakesOneRunWhateverTheStateBefore) {
    body.from<Dead>().after(0).to<Idle>();
    world.add(hero, Staggered{});
    world.remove<Idle>(hero);
    EXPECT_EQ(run(3), "+staggered ");
    world.add(hero, Dead{}); // Just as the other timeout is due.
    EXPECT_EQ(run(), "-staggered +dead ");
    EXPECT_EQ(run(), "-dead +idle ");
}

TEST_F(Machines, SeveralRunOnOneEntityAndHearTheSameEvents) {
    StateMachine<Dry, Wet> skin("skin");
    skin.from<Dry>().on<Hurt>().to<Wet>();
    skin.from<Wet>().after(5).to(Dry{});
    skin.install(schedule);
    world.add(hero, Dry{});
    run();
    events.send(Hurt{hero, 9});
    run();
    EXPECT_TRUE(world.has<Wet>(hero) && world.has<Staggered>(hero));
    run(4);
    EXPECT_TRUE(world.has<Wet>(hero) && world.has<Idle>(hero));
    run();
    EXPECT_TRUE(world.has<Dry>(hero));
}

TEST_F(Machines, ActionsMayEndEntitiesAndSendEvents) {
    const Entity victim = world.spawn(Idle{});
    const Entity bystander = world.spawn(Idle{});
    body.on_enter<Dead>([&](const StateTransition& step) {
        step.world.destroy(victim);
        step.commands.destroy(step.entity);
        step.events.send(Hurt{bystander, 9});
    });
    run();
    events.send(Killed{hero});
    events.send(Killed{victim});
    EXPECT_EQ(run(), "-idle +dead ");
    EXPECT_EQ(world.entity_count(), 1U);
    EXPECT_EQ(run(), "-idle +staggered ");
}

TEST_F(Machines, AgreeWithAPlainModel) {
    struct Model {
        int state = 0;
        int ticks = 0;
    };
    std::vector<Entity> entities(200);
    world.spawn_many(entities, Idle{});
    std::vector<Model> models(entities.size());
    run();
    RandomStream random(3);
    for (int tick = 0; tick < 200; ++tick) {
        for (std::size_t index = 0; index < entities.size(); ++index) {
            const bool killed = random.chance(0.01F);
            const int amount = static_cast<int>(random.below(7));
            events.send(Hurt{entities[index], amount});
            if (killed) events.send(Killed{entities[index]});
            Model& model = models[index];
            if (model.state == 2 && random.chance(0.1F)) {
                world.destroy(std::exchange(entities[index], world.spawn(Idle{})));
                model = {};
            } else if (killed) {
                model = {2};
            } else if (model.state < 2 && amount > 5) {
                model = {1};
            } else if (model.state == 1 && ++model.ticks == 3) {
                model = {};
            }
        }
        run();
        for (std::size_t index = 0; index < entities.size(); ++index) {
            const Entity entity = entities[index];
            ASSERT_EQ(world.has<Idle>(entity) + 2 * world.has<Staggered>(entity) + 4 * world.has<Dead>(entity),
                      1 << models[index].state);
        }
    }
}

} // namespace
} // namespace orrery
