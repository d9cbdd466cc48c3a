#include <orrery/platform/worker_pool.h>
#include <orrery/rollback/history.h>
#include <orrery/scene/simulation.h>
#include <orrery/script/scripts.h>
#include <orrery/testing/files.h>
#include <orrery/testing/results.h>
#include <orrery/world/accessor.h>

#include <gmock/gmock.h>

namespace orrery {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;
using testing::succeeds;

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

TEST_F(Script, ReadsAndWritesEveryKindOfFieldThroughAccessors) {
    std::vector<std::string> paths;
    const WriteObserver observer(world, [&](const FieldWrite& write) { paths.push_back(write.accessor.path()); });
    ASSERT_EQ(run_system(R"(
        assert(health.attacker == nil and health.shield == nil and world.get(e, 'Name').text == 'First')
        health.points, health.mood, health.attacker, health.shield = health.points + 1, 'Angry', e, 3
        health.route = {vec3(1, 2, 3), {4, 5, 6}}
        health.route[2].y = 9
        assert(#health.route == 2 and health.route[3] == nil and orrery.copy(health).route[1] == vec3(1, 2, 3))
        local transform = world.get(e, 'orrery.Transform')
        transform.position = health.route[1] * 2 + transform.scale
        world.set(e, 'Transform', {rotation = vector.turn(vec3(0, 1, 0), math.pi / 2)})
        assert(vector.rotate(transform.rotation, vec3(0, 0, 1)).x > 0.999)
        world.resource('Score').total = time.tick)"),
              "");
    const Health& health = *world.get<Health>(first);
    EXPECT_TRUE(health.points == 11 && health.mood == Mood::Angry && health.attacker == first && health.shield == 3);
    EXPECT_EQ(health.route, (std::vector<glm::vec3>{{1, 2, 3}, {4, 9, 6}}));
    EXPECT_EQ(world.get<WorldTransform>(first)->position(), glm::vec3(3, 5, 7));
    EXPECT_EQ(total(), 1);
    EXPECT_THAT(paths, ::testing::Contains("route[1].y"));
}

TEST_F(Script, SpawnsQueriesAndDestroysAndAStaleHandleIsAnError) {
    ASSERT_EQ(run_system(R"(
        local child = world.spawn{Health = {points = 5, attacker = e}}
        world.set_parent(child, e)
        world.spawn{Health = {attacker = e}, Name = {text = 'Third'}}
        world.set_active(world.spawn{Health = {}}, false))"),
              "");
    EXPECT_EQ(world.entity_count(), 4U);
    ASSERT_EQ(run_system(R"(
        local named, plain = 0, {}
        for _, _, name in world.query('Health', '?Name') do named = named + (name and 1 or 10) end
        for other in world.query('Health', '!Name') do plain[#plain + 1] = other end
        assert(named == 12 and #plain == 1 and world.children(e)[1] == plain[1] and world.parent(plain[1]) == e)
        world.destroy(e))"),
              "");
    EXPECT_EQ(world.entity_count(), 2U);
    world.spawn(Name{"In its slot"});
    EXPECT_THAT(run_system(R"(local old = select(2, world.query('Health', 'Name')()).attacker
        assert(not world.alive(old)) world.get(old, 'Name'))"),
                HasSubstr("test.lua:3: entity 0v0 has ended"));
}

TEST_F(Script, AMistakeNamesTheFileTheLineAndTheCause) {
    const std::pair<const char*, const char*> cases[] = {
        {"error('on purpose')", "on purpose"},
        {"error({})", "it raised an error that is a table"},
        {"local x = nil + 1", "attempt to perform arithmetic"},
        {"x = = 1", "unexpected symbol"},
        {"health.points = 101", "not in the range from 0 to 100"},
        {"health.points = 0/0", "cannot be NaN"},
        {"health.serial = 1", "read-only"},
        {"health.mood = 'Sad'", "Sad"},
        {"health.pionts = 1", "did you mean \"points\""},
        {"health.route[1] = vec3()", "past the end"},
        {"health.attacker = world.spawn()", "no id before the barrier"},
        {"world.spawn{Helth = {}}", "did you mean \"game.Health\""},
        {"world.spawn{Health = {points = -1}}", "game.Health.points"},
        {"world.add(e, 'WorldTransform')", "read-only"},
        {"world.get(e, 'Name').text = 'x'", "add \"orrery.Name\" to its writes"},
        {"world.get(e, 'Layers')", "add \"orrery.Layers\" to its reads"},
        {"world.send('Hit')", "to its sends"},
        {"world.events('Hit')", "to its receives"},
        {"world.wait(1)", "a system cannot wait"},
        {"coroutine.yield()", "yields outside a coroutine"},
        {"local v = vec3() + nil", "attempt to index a nil value"},
        {"count = 1", "cannot set the global count"},
        {"io.open('x')", "scripts have no io"},
        {"os.time()", "scripts have no os"},
        {"load('return 1')", "scripts have no load"},
        {"collectgarbage()", "scripts have no collectgarbage"},
        {"setmetatable({}, {__mode = 'k'})", "garbage collector"},
        {"setmetatable({}, {__gc = false})", "garbage collector"},
        {"string.format('%p', {})", "address"},
        {"for _ in pairs({[{}] = 1}) do end", "have an order"},
    };
    for (const auto& [body, cause] : cases)
        EXPECT_THAT(run_system(body), AllOf(HasSubstr("test.lua:2: "), HasSubstr(cause))) << body;
    EXPECT_EQ(world.get<Health>(first)->points, 10);
}

TEST_F(Script, ABadDeclarationFailsTheLoad) {
    const std::pair<const char*, const char*> cases[] = {
        {"orrery.system('s', {read = {}}, print)", "did you mean \"reads\""},
        {"orrery.system('s', {reads = {'Nope'}}, print)", "there is no type"},
        {"orrery.system('s', {sends = {'Name'}}, print)", "cannot be an event"},
        {"orrery.system('s', {after = {'nope'}}, print)", "nope"},
        {"orrery.system('s', {every = 2, offset = 2}, print)", "offset"},
        {"orrery.system('s', {})", "its function"},
        {"orrery.component('Health')", "already"},
        {"orrery.component('Bag', {items = {}})", "the default of items"},
        {"orrery.event('Say', {text = ''})", "holds no string"},
        {"world.spawn()", "the top level only declares"},
        {"while true do end", "300000 instructions"},
    };
    for (const auto& [text, cause] : cases) {
        EXPECT_THAT(load(std::string("\n") + text).error().message,
                    AllOf(StartsWith("test.lua:2: "), HasSubstr(cause)));
    }
    EXPECT_THAT(load("\x1BLua").error().message, HasSubstr("binary chunk"));
    EXPECT_THAT(load("\xEF\xBB\xBF#!lua\r\n\r\nerror('x')\r\n").error().message, "test.lua:3: x");
    EXPECT_TRUE(succeeds(run()));
}

TEST_F(Script, NothingSwallowsOrDodgesALimit) {
    for (const char* body : {
             "while true do pcall(function() while true do end end) end",
             "xpcall(function() while true do end end, function() while true do end end)",
             "coroutine.resume(coroutine.create(function() while true do end end))",
             "while true do coroutine.wrap(function() end)() end",
             "pcall(function() local x <close> = setmetatable({}, {__close = function() ::a:: goto a end}) end)",
             "string.rep('', 1 << 60)",
             "string.rep('a', 200):find(string.rep('a*', 20) .. 'b')",
             "table.move({}, 1, 1 << 60, 2)",
             "table.insert(setmetatable({}, {__len = function() return 1 << 60 end}), 1, 0)",
             "while true do world.spawn() end",
         })
        EXPECT_THAT(run_system(body), HasSubstr("test.lua:2: it ran past its limit of 300000 instructions")) << body;
    for (const char* body : {
             "local s = 'x' while true do s = s .. s end",
             "pcall(function() local s = 'x' while true do s = s .. s end end)",
             "pcall(string.rep, string.rep('x', 1000), 2000)",
         })
        EXPECT_THAT(run_system(body), HasSubstr("test.lua:2: it needs more than its limit of 1048576 bytes")) << body;
    scripts.set_limits({.memory = 1 << 20});
    EXPECT_EQ(run_system("for i = 1, 40 do local garbage = string.rep('xxxxxxxxxx', 25000) end"), "");
    EXPECT_EQ(world.entity_count(), 1U);
}

TEST_F(Script, ALimitFallsAtTheSamePlaceWhateverRanBefore) {
    const std::string hungry = R"(local score, kept = world.resource('Score'), {}
        for i = 1, 1e9 do score.total, kept['key' .. i] = i, {('x'):rep(i % 900)} end)";
    for (const ScriptLimits limits : {ScriptLimits{.instructions = 200'000}, ScriptLimits{.memory = 300'000}}) {
        Game fresh;
        fresh.scripts.set_limits(limits);
        scripts.set_limits(limits);
        ASSERT_EQ(run_system("for i = 1, 100 do local garbage = {'key' .. i} end"), "");
        EXPECT_THAT(run_system(hungry), HasSubstr("its limit"));
        EXPECT_THAT(fresh.run_system(hungry), HasSubstr("its limit"));
        EXPECT_GT(total(), 100);
        EXPECT_EQ(total(), fresh.total());
    }
}

TEST_F(Script, StateOutsideComponentsIsAnError) {
    const auto outcome = [&](const std::string& body) {
        EXPECT_TRUE(succeeds(load("local count, seen = 0, {deep = {}} best = 0 local function bump() count = count + 1 "
                                  "end\norrery.system('s', {}, function() " +
                                  body + " end)")));
        return run().error().message;
    };
    EXPECT_THAT(outcome("bump()"), HasSubstr("test.lua:2: it changed the variable count"));
    EXPECT_THAT(outcome("seen.deep[1] = true"), HasSubstr("it changed the table seen"));
    EXPECT_THAT(outcome("seen.deep = nil"), HasSubstr("it changed the table seen"));
    EXPECT_THAT(outcome("best = 1"), HasSubstr("it changed the global best"));
    EXPECT_EQ(outcome("local mine = {count, seen, best} mine[1] = 5"), "");
    // What goes unnoticed does not last either.
    EXPECT_EQ(outcome("assert(math.kept == nil) math.kept = 1"), "");
    EXPECT_TRUE(succeeds(run()));
}

TEST_F(Script, ATaskThatNeverReturnsIsCheckedAtEachWait) {
    ASSERT_TRUE(succeeds(load("n = 0 orrery.task('t', function() while true do n = n + 1 world.wait(1) end end)"
                              "orrery.system('s', {}, function() world.start('t') end)")));
    EXPECT_THAT(run().error().message, HasSubstr("test.lua:1: it changed the global n"));
}

TEST_F(Script, OrderDependsOnNothingButTheKeys) {
    scripts.set_limits({});
    EXPECT_EQ(run_system(R"(
        local keys, by_next, set = {}, {}, {b = 1, [e] = 1, [2.5] = 1, a = 1, [true] = 1, [-1] = 1}
        for key in pairs(set) do keys[#keys + 1] = tostring(key) end
        for key in next, set do by_next[#by_next + 1] = tostring(key) end
        assert(table.concat(keys, ' ') == '-1 2.5 a b entity 0v0 true' and table.concat(by_next) == table.concat(keys))
        assert(tostring({}) == 'table' and ('%s'):format(print) == 'function')
        assert(('a=1, b=2'):gsub('(%w+)=(%w+)', '%2%1') == '1a, 2b')
        assert(('name = ' .. ('a'):rep(60)):match('^(%w+)%s*=%s*([%w_+-]+)%s*$') == 'name')
        for count = 0, 40 do
            local list, expected = {}, {}
            for index = 1, count do list[index] = {key = math.random(5)} end
            for key = 1, 5 do
                for _, item in ipairs(list) do expected[#expected + 1] = item.key == key and item or nil end
            end
            table.sort(list, function(a, b) return a.key < b.key end)
            for index = 1, count do assert(list[index] == expected[index]) end
        end)"),
              "");
}

TEST_F(Script, ExchangesEventsWithSystemsInTheOrderOfItsAccess) {
    std::vector<float> heard;
    schedule.add_system("send", [&](Writer<Hit> hits) { hits.send({first, 2}); }).in(Phase::Input);
    schedule.add_system("hear", [&](Reader<Hit> hits) {
        for (const Hit& hit : hits) heard.push_back(hit.damage);
    });
    const std::string body = R"(, function()
        for hit in world.events('Hit') do
            for i = 1, hit.damage == 2 and 1000 or 0 do world.send('Hit', {target = hit.target, damage = 2 + i}) end
        end end))";
    scripts.set_limits({});
    schedule.set_strict(true);
    EXPECT_THAT(load("orrery.system('echo', {receives = {'Hit'}, sends = {'Hit'}}" + body).error().message,
                HasSubstr("only the order of registration"));
    ASSERT_TRUE(
        succeeds(load("orrery.system('echo', {receives = {'Hit'}, sends = {'Hit'}, before = {'hear'}}" + body)));
    ASSERT_TRUE(succeeds(run()));
    ASSERT_EQ(heard.size(), 1001U);
    for (std::size_t index = 0; index < heard.size(); ++index) ASSERT_EQ(heard[index], static_cast<float>(2 + index));
}

TEST_F(Script, ATaskWaitsChangesTheWorldByCommandsAndEndsWithItsOwner) {
    ASSERT_TRUE(succeeds(load(R"(
        orrery.task('guard', function(owner)
            world.wait(2)
            local made = world.spawned(world.spawn{Name = {text = 'Made'}})
            world.set(owner, 'Health', {attacker = made})
            assert(world.get(owner, 'Health').attacker == nil)
            assert(world.wait_for('Hit', owner, 2) == nil)
            while true do world.set_resource('Score', {total = world.wait_for('Hit', owner).damage}) end
        end)
        orrery.system('start', {phase = 'Startup', reads = {'Health'}}, function()
            for entity in world.query('Health') do world.start('guard', entity) end
        end))")));
    ASSERT_TRUE(succeeds(run()));
    EXPECT_EQ(world.entity_count(), 1U);
    ASSERT_TRUE(succeeds(run(5)));
    const Entity made = world.get<Health>(first)->attacker;
    ASSERT_TRUE(world.has<Name>(made));
    const Task<Hit> beside = schedule.async_world().next<Hit>(made);
    schedule.events().send(Hit{first, 4});
    schedule.events().send(Hit{made, 9});
    ASSERT_TRUE(succeeds(run()));
    EXPECT_EQ(total(), 4);
    EXPECT_TRUE(beside.done());
    world.destroy(first);
    ASSERT_TRUE(succeeds(run()));
    EXPECT_EQ(schedule.task_count(), 0U);

    ASSERT_TRUE(succeeds(load("orrery.task('bad', function() world.wait(1)\nerror('late') end)"
                              "orrery.system('s', {}, function() world.start('bad') end)")));
    EXPECT_THAT(run(2).error().message, HasSubstr("test.lua:2: late"));
}

constexpr const char* colony = R"(
    orrery.component('Ant', {age = 0, home = vec3(), name = 'ant', busy = false, friend = orrery.no_entity})
    orrery.event('Call', {target = orrery.no_entity, place = vec3(), loud = false, count = 0, share = 1.0})
    orrery.event('Other')
    orrery.task('herald', function()
        for i = 1, 5 do world.wait(2) world.send('Other') world.spawn{Ant = {age = math.random(3)}} end
    end)
    orrery.system('begin', {phase = 'Startup'}, function() world.start('herald') end)
    orrery.system('answer', {receives = {'Call'}, writes = {'Ant', 'Score'}, every = 3}, function()
        for call in world.events('Call') do
            assert(call.loud and math.type(call.count) == 'integer' and math.type(call.share) == 'float')
            local ant = world.alive(call.target) and world.get(call.target, 'Ant')
            if ant then ant.home, ant.friend, ant.busy, ant.name = call.place, call.target, true, 'ant' .. call.count end
            world.resource('Score').total = world.resource('Score').total + 1
        end
    end)
    orrery.system('live', {writes = {'Ant'}, sends = {'Call'}, after = {'answer'}}, function(time)
        if time.tick % 2 == 0 then world.spawn{Ant = {}} end
        for entity, ant in world.query('Ant') do
            ant.age = ant.age + 1
            ant.home.x = ant.home.x + math.random()
            world.send('Call', {target = entity, place = ant.home * 2, loud = true, count = ant.age})
            if ant.age > math.random(4, 9) then world.remove(entity, 'Ant') end
        end
    end)
    orrery.system('drift', {writes = {'Transform'}}, function()
        for _, transform in world.query('Transform') do transform.position.x = math.random() end
    end))";

TEST_F(Script, ItsOwnStateRepeatsOnAnyWorkersUnderRollbackAndAfterALoad) {
    ASSERT_TRUE(succeeds(load(colony)));
    ASSERT_TRUE(succeeds(run(20)));
    const testing::TemporaryFolder folder;
    ASSERT_TRUE(succeeds(save_simulation(schedule, folder.path() / "colony.scene.json")));
    ASSERT_TRUE(succeeds(run(10)));
    EXPECT_GT(total(), 50);

    Game rewound(4);
    ASSERT_TRUE(succeeds(rewound.load(colony)));
    History history(rewound.schedule, 3);
    for (int tick = 0; tick < 30; ++tick) {
        ASSERT_TRUE(succeeds(history.tick(*rewound.workers)));
        ASSERT_TRUE(succeeds(history.check(3, *rewound.workers)));
    }
    EXPECT_EQ(rewound.world.state_hash(), world.state_hash());

    Game loaded(2);
    ASSERT_TRUE(succeeds(loaded.load(colony)));
    ASSERT_TRUE(succeeds(load_simulation(loaded.schedule, folder.path() / "colony.scene.json")));
    ASSERT_TRUE(succeeds(loaded.run(10)));
    EXPECT_EQ(loaded.world.state_hash(), world.state_hash());

    Game reseeded;
    reseeded.schedule.set_seed(1);
    ASSERT_TRUE(succeeds(reseeded.load(colony)));
    ASSERT_TRUE(succeeds(reseeded.run(30)));
    EXPECT_NE(reseeded.world.state_hash(), world.state_hash());
}

TEST_F(Script, AReloadKeepsTheWorldAndUnreadEventsAndAFailedOneKeepsTheScript) {
    const testing::TemporaryFolder folder;
    const auto write = [&](const std::string& fields, const std::string& gain, const std::string& rest = "") {
        return folder.write("count.lua", "orrery.component('Count', {" + fields + R"(})
            orrery.system('count', {reads = {'Name'}, writes = {'Count', 'Score'}, receives = {'Hit'}}, function()
                for entity in world.query('Name', '!Count') do world.add(entity, 'Count') end
                for _, count in world.query('Count') do
                    for hit in world.events('Hit') do count.sum = count.sum + hit.damage end
                    count.sum = count.sum + )" +
                                             gain + " world.resource('Score').total = count.sum end end)\n" + rest);
    };
    ASSERT_TRUE(succeeds(scripts.load(write("sum = 0", "1"))));
    ASSERT_TRUE(succeeds(scripts.watch()));
    History history(schedule, 3);
    for (int tick = 0; tick < 3; ++tick) ASSERT_TRUE(succeeds(history.tick(*workers)));
    EXPECT_EQ(total(), 2);

    schedule.events().send(Hit{first, 100});
    write("sum = 0, gain = 10", "count.gain");
    EXPECT_TRUE(scripts.reload_changed().empty());
    EXPECT_EQ(history.size(), 0U);
    ASSERT_TRUE(succeeds(run()));
    EXPECT_EQ(total(), 112);

    for (const char* fault :
         {"end", "while true do end", "orrery.system('x', {after = {'count'}, before = {'count'}}, print)"}) {
        const std::int64_t before = total();
        write("sum = 0", "1000", fault);
        const std::vector<Error> errors = scripts.reload_changed();
        ASSERT_EQ(errors.size(), 1U);
        EXPECT_THAT(errors[0].message, StartsWith((folder.path() / "count.lua:").string()));
        ASSERT_TRUE(succeeds(run()));
        EXPECT_EQ(total(), before + 10);
    }
    const std::int64_t before = total();
    write("sum = 0", "count.missing");
    EXPECT_TRUE(scripts.reload_changed().empty());
    ASSERT_TRUE(succeeds(run(2)));
    EXPECT_THAT(scripts.reload_changed(), ::testing::ElementsAre(::testing::Field(
                                              &Error::message, HasSubstr("count.lua:6: Count has no field"))));
    ASSERT_TRUE(succeeds(run()));
    EXPECT_EQ(total(), before + 10);

    EXPECT_THAT(load("orrery.system('count', {}, print)").error().message, HasSubstr("count.lua has a system"));
}

TEST_F(Script, TheStubsAreLuaAndDescribeEachSchemaAndFunction) {
    const std::string stubs = script_stubs(world.schemas());
    EXPECT_THAT(stubs,
                HasSubstr("---@class game.Health\n---@field points number At least 0. At most 100.\n"
                          "---@field serial integer Read-only.\n---@field mood game.Mood\n"
                          "---@field attacker Entity\n---@field route Vec3[]\n---@field shield (integer|nil)\n"));
    EXPECT_THAT(stubs, HasSubstr("---@alias game.Mood integer|\"Calm\"|\"Angry\"\n"));
    EXPECT_THAT(stubs, Not(HasSubstr("ScriptData")));
    EXPECT_TRUE(succeeds(load("local real = world\n" + stubs + R"(
        for name in pairs(real) do assert(world[name], name) end
        for name in pairs(world) do assert(real[name], name) end)")));
}

} // namespace
} // namespace orrery
