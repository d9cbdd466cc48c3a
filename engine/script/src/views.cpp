// The views through which a system reads and writes components and resources.

#include "bindings.h"
#include "storage.h"

#include <orrery/reflect/detail/validate.h>

namespace orrery::script {
namespace {

constexpr double accessor_cost = 200; // In instructions.

const Accessor& accessor_for(Sandbox& sandbox, const Type& type, std::string path) {
    std::pair key(type.schema, std::move(path));
    if (const auto known = sandbox.accessors.find(key); known != sandbox.accessors.end()) return known->second;
    sandbox.charge(accessor_cost);
    Accessor made = take(Accessor::find(sandbox.world(), type.schema->name, key.second));
    if (made.attributes().transient)
        throw Mistake(type.name + '.' + key.second + " is transient, and so not part of the simulation");
    return sandbox.accessors.emplace(std::move(key), std::move(made)).first->second;
}

Result<AnyValue> read_through(const View& view) {
    return view.entity ? view.accessor->get(view.entity) : view.accessor->get_resource();
}

const ValueType& unwrapped(const Accessor& accessor) {
    const ValueType& type = accessor.type();
    return type.kind == ValueKind::Optional ? *type.element : type;
}

double weight(const AnyValue& value) {
    double sum = 1;
    if (const auto* const text = value.get<std::string>()) sum += static_cast<double>(text->size()) / 32;
    if (const auto* const list = value.get<AnyValue::List>()) {
        for (const AnyValue& element : *list) sum += weight(element);
    } else if (const auto* const record = value.get<FieldRecord>()) {
        for (const FieldRecord::Entry& entry : record->entries()) sum += weight(entry.value);
    }
    return sum;
}

View& this_view(lua_State* lua) {
    View* const view = to_view(lua, 1);
    if (!view) throw_expected(lua, 1, "a view");
    return *view;
}

/// Which of the numbers that the view keeps is named by the key at 2. Null if none is.
double* kept_axis(lua_State* lua, View& view) {
    if (view.axis_count == 0) return nullptr;
    const std::size_t axis = lua_type(lua, 2) == LUA_TSTRING
                                 ? std::ranges::find(axis_names, to_text(lua, 2)) - axis_names.begin()
                                 : static_cast<std::size_t>(lua_tointeger(lua, 2)) - 1;
    return axis < view.axis_count ? &view.axes[axis] : nullptr;
}

/// The part that the key at 2 names. None for a position outside a list.
std::optional<View> part_of(Sandbox& sandbox, lua_State* lua, const View& view) {
    const auto at = [&](std::string path) {
        return View{view.type, &accessor_for(sandbox, *view.type, std::move(path)), view.entity};
    };
    if (!view.accessor) {
        const OwnField& field = view.type->fields[find_field(*view.type, to_text(lua, 2))];
        return at(own_path(sandbox.world(), view.entity, *view.type, field));
    }
    const std::string& path = view.accessor->path();
    const ValueType& type = unwrapped(*view.accessor);
    if (lua_type(lua, 2) != LUA_TNUMBER || !type.elements)
        return at(path + (path.empty() ? "" : ".") + std::string(to_text(lua, 2, "a field's name")));
    const lua_Integer place = lua_tointeger(lua, 2);
    if (place < 1 || (!type.refill && static_cast<std::size_t>(place) > type.count)) return {};
    const View element = at(path + '[' + std::to_string(place - 1) + ']');
    return read_through(element) ? std::optional(element) : std::nullopt;
}

Reply read_part(Sandbox& sandbox, lua_State* lua) {
    View& view = this_view(lua);
    if (const double* const axis = kept_axis(lua, view)) return Plain{*axis};
    if (!view.accessor) {
        const OwnField& field = view.type->fields[find_field(*view.type, to_text(lua, 2))];
        if (!field.type->elements ||
            !(lists(sandbox.body->writes, *view.type) || is_stored(sandbox.world(), view.entity, *view.type, field)))
            return Plain{read_own(sandbox.world(), view.entity, *view.type, field), field.type};
    }
    const std::optional<View> part = part_of(sandbox, lua, view);
    return part ? present(sandbox, *part) : Reply();
}

Reply write_part(Sandbox& sandbox, lua_State* lua) {
    View& view = this_view(lua);
    need_write(sandbox, *view.type);
    const std::optional<View> part = part_of(sandbox, lua, view);
    if (!part) throw Mistake("that is past the end of the list; to change its length, assign a whole list");
    const Accessor& accessor = *part->accessor;
    const std::string place = view.type->name + '.' + (view.accessor ? accessor.path() : std::string(to_text(lua, 2)));
    AnyValue value = to_value(sandbox, lua, 3, accessor.type(), place);
    if (!view.accessor)
        value = take(detail::validate(value, {}, accessor.type(), {}, sandbox.world().schemas()), place);
    const std::scoped_lock lock(sandbox.program->shared->mutex);
    take(view.entity ? accessor.set(view.entity, value) : accessor.set_resource(value));
    if (double* const axis = kept_axis(lua, view)) *axis = take(read_through(*part)).number();
    return {};
}

Reply count_parts(Sandbox& sandbox, lua_State* lua) {
    const Plain copy = read(sandbox, this_view(lua));
    if (!copy.value.get<AnyValue::List>()) throw Mistake("only a list has a length");
    return Plain{copy.value.as<AnyValue::List>().size()};
}

} // namespace

View view_of(Sandbox& sandbox, const Type& type, Entity entity) {
    return {&type, type.own ? nullptr : &accessor_for(sandbox, type, {}), entity};
}

Reply present(Sandbox& sandbox, const View& view) {
    if (sandbox.body->task) return read(sandbox, view);
    if (!view.accessor) return view;
    const ValueType& type = unwrapped(*view.accessor);
    if (type.kind != ValueKind::Struct && !type.elements) return read(sandbox, view);
    if (!has_axes(type) && view.accessor->type().kind != ValueKind::Optional) return view;
    const AnyValue value = read(sandbox, view).value;
    if (value.is_null()) return {};
    View shown = view;
    if (has_axes(type)) {
        for (const AnyValue& axis : value.as<AnyValue::List>()) shown.axes[shown.axis_count++] = axis.number();
    }
    return shown;
}

Plain read(Sandbox& sandbox, const View& view) {
    Plain copy;
    if (view.axis_count > 0) {
        const std::span kept(view.axes.data(), view.axis_count);
        copy = {AnyValue::List(kept.begin(), kept.end()), &view.accessor->type()};
    } else if (view.accessor) {
        copy = {take(read_through(view)), &view.accessor->type()};
    } else {
        FieldRecord record;
        for (std::uint32_t place = 0; place < view.type->fields.size(); ++place)
            record[place] = read_own(sandbox.world(), view.entity, *view.type, view.type->fields[place]);
        copy = {std::move(record), nullptr, view.type};
    }
    sandbox.charge(weight(copy.value));
    return copy;
}

std::span<const luaL_Reg> view_metamethods() {
    static constexpr luaL_Reg metamethods[] = {
        {"__index", native<read_part>},
        {"__len", native<count_parts>},
        {"__newindex", native<write_part>},
    };
    return metamethods;
}

} // namespace orrery::script
