#include <orrery/platform/detail/stream_file.h>

#include "replace_file.h"

#include <orrery/core/hash.h>
#include <orrery/platform/file.h>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

namespace orrery::detail {

namespace fs = std::filesystem;

StreamFile::StreamFile(fs::path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {
    if (descriptor_ >= 0) flock(descriptor_, LOCK_SH | LOCK_NB);
}

StreamFile::~StreamFile() {
    if (descriptor_ >= 0) close(descriptor_);
}

StreamFile::StreamFile(StreamFile&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)), size_(other.size_) {}

StreamFile& StreamFile::operator=(StreamFile&& other) noexcept {
    path_.swap(other.path_);
    std::swap(descriptor_, other.descriptor_);
    std::swap(size_, other.size_);
    return *this;
}

/// From `errno`.
Error StreamFile::failure(const char* what) const {
    const int cause = errno;
    return {path_.string() + ": cannot be " + what + ": " + std::generic_category().message(cause)};
}

Result<StreamFile> StreamFile::open(const fs::path& path) {
    const Result<std::uint64_t> size = regular_file_size(path);
    if (!size) return size.error();
    StreamFile file(path, ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.descriptor_ < 0) return file.failure("read");
    file.size_ = *size;
    return file;
}

Result<StreamFile> StreamFile::create(const fs::path& path, std::string_view first_bytes) {
    if (const Result<> written = write_file(path, first_bytes); !written) return written.error();
    StreamFile file(path, ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (file.descriptor_ < 0) return file.failure("written");
    file.size_ = first_bytes.size();
    return file;
}

bool StreamFile::in_use(const fs::path& path) {
    const Result<StreamFile> file = open(path);
    return file && flock(file->descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

Result<> StreamFile::read(std::uint64_t offset, std::span<char> bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (count == 0) return Error{path_.string() + ": has become shorter while it was being read"};
        if (count < 0 && errno != EINTR) return failure("read");
        if (count > 0) bytes = bytes.subspan(count), offset += count;
    }
    return {};
}

Result<> StreamFile::append(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) return failure("written");
        if (count > 0) bytes.remove_prefix(count);
    }
    return {};
}

// Some file systems have nothing to flush, and say so with EINVAL.
Result<> StreamFile::flush() const {
    while (fsync(descriptor_) != 0 && errno != EINVAL) {
        if (errno != EINTR) return failure("written");
    }
    return {};
}

std::uint64_t program_fingerprint() {
    const Result<StreamFile> file = StreamFile::open("/proc/self/exe");
    if (!file) return 0;
    Hasher hasher;
    std::vector<char> piece(std::size_t{1} << 16);
    for (std::uint64_t offset = 0; offset < file->size(); offset += piece.size()) {
        piece.resize(std::min<std::uint64_t>(piece.size(), file->size() - offset));
        if (!file->read(offset, piece)) return 0;
        hasher.add_bytes(piece.data(), piece.size());
    }
    return hasher.digest();
}

} // namespace orrery::detail
