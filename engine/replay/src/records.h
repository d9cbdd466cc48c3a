#pragma once

// The frame of a recording: a signature and then checksummed records. docs/replay.md gives the layout.

#include <orrery/core/function_ref.h>
#include <orrery/platform/detail/stream_file.h>

#include <optional>
#include <string>

namespace orrery::detail {

inline constexpr std::string_view recording_signature{"\x89ORRREC\n", 8};
inline constexpr std::uint32_t recording_version = 1;

enum class RecordKind : std::uint8_t {
    Header = 1,
    Tick,      ///< Start-up is the first.
    StateType, ///< Gives the next number to a part of the state.
    EventType, ///< Gives the next number to a type of event.
    LeftOut,   ///< Names a type of event that is not recorded from here on.
    Load,
    Rewind,
    End,
    FirstOptional = 128, ///< A reader skips those from here on that it does not know.
};

/// Lays out the body of a record. Keeps its capacity.
struct BodyWriter {
    /// Seven bits a byte, lowest first.
    void number(std::uint64_t value);
    void bits(std::uint64_t value);
    void text(std::string_view value);

    std::string bytes;
};

/// Takes a body apart. After a fault it finds only zeros and empty texts, so just the end needs a check.
class BodyReader {
public:
    explicit BodyReader(std::string_view bytes) : rest_(bytes) {}

    std::uint64_t number();
    std::uint64_t bits();
    std::string_view text();
    /// A number that must be less than `end`.
    std::uint64_t index(std::uint64_t end);
    /// How many items follow, each of at least a byte.
    std::uint64_t count(std::uint64_t limit);

    void fail(std::string cause);
    bool failed() const { return !fault_.empty(); }
    /// The first fault, which bytes that are left over are too.
    Result<> finish() const;

private:
    std::string_view take(std::uint64_t size);

    std::string_view rest_;
    std::string fault_;
};

class RecordWriter {
public:
    explicit RecordWriter(std::filesystem::path path) : path_(std::move(path)) {}

    /// Fails if a recording there would destroy something other than a finished recording.
    Result<> check_output() const;

    Error failure(const std::string& cause) const { return {path_.string() + ": " + cause}; }

    /// Keeps the record until `write`. The first is the header.
    Result<> add(RecordKind kind, std::string_view body);
    /// Gives the operating system what has been added. The first call replaces the file.
    Result<> write();
    bool written() const { return file_.has_value(); }
    /// After `write`. Returns once all is on the disk.
    Result<> close() { return std::exchange(file_, std::nullopt)->flush(); }

private:
    std::filesystem::path path_;
    std::optional<StreamFile> file_;
    std::string pending_;
    std::uint32_t chain_ = 0;
};

struct StoredRecord {
    RecordKind kind;
    std::uint64_t offset;
    std::string_view body; ///< Lasts until the reader's next call.
};

class RecordReader {
public:
    static Result<RecordReader> open(const std::filesystem::path& path, std::size_t most_bytes);

    /// None at the end of the file, or of its whole records. Optional records are passed over.
    Result<std::optional<StoredRecord>> next();
    /// Goes back to the first record.
    void restart();

    /// The error for a record that no writer makes.
    Error damaged(std::uint64_t offset, const std::string& cause) const;

private:
    RecordReader(std::filesystem::path path, StreamFile file, std::size_t most_bytes)
        : path_(std::move(path)), file_(std::move(file)), most_bytes_(most_bytes) {}

    Result<std::string_view> view(std::uint64_t offset, std::size_t size);
    Result<std::optional<StoredRecord>> next_of_any_kind();
    Result<std::optional<StoredRecord>> cut_or_damaged(std::uint64_t end, const char* cause);

    std::filesystem::path path_;
    StreamFile file_;
    std::size_t most_bytes_;
    std::string window_;
    std::uint64_t window_offset_ = 0;
    std::uint64_t offset_ = 0;
    std::uint32_t chain_ = 0;
};

} // namespace orrery::detail
