-- Vectors, and the operators that views share with them.
local native, shared = ...
local type, raw_next, raw_setmetatable, is_view = type, shared.raw.next, shared.raw.setmetatable, shared.is_view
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
    if type(b) ~= "number" then
        shared.fail("* takes a vector and a number, not " .. native.kind_of(b) .. "; see the table vector")
    end
    return vec3(a.x * b, a.y * b, a.z * b)
end

local function equal(a, b)
    if is_view(a) then a = native.copy(a) end
    if is_view(b) then b = native.copy(b) end
    if type(a) ~= "table" or type(b) ~= "table" then return a == b end
    for key, value in raw_next, a do
        if not equal(value, rawget(b, key)) then return false end
    end
    for key in raw_next, b do
        if rawget(a, key) == nil then return false end
    end
    return true
end
Vector.__eq = equal
for name, operator in raw_next, Vector do View[name] = operator end

local function describe(value)
    if type(value) == "string" then return ("%q"):format(value) end
    if type(value) ~= "table" or native.metafield(value, "__tostring") then return tostring(value) end
    local parts = {}
    for key, part in pairs(value) do
        parts[#parts + 1] = (type(key) == "string" and key .. " = " or "") .. describe(part)
    end
    return "{" .. table.concat(parts, ", ") .. "}"
end

function Vector.__tostring(a) return ("(%s, %s, %s)"):format(a.x, a.y, a.z) end
function View.__tostring(view) return describe(native.copy(view)) end
function View.__pairs(view) return pairs(native.copy(view)) end
Vector.__metatable = false -- Or a script could give it __gc.

_ENV.vec3 = vec3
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

function vector.compose(outer, inner)
    local part = cross(outer, inner) + Vector.__mul(inner, outer.w) + Vector.__mul(outer, inner.w)
    local w = outer.w * inner.w - dot(outer, inner)
    local extent = sqrt(dot(part, part) + w * w) -- Rounding would add up in a rotation that is turned on every tick.
    return { x = part.x / extent, y = part.y / extent, z = part.z / extent, w = w / extent }
end
