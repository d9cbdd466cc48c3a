// What a new Lua state is given before a script runs: the libraries, the natives, and the Lua under prelude/.

#include "bindings.h"

#include <cstdio>
#include <cstring>

namespace orrery::script {
namespace {

constexpr std::string_view library_text =
#include "library.lua.inc"

    constexpr std::string_view vectors_text =
#include "vectors.lua.inc"

        constexpr std::string_view engine_text =
#include "engine.lua.inc"

            constexpr std::string_view state_text =
#include "state.lua.inc"

                std::string compile_prelude_part(std::string_view text) {
    std::string code;
    const std::unique_ptr<lua_State, void (*)(lua_State*)> lua(luaL_newstate(), lua_close);
    ORRERY_CHECK(luaL_loadbufferx(lua.get(), text.data(), text.size(), "=prelude", "t") == LUA_OK,
                 lua_tostring(lua.get(), -1));
    lua_dump(lua.get(), append_code, &code, 1); // Without lines, so that errors name the script's.
    return code;
}

int pay_instructions(lua_State* lua) {
    return Sandbox::of(lua).pay(lua, lua_tonumber(lua, 1)), 0;
}

int call_metered(lua_State* lua) {
    const int count = lua_gettop(lua);
    luaL_checkstack(lua, count + LUA_MINSTACK, "too many arguments");
    lua_pushvalue(lua, lua_upvalueindex(2));
    for (int index = 1; index <= count; ++index) lua_pushvalue(lua, index);
    lua_call(lua, count, 1);
    Sandbox::of(lua).pay(lua, lua_tonumber(lua, -1));
    lua_pop(lua, 1);
    // Within this call, so that its errors give the name by which the script knows it.
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

/// Takes a C function without upvalues, and a function that says what a call of it costs.
int make_metered(lua_State* lua) {
    return lua_pushcclosure(lua, call_metered, 2), 1;
}

int current_line(lua_State* lua) {
    return lua_pushinteger(lua, Sandbox::of(lua).line(lua)), 1;
}

/// Iterates over the upvalues of a function of the script's: their position, name and value.
int next_upvalue(lua_State* lua) {
    lua_Debug function;
    lua_pushvalue(lua, 1);
    lua_getinfo(lua, ">S", &function);
    const int place = static_cast<int>(lua_tointeger(lua, 2)) + 1;
    const char* const name = std::strcmp(function.source, chunk_name) == 0 ? lua_getupvalue(lua, 1, place) : nullptr;
    if (!name) return 0;
    lua_pushinteger(lua, place);
    lua_pushstring(lua, name);
    lua_rotate(lua, -3, -1);
    return 3;
}

int metafield(lua_State* lua) {
    return luaL_getmetafield(lua, 1, lua_tostring(lua, 2)) == LUA_TNIL ? 0 : 1;
}

int draw_random(lua_State* lua) {
    const std::uint64_t bits = Sandbox::of(lua).random.bits();
    const int count = lua_gettop(lua);
    if (count == 0) return lua_pushnumber(lua, static_cast<double>(bits >> 11) * 0x1p-53), 1;
    const lua_Integer low = count > 1 ? luaL_checkinteger(lua, 1) : 1;
    const lua_Integer high = luaL_checkinteger(lua, count > 1 ? 2 : 1);
    if (count == 1 && high == 0) return lua_pushinteger(lua, static_cast<lua_Integer>(bits)), 1;
    luaL_argcheck(lua, low <= high, count, "interval is empty");
    const std::uint64_t span = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low) + 1;
    const std::uint64_t drawn = static_cast<std::uint64_t>(low) + (span == 0 ? bits : bits % span);
    lua_pushinteger(lua, static_cast<lua_Integer>(drawn));
    return 1;
}

Reply print_line(Sandbox& sandbox, lua_State* lua) {
    const std::string_view text = to_text(lua, 1);
    sandbox.charge(1000 + static_cast<double>(text.size()));
    // The top level runs again before each function, and a rollback runs ticks again.
    if (sandbox.loading || (sandbox.begun && !sandbox.program->schedule->resimulating())) {
        const std::string line = sandbox.program->at(sandbox.line(lua)) + std::string(text) + '\n';
        std::fwrite(line.data(), 1, line.size(), stderr); // Standard output is the report's.
    }
    return {};
}

/// Ends the top level, and returns the function's argument.
int begin_body(lua_State* lua) {
    Sandbox& sandbox = Sandbox::of(lua);
    sandbox.begin();
    if (!sandbox.system_call) {
        if (!sandbox.owner) return 0;
        return lua_pushlightuserdata(lua, std::bit_cast<void*>(sandbox.owner.bits())), 1;
    }
    const Time& time = sandbox.system_call->time;
    lua_createtable(lua, 0, 3);
    lua_pushinteger(lua, static_cast<lua_Integer>(time.tick));
    lua_setfield(lua, -2, "tick");
    lua_pushnumber(lua, time.step);
    lua_setfield(lua, -2, "step");
    lua_pushnumber(lua, time.seconds);
    lua_setfield(lua, -2, "seconds");
    return 1;
}

void set_functions(lua_State* lua, int table, std::span<const luaL_Reg> functions) {
    for (const luaL_Reg& function : functions) {
        lua_pushcfunction(lua, function.func);
        lua_setfield(lua, table, function.name);
    }
}

void push_natives(lua_State* lua) {
    static constexpr luaL_Reg functions[] = {
        {"begin", begin_body},         {"charge", pay_instructions}, {"line", current_line},
        {"metafield", metafield},      {"metered", make_metered},    {"next_upvalue", next_upvalue},
        {"print", native<print_line>}, {"random", draw_random},
    };
    lua_createtable(lua, 0, 32);
    const int natives = lua_gettop(lua);
    set_functions(lua, natives, functions);
    push_value_types(lua);
    lua_getfield(lua, natives, "View");
    set_functions(lua, natives + 1, view_metamethods());
    lua_pop(lua, 1);
    lua_createtable(lua, 0, 32);
    for (const Bindings& bindings : {asset_bindings(), command_bindings(), component_bindings(), declaration_bindings(),
                                     event_bindings(), task_bindings()}) {
        set_functions(lua, natives, bindings.for_prelude);
        set_functions(lua, natives + 1, bindings.of_world);
    }
    lua_setfield(lua, natives, "world");
}

} // namespace

const Prelude& compiled_prelude() {
    static const Prelude prelude{compile_prelude_part(library_text), compile_prelude_part(vectors_text),
                                 compile_prelude_part(engine_text), compile_prelude_part(state_text)};
    return prelude;
}

void push_environment(lua_State* lua, const Prelude& prelude) {
    luaL_openselectedlibs(lua, LUA_GLIBK | LUA_COLIBK | LUA_MATHLIBK | LUA_STRLIBK | LUA_TABLIBK | LUA_UTF8LIBK, 0);
    push_natives(lua);
    lua_createtable(lua, 0, 8); // What the parts share.
    for (const std::string& part : prelude) {
        if (luaL_loadbufferx(lua, part.data(), part.size(), "=prelude", "b") != LUA_OK) lua_error(lua);
        lua_pushvalue(lua, -3);
        lua_pushvalue(lua, -3);
        lua_call(lua, 2, &part == &prelude.back() ? 2 : 0);
    }
}

} // namespace orrery::script
