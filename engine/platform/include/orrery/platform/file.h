#pragma once

#include <orrery/core/result.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace orrery {

/// The bytes of a regular file. Refuses a file larger than `limit` before allocating, and a folder, pipe or device
/// without waiting on it. The error starts with the path.
Result<std::string> read_file(const std::filesystem::path& path, std::size_t limit = std::size_t{1} << 30);

/// Creates or replaces a file, atomically and durably: whenever the process or the machine stops, the file holds all
/// of its old bytes or all of the new, and success means that the new are on the disk. Of several threads or processes
/// that write one path, the last to finish wins. The error starts with the path.
///
/// The file keeps its permissions, and its owner as far as the process may give it. A symbolic link is followed; other
/// hard links keep the old bytes. Refuses a folder and a read-only file, and needs to be able to write to the file's
/// folder. A pipe, a device and `/dev/stdout` are simply written to.
Result<> write_file(const std::filesystem::path& path, std::string_view bytes);

/// Fails as `write_file` would on a missing or closed folder, a folder at the path or a read-only file, but writes
/// nothing. For before long work.
Result<> check_writable(const std::filesystem::path& path);

/// The folder of the running program, for the files that are shipped beside it. The working directory if the system
/// does not say.
std::filesystem::path program_folder();

} // namespace orrery
