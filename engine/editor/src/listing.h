#pragma once

// What the rows of the hierarchy and those of the assets are drawn with.

#include <imgui.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace orrery::editor::listing {

enum class Icon : std::uint8_t { Dot, Ring, Box, SolidBox, Layers, Folder, Page };

/// In whole pixels.
float row_height();

/// Fills a square of the row's height, less a margin.
void draw_icon(Icon icon, ImVec2 corner, ImU32 color);

/// Draws any bytes as one line of a row, cut short with an ellipsis at `right`. Returns where it ends.
float draw_label(std::string_view label, ImVec2 corner, float right, ImU32 color);

/// Draws a short note at the end of a row. Returns where it starts.
float draw_note(std::string_view note, ImVec2 top_right, ImU32 color);

/// A field that Escape clears. Returns whether Enter was pressed in it.
bool search_field(std::string& search, const char* hint, float width);

} // namespace orrery::editor::listing
