#pragma once

#include "fonts.h"
#include "ui.h"

#include <orrery/core/function_ref.h>
#include <orrery/window/detail/window.h>

#include <bitset>
#include <deque>
#include <optional>

struct ImPlotContext;

namespace orrery::editor {

/// What the UI is laid out on.
struct Surface {
    glm::uvec2 size{0};
    float scale = 1;
};

/// The editor's contexts of ImGui and ImPlot, and their tie to a window.
class UiContext {
public:
    /// Without a window, it has a clipboard of its own.
    explicit UiContext(detail::Window* window);
    ~UiContext();
    UiContext(const UiContext&) = delete;
    UiContext& operator=(const UiContext&) = delete;

    ImGuiContext* imgui() const { return imgui_; }

    void feed(const DeviceEvent& event) { waiting_.push_back(event); }

    /// Calls `lay_out` within a frame, which is then ready to be painted.
    void frame(Surface surface, float seconds, FunctionRef<void()> lay_out);

    /// Whether events are still to be dealt with. Some take a frame each.
    bool behind() const;
    /// Whether the next frame would differ from the last even without new events.
    bool busy() const { return busy_; }

    /// From the first call on, each frame keeps them.
    const Landmarks& landmarks();

private:
    void pass_on_events(glm::vec2 size);
    void feed_key(KeyCode key, bool down);

    detail::Window* window_;
    ImGuiContext* imgui_ = nullptr;
    ImPlotContext* implot_ = nullptr;
    std::optional<Fonts> fonts_;
    std::optional<Landmarks> landmarks_;
    std::deque<DeviceEvent> waiting_;
    std::string pasted_;
    std::bitset<256> keys_down_;
    float scale_ = 0;
    bool busy_ = true;
};

} // namespace orrery::editor
