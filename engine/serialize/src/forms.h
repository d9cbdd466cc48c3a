#pragma once

// The two forms of a scene file. `file` is the absolute path that the bytes have or will have. Asset paths are stored
// relative to its folder, and every error and warning starts with it.

#include <orrery/serialize/detail/scene_data.h>

#include <filesystem>

namespace orrery::detail {

inline constexpr std::uint32_t scene_format_version = 1;

/// `schemas` stand in for those that the file leaves out, and tell which names are misspelt.
Result<SceneData> read_text(std::string_view bytes, const std::filesystem::path& file, const SchemaTable& schemas,
                            const SceneLimits& limits, std::vector<std::string>& warnings);
Result<std::string> write_text(const SceneData& data, const std::filesystem::path& file);

/// Whether the bytes start as a binary file does, however it goes on.
bool looks_binary(std::string_view bytes);

/// The result shares `bytes` instead of copying them. It has passed the checksum, `check_types` and `check_scene`.
Result<SceneData> read_binary(const std::shared_ptr<const std::string>& bytes, const std::filesystem::path& file,
                              const SceneLimits& limits);
/// Replaces what `out` holds, and uses its capacity again.
Result<> write_binary(const SceneData& data, const std::filesystem::path& file, bool compress, std::string& out);

/// Whether the parts of `data` fit each other, so that a writer or a restore can trust all but the packed values and
/// the hints of a `Continuation`: every entity that an array names is living and named once, ids are not repeated, the
/// hierarchy has no cycle, every type is in the table, scenes and slots are in range. The error has no file name.
Result<> check_scene(const SceneData& data, const SceneLimits& limits);

/// An asset's path as a file stores it, and the reverse. `named:` paths stay as they are.
std::string relative_asset_path(const std::string& absolute, const std::filesystem::path& file);
std::string absolute_asset_path(std::string_view stored, const std::filesystem::path& file);

} // namespace orrery::detail
