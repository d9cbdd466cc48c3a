#include <orrery/reflect/schema.h>

#include <orrery/core/assert.h>

#include <algorithm>

namespace orrery {

const Schema* Schemas::find(TypeKey type) const {
    const auto found = by_type_.find(type);
    return found == by_type_.end() ? nullptr : found->second;
}

Schema& Schemas::add(std::string name, SchemaOptions options, const ValueType& type,
                     std::shared_ptr<const void> defaults) {
    const std::uint64_t id = options.id != 0 ? options.id : hash_name(name);
    for (const auto& [other_id, other] : by_id_) {
        ORRERY_CHECK(other.type != &type, std::string(type.key->name) + " already has a schema; register it once");
        ORRERY_CHECK(other_id != id && other.name != name,
                     "the schemas " + name + " and " + other.name + " share a name or an id; give each its own");
    }
    Schema& schema = by_id_[id] = {id, std::move(name), options.version, &type, {}, std::move(defaults)};
    by_type_.emplace(type.key, &schema);
    return schema;
}

void Schemas::add_field(Schema& schema, Field field) const {
    const std::string place = schema.name + "." + field.name;
    for (const Field& other : schema.fields) {
        ORRERY_CHECK(other.id != field.id && other.name != field.name && other.offset != field.offset,
                     place + " repeats the id, the name or the member of " + other.name + "; give each its own");
    }
    const ValueType* innermost = field.type;
    while (innermost->element) innermost = innermost->element;
    ORRERY_CHECK(innermost->kind != ValueKind::Struct || field.attributes.transient || find(innermost->key),
                 place + " holds a " + std::string(innermost->key->name) + "; register that type's schema first");

    const auto after = std::ranges::upper_bound(schema.fields, field.id, {}, &Field::id);
    schema.fields.insert(after, std::move(field));
}

} // namespace orrery
