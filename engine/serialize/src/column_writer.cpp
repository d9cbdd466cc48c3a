#include "column_writer.h"

#include <orrery/reflect/detail/objects.h>
#include <orrery/serialize/detail/remap.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::detail {

ColumnWriter::ColumnWriter(World& world, SceneData& data, std::function<Entity(Entity)> remap)
    : world_(world),
      schemas_(world.schemas()),
      data_(data),
      remap_(std::move(remap)),
      assets_(world.find_resource<Assets>(), data.assets) {
    data.types = types_;
}

const Codec* ColumnWriter::codec(std::uint64_t type) {
    const auto [entry, added] = codecs_.try_emplace(type);
    if (const Schema* const schema = added ? schemas_.find(type) : nullptr) {
        entry->second = Codec::compile(types_->at(type), *types_, *schema, schemas_, remap_ != nullptr);
    }
    return entry->second ? &*entry->second : nullptr;
}

void ColumnWriter::write(const Codec& codec, const void* objects, std::size_t count, Bytes& out) {
    codec.encode(objects, count, out, {[&](std::uint64_t bits) { return assets_.number_of(bits); }, remap_});
}

Result<> ColumnWriter::write(std::uint64_t type, const Row& row, Bytes& out) {
    if (const Codec* const quick = row.only ? nullptr : codec(type))
        return write(*quick, row.object, 1, out), Result<>{};

    AnyValue value = row.object ? read_fields(row.object, *schemas_.find(type), schemas_) : FieldRecord{};
    if (row.unknown) merge_unknown(value, row.unknown->value);
    const StoredType& stored = types_->at(type);
    for (const StoredField& field : stored.fields) {
        if (row.only && !std::ranges::binary_search(*row.only, field.id)) value.as<FieldRecord>().erase(field.id);
    }
    if (remap_) Remap{remap_, [](PersistentId id) { return id; }}.apply(value);
    each_leaf(value, [&](AnyValue& leaf) {
        if (auto* const asset = leaf.get<AssetRef>()) assets_.to_path(*asset);
    });
    const Result<> packed = pack(out, value, stored.shape(), *types_, data_.assets);
    return packed ? packed : Error{stored.name + packed.error().message};
}

ColumnWriter::Row ColumnWriter::resource(std::uint64_t type) const {
    const Schema* const schema = schemas_.find(type);
    const auto* const loaded = world_.find_resource<FileMemory>();
    const void* const object = schema ? WorldAccess::find_resource(world_, schema->type->key) : nullptr;
    return {object, loaded && (object || !schema) ? loaded->unknown_resources.find(type) : nullptr};
}

Result<> ColumnWriter::describe_resources(std::span<const std::uint64_t> types) {
    for (const std::uint64_t type : types) {
        const Row row = resource(type);
        if (row.object) describe(*schemas_.find(type));
        if (Result<> described = row.unknown ? describe(*row.unknown) : Result<>{}; !described) return described;
    }
    return {};
}

Result<> ColumnWriter::write_resources(std::span<const std::uint64_t> types) {
    for (const std::uint64_t type : types) {
        const Row row = resource(type);
        if (!row.object && !row.unknown) continue;
        Bytes bytes;
        if (const Result<> written = write(type, row, bytes); !written)
            return Error{"resource " + written.error().message};
        data_.resources.push_back({type, std::move(bytes)});
    }
    return {};
}

} // namespace orrery::detail
