#include "scalars.h"

#include <array>
#include <charconv>
#include <ranges>

namespace orrery::detail::text {
namespace {

template <class Integer>
bool parse_whole(std::string_view text, Integer& value, int base) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    return error == std::errc() && end == text.data() + text.size();
}

} // namespace

std::string read_string(Json json) {
    const std::optional<Json> hex = json.find("hex");
    if (!hex || json.children().count != 1) return std::string(json.string());
    const std::string_view digits = hex->string();
    std::string bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        std::uint8_t byte = 0;
        if (at + 1 == digits.size() || !parse_whole(digits.substr(at, 2), byte, 16)) {
            hex->expected("pairs of hexadecimal digits");
        }
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

std::uint64_t read_type_id(Json json) {
    std::uint64_t id = 0;
    if (!json.text().starts_with("0x") || !parse_whole(json.text().substr(2), id, 16)) {
        json.expected("the id of a type, such as \"0x1f\"");
    }
    return id;
}

std::string spell_type_id(std::uint64_t id) {
    std::array<char, 16> digits{};
    return "0x" + std::string(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), id, 16).ptr);
}

Entity read_handle(Json json, std::string_view prefix) {
    const std::string_view text = json.text().starts_with(prefix) ? json.text().substr(prefix.size()) : "";
    const std::size_t mark = text.find('v');
    std::uint32_t index = 0;
    std::uint32_t generation = 0;
    if (mark == std::string_view::npos || !parse_whole(text.substr(0, mark), index, 10) ||
        !parse_whole(text.substr(mark + 1), generation, 10)) {
        json.expected("a handle such as \"" + std::string(prefix) + "3v0\"");
    }
    return {index, generation};
}

std::string spell_handle(Entity handle) {
    return std::to_string(handle.index()) + 'v' + std::to_string(handle.generation());
}

std::vector<PersistentId> parse_path(std::string_view text) {
    std::vector<PersistentId> path;
    for (const auto step : std::views::split(text, '/')) {
        const std::optional<PersistentId> id = PersistentId::parse({step.begin(), step.end()});
        if (!id) return {};
        path.push_back(*id);
    }
    return path;
}

std::vector<PersistentId> read_path(Json json) {
    std::vector<PersistentId> path = parse_path(json.string());
    if (path.empty()) json.expected("an id of 1 to 12 of a-z, 0-9, _ and -, or several with / between them");
    return path;
}

std::string spell_path(std::span<const PersistentId> path) {
    std::string text;
    for (const PersistentId id : path) text += (text.empty() ? "" : "/") + to_string(id);
    return text;
}

PersistentId id_of_path(std::span<const PersistentId> path) {
    PersistentId id = path.back();
    for (std::size_t step = path.size() - 1; step-- > 0;) id = PersistentId::derive(path[step].bits(), id.bits());
    return id;
}

} // namespace orrery::detail::text
