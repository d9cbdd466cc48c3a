// The types that a file describes.

#include "file_types.h"
#include "scalars.h"

#include <orrery/core/hash.h>

#include <algorithm>

namespace orrery::detail::text {

FileTypes::FileTypes(Json root, const SchemaTable& program, const SceneLimits& limits, Report& report)
    : root_(root), program_(program), limits_(limits), report_(report) {
    const Json::Children schemas = root.members_of("schemas");
    if (schemas.count > limits.types) {
        root.at("schemas").fail("there are more than " + std::to_string(limits.types) + " types");
    }
    for (const Json schema : schemas) declare(schema);
    for (const Json schema : schemas) read_fields(schema, *by_name_.at(schema.key()));
    check();
}

void FileTypes::declare(Json schema) {
    if (schema.find("enum")) {
        report_.check_keys(schema, {"id", "version", "enum", "values"});
    } else {
        report_.check_keys(schema, {"id", "version", "fields", "enum"});
    }
    if (std::max(schema.members_of("fields").count, schema.members_of("values").count) > limits_.fields) {
        schema.fail("it has more than " + std::to_string(limits_.fields) + " fields or enumerators");
    }
    const std::optional<Json> written_id = schema.find("id");
    const std::uint64_t id = written_id ? read_type_id(*written_id) : hash_name(schema.key());
    const auto [place, added] = table_->try_emplace(id, StoredType{id, std::string(schema.key())});
    StoredType& type = place->second;
    if (!added) schema.fail("it has the same id as " + quote(type.name));
    if (const std::optional<Json> version = schema.find("version")) {
        type.version = read_u32(*version);
        if (type.version == 0) version->fail("versions start at 1");
    }
    if (schema.find("enum")) read_enum(schema, type);
    by_name_.emplace(schema.key(), &track(type, schema));
}

void FileTypes::read_enum(Json schema, StoredType& type) {
    const Json written = schema.at("enum");
    const Result<Shape> integer = parse_shape(written.string(), {}, limits_);
    if (!integer || (integer->kind != ValueKind::Signed && integer->kind != ValueKind::Unsigned)) {
        written.expected("an integer type such as \"u8\"");
    }
    type.fields.push_back(enum_field(type.id, *integer));
    for (const Json value : schema.members_of("values")) {
        const auto number = static_cast<std::int64_t>(read_number_bits(value, *integer));
        type.enumerators.push_back({std::string(value.key()), number});
    }
}

void FileTypes::read_fields(Json schema, FileType& type) {
    for (const Json field : schema.members_of("fields")) {
        report_.check_keys(field, {"id", "type", "default"});
        const std::uint32_t id = read_u32(field.at("id"));
        if (id == 0 || id > SchemaField::max_id) field.at("id").expected("an id from 1 to 2147483647");
        if (const StoredField* const other = type.stored->field(id)) {
            field.fail("it has the same id as " + quote(other->name));
        }
        const Result<Shape> shape = parse_shape(field.at("type").string(), *table_, limits_);
        if (!shape) field.at("type").fail(shape.error().message);
        type.stored->add_field({id, std::string(field.key()), *shape, {}});
        type.field_ids.emplace(field.key(), id);
        if (const std::optional<Json> value = field.find("default")) type.written_defaults.emplace(id, *value);
    }
}

FileType& FileTypes::track(StoredType& type, Json origin) {
    FileType& tracked = types_.emplace(type.id, FileType{&type, program_.find(type.id), origin}).first->second;
    for (const StoredField& field : type.fields) tracked.field_ids.emplace(field.name, field.id);
    return tracked;
}

void FileTypes::check() const {
    const Result<> checked = check_types(*table_, limits_);
    if (checked) return;
    const std::string& cause = checked.error().message;
    for (const auto& [id, type] : types_) {
        if (cause.starts_with("the type \"" + type.stored->name + '"')) type.origin.fail(cause);
    }
    root_.fail(cause);
}

} // namespace orrery::detail::text
