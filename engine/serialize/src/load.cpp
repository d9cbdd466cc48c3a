#include <orrery/serialize/detail/load.h>

#include "column_reader.h"

#include <orrery/core/detail/nearest_name.h>
#include <orrery/serialize/detail/paths.h>
#include <orrery/world/detail/world_access.h>

namespace orrery::detail {
namespace {

/// All that a file holds, as objects. From here on nothing can be wrong with it.
struct Decoded {
    std::vector<ColumnReader::Rows> rows; ///< Keeps the objects below alive.
    std::vector<IncomingColumn> columns;
    std::vector<std::pair<const ObjectType*, void*>> resources;
    std::vector<Entity> unknown_owners;
    std::vector<UnknownData> unknown;
    FileMemory memory;
    Loaded loaded;
};

class Decoder {
public:
    Decoder(const SceneFile& file, const Schemas& schemas, Assets* assets, const AssetResolver* resolver)
        : file_(file), data_(file.data()), schemas_(schemas), reader_(data_, schemas_, assets, resolver) {}

    Result<Decoded> run() {
        out_.loaded.warnings = file_.warnings();
        for (const StoredColumn& column : data_.columns) {
            Result<ColumnReader::Rows> rows = read(column.type, column.entities, column.values);
            if (!rows) return in_file(file_.path(), rows.error());
            if (rows->type) out_.columns.push_back({rows->type->component, column.entities, rows->objects});
            for (auto& [row, item] : rows->unknown) unknown_of(column.entities[row]).items.push_back(std::move(item));
            out_.rows.push_back(*std::move(rows));
        }
        for (const StoredResource& resource : data_.resources) {
            Result<ColumnReader::Rows> rows = read(resource.type, std::array{Entity{}}, resource.value);
            if (!rows) return in_file(file_.path(), rows.error());
            if (rows->type) out_.resources.emplace_back(rows->type, rows->owned->at(0));
            for (auto& [row, item] : rows->unknown) out_.memory.unknown_resources.items.push_back(std::move(item));
            out_.rows.push_back(*std::move(rows));
        }
        for (const StoredPart& part : data_.parts) {
            for (const std::uint64_t type : part.without) {
                if (!schemas_.find(type)) unknown_of(part.entity).items.push_back({data_.types, type, {}});
            }
        }
        if (!out_.unknown.empty())
            out_.columns.push_back({&component_type<UnknownData>, out_.unknown_owners, out_.unknown.data()});
        out_.loaded.parts = std::move(reader_.parts);
        return std::move(out_);
    }

private:
    Result<ColumnReader::Rows> read(std::uint64_t type_id, std::span<const Entity> owners,
                                    std::span<const std::byte> bytes) {
        constexpr std::size_t most_warnings = 64;
        // The reader of the text has spoken of a type that not even the file describes.
        const StoredType& type = data_.types->at(type_id);
        if (!schemas_.find(type_id) && type.version != 0 && out_.loaded.warnings.size() < most_warnings) {
            std::vector<std::string_view> known;
            for (const auto& [id, schema] : schemas_.all()) known.emplace_back(schema.name);
            const std::string advice = schemas_.find(type.name) ? "; this program's type of that name has another id"
                                                                : suggest_name(type.name, known);
            out_.loaded.warnings.push_back(file_.path().string() + ": the type \"" + type.name +
                                           "\" is unknown here, and is kept as it is" + advice);
        }
        return reader_.read(type_id, owners, bytes);
    }

    UnknownData& unknown_of(Entity entity) {
        const auto [entry, added] = unknown_rows_.try_emplace(entity, out_.unknown.size());
        if (added) out_.unknown_owners.push_back(entity), out_.unknown.emplace_back();
        return out_.unknown[entry->second];
    }

    const SceneFile& file_;
    const SceneData& data_;
    const Schemas& schemas_;
    ColumnReader reader_;
    Decoded out_;
    std::unordered_map<Entity, std::size_t> unknown_rows_;
};

void replace_resources(World& world, const SceneData& data, const Schemas& schemas, Decoded& decoded) {
    for (const auto& [id, schema] : schemas.all()) {
        const bool known = data.state && std::ranges::binary_search(data.state->known_types, id);
        if (known && !std::ranges::binary_search(data.resources, id, {}, &StoredResource::type)) {
            WorldAccess::remove_resource(world, schema.type->key);
        }
    }
    for (const auto& [type, value] : decoded.resources) WorldAccess::move_to_resource(world, *type, value);
    world.remove_resource<FileMemory>();
    if (!decoded.memory.unknown_resources.items.empty()) world.set_resource(std::move(decoded.memory));
}

Result<Loaded> load(World& target, const SceneFile& file, const Schemas& schemas, Assets* assets,
                    const AssetResolver* resolver) {
    Result<Decoded> decoded =
        within_memory(file.path(), [&] { return Decoder(file, schemas, assets, resolver).run(); });
    if (!decoded) return decoded.error();
    const SceneData& data = file.data();
    const Continuation fresh{.slots = static_cast<std::uint32_t>(data.structure.entities.size()),
                             .scenes = {{0, true, "main"}}};
    restore_entities(target, data.structure, data.state ? data.state->world : fresh, decoded->columns, [&] {
        replace_resources(target, data, schemas, *decoded);
        if (&target.schemas() == &schemas) run_load_hooks(target, data.structure.entities);
    });
    return std::move(decoded->loaded);
}

} // namespace

Result<Loaded> load_into(World& target, const SceneFile& file, World& host) {
    return load(target, file, host.schemas(), host.find_resource<Assets>(), nullptr);
}

Result<Loaded> load_into(World& target, const SceneFile& file, const Schemas& schemas, AssetResolver assets) {
    return load(target, file, schemas, nullptr, &assets);
}

void run_load_hooks(World& world, std::span<const Entity> entities) {
    for (const auto& [id, schema] : world.schemas().all()) {
        const auto& hook = world.schemas().object_type(schema).on_load;
        const Pool* const pool = hook ? WorldAccess::find_pool(world, schema.type->key) : nullptr;
        if (!pool || pool->count() == 0) continue;
        world.propagate();
        for (const Entity entity : entities) {
            if (pool->contains(entity)) hook(world, entity);
        }
    }
}

} // namespace orrery::detail
