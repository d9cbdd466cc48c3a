#pragma once

#include "asset_io.h"
#include "codec.h"

#include <orrery/serialize/detail/unknown.h>
#include <orrery/world/world.h>

namespace orrery::detail {

/// Turns a world's objects into packed rows. Describe every type and unknown item first: an unknown field changes the
/// rows of each type that holds its struct.
class ColumnWriter {
public:
    /// One component or resource. It has an object, an unknown item, or both.
    struct Row {
        const void* object = nullptr;
        const UnknownData::Item* unknown = nullptr;
        const std::vector<std::uint32_t>* only = nullptr; ///< If set, the other fields get their defaults.
    };

    /// With `remap`, entity references go through it and scene handles become null.
    ColumnWriter(World& world, SceneData& data, std::function<Entity(Entity)> remap = {});

    void describe(const Schema& schema) { add_stored_type(*types_, schema, schemas_); }
    Result<> describe(const UnknownData::Item& item) { return describe_unknown(*types_, item, schemas_); }

    /// Null if the rows of the type must go one by one.
    const Codec* codec(std::uint64_t type);

    /// Appends consecutive objects of a type that has a codec.
    void write(const Codec& codec, const void* objects, std::size_t count, Bytes& out);
    Result<> write(std::uint64_t type, const Row& row, Bytes& out);

    /// The resource of a type, with neither part if the world has none.
    Row resource(std::uint64_t type) const;
    /// Describes those of the resources that the world has; and, once all is described, adds them to the file.
    Result<> describe_resources(std::span<const std::uint64_t> types);
    Result<> write_resources(std::span<const std::uint64_t> types);

    std::map<std::string, std::string> take_asset_names() { return std::move(assets_.names); }

private:
    World& world_;
    const Schemas& schemas_;
    SceneData& data_;
    std::shared_ptr<TypeTable> types_ = std::make_shared<TypeTable>();
    std::function<Entity(Entity)> remap_;
    AssetWriter assets_;
    std::map<std::uint64_t, std::optional<Codec>> codecs_;
};

} // namespace orrery::detail
