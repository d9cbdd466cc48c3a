-- The stalker circles the hero out of reach, darts in when the hero looks away, strikes, and backs off.
-- The program has this file built in. To change it while you play: arena --script samples/arena/stalker.lua --watch

---@class Stalking
local stalking = { move = "circle", seconds = 0.0, side = 1 }
orrery.component("Stalking", stalking)

local up <const> = vec3(0, 1, 0)
local ring <const> = 4.5 -- Metres from the hero.
local patience <const> = 2.5 -- Seconds of circling, after which it attacks anyway.

---@param transform Transform
local function forward(transform)
    return vector.rotate(transform.rotation, vec3(0, 0, 1))
end

---@param mind Stalking
---@param move string
local function begin(mind, move)
    mind.move, mind.seconds = move, 0
end

orrery.system("wake_stalkers", {
    phase = "Input",
    after = { "restart" },
    reads = { "Stalker" },
    writes = { "Fighter", "Stalking" },
}, function()
    for stalker, _, fighter in world.query("Stalker", "Fighter", "!Stalking") do
        fighter.speed, fighter.damage, fighter.reach, fighter.poise = 6.5, 9, 2, 20
        world.add(stalker, "Stalking", { side = math.random(2) == 1 and 1 or -1 })
    end
end)

orrery.system("stalk", {
    after = { "circle" },
    before = { "strike" },
    reads = { "Match", "Transform", "Health", "Fighter" },
    writes = { "Stalking", "Steering" },
    sends = { "AttackWanted" },
}, function(time)
    local hero = world.resource("Match").hero
    local hunted = world.alive(hero) and world.get(hero, "Health").points > 0
    for stalker, mind, steering, transform, fighter in world.query("Stalking", "Steering", "Transform", "Fighter") do
        if hunted then
            local prey = world.get(hero, "Transform")
            local gap = prey.position - transform.position
            local distance = vector.length(gap)
            local way = vector.normalize(vec3(gap.x, 0, gap.z))
            local move = way
            mind.seconds = mind.seconds + time.step

            if mind.move == "circle" then
                local closer = math.max(-1, math.min(distance - ring, 1))
                move = vector.normalize(vector.cross(up, way) * mind.side + way * closer * 2) * 0.7
                local unseen = vector.dot(forward(prey), way) > 0.3
                if distance < ring + 1 and (unseen or mind.seconds > patience) then begin(mind, "dart") end
            elseif mind.move == "dart" then
                if distance < 0.8 * fighter.reach and vector.dot(forward(transform), way) > 0.8 then
                    world.send("AttackWanted", { target = stalker })
                    begin(mind, "strike")
                end
            elseif mind.move == "strike" then
                if mind.seconds > 0.6 then begin(mind, "retreat") end
            else
                move = -way
                if mind.seconds > 0.5 then
                    mind.side = -mind.side
                    begin(mind, "circle")
                end
            end
            steering.move, steering.face = move, way
        else
            steering.move = vec3(0, 0, 0)
        end
    end
end)
