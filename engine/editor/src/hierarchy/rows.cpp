#include "rows.h"

#include "listing.h"
#include "ui.h"

#include <orrery/scene/model.h>
#include <orrery/scene/prefab.h>

#include <algorithm>
#include <cmath>

namespace orrery::editor {
namespace {

listing::Icon icon_of_entity(const World& world, Entity entity) {
    if (world.has<PrefabInstance>(entity)) return listing::Icon::SolidBox;
    if (world.has<ModelInstance>(entity)) return listing::Icon::Layers;
    if (world.has<MeshInstance>(entity)) return listing::Icon::Box;
    return world.has<Transform>(entity) ? listing::Icon::Ring : listing::Icon::Dot;
}

} // namespace

OutlineRows::OutlineRows(const Workspace& space, const Outline& outline)
    : space_(space),
      outline_(outline),
      origin_(ImGui::GetCursorScreenPos()),
      right_(origin_.x + ImGui::GetContentRegionAvail().x),
      height_(listing::row_height()),
      arrow_width_(outline.searching() ? 0 : ImGui::GetFontSize()),
      step_(std::round(ImGui::GetFontSize() * 0.9F)) {
    const std::span<const Outline::Row> rows = outline.rows();
    const auto rows_above = [&](float y) { return static_cast<std::size_t>(std::max(0.0F, y - origin_.y) / height_); };
    end_ = std::min(rows_above(ImGui::GetWindowPos().y + ImGui::GetWindowHeight()) + 1, rows.size());
    first_ = std::min(rows_above(ImGui::GetWindowPos().y), end_);
    if (first_ == end_) return;

    // However deep the tree, names stay in view: the levels that no row in view has go first, and then steps narrow.
    const auto [shallowest, deepest] =
        std::ranges::minmax(rows.subspan(first_, end_ - first_), {}, &Outline::Row::depth);
    const float room = std::max(0.0F, right_ - origin_.x) * 0.4F;
    const auto levels = static_cast<std::uint32_t>(room / step_);
    if (deepest.depth <= levels) return;
    leftmost_depth_ = std::min(shallowest.depth, deepest.depth - levels);
    step_ = std::min(step_, room / static_cast<float>(std::max(1U, deepest.depth - leftmost_depth_)));
}

float OutlineRows::indent(std::size_t row) const {
    const std::uint32_t depth = std::max(outline_.rows()[row].depth, leftmost_depth_);
    return origin_.x + std::round(static_cast<float>(depth - leftmost_depth_) * step_);
}

bool OutlineRows::has_arrow(std::size_t row) const {
    return !outline_.searching() && !space_.world.children(outline_.rows()[row].entity).empty();
}

std::optional<std::size_t> OutlineRows::row_at(ImVec2 point) const {
    if (point.y < top(first_) || point.y >= top(end_)) return std::nullopt;
    const std::size_t row = std::min(first_ + static_cast<std::size_t>((point.y - top(first_)) / height_), end_ - 1);
    return space_.world.alive(outline_.rows()[row].entity) ? std::optional(row) : std::nullopt;
}

bool OutlineRows::on_arrow(std::size_t row, ImVec2 point) const {
    return has_arrow(row) && point.x >= indent(row) && point.x < indent(row) + arrow_width_;
}

std::optional<TreeSpot> OutlineRows::spot_at(ImVec2 point) const {
    if (point.y >= top(outline_.rows().size())) return TreeSpot{};
    const std::optional<std::size_t> row = row_at(point);
    if (!row) return std::nullopt;
    const Entity entity = outline_.rows()[*row].entity;
    const float part = (point.y - top(*row)) / height_;
    // What a search finds are no neighbours, so there is nothing between them.
    if (outline_.searching() || (part >= 0.25F && part < 0.75F)) return TreeSpot{entity, TreeSpot::Side::Onto};
    if (part < 0.25F) return TreeSpot{entity, TreeSpot::Side::Before};
    return TreeSpot{entity,
                    has_arrow(*row) && outline_.is_open(entity) ? TreeSpot::Side::Under : TreeSpot::Side::After};
}

void OutlineRows::draw(Entity renamed, bool hoverable) const {
    const std::optional<std::size_t> hovered = hoverable ? row_at(ImGui::GetMousePos()) : std::nullopt;
    for (std::size_t row = first_; row < end_; ++row) {
        const Entity entity = outline_.rows()[row].entity;
        if (space_.world.alive(entity)) draw_row(row, entity != renamed, hovered == row);
    }
    const float bottom = ImGui::GetWindowPos().y + ImGui::GetWindowHeight();
    const float below = top(outline_.rows().size());
    if (below < bottom) mark("hierarchy", "(space)", {origin_.x, below}, {right_, bottom});
    if (!outline_.rows().empty()) return;
    listing::draw_label(outline_.searching() ? "Nothing matches" : "The scene is empty",
                        {origin_.x + ImGui::GetStyle().FramePadding.x, origin_.y}, right_,
                        ImGui::GetColorU32(ImGuiCol_TextDisabled));
}

void OutlineRows::draw_row(std::size_t row, bool labelled, bool hovered) const {
    const World& world = space_.world;
    const Entity entity = outline_.rows()[row].entity;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 low(origin_.x, top(row));
    const ImVec2 high(right_, top(row + 1));
    const bool selected = space_.selection.contains(entity);
    if (selected || hovered)
        list.AddRectFilled(low, high, ImGui::GetColorU32(selected ? ImGuiCol_Header : ImGuiCol_FrameBgHovered));

    const std::string name = space_.name_of(entity);
    const ImU32 dim = ImGui::GetColorU32(ImGuiCol_TextDisabled);
    mark("hierarchy", name, low, high);
    if (has_arrow(row)) {
        const float size = arrow_width_ * 0.25F;
        const auto point = [&, open = outline_.is_open(entity)](float along, float across) {
            return ImVec2(indent(row) + arrow_width_ * 0.55F + size * (open ? -across : along),
                          low.y + height_ / 2 + size * (open ? along : across));
        };
        list.AddTriangleFilled(point(-0.6F, -1), point(0.8F, 0), point(-0.6F, 1), dim);
        mark("hierarchy", name + "/arrow", {indent(row), low.y}, {indent(row) + arrow_width_, high.y});
    }

    // An instance and its parts share a colour, and the instance alone has the solid box.
    const bool of_prefab = world.has<PrefabInstance>(entity) || world.has<PrefabPart>(entity);
    const bool active = world.active(entity);
    const ImU32 color = !active ? dim : of_prefab ? colors::overridden : ImGui::GetColorU32(ImGuiCol_Text);
    listing::draw_icon(icon_of_entity(world, entity), {indent(row) + arrow_width_, low.y},
                       ImGui::GetColorU32(color, of_prefab && active ? 1 : 0.6F));
    if (!labelled) return;
    const float margin = ImGui::GetStyle().FramePadding.x;
    const float end = listing::draw_label(name, label_corner(row), right_ - margin, color);
    // The parent tells apart the results that share a name.
    if (const Entity parent = world.parent(entity); parent && outline_.searching())
        listing::draw_label("in " + space_.name_of(parent), {end + height_ / 2, low.y}, right_ - margin, dim);
}

void OutlineRows::draw_spot(TreeSpot spot, ImU32 color) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float thickness = std::round(height_ / 10);
    const auto line = [&](float left, float y) {
        list.AddRectFilled({left + arrow_width_, y - thickness / 2}, {right_, y + thickness / 2}, color);
        list.AddCircleFilled({left + arrow_width_, y}, thickness * 1.5F, color);
    };
    const std::optional<std::size_t> row = outline_.row_of(spot.entity);
    if (!row) return line(origin_.x, top(outline_.rows().size()));
    switch (spot.side) {
    case TreeSpot::Side::Before: return line(indent(*row), top(*row));
    case TreeSpot::Side::After: return line(indent(*row), top(*row + 1));
    case TreeSpot::Side::Under: return line(indent(*row) + step_, top(*row + 1));
    case TreeSpot::Side::Onto:
        return list.AddRect({origin_.x + 1, top(*row)}, {right_ - 1, top(*row + 1)}, color,
                            ImGui::GetStyle().FrameRounding, 0, thickness);
    }
}

} // namespace orrery::editor
