#include "fixture.h"

#include <orrery/schedule/detail/graph.h>

namespace orrery::fixtures {
namespace {

using Order = ScheduleTest;

TEST_F(Order, ConflictingSystemsRunAsRegisteredUnlessToldOtherwise) {
    schedule.add_system("a", logs("a"));
    schedule.add_system("b", logs("b"));
    schedule.add_system("c", logs("c"));
    EXPECT_EQ(run(2), "abcabc");
    schedule.add_system("d", logs("d")).after("a").before("b");
    EXPECT_EQ(run(), "adbc");
    EXPECT_TRUE(schedule.remove_system("c"));
    EXPECT_FALSE(schedule.remove_system("c"));
    EXPECT_EQ(run(), "adb");
}

TEST_F(Order, WaitingForALaterSystemDoesNotLetAConflictingOneOvertake) {
    schedule.add_system("a", logs("a")).after("c");
    schedule.add_system("b", logs("b"));
    schedule.add_system("c", [] {});
    EXPECT_EQ(run(), "ab");
}

TEST_F(Order, PhasesRunInOrderAndUsersCanAddThem) {
    const Phase thinking = schedule.add_phase_after(Phase::Input, "Thinking");
    const Phase late = schedule.add_phase_before(Phase::Publish, "Late");
    const std::pair<Phase, const char*> systems[] = {
        {Phase::Publish, "9"},   {late, "8"},           {Phase::Transform, "7"}, {Phase::Cleanup, "6"},
        {Phase::Animation, "5"}, {Phase::Physics, "4"}, {Phase::Gameplay, "3"},  {thinking, "2"},
        {Phase::Input, "1"},     {Phase::Startup, "0"}};
    for (const auto& [phase, name] : systems) schedule.add_system(name, logs(name)).in(phase);
    EXPECT_EQ(run(2), "0123456789123456789");
    EXPECT_EQ(schedule.system_times()[1].phase, "Thinking");
}

TEST_F(Order, TheGraphIsGivenAsDataWithAccessAndRecentTimes) {
    struct Ping {};
    schedule.add_system("begin", [] {}).in(Phase::Startup);
    schedule.add_system("a", [](Query<Health, const Speed>, Lookup<const Health>, Writer<Ping>) {});
    schedule.add_system("b", [](Query<const Health>) {}).parallel().run_if([](const Log&) { return true; });
    schedule.add_system("c", [](Reader<Ping>) {}).after("b").every(2).then_barrier();
    schedule.add_system("d", [](Commands) {});
    const Result<detail::SystemGraph> graph = detail::system_graph(schedule);
    ASSERT_TRUE(graph);
    EXPECT_THAT(graph->phases, ElementsAre("Gameplay", "Gameplay", "Physics", "Transform"));
    const std::vector<detail::SystemGraph::Node>& nodes = graph->nodes;
    ASSERT_EQ(nodes.size(), 6U);
    EXPECT_THAT(nodes[0].writes, ElementsAre(HasSubstr("Health")));
    EXPECT_THAT(nodes[0].reads, ElementsAre(HasSubstr("Speed")));
    EXPECT_THAT(nodes[0].sends, ElementsAre(HasSubstr("Ping")));
    EXPECT_THAT(nodes[1].reads, ElementsAre(HasSubstr("Health"), HasSubstr("Log")));
    EXPECT_EQ(nodes[2].receives, nodes[0].sends);
    EXPECT_TRUE(nodes[1].parallel && nodes[1].conditional && nodes[3].takes_commands && nodes[4].exclusive);
    EXPECT_EQ(nodes[3].stage, 1U);
    using ::testing::FieldsAre;
    EXPECT_THAT(graph->links, ElementsAre(FieldsAre(0, 1, false, HasSubstr("Health")), FieldsAre(1, 2, false, "")));

    // One system has filled its window and one has not, whose recent runs are thus all of them.
    run(130);
    const std::vector<detail::RecentTime> recent = detail::recent_times(schedule);
    const std::vector<SystemTime> overall = schedule.system_times();
    ASSERT_EQ(recent.size(), 6U);
    EXPECT_EQ(recent[0].runs, 130U);
    EXPECT_LE(recent[0].max_us, overall[0].max_us);
    EXPECT_EQ(recent[2].runs, 65U);
    EXPECT_EQ(recent[2].max_us, overall[2].max_us);
    EXPECT_NEAR(recent[2].mean_us, overall[2].mean_us, 1e-6);

    schedule.add_system("e", [] {}).after("nothing");
    EXPECT_THAT(detail::system_graph(schedule).error().message, HasSubstr("does not exist"));
}

TEST_F(Order, ACycleIsAnErrorThatNamesItsSystems) {
    schedule.add_system("bystander", [] {}).after("a");
    schedule.add_system("a", [] {}).after("c");
    schedule.add_system("b", [] {}).after("a");
    schedule.add_system("c", [] {}).after("b");
    EXPECT_THAT(failure(), AllOf(HasSubstr(R"(cycle: "c" -> "a" -> "b" -> "c")"), Not(HasSubstr("bystander"))));
}

TEST_F(Order, StrictModeReportsEveryPairThatOnlyRegistrationOrders) {
    schedule.set_strict(true);
    schedule.add_system("write", [](Query<Health>) {});
    schedule.add_system("read", [](Query<const Health>) {});
    schedule.add_system("look", [](Lookup<const Health>) {});
    schedule.add_system("ordered", [](Query<Health>) {}).after("read").after("look").after("write");
    schedule.add_system("last", [](Query<Health>) {}).after("ordered");
    schedule.add_system("apart", [](Query<Speed, With<Health>>, Commands) {});
    schedule.add_system("physics", [](Query<Health>) {}).in(Phase::Physics);
    EXPECT_THAT(failure(), ::testing::EndsWith("after():\n"
                                               R"(  "write" and "read", over orrery::fixtures::Health)"
                                               "\n"
                                               R"(  "write" and "look", over orrery::fixtures::Health)"));
}

TEST_F(Order, MistakesAreErrorsThatNameTheSystem) {
    schedule.add_system("early", [] {}).in(Phase::Input);
    const auto error_of = [&](auto function, FunctionRef<void(SystemBuilder)> configure) {
        configure(schedule.add_system("it", function));
        std::string message = schedule.build().error().message;
        schedule.remove_system("it");
        EXPECT_THAT(message, HasSubstr(R"("it")"));
        return message;
    };
    const auto parallel = [](SystemBuilder it) { it.parallel(); };
    const auto nothing = [] {};
    EXPECT_THAT(error_of(nothing, [](SystemBuilder it) { it.after("typo"); }), HasSubstr(R"("typo", which does not)"));
    EXPECT_THAT(error_of(nothing, [](SystemBuilder it) { it.after("it"); }), HasSubstr("cycle"));
    EXPECT_THAT(error_of(nothing, [](SystemBuilder it) { it.before("early"); }),
                HasSubstr("Gameplay comes after Input"));
    EXPECT_THAT(error_of(nothing, [&](SystemBuilder) { schedule.add_system("it", nothing); }),
                HasSubstr("two systems"));
    EXPECT_THAT(error_of(nothing, [](SystemBuilder it) { it.every(2, 2); }), HasSubstr("below the period"));
    EXPECT_THAT(error_of(nothing, [](SystemBuilder it) { it.every(0); }), HasSubstr("below the period"));
    EXPECT_THAT(error_of(nothing, [](SystemBuilder it) { it.run_if([](Log&) { return true; }); }),
                HasSubstr("only reads"));
    EXPECT_THAT(error_of(nothing, parallel), HasSubstr("no Query"));
    EXPECT_THAT(error_of([](Query<Health>) {}, [](SystemBuilder it) { it.parallel(100); }),
                HasSubstr("multiple of 64"));
    EXPECT_THAT(error_of([](Query<Health>, Log&) {}, parallel),
                HasSubstr("only its first query or its inboxes, not orrery::fixtures::Log"));
    EXPECT_THAT(error_of([](Query<Health>, Query<Speed>) {}, parallel), HasSubstr("only its first query"));
    EXPECT_THAT(error_of([](Query<Health>, Lookup<const Health>) {}, parallel), HasSubstr("of other entities"));
    EXPECT_THAT(error_of([](World&, Query<Health>) {}, [](SystemBuilder) {}), HasSubstr("runs alone"));
    EXPECT_THAT(error_of([](Query<Health>, Removed<Speed>) {}, parallel), HasSubstr("all of Removed"));
    EXPECT_THAT(error_of([](Lookup<Health>, WorkerPool&) {}, [](SystemBuilder) {}),
                HasSubstr("WorkerPool without World"));
    EXPECT_TRUE(schedule.build());
}

TEST_F(Order, TheGraphShowsWhyEachEdgeIsThereAndLeavesOutImpliedOnes) {
    schedule.add_system("a", [](Query<Health>) {}).parallel();
    schedule.add_system("b", [](Query<Health>) {}).parallel();
    schedule.add_system("say \"c\"", [](Lookup<const Health>) {});
    EXPECT_THAT(*schedule.graph(), AllOf(HasSubstr(R"("a" -> "b" [label=" orrery::fixtures::Health, by shard")"),
                                         HasSubstr(R"("b" -> "say \"c\"")"), Not(HasSubstr(R"("a" -> "say)"))));
}

TEST_F(Order, APluginIsInstalledOnce) {
    const Plugin plugin{"logger", [](Schedule& target) { target.add_system("log", logs("x")); }};
    schedule.add_plugin(plugin);
    schedule.add_plugin(plugin);
    EXPECT_EQ(run(), "x");
}

TEST_F(Order, ASystemAddedDuringATickStartsWithTheNext) {
    schedule.add_system("adder", [this](World&, Time time) {
        if (time.tick == 1) schedule.add_system("added", logs("x")).in(Phase::Cleanup);
    });
    EXPECT_EQ(run(), "");
    EXPECT_EQ(run(), "x");
}

} // namespace
} // namespace orrery::fixtures
