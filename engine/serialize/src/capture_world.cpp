#include "column_writer.h"

#include <orrery/serialize/detail/capture.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::detail {
namespace {

/// Where the rows of one type come from.
struct Source {
    const Pool* pool = nullptr;  ///< Of a known type.
    std::vector<Entity> holders; ///< Of an unknown one.
};

Result<std::map<std::uint64_t, Source>> describe_components(World& world, ColumnWriter& writer) {
    std::map<std::uint64_t, Source> sources;
    for (const auto& [id, schema] : world.schemas().all()) {
        const Pool* const pool = WorldAccess::find_pool(world, schema.type->key);
        if (!pool || pool->count() == 0 || is_derived(schema.type->key)) continue;
        writer.describe(schema);
        sources[id].pool = pool;
    }
    const Pool* const unknown = WorldAccess::find_pool(world, type_key<UnknownData>);
    for (Row row = 0; unknown && row < unknown->rows(); ++row) {
        for (const UnknownData::Item& item : unknown->column<UnknownData>()[row].items) {
            const bool known = world.schemas().find(item.type) != nullptr;
            if (item.value.is_null() || (known && !sources.contains(item.type))) continue;
            if (const Result<> described = writer.describe(item); !described) return described.error();
            if (!known) sources[item.type].holders.push_back(unknown->entities()[row]);
        }
    }
    return sources;
}

StoredColumn write_at_once(ColumnWriter& writer, const Codec& codec, std::uint64_t type, const Pool& pool) {
    if (pool.holes() == 0 && codec.verbatim()) {
        return {type,
                {nullptr, {pool.entities(), pool.rows()}},
                {nullptr, {pool.column<std::byte>(), pool.rows() * pool.component().size}}};
    }
    std::vector<Entity> entities;
    Bytes bytes;
    for (Row begin = 0, end = 0; begin < pool.rows(); begin = end + 1) {
        end = pool.holes() == 0 ? pool.rows() : begin;
        while (end < pool.rows() && pool.entities()[end]) ++end;
        if (pool.holes() != 0) entities.insert(entities.end(), pool.entities() + begin, pool.entities() + end);
        writer.write(codec, pool.at(begin), end - begin, bytes);
    }
    if (pool.holes() != 0) return {type, std::move(entities), std::move(bytes)};
    return {type, {nullptr, {pool.entities(), pool.rows()}}, std::move(bytes)};
}

Result<StoredColumn> write_column(World& world, ColumnWriter& writer, std::uint64_t type, Source source) {
    const Pool* const pool = source.pool;
    if (const Codec* const codec = writer.codec(type)) return write_at_once(writer, *codec, type, *pool);
    if (pool)
        std::copy_if(pool->entities(), pool->entities() + pool->rows(), std::back_inserter(source.holders),
                     [](Entity entity) { return static_cast<bool>(entity); });
    Bytes bytes;
    for (const Entity entity : source.holders) {
        const auto* const unknown = world.get<UnknownData>(entity);
        const Result<> written = writer.write(
            type, {pool ? pool->at(pool->find_row(entity)) : nullptr, unknown ? unknown->find(type) : nullptr}, bytes);
        if (!written) return Error{"entity " + describe(world, entity) + ", " + written.error().message};
    }
    return StoredColumn{type, std::move(source.holders), std::move(bytes)};
}

} // namespace

Result<SceneData> capture_world(World& world, const SavedMoment& moment) {
    SceneData data{.structure = capture_structure(world), .state = StoredState{moment, capture_continuation(world)}};
    ColumnWriter writer(world, data);
    for (const auto& [id, schema] : world.schemas().all()) data.state->known_types.push_back(id);
    std::vector<std::uint64_t> resources = data.state->known_types;
    if (const auto* const loaded = world.find_resource<FileMemory>()) {
        for (const UnknownData::Item& item : loaded->unknown_resources.items) {
            if (!world.schemas().find(item.type)) resources.push_back(item.type);
        }
        std::ranges::sort(resources);
    }

    Result<std::map<std::uint64_t, Source>> sources = describe_components(world, writer);
    if (!sources) return sources.error();
    if (const Result<> described = writer.describe_resources(resources); !described) return described.error();
    for (auto& [type, source] : *sources) {
        Result<StoredColumn> column = write_column(world, writer, type, std::move(source));
        if (!column) return column.error();
        data.columns.push_back(*std::move(column));
    }
    if (const Result<> written = writer.write_resources(resources); !written) return written.error();
    data.state->asset_names = writer.take_asset_names();
    return data;
}

} // namespace orrery::detail
