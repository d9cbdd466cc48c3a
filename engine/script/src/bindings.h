#pragma once

// What the natives behind the tables `world` and `orrery` have in common. All that fails here throws `Mistake`.

#include "values.h"

namespace orrery::script {

/// The natives of one file.
struct Bindings {
    std::span<const luaL_Reg> of_world;
    std::span<const luaL_Reg> for_prelude; ///< Which wraps them.
};

Bindings asset_bindings();
Bindings command_bindings();
Bindings component_bindings();
Bindings declaration_bindings();
Bindings event_bindings();
Bindings task_bindings();
std::span<const luaL_Reg> view_metamethods();

template <Reply (*Native)(Sandbox&, lua_State*)>
Reply once_begun(Sandbox& sandbox, lua_State* lua) {
    if (!sandbox.begun) throw Mistake("the world is for systems and tasks; the top level only declares them");
    return Native(sandbox, lua);
}

template <Reply (*Native)(Sandbox&, lua_State*)>
constexpr lua_CFunction in_game = native<once_begun<Native>>;

/// In instructions. It also bounds what a run can make the engine allocate.
inline constexpr double command_cost = 200;

template <class T>
T take(Result<T> result, const std::string& place = {}) {
    if (!result) throw Mistake(place + result.error().message);
    return *std::move(result);
}

inline void take(const Result<>& result) {
    if (!result) throw Mistake(result.error().message);
}

// arguments.cpp

bool lists(const std::vector<std::string>& names, const Type& type);
[[noreturn]] void throw_undeclared(const Sandbox& sandbox, const Type& type, const std::string& list);
void need_read(const Sandbox& sandbox, const Type& type);
void need_write(const Sandbox& sandbox, const Type& type);

Entity living(const Sandbox& sandbox, lua_State* lua, int index);
NewEntity new_entity(const Sandbox& sandbox, const Pending& pending);
/// A living entity or a new one. It charges for the command.
CommandTarget command_target(Sandbox& sandbox, lua_State* lua, int index);
/// A component that is not derived from others.
const Type& structural(const Sandbox& sandbox, std::string_view name);
/// Checks a value. If `whole`, what it leaves out is then the default.
AnyValue checked(const Sandbox& sandbox, const Type& type, const AnyValue& value, bool whole);

// views.cpp

View view_of(Sandbox& sandbox, const Type& type, Entity entity);
/// A system gets a view of anything that has parts. A task gets a copy, since it may wait.
Reply present(Sandbox& sandbox, const View& view);

// commands.cpp

/// Records `change(world, entity)`, unless an entity that is given ends first. A refusal names the current line.
void record_change(const Sandbox& sandbox, lua_State* lua, std::optional<CommandTarget> target,
                   std::function<Result<>(World&, Entity)> change);

// events.cpp

/// None if it is another of the scripts' own events.
std::optional<AnyValue> read_event(const Type& type, const void* event, const SchemaTable& schemas);
/// The id of the entity named `target`, if the event has one.
std::optional<std::uint32_t> target_field(const Type& event);

// assets.cpp

/// Loads what the top level has declared.
Result<> load_assets(Program& program);
/// Records the spawning of the model or prefab at `index`.
NewEntity spawn_asset(const Sandbox& sandbox, lua_State* lua, int index, const Transform& placement);

} // namespace orrery::script
