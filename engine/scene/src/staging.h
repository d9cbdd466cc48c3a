#pragma once

#include <orrery/scene/prefab.h>
#include <orrery/serialize/scene_file.h>

#include <set>

namespace orrery::detail {

/// A file in a world of its own, with its prefabs expanded. All that can go wrong with a file does so on the way
/// here, where nobody sees it, and copying from here cannot fail. The schemas and assets are the host world's.
struct Staged {
    World world;
    std::vector<Entity> entities; ///< Depth first.
    std::vector<std::string> warnings;
    std::set<std::filesystem::path> prefab_files; ///< All that went into it.
};

/// Read when it is first needed, so that a save, which holds whole instances, does not depend on it.
struct PrefabSource {
    std::filesystem::path file;
    std::shared_ptr<const Staged> contents; ///< Every entity has a persistent id and a `Transform`.
    bool being_read = false;
};

/// `depth` counts the prefabs that are being read on behalf of others.
Result<std::unique_ptr<Staged>> stage(World& host, const SceneFile& file, unsigned depth = 0);

Result<std::shared_ptr<const Staged>> prefab_contents(World& host, Handle<Prefab> prefab, unsigned depth = 0);

/// Has the prefabs other than `kept` read anew when they are next needed. Without `commit`, its end takes that back.
class PrefabRefresh {
public:
    explicit PrefabRefresh(World& host, const std::set<Handle<Prefab>>& kept = {});
    ~PrefabRefresh();
    PrefabRefresh(const PrefabRefresh&) = delete;
    PrefabRefresh& operator=(const PrefabRefresh&) = delete;

    void commit() { earlier_.clear(); }
    /// Only for those that have been read meanwhile, so that spawning one that was preloaded still needs no disk.
    void commit_those_read() {
        std::erase_if(earlier_, [](const auto& entry) { return entry.first->contents != nullptr; });
    }

private:
    std::map<std::shared_ptr<PrefabSource>, std::shared_ptr<const Staged>> earlier_;
};

/// Depth first, with siblings in order.
std::vector<Entity> list_subtrees(const World& world, std::span<const Entity> roots);

} // namespace orrery::detail
