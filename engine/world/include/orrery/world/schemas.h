#pragma once

#include <orrery/reflect/schema.h>
#include <orrery/world/detail/storage.h>

namespace orrery {

class World;

namespace detail {

/// How to make the objects of a schema where their type is not known.
struct ObjectType {
    const ComponentType* component;
    void (*construct)(void* at);
    /// Moves from `value` into the resource, in place if there is one, so that references to it last.
    void (*move_to_resource)(std::shared_ptr<void>& resource, void* value);
    std::function<void(World&, Entity)> on_load;
};

} // namespace detail

/// The schemas of one world. `orrery_reflect` writes these calls from annotated headers.
///
///     schemas.add<Health>("Health").field(1, "points", &Health::points).field(2, "attacker", &Health::attacker);
///     schemas.add<Mood>("Mood").enumerator("Calm", Mood::Calm).enumerator("Angry", Mood::Angry);
class Schemas final : public SchemaTable {
public:
    /// Starts the schema of a struct or an enum. Aborts if the type, the name or the id is taken.
    template <class T>
    SchemaBuilder<T> add(std::string name, SchemaOptions options = {}) {
        SchemaBuilder<T> builder = SchemaTable::add<T>(std::move(name), options);
        detail::ObjectType& type = object_types_[type_key<T>];
        type.component = &detail::component_type<T>;
        type.construct = [](void* at) { ::new (at) T(); };
        type.move_to_resource = [](std::shared_ptr<void>& resource, void* value) {
            if (!resource) resource = std::make_shared<T>();
            std::destroy_at(static_cast<T*>(resource.get()));
            ::new (resource.get()) T(std::move(*static_cast<T*>(value)));
        };
        return builder;
    }

    /// Calls `hook` for each entity that is loaded or cloned with a `T`, to rebuild transient fields. By then every
    /// entity of that load is whole, with its references remapped and its world matrix current. It replaces an
    /// earlier hook. Aborts unless `T` has a schema.
    template <class T>
    void on_load(std::function<void(World&, Entity)> hook) {
        ORRERY_CHECK(find<T>(), "register the schema of " + std::string(type_key<T>->name) + " before its hook");
        object_types_[type_key<T>].on_load = std::move(hook);
    }

    /// For the engine.
    const detail::ObjectType& object_type(const Schema& schema) const { return object_types_.at(schema.type->key); }

private:
    std::unordered_map<TypeKey, detail::ObjectType> object_types_;
};

} // namespace orrery
