#pragma once

#include "workspace.h"

#include <imgui.h>

namespace orrery::editor {

ImU32 color_of(const Message& message);

} // namespace orrery::editor
