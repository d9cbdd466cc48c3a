#pragma once

// Other ways to read a file. Both fail as `read_file` does.

#include <orrery/platform/file.h>

namespace orrery::detail {

/// The bytes of a regular file, with room for `spare` more.
Result<std::string> read_file_padded(const std::filesystem::path& path, std::size_t limit, std::size_t spare);

/// The first `count` bytes of a regular file, or all of a shorter one, for telling its kind.
Result<std::string> read_file_start(const std::filesystem::path& path, std::size_t count);

} // namespace orrery::detail
