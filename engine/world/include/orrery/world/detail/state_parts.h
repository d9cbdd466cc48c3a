#pragma once

// The state hash: whole, and part by part so that a difference between two runs can be named.

#include <orrery/reflect/detail/hash_fields.h>
#include <orrery/world/world.h>

namespace orrery::detail {

/// What `state_hash` is made of. Without `asset_ids`, asset handles count by their bits.
std::uint64_t hash_world(const World& world);
std::uint64_t hash_world(const World& world, AssetIds asset_ids);

struct StatePart {
    enum class Kind : std::uint8_t {
        Entities, ///< With their scenes, activity, hierarchy and persistent ids, and the ids to come.
        Component,
        Resource,
    };

    std::uint64_t schema = 0; ///< Its id; 0 for the entities.
    Kind kind = Kind::Entities;
    std::uint64_t hash = 0; ///< Of the values alone: no name or id of the type counts.

    friend bool operator==(const StatePart&, const StatePart&) = default;
};

/// In order of (schema, kind). A type that is not in use has no part.
using StateParts = std::vector<StatePart>;

/// Hashes what `hash_world` does, at the same cost. Reuses the capacity of `parts`.
void hash_parts(const World& world, AssetIds asset_ids, StateParts& parts);

/// The parts that differ or that only one side has, in order. Each is `first`'s where that has it.
StateParts differing_parts(const StateParts& first, const StateParts& second);

/// "the entities or their hierarchy", "component Health" or "resource Score".
std::string describe_part(StatePart::Kind kind, std::string_view type_name);

/// The same for each part that differs, with commas between; empty if none does.
std::string describe_difference(const StateParts& first, const StateParts& second, const SchemaTable& schemas);

} // namespace orrery::detail
