#include <orrery/world/accessor.h>

#include "world_state.h"

#include <orrery/core/detail/nearest_name.h>
#include <orrery/reflect/detail/objects.h>
#include <orrery/reflect/detail/validate.h>
#include <orrery/world/detail/declared_resource.h>
#include <orrery/world/detail/undoing.h>

#include <charconv>

namespace orrery {

using detail::WorldAccess;

Accessor::Accessor(World& world, const Schema& schema, std::string_view path)
    : world_(&world), schema_(&schema), path_(path), type_(schema.type) {
    attributes_.read_only = detail::is_derived(schema.type->key);
}

Result<Accessor> Accessor::find(World& world, std::string_view type, std::string_view path) {
    const Schema* const schema = world.schemas().find(type);
    if (!schema) {
        std::vector<std::string_view> known;
        for (const auto& [id, other] : world.schemas().all()) known.emplace_back(other.name);
        return Error{"there is no type \"" + std::string(type) + '"' + detail::suggest_name(type, known)};
    }
    Accessor accessor(world, *schema, path);
    for (std::string_view rest = path; !rest.empty();) {
        Result<> stepped = Error{"write a path as in \"route[2].place\""};
        if (rest.starts_with('[')) {
            std::size_t index = 0;
            const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), index);
            rest.remove_prefix(end - rest.data());
            if (error == std::errc() && rest.starts_with(']'))
                rest.remove_prefix(1), stepped = accessor.step_into(index);
        } else if (const bool first = rest.size() == path.size(); first || rest.starts_with('.')) {
            rest.remove_prefix(first ? 0 : 1);
            const std::string_view name = rest.substr(0, rest.find_first_of(".["));
            rest.remove_prefix(name.size());
            stepped = accessor.step_into(name);
        }
        if (!stepped) return Error{schema->name + '.' + accessor.path_ + ": " + stepped.error().message};
    }
    return accessor;
}

Result<> Accessor::step_into(std::string_view name) {
    if (type_->kind == ValueKind::Optional) steps_.push_back({std::exchange(type_, type_->element), 0});
    if (const std::size_t axis = std::string_view("xyzw").find(name); name.size() == 1 && axis < type_->count) {
        return step_into(axis);
    }
    const Schema* const owner = world_->schemas().find(type_->key);
    const SchemaField* const field = owner ? owner->field(name) : nullptr;
    if (!field) {
        std::vector<std::string_view> known;
        for (std::size_t index = 0; owner && index < owner->fields.size(); ++index)
            known.emplace_back(owner->fields[index].name);
        return Error{"there is no field \"" + std::string(name) + '"' + detail::suggest_name(name, known)};
    }
    const ValueType* innermost = field->type;
    while (innermost->element) innermost = innermost->element;
    if (innermost->kind == ValueKind::Struct && !world_->schemas().find(innermost->key)) {
        return Error{std::string(innermost->key->name) + " has no schema"};
    }
    steps_.push_back({nullptr, field->offset});
    type_ = field->type;
    const bool read_only = attributes_.read_only;
    attributes_ = field->attributes;
    attributes_.read_only |= read_only;
    return {};
}

Result<> Accessor::step_into(std::size_t index) {
    if (type_->kind == ValueKind::Optional) steps_.push_back({std::exchange(type_, type_->element), 0});
    if (!type_->elements) return Error{"only a list has elements"};
    if (!type_->refill && index >= type_->count) return Error{"it has " + std::to_string(type_->count) + " elements"};
    steps_.push_back({std::exchange(type_, type_->element), index});
    return {};
}

Error Accessor::failure(std::optional<Entity> entity, const std::string& rest) const {
    const std::string owner = entity ? "entity " + detail::describe(*world_, *entity) + ", " : "resource ";
    return {owner + schema_->name + (path_.empty() ? "" : ".") + path_ + rest};
}

Result<void*> Accessor::locate(std::optional<Entity> entity) const {
    void* place = entity ? nullptr : detail::find_declared_resource(*world_, schema_->type->key);
    if (entity) {
        if (!world_->alive(*entity)) return failure(entity, ": the entity has ended");
        const detail::Pool* const pool = WorldAccess::find_pool(*world_, schema_->type->key);
        place = pool && pool->contains(*entity) ? pool->at(pool->find_row(*entity)) : nullptr;
    }
    if (!place)
        return failure(entity, entity ? ": the entity has no such component" : ": the world has no such resource");
    for (const auto [container, offset] : steps_) {
        const auto [data, count] = container ? container->elements(place) : ValueType::Elements{place, offset + 1};
        if (offset >= count)
            return failure(entity, count == 0 ? ": it is empty" : ": it has " + std::to_string(count) + " elements");
        place = static_cast<std::byte*>(const_cast<void*>(data)) + offset * (container ? container->element->size : 1);
    }
    return place;
}

Result<AnyValue> Accessor::read(std::optional<Entity> entity) const {
    const Result<void*> place = locate(entity);
    if (!place) return place.error();
    return detail::read_value(*place, *type_, world_->schemas());
}

Result<> Accessor::write(std::optional<Entity> entity, const AnyValue& value) const {
    const Result<void*> place = locate(entity);
    if (!place) return place.error();
    const Schemas& schemas = world_->schemas();
    const AnyValue before = detail::read_value(*place, *type_, schemas);
    const Result<AnyValue> after = detail::validate(value, before, *type_, attributes_, schemas);
    if (!after) return failure(entity, after.error().message);
    if (*after == before) return {};

    detail::copy_value(*place, *type_, *after, schemas);
    if (entity) {
        detail::Pool& pool = *WorldAccess::find_pool(*world_, schema_->type->key);
        pool.mark(pool.find_row(*entity));
    }
    detail::tell_observers(*world_, {*this, entity.value_or(Entity{}), before, *after});
    return {};
}

WriteObserver::WriteObserver(World& world, std::function<void(const FieldWrite&)> function)
    : function_(std::make_shared<const decltype(function)>(std::move(function))) {
    auto& observers = WorldAccess::state(world).write_observers;
    std::erase_if(observers, [](const auto& observer) { return observer.expired(); });
    observers.emplace_back(function_);
}

} // namespace orrery
