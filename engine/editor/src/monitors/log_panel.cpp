#include "log_panel.h"

#include "panel.h"
#include "ui.h"

#include <format>

namespace orrery::editor {
namespace {

class LogPanel final : public Panel {
public:
    void show(Workspace& space) override {
        if (space.messages().empty()) return dim_text("Failures, warnings and the game's alerts are listed here.");
        ImGui::PushTextWrapPos();
        for (const Message& message : space.messages()) {
            text(color_of(message),
                 message.count > 1 ? std::format("{} ({} times)", message.text, message.count) : message.text);
            if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) ImGui::SetClipboardText(message.text.c_str());
            ImGui::SetItemTooltip("Right-click to copy");
        }
        ImGui::PopTextWrapPos();
        if (ImGui::GetScrollY() >= ImGui::GetScrollMaxY()) ImGui::SetScrollHereY(1);
    }
};

} // namespace

ImU32 color_of(const Message& message) {
    if (message.kind == Message::Kind::Note) return ImGui::GetColorU32(ImGuiCol_Text);
    return message.kind == Message::Kind::Warning ? colors::warning : colors::failure;
}

std::unique_ptr<Panel> make_log_panel() {
    return std::make_unique<LogPanel>();
}

} // namespace orrery::editor
