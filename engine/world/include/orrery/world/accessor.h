#pragma once

#include <orrery/world/world.h>

#include <functional>
#include <optional>

namespace orrery {

/// Reads and writes one value of a component or resource by name, for editors, scripts and consoles. Use it where the
/// world may be used directly, for as long as the world lives.
///
///     Result<Accessor> points = Accessor::find(world, "Health", "points");
///     Result<> written = points->set(ship, 50);
class Accessor {
public:
    /// `path` is a field, perhaps with more steps, as in "route[2].place"; if empty, it is the whole object. The
    /// first four elements of an array are also `x`, `y`, `z` and `w`. Fails on an unknown name, with the nearest.
    static Result<Accessor> find(World& world, std::string_view type, std::string_view path = {});

    /// Fails if the entity lacks the component, or the path passes an empty optional or the end of a vector.
    Result<AnyValue> get(Entity entity) const { return read(entity); }

    /// Marks the component as changed and tells the observers, unless the value is what it was. A `FieldRecord` may
    /// hold just some fields. Fails, and changes nothing, as `get` does and on a wrong type, a number out of range, or
    /// a change to something read-only.
    Result<> set(Entity entity, const AnyValue& value) const { return write(entity, value); }

    /// The same for the resource of this type.
    Result<AnyValue> get_resource() const { return read(std::nullopt); }
    Result<> set_resource(const AnyValue& value) const { return write(std::nullopt, value); }

    const Schema& schema() const { return *schema_; }
    const std::string& path() const { return path_; }
    const ValueType& type() const { return *type_; }
    /// Those of the last field on the path, and read-only if any before it is.
    const FieldAttributes& attributes() const { return attributes_; }

private:
    /// Into a field by its offset, or into a container by an index.
    struct Step {
        const ValueType* container;
        std::size_t place;
    };

    Accessor(World& world, const Schema& schema, std::string_view path);

    Result<> step_into(std::string_view name);
    Result<> step_into(std::size_t index);
    Result<void*> locate(std::optional<Entity> entity) const;
    Error failure(std::optional<Entity> entity, const std::string& rest) const;
    Result<AnyValue> read(std::optional<Entity> entity) const;
    Result<> write(std::optional<Entity> entity, const AnyValue& value) const;

    World* world_;
    const Schema* schema_;
    std::string path_;
    std::vector<Step> steps_;
    const ValueType* type_;
    FieldAttributes attributes_;
};

/// A write through an accessor, just after it has happened.
struct FieldWrite {
    const Accessor& accessor;
    Entity entity; ///< Null for a resource.
    const AnyValue& before;
    const AnyValue& after;
};

/// Is told of every write through a world's accessors, for as long as it or a copy lives. Observers are called in
/// the order of their making, and may write too.
class WriteObserver {
public:
    WriteObserver(World& world, std::function<void(const FieldWrite&)> function);

private:
    std::shared_ptr<const std::function<void(const FieldWrite&)>> function_;
};

} // namespace orrery
