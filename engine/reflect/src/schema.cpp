#include <orrery/reflect/schema.h>

#include <orrery/core/assert.h>

#include <algorithm>

namespace orrery {
namespace {

/// Files write `Stats[]` for a vector and `Stats?` for an optional, and paths write `stats.points`.
void check_name(const std::string& name, std::string_view forbidden) {
    const auto allowed = [&](unsigned char letter) {
        return letter > ' ' && forbidden.find(static_cast<char>(letter)) == std::string_view::npos;
    };
    ORRERY_CHECK(!name.empty() && std::ranges::all_of(name, allowed),
                 '"' + name + "\" cannot be a name in a schema; leave out spaces and " + std::string(forbidden));
}

} // namespace

const SchemaField* Schema::field(std::uint32_t field_id) const {
    const auto found = std::ranges::find(fields, field_id, &SchemaField::id);
    return found == fields.end() ? nullptr : &*found;
}

const SchemaField* Schema::field(std::string_view field_name) const {
    const auto found = std::ranges::find(fields, field_name, &SchemaField::name);
    return found == fields.end() ? nullptr : &*found;
}

const Schema* SchemaTable::find(TypeKey type) const {
    const auto found = by_type_.find(type);
    return found == by_type_.end() ? nullptr : found->second;
}

const Schema* SchemaTable::find(std::uint64_t id) const {
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? nullptr : &found->second;
}

const Schema* SchemaTable::find(std::string_view name) const {
    const auto found = std::ranges::find_if(by_id_, [&](const auto& entry) { return entry.second.name == name; });
    return found == by_id_.end() ? nullptr : &found->second;
}

Schema& SchemaTable::insert(std::string name, SchemaOptions options, const ValueType& type,
                            std::shared_ptr<const void> defaults) {
    check_name(name, "[]?");
    ORRERY_CHECK(options.version > 0, name + " has version 0; versions start at 1");
    ORRERY_CHECK(type.kind == ValueKind::Struct || type.kind == ValueKind::Enum,
                 std::string(type.key->name) +
                     " needs no schema as a field; to make it a component, wrap it in a struct");
    const std::uint64_t id = options.id != 0 ? options.id : hash_name(name);
    for (const auto& [other_id, other] : by_id_) {
        ORRERY_CHECK(other.type != &type, std::string(type.key->name) + " already has a schema; register it once");
        ORRERY_CHECK(other_id != id && other.name != name,
                     "the schemas " + name + " and " + other.name + " share a name or an id; give each its own");
    }
    Schema& schema = by_id_[id] = {id, std::move(name), options.version, options.tier, &type};
    schema.defaults = std::move(defaults);
    if (type.kind == ValueKind::Enum) schema.fields.push_back({1, "value", &type, 0, {}});
    by_type_.emplace(type.key, &schema);
    return schema;
}

void SchemaTable::add_field(Schema& schema, SchemaField field) const {
    const std::string place = schema.name + "." + field.name;
    check_name(field.name, "[].");
    ORRERY_CHECK(field.id > 0 && field.id <= SchemaField::max_id, place + " needs an id from 1 to 2147483647");
    ORRERY_CHECK(field.attributes.min <= field.attributes.max, place + " has a min above its max");
    for (const SchemaField& other : schema.fields) {
        ORRERY_CHECK(other.id != field.id && other.name != field.name && other.offset != field.offset,
                     place + " repeats the id, the name or the member of " + other.name + "; give each its own");
    }
    const ValueType* innermost = field.type;
    while (innermost->element) innermost = innermost->element;
    ORRERY_CHECK(innermost != schema.type, place + " holds its own type; link entities instead");
    ORRERY_CHECK(innermost->kind != ValueKind::Struct || field.attributes.transient || find(innermost->key),
                 place + " holds a " + std::string(innermost->key->name) + "; register that type's schema first");

    const auto after = std::ranges::upper_bound(schema.fields, field.id, {}, &SchemaField::id);
    schema.fields.insert(after, std::move(field));
}

void SchemaTable::add_enumerator(Schema& schema, SchemaEnumerator enumerator) {
    check_name(enumerator.name, "[].");
    ORRERY_CHECK(std::ranges::count(schema.enumerators, enumerator.name, &SchemaEnumerator::name) == 0,
                 schema.name + " has two enumerators named " + enumerator.name + "; give each its own name");
    schema.enumerators.push_back(std::move(enumerator));
}

void SchemaTable::add_migration(TypeKey type, std::uint32_t version, Migration migration) {
    const auto found = by_type_.find(type);
    ORRERY_CHECK(found != by_type_.end(),
                 "register the schema of " + std::string(type->name) + " before its migrations");
    Schema& schema = *found->second;
    const std::string step = "the migration of " + schema.name + " from version " + std::to_string(version);
    ORRERY_CHECK(schema.type->kind == ValueKind::Struct, step + " belongs to the structs that hold this enum");
    ORRERY_CHECK(version > 0 && version < schema.version, step + " would never run; raise the schema's version");
    ORRERY_CHECK(schema.migrations.emplace(version, std::move(migration)).second, step + " is registered twice");
}

} // namespace orrery
