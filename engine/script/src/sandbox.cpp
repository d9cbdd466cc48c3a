// A Lua state, its limits and its errors.

#include "sandbox.h"

#include "values.h"

#include <charconv>
#include <cstdlib>
#include <cstring>

namespace orrery::script {
namespace {

constexpr std::string_view message_prefix = "script:";

constexpr int hook_period = 100;
constexpr double bytes_per_instruction = 32;
constexpr double native_cost = 20;
constexpr std::size_t nursery_bytes = std::size_t{112} << 10;
constexpr unsigned hash_seed = 0x0BB3;

constexpr int deepest_call_searched = 64;

/// The line of the call at that level of the stack; 0 if it is not in the script, and none if there is no such call.
std::optional<int> line_at_level(lua_State* lua, int level) {
    lua_Debug frame;
    if (level >= deepest_call_searched || lua_getstack(lua, level, &frame) == 0) return {};
    lua_getinfo(lua, "Sl", &frame);
    return frame.currentline > 0 && std::strcmp(frame.source, chunk_name) == 0 ? frame.currentline : 0;
}

int innermost_line(lua_State* lua) {
    for (int level = 0; const std::optional<int> line = line_at_level(lua, level); ++level) {
        if (*line != 0) return *line;
    }
    return 0;
}

/// " (called from line 7, from line 30)", for an error at `place`; or nothing.
std::string describe_callers(lua_State* lua, int place) {
    constexpr std::size_t most = 4;
    std::vector<int> lines;
    for (int level = 0; const std::optional<int> line = line_at_level(lua, level); ++level) {
        if (*line != 0 && std::ranges::count(lines, *line) == 0) lines.push_back(*line);
    }
    // With a level, `error` blames one of the callers. A place within a coroutine is not among them.
    if (const auto blamed = std::ranges::find(lines, place); blamed != lines.end())
        lines.erase(lines.begin(), blamed + 1);
    lines.resize(std::min(lines.size(), most));
    std::string text;
    for (const int line : lines) text += (text.empty() ? " (called from line " : ", from line ") + std::to_string(line);
    return text.empty() ? text : text + ')';
}

/// Takes the place off the start of one of Lua's messages. Returns its line, or 0 if that is not in the script.
int take_line(std::string& message) {
    int line = 0;
    if (message.starts_with(message_prefix))
        std::from_chars(message.data() + message_prefix.size(), message.data() + message.size(), line);
    if (line != 0 || message.starts_with("?:")) message.erase(0, message.find(' ') + 1); // The prelude has no name.
    return line;
}

} // namespace

int append_code(lua_State* /*lua*/, const void* bytes, std::size_t size, void* code) noexcept {
    if (size > 0) static_cast<std::string*>(code)->append(static_cast<const char*>(bytes), size);
    return 0;
}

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

int Sandbox::line(lua_State* lua) const {
    const int own = innermost_line(lua);
    return own != 0 || !thread_ ? own : innermost_line(thread_);
}

void Sandbox::charge(double instructions) {
    instructions_ -= instructions;
    if (exhausted()) throw Mistake("a limit is reached");
}

void Sandbox::enforce_limits(lua_State* lua) {
    if (!exhausted()) return;
    sealed_ = true;
    if (stopped_at_ == 0) stopped_at_ = line(lua);
    lua_pushboolean(lua, 0); // `failure` knows why, and this takes no memory.
    lua_error(lua);
}

void Sandbox::count(lua_State* lua, lua_Debug* /*event*/) {
    Sandbox& sandbox = of(lua);
    sandbox.instructions_ -= hook_period;
    sandbox.enforce_limits(lua);
    if (sandbox.memory_ > sandbox.collect_from_) {
        sandbox.collect_from_ = std::numeric_limits<std::size_t>::max();
        lua_gc(lua, LUA_GCRESTART);
    }
}

void Sandbox::pay(lua_State* lua, double instructions) {
    if (instructions > 0) instructions_ -= instructions;
    // The library's buffers give up at the first refusal, so garbage has to go before one is asked for.
    if (const std::size_t room = program->limits.memory - live_; memory_ > live_ + room / 4) {
        instructions_ -= static_cast<double>(memory_) / bytes_per_instruction / 4;
        lua_gc(lua, LUA_GCCOLLECT);
        live_ = memory_;
    }
    enforce_limits(lua);
}

bool Sandbox::run_native(lua_State* lua, Reply (*function)(Sandbox&, lua_State*)) {
    try {
        charge(native_cost);
        reply_ = function(*this, lua);
        return true;
    } catch (...) {
        problem_ = detail::describe_exception(std::current_exception());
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
    lua_gc(lua, LUA_GCSTOP); // Most runs are over before collecting is worth its time. `count` starts it.
    push_environment(lua, *static_cast<const Prelude*>(lua_touserdata(lua, 1)));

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
    sandbox.collect_from_ = 2 * sandbox.memory_;
    return 1;
}

Error Sandbox::failure(lua_State* lua) const {
    std::string cause;
    int place = stopped_at_;
    if (refused_ != 0 || !lua) {
        cause = "it needs more than its limit of " + std::to_string(program->limits.memory) + " bytes of memory";
    } else if (instructions_ < 0) {
        cause = "it ran past its limit of " + std::to_string(program->limits.instructions) + " instructions";
    } else if (lua_status(lua) == LUA_YIELD) {
        cause = "it yields outside a coroutine; to wait, use world.wait in a task";
    } else if (lua_type(lua, -1) == LUA_TSTRING) {
        cause = lua_tostring(lua, -1);
        place = take_line(cause);
        if (!thread_ && cause.find("near '<\\") != std::string::npos)
            cause += "; write code in plain ASCII, with straight quotes and ordinary spaces";
    } else {
        cause = "it raised an error that is " + kind_of(lua, -1) + ", and not a string";
    }
    if (place == 0 && thread_) place = line(thread_);
    if (place == 0) place = body ? body->line : 1;
    return {program->at(place) + cause + (thread_ ? describe_callers(thread_, place) : "")};
}

Result<std::string> Sandbox::compile(const std::shared_ptr<const Program>& script, std::string_view text) {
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
        lua_pushlightuserdata(state_, const_cast<Prelude*>(&compiled_prelude()));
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

Result<> Sandbox::resume_or_fall_back() {
    Result<> ran = resume();
    if (ran || !program->fallback) return ran;
    wait.reset();
    const std::scoped_lock lock(program->shared->mutex);
    program->shared->failures.emplace_back(program, ran.error());
    return {};
}

} // namespace orrery::script
