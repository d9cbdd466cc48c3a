#include "file_memory.h"
#include "selection.h"

#include <orrery/scene/detail/capture_subtrees.h>
#include <orrery/scene/detail/content_path.h>
#include <orrery/scene/detail/for_editing.h>
#include <orrery/scene/scene_files.h>
#include <orrery/serialize/detail/paths.h>
#include <orrery/world/detail/world_access.h>

namespace orrery {
namespace {

/// In the order of the scene's file, and the new ones after, so that a file changes no more than the scene has.
std::vector<Entity> list_roots(World& world, SceneId scene) {
    std::vector<Entity> roots;
    entt::dense_set<Entity> listed;
    const auto consider = [&](Entity entity) {
        if (world.scene_of(entity) == scene && !world.parent(entity) && listed.insert(entity).second)
            roots.push_back(entity);
    };
    std::vector<Entity>& remembered = detail::file_memory(world).roots[scene];
    std::ranges::for_each(remembered, consider);
    std::ranges::for_each(world.entities(), consider);
    return remembered = roots;
}

Result<detail::SceneData> capture(World& world, std::span<const Entity> roots, std::set<std::uint64_t> resources,
                                  const std::filesystem::path& path, const SaveSceneOptions& options,
                                  SaveReport& saved) {
    for (const TypeKey type : options.resources) {
        const Schema* const schema = world.schemas().find(type);
        if (!schema) return Error{"cannot hold the resource " + std::string(type->name) + ", which has no schema"};
        resources.insert(schema->id);
    }
    const std::vector<Entity> entities = detail::list_subtrees(world, roots);
    detail::Selector selector(world, entities, {resources.begin(), resources.end()});
    if (const Result<> compared = selector.compare_instances(path); !compared) return compared.error();

    if (!std::ranges::all_of(entities, [&](Entity entity) { return world.has<PersistentId>(entity); })) {
        world.salt_ids(hash_name(path.filename().native()));
        for (const Entity entity : entities) world.identify(entity);
    }
    const auto keeps = [&](Entity entity, TypeKey type) { return selector.keeps(entity, type); };
    return detail::capture_selection(world, selector.select(), keeps, saved);
}

Result<SaveReport> save(World& world, std::span<const Entity> roots, const std::set<std::uint64_t>& resources,
                        const std::filesystem::path& path, const SaveSceneOptions& options) {
    SaveReport saved;
    Result<detail::SceneData> data = capture(world, roots, resources, path, options, saved);
    if (!data) return detail::in_file(path, data.error());
    const Result<> written = SceneFile(*std::move(data), path).write(path, {options.compress});
    if (!written) return written.error();
    return saved;
}

} // namespace

Result<detail::SceneData> detail::capture_subtrees(World& world, std::span<const Entity> roots,
                                                   const std::filesystem::path& path, const SaveSceneOptions& options,
                                                   SaveReport& saved) {
    return capture(world, roots, {}, path, options, saved);
}

Result<detail::SceneData> detail::capture_scene(World& world, SceneId scene, const std::filesystem::path& path,
                                                SaveReport& saved) {
    const std::vector<Entity> roots = list_roots(world, scene);
    return capture(world, roots, file_memory(world).resources[scene], path, {}, saved);
}

Result<SaveReport> save_scene(World& world, SceneId scene, const std::filesystem::path& path,
                              const SaveSceneOptions& options) {
    const std::filesystem::path file = detail::content_path(world, path);
    if (!world.scene_name(scene)) return detail::in_file(file, {"scene " + to_string(scene) + " is not loaded"});
    const std::set<std::uint64_t> resources = detail::file_memory(world).resources[scene];
    return detail::within_memory(file, [&] { return save(world, list_roots(world, scene), resources, file, options); });
}

Result<SaveReport> save_subtree(World& world, Entity root, const std::filesystem::path& path,
                                const SaveSceneOptions& options) {
    const std::filesystem::path file = detail::content_path(world, path);
    if (!world.alive(root)) return detail::in_file(file, {"entity " + to_string(root) + " has ended"});
    return detail::within_memory(file, [&] { return save(world, {&root, 1}, {}, file, options); });
}

} // namespace orrery
