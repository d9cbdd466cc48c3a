#pragma once

#include <orrery/core/result.h>

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace orrery::detail {

/// Refuses a folder, pipe or device without waiting on it. The error starts with the path.
Result<std::uint64_t> regular_file_size(const std::filesystem::path& path);

/// Where the new bytes lie until they are whole.
enum class Draft {
    /// In a file without a name, which a kill cannot leave behind. It falls back on `Named` where there is no such
    /// thing.
    Unnamed,
    /// In `.orrery-PID-N.tmp`.
    Named,
};

/// `write_file`, without the path in the error.
Result<> replace_file(const std::filesystem::path& path, std::string_view bytes, Draft draft);

/// Does `check_writable`, without the path in the error.
Result<> check_replaceable(const std::filesystem::path& path);

} // namespace orrery::detail
