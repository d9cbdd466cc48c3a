#pragma once

// How the panels that watch a run show their figures.

#include <imgui.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::editor {

/// To three digits or so: "0.4 us", "125 us", "1.25 ms".
std::string duration_readout(double microseconds);
/// "1,048,576".
std::string count_readout(std::uint64_t count);
/// A C++ type's name without its namespaces, also in template arguments.
std::string unqualified_name(std::string_view type);

/// At the right of a table's cell.
void right_readout(std::string_view figure, ImU32 color = ImGui::GetColorU32(ImGuiCol_Text));
/// A dim label with its value, which wraps, in a table of two columns.
void readout_row(std::string_view label, std::string_view value);
/// A square of colour as high as the text, on the same line as what follows.
void color_key(ImU32 color);
/// In the middle of what is left of the window, in place of what cannot be shown. It names the landmark `panel/notice`.
void centred_notice(std::string_view panel, std::string_view headline, std::string_view advice);

} // namespace orrery::editor
