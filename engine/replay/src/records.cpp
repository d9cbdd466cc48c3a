#include "records.h"

#include <orrery/core/hash.h>
#include <orrery/platform/detail/read_file.h>
#include <orrery/platform/file.h>
#include <orrery/replay/recording.h>

#include <algorithm>
#include <bit>

namespace orrery::detail {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t preamble_size = recording_signature.size() + sizeof recording_version;
constexpr std::size_t checked_head_size = 5; // The kind and the size.
constexpr std::size_t head_size = 8;
constexpr std::size_t checksum_size = 4;
constexpr std::size_t window_size = std::size_t{1} << 16;
// A bare std::nullopt would make a Result without a value.
constexpr std::optional<StoredRecord> no_record;

void put(std::string& out, std::uint64_t value, std::size_t size) {
    out.append(reinterpret_cast<const char*>(&value), size);
}

std::uint64_t get(std::string_view bytes) {
    std::uint64_t value = 0;
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
}

/// Starts from the checksum of the record before, so that a record that is missing or out of place shows too.
std::uint32_t checksum(std::uint32_t chain, std::string_view bytes) {
    Hasher hasher;
    hasher.add(chain);
    hasher.add_bytes(bytes.data(), bytes.size());
    return static_cast<std::uint32_t>(hasher.digest());
}

/// The head has a check of its own, or a damaged size could pass for a tail that was cut off.
std::uint32_t head_check(std::string_view head) {
    return checksum(0, head.substr(0, checked_head_size)) & 0xFF'FFFF;
}

Error in_file(const fs::path& path, const std::string& cause) {
    return {path.string() + ": " + cause};
}

} // namespace

void BodyWriter::number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes.push_back(static_cast<char>(value | 0x80));
    bytes.push_back(static_cast<char>(value));
}

void BodyWriter::bits(std::uint64_t value) {
    put(bytes, value, sizeof value);
}

void BodyWriter::text(std::string_view value) {
    number(value.size());
    bytes.append(value);
}

std::string_view BodyReader::take(std::uint64_t size) {
    if (size > rest_.size()) return fail("an item reaches past the end"), std::string_view();
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
}

std::uint64_t BodyReader::number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const std::uint64_t byte = get(take(1));
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80) return failed() ? 0 : value;
    }
    return fail("a number is too long"), 0;
}

std::uint64_t BodyReader::bits() {
    return get(take(sizeof(std::uint64_t)));
}

std::string_view BodyReader::text() {
    return take(number());
}

std::uint64_t BodyReader::index(std::uint64_t end) {
    const std::uint64_t value = number();
    return value < end ? value : (fail("the number " + std::to_string(value) + " stands for nothing"), 0);
}

std::uint64_t BodyReader::count(std::uint64_t limit) {
    const std::uint64_t value = number();
    if (value > rest_.size()) fail("a list reaches past the end");
    if (value > limit)
        fail("a list has " + std::to_string(value) + " items, and the limit is " + std::to_string(limit));
    return failed() ? 0 : value;
}

void BodyReader::fail(std::string cause) {
    if (!failed()) fault_ = std::move(cause);
    rest_ = {};
}

Result<> BodyReader::finish() const {
    if (failed()) return Error{fault_};
    return rest_.empty() ? Result<>{} : Error{std::to_string(rest_.size()) + " bytes are left over"};
}

Result<> RecordWriter::check_output() const {
    if (const Result<> possible = check_writable(path_); !possible) return possible;
    if (std::error_code ignored; !exists(path_, ignored)) return {};
    const Result<std::string> start = read_file_start(path_, recording_signature.size());
    if (!start) return start.error();
    if (!start->empty() && *start != recording_signature)
        return in_file(path_, "is not a recording, and would be lost; remove it, or record to another file");
    if (StreamFile::in_use(path_)) return in_file(path_, "is being replayed or recorded; record to another file");
    return {};
}

Result<> RecordWriter::add(RecordKind kind, std::string_view body) {
    if (constexpr std::size_t limit = RecordingLimits{}.record_bytes; body.size() > limit) {
        return in_file(path_, "cannot hold a record of " + std::to_string(body.size()) + " bytes; the limit is " +
                                  std::to_string(limit));
    }
    if (kind == RecordKind::Header) {
        pending_ = recording_signature;
        put(pending_, recording_version, sizeof recording_version);
    }
    const std::size_t start = pending_.size();
    put(pending_, static_cast<std::uint8_t>(kind), 1);
    put(pending_, body.size(), checked_head_size - 1);
    put(pending_, head_check(std::string_view(pending_).substr(start)), head_size - checked_head_size);
    pending_.append(body);
    chain_ = checksum(chain_, std::string_view(pending_).substr(start));
    put(pending_, chain_, checksum_size);
    return {};
}

Result<> RecordWriter::write() {
    if (!file_) {
        // Again, because the run itself may have put something there.
        if (const Result<> safe = check_output(); !safe) return safe;
        Result<StreamFile> file = StreamFile::create(path_, pending_);
        if (!file) return file.error();
        file_ = *std::move(file);
    } else if (const Result<> appended = file_->append(pending_); !appended) {
        return appended;
    }
    pending_.clear();
    return {};
}

Result<RecordReader> RecordReader::open(const fs::path& path, std::size_t most_bytes) {
    Result<StreamFile> file = StreamFile::open(path);
    if (!file) return file.error();
    RecordReader reader(path, *std::move(file), most_bytes);
    const Result<std::string_view> start = reader.view(0, std::min<std::uint64_t>(reader.file_.size(), preamble_size));
    if (!start) return start.error();
    if (start->empty()) return in_file(path, "is empty");
    if (!recording_signature.starts_with(start->substr(0, recording_signature.size())))
        return in_file(path, "is not a recording");
    if (start->size() == preamble_size) {
        const std::uint64_t version = get(start->substr(recording_signature.size()));
        if (version == 0) return reader.damaged(recording_signature.size(), "there is no format version 0");
        if (version > recording_version) {
            return in_file(path, "has format version " + std::to_string(version) + ", and this program reads up to " +
                                     std::to_string(recording_version) + "; it needs a newer Orrery");
        }
    }
    reader.restart();
    return reader;
}

void RecordReader::restart() {
    offset_ = std::min<std::uint64_t>(file_.size(), preamble_size);
    chain_ = 0;
}

Error RecordReader::damaged(std::uint64_t offset, const std::string& cause) const {
    return in_file(path_, "is damaged at byte " + std::to_string(offset) + ": " + cause);
}

/// The bytes lie within the file.
Result<std::string_view> RecordReader::view(std::uint64_t offset, std::size_t size) {
    if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) {
        window_offset_ = offset;
        try {
            window_.resize(std::min<std::uint64_t>(std::max(size, window_size), file_.size() - offset));
        } catch (const std::bad_alloc&) {
            return in_file(path_, "has a record at byte " + std::to_string(offset) + " that does not fit in memory");
        }
        if (const Result<> read = file_.read(offset, window_); !read) return read.error();
    }
    return std::string_view(window_).substr(offset - window_offset_, size);
}

Result<std::optional<StoredRecord>> RecordReader::next() {
    while (true) {
        Result<std::optional<StoredRecord>> record = next_of_any_kind();
        if (!record || !*record || (*record)->kind < RecordKind::FirstOptional) return record;
    }
}

Result<std::optional<StoredRecord>> RecordReader::next_of_any_kind() {
    if (file_.size() - offset_ < head_size) return no_record;
    const Result<std::string_view> head = view(offset_, head_size);
    if (!head) return head.error();
    if (get(head->substr(checked_head_size)) != head_check(*head))
        return cut_or_damaged(offset_ + head_size, "the head of a record does not match its checksum");
    const auto kind = static_cast<RecordKind>(head->front());
    const std::uint64_t size = get(head->substr(1, checked_head_size - 1));
    if (size > most_bytes_) {
        return in_file(path_, "has a record of " + std::to_string(size) + " bytes at byte " + std::to_string(offset_) +
                                  ", and the limit is " + std::to_string(most_bytes_));
    }
    const std::uint64_t whole_size = head_size + size + checksum_size;
    if (file_.size() - offset_ < whole_size) return no_record;

    const Result<std::string_view> whole = view(offset_, whole_size);
    if (!whole) return whole.error();
    const std::uint32_t sum = checksum(chain_, whole->substr(0, head_size + size));
    if (sum != get(whole->substr(head_size + size)))
        return cut_or_damaged(offset_ + whole_size, "a record does not match its checksum");
    chain_ = sum;
    return StoredRecord{kind, std::exchange(offset_, offset_ + whole_size), whole->substr(head_size, size)};
}

/// A loss of power can leave a file its length, with zeros for what had not reached the disk. That is a cut too.
Result<std::optional<StoredRecord>> RecordReader::cut_or_damaged(std::uint64_t end, const char* cause) {
    for (std::uint64_t offset = end - 1; offset < file_.size(); offset += window_size) {
        const Result<std::string_view> piece =
            view(offset, std::min<std::uint64_t>(window_size, file_.size() - offset));
        if (!piece) return piece.error();
        if (piece->find_first_not_of('\0') != std::string_view::npos) return damaged(offset_, cause);
    }
    return no_record;
}

} // namespace orrery::detail
