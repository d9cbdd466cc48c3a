#include "game.h"

namespace orrery::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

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
}

TEST_F(Script, OnlyTheTopLevelChangesALibrary) {
    const auto outcome = [&](const std::string& body) {
        EXPECT_TRUE(succeeds(load("local m, n = math, 0 math.cache = {} function string.twice(s) return s .. s end "
                                  "function table.bump() n = n + 1 end "
                                  "local counted = setmetatable({}, {calls = 0})"
                                  "orrery.system('s', {}, function()\n" +
                                  body + " end)")));
        return run().error().message;
    };
    for (const std::string place :
         {"math.x", "math.pi", "string.format", "world.get", "orrery.x", "vector.x", "utf8.x"})
        EXPECT_THAT(outcome(place + " = 1"), HasSubstr("test.lua:2: cannot set " + place + " while the game runs"));
    for (const char* body : {"m.x = 1", "rawset(math, 'x', 1)", "_G.math.x = 1", "(select(2, pairs(math)) or m).x = 1"})
        EXPECT_THAT(outcome(body), HasSubstr("test.lua:2: cannot set math.x")) << body;
    EXPECT_THAT(outcome("math.cache[1] = 1"), HasSubstr("it changed the table math.cache"));
    EXPECT_THAT(outcome("table.bump()"), HasSubstr("it changed the variable n"));
    EXPECT_THAT(outcome("getmetatable(counted).calls = 1"), HasSubstr("it changed the table counted"));
    EXPECT_EQ(outcome("assert(('a'):twice() == 'aa' and not getmetatable('') and not getmetatable(vec3()))"
                      "local found = {} for name in pairs(math) do found[name] = true end assert(found.pi)"),
              "");
}

TEST_F(Script, AMetatableCannotBecomeWeakLater) {
    const auto refused_at = [](int line) {
        return AllOf(HasSubstr("test.lua:" + std::to_string(line) + ": the metatable that is set here"),
                     HasSubstr("garbage collector"));
    };
    EXPECT_THAT(load("local meta = {}\ncache = setmetatable({}, meta)\nmeta.__mode = 'k'").error().message,
                refused_at(2));
    EXPECT_THAT(run_system("local meta = {} setmetatable({}, meta)\nmeta.__gc = print"), refused_at(2));
    scripts.set_limits({.memory = 1 << 20});
    EXPECT_THAT(run_system("do local meta = {} setmetatable({}, meta) rawset(meta, '__mode', 'v') end\n"
                           "for i = 1, 40 do local garbage = string.rep('xxxxxxxxxx', 25000) end"),
                refused_at(2));

    // The task's other metatables would not fit into its memory all at once.
    ASSERT_TRUE(succeeds(load(R"(orrery.task('t', function()
            local cache = setmetatable({}, {})
            for i = 1, 100 do setmetatable({}, {string.rep('xxxxxxxxxx', 2000)}) world.wait(1) end
            getmetatable(cache).__mode = 'v'
            world.wait(1000)
        end)
        orrery.system('s', {}, function(time) if time.tick == 1 then world.start('t') end end))")));
    EXPECT_THAT(run(110).error().message, refused_at(2));
}

TEST_F(Script, TextInAnotherEncodingIsRefusedWithItsLine) {
    using namespace std::string_literals;
    for (const std::string& wide : {"\xFF\xFE-\0-\0"s, "\xFE\xFF\0-\0-"s, "-\0-\0"s, "\0\0\0-"s})
        EXPECT_EQ(load(wide).error().message, "test.lua:1: it is UTF-16 or UTF-32; save it as UTF-8");
    for (const std::string end : {"\n", "\r\n", "\r"}) {
        EXPECT_EQ(load("a = 'caf\xC3\xA9'" + end + "b = 'caf\xE9'").error().message,
                  "test.lua:2: it has another encoding; save it as UTF-8");
        EXPECT_EQ(load("\xEF\xBB\xBF#!lua" + end + "error('\xF0\x9F\x8C\x8D')").error().message,
                  "test.lua:2: \xF0\x9F\x8C\x8D");
    }
    EXPECT_THAT(load("a = \xE2\x80\x9Cx\xE2\x80\x9D").error().message, HasSubstr("straight quotes"));
    EXPECT_THAT(load("\x1BLua").error().message, HasSubstr("binary chunk"));
    EXPECT_TRUE(succeeds(load("")));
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

} // namespace
} // namespace orrery::testing
