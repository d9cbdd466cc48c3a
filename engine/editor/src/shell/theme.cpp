#include "theme.h"

#include "ui.h"

#include <implot.h>

namespace orrery::editor {

void apply_theme(float scale) {
    ImGuiStyle& style = ImGui::GetStyle();
    const float font_size = style.FontSizeBase;
    style = ImGuiStyle();
    style.FontSizeBase = font_size;
    style.WindowPadding = {8, 6};
    style.FramePadding = {6, 3};
    style.ItemSpacing = {6, 4};
    style.IndentSpacing = 14;
    style.ScrollbarSize = 12;
    style.FrameRounding = style.GrabRounding = style.TabRounding = style.PopupRounding = 3;
    style.WindowRounding = 5;
    style.TabBarOverlineSize = 2;
    style.ScaleAllSizes(scale);
    style.FontScaleDpi = scale;

    const auto paint = [&](ImU32 color, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(color);
    };
    paint(IM_COL32(222, 225, 231, 255), {ImGuiCol_Text});
    paint(IM_COL32(136, 142, 154, 255), {ImGuiCol_TextDisabled});
    paint(IM_COL32(21, 22, 26, 255), {ImGuiCol_MenuBarBg, ImGuiCol_Tab, ImGuiCol_TabDimmed});
    paint(IM_COL32(35, 37, 43, 255), {ImGuiCol_WindowBg, ImGuiCol_TabSelected, ImGuiCol_TabDimmedSelected});
    paint(IM_COL32(41, 44, 51, 255), {ImGuiCol_PopupBg, ImGuiCol_TableRowBgAlt});
    paint(IM_COL32(24, 25, 30, 255), {ImGuiCol_FrameBg});
    paint(IM_COL32(48, 52, 62, 255), {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_TableHeaderBg,
                                      ImGuiCol_TabHovered, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
    paint(IM_COL32(57, 61, 72, 255), {ImGuiCol_Button, ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_ScrollbarGrab,
                                      ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
    paint(IM_COL32(74, 81, 97, 255), {ImGuiCol_ButtonHovered, ImGuiCol_ScrollbarGrabHovered});
    paint(IM_COL32(44, 72, 112, 255), {ImGuiCol_Header, ImGuiCol_TextSelectedBg});
    paint(IM_COL32(54, 86, 132, 255), {ImGuiCol_HeaderHovered, ImGuiCol_HeaderActive, ImGuiCol_ButtonActive,
                                       ImGuiCol_ScrollbarGrabActive, ImGuiCol_SliderGrab});
    paint(colors::accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive, ImGuiCol_TabSelectedOverline,
                           ImGuiCol_SeparatorHovered, ImGuiCol_SeparatorActive, ImGuiCol_DragDropTarget});
    paint(IM_COL32(0, 0, 0, 0), {ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg});
    paint(IM_COL32(0, 0, 0, 170), {ImGuiCol_ModalWindowDimBg});

    ImPlotStyle& plots = ImPlot::GetStyle();
    plots.Colors[ImPlotCol_FrameBg] = {0, 0, 0, 0};
    plots.Colors[ImPlotCol_PlotBg] = style.Colors[ImGuiCol_FrameBg];
    plots.Colors[ImPlotCol_AxisGrid] = style.Colors[ImGuiCol_FrameBgHovered];
    plots.Colors[ImPlotCol_AxisText] = style.Colors[ImGuiCol_TextDisabled];
    plots.PlotPadding = {2 * scale, 2 * scale};
}

} // namespace orrery::editor
