#include <orrery/platform/file.h>

#include "replace_file.h"

#include <orrery/platform/detail/read_file.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace orrery {
namespace {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

Error failure(const std::filesystem::path& path, const std::string& cause) {
    return {path.string() + ": " + cause};
}

std::string last_error() {
    return std::generic_category().message(errno);
}

Result<std::string> read_bytes(const std::filesystem::path& path, std::size_t size, std::size_t spare) {
    const File file(std::fopen(path.c_str(), "rb"));
    if (!file) return failure(path, "cannot be read: " + last_error());
    std::string bytes;
    try {
        bytes.reserve(size + spare);
    } catch (const std::bad_alloc&) {
        return failure(path, "is too large: its " + std::to_string(size) + " bytes do not fit in memory");
    }
    bytes.resize(size);
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
    if (std::ferror(file.get())) return failure(path, "cannot be read: " + last_error());
    return bytes;
}

} // namespace

Result<std::uint64_t> detail::regular_file_size(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (error) return failure(path, "cannot be read: " + error.message());
    if (is_directory(status)) return failure(path, "is a folder, not a file");
    if (!is_regular_file(status)) return failure(path, "is not a regular file");

    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) return failure(path, "cannot be read: " + error.message());
    return size;
}

Result<std::string> read_file(const std::filesystem::path& path, std::size_t limit) {
    return detail::read_file_padded(path, limit, 0);
}

Result<std::string> detail::read_file_padded(const std::filesystem::path& path, std::size_t limit, std::size_t spare) {
    const Result<std::uint64_t> size = detail::regular_file_size(path);
    if (!size) return size.error();
    if (*size > limit) {
        return failure(path,
                       "is too large: " + std::to_string(*size) + " bytes, and the limit is " + std::to_string(limit));
    }
    return read_bytes(path, *size, spare);
}

Result<std::string> detail::read_file_start(const std::filesystem::path& path, std::size_t count) {
    const Result<std::uint64_t> size = detail::regular_file_size(path);
    if (!size) return size.error();
    return read_bytes(path, std::min<std::uint64_t>(*size, count), 0);
}

Result<> write_file(const std::filesystem::path& path, std::string_view bytes) {
    const Result<> written = detail::replace_file(path, bytes, detail::Draft::Unnamed);
    return written ? written : failure(path, written.error().message);
}

Result<> check_writable(const std::filesystem::path& path) {
    const Result<> possible = detail::check_replaceable(path);
    return possible ? possible : failure(path, possible.error().message);
}

std::filesystem::path program_folder() {
    std::error_code error;
    const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
    return error ? "." : program.parent_path();
}

} // namespace orrery
