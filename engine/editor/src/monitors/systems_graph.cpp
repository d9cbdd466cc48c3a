#include "systems_graph.h"

#include "readouts.h"
#include "ui.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace orrery::editor {
namespace {

namespace graph_colors {
constexpr ImU32 band = IM_COL32(24, 26, 30, 255);
constexpr ImU32 other_band = IM_COL32(31, 34, 39, 255);
constexpr ImU32 barrier = IM_COL32(104, 110, 122, 255);
constexpr ImU32 order = colors::accent;
constexpr ImU32 conflict = IM_COL32(214, 170, 84, 255);
constexpr ImU32 unrelated = IM_COL32(66, 70, 78, 255);
constexpr ImU32 outline = IM_COL32(88, 98, 116, 255);
constexpr ImU32 name = IM_COL32(238, 240, 244, 255);
constexpr ImU32 time = IM_COL32(192, 198, 208, 255);
} // namespace graph_colors

float width_in_lines(std::string_view line) {
    return ImGui::CalcTextSize(line.data(), line.data() + line.size()).x / ImGui::GetFontSize();
}

/// A curve that is level at both ends. Conflicts are dashed, as in the schedule's DOT graph.
void draw_graph_curve(ImVec2 from, ImVec2 to, ImU32 color, float thickness, bool dashed) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float middle = (from.x + to.x) / 2;
    if (!dashed) return list.AddBezierCubic(from, {middle, from.y}, {middle, to.y}, to, color, thickness);
    const float length = glm::distance(to_glm(from), to_glm(to));
    const int pieces = 2 * static_cast<int>(std::min(length / (7 * thickness), 100.0F)) + 1;
    const auto at = [&](int piece) {
        const float part = static_cast<float>(piece) / static_cast<float>(pieces);
        return ImVec2(glm::mix(from.x, to.x, part), glm::mix(from.y, to.y, glm::smoothstep(0.0F, 1.0F, part)));
    };
    for (int piece = 0; piece < pieces; piece += 2) {
        list.PathLineTo(at(piece));
        list.PathLineTo(at(piece + 1));
        list.PathStroke(color, 0, thickness);
    }
}

} // namespace

void SystemsGraph::show_legend() {
    const float em = ImGui::GetFontSize();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    // Returns the left end of the room that it leaves for a sample.
    const auto entry = [&](float width, std::string_view label, const char* help) {
        ImGui::SameLine(0, 1.1F * em);
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        ImGui::Dummy({width * em, em});
        ImGui::SameLine(0, 0.35F * em);
        dim_text(label);
        ImGui::SetItemTooltip("%s", help);
        return ImVec2(corner.x, std::round(corner.y + ImGui::GetFrameHeight() / 2));
    };
    ImVec2 at = entry(1.5F, "explicit order", "Asked for with after() or before()");
    draw_graph_curve(at, {at.x + 1.5F * em, at.y}, graph_colors::order, em / 10, false);
    at = entry(1.5F, "conflict", "One writes what the other touches, so they run in the order of registration");
    draw_graph_curve(at, {at.x + 1.5F * em, at.y}, graph_colors::conflict, em / 10, true);
    at = entry(0.15F, "barrier", "Commands are applied here, and no system runs across it");
    list.AddRectFilled({at.x, at.y - em / 2}, {at.x + em / 7, at.y + em / 2}, graph_colors::barrier);
    at = entry(2.5F, "time", "Each system's recent mean, against that of the slowest");
    for (const float step : {0.0F, 1.0F, 2.0F, 3.0F, 4.0F}) {
        list.AddRectFilled({at.x + step * em / 2, at.y - em / 3}, {at.x + (step + 1) * em / 2, at.y + em / 3},
                           system_heat_color(step / 4));
    }
}

void SystemsGraph::show(SystemsModel& model) {
    if (const int sources = ImGui::GetFont()->Sources.Size; std::exchange(font_sources_, sources) != sources)
        layout_ = SystemsLayout(model.graph, [](std::string_view line) { return width_in_lines(line); });
    view_.interact("graph", ImGui::GetContentRegionAvail());
    mark("systems", "graph");
    take_aim(model);

    std::optional<std::size_t> hovered;
    const glm::vec2 pointer = view_.hovered() ? view_.to_plane(ImGui::GetMousePos()) : glm::dvec2(-1);
    for (std::size_t node = 0; node < layout_.nodes.size(); ++node) {
        if (glm::clamp(pointer, layout_.nodes[node].low, layout_.nodes[node].high) == pointer) hovered = node;
    }
    if (view_.clicked()) model.chosen = hovered ? model.graph.nodes[*hovered].name : "";

    ImGui::PushClipRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), true);
    draw_phases();
    draw_links(model, hovered);
    for (std::size_t node = 0; node < layout_.nodes.size(); ++node) draw_node(model, node, node == hovered);
    draw_scroll_marks();
    ImGui::PopClipRect();
    if (hovered) show_system_tooltip(model, *hovered);
}

void SystemsGraph::take_aim(const SystemsModel& model) {
    const double em = ImGui::GetFontSize();
    const Aim aim = std::exchange(aim_, Aim::None);
    if (aim != Aim::None) {
        view_.fit(glm::dvec2(0), layout_.size);
        // Only on request is it made too small to read.
        view_.set_scale(std::clamp(view_.scale(), aim == Aim::Whole ? 0 : 0.87 * em, em));
    }
    glm::dvec2 centre = aim == Aim::None ? (view_.low() + view_.high()) / 2.0 : glm::dvec2(0);
    for (std::size_t node = 0; aim == Aim::Chosen && node < layout_.nodes.size(); ++node) {
        if (model.graph.nodes[node].name == model.chosen)
            centre = (layout_.nodes[node].low + layout_.nodes[node].high) / 2.0F;
    }
    // It scrolls as a page does, and cannot be lost from view.
    const glm::dvec2 half = (view_.high() - view_.low()) / 2.0;
    view_.set_centre(glm::clamp(centre, half, glm::max(half, glm::dvec2(layout_.size) - half)));
}

void SystemsGraph::draw_phases() const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const double top = view_.low().y;
    const double bottom = view_.high().y;
    list.AddRectFilled(view_.to_screen(view_.low()), view_.to_screen(view_.high()), graph_colors::band);
    for (std::size_t index = 0; index < layout_.phases.size(); ++index) {
        const SystemsLayout::Band& band = layout_.phases[index];
        if (index % 2 == 1) {
            list.AddRectFilled(view_.to_screen({band.left, top}), view_.to_screen({band.right, bottom}),
                               graph_colors::other_band);
        }
        // The name stays in view for as long as its phase is.
        const float left = std::max(band.left, static_cast<float>(view_.low().x)) + 0.55F;
        draw_text({left, top + 0.2}, band.right - left, ImGui::GetColorU32(ImGuiCol_TextDisabled), band.phase);
    }
    for (const float x : layout_.barriers) {
        const bool ends_phase = std::ranges::binary_search(layout_.phases, x, {}, &SystemsLayout::Band::right);
        const ImVec2 from = view_.to_screen({x, ends_phase ? top : top + 1.45});
        const float width = view_.scale() < 10 ? 1 : 2;
        list.AddRectFilled({from.x - 1, from.y}, {from.x - 1 + width, view_.to_screen({x, bottom}).y},
                           graph_colors::barrier);
    }
}

void SystemsGraph::draw_links(const SystemsModel& model, std::optional<std::size_t> focus) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto em = static_cast<float>(view_.scale());
    const float thickness = std::max(em / 10, 1.0F);
    const auto stands_out = [&](std::size_t index) {
        return !focus || model.graph.links[index].before == focus || model.graph.links[index].after == focus;
    };
    const auto draw = [&](std::size_t index, ImU32 color) {
        const std::vector<glm::vec2>& points = layout_.links[index].points;
        for (std::size_t end = 1; end < points.size(); ++end) {
            if (!in_view(glm::min(points[end - 1], points[end]), glm::max(points[end - 1], points[end]))) continue;
            ImVec2 to = view_.to_screen(points[end]);
            if (end + 1 == points.size()) {
                const ImVec2 tip = std::exchange(to, {to.x - 0.45F * em, to.y});
                list.AddTriangleFilled(tip, {to.x, to.y + em / 4}, {to.x, to.y - em / 4}, color);
            }
            draw_graph_curve(view_.to_screen(points[end - 1]), to, color, thickness,
                             !model.graph.links[index].conflict.empty());
        }
    };
    for (std::size_t index = 0; index < layout_.links.size(); ++index) {
        if (!stands_out(index)) draw(index, graph_colors::unrelated);
    }
    for (std::size_t index = 0; index < layout_.links.size(); ++index) {
        if (stands_out(index))
            draw(index, model.graph.links[index].conflict.empty() ? graph_colors::order : graph_colors::conflict);
    }

    // Where two reasons would overlap, the later is left to the tooltip.
    std::vector<glm::vec2> taken;
    for (std::size_t index = 0; index < layout_.links.size(); ++index) {
        const SystemsLayout::Route& route = layout_.links[index];
        const glm::vec2 from = route.points[route.points.size() - 2];
        const glm::vec2 to = route.points.back();
        const glm::vec2 middle = (from + to) / 2.0F - glm::vec2(0.2F, 0);
        const auto overlaps = [&](glm::vec2 other) { return other.x == middle.x && std::abs(other.y - middle.y) < 1; };
        if (route.label.empty() || !stands_out(index) || !in_view({from.x, middle.y}, {to.x, middle.y})) continue;
        if (std::ranges::any_of(taken, overlaps)) continue;
        taken.push_back(middle);
        const glm::vec2 half(std::min(width_in_lines(route.label), to.x - from.x - 2) / 2 + 0.1F, 0.5F);
        const auto band = std::ranges::upper_bound(layout_.phases, middle.x, {}, &SystemsLayout::Band::right);
        list.AddRectFilled(view_.to_screen(middle - half), view_.to_screen(middle + half),
                           (band - layout_.phases.begin()) % 2 == 0 ? graph_colors::band : graph_colors::other_band);
        draw_text(middle - half + glm::vec2(0.1F, 0), 2 * half.x + 0.3F, graph_colors::conflict, route.label);
    }
}

void SystemsGraph::draw_node(const SystemsModel& model, std::size_t node, bool hovered) const {
    const SystemsLayout::Box& box = layout_.nodes[node];
    if (!in_view(box.low, box.high)) return;
    const detail::SystemGraph::Node& system = model.graph.nodes[node];
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 low = view_.to_screen(box.low);
    const ImVec2 high = view_.to_screen(box.high);
    const auto rounding = static_cast<float>(view_.scale() / 4);
    const bool chosen = system.name == model.chosen;
    // A stack of cards stands for shards.
    if (system.parallel) {
        list.AddRect(view_.to_screen(box.low + 0.17F), view_.to_screen(box.high + 0.17F), graph_colors::outline,
                     rounding);
    }
    list.AddRectFilled(low, high, system_heat_color(model.heat(node)), rounding);
    const ImU32 outline = hovered ? graph_colors::name : graph_colors::outline;
    list.AddRect(low, high, chosen ? colors::selected : outline, rounding, 0, chosen ? 2 : 1);
    mark("systems", "node/" + system.name, low, high);

    const glm::vec2 corner = box.low + glm::vec2(SystemsLayout::node_padding, 0.14F);
    const float width = box.high.x - corner.x - 0.1F;
    const detail::RecentTime& time = model.times[node];
    draw_text(corner, width, graph_colors::name, system.name);
    draw_text(corner + glm::vec2(0, 1.04F), width, graph_colors::time,
              time.runs > 0 ? duration_readout(time.mean_us) : "-");
}

void SystemsGraph::draw_scroll_marks() const {
    const glm::dvec2 shown = view_.high() - view_.low();
    for (const int axis : {0, 1}) {
        const double part = shown[axis] / layout_.size[axis];
        if (part > 0.99) continue;
        glm::dvec2 high = view_.high();
        glm::dvec2 low = high - 0.3 * ImGui::GetFontSize() / view_.scale();
        low[axis] = view_.low()[axis] * (1 + part);
        high[axis] = low[axis] + part * shown[axis];
        ImGui::GetWindowDrawList()->AddRectFilled(view_.to_screen(low), view_.to_screen(high), graph_colors::unrelated,
                                                  ImGui::GetFontSize());
    }
}

void SystemsGraph::draw_text(glm::vec2 corner, float width, ImU32 color, std::string_view line) const {
    // In whole pixels, since each size is rasterised anew.
    const auto size = static_cast<float>(std::floor(view_.scale() + 0.01));
    if (size < 6 || width <= 0 || line.empty()) return;
    const ImVec2 low = view_.to_screen(corner);
    const ImVec4 clip(low.x, low.y - size, view_.to_screen(corner + width).x, low.y + 1.1F * size);
    ImGui::GetWindowDrawList()->AddText(nullptr, size, low, color, line.data(), line.data() + line.size(), 0, &clip);
}

bool SystemsGraph::in_view(glm::vec2 low, glm::vec2 high) const {
    return high.x >= view_.low().x && low.x <= view_.high().x && high.y >= view_.low().y && low.y <= view_.high().y;
}

} // namespace orrery::editor
