#include "cells_map.h"

#include <orrery/core/hash.h>
#include <orrery/streaming/detail/streaming_access.h>

#include <algorithm>

namespace orrery::editor {

CellLook cell_look(const CellStatus& status) {
    switch (status.state) {
    case CellState::Unloaded: return CellLook::Unloaded;
    case CellState::Loading: return CellLook::Loading;
    case CellState::Failed: return CellLook::Failed;
    case CellState::Unloading: return CellLook::Unloading;
    case CellState::Loaded: break;
    }
    return status.active ? CellLook::Active : status.visible ? CellLook::Visible : CellLook::Loaded;
}

void CellTiles::append(std::vector<Tile>& tiles, Tile tile) {
    if (tiles.empty() || tiles.back().at != tile.at) return tiles.push_back(tile);
    tiles.back().look = std::max(tiles.back().look, tile.look);
}

// Each column of the result is a merge of two that are in order already, so nothing is sorted.
std::vector<CellTiles::Tile> CellTiles::coarser(const std::vector<Tile>& tiles) {
    std::vector<Tile> result;
    for (auto even = tiles.begin(); even != tiles.end();) {
        const std::int32_t x = even->at.x >> 1;
        const auto middle = std::find_if(even, tiles.end(), [&](const Tile& tile) { return tile.at.x > 2 * x; });
        const auto end = std::find_if(middle, tiles.end(), [&](const Tile& tile) { return tile.at.x > 2 * x + 1; });
        for (auto odd = middle; even != middle || odd != end;) {
            const Tile& next = odd == end || (even != middle && even->at.z < odd->at.z) ? *even++ : *odd++;
            append(result, {{x, next.at.z >> 1}, next.look});
        }
        even = end;
    }
    return result;
}

void CellTiles::each(int level, CellCoord low, CellCoord high, FunctionRef<void(const Tile&)> visit) {
    while (std::ssize(levels_) <= level) levels_.push_back(coarser(levels_.back()));
    const std::vector<Tile>& tiles = levels_[level];
    const CellCoord first{low.x >> level, low.z >> level};
    const CellCoord last{high.x >> level, high.z >> level};
    const auto seek = [&](auto from, CellCoord at) {
        return std::ranges::lower_bound(from, tiles.end(), at, {}, &Tile::at);
    };
    for (auto tile = seek(tiles.begin(), first); tile != tiles.end() && tile->at.x <= last.x;) {
        if (tile->at.z < first.z) {
            tile = seek(tile, {tile->at.x, first.z});
        } else if (tile->at.z > last.z) {
            tile = seek(tile, {tile->at.x + 1, first.z});
        } else {
            visit(*tile++);
        }
    }
}

void CellMap::read_files() {
    files.clear();
    for (const CellFile& file : manifest_->files) {
        if (!layer_ || file.layer == *layer_) files.add(file.cell, CellLook::Unloaded);
    }
    low = high = files.cells().empty() ? CellCoord{} : files.cells().front().at;
    for (const CellTiles::Tile& cell : files.cells()) {
        low.z = std::min(low.z, cell.at.z);
        high = {cell.at.x, std::max(high.z, cell.at.z)};
    }
}

void CellMap::update(const Streaming& streaming, std::optional<std::uint32_t> layer) {
    if (manifest_ != detail::state_of(streaming).manifest || layer_ != layer) {
        manifest_ = detail::state_of(streaming).manifest;
        layer_ = layer;
        read_files();
    }
    const std::uint64_t layer_key = layer ? hash_name(manifest_->layers[*layer]) : 0;
    live.clear();
    for (const detail::CellRecord& record : detail::state_of(streaming).cells) {
        if (!layer || record.key.layer == layer_key) live.add(record.key.cell, cell_look(detail::status_of(record)));
    }

    counts = {files.cells().size()};
    auto file = files.cells().begin();
    for (const CellTiles::Tile& cell : live.cells()) {
        ++counts[static_cast<std::size_t>(cell.look)];
        // Mostly the next file is that of the next cell.
        if (file != files.cells().end() && file->at < cell.at)
            file = std::ranges::lower_bound(file, files.cells().end(), cell.at, {}, &CellTiles::Tile::at);
        if (file == files.cells().end() || file->at != cell.at) continue;
        --counts[static_cast<std::size_t>(CellLook::Unloaded)];
        ++file;
    }
}

} // namespace orrery::editor
