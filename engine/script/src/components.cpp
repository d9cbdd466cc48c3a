// Finding entities, and getting and setting their components and the resources.

#include "bindings.h"
#include "storage.h"

#include <orrery/reflect/detail/validate.h>
#include <orrery/world/detail/declared_resource.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::script {
namespace {

Reply is_alive(Sandbox& sandbox, lua_State* lua) {
    if (!lua_isnoneornil(lua, 1) && !to_entity(lua, 1)) throw_expected(lua, 1, "an entity or nil");
    return Plain{sandbox.world().alive(to_entity(lua, 1).value_or(Entity{}))};
}

Reply has_component(Sandbox& sandbox, lua_State* lua) {
    const Type& type = sandbox.program->component(to_text(lua, 2));
    if (type.own) need_read(sandbox, type); // For the others this is structure, which stands still.
    return Plain{holds(sandbox.world(), living(sandbox, lua, 1), type)};
}

Reply get_component(Sandbox& sandbox, lua_State* lua) {
    const Entity entity = living(sandbox, lua, 1);
    const Type& type = sandbox.program->component(to_text(lua, 2));
    need_read(sandbox, type);
    return holds(sandbox.world(), entity, type) ? present(sandbox, view_of(sandbox, type, entity)) : Reply();
}

Reply get_resource(Sandbox& sandbox, lua_State* lua) {
    const Type& type = sandbox.program->component(to_text(lua, 1));
    need_read(sandbox, type);
    const bool exists = detail::find_declared_resource(sandbox.world(), type.key()) != nullptr;
    return exists ? present(sandbox, view_of(sandbox, type, {})) : Reply();
}

/// The type's name is at `index`, and the value after it.
Reply set_whole(Sandbox& sandbox, lua_State* lua, Entity entity, int index) {
    World& world = sandbox.world();
    const Type& type = structural(sandbox, to_text(lua, index));
    need_write(sandbox, type);
    sandbox.charge(command_cost);
    if (entity ? !holds(world, entity, type) : !detail::find_declared_resource(world, type.key()))
        throw Mistake((entity ? "entity " + to_string(entity) + " has no " : "there is no resource ") + type.name);
    AnyValue value = to_value(sandbox, lua, index + 1, type);
    if (type.own) value = checked(sandbox, type, value, false);
    if (!sandbox.body->task) {
        const std::scoped_lock lock(sandbox.program->shared->mutex);
        return take(write_value(world, entity, type, value)), Reply();
    }
    if (!type.own) { // So that the error has a line.
        const AnyValue current = read(sandbox, view_of(sandbox, type, entity)).value;
        take(detail::validate(value, current, *type.schema->type, {}, world.schemas()), type.name);
    }
    record_change(sandbox, lua, entity ? std::optional<CommandTarget>(entity) : std::nullopt,
                  [&type, value](World& target, Entity holder) { return write_value(target, holder, type, value); });
    return {};
}

Reply set_component(Sandbox& sandbox, lua_State* lua) {
    return set_whole(sandbox, lua, living(sandbox, lua, 1), 2);
}

Reply set_resource(Sandbox& sandbox, lua_State* lua) {
    return set_whole(sandbox, lua, {}, 1);
}

struct QueryTerms {
    bool match(const World& world, Entity entity) const {
        const auto held = [&](const Type* type) { return holds(world, entity, *type); };
        return world.active(entity) && std::ranges::all_of(required, held) && std::ranges::none_of(excluded, held);
    }

    std::vector<const Type*> required;
    std::vector<const Type*> excluded;
};

/// The arguments from `first` on.
QueryTerms to_terms(const Sandbox& sandbox, lua_State* lua, int first) {
    QueryTerms terms;
    for (int index = first; index <= lua_gettop(lua); ++index) {
        const std::string_view term = to_text(lua, index);
        const bool without = term.starts_with('!');
        const bool optional = term.starts_with('?');
        const Type& type = sandbox.program->component(term.substr(without || optional ? 1 : 0));
        if (!without || type.own) need_read(sandbox, type);
        if (!optional) (without ? terms.excluded : terms.required).push_back(&type);
    }
    if (terms.required.empty()) throw Mistake("a query needs a component without ? or !");
    return terms;
}

Reply find_matches(Sandbox& sandbox, lua_State* lua) {
    const QueryTerms terms = to_terms(sandbox, lua, 1);
    const World& world = sandbox.world();
    AnyValue::List matches;
    if (const detail::Pool* const driver = detail::WorldAccess::find_pool(world, terms.required.front()->key())) {
        sandbox.charge(static_cast<double>(driver->count()) * lua_gettop(lua) * 2);
        for (const Entity entity : std::span(driver->entities(), driver->rows())) {
            if (terms.match(world, entity)) matches.emplace_back(entity);
        }
    }
    return Plain{std::move(matches)};
}

Reply still_matches(Sandbox& sandbox, lua_State* lua) {
    return Plain{to_terms(sandbox, lua, 2).match(sandbox.world(), to_entity(lua, 1).value_or(Entity{}))};
}

Reply parent_of(Sandbox& sandbox, lua_State* lua) {
    return Plain{sandbox.world().parent(living(sandbox, lua, 1))};
}

Reply children_of(Sandbox& sandbox, lua_State* lua) {
    AnyValue::List children;
    for (const Entity child : sandbox.world().children(living(sandbox, lua, 1))) children.emplace_back(child);
    return Plain{std::move(children)};
}

Reply resolve_reference(Sandbox& sandbox, lua_State* lua) {
    const AnyValue reference = to_value(sandbox, lua, 1, value_type<SoftRef>, "a soft reference");
    return reference.is_null() ? Plain() : Plain{sandbox.world().resolve(reference.as<SoftRef>())};
}

} // namespace

Bindings component_bindings() {
    static constexpr luaL_Reg of_world[] = {
        {"alive", in_game<is_alive>},
        {"children", in_game<children_of>},
        {"get", in_game<get_component>},
        {"has", in_game<has_component>},
        {"parent", in_game<parent_of>},
        {"resolve", in_game<resolve_reference>},
        {"resource", in_game<get_resource>},
        {"set", in_game<set_component>},
        {"set_resource", in_game<set_resource>},
    };
    static constexpr luaL_Reg for_prelude[] = {
        {"matches", in_game<find_matches>},
        {"still_matches", in_game<still_matches>},
    };
    return {of_world, for_prelude};
}

} // namespace orrery::script
