#include <orrery/orrery.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::succeeds;

struct Ember {
    int age = 0;
    Entity elder;
};

struct Fuel {
    float left = 1;
};

/// Depends on the order and the number of all that the readers of changes are shown.
struct Diary {
    std::uint64_t sum = 0;

    void note(Entity entity) { sum = sum * 31 + entity.bits(); }
};

void burn(Query<Ember, Lazy<Fuel>> embers, Commands commands, Random random) {
    embers.each([&](Entity entity, Ember& ember, Lazy<Fuel> fuel) {
        RandomStream dice = random.for_entity(entity);
        if (dice.chance(0.1F)) fuel.write().left *= 0.9F;
        if (dice.chance(0.05F))
            commands.spawn_child(entity, Ember{0, entity}, Fuel{}, Transform::at(dice.unit(), 1, 0),
                                 Bounds{{{}, glm::vec3(1)}});
        if (++ember.age > 10 && dice.chance(0.09F)) commands.destroy(entity, ChildPolicy::Detach);
    });
}

void set_up(App& app) {
    app.schemas().add<Ember>("Ember").field(1, "age", &Ember::age).field(2, "elder", &Ember::elder);
    app.schemas().add<Fuel>("Fuel").field(1, "left", &Fuel::left);
    app.schemas().add<Diary>("Diary").field(1, "sum", &Diary::sum);
    app.start([](World& world) {
        world.set_resource(Diary{});
        for (int count = 0; count < 300; ++count) world.spawn(Ember{}, Fuel{});
        return world.group<Ember, Fuel>();
    });
    app.add_system("burn", burn).parallel(64);
    const auto read = [](Query<Changed<Fuel>> changed, Query<Added<Ember>> added, Query<Changed<WorldBounds>> moved,
                         Removed<Ember> removed, Diary& diary) {
        changed.each([&](Entity entity) { diary.note(entity); });
        added.each([&](Entity entity) { diary.note(entity); });
        moved.each([&](Entity entity) { diary.note(entity); });
        for (const Entity entity : removed) diary.note(entity);
    };
    app.add_system("read", read).every(7, 3);
    app.add_system("count", [](Diary& diary) { ++diary.sum; }).run_if([](Query<Changed<Fuel>> changed) {
        return changed.count() % 2 == 0;
    });
}

class AppSave : public ::testing::Test {
public:
    static RunReport play(RunOptions options) {
        App app;
        set_up(app);
        if (options.load.empty()) app.schedule().set_step(0.02);
        options.headless = true;
        const Result<RunReport> report = app.run(options);
        EXPECT_TRUE(succeeds(report));
        return report ? *report : RunReport{};
    }

    testing::TemporaryFolder folder;
};

TEST_F(AppSave, FortyTicksASaveALoadAndSixtyGiveTheHashOfAHundred) {
    const RunReport whole = play({.ticks = 100, .seed = 7});
    ASSERT_GT(whole.entities, 50U);
    for (const char* name : {"a.scene.bin", "a.scene.json"}) {
        const std::string file = folder.path() / name;
        const RunReport first = play({.ticks = 40, .workers = 1, .seed = 7, .save = file, .compress = true});
        EXPECT_EQ(play({.ticks = 0, .load = file}).state_hash, first.state_hash);
        const RunReport rest = play({.ticks = 60, .workers = 3, .load = file});
        EXPECT_EQ(rest.state_hash, whole.state_hash) << name;
        EXPECT_EQ(rest.snapshots.checksum, whole.snapshots.checksum);
        EXPECT_TRUE(rest.ticks == 60 && rest.snapshots.tick == 100 && rest.seed == 7 && rest.warnings.empty());
        EXPECT_NE(play({.ticks = 60, .seed = 8, .load = file}).state_hash, whole.state_hash);
    }
}

TEST_F(AppSave, SavingChangesNothingAndARunningGameCanGoBackToASave) {
    const RunReport whole = play({.ticks = 100});
    App app;
    set_up(app);
    app.schedule().set_step(0.02);
    ASSERT_TRUE(app.run({.headless = true, .ticks = 40}));
    ASSERT_TRUE(succeeds(app.save(folder.path() / "quick")));
    for (int attempt = 0; attempt < 2; ++attempt) {
        const RunReport rest = *app.run({.headless = true, .ticks = 60});
        EXPECT_TRUE(rest.state_hash == whole.state_hash && rest.snapshots.checksum == whole.snapshots.checksum);
        ASSERT_TRUE(succeeds(app.load(folder.path() / "quick")));
        EXPECT_EQ(app.snapshots().lease()->tick(), 40U);
    }
}

TEST_F(AppSave, ABadPathFailsBeforeTheRunAndWhatIsLeftOutIsReported) {
    App app;
    app.world().spawn(Fuel{});
    EXPECT_THAT(app.run({.headless = true, .ticks = 5, .save = folder.path() / "no/a.scene.bin"}).error().message,
                HasSubstr("cannot be written"));
    EXPECT_THAT(app.run({.headless = true, .ticks = 5, .load = folder.path() / "gone"}).error().message,
                HasSubstr("gone: cannot be read"));
    EXPECT_EQ(app.schedule().ticks(), 0U);
    EXPECT_THAT(app.run({.headless = true, .ticks = 5, .save = folder.path() / "a"})->warnings,
                ElementsAre(HasSubstr("Fuel has no schema, and is not saved")));
}

} // namespace
} // namespace orrery
