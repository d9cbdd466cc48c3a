#pragma once

#include <orrery/core/result.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace orrery {

/// The bytes of a regular file, with room for `spare` more. Refuses a file larger than `limit` before allocating,
/// and a folder, pipe or device without waiting on it. The error starts with the path.
Result<std::string> read_file(const std::filesystem::path& path, std::size_t limit, std::size_t spare = 0);

/// Creates or overwrites a file. The error starts with the path.
Result<> write_file(const std::filesystem::path& path, std::string_view bytes);

} // namespace orrery
