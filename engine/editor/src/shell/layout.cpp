#include "layout.h"

#include "monitors/log_panel.h"
#include "ui.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace orrery::editor {
namespace {

/// A gap that can be dragged along `axis`. Returns where the pointer holds its middle.
std::optional<float> drag_splitter(const char* name, int axis, glm::vec2 low, glm::vec2 high) {
    ImGui::SetCursorScreenPos(to_imgui(low));
    ImGui::InvisibleButton(name, to_imgui(glm::max(high - low, 1.0F)));
    mark("splitter", name);
    const bool held = ImGui::IsItemActive();
    if (held || ImGui::IsItemHovered()) {
        ImGui::SetMouseCursor(axis == 0 ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
        ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(low), to_imgui(high), colors::accent);
    }
    return held ? std::optional(to_glm(ImGui::GetMousePos())[axis]) : std::nullopt;
}

void show_pane(Workspace& space, Panel& panel, const char* name, glm::vec2 size, bool padded) {
    ImGui::PushStyleColor(ImGuiCol_ChildBg, ImGui::GetColorU32(ImGuiCol_WindowBg));
    const bool visible = ImGui::BeginChild(
        name, to_imgui(glm::max(size, 1.0F)), padded ? ImGuiChildFlags_AlwaysUseWindowPadding : ImGuiChildFlags_None,
        padded ? 0 : ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    ImGui::PopStyleColor();
    if (visible) space.refresh(), panel.show(space);
    ImGui::EndChild();
}

} // namespace

void Layout::show_tabs(Workspace& space, std::span<Tab> tabs, glm::vec2 low, glm::vec2 high) {
    ImGui::SetCursorScreenPos(to_imgui(low));
    if (ImGui::BeginChild(tabs[0].title, to_imgui(glm::max(high - low, 1.0F)), 0, ImGuiWindowFlags_NoScrollbar) &&
        ImGui::BeginTabBar("tabs", ImGuiTabBarFlags_DrawSelectedOverline)) {
        const float top = low.y + ImGui::GetFrameHeight();
        for (Tab& tab : tabs) {
            const bool chosen = ImGui::BeginTabItem(tab.title);
            mark("tab", tab.title);
            if (!chosen) continue;
            ImGui::SetCursorScreenPos({low.x, top});
            show_pane(space, *tab.panel, "panel", {high.x - low.x, high.y - top}, true);
            ImGui::EndTabItem();
        }
        ImGui::EndTabBar();
    }
    ImGui::EndChild();
}

void Layout::show_status(const Workspace& space, glm::vec2 low, glm::vec2 high) {
    const float em = ImGui::GetFontSize();
    std::string facts = std::format("{} entities", space.world.entity_count());
    if (!space.selection.empty()) facts = std::format("{} of {} selected", space.selection.entities().size(), facts);
    if (space.playback.playing()) {
        facts = std::format("{} at tick {}    {}", space.playback.running() ? "Playing" : "Paused",
                            space.app.schedule().ticks(), facts);
    }
    facts += "    " + space.document.path().filename().string() + (space.document.dirty() ? " *" : "");
    const float y = low.y + ImGui::GetStyle().FramePadding.y;
    const float facts_x = high.x - ImGui::CalcTextSize(facts.c_str()).x - em / 2;
    ImGui::SetCursorScreenPos({facts_x, y});
    dim_text(facts);

    constexpr double seconds_shown = 12;
    if (std::exchange(logged_, space.logged()) != space.logged()) logged_at_ = ImGui::GetTime();
    if (space.messages().empty() || ImGui::GetTime() - logged_at_ > seconds_shown) return;
    const Message& last = space.messages().back();
    ImGui::PushClipRect(to_imgui(low), {facts_x - em, high.y}, true);
    ImGui::SetCursorScreenPos({low.x + em / 2, y});
    text(color_of(last), std::string_view(last.text).substr(0, last.text.find('\n')));
    ImGui::SetItemTooltip("%s", last.text.c_str());
    ImGui::PopClipRect();
}

void Layout::after_tick(Workspace& space) {
    for (const std::span<Tab> tabs : std::initializer_list<std::span<Tab>>{left_, right_, bottom_}) {
        for (const Tab& tab : tabs) tab.panel->after_tick(space);
    }
    viewport_->after_tick(space);
}

void Layout::show(Workspace& space, Menus& menus) {
    const glm::vec2 size = to_glm(ImGui::GetIO().DisplaySize);
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize(to_imgui(size));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::Begin("Editor", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBackground |
                     ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus |
                     ImGuiWindowFlags_MenuBar);
    ImGui::PopStyleVar(3);
    menus.show();

    const float em = ImGui::GetFontSize();
    const float gap = std::round(em / 4);
    const float top = ImGui::GetFrameHeight() + gap;
    const float bottom = size.y - ImGui::GetFrameHeight();
    const auto extent = [&](float wanted, float most) {
        return std::round(std::min(std::max(wanted, 4.0F) * em, most));
    };
    const float left = extent(left_width_, 0.35F * size.x);
    const float right = size.x - extent(right_width_, 0.45F * size.x);
    const float middle = bottom - extent(bottom_height_, 0.8F * (bottom - top));

    if (const auto x = drag_splitter("left", 0, {left, top}, {left + gap, middle - gap})) left_width_ = *x / em;
    if (const auto x = drag_splitter("right", 0, {right - gap, top}, {right, bottom}))
        right_width_ = (size.x - *x) / em;
    if (const auto y = drag_splitter("bottom", 1, {0, middle - gap}, {right - gap, middle}))
        bottom_height_ = (bottom - *y) / em;

    // The viewport comes last, so that its handles lie on what the other panels have done in this frame.
    show_tabs(space, left_, {0, top}, {left, middle - gap});
    show_tabs(space, right_, {right, top}, {size.x, bottom});
    show_tabs(space, bottom_, {0, middle}, {right - gap, bottom});
    ImGui::SetCursorScreenPos({left + gap, top});
    show_pane(space, *viewport_, "Viewport", {right - left - 2 * gap, middle - gap - top}, false);
    show_status(space, {0, bottom}, size);
    ImGui::End();
}

} // namespace orrery::editor
