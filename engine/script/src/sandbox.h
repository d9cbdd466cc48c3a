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

/// The same for every script, so that neither its messages nor its use of memory depend on where its file is.
inline constexpr const char* chunk_name = "=script";

/// A component or resource, or a part of one, as a system sees it. It reads and writes the world.
struct View {
    const Type* type;
    const Accessor* accessor; ///< Null for the whole of a script's own component.
    Entity entity;            ///< Null for a resource.
    /// A view of a vector writes the world too, but reads these, which are as they were when it was made. Otherwise
    /// `a.position, b.position = b.position, a.position` would lose one of the two.
    std::array<double, 4> axes{};
    std::size_t axis_count = 0;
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
    AnyValue value;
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
    /// The same, but it fails only if there is no older program to go back to.
    Result<> resume_or_fall_back();

    /// For natives.
    void charge(double instructions);
    void begin();
    /// Of the innermost call that is in the script: on `lua`, or else on the thread that resumed it. 0 if none is.
    int line(lua_State* lua) const;
    bool on_own_thread(lua_State* lua) const { return lua == thread_; }
    World& world() const { return program->schedule->world(); }
    Commands commands() const { return Commands(*command_list); }

    /// For functions that push: charges, and raises the error of a limit that has been reached.
    void pay(lua_State* lua, double instructions);
    /// Calls a native and pushes its reply.
    int call(lua_State* lua, Reply (*function)(Sandbox&, lua_State*));

    const std::shared_ptr<const Program> program;
    const Body* const body;
    Program* loading = nullptr;
    bool begun = false; ///< Whether the top level is over.

    // What the function is run with.
    detail::CommandList* command_list = nullptr;
    const detail::Call* system_call = nullptr; ///< Null in a task.
    const detail::Signature* signature = nullptr;
    Entity owner;
    RandomStream random{0};

    std::map<std::pair<const Schema*, std::string>, Accessor> accessors;
    std::vector<NewEntity> spawned;
    std::uint64_t resumption = 0;
    std::uint64_t tasks_started = 0;
    std::optional<Wait> wait;
    Plain outcome; ///< Of the last wait.

private:
    static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size);
    static void count(lua_State* lua, lua_Debug* event);
    static int set_up(lua_State* lua);

    void* move_block(void* block, std::size_t old_size, std::size_t size);
    void refill();
    bool exhausted() const { return instructions_ < 0 || refused_ != 0; }
    void enforce_limits(lua_State* lua);
    bool run_native(lua_State* lua, Reply (*function)(Sandbox&, lua_State*));
    Error failure(lua_State* lua) const;

    double instructions_ = 0; // That are left.
    std::size_t memory_ = 0;
    std::size_t live_ = 0;         // What the last whole collection left.
    std::size_t collect_from_ = 0; // The use of memory at which the collector starts.
    std::size_t refused_ = 0;      // The size of a block, until Lua has made room and asked again.
    int stopped_at_ = 0;           // The line at which a limit was first enforced.
    bool sealed_ = false;          // Whether the refusal is final.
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

/// A `lua_Writer` for a `std::string`.
int append_code(lua_State* lua, const void* bytes, std::size_t size, void* code) noexcept;

/// The compiled parts of the prelude, in the order in which they run.
using Prelude = std::array<std::string, 4>;
const Prelude& compiled_prelude();
/// Opens the libraries and runs the prelude. Pushes the script's globals and the function to resume.
void push_environment(lua_State* lua, const Prelude& prelude);

} // namespace orrery::script
