// The table `world`, and the views that it hands out. All of these are natives.

#include "sandbox.h"

#include <orrery/core/nearest_name.h>
#include <orrery/reflect/detail/objects.h>
#include <orrery/reflect/detail/validate.h>
#include <orrery/world/detail/declared_resource.h>
#include <orrery/world/detail/world_access.h>

#include <cmath>

namespace orrery::script {
namespace {

using detail::WorldAccess;

// In instructions. They also bound what a run can make the engine allocate.
constexpr double command_cost = 200;
constexpr double accessor_cost = 200;

template <class T>
T take(Result<T> result, const std::string& place = {}) {
    if (!result) throw Mistake(place + result.error().message);
    return *std::move(result);
}

void take(const Result<>& result) {
    if (!result) throw Mistake(result.error().message);
}

// Access

bool lists(const std::vector<std::string>& names, const Type& type) {
    return std::ranges::find(names, type.name) != names.end();
}

[[noreturn]] void throw_undeclared(const Sandbox& sandbox, const Type& type, const std::string& list) {
    throw Mistake("system \"" + sandbox.body->name + "\" lacks this access; add \"" + type.name + "\" to its " + list);
}

void need_read(const Sandbox& sandbox, const Type& type) {
    if (!sandbox.body->task && !lists(sandbox.body->reads, type) && !lists(sandbox.body->writes, type))
        throw_undeclared(sandbox, type, "reads");
}

void need_write(const Sandbox& sandbox, const Type& type) {
    if (!sandbox.body->task && !lists(sandbox.body->writes, type)) throw_undeclared(sandbox, type, "writes");
}

// Arguments

Entity living(const Sandbox& sandbox, lua_State* lua, int index) {
    const std::optional<Entity> entity = to_entity(lua, index);
    if (!entity) throw_expected(lua, index, "an entity");
    if (!sandbox.world().alive(*entity))
        throw Mistake("entity " + to_string(*entity) + " has ended; ask world.alive first");
    return *entity;
}

NewEntity new_entity(const Sandbox& sandbox, const Pending& pending) {
    if (pending.resumption != sandbox.resumption)
        throw Mistake("a new entity lasts until the next wait; get its handle from world.spawned");
    return sandbox.spawned[pending.index];
}

CommandTarget command_target(Sandbox& sandbox, lua_State* lua, int index) {
    sandbox.charge(command_cost);
    const Pending* const pending = to_pending(lua, index);
    return pending ? CommandTarget(new_entity(sandbox, *pending)) : CommandTarget(living(sandbox, lua, index));
}

const Type& structural(const Sandbox& sandbox, std::string_view name) {
    const Type& type = sandbox.program->component(name);
    if (detail::is_derived(type.key())) throw Mistake(type.name + " follows from other components, and is read-only");
    return type;
}

// Components

void* find_object(const World& world, Entity entity, TypeKey key) {
    const detail::Pool* const pool = WorldAccess::find_pool(world, key);
    return pool && pool->contains(entity) ? pool->at(pool->find_row(entity)) : nullptr;
}

ScriptData* own_data(const World& world, Entity entity) {
    return static_cast<ScriptData*>(find_object(world, entity, type_key<ScriptData>));
}

std::optional<std::size_t> find_stored(const ScriptData* data, std::string_view name) {
    for (std::size_t index = 0; data && index < data->fields.size(); ++index) {
        if (data->fields[index].name == name) return index;
    }
    return {};
}

bool holds(const World& world, Entity entity, const Type& type) {
    return type.own ? find_stored(own_data(world, entity), type.name).has_value()
                    : find_object(world, entity, type.key()) != nullptr;
}

/// A script's own numbers are stored as doubles. A whole one is an integer again if its default was.
Value whole_if_possible(const OwnField& field, Value value) {
    const auto* const number = value.get<double>();
    const bool whole = field.integer && number && std::abs(*number) < 0x1p53 && *number == std::floor(*number);
    return whole ? Value(static_cast<std::int64_t>(*number)) : std::move(value);
}

const Field& member_of(const OwnField& field, const World& world) {
    return *world.schemas().find<ScriptField>()->field(field.member);
}

/// A field that the script has gained since the component was added has its default.
Value read_own(const World& world, Entity entity, const Type& type, const OwnField& field) {
    const ScriptData* const data = own_data(world, entity);
    const std::optional<std::size_t> index = find_stored(data, type.name + '.' + field.name);
    if (!index) return whole_if_possible(field, field.initial);
    const void* const member = member_of(field, world).in(&data->fields[*index]);
    return whole_if_possible(field, detail::read_value(member, *field.type, world.schemas()));
}

/// Returns the field's position, which lasts until the next barrier.
std::size_t store_own(World& world, Entity entity, const Type& type, const OwnField& field) {
    ScriptData& data = *own_data(world, entity);
    const std::string name = type.name + '.' + field.name;
    if (const std::optional<std::size_t> index = find_stored(&data, name)) return *index;
    void* const member = member_of(field, world).in(&data.fields.emplace_back(ScriptField{name}));
    detail::copy_value(member, *field.type, field.initial, world.schemas());
    detail::Pool& pool = *WorldAccess::find_pool(world, type_key<ScriptData>);
    pool.mark(pool.find_row(entity));
    return data.fields.size() - 1;
}

std::string own_path(World& world, Entity entity, const Type& type, const OwnField& field) {
    return "fields[" + std::to_string(store_own(world, entity, type, field)) + "]." + field.member;
}

const Accessor& accessor_for(Sandbox& sandbox, const Type& type, std::string path) {
    std::pair key(type.schema, std::move(path));
    if (const auto known = sandbox.accessors.find(key); known != sandbox.accessors.end()) return known->second;
    sandbox.charge(accessor_cost);
    Accessor made = take(Accessor::find(sandbox.world(), type.schema->name, key.second));
    if (made.attributes().transient)
        throw Mistake(type.name + '.' + key.second + " is transient, and so not part of the simulation");
    return sandbox.accessors.emplace(std::move(key), std::move(made)).first->second;
}

View view_of(Sandbox& sandbox, const Type& type, Entity entity) {
    return {&type, type.own ? nullptr : &accessor_for(sandbox, type, {}), entity};
}

Result<Value> read_through(const View& view) {
    return view.entity ? view.accessor->get(view.entity) : view.accessor->get_resource();
}

const ValueType& unwrapped(const Accessor& accessor) {
    const ValueType& type = accessor.type();
    return type.kind == ValueKind::Optional ? *type.element : type;
}

/// A system gets a view of anything that has parts. A task gets a copy, since it may wait.
Reply present(Sandbox& sandbox, const View& view) {
    if (sandbox.body->task) return read(sandbox, view);
    if (!view.accessor) return view;
    const ValueType& type = view.accessor->type();
    if (unwrapped(*view.accessor).kind != ValueKind::Struct && !unwrapped(*view.accessor).elements)
        return read(sandbox, view);
    return type.kind == ValueKind::Optional && read(sandbox, view).value.null() ? Reply() : Reply(view);
}

/// Checks a value. If `whole`, what it leaves out is then the default.
Value checked(const Sandbox& sandbox, const Type& type, const Value& value, bool whole) {
    const Schemas& schemas = sandbox.world().schemas();
    if (!type.own) return take(detail::validate(value, {}, *type.schema->type, {}, schemas), type.name);
    Record record;
    for (std::uint32_t place = 0; place < type.fields.size(); ++place) {
        const OwnField& field = type.fields[place];
        const Value* const given = value.as<Record>().find(place);
        if (!given && !whole) continue;
        record[place] = take(detail::validate(given ? *given : field.initial, {}, *field.type, {}, schemas),
                             type.name + '.' + field.name);
    }
    return record;
}

Result<> write_value(World& world, Entity entity, const Type& type, const Value& value) {
    if (!type.own) {
        const Accessor whole = *Accessor::find(world, type.schema->name);
        return entity ? whole.set(entity, value) : whole.set_resource(value);
    }
    if (!holds(world, entity, type)) return Error{"entity " + to_string(entity) + " has no " + type.name};
    for (const auto& [place, part] : value.as<Record>().entries()) {
        const std::string path = own_path(world, entity, type, type.fields[place]);
        if (Result<> written = Accessor::find(world, type.schema->name, path)->set(entity, part); !written)
            return written;
    }
    return {};
}

void remove_value(World& world, Entity entity, const Type& type) {
    if (!holds(world, entity, type)) return;
    if (type.own) {
        std::erase_if(world.edit<ScriptData>(entity)->fields, [&](const ScriptField& field) {
            return std::string_view(field.name).substr(0, field.name.find('.')) == type.name;
        });
        if (!own_data(world, entity)->fields.empty()) return;
    }
    WorldAccess::remove(world, entity, *WorldAccess::find_pool(world, type.key()));
}

/// Calls `use` with an object that holds a checked value.
void with_object(const Schema& schema, const Value& value, const Schemas& schemas, FunctionRef<void(void*)> use) {
    const detail::ObjectType& type = schemas.object_type(schema);
    std::vector<std::byte> bytes(type.component->size + type.component->alignment);
    void* place = bytes.data();
    std::size_t room = bytes.size();
    type.construct(std::align(type.component->alignment, type.component->size, place, room));
    const auto destroy = [&](void* object) {
        if (type.component->destroy) type.component->destroy(object);
    };
    const std::unique_ptr<void, decltype(destroy)> object(place, destroy);
    detail::copy_value(place, *schema.type, value, schemas);
    use(place);
}

Result<> add_value(World& world, Entity entity, const Type& type, const Value& value) {
    if (type.own) {
        if (!own_data(world, entity)) world.add(entity, ScriptData{});
        if (!holds(world, entity, type)) world.edit<ScriptData>(entity)->fields.push_back({type.name});
        return write_value(world, entity, type, value);
    }
    detail::Pool& pool = WorldAccess::pool(world, *world.schemas().object_type(*type.schema).component);
    with_object(*type.schema, value, world.schemas(),
                [&](void* object) { WorldAccess::add(world, entity, pool, object); });
    return {};
}

/// Records `change(world, entity)`, unless the entity ends first. It keeps the program, and so its types, alive.
template <class Change>
void command(const Sandbox& sandbox, CommandTarget target, Change change) {
    sandbox.commands->run(
        [program = sandbox.program, change = std::move(change)](World& world, Entity entity) -> Result<> {
            return world.alive(entity) && !world.marked_for_destruction(entity) ? change(world, entity) : Result<>{};
        },
        target);
}

void command_add(const Sandbox& sandbox, CommandTarget target, const Type& type, Value value) {
    command(sandbox, target, [&type, value = std::move(value)](World& world, Entity entity) {
        return add_value(world, entity, type, value);
    });
}

double weight(const Value& value) {
    double sum = 1;
    if (const auto* const text = value.get<std::string>()) sum += static_cast<double>(text->size()) / 32;
    if (const auto* const list = value.get<Value::List>()) {
        for (const Value& element : *list) sum += weight(element);
    } else if (const auto* const record = value.get<Record>()) {
        for (const Record::Entry& entry : record->entries()) sum += weight(entry.value);
    }
    return sum;
}

// Views

const View& this_view(lua_State* lua) {
    return *to_view(lua, 1); // Scripts cannot reach the metatable, so only Lua calls these.
}

/// The part that the key at 2 names. None for a position outside a list.
std::optional<View> part_of(Sandbox& sandbox, lua_State* lua, const View& view) {
    const auto at = [&](std::string path) {
        return View{view.type, &accessor_for(sandbox, *view.type, std::move(path)), view.entity};
    };
    if (!view.accessor) {
        const OwnField& field = view.type->fields[find_field(*view.type, to_text(lua, 2))];
        return at(own_path(sandbox.world(), view.entity, *view.type, field));
    }
    const std::string& path = view.accessor->path();
    const ValueType& type = unwrapped(*view.accessor);
    if (lua_type(lua, 2) != LUA_TNUMBER || !type.elements)
        return at(path + (path.empty() ? "" : ".") + std::string(to_text(lua, 2, "a field's name")));
    const lua_Integer place = lua_tointeger(lua, 2);
    if (place < 1 || (!type.refill && static_cast<std::size_t>(place) > type.count)) return {};
    const View element = at(path + '[' + std::to_string(place - 1) + ']');
    return read_through(element) ? std::optional(element) : std::nullopt;
}

Reply read_part(Sandbox& sandbox, lua_State* lua) {
    const View& view = this_view(lua);
    if (!view.accessor) {
        const OwnField& field = view.type->fields[find_field(*view.type, to_text(lua, 2))];
        const bool stored =
            find_stored(own_data(sandbox.world(), view.entity), view.type->name + '.' + field.name).has_value();
        if (!field.type->elements || !(stored || lists(sandbox.body->writes, *view.type)))
            return Plain{read_own(sandbox.world(), view.entity, *view.type, field), field.type};
    }
    const std::optional<View> part = part_of(sandbox, lua, view);
    return part ? present(sandbox, *part) : Reply();
}

Reply write_part(Sandbox& sandbox, lua_State* lua) {
    const View& view = this_view(lua);
    need_write(sandbox, *view.type);
    const std::optional<View> part = part_of(sandbox, lua, view);
    if (!part) throw Mistake("that is past the end of the list; to change its length, assign a whole list");
    const Accessor& accessor = *part->accessor;
    const std::string place = view.type->name + '.' + (view.accessor ? accessor.path() : std::string(to_text(lua, 2)));
    Value value = to_value(sandbox, lua, 3, accessor.type(), place);
    if (!view.accessor)
        value = take(detail::validate(value, {}, accessor.type(), {}, sandbox.world().schemas()), place);
    const std::scoped_lock lock(sandbox.program->shared->mutex);
    take(view.entity ? accessor.set(view.entity, value) : accessor.set_resource(value));
    return {};
}

Reply count_parts(Sandbox& sandbox, lua_State* lua) {
    const Plain copy = read(sandbox, this_view(lua));
    if (!copy.value.get<Value::List>()) throw Mistake("only a list has a length");
    return Plain{copy.value.as<Value::List>().size()};
}

// Reading and writing

Reply is_alive(Sandbox& sandbox, lua_State* lua) {
    if (!lua_isnoneornil(lua, 1) && !to_entity(lua, 1)) throw_expected(lua, 1, "an entity or nil");
    return Plain{sandbox.world().alive(to_entity(lua, 1).value_or(Entity{}))};
}

Reply has_component(Sandbox& sandbox, lua_State* lua) {
    const Type& type = sandbox.program->component(to_text(lua, 2));
    if (type.own) need_read(sandbox, type); // For the others this is structure, which stands still.
    return Plain{holds(sandbox.world(), living(sandbox, lua, 1), type)};
}

Reply get_component(Sandbox& sandbox, lua_State* lua) {
    const Entity entity = living(sandbox, lua, 1);
    const Type& type = sandbox.program->component(to_text(lua, 2));
    need_read(sandbox, type);
    return holds(sandbox.world(), entity, type) ? present(sandbox, view_of(sandbox, type, entity)) : Reply();
}

Reply get_resource(Sandbox& sandbox, lua_State* lua) {
    const Type& type = sandbox.program->component(to_text(lua, 1));
    need_read(sandbox, type);
    const bool exists = detail::find_declared_resource(sandbox.world(), type.key()) != nullptr;
    return exists ? present(sandbox, view_of(sandbox, type, {})) : Reply();
}

/// The type's name is at `index`, and the value after it.
Reply set_whole(Sandbox& sandbox, lua_State* lua, Entity entity, int index) {
    World& world = sandbox.world();
    const Type& type = structural(sandbox, to_text(lua, index));
    need_write(sandbox, type);
    sandbox.charge(command_cost);
    if (entity ? !holds(world, entity, type) : !detail::find_declared_resource(world, type.key()))
        throw Mistake((entity ? "entity " + to_string(entity) + " has no " : "there is no resource ") + type.name);
    Value value = to_value(sandbox, lua, index + 1, type);
    if (type.own) value = checked(sandbox, type, value, false);
    if (!sandbox.body->task) {
        const std::scoped_lock lock(sandbox.program->shared->mutex);
        return take(write_value(world, entity, type, value)), Reply();
    }
    if (!type.own) { // So that the error has a line.
        const Value current = read(sandbox, view_of(sandbox, type, entity)).value;
        take(detail::validate(value, current, *type.schema->type, {}, world.schemas()), type.name);
    }
    sandbox.commands->run([program = sandbox.program, &type, entity, value](World& target) {
        return !entity || target.alive(entity) ? write_value(target, entity, type, value) : Result<>{};
    });
    return {};
}

Reply set_component(Sandbox& sandbox, lua_State* lua) {
    return set_whole(sandbox, lua, living(sandbox, lua, 1), 2);
}

Reply set_resource(Sandbox& sandbox, lua_State* lua) {
    return set_whole(sandbox, lua, {}, 1);
}

Reply find_matches(Sandbox& sandbox, lua_State* lua) {
    std::vector<const Type*> required;
    std::vector<const Type*> excluded;
    for (int index = 1; index <= lua_gettop(lua); ++index) {
        const std::string_view term = to_text(lua, index);
        const bool without = term.starts_with('!');
        const bool optional = term.starts_with('?');
        const Type& type = sandbox.program->component(term.substr(without || optional ? 1 : 0));
        if (!without || type.own) need_read(sandbox, type);
        if (!optional) (without ? excluded : required).push_back(&type);
    }
    if (required.empty()) throw Mistake("a query needs a component without ? or !");

    const World& world = sandbox.world();
    Value::List matches;
    if (const detail::Pool* const driver = WorldAccess::find_pool(world, required.front()->key())) {
        sandbox.charge(static_cast<double>(driver->count()) * lua_gettop(lua) * 2);
        for (const Entity entity : std::span(driver->entities(), driver->rows())) {
            const auto held = [&](const Type* type) { return holds(world, entity, *type); };
            if (world.active(entity) && std::ranges::all_of(required, held) && std::ranges::none_of(excluded, held))
                matches.emplace_back(entity);
        }
    }
    return Plain{std::move(matches)};
}

Reply parent_of(Sandbox& sandbox, lua_State* lua) {
    return Plain{sandbox.world().parent(living(sandbox, lua, 1))};
}

Reply children_of(Sandbox& sandbox, lua_State* lua) {
    Value::List children;
    for (const Entity child : sandbox.world().children(living(sandbox, lua, 1))) children.emplace_back(child);
    return Plain{std::move(children)};
}

Reply resolve_reference(Sandbox& sandbox, lua_State* lua) {
    const Value reference = to_value(sandbox, lua, 1, value_type<SoftRef>, "a soft reference");
    return reference.null() ? Plain() : Plain{sandbox.world().resolve(reference.as<SoftRef>())};
}

// Commands

Reply spawn_entity(Sandbox& sandbox, lua_State* lua) {
    std::map<std::string_view, std::pair<const Type*, Value>> components; // So that they are added in order of name.
    if (!lua_isnoneornil(lua, 1)) {
        each_field(lua, 1, [&](std::string_view name, int value) {
            const Type& type = structural(sandbox, name);
            components[name] = {&type, checked(sandbox, type, to_value(sandbox, lua, value, type), true)};
        });
    }
    sandbox.charge(command_cost * static_cast<double>(components.size() + 1));
    const NewEntity entity = sandbox.spawned.emplace_back(sandbox.commands->spawn());
    for (auto& [name, component] : components)
        command_add(sandbox, entity, *component.first, std::move(component.second));
    return Pending{sandbox.spawned.size() - 1, sandbox.resumption};
}

Reply destroy_entity(Sandbox& sandbox, lua_State* lua) {
    return sandbox.commands->destroy(command_target(sandbox, lua, 1)), Reply();
}

Reply add_component(Sandbox& sandbox, lua_State* lua) {
    const CommandTarget target = command_target(sandbox, lua, 1);
    const Type& type = structural(sandbox, to_text(lua, 2));
    return command_add(sandbox, target, type, checked(sandbox, type, to_value(sandbox, lua, 3, type), true)), Reply();
}

Reply remove_component(Sandbox& sandbox, lua_State* lua) {
    const CommandTarget target = command_target(sandbox, lua, 1);
    const Type& type = structural(sandbox, to_text(lua, 2));
    command(sandbox, target,
            [&type](World& world, Entity entity) { return remove_value(world, entity, type), Result<>{}; });
    return {};
}

Reply reparent(Sandbox& sandbox, lua_State* lua) {
    const CommandTarget child = command_target(sandbox, lua, 1);
    sandbox.commands->set_parent(child, lua_isnoneornil(lua, 2) ? CommandTarget() : command_target(sandbox, lua, 2));
    return {};
}

Reply activate(Sandbox& sandbox, lua_State* lua) {
    const CommandTarget target = command_target(sandbox, lua, 1);
    if (!lua_isboolean(lua, 2)) throw_expected(lua, 2, "true or false");
    return sandbox.commands->set_active(target, lua_toboolean(lua, 2) != 0), Reply();
}

// Events

ScriptEvent pack_event(const Type& type, const Record& record) {
    ScriptEvent event{hash_name(type.name)};
    double* number = event.numbers.data();
    Entity* entity = event.entities.data();
    for (const auto& [place, value] : record.entries()) {
        if (const auto* const handle = value.get<Entity>()) {
            *entity++ = *handle;
        } else if (const auto* const list = value.get<Value::List>()) {
            for (const Value& element : *list) *number++ = element.number();
        } else {
            *number++ = value.get<bool>() ? static_cast<double>(value.as<bool>()) : value.number();
        }
    }
    return event;
}

Reply send_event(Sandbox& sandbox, lua_State* lua) {
    const Type& type = sandbox.program->event(to_text(lua, 1));
    if (!sandbox.body->task && !lists(sandbox.body->sends, type)) throw_undeclared(sandbox, type, "sends");
    sandbox.charge(command_cost);
    const Value value = checked(sandbox, type, to_value(sandbox, lua, 2, type), true);
    std::vector<std::byte> bytes;
    const auto keep = [&](const void* event) {
        bytes.assign(static_cast<const std::byte*>(event), static_cast<const std::byte*>(event) + type.event().size);
    };
    if (type.own) {
        const ScriptEvent event = pack_event(type, value.as<Record>());
        keep(&event);
    } else {
        with_object(*type.schema, value, sandbox.world().schemas(), keep);
    }

    if (sandbox.body->task) {
        sandbox.commands->run([&bus = sandbox.program->schedule->events().bus(), event = type.event(), bytes](World&) {
            bus.log(event).append(bytes.data(), 1);
            bus.offer(bus.log(event));
        });
        return {};
    }
    const std::vector<detail::EventLog*>& logs = sandbox.signature->outputs;
    const auto log = std::ranges::find(logs, type.key(), [](const auto* known) { return known->type().key; });
    // A block holds whole events, so the bytes of one stay together.
    for (const std::byte byte : bytes) sandbox.system_call->outboxes[log - logs.begin()]->push(byte);
    return {};
}

Reply received_events(Sandbox& sandbox, lua_State* lua) {
    const Type& type = sandbox.program->event(to_text(lua, 1));
    if (sandbox.body->task) throw Mistake("a task gets events from world.wait_for");
    if (!lists(sandbox.body->receives, type)) throw_undeclared(sandbox, type, "receives");
    const auto cursor = std::ranges::find(sandbox.signature->cursors, type.key(),
                                          [](const detail::EventCursor& known) { return known.log().type().key; });
    Value::List events;
    detail::each_event(cursor->shown(), [&](const void* event) {
        sandbox.charge(10);
        if (std::optional<Value> value = read_event(type, event, sandbox.world().schemas()))
            events.push_back(*std::move(value));
    });
    return Plain{std::move(events), type.schema->type, type.own ? &type : nullptr, true};
}

// Tasks

Reply start_named_task(Sandbox& sandbox, lua_State* lua) {
    const std::string_view name = to_text(lua, 1);
    std::vector<std::string_view> known;
    for (const Body& body : sandbox.program->bodies) {
        if (!body.task || known.emplace_back(body.name) != name) continue;
        sandbox.charge(25 * command_cost); // Each has a Lua state.
        const bool owned = !lua_isnoneornil(lua, 2);
        sandbox.commands->run(
            [program = sandbox.program, &body, owned](World& world, Entity owner) {
                if (!owned || world.alive(owner)) start_task(program, body, owner);
            },
            owned ? command_target(sandbox, lua, 2) : CommandTarget());
        return {};
    }
    throw Mistake("there is no task \"" + std::string(name) + '"' + suggest_name(name, known));
}

Reply order_wait(Sandbox& sandbox, lua_State* lua, const Wait& wait) {
    if (!sandbox.body->task) throw Mistake("a system cannot wait; start a task with world.start");
    if (!sandbox.on_own_thread(lua) || lua_isyieldable(lua) == 0)
        throw Mistake("a task cannot wait within a coroutine of its own, or within a library function");
    sandbox.wait = wait;
    return {};
}

std::uint64_t to_ticks(lua_State* lua, int index) {
    return to_integer(lua, index, 1, std::numeric_limits<std::int64_t>::max());
}

Reply wait_ticks(Sandbox& sandbox, lua_State* lua) {
    return order_wait(sandbox, lua, {.ticks = to_ticks(lua, 1)});
}

Reply wait_for_event(Sandbox& sandbox, lua_State* lua) {
    Wait wait{.event = &sandbox.program->event(to_text(lua, 1))};
    if (!lua_isnoneornil(lua, 2)) {
        wait.target = living(sandbox, lua, 2);
        if (!target_field(*wait.event)) throw Mistake(wait.event->name + " has no entity named target");
    }
    if (!lua_isnoneornil(lua, 3)) wait.ticks = to_ticks(lua, 3);
    return order_wait(sandbox, lua, wait);
}

Reply wait_for_spawn(Sandbox& sandbox, lua_State* lua) {
    const Pending* const pending = to_pending(lua, 1);
    if (!pending) throw_expected(lua, 1, "what world.spawn returned");
    return order_wait(sandbox, lua, {.spawned = new_entity(sandbox, *pending)});
}

Reply last_outcome(Sandbox& sandbox, lua_State* /*lua*/) {
    return std::move(sandbox.outcome);
}

template <Reply (*Native)(Sandbox&, lua_State*)>
Reply once_begun(Sandbox& sandbox, lua_State* lua) {
    if (!sandbox.begun) throw Mistake("the world is for systems and tasks; the top level only declares them");
    return Native(sandbox, lua);
}

template <Reply (*Native)(Sandbox&, lua_State*)>
constexpr lua_CFunction in_game = native<once_begun<Native>>;

} // namespace

Plain read(Sandbox& sandbox, const View& view) {
    Plain copy;
    if (view.accessor) {
        copy = {take(read_through(view)), &view.accessor->type()};
    } else {
        Record record;
        for (std::uint32_t place = 0; place < view.type->fields.size(); ++place)
            record[place] = read_own(sandbox.world(), view.entity, *view.type, view.type->fields[place]);
        copy = {std::move(record), nullptr, view.type};
    }
    sandbox.charge(weight(copy.value));
    return copy;
}

std::optional<Value> read_event(const Type& type, const void* event, const SchemaTable& schemas) {
    if (!type.own) return detail::read_value(event, *type.schema->type, schemas);
    const auto& packed = *static_cast<const ScriptEvent*>(event);
    if (packed.name != hash_name(type.name)) return {};
    const double* number = packed.numbers.data();
    const Entity* entity = packed.entities.data();
    Record record;
    for (std::uint32_t place = 0; place < type.fields.size(); ++place) {
        switch (type.fields[place].type->kind) {
        case ValueKind::EntityHandle: record[place] = *entity++; break;
        case ValueKind::Bool: record[place] = *number++ != 0; break;
        case ValueKind::Array: record[place] = Value::list({number[0], number[1], number[2]}), number += 3; break;
        default: record[place] = whole_if_possible(type.fields[place], *number++);
        }
    }
    return record;
}

std::optional<std::uint32_t> target_field(const Type& event) {
    for (std::uint32_t place = 0; place < event.fields.size(); ++place) {
        const OwnField& field = event.fields[place];
        if (field.name == "target" && field.type->kind == ValueKind::EntityHandle) return place;
    }
    const Field* const field = event.schema->field("target");
    const bool aimed = field && field->type->kind == ValueKind::EntityHandle && !field->attributes.transient;
    return aimed ? std::optional(field->id) : std::nullopt;
}

void push_bindings(lua_State* lua) {
    static constexpr luaL_Reg for_prelude[] = {
        {"events", in_game<received_events>},
        {"matches", in_game<find_matches>},
        {"outcome", in_game<last_outcome>},
        {"spawned", in_game<wait_for_spawn>},
        {"wait", in_game<wait_ticks>},
        {"wait_for", in_game<wait_for_event>},
        {nullptr, nullptr},
    };
    static constexpr luaL_Reg of_world[] = {
        {"add", in_game<add_component>},         {"alive", in_game<is_alive>},
        {"children", in_game<children_of>},      {"destroy", in_game<destroy_entity>},
        {"get", in_game<get_component>},         {"has", in_game<has_component>},
        {"parent", in_game<parent_of>},          {"remove", in_game<remove_component>},
        {"resolve", in_game<resolve_reference>}, {"resource", in_game<get_resource>},
        {"send", in_game<send_event>},           {"set", in_game<set_component>},
        {"set_active", in_game<activate>},       {"set_parent", in_game<reparent>},
        {"set_resource", in_game<set_resource>}, {"spawn", in_game<spawn_entity>},
        {"start", in_game<start_named_task>},    {nullptr, nullptr},
    };
    static constexpr luaL_Reg of_views[] = {
        {"__index", native<read_part>},
        {"__len", native<count_parts>},
        {"__newindex", native<write_part>},
        {nullptr, nullptr},
    };
    luaL_setfuncs(lua, for_prelude, 0);
    lua_createtable(lua, 0, 32);
    luaL_setfuncs(lua, of_world, 0);
    lua_setfield(lua, -2, "world");
    lua_getfield(lua, -1, "View");
    luaL_setfuncs(lua, of_views, 0);
    lua_pop(lua, 1);
}

} // namespace orrery::script
