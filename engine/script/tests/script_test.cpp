#include "game.h"

#include <orrery/rollback/history.h>
#include <orrery/scene/model.h>
#include <orrery/scene/prefab.h>
#include <orrery/scene/simulation.h>
#include <orrery/testing/files.h>
#include <orrery/world/accessor.h>
#include <orrery/world/detail/state_parts.h>

#include <set>

namespace orrery::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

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

TEST_F(Script, AVectorKeepsWhatItReadAndViewsCompareSortAndPrintByValue) {
    ASSERT_EQ(run_system(R"(
        local transform = world.get(e, 'Transform')
        transform.position, transform.scale = vec3(1, 2, 3), vec3(4, 5, 6)
        transform.position, transform.scale = transform.scale, transform.position
        local old = transform.position
        transform.position = old * 2
        assert(transform.position - old == vec3(4, 5, 6) and old == vec3(4, 5, 6) and vec3(1, 2, 3) == transform.scale)
        assert(old ~= transform.position and transform == world.get(e, 'Transform') and transform ~= health)
        local scale = transform.scale
        scale.x = scale.x + 1
        scale[1] = scale[1] + 1
        assert(scale.x == 3 and #scale == 3 and scale[4] == nil and tostring(scale) == '(3.0, 2.0, 3.0)')

        health.route = {vec3(3), vec3(1), vec3(4), vec3(2)}
        table.sort(health.route, function(a, b) return a.x < b.x end)
        assert(tostring(health):find('{mood = "Calm", points = 10.0, route = {(1.0, 0.0, 0.0), (2.0', 1, true) == 1))"),
              "");
    EXPECT_EQ(world.get<Transform>(first)->position, glm::vec3(8, 10, 12));
    EXPECT_EQ(world.get<Transform>(first)->scale, glm::vec3(3, 2, 3));
    EXPECT_EQ(world.get<Health>(first)->route, (std::vector<glm::vec3>{{1, 0, 0}, {2, 0, 0}, {3, 0, 0}, {4, 0, 0}}));

    EXPECT_EQ(run_system(R"(
        local transform, outer, v = world.get(e, 'Transform'), vector.turn(vec3(1, 2, 3), 1), vec3(3, -1, 2)
        transform.rotation = vector.turn(vec3(0, 1, 0), 2)
        local twice = vector.rotate(outer, vector.rotate(transform.rotation, v))
        transform.rotation = vector.compose(outer, transform.rotation)
        assert(vector.length(vector.rotate(transform.rotation, v) - twice) < 1e-5))"),
              "");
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
        {"local v = vec3() * vec3()", "takes a vector and a number"},
        {"string.format('%d', 0.5)", "bad argument #2 to 'format'"},
        {"table.insert(nil, 1)", "bad argument #1 to 'insert'"},
        {"table.sort()", "takes a list, not nil"},
        {"world.wait(0.5)", "a whole number from 1, not 0.5"},
        {"world.spawn('ship.glb')", "as from orrery.model"},
        {"world.spawn(nil, {})", "expected a model or a prefab"},
        {"orrery.model('ship.glb')", "is for the top level"},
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

TEST_F(Script, AnErrorInAFunctionNamesItsCallers) {
    const std::string outer = " end\nlocal function outer() inner() end\nouter()";
    EXPECT_THAT(run_system("local function inner() error('x')" + outer),
                EndsWith("test.lua:2: x (called from line 3, from line 4)"));
    EXPECT_THAT(run_system("local function inner() error('x', 2)" + outer),
                EndsWith("test.lua:3: x (called from line 4)"));
}

TEST_F(Script, ACommandThatIsRefusedAtTheBarrierNamesItsLine) {
    world.spawn_child(first);
    ASSERT_TRUE(succeeds(load(R"(orrery.task('t', function(e)
            world.remove(e, 'Health')
            world.set(e, 'Health', {points = 1})
        end)
        orrery.system('s', {reads = {'Health'}}, function()
            for e in world.query('Health') do
                world.set_parent(world.spawn(), e)
                coroutine.wrap(function()
                    world.set_parent(e, world.children(e)[1]) end)()
                world.start('t', e)
            end
        end))")));
    ASSERT_TRUE(succeeds(run(2)));
    EXPECT_THAT(schedule.command_report().messages,
                ElementsAre(StartsWith("test.lua:9: cannot"),
                            AllOf(StartsWith("test.lua:3: "), HasSubstr("no such component"))));
}

TEST_F(Script, TwoScriptsCannotDeclareOneTypeDifferently) {
    ASSERT_TRUE(
        succeeds(scripts.load_text("other.lua", "orrery.event('Ping', {b = 0}) orrery.component('Ant', {age = 0})")));
    for (const std::string text :
         {"event('Ping', {a = 0, b = 0})", "component('Ping', {b = 0})", "component('Ant', {age = ''})"})
        EXPECT_THAT(load("\norrery." + text).error().message, StartsWith("test.lua:2: line 1 of other.lua declares"))
            << text;
    EXPECT_TRUE(succeeds(load("orrery.event('Ping', {b = 5}) orrery.component('Ant', {age = 1, legs = 6})")));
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
        {"orrery.model('ship.glb')", "has no Assets"},
        {"world.spawn()", "the top level only declares"},
        {"while true do end", "300000 instructions"},
    };
    for (const auto& [text, cause] : cases) {
        EXPECT_THAT(load(std::string("\n") + text).error().message,
                    AllOf(StartsWith("test.lua:2: "), HasSubstr(cause)));
    }
    EXPECT_TRUE(succeeds(run()));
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

TEST_F(Script, AQueryInATaskPassesOverWhatStopsMatchingDuringAWait) {
    const Entity ended = world.spawn(Health{});
    const Entity healed = world.spawn(Health{});
    const Entity resting = world.spawn(Health{});
    world.spawn(Health{.points = 5});
    ASSERT_TRUE(succeeds(load(R"(
        orrery.task('sum', function()
            local sum = 0
            for _, health in world.query('Health') do sum = sum + health.points world.wait(2) end
            world.set_resource('Score', {total = sum})
        end)
        orrery.system('s', {}, function(time) if time.tick == 1 then world.start('sum') end end))")));
    ASSERT_TRUE(succeeds(run(2)));
    world.destroy(ended);
    world.remove<Health>(healed);
    world.set_active(resting, false);
    ASSERT_TRUE(succeeds(run(5)));
    EXPECT_EQ(total(), 15);
}

TEST_F(Script, TasksThatStartTogetherDrawDifferentNumbers) {
    ASSERT_TRUE(succeeds(load(R"(
        orrery.task('spark', function() world.spawn{Score = {total = math.random(1 << 60)}} end)
        orrery.system('s', {}, function() for i = 1, 3 do world.start('spark') end end))")));
    ASSERT_TRUE(succeeds(run(2)));
    std::set<std::int64_t> drawn;
    world.query<const Score>().each([&](const Score& score) { drawn.insert(score.total); });
    EXPECT_EQ(drawn.size(), 6U);
}

/// With a model in the store, and a model and a prefab in files.
struct Shipyard : Game {
    Shipyard(const TemporaryFolder& folder, unsigned threads) : Game(threads) {
        schedule.add_plugin(scene_plugin());
        world.resource<Assets>().set_root(folder.path());
        world.resource<Assets>().add("made/buoy", Model{.nodes = {{.name = "lamp"}}});
        folder.write("ship.gltf",
                     R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "mast"}]})");
        folder.write("crate.scene.json",
                     R"({"entities": [{"id": "lid", "components": {"game.Health": {"points": 3}}}]})");
    }
};

TEST_F(Script, SpawnsTheModelsAndPrefabsThatItDeclaresRepeatably) {
    const std::string harbour = R"(
        local ship, buoy, crate = orrery.model('ship.gltf'), orrery.model('made/buoy'), orrery.prefab('crate.scene.json')
        assert(ship == orrery.model('ship.gltf') and ship ~= buoy)
        orrery.task('launch', function()
            local made = world.spawned(world.spawn(ship, {Transform = {position = vec3(1, 2, 3)}, Name = {text = 'Ark'}}))
            assert(world.get(world.children(made)[1], 'Name').text == 'mast' and world.get(made, 'Name').text == 'Ark')
            world.set_resource('Score', {total = world.get(made, 'Transform').position.z})
        end)
        orrery.system('begin', {phase = 'Startup'}, function() world.spawn(buoy) world.start('launch') end)
        orrery.system('more', {reads = {'ModelInstance'}, every = 2}, function()
            world.spawn(crate, {Transform = {position = vec3(math.random(9))}})
            world.spawn(select(2, world.query('ModelInstance')()).model)
        end))";
    const TemporaryFolder folder;
    Shipyard plain(folder, 1);
    ASSERT_TRUE(succeeds(plain.load(harbour)));
    ASSERT_TRUE(succeeds(plain.run(4)));
    ASSERT_TRUE(succeeds(save_simulation(plain.schedule, folder.path() / "harbour.scene.json")));
    ASSERT_TRUE(succeeds(plain.run(4)));
    EXPECT_EQ(plain.total(), 3);
    EXPECT_EQ(plain.world.entity_count(), 1U + 2 * 2 + 4 * 4);
    float points = 0;
    plain.world.query<const Health, const PrefabPart>().each(
        [&](const Health& lid, const PrefabPart&) { points += lid.points; });
    EXPECT_EQ(points, 4 * 3);

    Shipyard rewound(folder, 4);
    ASSERT_TRUE(succeeds(rewound.load(harbour)));
    TickHistory history(rewound.schedule, 3);
    for (int tick = 0; tick < 8; ++tick) {
        ASSERT_TRUE(succeeds(history.tick(*rewound.workers)));
        ASSERT_TRUE(succeeds(history.check(3, *rewound.workers)));
    }
    EXPECT_EQ(state_hash(rewound.world), state_hash(plain.world));

    Shipyard loaded(folder, 2);
    ASSERT_TRUE(succeeds(loaded.load(harbour)));
    ASSERT_TRUE(succeeds(load_simulation(loaded.schedule, folder.path() / "harbour.scene.json")));
    ASSERT_TRUE(succeeds(loaded.run(4)));
    EXPECT_EQ(state_hash(loaded.world), state_hash(plain.world));
}

TEST_F(Script, AnAssetThatIsMissingBrokenOrRemovedNamesTheLine) {
    const TemporaryFolder folder;
    Shipyard yard(folder, 1);
    folder.write("broken.scene.json", "{");
    EXPECT_THAT(yard.load("\npcall(orrery.model, 'no.glb')").error().message,
                AllOf(StartsWith("test.lua:2: "), HasSubstr("no.glb")));
    EXPECT_THAT(yard.load("\norrery.prefab('broken.scene.json')").error().message,
                AllOf(StartsWith("test.lua:2: "), HasSubstr("broken.scene.json:1")));

    ASSERT_TRUE(succeeds(yard.load("local buoy = orrery.model('made/buoy') orrery.system('s', {}, function()\n"
                                   "world.spawn(buoy, {Health = {}}) end)")));
    auto& assets = yard.world.resource<Assets>();
    assets.remove(assets.find<Model>("made/buoy"));
    ASSERT_TRUE(succeeds(yard.run()));
    EXPECT_THAT(yard.schedule.command_report().messages, ElementsAre(StartsWith("test.lua:2: cannot spawn model")));
    EXPECT_EQ(yard.world.entity_count(), 1U);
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
    const TemporaryFolder folder;
    ASSERT_TRUE(succeeds(save_simulation(schedule, folder.path() / "colony.scene.json")));
    ASSERT_TRUE(succeeds(run(10)));
    EXPECT_GT(total(), 50);

    Game rewound(4);
    ASSERT_TRUE(succeeds(rewound.load(colony)));
    TickHistory history(rewound.schedule, 3);
    for (int tick = 0; tick < 30; ++tick) {
        ASSERT_TRUE(succeeds(history.tick(*rewound.workers)));
        ASSERT_TRUE(succeeds(history.check(3, *rewound.workers)));
    }
    EXPECT_EQ(detail::hash_world(rewound.world), detail::hash_world(world));

    Game loaded(2);
    ASSERT_TRUE(succeeds(loaded.load(colony)));
    ASSERT_TRUE(succeeds(load_simulation(loaded.schedule, folder.path() / "colony.scene.json")));
    ASSERT_TRUE(succeeds(loaded.run(10)));
    EXPECT_EQ(detail::hash_world(loaded.world), detail::hash_world(world));

    Game reseeded;
    reseeded.schedule.set_seed(1);
    ASSERT_TRUE(succeeds(reseeded.load(colony)));
    ASSERT_TRUE(succeeds(reseeded.run(30)));
    EXPECT_NE(detail::hash_world(reseeded.world), detail::hash_world(world));
}

TEST_F(Script, AReloadKeepsTheWorldAndUnreadEventsAndAFailedOneKeepsTheScript) {
    const TemporaryFolder folder;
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
    TickHistory history(schedule, 3);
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

TEST_F(Script, ARelativePathStartsFromTheAssetRoot) {
    const TemporaryFolder folder;
    folder.write("rules/score.lua",
                 "orrery.system('score', {writes = {'Score'}}, function() world.resource('Score').total = 5 end)");
    EXPECT_FALSE(scripts.load("rules/score.lua"));
    world.emplace_resource<Assets>(folder.path());
    ASSERT_TRUE(succeeds(scripts.load("rules/score.lua")));
    ASSERT_TRUE(succeeds(run()));
    EXPECT_EQ(total(), 5);
}

TEST_F(Script, AGamesOrAScriptsTypeTakesAShortNameFromTheEngines) {
    struct Label {
        std::int64_t number = 0;
    };
    world.schemas().add<Label>("game.Name").field(1, "number", &Label::number);
    world.add(first, Label{4}, Layers{2});
    ASSERT_TRUE(succeeds(load(R"(
        orrery.component('Layers', {count = 30})
        orrery.system('s', {reads = {'Name', 'orrery.Name', 'Layers', 'orrery.Layers'}, writes = {'Score'}}, function()
            for entity, label, name, layers in world.query('Name', 'orrery.Name', 'orrery.Layers') do
                local own = world.get(entity, 'Layers')
                if not own then world.add(entity, 'Layers') end
                local count = own and own.count or 0
                world.resource('Score').total = label.number * 1000 + #name.text * 100 + count + layers.mask
            end
        end))")));
    ASSERT_TRUE(succeeds(run(2)));
    EXPECT_EQ(total(), 4532);
    EXPECT_THAT(script_stubs(world.schemas()),
                AllOf(HasSubstr("---@class Name: game.Name\n"), Not(HasSubstr("class Name: orrery.Name"))));
    EXPECT_THAT(load("orrery.component('Layers') orrery.component('Layers')").error().message, HasSubstr("already"));

    struct Rival {};
    world.schemas().add<Rival>("mod.Name");
    EXPECT_THAT(load("orrery.system('s', {reads = {'Name'}}, function() end)").error().message,
                HasSubstr("several types end in"));
    EXPECT_THAT(load("orrery.component('Name')").error().message, HasSubstr("already"));
}

TEST_F(Script, TheStubsAreLuaAndDescribeEachSchemaAndFunction) {
    struct Reference {};
    world.schemas().add<Reference>("game.Reference");
    const std::string stubs = script_stubs(world.schemas());
    EXPECT_THAT(stubs,
                HasSubstr("---@class game.Health\n---@field points number At least 0. At most 100.\n"
                          "---@field serial integer Read-only.\n---@field mood game.Mood\n"
                          "---@field attacker Entity\n---@field route Vec3[]\n---@field shield (integer|nil)\n"));
    EXPECT_THAT(stubs, HasSubstr("---@alias game.Mood integer|\"Calm\"|\"Angry\"\n"));
    EXPECT_THAT(stubs, AllOf(HasSubstr("---@class Health: game.Health\n"), HasSubstr("---| \"?Health\"\n")));
    EXPECT_THAT(stubs, AllOf(Not(HasSubstr("ScriptData")), Not(HasSubstr("class Reference:"))));
    EXPECT_TRUE(succeeds(load("local real = {world = world, orrery = orrery}\n" + stubs + R"(
        for library, functions in pairs(real) do
            for name in pairs(functions) do assert(_G[library][name] or name == 'no_entity', name) end
            for name in pairs(_G[library]) do assert(functions[name], name) end
        end)")));
}

} // namespace
} // namespace orrery::testing
