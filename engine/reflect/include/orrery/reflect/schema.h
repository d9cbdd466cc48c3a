#pragma once

#include <orrery/reflect/value_type.h>

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace orrery {

struct FieldAttributes {
    /// Not part of the simulation's state, and so not hashed: a cache, say.
    bool transient = false;
};

struct Field {
    std::uint32_t id; ///< Stays the same when the field is renamed or moved.
    std::string name;
    const ValueType* type;
    std::size_t offset;
    FieldAttributes attributes;

    /// This field's value within an object of the schema's type.
    const void* in(const void* object) const { return static_cast<const std::byte*>(object) + offset; }
};

struct SchemaOptions {
    /// Stays the same when the type is renamed. 0 stands for `hash_name(name)`.
    std::uint64_t id = 0;
    std::uint32_t version = 1;
};

/// What the engine knows of a component, resource or nested struct.
struct Schema {
    std::uint64_t id;
    std::string name;
    std::uint32_t version;
    const ValueType* type;
    std::vector<Field> fields;            ///< In order of id.
    std::shared_ptr<const void> defaults; ///< A value-initialised object.
};

template <class T>
class SchemaBuilder;

/// The schemas of one world. Register before the first tick; afterwards any thread may read.
///
///     schemas.add<Health>("Health").field(1, "points", &Health::points).field(2, "attacker", &Health::attacker);
class Schemas {
public:
    /// Starts the schema of `T`. Aborts if the type, the name or the id is taken.
    template <class T>
    SchemaBuilder<T> add(std::string name, SchemaOptions options = {}) {
        static_assert(std::is_class_v<T> && std::is_default_constructible_v<T>,
                      "a schema describes a struct that can be default-constructed");
        return {*this, add(std::move(name), options, value_type<T>, std::make_shared<const T>())};
    }

    /// Null if the type has no schema.
    const Schema* find(TypeKey type) const;

    template <class T>
    const Schema* find() const {
        return find(type_key<T>);
    }

    /// Every schema by id, and so in an order that does not depend on registration.
    const std::map<std::uint64_t, Schema>& all() const { return by_id_; }

    Schemas() = default;
    Schemas(const Schemas&) = delete;
    Schemas& operator=(const Schemas&) = delete;

private:
    template <class T>
    friend class SchemaBuilder;

    Schema& add(std::string name, SchemaOptions options, const ValueType& type, std::shared_ptr<const void> defaults);
    void add_field(Schema& schema, Field field) const;

    std::map<std::uint64_t, Schema> by_id_;
    std::unordered_map<TypeKey, const Schema*> by_type_;
};

template <class T>
class SchemaBuilder {
public:
    SchemaBuilder(Schemas& schemas, Schema& schema) : schemas_(schemas), schema_(schema) {}

    /// Adds a member of `T` or of one of its bases. Aborts if the id, the name or the member is taken, or if the
    /// member holds a struct that has no schema yet.
    template <class Member, class Owner>
        requires std::is_base_of_v<Owner, T>
    SchemaBuilder& field(std::uint32_t id, std::string name, Member Owner::* member, FieldAttributes attributes = {}) {
        const auto* object = static_cast<const T*>(schema_.defaults.get());
        const auto offset = static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&(object->*member)) -
                                                     reinterpret_cast<const std::byte*>(object));
        schemas_.add_field(schema_, {id, std::move(name), &value_type<Member>, offset, attributes});
        return *this;
    }

private:
    Schemas& schemas_;
    Schema& schema_;
};

} // namespace orrery
