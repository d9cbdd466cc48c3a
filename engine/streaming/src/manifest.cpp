#include <orrery/streaming/manifest.h>

#include "layer_name.h"

#include <orrery/core/detail/nearest_name.h>
#include <orrery/platform/file.h>
#include <orrery/serialize/detail/json.h>
#include <orrery/serialize/detail/paths.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace orrery {
namespace {

namespace fs = std::filesystem;
using detail::text::Json;
using detail::text::JsonKind;
using detail::text::quote;

constexpr std::string_view format_name = "orrery-cells";
constexpr int format_version = 1;
constexpr std::size_t max_depth = 16;
constexpr std::size_t max_path = 4096;

std::pair<CellCoord, std::uint32_t> key_of(const CellFile& file) {
    return {file.cell, file.layer};
}

std::string spell(double number) {
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

/// Bytes that are not UTF-8 have no spelling, and the writer refuses them before it gets here.
std::string spell(std::string_view text) {
    return detail::text::to_json_string(text).value_or("null");
}

double read_number(Json json, double least, double most, std::string_view what) {
    const std::string_view text = json.text();
    double number = 0;
    const bool read = json.kind() == JsonKind::Number &&
                      std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{};
    if (!read || number < least || number > most) json.expected(what);
    return number;
}

std::int32_t read_whole(Json json, double least, double most, std::string_view what) {
    const double number = read_number(json, least, most, what);
    if (number != std::floor(number)) json.expected(what);
    return static_cast<std::int32_t>(number);
}

std::string read_path(Json json) {
    std::string path(json.string());
    if (path.empty() || path.size() > max_path || path.find('\0') != std::string::npos)
        json.expected("the path of a scene file");
    std::ranges::replace(path, '\\', '/');
    return path;
}

/// Notes are passed over, as in a scene, and so is a key with nothing in it.
void check_keys(Json object, std::initializer_list<std::string_view> known) {
    for (const Json member : object.members()) {
        const std::string_view key = member.key();
        const bool note = key == "comment" || key.starts_with('$') || key.starts_with('_') || key.starts_with("//");
        const bool empty = member.null() || (member.compound() && member.children().count == 0);
        if (!note && !empty && std::ranges::find(known, key) == known.end())
            member.fail("there is no such key" + detail::suggest_name(key, {known.begin(), known.size()}));
    }
}

std::optional<Json> given(Json object, std::string_view key) {
    const std::optional<Json> member = object.find(key);
    return member && !member->null() ? member : std::nullopt;
}

void read_header(Json root, CellManifest& manifest) {
    if (root.kind() != JsonKind::Object) root.expected("an object");
    if (const auto format = given(root, "format"); format && format->string() != format_name)
        format->expected(quote(format_name));
    if (const auto version = given(root, "version");
        version && read_whole(*version, 1, 1e9, "a whole number from 1") > format_version) {
        version->fail("the file is newer than this program, which reads version " + std::to_string(format_version));
    }
    check_keys(root, {"format", "version", "cell_size", "layers", "persistent", "generator", "cells"});
    manifest.grid.cell_size =
        read_number(root.at("cell_size"), CellGrid::min_size, CellGrid::max_size, "metres from 0.001 to 1000000");
    if (const auto persistent = given(root, "persistent")) manifest.persistent = read_path(*persistent);
    if (const auto generator = given(root, "generator")) manifest.generator = generator->string();
}

void read_layers(Json root, CellManifest& manifest) {
    for (const Json layer : root.elements_of("layers")) {
        if (const Result<> named = detail::check_layer_name(layer.string()); !named) layer.fail(named.error().message);
        if (manifest.find_layer(layer.string())) layer.fail(quote(layer.string()) + " is listed twice");
        if (manifest.layers.size() == CellManifest::max_layers)
            layer.fail("there can be at most " + std::to_string(CellManifest::max_layers));
        manifest.layers.emplace_back(layer.string());
    }
    if (manifest.layers.empty()) manifest.layers.emplace_back(CellManifest::default_layer);
}

CellFile read_cell(Json entry, const CellManifest& manifest) {
    check_keys(entry, {"x", "z", "layer", "file"});
    const auto coordinate = [&](std::string_view key) {
        return read_whole(entry.at(key), -CellCoord::limit, CellCoord::limit, "a whole number within 1000000000 of 0");
    };
    CellFile file{{coordinate("x"), coordinate("z")}, 0, read_path(entry.at("file"))};
    // Among several layers, a default would change its meaning when the list is put in another order.
    if (manifest.layers.size() == 1 && !given(entry, "layer")) return file;
    const Json name = entry.at("layer");
    const std::optional<std::uint32_t> layer = manifest.find_layer(name.string());
    if (!layer) {
        const std::vector<std::string_view> known(manifest.layers.begin(), manifest.layers.end());
        name.fail(quote(name.string()) + " is not among \"layers\"" + detail::suggest_name(name.string(), known));
    }
    file.layer = *layer;
    return file;
}

void read_cells(Json root, CellManifest& manifest) {
    const Json::Children entries = root.elements_of("cells");
    if (entries.count > CellManifest::max_files)
        root.at("cells").fail("there can be at most " + std::to_string(CellManifest::max_files));
    std::vector<std::pair<CellFile, Json>> listed;
    listed.reserve(entries.count);
    for (const Json entry : entries) listed.emplace_back(read_cell(entry, manifest), entry);

    const auto key = [](const auto& entry) { return key_of(entry.first); };
    std::ranges::stable_sort(listed, {}, key);
    if (const auto first = std::ranges::adjacent_find(listed, {}, key); first != listed.end()) {
        first[1].second.fail("cell " + to_string(first->first.cell) + " of layer " +
                             quote(manifest.layers[first->first.layer]) + " is already on line " +
                             std::to_string(first->second.line()));
    }
    manifest.files.reserve(listed.size());
    for (auto& [file, entry] : listed) manifest.files.push_back(std::move(file));
}

/// Such as `cells[3].x: `; empty for the top.
std::string describe_place(Json root, Json where) {
    std::string place;
    for (Json at = root; at != where;) {
        std::size_t index = 0;
        Json::Iterator child = at.children().begin();
        for (; !(*child).holds(where); ++child) ++index;
        if (at.kind() == JsonKind::List) {
            place += '[' + std::to_string(index) + ']';
        } else {
            place += (place.empty() ? "" : ".") + std::string((*child).key().substr(0, 80));
        }
        at = *child;
    }
    return place.empty() ? place : place + ": ";
}

} // namespace

Result<> detail::check_layer_name(std::string_view name) {
    if (!name.empty() && name.size() <= CellManifest::max_layer_name &&
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string_view::npos) {
        return {};
    }
    return Error{quote(name) + " is no name for a layer; use 1 to " + std::to_string(CellManifest::max_layer_name) +
                 " of a-z, 0-9, _ and -"};
}

std::string to_string(CellCoord cell) {
    return '(' + std::to_string(cell.x) + ", " + std::to_string(cell.z) + ')';
}

CellCoord CellGrid::cell_at(const glm::dvec3& position) const {
    const auto along = [&](double metres) {
        if (std::isnan(metres)) return 0;
        double index = std::floor(metres / cell_size);
        // The division can round across a border that `corner` puts elsewhere.
        if (index * cell_size > metres) --index;
        if ((index + 1) * cell_size <= metres) ++index;
        return static_cast<std::int32_t>(std::clamp<double>(index, -CellCoord::limit, CellCoord::limit));
    };
    return {along(position.x), along(position.z)};
}

double CellGrid::distance(CellCoord cell, const glm::dvec3& position) const {
    const glm::dvec3 offset = position - corner(cell);
    const double x = std::max({0.0, -offset.x, offset.x - cell_size});
    const double z = std::max({0.0, -offset.z, offset.z - cell_size});
    return std::sqrt(x * x + z * z);
}

Result<CellManifest> CellManifest::read(const fs::path& path) {
    std::error_code ignored;
    const fs::path file = is_directory(path, ignored) ? path / file_name : path;
    const Result<std::string> text = read_file(file, max_bytes);
    return text ? parse(file, *text) : text.error();
}

Result<CellManifest> CellManifest::parse(const fs::path& path, std::string_view text) {
    CellManifest manifest;
    manifest.path = detail::absolute_or_given(path);
    if (text.empty()) return detail::in_file(path, {"is empty"});
    if (text.size() > max_bytes) return detail::in_file(path, {"is larger than 256 MiB"});
    return detail::within_memory(path, [&]() -> Result<CellManifest> {
        const Result<detail::text::JsonTree> tree = detail::text::parse_json(text, max_depth);
        if (!tree) return Error{path.string() + ':' + tree.error().message};
        const Json root(*tree);
        try {
            detail::text::refuse_repeated_keys(*tree);
            read_header(root, manifest);
            read_layers(root, manifest);
            read_cells(root, manifest);
        } catch (const detail::text::Mistake& mistake) {
            return Error{path.string() + ':' + std::to_string(mistake.where.line()) + ": " +
                         describe_place(root, mistake.where) + mistake.cause};
        }
        return std::move(manifest);
    });
}

std::string CellManifest::text() const {
    std::string out = "{\n  \"format\": " + spell(format_name) + ",\n  \"version\": " + std::to_string(format_version);
    if (!generator.empty()) out += ",\n  \"generator\": " + spell(generator);
    out += ",\n  \"cell_size\": " + spell(grid.cell_size) + ",\n  \"layers\": [";
    for (const std::string& layer : layers) out += (&layer == layers.data() ? "" : ", ") + spell(layer);
    out += ']';
    if (!persistent.empty()) out += ",\n  \"persistent\": " + spell(persistent);
    out += ",\n  \"cells\": [";
    for (const CellFile& file : files) {
        out += &file == files.data() ? "\n" : ",\n";
        out += "    {\"x\": " + std::to_string(file.cell.x) + ", \"z\": " + std::to_string(file.cell.z) +
               ", \"layer\": " + spell(layers.at(file.layer)) + ", \"file\": " + spell(file.path) + '}';
    }
    return out + "\n  ]\n}\n";
}

std::span<const CellFile> CellManifest::files_of(CellCoord cell) const {
    return std::ranges::equal_range(files, cell, {}, &CellFile::cell);
}

const CellFile* CellManifest::find(CellCoord cell, std::uint32_t layer) const {
    const std::span<const CellFile> found = files_of(cell);
    const auto file = std::ranges::find(found, layer, &CellFile::layer);
    return file == found.end() ? nullptr : &*file;
}

std::optional<std::uint32_t> CellManifest::find_layer(std::string_view name) const {
    const auto found = std::ranges::find(layers, name);
    if (found == layers.end()) return std::nullopt;
    return static_cast<std::uint32_t>(found - layers.begin());
}

} // namespace orrery
