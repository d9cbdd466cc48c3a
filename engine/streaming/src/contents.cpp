#include "contents.h"

#include "layouts.h"
#include "transfer.h"

#include <orrery/serialize/detail/copier.h>
#include <orrery/serialize/detail/unknown.h>

#include <mutex>

namespace orrery::detail {

namespace fs = std::filesystem;

Contents::Contents(DetachedScene detached, const Schemas& schemas)
    : scene(std::move(detached)), pools(pools_to_copy(*scene.world)) {
    const World& world = *scene.world;
    std::erase_if(pools, [](const Pool* pool) {
        const TypeKey key = pool->component().key;
        return key == type_key<Transform> || key == type_key<CellMember> || key == type_key<AwaitingGround>;
    });
    for (std::uint32_t position = 0; position < scene.entities.size(); ++position) {
        const Entity entity = scene.entities[position];
        if (!world.parent(entity)) subtrees.push_back({.first = position});
        ++subtrees.back().count;
        if (entity.index() >= nodes.size()) nodes.resize(std::size_t{entity.index()} + 1);
        nodes[entity.index()] = {position, static_cast<std::uint32_t>(subtrees.size() - 1)};
    }

    const auto link = [&](Entity from, Entity to) {
        const std::uint32_t own = nodes[from.index()].subtree;
        if (world.alive(to) && nodes[to.index()].subtree != own) subtrees[own].links.push_back(id_of(to));
    };
    for (const Pool* pool : pools) {
        const Schema* const schema = schemas.find(pool->component().key);
        const std::optional<Layout> layout = schema ? std::optional(Layout(*schema->type, schemas)) : std::nullopt;
        for (Row row = 0; row < pool->rows() && (!layout || layout->has_entities()); ++row) {
            const Entity from = pool->entities()[row];
            if (!layout) {
                each_unknown_reference(world, from, [&](Entity to) { link(from, to); });
                continue;
            }
            layout->each_handle(pool->at(row), [&](const ValueType& type, void* handle) {
                if (type.kind == ValueKind::EntityHandle) link(from, *static_cast<Entity*>(handle));
            });
        }
    }
}

PersistentId Contents::id_of(Entity source) const {
    const auto* const id = scene.world->get<PersistentId>(source);
    return id ? *id : PersistentId{};
}

CellAsset SchemaLoan::read_cell(const LoadContext& context, const fs::path& folder) const {
    Result<std::string> bytes = context.read();
    if (!bytes) return {nullptr, bytes.error().message};
    // Two layers can have files of one name, and the ids that they lack must differ all the same.
    std::error_code ignored;
    const fs::path within = fs::relative(context.path().parent_path(), folder, ignored);

    const std::shared_lock lock(mutex_);
    if (!schemas_ || context.cancelled()) return {nullptr, context.path().string() + ": its load was cancelled"};
    const Result<SceneFile> file = SceneFile::parse(context.path(), *std::move(bytes), *schemas_);
    Result<DetachedScene> scene =
        file ? detach_scene(*file, *schemas_, hash_name(within.generic_string())) : file.error();
    if (!scene) return {nullptr, scene.error().message};
    return {std::make_shared<const Contents>(*std::move(scene), *schemas_), {}};
}

void SchemaLoan::end() {
    const std::scoped_lock lock(mutex_);
    schemas_ = nullptr;
}

fs::path parcel_path(const fs::path& asset_root) {
    return asset_root / "(stored changes)";
}

Result<DetachedScene> decode_parcel(const Parcel& parcel, const fs::path& asset_root, const Schemas& schemas) {
    const fs::path path = parcel_path(asset_root);
    const Result<SceneFile> file = SceneFile::parse(path, {parcel.bytes.begin(), parcel.bytes.end()}, schemas);
    Result<DetachedScene> scene = file ? detach_whole_scene(*file, schemas) : file.error();
    if (!scene) return scene;

    // A save can have been edited.
    std::vector<SoftRef> ids;
    for (const Entity entity : std::span(scene->entities).first(std::min(parcel.ids.size(), scene->entities.size()))) {
        if (const auto* const id = scene->world->get<PersistentId>(entity)) ids.push_back({*id});
    }
    std::ranges::sort(ids);
    if (ids != parcel.ids) return Error{path.string() + ": are not of the entities that the save lists"};
    return scene;
}

void each_unknown_reference(const World& world, Entity entity, FunctionRef<void(Entity)> visit) {
    const auto* const unknown = world.get<UnknownData>(entity);
    if (!unknown) return;
    for (const UnknownData::Item& item : unknown->items) {
        each_leaf(const_cast<AnyValue&>(item.value), [&](const AnyValue& leaf) {
            if (const auto* const target = leaf.get<Entity>()) visit(*target);
        });
    }
}

} // namespace orrery::detail
