// From the engine's values to Lua's.

#include "values.h"

namespace orrery::script {
namespace {

static_assert(sizeof(void*) == sizeof(Entity));

template <class T>
void push_userdata(lua_State* lua, const T& value) {
    static_assert(std::is_trivially_destructible_v<T>);
    ::new (lua_newuserdatauv(lua, sizeof(T), 0)) T(value);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, metatable_tag<T>);
    lua_setmetatable(lua, -2);
}

void push_view(lua_State* lua, const View& view) {
    if (view.axis_count == 0) return push_userdata(lua, view);
    lua_createtable(lua, 0, 1);
    lua_pushboolean(lua, 0);
    push_userdata(lua, view);
    lua_rawset(lua, -3);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, metatable_tag<View>);
    lua_setmetatable(lua, -2);
}

void push_value(lua_State* lua, const AnyValue& value, const ValueType* type, const SchemaTable& schemas);

void push_list(lua_State* lua, const AnyValue::List& list, const ValueType* type, const SchemaTable& schemas) {
    const bool named = type && has_axes(*type);
    const int count = static_cast<int>(list.size());
    lua_createtable(lua, named ? 0 : count, named ? count : 0);
    for (int index = 0; index < count; ++index) {
        push_value(lua, list[index], type ? type->element : nullptr, schemas);
        named ? lua_setfield(lua, -2, axis_names[index]) : lua_rawseti(lua, -2, index + 1);
    }
    if (!named || count != 3) return;
    lua_rawgetp(lua, LUA_REGISTRYINDEX, metatable_tag<glm::vec3>);
    lua_setmetatable(lua, -2);
}

void push_value(lua_State* lua, const AnyValue& value, const ValueType* type, const SchemaTable& schemas) {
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
    if (const auto* const list = value.get<AnyValue::List>()) return push_list(lua, *list, type, schemas);
    const auto* const record = value.get<FieldRecord>();
    if (!record || !type) return lua_pushnil(lua);
    const Schema& schema = *schemas.find(type->key);
    lua_createtable(lua, 0, static_cast<int>(record->entries().size()));
    for (const FieldRecord::Entry& entry : record->entries()) {
        const SchemaField& field = *schema.field(entry.id);
        push_value(lua, entry.value, field.type, schemas);
        lua_setfield(lua, -2, field.name.c_str());
    }
}

void push_plain(lua_State* lua, const AnyValue& value, const Plain& kind, const SchemaTable& schemas) {
    const auto* const record = value.get<FieldRecord>();
    if (!kind.own || !record) return push_value(lua, value, kind.type, schemas);
    lua_createtable(lua, 0, static_cast<int>(record->entries().size()));
    for (const FieldRecord::Entry& entry : record->entries()) {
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
    const auto* const first = to_reference(lua, 1);
    const auto* const second = to_reference(lua, 2);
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

} // namespace

void push_value_types(lua_State* lua) {
    static constexpr luaL_Reg functions[] = {
        {"copy", native<copy_of>}, {"key_less", key_less}, {"kind_of", native<name_kind>},
        {"no_entity", no_entity},  {nullptr, nullptr},
    };
    luaL_setfuncs(lua, functions, 0);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, metatable_tag<glm::vec3>);
    lua_setfield(lua, -2, "Vector");
    push_metatable(lua, metatable_tag<View>, "view");
    lua_setfield(lua, -2, "View");
    push_metatable(lua, metatable_tag<Pending>, "new entity");
    push_metatable(lua, metatable_tag<Reference>, "reference");
    lua_pushcfunction(lua, native<same_reference>);
    lua_setfield(lua, -2, "__eq");
    lua_pushlightuserdata(lua, nullptr);
    push_metatable(lua, metatable_tag<Entity>, "entity");
    lua_setmetatable(lua, -2);
    lua_pop(lua, 3);
}

void push_reply(lua_State* lua, const Reply& reply, const SchemaTable& schemas) {
    if (const auto* const view = std::get_if<View>(&reply)) return push_view(lua, *view);
    if (const auto* const pending = std::get_if<Pending>(&reply)) return push_userdata(lua, *pending);
    const Plain& plain = *std::get_if<Plain>(&reply);
    if (!plain.many) return push_plain(lua, plain.value, plain, schemas);
    lua_newtable(lua);
    lua_Integer count = 0;
    for (const AnyValue& value : *plain.value.get<AnyValue::List>()) {
        push_plain(lua, value, plain, schemas);
        lua_rawseti(lua, -2, ++count);
    }
}

} // namespace orrery::script
