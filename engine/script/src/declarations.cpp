// The types, systems and tasks that a script's top level declares.

#include "bindings.h"
#include "type_names.h"

#include <orrery/core/detail/nearest_name.h>
#include <orrery/reflect/detail/validate.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::script {
namespace {

constexpr std::array<std::string_view, 7> phase_names{"Startup",   "Input",   "Gameplay", "Physics",
                                                      "Animation", "Cleanup", "Transform"};

void check_name(std::string_view name) {
    const auto plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter > 127; };
    if (name.empty() || !std::ranges::all_of(name, plain))
        throw Mistake(in_quotes(name) + " is no name; use letters, digits and _");
}

OwnField read_own_field(Sandbox& sandbox, lua_State* lua, std::string_view name, int index) {
    check_name(name);
    OwnField field{std::string(name), &value_type<glm::vec3>, "vector", {}};
    switch (lua_type(lua, index)) {
    case LUA_TBOOLEAN: field.type = &value_type<bool>, field.member = "flag"; break;
    case LUA_TNUMBER: field.type = &value_type<double>, field.member = "number"; break;
    case LUA_TSTRING: field.type = &value_type<std::string>, field.member = "text"; break;
    case LUA_TLIGHTUSERDATA: field.type = &value_type<Entity>, field.member = "entity"; break;
    default: break;
    }
    const bool possible = !field.type->elements || lua_istable(lua, index);
    const Result<AnyValue> initial =
        detail::validate(possible ? to_value(sandbox, lua, index, *field.type, field.name) : AnyValue(), {},
                         *field.type, {}, sandbox.world().schemas());
    if (!initial)
        throw Mistake("the default of " + field.name + " is a boolean, number, string, vec3 or orrery.no_entity");
    field.initial = *initial;
    field.integer = lua_isinteger(lua, index) != 0;
    return field;
}

void check_fits_event(const Type& type) {
    std::size_t numbers = 0;
    std::size_t entities = 0;
    for (const OwnField& field : type.fields) {
        if (field.type->kind == ValueKind::String) throw Mistake("an event is plain data, and holds no string");
        (field.type->kind == ValueKind::EntityHandle ? entities : numbers) +=
            std::max<std::size_t>(field.type->count, 1);
    }
    if (const ScriptEvent room; numbers > room.numbers.size() || entities > room.entities.size())
        throw Mistake("an event holds at most 12 numbers, of which a vec3 takes 3, and 4 entities");
}

void declare_type(Sandbox& sandbox, lua_State* lua, std::string_view name, TypeKey carrier) {
    Program& program = *sandbox.loading;
    // Only the engine's types give up their short names.
    const auto taken = program.names.find(name);
    if (taken != program.names.end() && (!taken->second || taken->second->own || !is_engines(*taken->second->schema)))
        throw Mistake("there is a type " + in_quotes(name) + " already");
    Type type{std::string(name), sandbox.world().schemas().find(carrier), true, {}, sandbox.line(lua)};
    if (!lua_isnoneornil(lua, 3)) {
        each_field(lua, 3, [&](std::string_view field, int value) {
            type.fields.push_back(read_own_field(sandbox, lua, field, value));
        });
    }
    std::ranges::sort(type.fields, {}, &OwnField::name);
    if (carrier == type_key<ScriptEvent>) check_fits_event(type);
    program.names[std::string(name)] = &program.types.emplace_back(std::move(type));
}

void read_option(const Program& program, lua_State* lua, std::string_view key, int value, Declaration& system) {
    const auto read_names = [&](std::vector<std::string>& names, const Type& (Program::*find)(std::string_view) const) {
        each_element(lua, value, [&](int element) {
            const std::string_view name = to_text(lua, element);
            names.emplace_back(find ? (program.*find)(name).name : name);
        });
    };
    if (key == "after") return read_names(system.after, nullptr);
    if (key == "before") return read_names(system.before, nullptr);
    if (key == "reads") return read_names(system.reads, &Program::component);
    if (key == "writes") return read_names(system.writes, &Program::component);
    if (key == "receives") return read_names(system.receives, &Program::event);
    if (key == "sends") return read_names(system.sends, &Program::event);
    if (key == "every" || key == "offset") {
        (key == "every" ? system.every : system.offset) =
            static_cast<std::uint32_t>(to_integer(lua, value, key == "every" ? 1 : 0, UINT32_MAX));
    } else if (key == "phase") {
        const std::string_view name = to_text(lua, value);
        const auto* const phase = std::ranges::find(phase_names, name);
        if (phase == phase_names.end())
            throw Mistake("scripts have no phase " + in_quotes(name) + detail::suggest_name(name, phase_names));
        system.phase = static_cast<Phase>(phase - phase_names.begin());
    } else {
        constexpr std::array<std::string_view, 9> options{"after", "before",   "every", "offset", "phase",
                                                          "reads", "receives", "sends", "writes"};
        throw Mistake("a system has no option " + in_quotes(key) + detail::suggest_name(key, options));
    }
}

void declare_body(Sandbox& sandbox, lua_State* lua, std::string_view name, bool task) {
    Program& program = *sandbox.loading;
    if (std::ranges::count(program.bodies, name, &Body::name) > 0)
        throw Mistake("there is a system or task " + in_quotes(name) + " already");
    Body body{{std::string(name)}, task, sandbox.line(lua)};
    if (!task)
        each_field(lua, 3, [&](std::string_view key, int value) { read_option(program, lua, key, value, body); });
    for (const std::string& written : body.writes) {
        if (detail::is_derived(program.type(written).key()))
            throw Mistake(written + " follows from other components, and is read-only");
    }
    program.bodies.push_back(std::move(body));
}

Reply declare(Sandbox& sandbox, lua_State* lua) {
    if (!sandbox.loading) return {}; // The program has it already.
    const std::string_view kind = to_text(lua, 1);
    const std::string_view name = to_text(lua, 2);
    check_name(name);
    sandbox.charge(1000 + static_cast<double>(sandbox.loading->bodies.size()));
    if (kind == "system" || kind == "task") {
        declare_body(sandbox, lua, name, kind == "task");
    } else {
        declare_type(sandbox, lua, name, kind == "event" ? type_key<ScriptEvent> : type_key<ScriptData>);
    }
    return {};
}

} // namespace

Bindings declaration_bindings() {
    static constexpr luaL_Reg for_prelude[] = {
        {"declare", native<declare>},
    };
    return {{}, for_prelude};
}

} // namespace orrery::script
