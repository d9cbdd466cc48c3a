#pragma once

// Values by schema for files other than scenes: packed as in packing.h, and upgraded as a scene's are.

#include <orrery/reflect/detail/objects.h>
#include <orrery/serialize/detail/packing.h>
#include <orrery/serialize/scene_file.h>

namespace orrery::detail {

class Codec;

/// The compressed binary form of `file`, with asset paths as from `path`.
Result<> encode_binary(const SceneFile& file, const std::filesystem::path& path, std::string& bytes);

class RowWriter {
public:
    /// `description` gets the schema and those that it holds, as a binary scene without entities.
    static Result<RowWriter> create(const Schema& schema, const SchemaTable& schemas, std::string& description);

    /// Appends the rows of consecutive objects. `asset` gives 0 for null, and else 1 + an index into a list of names.
    void write(const void* objects, std::size_t count, Bytes& out,
               FunctionRef<std::uint32_t(std::uint64_t handle_bits)> asset) const;

private:
    std::shared_ptr<const Codec> codec_;
};

class RowReader {
public:
    /// Fails on a damaged description, and on a type that the program lacks or cannot upgrade to. `schemas` must
    /// outlive it. Errors have no file name.
    static Result<RowReader> create(std::uint64_t type, std::string description, const SchemaTable& schemas);

    const Schema& schema() const { return *schema_; }

    /// Fills `count` default objects from exactly that many rows. `resolve` is given one of `names`.
    Result<> read(std::span<const std::byte> rows, void* objects, std::size_t count, const AssetPaths& names,
                  AssetResolver resolve) const;

private:
    const SchemaTable* schemas_ = nullptr;
    const Schema* schema_ = nullptr;
    std::shared_ptr<const TypeTable> types_;
    std::shared_ptr<const Codec> codec_; ///< Null if the rows need an upgrade.
};

} // namespace orrery::detail
