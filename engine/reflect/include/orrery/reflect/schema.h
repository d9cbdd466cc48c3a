#pragma once

#include <orrery/reflect/value.h>
#include <orrery/reflect/value_type.h>

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace orrery {

struct FieldAttributes {
    /// The range that accessors hold a number to, or each number of a compound field. C++ code is not held to it.
    double min = -std::numeric_limits<double>::infinity();
    double max = std::numeric_limits<double>::infinity();
    /// Accessors refuse to write it. It is saved and loaded like any other.
    bool read_only = false;
    /// Not part of the simulation's state, and so neither hashed nor saved: a cache, say.
    bool transient = false;
};

struct SchemaField {
    static constexpr std::uint32_t max_id = 0x7FFF'FFFF;

    std::uint32_t id; ///< Stays the same when the field is renamed or moved.
    std::string name;
    const ValueType* type;
    std::size_t offset;
    FieldAttributes attributes;

    /// This field's value within an object of the schema's type.
    const void* in(const void* object) const { return static_cast<const std::byte*>(object) + offset; }
    void* in(void* object) const { return static_cast<std::byte*>(object) + offset; }
};

struct SchemaEnumerator {
    std::string name;
    std::int64_t value; ///< One above the largest `std::int64_t` wraps around.

    friend bool operator==(const SchemaEnumerator&, const SchemaEnumerator&) = default;
};

/// How a component reaches the snapshots.
enum class SnapshotTier : std::uint8_t {
    Frequent, ///< Drawn, and changes often.
    Rare,     ///< Drawn, and changes seldom.
    Logic,    ///< Never copied.
};

struct SchemaOptions {
    /// Stays the same when the type is renamed. 0 stands for `hash_name(name)`.
    std::uint64_t id = 0;
    /// Raise it when a change needs a migration.
    std::uint32_t version = 1;
    SnapshotTier tier = SnapshotTier::Logic;
};

/// Rewrites the saved fields of one version as those of the next. To refuse, throw an exception that says why.
using Migration = std::function<void(FieldRecord& fields)>;

/// What the engine knows of a component, resource, nested struct or enum.
struct Schema {
    std::uint64_t id;
    std::string name;
    std::uint32_t version;
    SnapshotTier tier;
    const ValueType* type;
    /// In order of id. An enum has one, "value", so that it can be a component like a struct.
    std::vector<SchemaField> fields;
    std::vector<SchemaEnumerator> enumerators;

    // For the engine.
    std::map<std::uint32_t, Migration> migrations; ///< By the version that they start from.
    std::shared_ptr<const void> defaults;          ///< A value-initialised object.

    /// Null if there is none.
    const SchemaField* field(std::uint32_t field_id) const;
    const SchemaField* field(std::string_view field_name) const;
};

template <class T>
class SchemaBuilder;

/// A set of schemas. Register with a world's `Schemas` before the first tick; afterwards any thread may read.
class SchemaTable {
public:
    SchemaTable(const SchemaTable&) = delete;
    SchemaTable& operator=(const SchemaTable&) = delete;

    /// Null if there is no such schema.
    const Schema* find(TypeKey type) const;
    const Schema* find(std::uint64_t id) const;
    const Schema* find(std::string_view name) const;

    template <class T>
    const Schema* find() const {
        return find(type_key<T>);
    }

    /// Every schema by id, and so in an order that does not depend on registration.
    const std::map<std::uint64_t, Schema>& all() const { return by_id_; }

    /// Registers the step from `version` of `T` to the next. A step without a function goes by field id.
    /// Aborts unless `T` has a schema of a later version, and no function for this step yet.
    template <class T>
    void add_migration(std::uint32_t version, Migration migration) {
        add_migration(type_key<T>, version, std::move(migration));
    }

protected:
    SchemaTable() = default;
    ~SchemaTable() = default;

    template <class T>
    SchemaBuilder<T> add(std::string name, SchemaOptions options = {}) {
        static_assert((std::is_class_v<T> || std::is_enum_v<T>) && std::is_default_constructible_v<T>,
                      "a schema describes an enum, or a struct that can be default-constructed");
        return {*this, insert(std::move(name), options, value_type<T>, std::make_shared<const T>())};
    }

private:
    template <class T>
    friend class SchemaBuilder;

    Schema& insert(std::string name, SchemaOptions options, const ValueType& type,
                   std::shared_ptr<const void> defaults);
    void add_field(Schema& schema, SchemaField field) const;
    static void add_enumerator(Schema& schema, SchemaEnumerator enumerator);
    void add_migration(TypeKey type, std::uint32_t version, Migration migration);

    std::map<std::uint64_t, Schema> by_id_;
    std::unordered_map<TypeKey, Schema*> by_type_;
};

template <class T>
class SchemaBuilder {
public:
    /// For the engine.
    SchemaBuilder(SchemaTable& schemas, Schema& schema) : schemas_(schemas), schema_(schema) {}

    /// Adds a member of `T` or of one of its bases. Aborts if the id, the name or the member is taken, or if the
    /// member holds `T` itself or a struct that has no schema yet.
    template <class Member, class Owner>
        requires std::is_base_of_v<Owner, T>
    SchemaBuilder& field(std::uint32_t id, std::string name, Member Owner::* member, FieldAttributes attributes = {}) {
        static_assert(!std::is_const_v<Member>, "a const member cannot be loaded; make it read_only instead");
        const auto* object = static_cast<const T*>(schema_.defaults.get());
        const auto offset = static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&(object->*member)) -
                                                     reinterpret_cast<const std::byte*>(object));
        schemas_.add_field(schema_, {id, std::move(name), &value_type<Member>, offset, attributes});
        return *this;
    }

    /// Names a value of an enum. Files go by the name, so values can be renumbered. Aborts if the name is taken.
    SchemaBuilder& enumerator(std::string name, const T& value)
        requires std::is_enum_v<T>
    {
        SchemaTable::add_enumerator(schema_, {std::move(name), static_cast<std::int64_t>(value)});
        return *this;
    }

private:
    SchemaTable& schemas_;
    Schema& schema_;
};

} // namespace orrery
