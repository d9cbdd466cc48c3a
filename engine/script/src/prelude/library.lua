-- The prelude is the part of the sandbox that is written in Lua, so that its work counts as instructions. Its parts run
-- first in each new state, with the engine's functions and a table that they share. Scripts see the globals that they
-- leave, and none of their locals. This part makes Lua's library repeatable and bounded.
local native, shared = ...
local library, type, rawget, rawequal, select = _ENV, type, rawget, rawequal, select
local raw_error, raw_next, raw_pcall, raw_tostring = error, next, pcall, tostring
local pack, unpack, find, gsub = table.pack, table.unpack, string.find, string.gsub
local create, raw_resume, to_integer = coroutine.create, coroutine.resume, math.tointeger
local charge, kind_of = native.charge, native.kind_of

-- Without debug information, a function has a name in its errors only if it is called as a field.
local raw = { format = string.format, next = next, rawset = rawset, setmetatable = setmetatable }

local function fail(message) raw_error(message, 0) end
local function is_view(value) return native.metafield(value, "__name") == "view" end
local by_address = { table = true, ["function"] = true, thread = true }
shared.raw, shared.fail, shared.is_view, shared.by_address = raw, fail, is_view, by_address

-- What reaches outside, or depends on the collector

collectgarbage, dofile, load, loadfile, warn, string.dump, coroutine.close = nil
math.random = native.random
function math.randomseed() fail("math.random follows the run's seed, which --seed sets") end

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
    return (raw.format(text, unpack(values, 1, values.n)))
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

function table.sort(list, less)
    if not is_view(list) then
        if type(list) ~= "table" then fail("table.sort takes a list, not " .. kind_of(list)) end
        return sort(list, less)
    end
    -- The elements of a view stand for places, which would be overwritten before they were read.
    local copy = native.copy(list)
    sort(copy, less)
    for index = 1, #copy do list[index] = copy[index] end
end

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

local function meter(owner, name, cost) owner[name] = native.metered(owner[name], cost) end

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
