#include "storage.h"

#include <orrery/reflect/detail/objects.h>
#include <orrery/world/accessor.h>
#include <orrery/world/detail/world_access.h>

#include <cmath>

namespace orrery::script {
namespace {

using detail::WorldAccess;

void* find_object(const World& world, Entity entity, TypeKey key) {
    const detail::Pool* const pool = WorldAccess::find_pool(world, key);
    return pool && pool->contains(entity) ? pool->at(pool->find_row(entity)) : nullptr;
}

ScriptData* own_data(const World& world, Entity entity) {
    return static_cast<ScriptData*>(find_object(world, entity, type_key<ScriptData>));
}

std::optional<std::size_t> find_stored(const ScriptData* data, std::string_view name) {
    for (std::size_t index = 0; data && index < data->fields.size(); ++index) {
        if (data->fields[index].name == name) return index;
    }
    return {};
}

const SchemaField& member_of(const OwnField& field, const World& world) {
    return *world.schemas().find<ScriptField>()->field(field.member);
}

/// Returns the field's position, which lasts until the next barrier.
std::size_t store_own(World& world, Entity entity, const Type& type, const OwnField& field) {
    ScriptData& data = *own_data(world, entity);
    const std::string name = type.name + '.' + field.name;
    if (const std::optional<std::size_t> index = find_stored(&data, name)) return *index;
    void* const member = member_of(field, world).in(&data.fields.emplace_back(ScriptField{name}));
    detail::copy_value(member, *field.type, field.initial, world.schemas());
    detail::Pool& pool = *WorldAccess::find_pool(world, type_key<ScriptData>);
    pool.mark(pool.find_row(entity));
    return data.fields.size() - 1;
}

} // namespace

bool holds(const World& world, Entity entity, const Type& type) {
    return type.own ? find_stored(own_data(world, entity), type.name).has_value()
                    : find_object(world, entity, type.key()) != nullptr;
}

AnyValue whole_if_possible(const OwnField& field, AnyValue value) {
    const auto* const number = value.get<double>();
    const bool whole = field.integer && number && std::abs(*number) < 0x1p53 && *number == std::floor(*number);
    return whole ? AnyValue(static_cast<std::int64_t>(*number)) : std::move(value);
}

bool is_stored(const World& world, Entity entity, const Type& type, const OwnField& field) {
    return find_stored(own_data(world, entity), type.name + '.' + field.name).has_value();
}

AnyValue read_own(const World& world, Entity entity, const Type& type, const OwnField& field) {
    const ScriptData* const data = own_data(world, entity);
    const std::optional<std::size_t> index = find_stored(data, type.name + '.' + field.name);
    if (!index) return whole_if_possible(field, field.initial);
    const void* const member = member_of(field, world).in(&data->fields[*index]);
    return whole_if_possible(field, detail::read_value(member, *field.type, world.schemas()));
}

std::string own_path(World& world, Entity entity, const Type& type, const OwnField& field) {
    return "fields[" + std::to_string(store_own(world, entity, type, field)) + "]." + field.member;
}

Result<> write_value(World& world, Entity entity, const Type& type, const AnyValue& value) {
    if (!type.own) {
        const Accessor whole = *Accessor::find(world, type.schema->name);
        return entity ? whole.set(entity, value) : whole.set_resource(value);
    }
    if (!holds(world, entity, type)) return Error{"entity " + to_string(entity) + " has no " + type.name};
    for (const auto& [place, part] : value.as<FieldRecord>().entries()) {
        const std::string path = own_path(world, entity, type, type.fields[place]);
        if (Result<> written = Accessor::find(world, type.schema->name, path)->set(entity, part); !written)
            return written;
    }
    return {};
}

Result<> add_value(World& world, Entity entity, const Type& type, const AnyValue& value) {
    if (type.own) {
        if (!own_data(world, entity)) world.add(entity, ScriptData{});
        if (!holds(world, entity, type)) world.edit<ScriptData>(entity)->fields.push_back({type.name});
        return write_value(world, entity, type, value);
    }
    detail::Pool& pool = WorldAccess::pool(world, *world.schemas().object_type(*type.schema).component);
    with_object(*type.schema, value, world.schemas(),
                [&](void* object) { WorldAccess::add(world, entity, pool, object); });
    return {};
}

void remove_value(World& world, Entity entity, const Type& type) {
    if (!holds(world, entity, type)) return;
    if (type.own) {
        std::erase_if(world.edit<ScriptData>(entity)->fields, [&](const ScriptField& field) {
            return std::string_view(field.name).substr(0, field.name.find('.')) == type.name;
        });
        if (!own_data(world, entity)->fields.empty()) return;
    }
    WorldAccess::remove(world, entity, *WorldAccess::find_pool(world, type.key()));
}

void with_object(const Schema& schema, const AnyValue& value, const Schemas& schemas, FunctionRef<void(void*)> use) {
    const detail::ObjectType& type = schemas.object_type(schema);
    std::vector<std::byte> bytes(type.component->size + type.component->alignment);
    void* place = bytes.data();
    std::size_t room = bytes.size();
    type.construct(std::align(type.component->alignment, type.component->size, place, room));
    const auto destroy = [&](void* object) {
        if (type.component->destroy) type.component->destroy(object);
    };
    const std::unique_ptr<void, decltype(destroy)> object(place, destroy);
    detail::copy_value(place, *schema.type, value, schemas);
    use(place);
}

} // namespace orrery::script
