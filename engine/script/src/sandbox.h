#pragma once

// Lua raises errors with longjmp, which runs no destructor. So each function here is of one of two kinds:
//
// - A native, and whatever it calls, is ordinary C++ and may throw. It uses only those parts of Lua's API that neither
//   allocate nor run metamethods, and leaves its result in a `Reply`.
// - A function that pushes may raise a Lua error. It throws nothing, and has no local with a destructor.

#include "program.h"

#include <orrery/world/accessor.h>

#include <lua.hpp>

namespace orrery::script {

/// A component or resource, or a part of one, as a system sees it. It reads and writes the world, and holds no copy.
struct View {
    const Type* type;
    const Accessor* accessor; ///< Null for the whole of a script's own component.
    Entity entity;            ///< Null for a resource.
};

/// An entity that a command will spawn.
struct Pending {
    std::size_t index;
    std::uint64_t resumption;
};

/// A scene, an asset or a soft reference, which scripts can only copy and compare.
using Reference = std::variant<SceneId, SoftRef, std::pair<std::uint64_t, TypeKey>>;

/// A value with what it takes to name its fields.
struct Plain {
    Value value;
    const ValueType* type = nullptr;
    const Type* own = nullptr;
    bool many = false; ///< Whether it is a list of such values.
};

using Reply = std::variant<Plain, View, Pending>;

/// What a task has asked to wait for.
struct Wait {
    std::optional<std::uint64_t> ticks; ///< With an event, the most.
    const Type* event = nullptr;
    Entity target;
    std::optional<NewEntity> spawned;
};

/// A new Lua state, in which a script's top level runs and then one of its functions. Since no state outlives that,
/// a run depends on nothing that ran before it, down to the count of its instructions and bytes.
class Sandbox {
public:
    /// `body` is null while the script is loaded, which fills in `loading`.
    Sandbox(std::shared_ptr<const Program> script, const Body* function);
    ~Sandbox();
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;

    static Sandbox& of(lua_State* lua) { return **static_cast<Sandbox**>(lua_getextraspace(lua)); }
    static Result<std::string> compile(const std::shared_ptr<const Program>& script, std::string_view text);

    /// Runs to the end, or until `wait` is set.
    Result<> resume();

    /// For natives.
    void charge(double instructions);
    void begin();
    int line() const;
    bool on_own_thread(lua_State* lua) const { return lua == thread_; }
    World& world() const { return program->schedule->world(); }

    /// Calls a native and pushes its reply.
    int call(lua_State* lua, Reply (*function)(Sandbox&, lua_State*));

    const std::shared_ptr<const Program> program;
    const Body* const body;
    Program* loading = nullptr;
    bool begun = false; ///< Whether the top level is over.

    // What the function is run with.
    std::optional<Commands> commands;
    const detail::Call* system_call = nullptr; ///< Null in a task.
    const detail::Signature* signature = nullptr;
    Entity owner;
    RandomStream random{0};

    std::map<std::pair<const Schema*, std::string>, Accessor> accessors;
    std::vector<NewEntity> spawned;
    std::uint64_t resumption = 0;
    std::optional<Wait> wait;
    Plain outcome; ///< Of the last wait.

private:
    static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size);
    static void count(lua_State* lua, lua_Debug* event);
    static int set_up(lua_State* lua);
    static int pay(lua_State* lua);

    void* move_block(void* block, std::size_t old_size, std::size_t size);
    void refill();
    bool exhausted() const { return instructions_ < 0 || refused_ != 0; }
    void enforce_limits(lua_State* lua);
    bool run_native(lua_State* lua, Reply (*function)(Sandbox&, lua_State*));
    Error failure(lua_State* lua) const;

    double instructions_ = 0; // That are left.
    std::size_t memory_ = 0;
    std::size_t live_ = 0;    // What the last whole collection left.
    std::size_t refused_ = 0; // The size of a block, until Lua has made room and asked again.
    int stopped_at_ = 0;      // The line at which a limit was first enforced.
    bool sealed_ = false;     // Whether the refusal is final.
    RandomStream body_random_{0};
    // The first blocks are cut from one, and never reused: malloc would take a third of a short run's time.
    std::size_t nursery_size_;
    std::size_t nursery_used_ = 0;
    std::unique_ptr<std::byte[]> nursery_;
    lua_State* state_;
    lua_State* thread_ = nullptr;
    Reply reply_;
    std::string problem_;
};

template <Reply (*Native)(Sandbox&, lua_State*)>
int native(lua_State* lua) {
    return Sandbox::of(lua).call(lua, Native);
}

// values.cpp. These push:

/// Makes the metatables, and puts them and the functions on values into the table on top of the stack.
void push_value_types(lua_State* lua);
void push_reply(lua_State* lua, const Reply& reply, const SchemaTable& schemas);

// And these are for natives:

/// Null if the value is something else.
const View* to_view(lua_State* lua, int index);
const Pending* to_pending(lua_State* lua, int index);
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
Value to_value(Sandbox& sandbox, lua_State* lua, int index, const ValueType& type, const std::string& place);
/// The fields that are given, of a type of either kind.
Value to_value(Sandbox& sandbox, lua_State* lua, int index, const Type& type);
std::size_t find_field(const Type& own, std::string_view name);

// bindings.cpp

/// Puts the functions on the world into the table on top of the stack. It pushes.
void push_bindings(lua_State* lua);
/// A copy of what a view shows.
Plain read(Sandbox& sandbox, const View& view);
/// None if it is another of the scripts' own events.
std::optional<Value> read_event(const Type& type, const void* event, const SchemaTable& schemas);

/// The id of the entity named `target`, if the event has one.
std::optional<std::uint32_t> target_field(const Type& event);

// scripts.cpp

Reply declare(Sandbox& sandbox, lua_State* lua);
void start_task(const std::shared_ptr<const Program>& program, const Body& body, Entity owner);

} // namespace orrery::script
