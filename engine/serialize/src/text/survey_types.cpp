// The types, fields and enumerators that a file uses without describing them.

#include "file_types.h"

#include <orrery/core/detail/nearest_name.h>
#include <orrery/core/hash.h>

#include <algorithm>

namespace orrery::detail::text {
namespace {

const Shape& innermost(const Shape& shape) {
    const Shape* inner = &shape;
    while (inner->element && inner->kind != ValueKind::Enum) inner = &*inner->element;
    return *inner;
}

bool has_schema(const Shape& shape) {
    return shape.kind == ValueKind::Struct || shape.kind == ValueKind::Enum;
}

std::string suggest_field(std::string_view name, const FileType& type) {
    std::vector<std::string_view> known;
    known.reserve(type.stored->fields.size());
    for (const StoredField& field : type.stored->fields) known.emplace_back(field.name);
    if (type.program) {
        for (const SchemaField& field : type.program->fields) known.emplace_back(field.name);
    }
    return suggest_name(name, known);
}

/// In order of name, so that which of two fields with one hash gives way does not depend on the order of the file.
void add_untyped_fields(FileType& type) {
    for (const std::string_view name : type.unknown_fields) {
        StoredField field = StoredField::untyped(std::string(name));
        while (type.stored->field(field.id)) field.id = (field.id + 1) | (SchemaField::max_id + 1);
        type.field_ids.emplace(name, field.id);
        type.stored->add_field(std::move(field));
    }
}

} // namespace

FileType& FileTypes::named(std::string_view name, Json where) {
    if (name == "orrery.WorldTransform" || name == "orrery.WorldBounds") {
        where.fail("this component is computed, so a file cannot set it; remove it");
    }
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? *found->second : *by_name_.emplace(name, &add(name, where)).first->second;
}

FileType& FileTypes::add(std::string_view name, Json where) {
    const Schema* const namesake = program_.find(name);
    // A type that was renamed keeps the id of its first name, so that name still finds it.
    const std::uint64_t id = namesake ? namesake->id : hash_name(name);
    if (const auto found = types_.find(id); found != types_.end()) {
        const StoredType& other = *found->second.stored;
        if (other.version == 0) where.fail("its name has the same hash as " + quote(other.name) + "; rename one");
        return found->second;
    }
    if (table_->size() >= limits_.types) where.fail("there are more than " + std::to_string(limits_.types) + " types");
    if (const Schema* const schema = program_.find(id)) {
        track_added(add_stored_type(*table_, *schema, program_).shape(), where);
        return types_.at(id);
    }
    report_.warn(where, [&] {
        std::vector<std::string_view> known;
        for (const auto& entry : program_.all()) known.emplace_back(entry.second.name);
        for (const Json schema : root_.members_of("schemas")) known.push_back(schema.key());
        return "there is no type " + quote(name) + ", so it is kept as it is" + suggest_name(name, known);
    });
    return track((*table_)[id] = {id, std::string(name), 0}, where);
}

/// Takes note of the types that came from the program along with a shape.
void FileTypes::track_added(const Shape& shape, Json where) {
    const Shape& inner = innermost(shape);
    if (!has_schema(inner) || types_.contains(inner.type)) return;
    for (StoredField& field : track(table_->at(inner.type), where).stored->fields) fit_to_file(field, where);
}

/// Where a field of the program holds a type that the file describes, the file's description counts.
void FileTypes::fit_to_file(StoredField& field, Json where) {
    track_added(field.shape, where);
    const Shape& inner = innermost(field.shape);
    if (!has_schema(inner)) return;
    const StoredType& held = table_->at(inner.type);
    if (held.version == 0 || held.is_enum() != (inner.kind == ValueKind::Enum)) {
        where.fail("the file and the program disagree on whether " + quote(held.name) + " is an enum");
    }
    if (!held.is_enum() || held.fields.front().shape == inner) return;
    // The enum's integer differs.
    const Result<Shape> shape = parse_shape(to_string(field.shape, *table_), *table_, limits_);
    if (!shape) where.fail(shape.error().message);
    field.shape = *shape;
}

void FileTypes::survey(Json row, FileType& type) {
    for (const Json member : row.members()) {
        if (!type.field_ids.contains(member.key()) && !type.unknown_fields.contains(member.key())) {
            add_field(member, type);
        }
        if (const auto found = type.field_ids.find(member.key()); found != type.field_ids.end()) {
            // A copy, since surveying a type that turns out to hold itself can move its fields.
            const Shape shape = type.stored->field(found->second)->shape;
            if (has_schema(innermost(shape))) survey(member, shape);
        }
    }
}

/// Passes over a value of the wrong kind, which packing will refuse.
void FileTypes::survey(Json value, const Shape& shape) {
    if (shape.kind == ValueKind::Struct) {
        if (value.kind() == JsonKind::Object) survey(value, types_.at(shape.type));
    } else if (shape.kind == ValueKind::Enum) {
        if (value.kind() == JsonKind::String) add_enumerator(value.text(), types_.at(shape.type));
    } else if (shape.kind == ValueKind::Optional) {
        survey(value, *shape.element);
    } else if (value.kind() == JsonKind::List) {
        for (const Json element : value.children()) survey(element, *shape.element);
    }
}

void FileTypes::add_field(Json member, FileType& type) {
    const std::string_view name = member.key();
    const bool comparable = type.program && type.stored->is_enum() == (type.program->type->kind == ValueKind::Enum);
    const SchemaField* const field = comparable ? type.program->field(name) : nullptr;
    if (field && !field->attributes.transient) {
        type.field_ids.emplace(name, field->id);
        if (type.stored->field(field->id)) return;
        StoredField added = make_stored_field(*table_, *type.program, *field, program_);
        fit_to_file(added, member);
        type.stored->add_field(std::move(added));
    } else {
        type.unknown_fields.insert(name);
        if (type.stored->version != 0) {
            report_.warn(member, [&] {
                return field ? "this field is transient, so its value is not used"
                             : "there is no such field, so it is kept as it is" + suggest_field(name, type);
            });
        }
    }
    if (type.stored->fields.size() + type.unknown_fields.size() > limits_.fields) {
        member.fail(quote(type.stored->name) + " has more than " + std::to_string(limits_.fields) + " fields");
    }
}

void FileTypes::add_enumerator(std::string_view name, const FileType& type) {
    std::vector<SchemaEnumerator>& listed = type.stored->enumerators;
    if (!type.program || std::ranges::find(listed, name, &SchemaEnumerator::name) != listed.end()) return;
    const auto found = std::ranges::find(type.program->enumerators, name, &SchemaEnumerator::name);
    if (found == type.program->enumerators.end()) return;

    // Only the name counts on loading, so any free number that fits will do where the program's does not.
    const Shape& integer = *type.stored->fields.front().shape.element;
    const std::uint64_t mask =
        ~std::uint64_t{0} >> (64 - integer.size * 8 + (integer.kind == ValueKind::Signed ? 1 : 0));
    for (std::uint64_t tried = 0; tried <= listed.size(); ++tried) {
        const auto value = static_cast<std::int64_t>((static_cast<std::uint64_t>(found->value) + tried) & mask);
        if (std::ranges::count(listed, value, &SchemaEnumerator::value) == 0)
            return listed.push_back({found->name, value});
    }
}

void FileTypes::finish() {
    for (auto& [id, type] : types_) {
        add_untyped_fields(type);
        std::ranges::stable_sort(type.stored->enumerators, {}, &SchemaEnumerator::value);
    }
    check();
}

} // namespace orrery::detail::text
