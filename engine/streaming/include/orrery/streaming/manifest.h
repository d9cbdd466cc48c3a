#pragma once

// A partitioned world on disk: a manifest, and a scene file for each cell and layer that holds anything.

#include <orrery/core/result.h>

#include <glm/vec3.hpp>

#include <compare>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace orrery {

/// A square of the grid on X and Z, of any height. Cell {0, 0} reaches from the centre of the world towards +X and +Z.
struct CellCoord {
    /// The largest that either number can be, with either sign. The difference of two cannot overflow.
    static constexpr std::int32_t limit = 1'000'000'000;

    std::int32_t x = 0;
    std::int32_t z = 0;

    friend constexpr auto operator<=>(CellCoord, CellCoord) = default;
};

/// "(3, -2)".
std::string to_string(CellCoord cell);

/// Positions here are measured from the centre of the world, wherever its origin has been shifted to.
struct CellGrid {
    static constexpr double min_size = 0.001;
    static constexpr double max_size = 1'000'000;

    double cell_size = 64; ///< Metres.

    /// A border belongs to the cell above it. Beyond `CellCoord::limit` it is the outermost cell, and NaN counts as 0.
    CellCoord cell_at(const glm::dvec3& position) const;

    /// Where X and Z are least, at height 0. The roots in a cell's file are placed relative to it.
    glm::dvec3 corner(CellCoord cell) const { return {cell.x * cell_size, 0, cell.z * cell_size}; }

    /// On X and Z, from a position to the nearest point of a cell; 0 within it.
    double distance(CellCoord cell, const glm::dvec3& position) const;

    friend bool operator==(CellGrid, CellGrid) = default;
};

struct CellFile {
    CellCoord cell;
    std::uint32_t layer = 0; ///< An index into `CellManifest::layers`.
    std::string path;        ///< From the manifest's folder, with `/` between its steps.

    friend bool operator==(const CellFile&, const CellFile&) = default;
};

/// Lists the files of a partitioned world. It is plain data, and reading it opens none of them.
struct CellManifest {
    static constexpr std::string_view file_name = "world.cells.json";
    /// The one layer of a manifest that names none.
    static constexpr std::string_view default_layer = "main";

    static constexpr std::size_t max_bytes = std::size_t{256} << 20;
    static constexpr std::size_t max_files = 2'000'000;
    static constexpr std::size_t max_layers = 32;
    /// A layer's name is 1 to this many of `a-z`, `0-9`, `_` and `-`.
    static constexpr std::size_t max_layer_name = 32;

    /// `path` is a manifest, or a folder with one called `file_name`. The error names the file, the line and the cause.
    /// A relative path starts from the working folder.
    static Result<CellManifest> read(const std::filesystem::path& path);
    /// The same for text that is to count as if it came from the file `path`.
    static Result<CellManifest> parse(const std::filesystem::path& path, std::string_view text);

    /// The same contents give the same text, with a line for each file.
    std::string text() const;

    /// The files of one cell, in order of layer. Empty for a cell that holds nothing.
    std::span<const CellFile> files_of(CellCoord cell) const;
    /// Null if the cell holds nothing in that layer.
    const CellFile* find(CellCoord cell, std::uint32_t layer) const;
    std::optional<std::uint32_t> find_layer(std::string_view name) const;

    /// Where a `CellFile::path`, or `persistent`, leads.
    std::filesystem::path locate(std::string_view file) const { return path.parent_path() / file; }

    std::filesystem::path path; ///< Of the manifest itself; absolute.
    CellGrid grid;
    std::vector<std::string> layers; ///< At least one.
    /// A scene of the entities and resources that belong to no cell, placed from the centre of the world; or empty.
    std::string persistent;
    /// Free text by which a program tells whether it has to generate the world again.
    std::string generator;
    std::vector<CellFile> files; ///< In order of x, then z, then layer, with no two alike.
};

} // namespace orrery
