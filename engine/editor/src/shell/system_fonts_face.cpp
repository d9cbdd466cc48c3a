// Checks a font file's tables, as the OpenType specification lays them out.

#include "system_fonts.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

namespace orrery::editor {
namespace {

/// Big-endian. What lies past the end counts as zeros, as it does for a checksum.
std::uint32_t font_number(std::string_view bytes, std::size_t offset, std::size_t size) {
    std::uint32_t number = 0;
    for (std::size_t index = offset; index < offset + size; ++index)
        number = number << 8 | (index < bytes.size() ? static_cast<unsigned char>(bytes[index]) : 0U);
    return number;
}

std::uint32_t font_checksum(std::string_view table) {
    std::uint32_t sum = 0;
    for (std::size_t offset = 0; offset < table.size(); offset += 4) sum += font_number(table, offset, 4);
    return sum;
}

using FontTables = std::map<std::string_view, std::string_view>;

/// Those that the rasteriser reads.
Result<FontTables> read_font_tables(std::string_view file, std::uint32_t index) {
    constexpr std::array<std::string_view, 8> wanted{"CFF ", "cmap", "glyf", "head", "hhea", "hmtx", "loca", "maxp"};
    const bool collection = file.starts_with("ttcf");
    if (index >= (collection ? font_number(file, 8, 4) : 1)) return Error{"has no face " + std::to_string(index)};
    const std::size_t start = collection ? font_number(file, 12 + std::size_t{4} * index, 4) : 0;
    const std::string_view directory = file.substr(std::min(start, file.size()));
    if (font_number(directory, 0, 4) != 0x10000 && !directory.starts_with("OTTO") && !directory.starts_with("true"))
        return Error{"is neither TrueType nor OpenType"};

    FontTables tables;
    const std::size_t end = 12 + std::size_t{16} * font_number(directory, 4, 2);
    if (end > directory.size()) return Error{"is cut short"};
    for (std::size_t record = 12; record < end; record += 16) {
        const std::string_view tag = directory.substr(record, 4);
        if (std::ranges::count(wanted, tag) == 0) continue;
        const std::size_t offset = font_number(directory, record + 8, 4);
        const std::size_t size = font_number(directory, record + 12, 4);
        if (offset + size > file.size()) return Error{"is cut short"};
        const std::string_view table = file.substr(offset, size);
        // The header holds a sum of the whole file, which collections and font tools treat in different ways.
        const bool whole = tag == "head" ? size >= 54 && font_number(table, 12, 4) == 0x5F0F3CF5
                                         : font_checksum(table) == font_number(directory, record + 4, 4);
        if (!whole) return Error{"has a damaged table \"" + std::string(tag) + '"'};
        tables.emplace(tag, table);
    }
    return tables;
}

/// The rasteriser takes the last map that is for Unicode, whatever its format.
bool has_known_character_map(std::string_view cmap) {
    std::size_t chosen = 0;
    for (std::size_t index = 0; index < font_number(cmap, 2, 2); ++index) {
        const std::uint32_t platform = font_number(cmap, 4 + 8 * index, 2);
        const std::uint32_t encoding = font_number(cmap, 6 + 8 * index, 2);
        if (platform == 0 || (platform == 3 && (encoding == 1 || encoding == 10)))
            chosen = font_number(cmap, 8 + 8 * index, 4);
    }
    constexpr std::array formats{0U, 4U, 6U, 12U, 13U};
    return chosen > 0 && chosen < cmap.size() && std::ranges::count(formats, font_number(cmap, chosen, 2)) > 0;
}

} // namespace

Result<FontFace> FontFace::parse(std::string bytes, std::uint32_t index) {
    Result<FontTables> read = read_font_tables(bytes, index);
    if (!read) return read.error();
    FontTables& tables = *read;
    const bool outlines =
        tables.contains("glyf") ? !tables["glyf"].empty() && !tables["loca"].empty() : !tables["CFF "].empty();
    if (!outlines) return Error{"has neither TrueType nor CFF outlines"};
    if (!has_known_character_map(tables["cmap"])) return Error{"has no Unicode map of a known format"};

    const std::uint32_t em = font_number(tables["head"], 18, 2);
    const int height = static_cast<std::int16_t>(font_number(tables["hhea"], 4, 2)) -
                       static_cast<std::int16_t>(font_number(tables["hhea"], 6, 2));
    const std::size_t widths = font_number(tables["hhea"], 34, 2);
    if (em == 0 || height <= 0 || widths == 0 || tables["hmtx"].size() < 4 * widths) return Error{"has no metrics"};
    return FontFace{std::move(bytes), index, static_cast<float>(height) / static_cast<float>(em)};
}

} // namespace orrery::editor
