// From Lua's values to the engine's.

#include "values.h"

#include <orrery/core/detail/nearest_name.h>

#include <cmath>

namespace orrery::script {
namespace {

void reserve_stack(lua_State* lua) {
    if (lua_checkstack(lua, 4) == 0) throw Mistake("Lua's stack is full");
}

template <class T>
bool has_metatable_of(lua_State* lua, int index) {
    reserve_stack(lua);
    if (lua_getmetatable(lua, index) == 0) return false;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, metatable_tag<T>);
    const bool same = lua_rawequal(lua, -1, -2) != 0;
    lua_pop(lua, 2);
    return same;
}

template <class T>
T* to_userdata(lua_State* lua, int index) {
    const bool same = lua_type(lua, index) == LUA_TUSERDATA && has_metatable_of<T>(lua, index);
    return same ? static_cast<T*>(lua_touserdata(lua, index)) : nullptr;
}

[[noreturn]] void throw_no_field(const std::string& place, std::string_view name,
                                 std::span<const std::string_view> known) {
    throw Mistake(place + " has no field \"" + std::string(name) + '"' + detail::suggest_name(name, known));
}

AnyValue table_to_value(Sandbox& sandbox, lua_State* lua, int index, const ValueType& type, const std::string& place) {
    if (type.kind == ValueKind::Struct) {
        const Schema& schema = *sandbox.world().schemas().find(type.key);
        FieldRecord record;
        each_field(lua, index, [&](std::string_view name, int value) {
            const SchemaField* const field = schema.field(name);
            if (!field) {
                std::vector<std::string_view> known;
                known.reserve(schema.fields.size());
                for (const SchemaField& other : schema.fields) known.emplace_back(other.name);
                throw_no_field(place, name, known);
            }
            record[field->id] = to_value(sandbox, lua, value, *field->type, place + '.' + field->name);
        });
        return record;
    }
    if (!type.elements) throw Mistake(place + " cannot be a table");
    AnyValue::List list;
    if (has_axes(type) && lua_rawlen(lua, index) == 0) {
        list.resize(type.count);
        each_field(lua, index, [&](std::string_view name, int value) {
            const std::size_t axis = std::ranges::find(axis_names, name) - axis_names.begin();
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

View* to_view(lua_State* lua, int index) {
    if (!lua_istable(lua, index)) return to_userdata<View>(lua, index);
    if (!has_metatable_of<View>(lua, index)) return nullptr;
    const int wrapper = lua_absindex(lua, index);
    lua_pushboolean(lua, 0);
    lua_rawget(lua, wrapper);
    View* const view = to_userdata<View>(lua, -1);
    lua_pop(lua, 1);
    return view;
}

const Reference* to_reference(lua_State* lua, int index) {
    return to_userdata<Reference>(lua, index);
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
    return to_reference(lua, index) ? "a reference" : std::string("a ") + luaL_typename(lua, index);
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
    if (whole != 0 && value >= least && value <= most) return value;
    std::string wanted = "a whole number from " + std::to_string(least);
    if (most < std::numeric_limits<std::int64_t>::max()) wanted += " to " + std::to_string(most);
    if (lua_type(lua, index) != LUA_TNUMBER) throw_expected(lua, index, wanted);
    const AnyValue given = whole != 0 ? AnyValue(std::int64_t{value}) : AnyValue(lua_tonumber(lua, index));
    throw Mistake("expected " + wanted + ", not " + given.describe());
}

void each_field(lua_State* lua, int index, FunctionRef<void(std::string_view, int)> visit) {
    if (!lua_istable(lua, index) || to_view(lua, index)) throw_expected(lua, index, "a table");
    reserve_stack(lua);
    for (lua_pushnil(lua); lua_next(lua, index) != 0; lua_pop(lua, 1))
        visit(to_text(lua, -2, "a name as the key"), lua_gettop(lua));
}

void each_element(lua_State* lua, int index, FunctionRef<void(int)> visit) {
    if (!lua_istable(lua, index) || to_view(lua, index)) throw_expected(lua, index, "a list");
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

AnyValue to_value(Sandbox& sandbox, lua_State* lua, int index, const ValueType& type, const std::string& place) {
    if (type.kind == ValueKind::Optional) return to_value(sandbox, lua, index, *type.element, place);
    sandbox.charge(10);
    switch (lua_type(lua, index)) {
    case LUA_TNONE:
    case LUA_TNIL: return {};
    case LUA_TBOOLEAN: return lua_toboolean(lua, index) != 0;
    case LUA_TLIGHTUSERDATA: return *to_entity(lua, index);
    case LUA_TTABLE:
        if (to_view(lua, index)) break;
        return table_to_value(sandbox, lua, index, type, place);
    case LUA_TSTRING:
        sandbox.charge(static_cast<double>(lua_rawlen(lua, index)));
        return std::string(to_text(lua, index));
    case LUA_TNUMBER:
        if (lua_isinteger(lua, index) != 0) {
            const std::int64_t integer = lua_tointeger(lua, index);
            const bool wraps = type.kind == ValueKind::Unsigned && type.size == sizeof integer;
            return wraps ? AnyValue(static_cast<std::uint64_t>(integer)) : AnyValue(integer);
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
    } else if (const auto* const reference = to_reference(lua, index)) {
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

AnyValue to_value(Sandbox& sandbox, lua_State* lua, int index, const Type& type) {
    if (lua_isnoneornil(lua, index) && type.schema->type->kind == ValueKind::Struct) return FieldRecord();
    if (!type.own) return to_value(sandbox, lua, index, *type.schema->type, type.name);
    if (const View* const view = to_view(lua, index); view && view->type == &type && !view->accessor)
        return read(sandbox, *view).value;
    FieldRecord record;
    each_field(lua, index, [&](std::string_view name, int value) {
        const std::size_t place = find_field(type, name);
        record[static_cast<std::uint32_t>(place)] =
            to_value(sandbox, lua, value, *type.fields[place].type, type.name + '.' + std::string(name));
    });
    return record;
}

} // namespace orrery::script
