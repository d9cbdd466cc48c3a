#pragma once

#include <orrery/core/result.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace orrery::reading::gltf {

bool is_data_uri(std::string_view uri);

/// Decodes base64 or percent-encoding. The result is never longer than the URI.
Result<std::string> decode_data_uri(std::string_view uri);

/// The file that a relative URI names, starting from `folder`. Refuses a scheme, a host or an absolute path.
Result<std::filesystem::path> resolve_file_uri(std::string_view uri, const std::filesystem::path& folder);

} // namespace orrery::reading::gltf
