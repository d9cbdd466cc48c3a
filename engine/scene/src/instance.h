#pragma once

// An instance is its prefab plus a difference. `compare_instance` finds the difference and `apply_prefab` builds from
// it; loading, saving, reverting and reloading are each one or both.

#include "staging.h"

#include <orrery/serialize/detail/remap.h>

namespace orrery::detail {

struct PartState {
    bool differs() const { return removed || own_parent || own_activity || !fields.empty() || !without.empty(); }

    /// Holds the overridden values. Null for a part that has no entity.
    Entity entity;
    bool removed = false;
    bool own_parent = false;
    bool own_activity = false;
    /// By type. An added component lists all that it has, which may be none.
    std::map<std::uint64_t, std::set<std::uint32_t>> fields;
    std::set<std::uint64_t> without;
};

/// By the part's persistent id in the prefab.
using InstanceState = std::map<PersistentId, PartState>;

/// Has an entry for each of `parts`, and for each topmost part of the prefab that is missing.
InstanceState compare_instance(const World& world, Entity holder, std::span<const Entity> parts, const Staged& prefab);

struct Applied {
    std::vector<Entity> parts;
    std::vector<std::string> warnings;
};

/// Makes an instance what the prefab and `state` say. The entities of `state` are used again, or destroyed if the
/// prefab has no place for them. Components without a schema stay. Runs no hooks.
Applied apply_prefab(World& world, const Schemas& schemas, Entity holder, const Staged& prefab,
                     const InstanceState& state);

/// Which entity of an instance each of the prefab's is, and so what the prefab's references become.
class PartMap {
public:
    PartMap(const Staged& prefab, PersistentId instance) : prefab_(prefab.world), instance_(instance) {}

    void set(Entity source, Entity part) {
        if (source.index() >= parts_.size()) parts_.resize(std::size_t{source.index()} + 1);
        parts_[source.index()] = part;
    }

    Entity operator()(Entity source) const {
        return prefab_.alive(source) && source.index() < parts_.size() ? parts_[source.index()] : Entity{};
    }
    PersistentId operator()(PersistentId id) const {
        return prefab_.resolve({id}) ? PersistentId::derive(instance_.bits(), id.bits()) : id;
    }
    Remap remap() const { return {*this, *this}; }

private:
    const World& prefab_;
    PersistentId instance_;
    std::vector<Entity> parts_; // By the index in the prefab.
};

/// Whether a part can differ from its prefab in this type.
bool can_be_overridden(const Schema& schema);

/// The id that a part has in its prefab. Null for a path that is none.
PersistentId fold_path(std::span<const PersistentId> path);
std::vector<PersistentId> split_path(std::string_view path);
std::string join_path(std::span<const PersistentId> path);
std::string path_in_prefab(const Staged& prefab, Entity source);

} // namespace orrery::detail
