#include "staging.h"

#include "instance.h"

#include <orrery/assets/assets.h>
#include <orrery/core/detail/nearest_name.h>
#include <orrery/scene/detail/detached_scene.h>
#include <orrery/serialize/detail/load.h>
#include <orrery/serialize/detail/paths.h>
#include <orrery/world/detail/world_access.h>

#include <unordered_set>

namespace orrery::detail {
namespace {

constexpr unsigned max_depth = 32;
/// A few small files that nest each other can stand for more entities than any memory holds.
constexpr std::size_t max_expanded_entities = 16'000'000;
constexpr std::size_t max_warnings = 128;

std::vector<Entity> list_all(const World& world) {
    std::vector<Entity> roots;
    for (const Entity entity : world.entities()) {
        if (!world.parent(entity)) roots.push_back(entity);
    }
    std::ranges::sort(roots, {}, &Entity::index);
    return list_subtrees(world, roots);
}

PartState state_of(const World& world, const StoredPart& stored) {
    PartState part{.entity = stored.entity,
                   .removed = stored.removed,
                   .own_parent = static_cast<bool>(world.parent(stored.entity)),
                   .own_activity = stored.sets_active,
                   .without = {stored.without.begin(), stored.without.end()}};
    for (const auto& [type, ids] : stored.overridden) part.fields[type] = {ids.begin(), ids.end()};
    return part;
}

/// Where a file that is being staged gets its schemas, assets and prefabs.
class Host {
public:
    explicit Host(World& world) : schemas(world.schemas()), world_(&world) {}
    /// Without a world: it only numbers the assets, and keeps the prefabs that it reads.
    explicit Host(const Schemas& table) : schemas(table) {}

    Result<Loaded> load(World& target, const SceneFile& file) {
        if (world_) return load_into(target, file, *world_);
        return load_into(target, file, schemas, [&](const std::string& path, TypeKey type) -> Result<std::uint64_t> {
            const auto [entry, added] = numbers_.try_emplace({path, type}, static_cast<std::uint32_t>(assets.size()));
            if (added) assets.push_back({path, type});
            return Handle<void>(entry->second, 0).bits();
        });
    }

    /// Null if the prefab is not loaded.
    std::shared_ptr<PrefabSource> source_of(Handle<Prefab> prefab) {
        if (world_) {
            const Prefab* const asset = world_->resource<Assets>().get(prefab);
            return asset ? asset->source : nullptr;
        }
        std::shared_ptr<PrefabSource>& source = sources_[prefab];
        if (!source) source = std::make_shared<PrefabSource>(PrefabSource{assets.at(prefab.index()).path});
        return source;
    }

    const Schemas& schemas;
    std::vector<DetachedScene::Asset> assets;

private:
    World* world_ = nullptr;
    std::map<std::pair<std::string, TypeKey>, std::uint32_t> numbers_;
    std::map<Handle<Prefab>, std::shared_ptr<PrefabSource>> sources_;
};

Result<std::unique_ptr<Staged>> stage(Host& host, const SceneFile& file, unsigned depth, std::uint64_t salt = 0);
Result<std::shared_ptr<const Staged>> prefab_contents(Host& host, Handle<Prefab> prefab, unsigned depth);

/// Expands the instances of a file that has been loaded as it stands, where each part that it mentions is a stub.
class Expansion {
public:
    Expansion(Host& host, const SceneFile& file, Staged& staged)
        : host_(host), file_(file), staged_(staged), world_(staged.world) {}

    Result<> run(std::span<const StoredPart> parts, unsigned depth) {
        std::unordered_set<Entity> stubs;
        for (const StoredPart& part : parts) stubs.insert(part.entity);
        std::vector<Entity> holders;
        for (const Entity entity : world_.entities()) {
            const auto* const instance = world_.get<PrefabInstance>(entity);
            if (instance && instance->prefab && !stubs.contains(entity)) holders.push_back(entity);
            world_.remove<PrefabPart>(entity);
        }
        std::map<Entity, std::vector<const StoredPart*>> parts_of;
        for (const Entity holder : holders) parts_of[holder];
        for (const StoredPart& part : parts) {
            const auto found = parts_of.find(world_.resolve({part.path.front()}));
            if (found != parts_of.end()) {
                found->second.push_back(&part);
            } else if (Result<> dropped = drop_stray(part, holders); !dropped) {
                return dropped;
            }
        }
        if (Result<> read = read_prefabs(holders, depth); !read) return read;
        for (const auto& [holder, own] : parts_of) expand(holder, own);
        return {};
    }

private:
    Result<> read_prefabs(std::span<const Entity> holders, unsigned depth) {
        std::size_t total = world_.entity_count();
        for (const Entity holder : holders) {
            const Handle<Prefab> prefab = world_.get<PrefabInstance>(holder)->prefab;
            if (!prefabs_.contains(prefab)) {
                const Result<std::shared_ptr<const Staged>> contents = prefab_contents(host_, prefab, depth);
                if (!contents)
                    return Error{"entity \"" + to_string(world_.identify(holder)) + "\": " + contents.error().message};
                prefabs_[prefab] = *contents;
                staged_.prefab_files.insert((*contents)->prefab_files.begin(), (*contents)->prefab_files.end());
                for (const std::string& warning : (*contents)->warnings) add_warning(warning);
            }
            total += prefabs_[prefab]->entities.size();
            if (total > max_expanded_entities) {
                return Error{"its prefabs would expand it to more than " + std::to_string(max_expanded_entities) +
                             " entities"};
            }
        }
        return {};
    }

    /// A reference into an instance that has been deleted is harmless. An override of one is a mistake.
    Result<> drop_stray(const StoredPart& part, std::span<const Entity> holders) {
        const bool mistake = state_of(world_, part).differs() || !world_.children(part.entity).empty();
        world_.destroy(part.entity, ChildPolicy::Detach);
        if (!mistake && staged_.warnings.size() >= max_warnings) return {};
        std::vector<std::string> names;
        names.reserve(holders.size());
        for (const Entity holder : holders) names.push_back(to_string(world_.identify(holder)));
        const std::string wanted = to_string(part.path.front());
        const std::string message = "entity \"" + join_path(part.path) + "\": no entity \"" + wanted +
                                    "\" has an orrery.PrefabInstance" +
                                    suggest_name(wanted, std::vector<std::string_view>(names.begin(), names.end()));
        if (mistake) return Error{message};
        warn(message);
        return {};
    }

    void expand(Entity holder, std::span<const StoredPart* const> parts) {
        const Staged& prefab = *prefabs_.at(world_.get<PrefabInstance>(holder)->prefab);
        InstanceState state;
        for (const StoredPart* part : parts) {
            const std::span within = std::span(part->path).subspan(1);
            if (const auto* const stated = world_.get<PrefabInstance>(part->entity)) {
                const auto* const usual = prefab.world.get<PrefabInstance>(prefab.world.resolve({fold_path(within)}));
                if (stated->prefab && (!usual || usual->prefab != stated->prefab)) {
                    warn("entity \"" + join_path(part->path) +
                         "\": a part cannot be given a prefab, so that is not expanded; add an instance as its child");
                }
            }
            if (!state.emplace(fold_path(within), state_of(world_, *part)).second) {
                warn("entity \"" + join_path(part->path) + "\" names a part that has an entry already, and is ignored");
                world_.destroy(part->entity, ChildPolicy::Detach);
            } else if (!part->removed && !prefab.world.resolve({fold_path(within)}) &&
                       staged_.warnings.size() < max_warnings) {
                std::vector<std::string> names;
                names.reserve(prefab.entities.size());
                for (const Entity entity : prefab.entities) names.push_back(path_in_prefab(prefab, entity));
                warn("entity \"" + join_path(part->path) +
                     "\": the prefab has no such part, so what the file says of it is dropped" +
                     suggest_name(join_path(within), std::vector<std::string_view>(names.begin(), names.end())));
            }
        }
        for (const std::string& warning : apply_prefab(world_, host_.schemas, holder, prefab, state).warnings)
            warn(warning);
    }

    void warn(const std::string& message) { add_warning(in_file(file_.path(), {message}).message); }

    void add_warning(const std::string& warning) {
        if (staged_.warnings.size() < max_warnings && std::ranges::count(staged_.warnings, warning) == 0)
            staged_.warnings.push_back(warning);
    }

    Host& host_;
    const SceneFile& file_;
    Staged& staged_;
    World& world_;
    std::map<Handle<Prefab>, std::shared_ptr<const Staged>> prefabs_;
};

Result<std::shared_ptr<const Staged>> read_prefab(Host& host, const std::filesystem::path& path, unsigned depth) {
    const Result<SceneFile> file = SceneFile::read(path, host.schemas);
    if (!file) return file.error();
    if (file->moment()) return in_file(path, {"is a save, and only a scene can be a prefab"});
    Result<std::unique_ptr<Staged>> staged = stage(host, *file, depth);
    if (!staged) return staged.error();
    World& world = (*staged)->world;
    for (const Entity entity : (*staged)->entities) {
        world.identify(entity);
        if (!world.has<Transform>(entity)) world.add(entity, Transform{});
    }
    (*staged)->prefab_files.insert(path);
    return *std::move(staged);
}

Result<std::unique_ptr<Staged>> stage(Host& host, const SceneFile& file, unsigned depth, std::uint64_t salt) {
    return within_memory(file.path(), [&]() -> Result<std::unique_ptr<Staged>> {
        auto staged = std::make_unique<Staged>();
        Result<Loaded> loaded = host.load(staged->world, file);
        if (!loaded) return loaded.error();
        staged->warnings = std::move(loaded->warnings);
        staged->world.salt_ids(hash_name(file.path().filename().native()) + salt);
        if (!file.moment()) {
            const Result<> expanded = Expansion(host, file, *staged).run(loaded->parts, depth);
            if (!expanded) return in_file(file.path(), expanded.error());
        }
        staged->entities = list_all(staged->world);
        return staged;
    });
}

Result<std::shared_ptr<const Staged>> prefab_contents(Host& host, Handle<Prefab> prefab, unsigned depth) {
    const std::shared_ptr<PrefabSource> source = host.source_of(prefab);
    if (!source) return Error{"prefab " + to_string(prefab) + " is not loaded"};
    if (source->contents) return source->contents;
    if (source->being_read) return in_file(source->file, {"holds an instance of itself, which would never end"});
    if (depth >= max_depth)
        return in_file(source->file, {"prefabs nest more than " + std::to_string(max_depth) + " deep"});

    source->being_read = true;
    Result<std::shared_ptr<const Staged>> contents =
        within_memory(source->file, [&] { return read_prefab(host, source->file, depth + 1); });
    source->being_read = false;
    if (contents) source->contents = *contents;
    return contents;
}

DetachedScene detach(const std::shared_ptr<Staged>& staged, Host& host) {
    return {{staged, &staged->world}, std::move(staged->entities), std::move(host.assets), std::move(staged->warnings)};
}

} // namespace

Result<std::unique_ptr<Staged>> stage(World& host, const SceneFile& file, unsigned depth) {
    Host through(host);
    return stage(through, file, depth);
}

Result<std::shared_ptr<const Staged>> prefab_contents(World& host, Handle<Prefab> prefab, unsigned depth) {
    Host through(host);
    return prefab_contents(through, prefab, depth);
}

Result<DetachedScene> detach_scene(const SceneFile& file, const Schemas& schemas, std::uint64_t salt) {
    if (file.moment()) return in_file(file.path(), {"is a save, not a scene"});
    Host host(schemas);
    Result<std::unique_ptr<Staged>> staged = stage(host, file, 0, salt);
    if (!staged) return staged.error();
    for (const Entity entity : (*staged)->entities) (*staged)->world.identify(entity);
    return detach(*std::move(staged), host);
}

Result<DetachedScene> detach_whole_scene(const SceneFile& file, const Schemas& schemas) {
    Host host(schemas);
    const auto staged = std::make_shared<Staged>();
    if (const Result<Loaded> loaded = host.load(staged->world, file); !loaded) return loaded.error();
    staged->entities = list_all(staged->world);
    return detach(staged, host);
}

PrefabRefresh::PrefabRefresh(World& host, const std::set<Handle<Prefab>>& kept) {
    const Assets& assets = host.resource<Assets>();
    for (const Handle<Prefab> handle : assets.all<Prefab>()) {
        const std::shared_ptr<PrefabSource>& source = assets.get(handle)->source;
        if (source && !kept.contains(handle)) earlier_.emplace(source, source->contents);
    }
    for (const auto& [source, contents] : earlier_) source->contents.reset();
}

PrefabRefresh::~PrefabRefresh() {
    for (auto& [source, contents] : earlier_) source->contents = std::move(contents);
}

std::vector<Entity> list_subtrees(const World& world, std::span<const Entity> roots) {
    std::vector<Entity> listed;
    for (std::vector<Entity> open(roots.rbegin(), roots.rend()); !open.empty();) {
        const Entity next = listed.emplace_back(open.back());
        open.pop_back();
        const auto first_child = static_cast<std::ptrdiff_t>(open.size());
        for (const Entity child : world.children(next)) open.push_back(child);
        std::reverse(open.begin() + first_child, open.end());
    }
    return listed;
}

} // namespace orrery::detail
