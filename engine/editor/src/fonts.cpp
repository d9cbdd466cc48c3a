#include "fonts.h"

#include <imgui.h>

namespace orrery::editor {

struct Fonts::State {};

Fonts::Fonts() {
    ImGui::GetIO().Fonts->AddFontDefault();
}

Fonts::~Fonts() = default;

void Fonts::update() {}

} // namespace orrery::editor
