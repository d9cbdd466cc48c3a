-- State outside components. Each run has a new Lua state, so none could last; this part makes the attempt an error.
local native, shared = ...
local library, type, rawget, rawequal, getmetatable = _ENV, type, rawget, rawequal, getmetatable
local raw, raw_next, fail, by_address = shared.raw, shared.raw.next, shared.fail, shared.by_address
local advice = "; a script keeps its state in components"

-- Metatables. Lua looks for __mode whenever it collects, so each is checked again when the function returns or waits.

local refusal = "__gc and __mode depend on the garbage collector, so scripts cannot use them"
local recent = {} -- Those that have been set since the last check, which they must live to see.
local watched, lines = raw.setmetatable({}, { __mode = "v" }), {} -- A task may go through any number of them.

-- Any __gc, even false, marks the object for a finalizer, and Lua runs those uncounted.
local function uses_collector(meta) return rawget(meta, "__gc") ~= nil or rawget(meta, "__mode") ~= nil end

function setmetatable(object, meta)
    if type(meta) == "table" then
        if uses_collector(meta) then fail(refusal) end
        if not recent[meta] then
            local place = #lines + 1
            recent[meta], watched[place], lines[place] = true, meta, native.line()
        end
    end
    return (raw.setmetatable(object, meta))
end

local function check_metatables()
    if #lines == 0 then return end
    local seen, count = {}, 0
    for place = 1, #lines do
        local meta = watched[place]
        if meta and uses_collector(meta) then
            fail("script:" .. lines[place] .. ": the metatable that is set here was changed later: " .. refusal)
        end
    end
    for place = 1, #lines do
        local meta, line = watched[place], lines[place]
        watched[place], lines[place] = nil, nil
        if meta and not seen[meta] then
            count = count + 1
            seen[meta], watched[count], lines[count] = true, meta, line
        end
    end
    recent = {}
end

-- Globals and libraries. The top level may add to both.

local additions = {} -- To the libraries, by their whole names.

local function guard(name, contents)
    return raw.setmetatable({}, {
        __metatable = false,
        __name = "library",
        __index = contents,
        __pairs = function() return (pairs(contents)) end,
        __newindex = function(_, key, value)
            local place = name .. "." .. tostring(key)
            if shared.running then fail("cannot set " .. place .. " while the game runs" .. advice) end
            contents[key], additions[place] = value, value
        end,
    })
end

function rawset(object, key, value)
    if native.metafield(object, "__name") ~= "library" then return (raw.rawset(object, key, value)) end
    object[key] = value
    return object
end

getmetatable("").__metatable = false -- It leads to the table string.

local withheld = {
    collectgarbage = true, debug = true, dofile = true, io = true, load = true, loadfile = true, os = true,
    package = true, require = true, warn = true,
}

-- It fills as names are used, so that a run pays only for the guards that it needs.
local globals = {}
local provided = raw.setmetatable({ _G = globals }, {
    __index = function(self, name)
        if withheld[name] then fail("scripts have no " .. name .. ": they reach no files, clocks or other code") end
        local value = library[name]
        if type(value) == "table" then value = guard(name, value) end
        if value ~= nil then self[name] = value end
        return value
    end,
})

raw.setmetatable(globals, {
    __metatable = false,
    __index = provided,
    __newindex = function(_, name, value)
        if shared.running then fail("cannot set the global " .. tostring(name) .. " while the game runs" .. advice) end
        raw.rawset(globals, name, value)
    end,
})

-- What the top level has made

local function same(first, second) return rawequal(first, second) or (first ~= first and second ~= second) end

-- Copies all that a function can reach, and returns a function that fails if any of it has changed.
local function survey(body)
    local objects, names, copies = { globals, body }, { [globals] = "_G", [body] = "?" }, {}
    local function reach(value, name)
        if not by_address[type(value)] or names[value] then return end
        if type(value) == "thread" then fail("the coroutine in " .. name .. " would outlast a run; use a task") end
        objects[#objects + 1], names[value] = value, name
    end
    for name, value in raw_next, additions do reach(value, name) end
    for index, object in ipairs(objects) do
        local copy = {}
        copies[index] = copy
        if type(object) == "table" then
            reach(getmetatable(object), names[object])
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
        check_metatables()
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
    check_metatables()
    shared.running = true
    if number == 0 then return end
    local body = shared.bodies[number]
    shared.check_state = survey(body)
    body(native.begin())
    shared.check_state()
end
