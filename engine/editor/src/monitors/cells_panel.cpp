#include "cells_map.h"
#include "panel.h"
#include "plane_view.h"
#include "readouts.h"
#include "ui.h"

#include <orrery/scene/origin.h>
#include <orrery/streaming/detail/streaming_access.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <utility>

namespace orrery::editor {
namespace {

using detail::state_of;

/// The world from above, with +X to the right and +Z down. The map's unit is a cell.
class CellsPanel final : public Panel {
public:
    void show(Workspace& space) override {
        const Streaming* const streaming = space.world.find_resource<Streaming>();
        if (!streaming || !streaming->is_open()) {
            return centred_notice("cells", "No world is streamed",
                                  "A game opens one with streaming_plugin() and open_streamed_world().");
        }
        const CellManifest& manifest = *state_of(*streaming).manifest;
        if (layer_ && *layer_ >= manifest.layers.size()) layer_.reset();
        if (std::exchange(revision_, space.revision()) != space.revision()) {
            map_.update(*streaming, layer_);
            find_sources(space.world, manifest.grid);
        }
        const ImVec2 room = ImGui::GetContentRegionAvail();
        show_map(space, *streaming, {room.x - std::min(23 * ImGui::GetFontSize(), room.x / 2), room.y});
        ImGui::SameLine();
        if (ImGui::BeginChild("side")) {
            show_controls(manifest);
            show_legend(*streaming);
        }
        ImGui::EndChild();
    }

private:
    struct Key {
        const char* name;
        ImU32 color;
    };
    static constexpr std::array<Key, cell_look_count> looks{{{"Unloaded", IM_COL32(54, 58, 66, 255)},
                                                             {"Loaded", IM_COL32(52, 80, 122, 255)},
                                                             {"Visible", IM_COL32(52, 124, 156, 255)},
                                                             {"Active", IM_COL32(72, 162, 98, 255)},
                                                             {"Unloading", IM_COL32(134, 96, 168, 255)},
                                                             {"Loading", IM_COL32(206, 166, 70, 255)},
                                                             {"Failed", IM_COL32(222, 84, 76, 255)}}};
    static constexpr std::array<Key, 3> rings{{{"Loaded radius", IM_COL32(140, 165, 235, 255)},
                                               {"Visible radius", IM_COL32(130, 220, 240, 255)},
                                               {"Active radius", IM_COL32(180, 250, 180, 255)}}};
    static constexpr ImU32 background = IM_COL32(22, 24, 28, 255);
    /// More would only hide the map.
    static constexpr std::size_t most_sources = 256;

    struct Source {
        Entity entity;
        glm::dvec2 position;
        std::array<double, 3> radii; ///< As in `rings`.
    };

    /// From the components, since streaming knows of none before its first tick. The one that leads comes first.
    void find_sources(World& world, CellGrid grid) {
        const WorldOrigin origin = world_origin(world);
        sources_.clear();
        source_count_ = 0;
        std::pair<bool, Entity> lead;
        const auto add = [&](Entity entity, const StreamingSource& source, const WorldTransform& transform) {
            const glm::dvec3 position = origin.to_absolute(transform.position()) / grid.cell_size;
            if (!std::isfinite(position.x + position.z)) return;
            const std::pair rank(!source.primary, entity);
            const bool leads = source_count_++ == 0 || rank < lead;
            if (sources_.size() == most_sources && !leads) return;
            const auto cells = [&](float metres) { return metres > 0 ? std::min(metres / grid.cell_size, 128.0) : 0; };
            const double loaded =
                std::max({cells(source.load_radius), cells(source.visible_radius), cells(source.active_radius)});
            sources_.resize(std::min(sources_.size() + 1, most_sources));
            sources_.back() = {
                entity, {position.x, position.z}, {loaded, cells(source.visible_radius), cells(source.active_radius)}};
            if (!leads) return;
            lead = rank;
            std::swap(sources_.front(), sources_.back());
        };
        world.query<const StreamingSource, const WorldTransform>().each(add);
    }

    void take_aim() {
        if (std::exchange(aimed_, true)) {
            if (follow_ && !sources_.empty()) view_.set_centre(sources_.front().position);
        } else if (follow_ && !sources_.empty()) {
            const double reach = sources_.front().radii[0] + 1.5;
            view_.fit(sources_.front().position - reach, sources_.front().position + reach);
        } else {
            view_.fit(glm::dvec2(map_.low.x, map_.low.z) - 0.5, glm::dvec2(map_.high.x, map_.high.z) + 1.5);
        }
    }

    static CellCoord cell_under(glm::dvec2 point) { return CellGrid{1}.cell_at({point.x, 0, point.y}); }

    void show_map(Workspace& space, const Streaming& streaming, ImVec2 size) {
        if (view_.interact("map", size)) follow_ = false;
        mark("cells", "map");
        take_aim();
        ImDrawList& list = *ImGui::GetWindowDrawList();
        const ImVec2 low = ImGui::GetItemRectMin();
        const ImVec2 high = ImGui::GetItemRectMax();
        ImGui::PushClipRect(low, high, true);
        list.AddRectFilled(low, high, background);
        draw_tiles(map_.files);
        draw_tiles(map_.live);
        const Source* const source = draw_sources(space);
        draw_ruler(state_of(streaming).manifest->grid, {low.x, high.y});
        const CellCoord cell = cell_under(view_.to_plane(ImGui::GetMousePos()));
        if (view_.hovered() && !source) {
            const glm::dvec2 corner(cell.x, cell.z);
            list.AddRect(view_.to_screen(corner), view_.to_screen(corner + 1.0), IM_COL32_WHITE);
        }
        ImGui::PopClipRect();
        if (source && view_.clicked()) space.selection.set(source->entity);
        if (!view_.hovered() || !ImGui::BeginTooltip()) return;
        source ? describe(space, streaming, *source) : describe(streaming, cell);
        ImGui::EndTooltip();
    }

    void draw_tiles(CellTiles& tiles) const {
        constexpr double least_pixels = 3;
        constexpr double pixels_with_gaps = 7;
        const int level = std::clamp(static_cast<int>(std::ceil(std::log2(least_pixels / view_.scale()))), 0, 30);
        const double side = std::ldexp(1.0, level);
        const float gap = view_.scale() >= pixels_with_gaps ? 1 : 0;
        // Without gaps, like tiles below one another are one rectangle.
        CellTiles::Tile first{};
        std::int32_t count = 0;
        const auto flush = [&] {
            if (count == 0) return;
            const glm::dvec2 corner = glm::dvec2(first.at.x, first.at.z) * side;
            const ImVec2 end = view_.to_screen(corner + glm::dvec2(1, count) * side);
            ImGui::GetWindowDrawList()->AddRectFilled(view_.to_screen(corner), {end.x - gap, end.y - gap},
                                                      looks[static_cast<std::size_t>(first.look)].color);
        };
        tiles.each(level, cell_under(view_.low()), cell_under(view_.high()), [&](const CellTiles::Tile& tile) {
            if (gap > 0 || tile.look != first.look || tile.at != CellCoord{first.at.x, first.at.z + count}) {
                flush();
                first = tile;
                count = 0;
            }
            ++count;
        });
        flush();
    }

    /// Returns the one under the mouse.
    const Source* draw_sources(const Workspace& space) const {
        ImDrawList& list = *ImGui::GetWindowDrawList();
        const float dot = 0.28F * ImGui::GetFontSize();
        const Source* hovered = nullptr;
        for (const Source& source : sources_) {
            const double away = glm::distance(source.position, glm::clamp(source.position, view_.low(), view_.high()));
            if (away > source.radii[0] + dot / view_.scale()) continue;
            const ImVec2 centre = view_.to_screen(source.position);
            for (std::size_t ring = 0; ring < rings.size(); ++ring)
                list.AddCircle(centre, static_cast<float>(source.radii[ring] * view_.scale()), rings[ring].color);
            list.AddCircleFilled(centre, dot + 1.5F, background);
            list.AddCircleFilled(centre, dot,
                                 space.selection.contains(source.entity) ? colors::selected : IM_COL32_WHITE);
            if (view_.hovered() && glm::distance(to_glm(centre), to_glm(ImGui::GetMousePos())) <= dot + 2)
                hovered = &source;
            if (&source == &sources_.front())
                mark("cells", "source", to_imgui(to_glm(centre) - dot), to_imgui(to_glm(centre) + dot));
        }
        return hovered;
    }

    /// A round length, at the bottom left.
    void draw_ruler(CellGrid grid, glm::vec2 corner) const {
        ImDrawList& list = *ImGui::GetWindowDrawList();
        const float em = ImGui::GetFontSize();
        const double pixels_per_metre = view_.scale() / grid.cell_size;
        const double most = 6 * em / pixels_per_metre;
        double metres = std::pow(10, std::floor(std::log10(most)));
        metres *= most >= 5 * metres ? 5 : most >= 2 * metres ? 2 : 1;
        const std::string label =
            metres >= 1000 ? std::format("{:g} km", metres / 1000) : std::format("{:g} m", metres);
        const glm::vec2 start = glm::round(corner + glm::vec2(0.5F, -0.7F) * em);
        const glm::vec2 end = start + glm::vec2(metres * pixels_per_metre, 2);
        const ImU32 color = ImGui::GetColorU32(ImGuiCol_Text);
        list.AddRectFilled({corner.x, corner.y - 1.3F * em},
                           {end.x + ImGui::CalcTextSize(label.c_str()).x + em, corner.y}, background);
        list.AddRectFilled(to_imgui(start), to_imgui(end), color);
        list.AddText({end.x + em / 2, start.y - 0.45F * em}, color, label.c_str());
    }

    static void describe(const Streaming& streaming, CellCoord cell) {
        const CellManifest& manifest = *state_of(streaming).manifest;
        const glm::dvec3 low = manifest.grid.corner(cell);
        const glm::dvec3 high = low + manifest.grid.cell_size;
        text("Cell " + to_string(cell));
        mark("cells", "tooltip/" + to_string(cell));
        ImGui::SameLine();
        dim_text(std::format("x {:.12g} to {:.12g}, z {:.12g} to {:.12g}", low.x, high.x, low.z, high.z));
        ImGui::Separator();
        if (!ImGui::BeginTable("layers", 3, ImGuiTableFlags_SizingFixedFit)) return;
        for (std::uint32_t layer = 0; layer < manifest.layers.size(); ++layer) {
            const CellStatus status = streaming.status(cell, manifest.layers[layer]);
            const CellLook look = cell_look(status);
            const CellFile* const file = manifest.find(cell, layer);
            const bool off =
                std::ranges::binary_search(state_of(streaming).layers_off, hash_name(manifest.layers[layer]));
            ImGui::TableNextColumn();
            text(manifest.layers[layer] + (off ? " (off)" : ""));
            ImGui::TableNextColumn();
            const Key& key = looks[static_cast<std::size_t>(look)];
            color_key(key.color);
            text(std::string(key.name) + (look == CellLook::Active && !status.visible ? ", not drawn" : ""));
            ImGui::TableNextColumn();
            dim_text(file ? file->path : "no file");
        }
        ImGui::EndTable();
    }

    static void describe(const Workspace& space, const Streaming& streaming, const Source& source) {
        const double size = state_of(streaming).manifest->grid.cell_size;
        text(space.name_of(source.entity));
        ImGui::Separator();
        if (!ImGui::BeginTable("facts", 2, ImGuiTableFlags_SizingFixedFit)) return;
        readout_row("Position", std::format("x {:.1f}, z {:.1f}, in cell {}", source.position.x * size,
                                            source.position.y * size, to_string(cell_under(source.position))));
        for (std::size_t ring = 0; ring < rings.size(); ++ring)
            readout_row(rings[ring].name, std::format("{:g} m", source.radii[ring] * size));
        readout_row("Ground", streaming.ready(source.entity) ? "Ready" : "Not ready");
        ImGui::EndTable();
    }

    void show_controls(const CellManifest& manifest) {
        if (ImGui::Button("Fit")) aimed_ = follow_ = false;
        mark("cells", "Fit");
        ImGui::SetItemTooltip("Show the whole world. Drag to scroll, and use the wheel to zoom.");
        ImGui::SameLine();
        if (ImGui::Checkbox("Follow", &follow_) && follow_) aimed_ = false;
        mark("cells", "Follow");
        ImGui::SetItemTooltip("Keep the primary source in the middle");
        ImGui::SameLine();
        ImGui::SetNextItemWidth(-1);
        if (!ImGui::BeginCombo("##layer", layer_ ? manifest.layers[*layer_].c_str() : "All layers")) return;
        const auto offer = [&](const char* name, std::optional<std::uint32_t> layer) {
            if (!ImGui::Selectable(name, layer == layer_)) return;
            layer_ = layer;
            revision_.reset();
        };
        offer("All layers", std::nullopt);
        for (std::uint32_t layer = 0; layer < manifest.layers.size(); ++layer)
            offer(manifest.layers[layer].c_str(), layer);
        ImGui::EndCombo();
    }

    void show_legend(const Streaming& streaming) const {
        constexpr std::array order{CellLook::Active,    CellLook::Visible, CellLook::Loaded,  CellLook::Loading,
                                   CellLook::Unloading, CellLook::Failed,  CellLook::Unloaded};
        const char* const progress = state_of(streaming).cells.empty() ? "Idle"
                                     : streaming.settled()             ? "Settled"
                                                                       : "Busy";
        const std::array<std::pair<const char*, std::string>, 4> totals{
            {{"Sources", count_readout(source_count_)},
             {"Cell size", std::format("{:g} m", state_of(streaming).manifest->grid.cell_size)},
             {"Stored entities", count_readout(streaming.stored_entities())},
             {"Streaming", progress}}};
        const float em = ImGui::GetFontSize();
        ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, ImVec2(em / 2, em / 15));
        if (ImGui::BeginTable("legend", 2, ImGuiTableFlags_SizingStretchSame)) {
            for (std::size_t row = 0; row < order.size(); ++row) {
                const auto look = static_cast<std::size_t>(order[row]);
                ImGui::TableNextColumn();
                color_key(looks[look].color);
                text(looks[look].name);
                ImGui::SameLine();
                right_readout(count_readout(map_.counts[look]));
                ImGui::TableNextColumn();
                if (row < rings.size()) {
                    const Key& ring = rings[rings.size() - 1 - row];
                    const glm::vec2 centre = to_glm(ImGui::GetCursorScreenPos()) + glm::vec2(0.4F, 0.5F) * em;
                    ImGui::GetWindowDrawList()->AddCircle(to_imgui(centre), 0.37F * em, ring.color);
                    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + 1.2F * em);
                    text(ring.name);
                } else {
                    dim_text(totals[row - rings.size()].first);
                    ImGui::SameLine();
                    right_readout(totals[row - rings.size()].second);
                }
            }
            ImGui::EndTable();
        }
        ImGui::PopStyleVar();
    }

    CellMap map_;
    std::vector<Source> sources_;
    std::size_t source_count_ = 0;
    std::optional<std::uint64_t> revision_;
    std::optional<std::uint32_t> layer_;
    PlaneView view_{1e-8, 256};
    bool aimed_ = false;
    bool follow_ = true;
};

} // namespace

std::unique_ptr<Panel> make_cells_panel() {
    return std::make_unique<CellsPanel>();
}

} // namespace orrery::editor
