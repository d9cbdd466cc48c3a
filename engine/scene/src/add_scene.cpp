#include "entity_copy.h"
#include "file_memory.h"
#include "staging.h"

#include <orrery/scene/detail/content_path.h>
#include <orrery/scene/scene_files.h>
#include <orrery/serialize/detail/copier.h>
#include <orrery/serialize/detail/load.h>
#include <orrery/serialize/detail/paths.h>
#include <orrery/world/detail/world_access.h>

namespace orrery {
namespace {

using detail::WorldAccess;

/// "level" for "level.scene.json".
std::string scene_name_of(const std::filesystem::path& file) {
    const std::filesystem::path stem = file.stem();
    return (stem.extension() == ".scene" ? stem.stem() : stem).string();
}

void copy_resources(World& world, const SceneFile& file, World& staged, const detail::Remap& remap, SceneId scene) {
    detail::FileMemory& memory = detail::file_memory(world);
    const detail::UnknownData& unknown = detail::file_memory(staged).unknown_resources;
    for (const detail::StoredResource& resource : file.data().resources) {
        memory.resources[scene].insert(resource.type);
        std::erase_if(memory.unknown_resources.items, [&](const auto& item) { return item.type == resource.type; });
        if (const auto* const item = unknown.find(resource.type))
            remap.apply(memory.unknown_resources.items.emplace_back(*item).value);
        if (const Schema* const schema = world.schemas().find(resource.type)) {
            void* const value = WorldAccess::find_resource(staged, schema->type->key);
            remap.apply(value, *schema->type, world.schemas());
            WorldAccess::move_to_resource(world, world.schemas().object_type(*schema), value);
        }
    }
}

/// Those with an instance outside the current scene. Its overrides are how it differs from the contents that built it.
std::set<Handle<Prefab>> prefabs_that_outlast_a_switch(const World& world) {
    std::set<Handle<Prefab>> prefabs;
    const detail::Pool* const pool = WorldAccess::find_pool(world, type_key<PrefabInstance>);
    for (detail::Row row = 0; pool && row < pool->rows(); ++row) {
        const Entity holder = pool->entities()[row];
        if (world.scene_of(holder) != world.current_scene() && !world.has<PrefabPart>(holder))
            prefabs.insert(pool->column<PrefabInstance>()[row].prefab);
    }
    return prefabs;
}

AddedScene join(World& world, const SceneFile& file, detail::Staged& staged, Entity parent, SceneId scene) {
    const detail::EntityCopy copy(staged.world, staged.entities, world, parent, scene);
    AddedScene added{scene, {}, copy.new_ids(), std::move(staged.warnings)};
    std::ranges::copy_if(copy.copies(), std::back_inserter(added.roots),
                         [&](Entity entity) { return world.parent(entity) == parent; });
    copy_resources(world, file, staged.world, copy.remap(), scene);
    if (!parent) detail::file_memory(world).roots[scene] = added.roots;
    detail::run_load_hooks(world, copy.copies());
    return added;
}

} // namespace

Result<AddedScene> add_scene(World& world, const SceneFile& file, Entity parent) {
    if (parent && !world.alive(parent))
        return detail::in_file(file.path(), {"cannot go under entity " + to_string(parent) + ", which has ended"});
    const Result<std::unique_ptr<detail::Staged>> staged = detail::stage(world, file);
    if (!staged) return staged.error();
    return join(world, file, **staged, parent,
                parent ? world.scene_of(parent) : world.create_scene(scene_name_of(file.path())));
}

Result<AddedScene> switch_scene(World& world, const SceneFile& file) {
    detail::PrefabRefresh refresh(world, prefabs_that_outlast_a_switch(world));
    const Result<std::unique_ptr<detail::Staged>> staged = detail::stage(world, file);
    if (!staged) return staged.error();
    refresh.commit_those_read();
    // The old one goes first, so that a level that starts over keeps its persistent ids.
    if (const Result<> switched = world.switch_scene(world.create_scene(scene_name_of(file.path()))); !switched)
        return switched.error();
    return join(world, file, **staged, {}, world.current_scene());
}

Result<AddedScene> add_scene(World& world, const std::filesystem::path& path, Entity parent) {
    const Result<SceneFile> file = SceneFile::read(detail::content_path(world, path), world.schemas());
    return file ? add_scene(world, *file, parent) : file.error();
}

Result<AddedScene> switch_scene(World& world, const std::filesystem::path& path) {
    const Result<SceneFile> file = SceneFile::read(detail::content_path(world, path), world.schemas());
    return file ? switch_scene(world, *file) : file.error();
}

Result<Entity> clone(World& world, Entity root) {
    if (!world.alive(root)) return Error{"cannot clone entity " + to_string(root) + ": it has ended"};
    const std::vector<Entity> sources = detail::list_subtrees(world, {&root, 1});
    for (const detail::Pool* pool : detail::pools_to_copy(world)) {
        const auto holder = std::ranges::find_if(sources, [&](Entity source) { return pool->contains(source); });
        if (holder == sources.end() || detail::Copier(pool->component(), world.schemas()).possible()) continue;
        return Error{"cannot clone entity " + detail::describe(world, *holder) + ": its " +
                     std::string(pool->component().key->name) + " has no schema, and is not trivially copyable"};
    }
    const detail::EntityCopy copy(world, sources, world, world.parent(root), world.scene_of(root));
    detail::run_load_hooks(world, copy.copies());
    return copy.copies().front();
}

} // namespace orrery
