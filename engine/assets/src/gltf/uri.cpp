#include "gltf/uri.h"

#include "failure.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <system_error>

namespace orrery::reading::gltf {
namespace {

constexpr std::size_t longest_path = 4096;

bool is_blank(char letter) {
    return static_cast<unsigned char>(letter) <= ' ';
}

std::string_view trim(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

/// A percent sign without two hexadecimal digits after it stands for itself.
std::string decode_percents(std::string_view text) {
    std::string result;
    result.reserve(text.size());
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char* digits = text.data() + at + 1;
        unsigned char byte = 0;
        const bool escaped =
            text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        result += escaped ? static_cast<char>(byte) : text[at];
        if (escaped) at += 2;
    }
    return result;
}

constexpr std::uint8_t not_a_digit = 64;
constexpr std::array<std::uint8_t, 256> base64_digits = [] {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<std::uint8_t, 256> digits{};
    digits.fill(not_a_digit);
    for (std::size_t digit = 0; digit < alphabet.size(); ++digit) {
        digits[static_cast<unsigned char>(alphabet[digit])] = static_cast<std::uint8_t>(digit);
    }
    digits['-'] = 62; // The alphabet for URLs.
    digits['_'] = 63;
    return digits;
}();

/// Allows line breaks, and the padding to be left off.
Result<std::string> decode_base64(std::string_view text) {
    while (!text.empty() && (text.back() == '=' || is_blank(text.back()))) text.remove_suffix(1);
    std::string bytes(text.size() / 4 * 3 + 2, '\0');
    std::size_t size = 0;
    std::uint32_t bits = 0;
    int held = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::uint8_t digit = base64_digits[static_cast<unsigned char>(text[at])];
        if (digit == not_a_digit) {
            if (is_blank(text[at])) continue;
            return Error{"character " + std::to_string(at + 1) + " of the data is not base64"};
        }
        bits = bits << 6 | digit;
        held += 6;
        if (held < 8) continue;
        held -= 8;
        bytes[size++] = static_cast<char>(bits >> held);
    }
    if (held == 6) return Error{"the base64 data is cut short"};
    bytes.resize(size);
    return bytes;
}

bool has_scheme(std::string_view uri) {
    const std::string text = lower_case(uri);
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.");
    return end != text.npos && text[end] == ':' && text[0] >= 'a' && text[0] <= 'z';
}

std::filesystem::path utf8_path(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

} // namespace

bool is_data_uri(std::string_view uri) {
    return lower_case(trim(uri).substr(0, 5)) == "data:";
}

Result<std::string> decode_data_uri(std::string_view uri) {
    uri = trim(uri).substr(5);
    const std::size_t comma = uri.find(',');
    if (comma == uri.npos) return Error{"the data URI has no comma before its data"};
    const std::string header = lower_case(trim(uri.substr(0, comma)));
    const std::string_view data = uri.substr(comma + 1);

    if (!header.ends_with(";base64")) return decode_percents(data);
    return data.find('%') == data.npos ? decode_base64(data) : decode_base64(decode_percents(data));
}

Result<std::filesystem::path> resolve_file_uri(std::string_view uri, const std::filesystem::path& folder) {
    if (uri.size() > 3 * longest_path) return Error{"is too long for a path"};
    std::string written(trim(uri));
    std::erase_if(written, [](char letter) { return letter == '\t' || letter == '\n' || letter == '\r'; });
    std::ranges::replace(written, '\\', '/');
    const std::string decoded = decode_percents(written);
    if (decoded.empty() || decoded.find('\0') != decoded.npos) return Error{"is not a file name"};
    if (has_scheme(written) || decoded.starts_with('/')) {
        return Error{"is remote or absolute; only relative paths and data URIs are read"};
    }

    // Some exporters do not encode, so "100%25.bin" may be the very name of the file.
    std::filesystem::path file = folder / utf8_path(decoded);
    std::error_code ignored;
    if (decoded != written && !exists(file, ignored) && exists(folder / utf8_path(written), ignored)) {
        file = folder / utf8_path(written);
    }
    return file;
}

} // namespace orrery::reading::gltf
