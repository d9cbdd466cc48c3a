#pragma once

#include "asset_io.h"
#include "upgrade.h"

#include <orrery/serialize/detail/object_array.h>
#include <orrery/serialize/detail/unknown.h>
#include <orrery/world/schemas.h>

namespace orrery::detail {

/// Turns packed rows into the program's objects, without touching a world.
class ColumnReader {
public:
    struct Rows {
        const ObjectType* type = nullptr; ///< Null if the program does not know it.
        const void* objects = nullptr;    ///< In `owned`, or in the file's own bytes.
        std::optional<ObjectArray> owned;
        std::vector<std::pair<std::size_t, UnknownData::Item>> unknown; ///< By row.
    };

    ColumnReader(const SceneData& data, const Schemas& schemas, Assets* assets,
                 const AssetResolver* resolver = nullptr);

    /// `owners` has the entity of each row, or one null for a resource. The error names the entity and the field.
    Result<Rows> read(std::uint64_t type_id, std::span<const Entity> owners, std::span<const std::byte> bytes);

    /// The file's parts, with the overridden fields of the rows read so far carried through migrations.
    std::vector<StoredPart> parts;

private:
    bool read_quickly(const StoredType& type, const Schema& schema, std::size_t count, std::span<const std::byte> bytes,
                      Rows& rows);
    Result<> read_row(const StoredType& type, Entity owner, std::size_t row, std::span<const std::byte>& bytes,
                      Rows& rows);
    void migrate_overrides(const StoredType& type, Entity owner, const FieldRecord& migrated);
    std::string describe(Entity owner) const;

    const SceneData& data_;
    const Schemas& schemas_;
    Upgrader upgrader_;
    AssetReader assets_;
};

} // namespace orrery::detail
