#pragma once

#include "file_entities.h"
#include "file_types.h"

#include <filesystem>

namespace orrery::detail::text {

/// Turns the JSON of surveyed rows into packed values.
class ValueReader {
public:
    /// Gives every field of `types` its default. Assets go into `data`.
    ValueReader(FileTypes& types, FileEntities& entities, SceneData& data, const std::filesystem::path& file,
                const SceneLimits& limits, Report& report);

    /// Appends a component or resource.
    void read_row(Bytes& out, Json row, const FileType& type);

private:
    void settle_defaults(FileType& type);
    Bytes pack_default(const FileType& type, const StoredField& field);

    void read(Bytes& out, Json json, const Shape& shape, const FieldAttributes* range);
    void read_list(Bytes& out, Json json, const Shape& shape, const FieldAttributes* range);
    std::uint64_t read_enum(Json json, const Shape& shape);
    void read_reference(Bytes& out, Json json, ValueKind kind);
    std::uint32_t read_asset(Json json);
    const FieldAttributes* range_of(const FileType& type, const StoredField& field) const;
    void check_range(Json json, std::uint64_t bits, const Shape& shape, const FieldAttributes& range);
    void check_rotation(Json json, const Shape& element);

    FileTypes& types_;
    FileEntities& entities_;
    SceneData& data_;
    const std::filesystem::path& file_;
    Report& report_;
    bool in_defaults_ = true;
    /// How many more bytes defaults may fill in. Without a bound, a small file could ask for any amount of memory.
    std::size_t allowance_;
    std::unordered_map<std::string, std::uint32_t> asset_numbers_; ///< By the path as it is written.
};

} // namespace orrery::detail::text
