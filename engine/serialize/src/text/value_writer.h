#pragma once

#include "json_writer.h"

#include <orrery/core/function_ref.h>
#include <orrery/serialize/detail/scene_data.h>

#include <filesystem>

namespace orrery::detail::text {

/// Turns packed values into JSON. It does not trust them, and throws `Unwritable`.
class ValueWriter {
public:
    /// How the file refers to an entity.
    using EntityNames = FunctionRef<std::string(Entity)>;

    ValueWriter(const SceneData& data, const std::filesystem::path& file, EntityNames entity_names);

    /// Takes a component or resource off the front of `in`. With `only`, writes no other fields than those.
    void write_row(JsonWriter& json, std::span<const std::byte>& in, const StoredType& type,
                   const std::vector<std::uint32_t>* only = nullptr);

    /// The value of "schemas".
    void write_schemas(JsonWriter& json);

private:
    void write(JsonWriter& json, std::span<const std::byte>& in, const Shape& shape);
    void write_list(JsonWriter& json, std::span<const std::byte>& in, const Shape& shape);
    void write_reference(JsonWriter& json, std::uint64_t bits, ValueKind kind);
    void write_schema(JsonWriter& json, const StoredType& type);
    void write_default(JsonWriter& json, const StoredField& field);

    const TypeTable& types_;
    const AssetPaths& assets_;
    const std::filesystem::path& file_;
    EntityNames entity_names_;
    std::vector<std::string> relative_paths_; ///< Beside those of `assets_`; each is found when first needed.
    bool in_defaults_ = false;
};

} // namespace orrery::detail::text
