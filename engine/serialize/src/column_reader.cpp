#include "column_reader.h"

#include "codec.h"

#include <orrery/reflect/detail/objects.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::detail {

ColumnReader::ColumnReader(const SceneData& data, const Schemas& schemas, Assets* assets, const AssetResolver* resolver)
    : parts(data.parts),
      data_(data),
      schemas_(schemas),
      upgrader_(*data.types, schemas),
      assets_(assets, data, resolver) {}

Result<ColumnReader::Rows> ColumnReader::read(std::uint64_t type_id, std::span<const Entity> owners,
                                              std::span<const std::byte> bytes) {
    const StoredType& type = data_.types->at(type_id);
    if (const Result<> possible = upgrader_.check(type); !possible) return possible.error();
    const Schema* const schema = schemas_.find(type_id);
    Rows rows;
    if (schema) {
        if (is_derived(schema->type->key)) return Error{schema->name + " is computed, and cannot be loaded"};
        rows.type = &schemas_.object_type(*schema);
        if (read_quickly(type, *schema, owners.size(), bytes, rows)) return rows;
        rows.objects = rows.owned.emplace(*rows.type->component, owners.size()).at(0);
    }
    for (std::size_t row = 0; row < owners.size(); ++row) {
        const Result<> done = read_row(type, owners[row], row, bytes, rows);
        if (done) continue;
        const std::string versions = schema && schema->version != type.version
                                         ? " (the file has version " + std::to_string(type.version) +
                                               ", this program version " + std::to_string(schema->version) + ')'
                                         : "";
        return Error{describe(owners[row]) + (schema ? schema->name : type.name) + done.error().message + versions};
    }
    if (!bytes.empty()) return Error{"the column of " + type.name + " is damaged: it goes on past its last row"};
    return rows;
}

bool ColumnReader::read_quickly(const StoredType& type, const Schema& schema, std::size_t count,
                                std::span<const std::byte> bytes, Rows& rows) {
    const std::optional<Codec> codec = Codec::compile(type, *data_.types, schema, schemas_);
    if (!codec) return false;
    // A resource is moved from as an object, so it cannot lie in the file's bytes.
    if (codec->verbatim() && !rows.type->component->move_construct && count > 1) {
        rows.objects = bytes.data();
        return bytes.size() == count * schema.type->size;
    }
    ObjectArray& objects = rows.owned.emplace(*rows.type->component, count);
    for (std::size_t row = 0; row < count; ++row) objects.emplace(rows.type->construct);
    rows.objects = objects.at(0);
    return codec->decode(bytes, objects.at(0), count,
                         [&](std::uint32_t number, TypeKey asset) { return assets_.load(number, asset); });
}

Result<> ColumnReader::read_row(const StoredType& type, Entity owner, std::size_t row,
                                std::span<const std::byte>& bytes, Rows& rows) {
    Result<AnyValue> value = unpack(bytes, type.shape(), *data_.types, data_.assets);
    if (!value) return value.error();
    if (Result<> upgraded = upgrader_.upgrade(*value, type.shape()); !upgraded) return upgraded;
    if (const Schema* const schema = schemas_.find(type.id)) {
        if (Upgrader::migrates(type, *schema)) migrate_overrides(type, owner, value->as<FieldRecord>());
        const auto load = [&](const std::string& path, TypeKey asset) { return assets_.load(path, asset); };
        void* const object = rows.owned->emplace(rows.type->construct);
        if (Result<> written = ValueWriter{schemas_, load}.write_fields(object, *schema, value->as<FieldRecord>());
            !written)
            return written;
        value = find_unknown(*value, *schema->type, schemas_);
    }
    if (!value->is_null()) rows.unknown.emplace_back(row, UnknownData::Item{data_.types, type.id, *std::move(value)});
    return {};
}

/// The fields that a part does not override hold their defaults, so whatever comes out of a migration differently
/// from the defaults is overridden. If the migration used up an overridden field, so is each that it made.
void ColumnReader::migrate_overrides(const StoredType& type, Entity owner, const FieldRecord& migrated) {
    const auto part = std::ranges::lower_bound(parts, owner, {}, &StoredPart::entity);
    if (part == parts.end() || part->entity != owner) return;
    std::vector<std::uint32_t>& ids = std::ranges::find(part->overridden, type.id, &StoredPart::Fields::type)->ids;
    const bool used_up = std::ranges::any_of(ids, [&](std::uint32_t id) { return !migrated.find(id); });
    AnyValue defaults = zero_value(type.shape(), *data_.types);
    const bool comparable = static_cast<bool>(upgrader_.upgrade(defaults, type.shape()));

    std::vector<std::uint32_t> now;
    for (const auto& [id, value] : migrated.entries()) {
        const AnyValue* const usual = comparable ? defaults.as<FieldRecord>().find(id) : &value;
        if (std::ranges::binary_search(ids, id) || (used_up && !type.field(id)) || !usual || *usual != value)
            now.push_back(id);
    }
    ids = std::move(now);
}

std::string ColumnReader::describe(Entity owner) const {
    if (!owner) return "resource ";
    const Structure& structure = data_.structure;
    std::string name;
    if (const auto* const found = std::ranges::find(structure.identified, owner); found != structure.identified.end()) {
        name = to_string(structure.ids[found - structure.identified.begin()]);
    } else if (const auto part = std::ranges::find(parts, owner, &StoredPart::entity); part != parts.end()) {
        for (const PersistentId step : part->path) name += (name.empty() ? "" : "/") + to_string(step);
    }
    return "entity " + (name.empty() ? to_string(owner) : '"' + name + '"') + ", ";
}

} // namespace orrery::detail
