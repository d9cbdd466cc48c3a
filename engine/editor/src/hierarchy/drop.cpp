#include "drop.h"

#include "assets/edits.h"
#include "commands.h"
#include "listing.h"
#include "ui.h"

#include <imgui_internal.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace orrery::editor {
namespace {

void drop_entities_in_tree(Workspace& space, Outline& outline, const OutlineRows& rows, const ImGuiPayload& payload,
                           TreeSpot spot) {
    Entity dragged;
    std::memcpy(&dragged, payload.Data, sizeof dragged);
    if (spot.entity == dragged) return; // A click with an unsteady hand.
    Selection alone;
    alone.set(dragged);
    const Selection& moved = space.selection.contains(dragged) ? space.selection : alone;
    const Entity parent = spot.parent(space.world);
    Entity above = parent;
    while (above && !moved.contains(above)) above = space.world.parent(above);
    rows.draw_spot(spot, above ? colors::failure : colors::accent);
    if (payload.IsDelivery() && space.report(move_in_tree(space, moved, spot))) outline.set_open(parent, true);
}

} // namespace

void OutlineDrop::accept(Workspace& space, Outline& outline, const OutlineRows& rows) {
    const ImRect view = ImGui::GetCurrentWindow()->InnerRect;
    if (!ImGui::BeginDragDropTargetCustom(view, ImGui::GetID("target"))) {
        *this = {};
        return;
    }
    const ImGuiPayload* const entity = ImGui::AcceptDragDropPayload(entity_payload, ImGuiDragDropFlags_AcceptPeekOnly);
    const ImGuiPayload* const asset = ImGui::AcceptDragDropPayload(asset_payload, ImGuiDragDropFlags_AcceptPeekOnly);
    if (const std::optional<TreeSpot> spot = rows.spot_at(ImGui::GetMousePos()); spot && (entity || asset)) {
        scroll_at_edges(view.Min.y, view.Max.y);
        open_on_lingering(outline, *spot);
        if (entity) {
            drop_entities_in_tree(space, outline, rows, *entity, *spot);
        } else {
            rows.draw_spot(*spot, colors::accent);
            if (asset->IsDelivery()) place(space, space.dragged_asset, {}, spot->slot(space));
        }
    }
    ImGui::EndDragDropTarget();
}

void OutlineDrop::scroll_at_edges(float top, float bottom) {
    const float row = listing::row_height();
    const float y = ImGui::GetMousePos().y;
    const float push = std::max(0.0F, y - (bottom - row)) - std::max(0.0F, top + row - y);
    const float seconds = ImGui::GetIO().DeltaTime;
    seconds_at_edge_ = push == 0 ? 0 : std::min(seconds_at_edge_ + seconds, 9.0F);
    if (push == 0) return;
    // Twice as fast with each second, so that the far end of a long list can be reached.
    const float pixels = std::ceil(std::abs(push) * 20 * std::exp2(seconds_at_edge_) * seconds);
    ImGui::SetScrollY(ImGui::GetScrollY() + std::copysign(pixels, push));
}

void OutlineDrop::open_on_lingering(Outline& outline, TreeSpot spot) {
    constexpr float patience = 0.7F;
    const bool lingers = spot.entity == hovered_ && spot.side == TreeSpot::Side::Onto && !outline.searching();
    seconds_hovered_ = lingers ? seconds_hovered_ + ImGui::GetIO().DeltaTime : 0;
    hovered_ = spot.entity;
    if (seconds_hovered_ > patience) outline.set_open(hovered_, true);
}

} // namespace orrery::editor
