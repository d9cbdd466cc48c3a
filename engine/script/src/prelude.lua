-- The part of the sandbox that is written in Lua, so that its work counts as instructions. It runs first in each new
-- state, with the engine's functions as its argument. Scripts see the globals that it leaves, and none of its locals.
local native = ...
local library, type, rawget, rawequal, select = _G, type, rawget, rawequal, select
local raw_error, raw_next, raw_pcall, raw_tostring = error, next, pcall, tostring
local raw_setmetatable = setmetatable
local pack, unpack, find, gsub, format = table.pack, table.unpack, string.find, string.gsub, string.format
local create, raw_resume, yield, to_integer = coroutine.create, coroutine.resume, coroutine.yield, math.tointeger
local charge, kind_of = native.charge, native.kind_of

local function fail(message) raw_error(message, 0) end

-- What reaches outside, or depends on the collector

local withheld = {
    collectgarbage = true, debug = true, dofile = true, io = true, load = true, loadfile = true, os = true,
    package = true, require = true, warn = true,
}
collectgarbage, dofile, load, loadfile, warn, string.dump, coroutine.close = nil
math.random = native.random
function math.randomseed() fail("math.random follows the run's seed, which --seed sets") end

-- Any __gc, even false, marks the object for a finalizer, and Lua runs those uncounted.
function setmetatable(object, meta)
    if type(meta) == "table" and (rawget(meta, "__gc") ~= nil or rawget(meta, "__mode") ~= nil) then
        fail("__gc and __mode depend on the garbage collector, so scripts cannot use them")
    end
    return raw_setmetatable(object, meta)
end

-- Nothing catches the error of a limit: charge raises it again.

local function checked(...)
    charge(0)
    return ...
end

local function pcall(...) return checked(raw_pcall(...)) end
local function resume(...) return checked(raw_resume(...)) end
library.pcall, coroutine.resume = pcall, resume

-- Lua's own would run the handler inside the counting hook, where nothing is counted.
function xpcall(body, handler, ...)
    local results = pack(pcall(body, ...))
    if results[1] then return unpack(results, 1, results.n) end
    return false, (select(2, pcall(handler, results[2])))
end

local function passed_on(ok, ...)
    if not ok then raw_error((...), 0) end
    return ...
end

function coroutine.wrap(body)
    local thread = create(body)
    return function(...) return passed_on(resume(thread, ...)) end
end

-- No address is ever shown.

local by_address = { table = true, ["function"] = true, thread = true }

local function tostring(value)
    local kind = type(value)
    if by_address[kind] and not native.metafield(value, "__tostring") then return kind end
    return raw_tostring(value)
end
library.tostring = tostring

function string.format(text, ...)
    if type(text) == "string" then
        charge(#text)
        if find(gsub(text, "%%%%", ""), "%%[-%d]*p") then fail("%p shows an address, which does not repeat") end
    end
    local values = pack(...)
    for index = 1, values.n do
        if by_address[type(values[index])] then values[index] = tostring(values[index]) end
    end
    return format(text, unpack(values, 1, values.n))
end

function print(...)
    local values = pack(...)
    for index = 1, values.n do values[index] = tostring(values[index]) end
    native.print(table.concat(values, "\t", 1, values.n))
end

-- Order

-- A merge sort: stable, and without the random pivots of Lua's.
local function sort(list, less)
    less = less or function(first, second) return first < second end
    local count, from, to, width = #list, list, {}, 1
    while width < count do
        for low = 1, count, 2 * width do
            local middle, high = low + width, low + 2 * width
            if middle > count then middle = count + 1 end
            if high > count then high = count + 1 end
            local left, right = low, middle
            for index = low, high - 1 do
                if left < middle and (right == high or not less(from[right], from[left])) then
                    to[index], left = from[left], left + 1
                else
                    to[index], right = from[right], right + 1
                end
            end
        end
        from, to, width = to, from, 2 * width
    end
    if not rawequal(from, list) then
        for index = 1, count do list[index] = from[index] end
    end
end
table.sort = sort

local key_less = native.key_less

function pairs(object)
    local custom = native.metafield(object, "__pairs")
    if custom then return custom(object) end
    if type(object) ~= "table" then fail("pairs takes a table, not " .. kind_of(object)) end
    local keys, count, ordered = {}, 0, true
    for key in raw_next, object do
        ordered = key_less(keys[count], key) and ordered
        count = count + 1
        keys[count] = key
    end
    if not ordered then sort(keys, key_less) end
    local index = 0
    return function()
        while index < count do
            index = index + 1
            local value = rawget(object, keys[index])
            if value ~= nil then return keys[index], value end
        end
    end, object, nil
end

function next(object, last)
    local least
    for key in raw_next, object do
        if key_less(last, key) and (least == nil or key_less(key, least)) then least = key end
    end
    if least == nil then return nil end
    return least, rawget(object, least)
end

-- Functions in C that could work for long without allocating pay beforehand.

local function meter(owner, name, cost)
    local raw = owner[name]
    owner[name] = function(...)
        charge(cost(...))
        return raw(...)
    end
end

local function length(text) return type(text) == "string" and #text or 32 end
local function number(value, default) return (to_integer(value) or default) + 0.0 end
local function size(list) return type(list) == "table" and number(#list, 0) or 0 end
local function scan(text) return length(text) / 16 end
local function range(list, first, last) return number(last, size(list)) - number(first, 1) end

-- The most ways in which a pattern's repetitions can divide the text, times the steps of trying one.
local function worst_match(text, pattern, anchors_nothing)
    if type(pattern) ~= "string" then return length(text) end
    charge(#pattern * (1 + #pattern / 256))
    local bare = gsub(pattern, "%%(.)", function(class) return find(class, "[b1-9]") and "*" or "x" end)
    if not find(pattern, "%b", 1, true) then bare = gsub(bare, "%[[^%]]*%]", "x") end
    local _, choices = gsub(bare, "[*+-]", "")
    local _, options = gsub(bare, "%?", "")
    if anchors_nothing or not find(pattern, "^^") then choices = choices + 1 end
    local ways, count = 2.0 ^ options, length(text)
    for choice = 1, choices do ways = ways * (count + choice) / choice end
    return ways * #pattern / 64
end

meter(string, "find", function(text, pattern, _, plain)
    return plain and length(text) * length(pattern) / 64 or worst_match(text, pattern)
end)
meter(string, "match", function(text, pattern) return worst_match(text, pattern) end)
meter(string, "gmatch", function(text, pattern) return worst_match(text, pattern, true) end)
meter(string, "gsub", function(text, pattern, with) return worst_match(text, pattern) + scan(text) * length(with) end)
meter(string, "rep", function(_, count) return number(count, 0) / 4 end)
meter(string, "byte", function(_, first, last) return last and math.abs(number(last, 0) - number(first, 1)) or 0 end)
meter(string, "pack", scan)
meter(string, "packsize", scan)
meter(string, "unpack", function(layout, text) return scan(layout) + scan(text) end)
meter(table, "concat", function(list, _, first, last) return range(list, first, last) end)
meter(table, "insert", function(list, ...) return select("#", ...) > 1 and range(list, (...)) or 0 end)
meter(table, "move", range)
meter(table, "remove", function(list, place) return place and range(list, place) or 0 end)
meter(table, "unpack", range)
meter(utf8, "codepoint", scan)
meter(utf8, "len", scan)
meter(utf8, "offset", scan)
meter(library, "tonumber", scan)

-- Vectors. The operators serve views of vector fields too.

local Vector, View, sqrt = native.Vector, native.View, math.sqrt

local function vec3(x, y, z) return raw_setmetatable({ x = x or 0, y = y or 0, z = z or 0 }, Vector) end
local function dot(a, b) return a.x * b.x + a.y * b.y + a.z * b.z end
local function cross(a, b) return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x) end

function Vector.__add(a, b) return vec3(a.x + b.x, a.y + b.y, a.z + b.z) end
function Vector.__sub(a, b) return vec3(a.x - b.x, a.y - b.y, a.z - b.z) end
function Vector.__unm(a) return vec3(-a.x, -a.y, -a.z) end
function Vector.__div(a, b) return vec3(a.x / b, a.y / b, a.z / b) end
function Vector.__mul(a, b)
    if type(a) == "number" then a, b = b, a end
    return vec3(a.x * b, a.y * b, a.z * b)
end
function Vector.__eq(a, b) return a.x ~= nil and a.x == b.x and a.y == b.y and a.z == b.z end
for name, operator in raw_next, Vector do
    if name ~= "__eq" then View[name] = operator end
end
function Vector.__tostring(a) return format("(%s, %s, %s)", a.x, a.y, a.z) end
function View.__pairs(view) return pairs(native.copy(view)) end

library.vec3 = vec3
vector = { dot = dot, cross = cross }
function vector.length(a) return sqrt(dot(a, a)) end

function vector.normalize(a)
    local extent = sqrt(dot(a, a))
    return extent > 0 and Vector.__div(a, extent) or vec3()
end

function vector.rotate(turn, a)
    local twice = cross(turn, a) * 2
    return twice * turn.w + cross(turn, twice) + a
end

function vector.turn(axis, angle)
    local part = vector.normalize(axis) * math.sin(angle / 2)
    return { x = part.x, y = part.y, z = part.z, w = math.cos(angle / 2) }
end

-- The engine

local bodies, running = {}, false

local function declare(kind, name, options, body)
    if running then fail("orrery." .. kind .. " is for the top level of a script") end
    native.declare(kind, name, options)
    if kind ~= "system" and kind ~= "task" then return end
    if type(body) ~= "function" then fail("the last argument of orrery." .. kind .. " is its function") end
    bodies[#bodies + 1] = body
end

orrery = { copy = native.copy, no_entity = native.no_entity() }
function orrery.component(name, fields) declare("component", name, fields) end
function orrery.event(name, fields) declare("event", name, fields) end
function orrery.system(name, options, body) declare("system", name, options, body) end
function orrery.task(name, body) declare("task", name, nil, body) end

world = native.world
local get, received = world.get, native.events

function world.query(...)
    local matches, names, values, index = native.matches(...), {}, {}, 0
    for _, term in ipairs({ ... }) do
        local mark = term:sub(1, 1)
        if mark ~= "!" then names[#names + 1] = mark == "?" and term:sub(2) or term end
    end
    return function()
        index = index + 1
        local entity = matches[index]
        if not entity then return nil end
        for place = 1, #names do values[place] = get(entity, names[place]) end
        return entity, unpack(values, 1, #names)
    end
end

function world.events(name)
    local events, index = received(name), 0
    return function()
        index = index + 1
        return events[index]
    end
end

local expect_unchanged

local function waiting(order)
    return function(...)
        if expect_unchanged then expect_unchanged() end
        order(...)
        yield()
        return (native.outcome())
    end
end
world.wait, world.wait_for, world.spawned = waiting(native.wait), waiting(native.wait_for), waiting(native.spawned)

-- State outside components. Each run has a new Lua state, so none could last; this makes the attempt an error.

local advice = "; a script keeps its state in components"
local globals = {}
globals._G = globals
raw_setmetatable(globals, {
    __metatable = false,
    __index = function(_, name)
        if withheld[name] then fail("scripts have no " .. name .. ": they reach no files, clocks or other code") end
        return library[name]
    end,
    __newindex = function(_, name, value)
        if running then fail("cannot set the global " .. tostring(name) .. " while the game runs" .. advice) end
        rawset(globals, name, value)
    end,
})

local function same(first, second) return rawequal(first, second) or (first ~= first and second ~= second) end

-- Copies all that a function can reach, and returns a function that fails if any of it has changed.
local function survey(body)
    local objects, names, copies = { globals, body }, { [globals] = "_G", [body] = "?" }, {}
    local function reach(value, name)
        if not by_address[type(value)] or names[value] then return end
        if type(value) == "thread" then fail("the coroutine in " .. name .. " would outlast a run; use a task") end
        objects[#objects + 1], names[value] = value, name
    end
    for index, object in ipairs(objects) do
        local copy = {}
        copies[index] = copy
        if type(object) == "table" then
            for key, value in raw_next, object do
                copy[key] = value
                reach(value, rawequal(object, globals) and tostring(key) or names[object])
            end
        else
            for place, name, value in native.next_upvalue, object, 0 do
                copy[place] = value
                reach(value, name)
            end
        end
    end

    local function compare(from, to, object)
        for key, value in raw_next, from do
            if not same(value, rawget(to, key)) then
                local name = rawequal(object, globals) and "the global " .. tostring(key) or "the table " .. names[object]
                fail("it changed " .. name .. ", which is outside its function" .. advice)
            end
        end
    end
    return function()
        for index, object in ipairs(objects) do
            if type(object) == "table" then
                compare(object, copies[index], object)
                compare(copies[index], object, object)
            else
                for place, name, value in native.next_upvalue, object, 0 do
                    if not same(value, copies[index][place]) then
                        fail("it changed the variable " .. name .. ", which is outside its function" .. advice)
                    end
                end
            end
        end
    end
end

-- The script's globals, and what the engine resumes: the script's top level, and then one of its functions, if any.
return globals, function(script, number)
    script()
    running = true
    if number == 0 then return end
    expect_unchanged = survey(bodies[number])
    bodies[number](native.begin())
    expect_unchanged()
end
