#pragma once

namespace orrery::editor {

/// Styles the current contexts of ImGui and ImPlot for a display of this scale.
void apply_theme(float scale);

} // namespace orrery::editor
