#pragma once

// An input is a series of parts, such as files, sections or records, with a separator between them. Its target adds the
// sizes and checksums, so a mutation gets past those and the engine needs no switch to ignore them.

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::fuzz {

using Parts = std::vector<std::string>;

/// At least one.
Parts split(std::string_view input);
std::string join(const Parts& parts);

template <class T>
std::string bytes_of(const T& value) {
    return {std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value};
}

template <class Number>
Number number_at(std::string_view bytes, std::size_t offset) {
    Number number{};
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number, offset);
    return number;
}

/// The JSON and the buffer as a GLB.
std::string wrap_glb(std::string json, std::string buffer);

/// A binary scene that is not compressed, as a part for each section: its name, its flags and its body.
Parts unwrap_scene(std::string_view file);
std::string wrap_scene(const Parts& sections);

/// Corrects the checksums of each binary scene within `bytes`, also of one within another.
std::string mend_scenes(std::string bytes);

/// A recording as a part for each record: its kind and its body.
Parts unwrap_recording(std::string_view file);
std::string wrap_recording(const Parts& records);

} // namespace orrery::fuzz
