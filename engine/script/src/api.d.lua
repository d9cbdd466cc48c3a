---@meta Orrery
-- Written by --script-stubs: the script API, and then the game's types.

---@class Entity

--- What world.spawn returns. It has no id before the barrier, so it serves only in commands.
---@class NewEntity

--- A scene, an asset or a soft reference.
---@class Reference

---@class Vec2
---@field x number
---@field y number

---@class Vec3: Vec2
---@field z number
---@operator add(Vec3): Vec3
---@operator sub(Vec3): Vec3
---@operator mul(number): Vec3
---@operator div(number): Vec3
---@operator unm: Vec3

--- Also a quaternion.
---@class Vec4: Vec3
---@field w number

---@class SystemTime
---@field tick integer
---@field step number Seconds from one run of the system to the next.
---@field seconds number

---@class SystemOptions
---@field phase? "Startup"|"Input"|"Gameplay"|"Physics"|"Animation"|"Cleanup"|"Transform"
---@field after? string[]
---@field before? string[]
---@field every? integer
---@field offset? integer
---@field reads? string[]
---@field writes? string[]
---@field receives? string[]
---@field sends? string[]

---@class OrreryLibrary
orrery = {}

--- The default of a field that holds an entity.
---@type Entity
orrery.no_entity = nil

---@param name string
---@param defaults? table<string, boolean|number|string|Vec3|Entity>
function orrery.component(name, defaults) end

---@param name string
---@param defaults? table<string, boolean|number|Vec3|Entity>
function orrery.event(name, defaults) end

---@param name string
---@param options SystemOptions
---@param run fun(time: SystemTime)
function orrery.system(name, options, run) end

---@param name string
---@param run fun(owner: Entity?)
function orrery.task(name, run) end

--- Loads it with the script, unless the asset store has one of that name. For the top level.
---@param path string
---@return Reference
function orrery.model(path) end

--- Loads it with the script. For the top level.
---@param path string
---@return Reference
function orrery.prefab(path) end

--- Plain tables that hold what a view shows now.
---@generic T
---@param view T
---@return T
function orrery.copy(view) end

---@class WorldLibrary
world = {}

--- "?Name" is optional, and "!Name" excludes. Put those with ! last, or the types of the values after them are wrong.
---@generic A, B, C, D, E
---@param first `A`
---@param second? `B`
---@param third? `C`
---@param fourth? `D`
---@param fifth? `E`
---@param ... string
---@return fun(): Entity, A, B, C, D, E, ...
---@overload fun(first: OptionalTerm, second?: `B`, third?: `C`, fourth?: `D`, fifth?: `E`, ...: string): fun(): Entity, any, B, C, D, E, ...
---@overload fun(first: `A`, second: OptionalTerm, third?: `C`, fourth?: `D`, fifth?: `E`, ...: string): fun(): Entity, A, any, C, D, E, ...
---@overload fun(first: `A`, second: `B`, third: OptionalTerm, fourth?: `D`, fifth?: `E`, ...: string): fun(): Entity, A, B, any, D, E, ...
---@overload fun(first: `A`, second: `B`, third: `C`, fourth: OptionalTerm, fifth?: `E`, ...: string): fun(): Entity, A, B, C, any, E, ...
---@overload fun(first: `A`, second: `B`, third: `C`, fourth: `D`, fifth: OptionalTerm, ...: string): fun(): Entity, A, B, C, D, any, ...
function world.query(first, second, third, fourth, fifth, ...) end

---@param entity Entity?
---@return boolean
function world.alive(entity) end

---@param entity Entity
---@param name string
---@return boolean
function world.has(entity, name) end

--- Nil if the entity lacks it.
---@generic T
---@param entity Entity
---@param name `T`
---@return T
function world.get(entity, name) end

---@param entity Entity
---@param name string
---@param fields any
function world.set(entity, name, fields) end

---@generic T
---@param name `T`
---@return T
function world.resource(name) end

---@param name string
---@param fields any
function world.set_resource(name, fields) end

---@param entity Entity
---@return Entity?
function world.parent(entity) end

---@param entity Entity
---@return Entity[]
function world.children(entity) end

---@param reference Reference?
---@return Entity?
function world.resolve(reference) end

---@param components? table<string, any>
---@return NewEntity
function world.spawn(components) end

--- Spawns a model or a prefab, and gives its root the components.
---@param asset Reference
---@param components? table<string, any>
---@return NewEntity
function world.spawn(asset, components) end

---@param entity Entity|NewEntity
function world.destroy(entity) end

---@param entity Entity|NewEntity
---@param name string
---@param fields? any
function world.add(entity, name, fields) end

---@param entity Entity|NewEntity
---@param name string
function world.remove(entity, name) end

---@param child Entity|NewEntity
---@param parent? Entity|NewEntity
function world.set_parent(child, parent) end

---@param entity Entity|NewEntity
---@param active boolean
function world.set_active(entity, active) end

---@param name string
---@param fields? any
function world.send(name, fields) end

---@generic T
---@param name `T`
---@return fun(): T
function world.events(name) end

---@param task string
---@param owner? Entity|NewEntity
function world.start(task, owner) end

---@param ticks integer
function world.wait(ticks) end

--- Nil if the ticks pass first.
---@generic T
---@param name `T`
---@param target? Entity
---@param ticks? integer
---@return T?
function world.wait_for(name, target, ticks) end

---@param entity NewEntity
---@return Entity?
function world.spawned(entity) end

---@param x? number
---@param y? number
---@param z? number
---@return Vec3
function vec3(x, y, z) end

---@class VectorLibrary
---@field dot fun(a: Vec3, b: Vec3): number
---@field cross fun(a: Vec3, b: Vec3): Vec3
---@field length fun(a: Vec3): number
---@field normalize fun(a: Vec3): Vec3
---@field rotate fun(rotation: Vec4, a: Vec3): Vec3
---@field compose fun(outer: Vec4, inner: Vec4): Vec4 The rotation that is inner and then outer.
---@field turn fun(axis: Vec3, radians: number): Vec4
vector = {}
