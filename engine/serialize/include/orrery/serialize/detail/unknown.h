#pragma once

// What a file held and the program has no schema for. It stays with its entity until it is saved again.

#include <orrery/serialize/detail/stored_type.h>

#include <set>

namespace orrery::detail {

/// A component: the unknown components of an entity, and the unknown fields of its others.
struct UnknownData {
    struct Item {
        std::shared_ptr<const TypeTable> types; ///< Of the file that it came from.
        std::uint64_t type;
        /// A `FieldRecord`. For a known type it has the shape of the component, with only what leads to unknown fields.
        /// Null where a part of a prefab merely lacks the component.
        AnyValue value;
    };

    const Item* find(std::uint64_t type) const;

    std::vector<Item> items;
};

/// A resource: what else it takes to write files as they were read.
struct FileMemory {
    UnknownData unknown_resources;
    std::map<SceneId, std::set<std::uint64_t>> resources; ///< The types that came with each scene.
    std::map<SceneId, std::vector<Entity>> roots;         ///< In the file's order. Some may have ended or moved.
};

/// What `type` has no place for in a value; null if nothing.
AnyValue find_unknown(const AnyValue& value, const ValueType& type, const SchemaTable& schemas);

/// The reverse. What was unknown within a list is dropped if the list has changed its length.
void merge_unknown(AnyValue& value, const AnyValue& unknown);

/// The `overridden` fields from `own`, which may be null, and the others from `base`. The two are of one type, and may
/// come from different files. If those disagree on its version, it is all of `own`.
UnknownData::Item overlay_unknown(UnknownData::Item base, const UnknownData::Item* own,
                                  const std::set<std::uint32_t>& overridden, const SchemaTable& schemas);

/// Adds the types and fields that an item needs to a table that is being written. Fails if two files disagreed.
Result<> describe_unknown(TypeTable& types, const UnknownData::Item& item, const SchemaTable& schemas);

} // namespace orrery::detail
