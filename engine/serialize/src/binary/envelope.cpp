#include "envelope.h"

#include "compression.h"
#include "forms.h"
#include "input.h"

// The shared library is built for the oldest processors, and hashes at half the speed.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

namespace orrery::detail::binary {
namespace {

/// As in PNG, a transfer breaks it if it drops the eighth bit, changes line ends either way, or stops at Ctrl-Z.
constexpr std::array<char, 8> magic{'\x89', 'O', 'R', 'R', '\r', '\n', '\x1A', '\n'};

enum class Compression : std::uint32_t { None, Zstd };

using Checksum = std::uint64_t;

/// Every version keeps `version` and `checksum` where they are, so that a newer file is told from a damaged one.
struct Header {
    std::array<char, 8> start = magic;
    std::uint32_t version = scene_format_version;
    Compression compression = Compression::None;
    std::uint64_t file_size = 0;
    std::uint64_t contents_size = 0; ///< Uncompressed.
    Checksum checksum = 0;           ///< Of the above. It tells a cut from a damaged size.

    Checksum expected_checksum() const { return XXH3_64bits(this, offsetof(Header, checksum)); }
};

static_assert(sizeof(Header) == 40 && sizeof(Header) % alignment == 0);

constexpr std::size_t envelope_size = sizeof(Header) + sizeof(Checksum);

template <class T>
std::string_view bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

Header make_header(Compression compression, std::size_t stored_size, std::size_t contents_size) {
    Header header{.compression = compression, .file_size = stored_size + envelope_size, .contents_size = contents_size};
    header.checksum = header.expected_checksum();
    return header;
}

void seal_plain(const Output& contents, std::string& out) {
    // Small enough to be hashed from the first-level cache, which the copy has just brought it into.
    constexpr std::size_t stride = std::size_t{8} << 10;
    XXH3_state_t hash{};
    XXH3_64bits_reset(&hash);
    const auto append = [&](std::string_view bytes) {
        for (std::size_t done = 0; done < bytes.size(); done += stride) {
            const std::string_view part = bytes.substr(done, stride);
            out.append(part);
            XXH3_64bits_update(&hash, part.data(), part.size());
        }
    };
    out.reserve(contents.size() + envelope_size);
    append(bytes_of(make_header(Compression::None, contents.size(), contents.size())));
    contents.each_piece(append);
    out.append(bytes_of(XXH3_64bits_digest(&hash)));
}

Result<> seal_compressed(const Output& contents, std::string& out) {
    out.resize(sizeof(Header));
    if (Result<> compressed = append_compressed(contents, out); !compressed) return compressed;
    const Header header = make_header(Compression::Zstd, out.size() - sizeof header, contents.size());
    out.replace(0, sizeof header, bytes_of(header));
    out.append(bytes_of(XXH3_64bits(out.data(), out.size())));
    return {};
}

Result<Header> read_header(std::string_view bytes) {
    if (!bytes.empty() && !looks_binary(bytes)) return Error{"is no binary scene file"};
    if (bytes.starts_with("\x89ORRREC")) return Error{"is a recording, not a scene; give it to --replay"};
    if (!bytes_of(magic).starts_with(bytes.substr(0, magic.size()))) {
        return damaged("its first bytes have changed, as they do in a transfer in text mode");
    }
    Header header;
    if (bytes.size() < sizeof header) {
        return Error{"is cut short: it ends within its header, after " + std::to_string(bytes.size()) + " bytes"};
    }
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.checksum != header.expected_checksum()) return damaged("its header does not match its checksum");
    if (header.version > scene_format_version) {
        return Error{"has format version " + std::to_string(header.version) + ", and this program reads up to " +
                     std::to_string(scene_format_version) + "; it needs a newer Orrery"};
    }
    if (header.version == 0 || header.compression > Compression::Zstd || header.file_size < envelope_size ||
        (header.compression == Compression::None && header.contents_size != header.file_size - envelope_size)) {
        return damaged("its header makes no sense");
    }
    return header;
}

Result<> check_whole(std::string_view bytes, const Header& header, const SceneLimits& limits) {
    if (bytes.size() < header.file_size) {
        return Error{"is cut short: it has " + std::to_string(bytes.size()) + " of its " +
                     std::to_string(header.file_size) + " bytes"};
    }
    if (bytes.size() > header.file_size) {
        return damaged(std::to_string(bytes.size() - header.file_size) + " bytes follow its end");
    }
    if (const std::uint64_t size = std::max(header.file_size, header.contents_size); size > limits.binary_bytes) {
        return Error{"is too large: " + std::to_string(size) +
                     (size > header.file_size ? " bytes once decompressed" : " bytes") + ", and the limit is " +
                     std::to_string(limits.binary_bytes)};
    }
    if (!bytes.ends_with(bytes_of(XXH3_64bits(bytes.data(), bytes.size() - sizeof(Checksum))))) {
        return damaged("its contents do not match its checksum");
    }
    return {};
}

} // namespace

Result<> seal(const Output& contents, bool compress, std::string& out) {
    out.clear();
    if (compress) return seal_compressed(contents, out);
    seal_plain(contents, out);
    return {};
}

Result<SharedArray<char>> unseal(const std::shared_ptr<const std::string>& bytes, const SceneLimits& limits) {
    const Result<Header> header = read_header(*bytes);
    if (!header) return header.error();
    if (const Result<> whole = check_whole(*bytes, *header, limits); !whole) return whole.error();
    const std::string_view stored = std::string_view(*bytes).substr(sizeof(Header), bytes->size() - envelope_size);
    if (header->compression == Compression::Zstd) return decompress(stored, header->contents_size);
    // A string of this length lies on the heap, and so is aligned.
    return SharedArray<char>(bytes, stored);
}

} // namespace orrery::detail::binary

namespace orrery::detail {

// One wrong byte is forgiven, so that damage there is reported as damage and not as bad JSON.
bool looks_binary(std::string_view bytes) {
    constexpr std::size_t compared = 4;
    std::size_t equal = 0;
    for (std::size_t at = 0; at < std::min(bytes.size(), compared); ++at) equal += bytes[at] == binary::magic[at];
    return !bytes.empty() && equal >= std::min(bytes.size(), compared - 1);
}

} // namespace orrery::detail
