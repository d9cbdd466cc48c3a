// What natives check before they act: the declared access, and their arguments.

#include "bindings.h"

#include <orrery/reflect/detail/validate.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::script {

bool lists(const std::vector<std::string>& names, const Type& type) {
    return std::ranges::find(names, type.name) != names.end();
}

void throw_undeclared(const Sandbox& sandbox, const Type& type, const std::string& list) {
    throw Mistake("system \"" + sandbox.body->name + "\" lacks this access; add \"" + type.name + "\" to its " + list);
}

void need_read(const Sandbox& sandbox, const Type& type) {
    if (!sandbox.body->task && !lists(sandbox.body->reads, type) && !lists(sandbox.body->writes, type))
        throw_undeclared(sandbox, type, "reads");
}

void need_write(const Sandbox& sandbox, const Type& type) {
    if (!sandbox.body->task && !lists(sandbox.body->writes, type)) throw_undeclared(sandbox, type, "writes");
}

Entity living(const Sandbox& sandbox, lua_State* lua, int index) {
    const std::optional<Entity> entity = to_entity(lua, index);
    if (!entity) throw_expected(lua, index, "an entity");
    if (!sandbox.world().alive(*entity))
        throw Mistake("entity " + to_string(*entity) + " has ended; ask world.alive first");
    return *entity;
}

NewEntity new_entity(const Sandbox& sandbox, const Pending& pending) {
    if (pending.resumption != sandbox.resumption)
        throw Mistake("a new entity lasts until the next wait; get its handle from world.spawned");
    return sandbox.spawned[pending.index];
}

CommandTarget command_target(Sandbox& sandbox, lua_State* lua, int index) {
    sandbox.charge(command_cost);
    const Pending* const pending = to_pending(lua, index);
    return pending ? CommandTarget(new_entity(sandbox, *pending)) : CommandTarget(living(sandbox, lua, index));
}

const Type& structural(const Sandbox& sandbox, std::string_view name) {
    const Type& type = sandbox.program->component(name);
    if (detail::is_derived(type.key())) throw Mistake(type.name + " follows from other components, and is read-only");
    return type;
}

AnyValue checked(const Sandbox& sandbox, const Type& type, const AnyValue& value, bool whole) {
    const Schemas& schemas = sandbox.world().schemas();
    if (!type.own) return take(detail::validate(value, {}, *type.schema->type, {}, schemas), type.name);
    FieldRecord record;
    for (std::uint32_t place = 0; place < type.fields.size(); ++place) {
        const OwnField& field = type.fields[place];
        const AnyValue* const given = value.as<FieldRecord>().find(place);
        if (!given && !whole) continue;
        record[place] = take(detail::validate(given ? *given : field.initial, {}, *field.type, {}, schemas),
                             type.name + '.' + field.name);
    }
    return record;
}

} // namespace orrery::script
