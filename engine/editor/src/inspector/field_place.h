#pragma once

#include <orrery/world/world.h>

#include <string>
#include <string_view>
#include <vector>

namespace orrery::editor {

/// Where a value lies within a component or resource, whichever object of that type it is. Unlike an `Accessor` it
/// leads to the bytes, so that showing one element of a long list does not copy the rest.
class FieldPlace {
public:
    /// The whole object.
    FieldPlace(const Schema& whole, bool read_only);

    /// A field of this place, which is of the type `owner`.
    FieldPlace member(const Schema& owner, const SchemaField& inner) const;
    /// An element of a list, or with 0 what an optional holds.
    FieldPlace element(std::size_t index) const;

    /// Null if `object` is, or if the way passes an empty optional or the end of a list.
    const void* in(const void* object) const;

    /// "Health.points".
    std::string name() const { return schema->name + (path.empty() ? "" : ".") + path; }

    /// What resets it. Read-only fields within it are left out.
    AnyValue default_value(const Schemas& schemas) const;

    bool is_number() const;
    /// Two to four numbers, which fit side by side.
    bool is_tuple() const;
    bool is_matrix() const;
    /// Schemas have no type for colours, so this goes by the field's name, shape and range.
    bool is_color() const;

    const Schema* schema;
    const ValueType* type;
    FieldAttributes attributes;       ///< Read-only and transient are inherited.
    std::string path;                 ///< As `Accessor` takes it.
    const SchemaField* top = nullptr; ///< The first field on the path.

private:
    /// Into a field by its offset, or into a container by an index.
    struct Step {
        const ValueType* container;
        std::size_t place;

        const void* from(const void* object) const;
    };

    std::vector<Step> steps_;
    const SchemaField* field_ = nullptr;
    const void* default_; // Null in an element that the default object lacks.
};

/// An entity's component, or for the null entity the resource. Null if there is none.
const void* find_object(const World& world, Entity entity, const Schema& schema);

/// What a new element of a list or optional starts as: zero as far as the range allows, or the identity.
AnyValue fresh_value(const ValueType& type, const FieldAttributes& attributes, const Schemas& schemas);

/// "f32", "list of Waypoint".
std::string describe_type(const ValueType& type, const Schemas& schemas);

/// "Linear damping" for "linear_damping".
std::string field_title(std::string_view name);

/// "Transform" for "orrery.Transform".
std::string_view type_title(std::string_view name);

} // namespace orrery::editor
