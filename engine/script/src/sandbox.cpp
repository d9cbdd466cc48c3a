// A Lua state, its limits and its errors.

#include "sandbox.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace orrery::script {
namespace {

// The same for every script, so that neither its messages nor its use of memory depend on where its file is.
constexpr const char* chunk_name = "=script";
constexpr std::string_view message_prefix = "script:";

constexpr int hook_period = 100;
constexpr double bytes_per_instruction = 32;
constexpr double native_cost = 20;
constexpr std::size_t nursery_bytes = std::size_t{112} << 10;
constexpr unsigned hash_seed = 0x0BB3;

constexpr std::string_view prelude_text =
#include "prelude.lua.inc"

    int append_code(lua_State* /*lua*/, const void* bytes, std::size_t size, void* code) noexcept {
    if (size > 0) static_cast<std::string*>(code)->append(static_cast<const char*>(bytes), size);
    return 0;
}

const std::string& prelude_code() {
    static const std::string code = [] {
        std::string compiled;
        const std::unique_ptr<lua_State, void (*)(lua_State*)> lua(luaL_newstate(), lua_close);
        ORRERY_CHECK(luaL_loadbufferx(lua.get(), prelude_text.data(), prelude_text.size(), "=prelude", "t") == LUA_OK,
                     lua_tostring(lua.get(), -1));
        lua_dump(lua.get(), append_code, &compiled, 1); // Without lines, so that errors name the script's.
        return compiled;
    }();
    return code;
}

/// Of the innermost call that is in the script; 0 if none is.
int script_line(lua_State* lua) {
    lua_Debug frame;
    for (int level = 0; level < 64 && lua_getstack(lua, level, &frame) != 0; ++level) {
        lua_getinfo(lua, "Sl", &frame);
        if (frame.currentline > 0 && std::strcmp(frame.source, chunk_name) == 0) return frame.currentline;
    }
    return 0;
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
        const std::string line =
            sandbox.program->file + ':' + std::to_string(script_line(lua)) + ": " + std::string(text) + '\n';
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

} // namespace

Sandbox::Sandbox(std::shared_ptr<const Program> script, const Body* function)
    : program(std::move(script)),
      body(function),
      nursery_size_(body && body->task ? 0 : nursery_bytes), // A task may wait for long, beside many others.
      nursery_(std::make_unique_for_overwrite<std::byte[]>(nursery_size_)),
      state_(lua_newstate(allocate, this, hash_seed)) {
    if (state_) *static_cast<Sandbox**>(lua_getextraspace(state_)) = this;
    refill();
}

Sandbox::~Sandbox() {
    if (state_) lua_close(state_);
}

void* Sandbox::move_block(void* block, std::size_t old_size, std::size_t size) {
    const std::uintptr_t place = std::bit_cast<std::uintptr_t>(block) - std::bit_cast<std::uintptr_t>(nursery_.get());
    const bool on_heap = block && place >= nursery_size_;
    if (size == 0) return on_heap ? std::free(block) : void(), nullptr;
    if (on_heap) return std::realloc(block, size);
    if (size <= old_size) return block;
    constexpr std::size_t grain = alignof(std::max_align_t);
    void* const moved =
        size > nursery_size_ - nursery_used_
            ? std::malloc(size)
            : &nursery_[std::exchange(nursery_used_, nursery_used_ + (size + grain - 1) / grain * grain)];
    if (moved && block) std::memcpy(moved, block, old_size);
    return moved;
}

void* Sandbox::allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
    Sandbox& sandbox = *static_cast<Sandbox*>(self);
    const std::size_t had = block ? old_size : 0;
    if (size == 0) return sandbox.memory_ -= had, sandbox.move_block(block, had, 0);
    const bool fits = size <= had || size - had <= sandbox.program->limits.memory - sandbox.memory_;
    void* const moved = fits ? sandbox.move_block(block, had, size) : nullptr;
    if (!moved) {
        // Lua now collects all its garbage and asks once more, which is work too.
        sandbox.instructions_ -= static_cast<double>(sandbox.memory_) / bytes_per_instruction;
        sandbox.refused_ = size;
        return nullptr;
    }
    if (size == sandbox.refused_ && !sandbox.sealed_) sandbox.refused_ = 0;
    if (size > had) sandbox.instructions_ -= static_cast<double>(size - had) / bytes_per_instruction;
    sandbox.memory_ += size - had;
    return moved;
}

void Sandbox::refill() {
    instructions_ = static_cast<double>(program->limits.instructions);
}

void Sandbox::begin() {
    refill();
    begun = true;
    random = body_random_;
}

int Sandbox::line() const {
    return script_line(thread_);
}

void Sandbox::charge(double instructions) {
    instructions_ -= instructions;
    if (exhausted()) throw Mistake("a limit is reached");
}

void Sandbox::enforce_limits(lua_State* lua) {
    if (!exhausted()) return;
    sealed_ = true;
    if (stopped_at_ == 0) stopped_at_ = script_line(lua);
    lua_pushboolean(lua, 0); // `failure` knows why, and this takes no memory.
    lua_error(lua);
}

void Sandbox::count(lua_State* lua, lua_Debug* /*event*/) {
    of(lua).instructions_ -= hook_period;
    of(lua).enforce_limits(lua);
}

int Sandbox::pay(lua_State* lua) {
    Sandbox& sandbox = of(lua);
    if (const double cost = lua_tonumber(lua, 1); cost > 0) sandbox.instructions_ -= cost;
    // The library's buffers give up at the first refusal, so garbage has to go before one is asked for.
    const std::size_t room = sandbox.program->limits.memory - sandbox.live_;
    if (sandbox.memory_ > sandbox.live_ + room / 4) {
        sandbox.instructions_ -= static_cast<double>(sandbox.memory_) / bytes_per_instruction / 4;
        lua_gc(lua, LUA_GCCOLLECT);
        sandbox.live_ = sandbox.memory_;
    }
    sandbox.enforce_limits(lua);
    return 0;
}

bool Sandbox::run_native(lua_State* lua, Reply (*function)(Sandbox&, lua_State*)) {
    try {
        charge(native_cost);
        reply_ = function(*this, lua);
        return true;
    } catch (...) {
        problem_ = describe_exception(std::current_exception());
        return false;
    }
}

int Sandbox::call(lua_State* lua, Reply (*function)(Sandbox&, lua_State*)) {
    const bool done = run_native(lua, function);
    lua_settop(lua, 0);
    enforce_limits(lua);
    if (!done) return luaL_error(lua, "%s", problem_.c_str());
    push_reply(lua, reply_, world().schemas());
    return 1;
}

int Sandbox::set_up(lua_State* lua) {
    Sandbox& sandbox = of(lua);
    const auto& prelude = *static_cast<const std::string*>(lua_touserdata(lua, 1));
    lua_gc(lua, LUA_GCSTOP); // Setting up leaves next to no garbage.
    luaL_openselectedlibs(lua, LUA_GLIBK | LUA_COLIBK | LUA_MATHLIBK | LUA_STRLIBK | LUA_TABLIBK | LUA_UTF8LIBK, 0);
    if (luaL_loadbufferx(lua, prelude.data(), prelude.size(), "=prelude", "b") != LUA_OK) return lua_error(lua);
    static constexpr luaL_Reg functions[] = {
        {"begin", begin_body},         {"charge", pay},         {"declare", native<declare>},
        {"metafield", metafield},      {"random", draw_random}, {"next_upvalue", next_upvalue},
        {"print", native<print_line>}, {nullptr, nullptr},
    };
    lua_createtable(lua, 0, 32);
    luaL_setfuncs(lua, functions, 0);
    push_value_types(lua);
    push_bindings(lua);
    lua_call(lua, 1, 2); // Leaves the globals and the function to resume.

    const std::string& code = sandbox.program->code;
    if (luaL_loadbufferx(lua, code.data(), code.size(), chunk_name, "b") != LUA_OK) return lua_error(lua);
    lua_pushvalue(lua, -3);
    lua_setupvalue(lua, -2, 1);
    lua_pushinteger(lua, sandbox.body ? sandbox.body - sandbox.program->bodies.data() + 1 : 0);

    // A thread keeps its calls after an error of any kind, so the line can always be found.
    lua_State* const thread = lua_newthread(lua);
    lua_insert(lua, -4);
    lua_xmove(lua, thread, 3);
    lua_sethook(thread, count, LUA_MASKCOUNT, hook_period); // Coroutines inherit it.
    sandbox.thread_ = thread;
    lua_gc(lua, LUA_GCRESTART);
    return 1;
}

Error Sandbox::failure(lua_State* lua) const {
    std::string cause;
    if (refused_ != 0 || !lua) {
        cause = "it needs more than its limit of " + std::to_string(program->limits.memory) + " bytes of memory";
    } else if (instructions_ < 0) {
        cause = "it ran past its limit of " + std::to_string(program->limits.instructions) + " instructions";
    } else if (lua_status(lua) == LUA_YIELD) {
        cause = "it yields outside a coroutine; to wait, use world.wait in a task";
    } else if (lua_type(lua, -1) == LUA_TSTRING) {
        cause = lua_tostring(lua, -1);
        if (cause.starts_with(message_prefix)) return {program->file + ':' + cause.substr(message_prefix.size())};
        if (cause.starts_with("?:")) cause.erase(0, cause.find(' ') + 1); // A place in the prelude.
    } else {
        cause = "it raised an error that is " + kind_of(lua, -1) + ", and not a string";
    }
    int place = stopped_at_;
    if (place == 0 && thread_) place = line();
    if (place == 0) place = body ? body->line : 1;
    return {program->file + ':' + std::to_string(place) + ": " + cause};
}

Result<std::string> Sandbox::compile(const std::shared_ptr<const Program>& script, std::string_view text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        return Error{script->file + ":1: it is UTF-16; save it as UTF-8"};
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    if (text.starts_with("#!")) text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    const Sandbox sandbox(script, nullptr);
    lua_State* const lua = sandbox.state_;
    if (!lua || luaL_loadbufferx(lua, text.data(), text.size(), chunk_name, "t") != LUA_OK) return sandbox.failure(lua);
    std::string code;
    // Dumping allocates, so it may raise an error.
    const lua_CFunction dump = [](lua_State* inner) {
        void* const to = lua_touserdata(inner, 2);
        lua_settop(inner, 1);
        return lua_dump(inner, append_code, to, 0), 0;
    };
    lua_pushcfunction(lua, dump);
    lua_insert(lua, -2);
    lua_pushlightuserdata(lua, &code);
    if (lua_pcall(lua, 2, 0, 0) != LUA_OK) return sandbox.failure(lua);
    return code;
}

Result<> Sandbox::resume() {
    if (!state_) return failure(nullptr);
    const bool first = !thread_;
    if (first) {
        // The top level draws the same numbers each time that it runs.
        body_random_ = std::exchange(random, RandomStream(0));
        lua_pushcfunction(state_, set_up);
        lua_pushlightuserdata(state_, const_cast<std::string*>(&prelude_code()));
        if (lua_pcall(state_, 1, 1, 0) != LUA_OK) return failure(state_);
    }
    refill();
    wait.reset();
    spawned.clear();
    ++resumption;
    int results = 0;
    const int status = lua_resume(thread_, nullptr, first ? 2 : 0, &results);
    if (exhausted() || (status != LUA_OK && !(status == LUA_YIELD && wait))) return failure(thread_);
    return {};
}

} // namespace orrery::script
