#include <orrery/scene/prefab.h>

#include "instance.h"

#include <orrery/assets/assets.h>
#include <orrery/scene/detail/for_editing.h>
#include <orrery/serialize/detail/load.h>
#include <orrery/world/detail/world_access.h>

namespace orrery {
namespace {

using detail::WorldAccess;

struct Instance {
    Entity holder;
    Handle<Prefab> handle;
    std::shared_ptr<const detail::Staged> prefab;
    detail::InstanceState state;
};

/// Inactive ones too, which a query would skip.
template <class T, class Visit>
void each_holder_of(World& world, Visit visit) {
    const detail::Pool& pool = WorldAccess::pool<T>(world);
    for (detail::Row row = 0; row < pool.rows(); ++row) visit(pool.entities()[row], pool.column<T>()[row]);
}

Result<Instance> examine(World& world, Entity holder, std::span<const Entity> parts) {
    const auto* const instance = world.get<PrefabInstance>(holder);
    if (!instance || world.has<PrefabPart>(holder)) {
        const char* const cause =
            instance ? " is a nested instance; ask of the outermost" : " is no instance of a prefab";
        return Error{"entity " + detail::describe(world, holder) + cause};
    }
    const Result<std::shared_ptr<const detail::Staged>> prefab = detail::prefab_contents(world, instance->prefab);
    if (!prefab) return prefab.error();
    return Instance{holder, instance->prefab, *prefab, detail::compare_instance(world, holder, parts, **prefab)};
}

Result<Instance> examine(World& world, Entity holder) {
    std::vector<Entity> parts;
    each_holder_of<PrefabPart>(world, [&](Entity entity, const PrefabPart& part) {
        if (part.instance == holder) parts.push_back(entity);
    });
    return examine(world, holder, parts);
}

Result<> rebuild(World& world, const Instance& instance) {
    const detail::Applied applied =
        detail::apply_prefab(world, world.schemas(), instance.holder, *instance.prefab, instance.state);
    detail::run_load_hooks(world, applied.parts);
    return applied.warnings.empty() ? Result<>{} : Error{applied.warnings.front()};
}

/// Calls `visit(override)` for each that the program's schemas can name, and forgets those for which it returns true.
void each_override(const World& world, Instance& instance, FunctionRef<bool(const PrefabOverride&)> visit) {
    using Kind = PrefabOverride::Kind;
    const World& base = instance.prefab->world;
    for (const Entity source : instance.prefab->entities) {
        const auto found = instance.state.find(*base.get<PersistentId>(source));
        if (found == instance.state.end() || !found->second.differs()) continue;
        detail::PartState& part = found->second;
        const std::string path = detail::path_in_prefab(*instance.prefab, source);
        part.removed = part.removed && !visit({Kind::RemovedPart, path});
        part.own_parent = part.own_parent && !visit({Kind::Parent, path});
        part.own_activity = part.own_activity && !visit({Kind::Activity, path});
        for (const auto& [id, schema] : world.schemas().all()) {
            if (part.without.contains(id) && visit({Kind::RemovedComponent, path, schema.name})) part.without.erase(id);
            if (!part.fields.contains(id)) continue;
            if (const detail::Pool* const pool = WorldAccess::find_pool(base, schema.type->key);
                !pool || !pool->contains(source)) {
                if (visit({Kind::AddedComponent, path, schema.name})) part.fields.erase(id);
                continue;
            }
            std::erase_if(part.fields[id], [&](std::uint32_t field) {
                return schema.field(field) && visit({Kind::Field, path, schema.name, schema.field(field)->name});
            });
        }
    }
}

} // namespace

Result<Handle<Prefab>> load_prefab(World& world, const std::filesystem::path& path,
                                   std::vector<std::string>* warnings) {
    Result<Handle<Prefab>> prefab = world.resource<Assets>().load<Prefab>(path);
    if (!prefab) return prefab;
    const Result<std::shared_ptr<const detail::Staged>> contents = detail::prefab_contents(world, *prefab);
    if (!contents) return contents.error();
    if (warnings) warnings->insert(warnings->end(), (*contents)->warnings.begin(), (*contents)->warnings.end());
    return prefab;
}

Result<Entity> spawn_prefab(World& world, Handle<Prefab> prefab, const Transform& placement) {
    const Result<std::shared_ptr<const detail::Staged>> contents = detail::prefab_contents(world, prefab);
    if (!contents) return contents.error();
    const Entity holder = world.spawn(placement, PrefabInstance{prefab});
    detail::run_load_hooks(world, detail::apply_prefab(world, world.schemas(), holder, **contents, {}).parts);
    return holder;
}

Entity prefab_part(const World& world, Entity instance, std::string_view path) {
    const auto* const id = world.get<PersistentId>(instance);
    const PersistentId within = detail::fold_path(detail::split_path(path));
    return id && within ? world.resolve({PersistentId::derive(id->bits(), within.bits())}) : Entity{};
}

Result<std::vector<std::string>> reload_prefabs(World& world) {
    const Assets& assets = world.resource<Assets>();
    std::map<Entity, std::vector<Entity>> parts_of;
    each_holder_of<PrefabInstance>(world, [&](Entity holder, const PrefabInstance& instance) {
        if (assets.get(instance.prefab) && !world.has<PrefabPart>(holder)) parts_of[holder];
    });
    each_holder_of<PrefabPart>(world, [&](Entity entity, const PrefabPart& part) {
        if (const auto found = parts_of.find(part.instance); found != parts_of.end()) found->second.push_back(entity);
    });
    std::vector<Instance> instances;
    for (const auto& [holder, parts] : parts_of) {
        Result<Instance> instance = examine(world, holder, parts);
        if (!instance) return instance.error();
        instances.push_back(*std::move(instance));
    }

    detail::PrefabRefresh refresh(world);
    std::set<std::string> warnings;
    for (Instance& instance : instances) {
        const Result<std::shared_ptr<const detail::Staged>> prefab = detail::prefab_contents(world, instance.handle);
        if (!prefab) return prefab.error();
        instance.prefab = *prefab;
        warnings.insert(instance.prefab->warnings.begin(), instance.prefab->warnings.end());
        for (const auto& [id, part] : instance.state) {
            if (!part.entity || !part.differs() || instance.prefab->world.resolve({id})) continue;
            warnings.insert("entity \"" + to_string(world.identify(instance.holder)) +
                            "\": its prefab has lost the part \"" + world.get<PrefabPart>(part.entity)->path +
                            "\", so the overrides of that are dropped");
        }
    }
    refresh.commit();

    std::vector<Entity> rebuilt;
    for (const Instance& instance : instances) {
        const detail::Applied applied =
            detail::apply_prefab(world, world.schemas(), instance.holder, *instance.prefab, instance.state);
        rebuilt.insert(rebuilt.end(), applied.parts.begin(), applied.parts.end());
        warnings.insert(applied.warnings.begin(), applied.warnings.end());
    }
    detail::run_load_hooks(world, rebuilt);
    return std::vector(warnings.begin(), warnings.end());
}

Result<std::vector<PrefabOverride>> prefab_overrides(World& world, Entity instance) {
    Result<Instance> examined = examine(world, instance);
    if (!examined) return examined.error();
    std::vector<PrefabOverride> overrides;
    each_override(world, *examined, [&](const PrefabOverride& found) { return overrides.push_back(found), false; });
    return overrides;
}

Result<> detail::check_revert(World& world, Entity instance, const PrefabOverride* which) {
    const Result<Instance> examined = examine(world, instance);
    if (!examined) return examined.error();
    const World& base = examined->prefab->world;
    for (const auto& [id, part] : examined->state) {
        if (!part.entity) continue;
        const std::string& path = world.get<PrefabPart>(part.entity)->path;
        const Entity source = base.resolve({id});
        if (!source) return Error{"the prefab has lost the part \"" + path + "\"; delete that first"};
        if (!which || which->kind != PrefabOverride::Kind::Parent || which->path != path || !base.parent(source))
            continue;
        const auto parent = examined->state.find(*base.get<PersistentId>(base.parent(source)));
        if (parent == examined->state.end() || !parent->second.entity)
            return Error{"the part \"" + path + "\" belongs under one that has been removed; revert that first"};
    }
    return {};
}

Result<> detail::check_nesting(World& world, Handle<Prefab> prefab, const std::filesystem::path& scene) {
    const Result<std::shared_ptr<const Staged>> contents = prefab_contents(world, prefab);
    if (!contents) return contents.error();
    std::error_code ignored;
    const auto is_scene = [&](const std::filesystem::path& file) { return equivalent(file, scene, ignored); };
    if (std::ranges::none_of((*contents)->prefab_files, is_scene)) return {};
    return Error{scene.filename().string() + " would hold an instance of itself"};
}

Result<> revert_override(World& world, Entity instance, const PrefabOverride& which) {
    Result<Instance> examined = examine(world, instance);
    if (!examined) return examined.error();
    bool found = false;
    each_override(world, *examined,
                  [&](const PrefabOverride& candidate) { return candidate == which && (found = true); });
    if (found) return rebuild(world, *examined);
    return Error{"entity " + detail::describe(world, instance) + " has no such override of \"" + which.path + '"'};
}

Result<> revert_overrides(World& world, Entity instance) {
    Result<Instance> examined = examine(world, instance);
    if (!examined) return examined.error();
    for (auto& [id, part] : examined->state) part = {part.entity};
    return rebuild(world, *examined);
}

} // namespace orrery
