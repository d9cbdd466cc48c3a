#include <orrery/scene/detail/update_assets.h>

#include <orrery/assets/detail/asset_access.h>
#include <orrery/scene/model.h>
#include <orrery/scene/prefab.h>
#include <orrery/world/detail/world_access.h>

#include <algorithm>
#include <cstring>

namespace orrery::detail {
namespace {

using Kind = AssetChanged::Kind;

/// Finds the asset handles in a world. It goes field by field, so that a type is examined once for a whole pool.
class UseFinder {
public:
    UseFinder(const World& world, FunctionRef<void(std::uint64_t)> mark) : world_(world), mark_(mark) {}

    void run() const {
        for (const auto& [id, schema] : world_.schemas().all()) {
            if (const void* const resource = WorldAccess::find_resource(world_, schema.type->key))
                visit(*schema.type, {resource, 1}, 0);
            const Pool* const pool = WorldAccess::find_pool(world_, schema.type->key);
            // Only the pools of the hierarchy have holes, and those hold no handles.
            if (pool && pool->rows() > 0) visit(*schema.type, {pool->at(0), pool->rows()}, schema.type->size);
        }
    }

private:
    std::span<const SchemaField> fields(const ValueType& type) const { return world_.schemas().find(type.key)->fields; }

    bool has_handles(const ValueType& type) const {
        if (type.kind == ValueKind::Struct)
            return std::ranges::any_of(fields(type),
                                       [&](const SchemaField& field) { return has_handles(*field.type); });
        return type.kind == ValueKind::AssetHandle || (type.elements && has_handles(*type.element));
    }

    void visit(const ValueType& type, ValueType::Elements values, std::size_t stride) const {
        if (values.count == 0 || !has_handles(type)) return;
        if (type.kind == ValueKind::Struct) {
            for (const SchemaField& field : fields(type))
                visit(*field.type, {field.in(values.data), values.count}, stride);
            return;
        }
        for (std::size_t index = 0; index < values.count; ++index) {
            const std::byte* const value = static_cast<const std::byte*>(values.data) + index * stride;
            if (type.kind == ValueKind::AssetHandle) {
                std::uint64_t bits = 0;
                std::memcpy(&bits, value, sizeof bits);
                mark_(bits);
            } else {
                visit(*type.element, type.elements(value), type.element->size);
            }
        }
    }

    const World& world_;
    FunctionRef<void(std::uint64_t)> mark_;
};

void refresh_bounds(World& world, const Assets& assets, std::span<const AssetChanged> changes) {
    const Pool* const pool = WorldAccess::find_pool(world, type_key<MeshInstance>);
    std::vector<Handle<Mesh>> meshes;
    for (const AssetChanged& change : changes) {
        if (change.type == type_key<Mesh> && (change.kind == Kind::Loaded || change.kind == Kind::Reloaded))
            meshes.emplace_back(change.bits);
    }
    if (!pool || meshes.empty()) return;
    std::ranges::sort(meshes);

    // Listed first, because adding a component can reorder a pool that is in a group.
    std::vector<std::pair<Entity, Bounds>> refreshed;
    for (Row row = 0; row < pool->rows(); ++row) {
        const Handle<Mesh> handle = pool->column<MeshInstance>()[row].mesh;
        const Mesh* const mesh = std::ranges::binary_search(meshes, handle) ? assets.get(handle) : nullptr;
        if (!mesh) continue;
        const Entity entity = pool->entities()[row];
        refreshed.emplace_back(entity,
                               mesh_bounds(*mesh, world.get<MorphWeights>(entity), world.get<MeshCopies>(entity)));
    }
    for (const auto& [entity, bounds] : refreshed) world.add(entity, bounds);
}

void refresh_prefabs(World& world, Assets& assets, std::span<const AssetChanged> changes) {
    const auto is_reloaded_prefab = [](const AssetChanged& change) {
        return change.type == type_key<Prefab> && change.kind == Kind::Reloaded;
    };
    if (std::ranges::none_of(changes, is_reloaded_prefab)) return;
    const Result<std::vector<std::string>> reloaded = reload_prefabs(world);
    for (const AssetChanged& change : changes) {
        if (!reloaded && is_reloaded_prefab(change)) AssetAccess::reject_reload(assets, change.bits, reloaded.error());
    }
}

} // namespace

void each_asset_use(const World& world, FunctionRef<void(std::uint64_t)> visit) {
    UseFinder(world, visit).run();
}

std::span<const AssetChanged> update_assets(World& world, std::uint64_t tick) {
    Assets* const assets = world.find_resource<Assets>();
    if (!assets) return {};
    const std::span<const AssetChanged> changes =
        assets->advance(tick, [&](FunctionRef<void(std::uint64_t)> mark) { UseFinder(world, mark).run(); });
    if (changes.empty()) return changes;
    // Prefabs first: what they spawn may name a mesh that has just changed.
    refresh_prefabs(world, *assets, changes);
    refresh_bounds(world, *assets, changes);
    return changes;
}

} // namespace orrery::detail
