-- The tables `orrery` and `world`, as far as they are more than the engine's functions.
local native, shared = ...
local fail, unpack, yield = shared.fail, table.unpack, coroutine.yield

local bodies = {}
shared.bodies = bodies

local function expect_top_level(kind)
    if shared.running then fail("orrery." .. kind .. " is for the top level of a script") end
end

local function declare(kind, name, options, body)
    expect_top_level(kind)
    if kind == "system" or kind == "task" then
        if type(body) ~= "function" then
            fail("orrery." .. kind .. " takes a name" .. (kind == "task" and "" or ", options") .. " and its function")
        end
        bodies[#bodies + 1] = body
    end
    native.declare(kind, name, options)
end

orrery = { copy = native.copy, no_entity = native.no_entity() }
function orrery.component(name, fields) declare("component", name, fields) end
function orrery.event(name, fields) declare("event", name, fields) end
function orrery.system(name, options, body) declare("system", name, options, body) end
function orrery.task(name, body) declare("task", name, nil, body) end

function orrery.model(path)
    expect_top_level("model")
    return native.model(path)
end

function orrery.prefab(path)
    expect_top_level("prefab")
    return native.prefab(path)
end

world = native.world
local get, received, waits = world.get, native.events, 0

function world.query(...)
    local matches, terms, names, values, index, waits_before = native.matches(...), { ... }, {}, {}, 0, waits
    for _, term in ipairs(terms) do
        local mark = term:sub(1, 1)
        if mark ~= "!" then names[#names + 1] = mark == "?" and term:sub(2) or term end
    end
    return function()
        local entity
        repeat -- A task may wait within its loop, while the world goes on.
            index = index + 1
            entity = matches[index]
            if not entity then return nil end
        until waits == waits_before or native.still_matches(entity, unpack(terms))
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

local function waiting(order)
    return function(...)
        if shared.check_state then shared.check_state() end
        order(...)
        yield()
        waits = waits + 1
        return (native.outcome())
    end
end
world.wait, world.wait_for, world.spawned = waiting(native.wait), waiting(native.wait_for), waiting(native.spawned)
