#include "gltf/container.h"

#include "failure.h"

#include <cstdint>

namespace orrery::reading::gltf {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t glb_header_size = 12;
constexpr std::size_t chunk_header_size = 8;
constexpr std::string_view binary_type = "BIN\0"sv;

std::size_t word_at(std::string_view bytes, std::size_t offset) {
    std::uint32_t word = 0;
    for (std::size_t byte = 4; byte-- > 0;) word = word << 8 | static_cast<unsigned char>(bytes[offset + byte]);
    return word;
}

bool has_chunk_type(std::string_view chunk, std::string_view type) {
    return chunk.size() >= chunk_header_size && chunk.substr(4, 4) == type;
}

/// The JSON text without the byte-order mark before it and the zeros that some exporters pad it with.
std::string_view trim_json(std::string_view text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.starts_with("{\0"sv) ||
        text.starts_with("\0{"sv) || text.starts_with("\0\0\xFE\xFF"sv)) {
        throw Failure("the JSON is encoded as UTF-16 or UTF-32; save it as UTF-8");
    }
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    return text.substr(0, text.find_last_not_of("\0 \t\r\n"sv) + 1);
}

Container open_glb(std::string_view file) {
    if (file.size() < glb_header_size) throw Failure("GLB header: the file is cut short");
    if (const std::size_t version = word_at(file, 4); version != 2) {
        throw Failure("GLB header: version " + std::to_string(version) + " is not supported, only version 2");
    }
    const std::size_t length = word_at(file, 8);
    if (length > file.size()) {
        throw Failure("GLB header: the file is cut short: it has " + std::to_string(file.size()) + " bytes of " +
                      std::to_string(length));
    }

    // Chunks say their own lengths, so a header that leaves itself or the padding out of the total does no harm.
    std::string_view rest = file.substr(glb_header_size);
    std::size_t number = 0;
    const auto take_chunk = [&] {
        const std::size_t size = word_at(rest, 0);
        rest.remove_prefix(chunk_header_size);
        if (size > rest.size()) {
            throw Failure("GLB chunk " + std::to_string(number) + ": is cut short: it has " +
                          std::to_string(rest.size()) + " bytes of " + std::to_string(size));
        }
        const std::string_view data = rest.substr(0, size);
        rest.remove_prefix(size);
        // A length that is no multiple of four comes both with the padding after it and without.
        const std::size_t padding = (4 - size % 4) % 4;
        if (!has_chunk_type(rest, binary_type) && padding <= rest.size()) rest.remove_prefix(padding);
        ++number;
        return data;
    };

    if (!has_chunk_type(rest, "JSON")) throw Failure("GLB chunk 0: is missing, or is not the JSON chunk");
    Container container{.json = trim_json(take_chunk())};
    if (container.json.empty()) throw Failure("GLB chunk 0: the JSON is empty");
    while (!container.binary && rest.size() >= chunk_header_size && file.size() - rest.size() < length) {
        const bool is_binary = has_chunk_type(rest, binary_type);
        const std::string_view data = take_chunk();
        if (is_binary) container.binary = data;
    }
    return container;
}

} // namespace

bool resembles_json(std::string_view file) {
    const std::size_t first = file.find_first_not_of("\0 \t\r\n\xEF\xBB\xBF\xFE\xFF"sv); // Any encoding, any mark.
    return first != file.npos && file[first] == '{';
}

Container open_container(std::string_view file) {
    if (file.starts_with("glTF")) return open_glb(file);
    const std::string_view json = trim_json(file);
    if (json.empty()) throw Failure("is empty");
    if (json[json.find_first_not_of(" \t\r\n")] != '{') {
        throw Failure("is not glTF: it starts with neither a JSON object nor a GLB header");
    }
    return {.json = json};
}

} // namespace orrery::reading::gltf
