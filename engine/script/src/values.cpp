// Between Lua's values and the engine's. An entity is a light userdata that holds its bits, so it compares by value,
// can be a key, and costs no allocation.

#include "sandbox.h"

#include <orrery/core/nearest_name.h>

#include <cmath>

namespace orrery::script {
namespace {

static_assert(sizeof(void*) == sizeof(Entity));

/// The registry holds each metatable under the address of its tag.
template <class T>
constexpr TypeKey tag = type_key<T>;

constexpr std::array<const char*, 4> axes{"x", "y", "z", "w"};

bool has_axes(const ValueType& type) {
    return type.count >= 2 && type.count <= axes.size() && type.element->kind == ValueKind::Float;
}

template <class T>
void push_userdata(lua_State* lua, const T& value) {
    static_assert(std::is_trivially_destructible_v<T>);
    ::new (lua_newuserdatauv(lua, sizeof(T), 0)) T(value);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, tag<T>);
    lua_setmetatable(lua, -2);
}

void reserve_stack(lua_State* lua) {
    if (lua_checkstack(lua, 4) == 0) throw Mistake("Lua's stack is full");
}

template <class T>
const T* to_userdata(lua_State* lua, int index) {
    if (lua_type(lua, index) != LUA_TUSERDATA) return nullptr;
    reserve_stack(lua);
    const void* const value = lua_touserdata(lua, index);
    if (lua_getmetatable(lua, index) == 0) return nullptr;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, tag<T>);
    const bool same = lua_rawequal(lua, -1, -2) != 0;
    lua_pop(lua, 2);
    return same ? static_cast<const T*>(value) : nullptr;
}

void push_value(lua_State* lua, const Value& value, const ValueType* type, const SchemaTable& schemas);

void push_list(lua_State* lua, const Value::List& list, const ValueType* type, const SchemaTable& schemas) {
    const bool named = type && has_axes(*type);
    const int count = static_cast<int>(list.size());
    lua_createtable(lua, named ? 0 : count, named ? count : 0);
    for (int index = 0; index < count; ++index) {
        push_value(lua, list[index], type ? type->element : nullptr, schemas);
        named ? lua_setfield(lua, -2, axes[index]) : lua_rawseti(lua, -2, index + 1);
    }
    if (!named || count != 3) return;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, tag<glm::vec3>);
    lua_setmetatable(lua, -2);
}

void push_value(lua_State* lua, const Value& value, const ValueType* type, const SchemaTable& schemas) {
    luaL_checkstack(lua, 4, nullptr);
    if (type && type->kind == ValueKind::Optional) type = type->element;
    if (const auto* const flag = value.get<bool>()) return lua_pushboolean(lua, *flag ? 1 : 0);
    if (const auto* const integer = value.get<std::int64_t>()) return lua_pushinteger(lua, *integer);
    if (const auto* const large = value.get<std::uint64_t>())
        return lua_pushinteger(lua, static_cast<lua_Integer>(*large));
    if (const auto* const number = value.get<double>()) return lua_pushnumber(lua, *number);
    if (const auto* const text = value.get<std::string>())
        return void(lua_pushlstring(lua, text->data(), text->size()));
    if (const auto* const entity = value.get<Entity>(); entity && *entity)
        return lua_pushlightuserdata(lua, std::bit_cast<void*>(entity->bits()));
    if (const auto* const scene = value.get<SceneId>(); scene && *scene) return push_userdata(lua, Reference(*scene));
    if (const auto* const soft = value.get<SoftRef>(); soft && *soft) return push_userdata(lua, Reference(*soft));
    if (const auto* const asset = value.get<AssetRef>(); asset && asset->type)
        return push_userdata(lua, Reference(std::pair(asset->handle_bits, asset->type)));
    if (const auto* const list = value.get<Value::List>()) return push_list(lua, *list, type, schemas);
    const auto* const record = value.get<Record>();
    if (!record || !type) return lua_pushnil(lua);
    const Schema& schema = *schemas.find(type->key);
    lua_createtable(lua, 0, static_cast<int>(record->entries().size()));
    for (const Record::Entry& entry : record->entries()) {
        const Field& field = *schema.field(entry.id);
        push_value(lua, entry.value, field.type, schemas);
        lua_setfield(lua, -2, field.name.c_str());
    }
}

void push_plain(lua_State* lua, const Value& value, const Plain& kind, const SchemaTable& schemas) {
    const auto* const record = value.get<Record>();
    if (!kind.own || !record) return push_value(lua, value, kind.type, schemas);
    lua_createtable(lua, 0, static_cast<int>(record->entries().size()));
    for (const Record::Entry& entry : record->entries()) {
        const OwnField& field = kind.own->fields[entry.id];
        push_value(lua, entry.value, field.type, schemas);
        lua_setfield(lua, -2, field.name.c_str());
    }
}

Reply copy_of(Sandbox& sandbox, lua_State* lua) {
    const View* const view = to_view(lua, 1);
    if (!view) throw_expected(lua, 1, "a component or a part of one");
    return read(sandbox, *view);
}

Reply name_kind(Sandbox& /*sandbox*/, lua_State* lua) {
    return Plain{kind_of(lua, 1)};
}

Reply show(Sandbox& /*sandbox*/, lua_State* lua) {
    if (const std::optional<Entity> entity = to_entity(lua, 1)) return Plain{"entity " + to_string(*entity)};
    return Plain{kind_of(lua, 1)};
}

Reply same_reference(Sandbox& /*sandbox*/, lua_State* lua) {
    const auto* const first = to_userdata<Reference>(lua, 1);
    const auto* const second = to_userdata<Reference>(lua, 2);
    return Plain{first && second && *first == *second};
}

/// The order of `pairs`. Nil comes before every key.
int key_less(lua_State* lua) {
    static constexpr std::array order{LUA_TNIL, LUA_TNUMBER, LUA_TSTRING, LUA_TLIGHTUSERDATA, LUA_TBOOLEAN};
    const auto* const first = std::ranges::find(order, lua_type(lua, 1));
    const auto* const second = std::ranges::find(order, lua_type(lua, 2));
    if (first == order.end() || second == order.end())
        return luaL_error(lua, "only numbers, strings, entities and booleans have an order as keys; keep a list too");
    bool less = first < second;
    if (first == second && *first == LUA_TNUMBER) less = lua_compare(lua, 1, 2, LUA_OPLT) != 0;
    if (first == second && *first == LUA_TSTRING) less = to_text(lua, 1) < to_text(lua, 2);
    if (first == second && *first == LUA_TLIGHTUSERDATA) less = to_entity(lua, 1) < to_entity(lua, 2);
    if (first == second && *first == LUA_TBOOLEAN) less = lua_toboolean(lua, 1) < lua_toboolean(lua, 2);
    return lua_pushboolean(lua, less ? 1 : 0), 1;
}

int no_entity(lua_State* lua) {
    return lua_pushlightuserdata(lua, std::bit_cast<void*>(Entity().bits())), 1;
}

/// Leaves it on the stack.
void push_metatable(lua_State* lua, TypeKey key, const char* name) {
    lua_createtable(lua, 0, 4);
    lua_pushcfunction(lua, native<show>);
    lua_setfield(lua, -2, "__tostring");
    lua_pushstring(lua, name);
    lua_setfield(lua, -2, "__name");
    lua_pushboolean(lua, 0);
    lua_setfield(lua, -2, "__metatable");
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, key);
}

[[noreturn]] void throw_no_field(const std::string& place, std::string_view name,
                                 std::span<const std::string_view> known) {
    throw Mistake(place + " has no field \"" + std::string(name) + '"' + suggest_name(name, known));
}

Value table_to_value(Sandbox& sandbox, lua_State* lua, int index, const ValueType& type, const std::string& place) {
    if (type.kind == ValueKind::Struct) {
        const Schema& schema = *sandbox.world().schemas().find(type.key);
        Record record;
        each_field(lua, index, [&](std::string_view name, int value) {
            const Field* const field = schema.field(name);
            if (!field) {
                std::vector<std::string_view> known;
                known.reserve(schema.fields.size());
                for (const Field& other : schema.fields) known.emplace_back(other.name);
                throw_no_field(place, name, known);
            }
            record[field->id] = to_value(sandbox, lua, value, *field->type, place + '.' + field->name);
        });
        return record;
    }
    if (!type.elements) throw Mistake(place + " cannot be a table");
    Value::List list;
    if (has_axes(type) && lua_rawlen(lua, index) == 0) {
        list.resize(type.count);
        each_field(lua, index, [&](std::string_view name, int value) {
            const std::size_t axis = std::ranges::find(axes, name) - axes.begin();
            if (axis >= type.count) throw_no_field(place, name, {});
            list[axis] = to_value(sandbox, lua, value, *type.element, place);
        });
    } else {
        each_element(lua, index,
                     [&](int value) { list.push_back(to_value(sandbox, lua, value, *type.element, place)); });
    }
    return list;
}

} // namespace

void push_value_types(lua_State* lua) {
    static constexpr luaL_Reg functions[] = {
        {"copy", native<copy_of>}, {"key_less", key_less}, {"kind_of", native<name_kind>},
        {"no_entity", no_entity},  {nullptr, nullptr},
    };
    luaL_setfuncs(lua, functions, 0);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, tag<glm::vec3>);
    lua_setfield(lua, -2, "Vector");
    push_metatable(lua, tag<View>, "component");
    lua_setfield(lua, -2, "View");
    push_metatable(lua, tag<Pending>, "new entity");
    push_metatable(lua, tag<Reference>, "reference");
    lua_pushcfunction(lua, native<same_reference>);
    lua_setfield(lua, -2, "__eq");
    lua_pushlightuserdata(lua, nullptr);
    push_metatable(lua, tag<Entity>, "entity");
    lua_setmetatable(lua, -2);
    lua_pop(lua, 3);
}

void push_reply(lua_State* lua, const Reply& reply, const SchemaTable& schemas) {
    if (const auto* const view = std::get_if<View>(&reply)) return push_userdata(lua, *view);
    if (const auto* const pending = std::get_if<Pending>(&reply)) return push_userdata(lua, *pending);
    const Plain& plain = *std::get_if<Plain>(&reply);
    if (!plain.many) return push_plain(lua, plain.value, plain, schemas);
    lua_newtable(lua);
    lua_Integer count = 0;
    for (const Value& value : *plain.value.get<Value::List>()) {
        push_plain(lua, value, plain, schemas);
        lua_rawseti(lua, -2, ++count);
    }
}

const View* to_view(lua_State* lua, int index) {
    return to_userdata<View>(lua, index);
}

const Pending* to_pending(lua_State* lua, int index) {
    return to_userdata<Pending>(lua, index);
}

std::optional<Entity> to_entity(lua_State* lua, int index) {
    if (lua_type(lua, index) != LUA_TLIGHTUSERDATA) return {};
    return Entity(std::bit_cast<std::uint64_t>(lua_touserdata(lua, index)));
}

std::string kind_of(lua_State* lua, int index) {
    if (lua_isnoneornil(lua, index)) return "nil";
    if (to_entity(lua, index)) return "an entity";
    if (to_pending(lua, index)) return "a new entity, which has no id before the barrier";
    if (const View* const view = to_view(lua, index)) return "a view of " + view->type->name;
    return to_userdata<Reference>(lua, index) ? "a reference" : std::string("a ") + luaL_typename(lua, index);
}

void throw_expected(lua_State* lua, int index, const std::string& wanted) {
    throw Mistake("expected " + wanted + ", not " + kind_of(lua, index));
}

std::string_view to_text(lua_State* lua, int index, const char* wanted) {
    if (lua_type(lua, index) != LUA_TSTRING) throw_expected(lua, index, wanted);
    std::size_t size = 0;
    const char* const text = lua_tolstring(lua, index, &size);
    return {text, size};
}

std::int64_t to_integer(lua_State* lua, int index, std::int64_t least, std::int64_t most) {
    int whole = 0;
    const lua_Integer value = lua_type(lua, index) == LUA_TNUMBER ? lua_tointegerx(lua, index, &whole) : 0;
    if (whole == 0 || value < least || value > most)
        throw Mistake("expected a whole number from " + std::to_string(least) + " to " + std::to_string(most));
    return value;
}

void each_field(lua_State* lua, int index, FunctionRef<void(std::string_view, int)> visit) {
    if (!lua_istable(lua, index)) throw_expected(lua, index, "a table");
    reserve_stack(lua);
    for (lua_pushnil(lua); lua_next(lua, index) != 0; lua_pop(lua, 1))
        visit(to_text(lua, -2, "a name as the key"), lua_gettop(lua));
}

void each_element(lua_State* lua, int index, FunctionRef<void(int)> visit) {
    if (!lua_istable(lua, index)) throw_expected(lua, index, "a list");
    reserve_stack(lua);
    const auto count = static_cast<lua_Integer>(lua_rawlen(lua, index));
    for (lua_pushnil(lua); lua_next(lua, index) != 0; lua_pop(lua, 1)) {
        if (lua_isinteger(lua, -2) == 0) throw Mistake("expected a list, not a table with other keys");
    }
    for (lua_Integer place = 1; place <= count; ++place, lua_pop(lua, 1)) {
        lua_rawgeti(lua, index, place);
        visit(lua_gettop(lua));
    }
}

Value to_value(Sandbox& sandbox, lua_State* lua, int index, const ValueType& type, const std::string& place) {
    if (type.kind == ValueKind::Optional) return to_value(sandbox, lua, index, *type.element, place);
    sandbox.charge(10);
    switch (lua_type(lua, index)) {
    case LUA_TNONE:
    case LUA_TNIL: return {};
    case LUA_TBOOLEAN: return lua_toboolean(lua, index) != 0;
    case LUA_TLIGHTUSERDATA: return *to_entity(lua, index);
    case LUA_TTABLE: return table_to_value(sandbox, lua, index, type, place);
    case LUA_TSTRING:
        sandbox.charge(static_cast<double>(lua_rawlen(lua, index)));
        return std::string(to_text(lua, index));
    case LUA_TNUMBER:
        if (lua_isinteger(lua, index) != 0) {
            const std::int64_t integer = lua_tointeger(lua, index);
            const bool wraps = type.kind == ValueKind::Unsigned && type.size == sizeof integer;
            return wraps ? Value(static_cast<std::uint64_t>(integer)) : Value(integer);
        }
        if (std::isnan(lua_tonumber(lua, index))) throw Mistake(place + " cannot be NaN");
        return lua_tonumber(lua, index);
    default: break;
    }
    if (const View* const view = to_view(lua, index)) {
        Plain copy = read(sandbox, *view);
        // Fields go by id, which means nothing in another type.
        const auto innermost = [](const ValueType* outer) {
            while (outer->element) outer = outer->element;
            return outer->kind == ValueKind::Struct ? outer->key : nullptr;
        };
        if (!copy.own && innermost(copy.type) == innermost(&type)) return std::move(copy.value);
    } else if (const auto* const reference = to_userdata<Reference>(lua, index)) {
        if (const auto* const scene = std::get_if<SceneId>(reference)) return *scene;
        if (const auto* const soft = std::get_if<SoftRef>(reference)) return *soft;
        return AssetRef{std::get<2>(*reference).first, std::get<2>(*reference).second, {}};
    }
    throw Mistake(place + " cannot be " + kind_of(lua, index));
}

std::size_t find_field(const Type& own, std::string_view name) {
    const auto found = std::ranges::find(own.fields, name, &OwnField::name);
    if (found != own.fields.end()) return found - own.fields.begin();
    std::vector<std::string_view> known;
    known.reserve(own.fields.size());
    for (const OwnField& field : own.fields) known.emplace_back(field.name);
    throw_no_field(own.name, name, known);
}

Value to_value(Sandbox& sandbox, lua_State* lua, int index, const Type& type) {
    if (lua_isnoneornil(lua, index) && type.schema->type->kind == ValueKind::Struct) return Record();
    if (!type.own) return to_value(sandbox, lua, index, *type.schema->type, type.name);
    if (const View* const view = to_view(lua, index); view && view->type == &type && !view->accessor)
        return read(sandbox, *view).value;
    Record record;
    each_field(lua, index, [&](std::string_view name, int value) {
        const std::size_t place = find_field(type, name);
        record[static_cast<std::uint32_t>(place)] =
            to_value(sandbox, lua, value, *type.fields[place].type, type.name + '.' + std::string(name));
    });
    return record;
}

} // namespace orrery::script
