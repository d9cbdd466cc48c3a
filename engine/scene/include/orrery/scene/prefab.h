#pragma once

// A prefab is a scene file that serves as a template. A scene file holds only how each instance differs from it, so
// an edit of the prefab reaches every field that is not overridden. Call these where the world may be used directly.

#include <orrery/world/commands.h>

#include <filesystem>

namespace orrery {

namespace detail {

struct PrefabSource;

/// Field 0 stands for having the component at all.
struct OverriddenField {
    std::uint64_t type = 0;
    std::uint32_t field = 0;
};

/// What a file or a reload has stated as overridden, which stays so even while it equals the prefab.
struct StatedOverrides {
    std::vector<OverriddenField> fields;
    std::vector<std::uint64_t> without;
    bool parent = false;
    bool activity = false;
};

} // namespace detail

/// The asset. It has no use but through its handle.
struct Prefab {
    std::shared_ptr<detail::PrefabSource> source;
};

/// On the entity that holds an instance. The prefab's roots are its children.
struct PrefabInstance {
    Handle<Prefab> prefab;
};

/// On each entity that came from a prefab. The engine keeps it.
struct PrefabPart {
    Entity instance;  ///< The outermost one.
    std::string path; ///< Its persistent id in the prefab, after those of any nested instances: "door/handle".
    detail::StatedOverrides stated;
};

/// Reads a prefab and those that it nests, unless the world's `Assets` have them. The path is absolute or relative to
/// their root. Adds to `warnings`, if given.
Result<Handle<Prefab>> load_prefab(World& world, const std::filesystem::path& path,
                                   std::vector<std::string>* warnings = nullptr);

/// Spawns an entity at `placement` and the prefab's entities under it. Each has a persistent id that follows from the
/// instance's and its own, so references to a part last through saves and edits.
Result<Entity> spawn_prefab(World& world, Handle<Prefab> prefab, const Transform& placement = {});

template <>
struct detail::Spawner<Prefab> {
    static constexpr auto spawn = spawn_prefab;
};

/// Null if the instance has no part at that `PrefabPart::path`.
Entity prefab_part(const World& world, Entity instance, std::string_view path);

/// Reads every prefab anew and updates the instances in place, with their handles and overrides. Returns the
/// warnings. On failure the prefabs and the world are as they were.
Result<std::vector<std::string>> reload_prefabs(World& world);

/// One way in which an instance differs from its prefab. Any write makes one; there is nothing to declare.
struct PrefabOverride {
    enum class Kind : std::uint8_t { Field, AddedComponent, RemovedComponent, RemovedPart, Parent, Activity };

    Kind kind = Kind::Field;
    std::string path;      ///< Of the part.
    std::string component; ///< For the first three kinds.
    std::string field;     ///< For the first.

    friend bool operator==(const PrefabOverride&, const PrefabOverride&) = default;
};

/// In the prefab's order. Fails unless `instance` is an outermost instance.
Result<std::vector<PrefabOverride>> prefab_overrides(World& world, Entity instance);

/// Makes one thing follow the prefab again. Fails if the instance has no such override.
Result<> revert_override(World& world, Entity instance, const PrefabOverride& which);

/// Reverts them all. Entities that were added under the instance stay.
Result<> revert_overrides(World& world, Entity instance);

} // namespace orrery
