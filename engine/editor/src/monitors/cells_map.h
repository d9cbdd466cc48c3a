#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/streaming/streaming.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace orrery::editor {

/// How a cell is drawn. Where layers or cells share a square, the later of these wins.
enum class CellLook : std::uint8_t { Unloaded, Loaded, Visible, Active, Unloading, Loading, Failed };
constexpr std::size_t cell_look_count = 7;

CellLook cell_look(const CellStatus& status);

/// Cells at each level of detail, so that drawing them costs in proportion to the pixels and not to the world. At
/// level N a tile stands for 2^N by 2^N cells, and its coordinates are theirs shifted right by N.
class CellTiles {
public:
    struct Tile {
        CellCoord at;
        CellLook look;
    };

    void clear() { levels_.resize(1), levels_[0].clear(); }
    /// After `clear`, in order of x and then z. A cell may come several times.
    void add(CellCoord cell, CellLook look) { append(levels_[0], {cell, look}); }

    const std::vector<Tile>& cells() const { return levels_[0]; }

    /// Visits the tiles that hold any of the cells from `low` to `high`, in order. A level is made on its first use.
    void each(int level, CellCoord low, CellCoord high, FunctionRef<void(const Tile&)> visit);

private:
    static void append(std::vector<Tile>& tiles, Tile tile);
    static std::vector<Tile> coarser(const std::vector<Tile>& tiles);

    std::vector<std::vector<Tile>> levels_{1};
};

/// The cells of a streamed world, in one layer or in all.
class CellMap {
public:
    /// Costs in proportion to the cells that the sources reach, unless the manifest or the layer is another.
    void update(const Streaming& streaming, std::optional<std::uint32_t> layer);

    CellTiles files; ///< The cells that have one, all as unloaded.
    CellTiles live;  ///< Those that are not unloaded, also where they hold nothing.
    std::array<std::size_t, cell_look_count> counts{};
    /// The corners of all that have a file.
    CellCoord low;
    CellCoord high;

private:
    void read_files();

    std::shared_ptr<const CellManifest> manifest_;
    std::optional<std::uint32_t> layer_;
};

} // namespace orrery::editor
