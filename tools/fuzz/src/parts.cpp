// The layouts are those of docs/scene-binary.md and docs/replay.md.

#include "parts.h"

#include <orrery/core/hash.h>

#include <xxhash.h>

namespace orrery::fuzz {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view separator = "\n--part--\n";

constexpr std::string_view scene_start = "\x89ORR\r\n\x1A\n";
constexpr std::size_t file_size_offset = 16;
constexpr std::size_t header_size = 40;
constexpr std::size_t envelope_size = header_size + 8;
constexpr std::size_t section_label_size = 16;

constexpr std::string_view recording_start = "\x89ORRREC\n\1\0\0\0"sv;
constexpr std::size_t record_head_size = 8;

std::size_t padding(std::size_t size, std::size_t alignment) {
    return (alignment - size % alignment) % alignment;
}

std::string size_as_u32(std::size_t size) {
    return bytes_of(static_cast<std::uint32_t>(size));
}

std::uint32_t record_checksum(std::uint32_t previous, std::string_view bytes) {
    Hasher hasher;
    hasher.add(previous);
    hasher.add_bytes(bytes.data(), bytes.size());
    return static_cast<std::uint32_t>(hasher.digest());
}

} // namespace

Parts split(std::string_view input) {
    Parts parts;
    for (std::size_t end = 0; (end = input.find(separator)) != input.npos; input.remove_prefix(end + separator.size()))
        parts.emplace_back(input.substr(0, end));
    parts.emplace_back(input);
    return parts;
}

std::string join(const Parts& parts) {
    std::string input;
    for (const std::string& part : parts) input.append(&part == parts.data() ? "" : separator).append(part);
    return input;
}

std::string wrap_glb(std::string json, std::string buffer) {
    json.append(padding(json.size(), 4), ' ');
    buffer.append(padding(buffer.size(), 4), '\0');
    const std::string chunks =
        size_as_u32(json.size()) + "JSON" + json + size_as_u32(buffer.size()).append("BIN\0"sv) + buffer;
    return "glTF" + bytes_of(std::uint32_t{2}) + size_as_u32(12 + chunks.size()) + chunks;
}

Parts unwrap_scene(std::string_view file) {
    Parts sections;
    for (std::string_view rest = file.substr(header_size, file.size() - envelope_size); !rest.empty();) {
        const auto size = number_at<std::uint64_t>(rest, section_label_size);
        sections.emplace_back(rest.substr(0, section_label_size)).append(rest.substr(section_label_size + 8, size));
        rest.remove_prefix(section_label_size + 8 + size + padding(size, 8));
    }
    return sections;
}

std::string wrap_scene(const Parts& sections) {
    std::string contents;
    for (const std::string& section : sections) {
        if (section.size() < section_label_size) continue;
        const std::uint64_t size = section.size() - section_label_size;
        contents.append(section, 0, section_label_size).append(bytes_of(size));
        contents.append(section, section_label_size).append(padding(size, 8), '\0');
    }
    const std::array<std::uint32_t, 2> version_and_compression{1, 0};
    const std::array<std::uint64_t, 3> sizes_and_checksum{contents.size() + envelope_size, contents.size(), 0};
    return mend_scenes(std::string(scene_start) + bytes_of(version_and_compression) + bytes_of(sizes_and_checksum) +
                       contents + bytes_of(std::uint64_t{0}));
}

std::string mend_scenes(std::string bytes) {
    for (std::size_t start = bytes.size(); start > 0 && (start = bytes.rfind(scene_start, start - 1)) != bytes.npos;) {
        const auto end_with_checksum = [&](std::size_t size) {
            bytes.replace(start + size - 8, 8, bytes_of(XXH3_64bits(&bytes[start], size - 8)));
        };
        if (bytes.size() - start < header_size) continue;
        end_with_checksum(header_size);
        const auto size = number_at<std::uint64_t>(bytes, start + file_size_offset);
        if (size >= envelope_size && size <= bytes.size() - start) end_with_checksum(size);
    }
    return bytes;
}

Parts unwrap_recording(std::string_view file) {
    Parts records;
    for (file.remove_prefix(recording_start.size()); !file.empty();) {
        const auto size = number_at<std::uint32_t>(file, 1);
        records.emplace_back(1, file.front()).append(file.substr(record_head_size, size));
        file.remove_prefix(record_head_size + size + 4);
    }
    return records;
}

std::string wrap_recording(const Parts& records) {
    std::string file(recording_start);
    std::uint32_t checksum = 0;
    for (const std::string& record : records) {
        if (record.empty()) continue;
        std::string whole = record.front() + size_as_u32(record.size() - 1);
        whole.append(bytes_of(record_checksum(0, whole)), 0, 3).append(mend_scenes(record.substr(1)));
        checksum = record_checksum(checksum, whole);
        file.append(whole).append(bytes_of(checksum));
    }
    return file;
}

} // namespace orrery::fuzz
