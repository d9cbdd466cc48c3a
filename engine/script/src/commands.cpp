// Changes of structure. They wait for the barrier, so each remembers its line in case the world refuses it there.

#include "bindings.h"
#include "storage.h"

namespace orrery::script {
namespace {

/// Gives the current line to the refusals of the engine's own commands that `record` records.
void record_with_line(const Sandbox& sandbox, lua_State* lua, FunctionRef<void()> record) {
    const auto earlier = std::make_shared<std::size_t>();
    sandbox.command_list->record([earlier](World&, CommandReport& report) { *earlier = report.messages.size(); });
    record();
    sandbox.command_list->record(
        [earlier, program = sandbox.program, line = sandbox.line(lua)](World&, CommandReport& report) {
            for (std::string& message : std::span(report.messages).subspan(*earlier))
                message.insert(0, program->at(line));
        });
}

void record_add(const Sandbox& sandbox, lua_State* lua, CommandTarget target, const Type& type, AnyValue value) {
    record_change(sandbox, lua, target, [&type, value = std::move(value)](World& world, Entity entity) {
        return add_value(world, entity, type, value);
    });
}

/// Takes the components, or a model or prefab and then those of its root.
Reply spawn_entity(Sandbox& sandbox, lua_State* lua) {
    const bool from_asset = lua_gettop(lua) > 1 || to_reference(lua, 1) || lua_type(lua, 1) == LUA_TSTRING;
    std::map<std::string_view, std::pair<const Type*, AnyValue>> components; // So that they are added in order of name.
    if (const int index = from_asset ? 2 : 1; !lua_isnoneornil(lua, index)) {
        each_field(lua, index, [&](std::string_view name, int value) {
            const Type& type = structural(sandbox, name);
            components[name] = {&type, checked(sandbox, type, to_value(sandbox, lua, value, type), true)};
        });
    }
    sandbox.charge(command_cost * static_cast<double>(components.size() + (from_asset ? 25 : 1)));

    if (from_asset) {
        Transform placement; // The load hooks of a prefab's parts run before the components are added.
        for (const auto& [name, component] : components) {
            if (component.first->key() != type_key<Transform>) continue;
            with_object(*component.first->schema, component.second, sandbox.world().schemas(),
                        [&](const void* object) { placement = *static_cast<const Transform*>(object); });
        }
        record_with_line(sandbox, lua, [&] { sandbox.spawned.push_back(spawn_asset(sandbox, lua, 1, placement)); });
    } else {
        sandbox.spawned.push_back(sandbox.commands().spawn());
    }
    for (auto& [name, component] : components)
        record_add(sandbox, lua, sandbox.spawned.back(), *component.first, std::move(component.second));
    return Pending{sandbox.spawned.size() - 1, sandbox.resumption};
}

Reply destroy_entity(Sandbox& sandbox, lua_State* lua) {
    return sandbox.commands().destroy(command_target(sandbox, lua, 1)), Reply();
}

Reply add_component(Sandbox& sandbox, lua_State* lua) {
    const CommandTarget target = command_target(sandbox, lua, 1);
    const Type& type = structural(sandbox, to_text(lua, 2));
    record_add(sandbox, lua, target, type, checked(sandbox, type, to_value(sandbox, lua, 3, type), true));
    return {};
}

Reply remove_component(Sandbox& sandbox, lua_State* lua) {
    const CommandTarget target = command_target(sandbox, lua, 1);
    const Type& type = structural(sandbox, to_text(lua, 2));
    record_change(sandbox, lua, target,
                  [&type](World& world, Entity entity) { return remove_value(world, entity, type), Result<>{}; });
    return {};
}

Reply reparent(Sandbox& sandbox, lua_State* lua) {
    const CommandTarget child = command_target(sandbox, lua, 1);
    const CommandTarget parent = lua_isnoneornil(lua, 2) ? CommandTarget() : command_target(sandbox, lua, 2);
    record_with_line(sandbox, lua, [&] { sandbox.commands().set_parent(child, parent); });
    return {};
}

Reply activate(Sandbox& sandbox, lua_State* lua) {
    const CommandTarget target = command_target(sandbox, lua, 1);
    if (!lua_isboolean(lua, 2)) throw_expected(lua, 2, "true or false");
    return sandbox.commands().set_active(target, lua_toboolean(lua, 2) != 0), Reply();
}

} // namespace

void record_change(const Sandbox& sandbox, lua_State* lua, std::optional<CommandTarget> target,
                   std::function<Result<>(World&, Entity)> change) {
    // The program keeps alive the types that `change` refers to.
    sandbox.commands().run(
        [program = sandbox.program, line = sandbox.line(lua), aimed = target.has_value(),
         change = std::move(change)](World& world, Entity entity) -> Result<> {
            if (aimed && (!world.alive(entity) || world.marked_for_destruction(entity))) return {};
            if (const Result<> done = change(world, entity); !done)
                return Error{program->at(line) + done.error().message};
            return {};
        },
        target.value_or(CommandTarget()));
}

Bindings command_bindings() {
    static constexpr luaL_Reg of_world[] = {
        {"add", in_game<add_component>},   {"destroy", in_game<destroy_entity>}, {"remove", in_game<remove_component>},
        {"set_active", in_game<activate>}, {"set_parent", in_game<reparent>},    {"spawn", in_game<spawn_entity>},
    };
    return {of_world, {}};
}

} // namespace orrery::script
