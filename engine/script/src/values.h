#pragma once

// Between Lua's values and the engine's. An entity is a light userdata that holds its bits, so it compares by value,
// can be a key, and costs no allocation. A view is a userdata; that of a vector is wrapped in a table, under the key
// `false`, because Lua lets only a table equal a `vec3`.

#include "sandbox.h"

namespace orrery::script {

/// The registry holds each metatable under this address.
template <class T>
constexpr TypeKey metatable_tag = type_key<T>;

inline constexpr std::array<const char*, 4> axis_names{"x", "y", "z", "w"};

inline bool has_axes(const ValueType& type) {
    return type.count >= 2 && type.count <= axis_names.size() && type.element->kind == ValueKind::Float;
}

// These push.

/// Makes the metatables, and puts them and the functions on values into the table on top of the stack.
void push_value_types(lua_State* lua);
void push_reply(lua_State* lua, const Reply& reply, const SchemaTable& schemas);

// These are for natives.

/// Null if the value is something else.
View* to_view(lua_State* lua, int index);
const Pending* to_pending(lua_State* lua, int index);
const Reference* to_reference(lua_State* lua, int index);
std::optional<Entity> to_entity(lua_State* lua, int index);

/// "a string", "nil" or "an entity", say.
std::string kind_of(lua_State* lua, int index);
[[noreturn]] void throw_expected(lua_State* lua, int index, const std::string& wanted);
std::string_view to_text(lua_State* lua, int index, const char* wanted = "a name");
std::int64_t to_integer(lua_State* lua, int index, std::int64_t least, std::int64_t most);
/// Calls `visit` with each key, and the index of its value.
void each_field(lua_State* lua, int index, FunctionRef<void(std::string_view key, int value)> visit);
/// Calls `visit` with the index of each element.
void each_element(lua_State* lua, int index, FunctionRef<void(int element)> visit);
/// `place` is for messages.
AnyValue to_value(Sandbox& sandbox, lua_State* lua, int index, const ValueType& type, const std::string& place);
/// The fields that are given, of a type of either kind.
AnyValue to_value(Sandbox& sandbox, lua_State* lua, int index, const Type& type);
std::size_t find_field(const Type& own, std::string_view name);

/// A copy of what a view shows.
Plain read(Sandbox& sandbox, const View& view);

} // namespace orrery::script
