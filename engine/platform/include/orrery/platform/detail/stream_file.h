#pragma once

#include <orrery/core/result.h>

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace orrery::detail {

/// A regular file that is read or written a piece at a time. While it is open it is marked as in use, for all
/// processes, where the file system can do that. Every error starts with the path.
class StreamFile {
public:
    /// Refuses a folder, pipe or device without waiting on it.
    static Result<StreamFile> open(const std::filesystem::path& path);
    /// Does `write_file`, and opens the new file to append to it.
    static Result<StreamFile> create(const std::filesystem::path& path, std::string_view first_bytes);
    /// Whether a `StreamFile` has the file open, under any name.
    static bool in_use(const std::filesystem::path& path);

    ~StreamFile();
    StreamFile(StreamFile&& other) noexcept;
    StreamFile& operator=(StreamFile&& other) noexcept;

    /// When it was opened.
    std::uint64_t size() const { return size_; }

    /// Fills all of `bytes`, or fails.
    Result<> read(std::uint64_t offset, std::span<char> bytes) const;

    /// Hands the bytes to the operating system, so that they outlast the process. A failure may leave some written.
    Result<> append(std::string_view bytes) const;
    /// Returns once they are on the disk.
    Result<> flush() const;

private:
    StreamFile(std::filesystem::path path, int descriptor);

    Error failure(const char* what) const;

    std::filesystem::path path_;
    int descriptor_;
    std::uint64_t size_ = 0;
};

/// A hash of the running program's file, which tells one build from another. 0 if the system does not give the file.
std::uint64_t program_fingerprint();

} // namespace orrery::detail
