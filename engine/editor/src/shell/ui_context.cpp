#include "ui_context.h"

#include "theme.h"

#include <orrery/app/detail/imgui_painter.h>

#include <imgui_internal.h>
#include <implot.h>

#include <algorithm>
#include <utility>

namespace orrery::editor {
namespace {

using detail::PointerShape;

static_assert(scene_picture == detail::ImGuiPainter::picture_id);

ImGuiKey imgui_key(KeyCode key) {
    // Stretches in which both count alike.
    struct Run {
        KeyCode first;
        KeyCode last;
        ImGuiKey start;
    };
    using enum KeyCode;
    static constexpr std::array<Run, 18> runs{{
        {A, Z, ImGuiKey_A},
        {Digit0, Digit9, ImGuiKey_0},
        {F1, F24, ImGuiKey_F1},
        {Numpad0, NumpadEqual, ImGuiKey_Keypad0},
        {Escape, Escape, ImGuiKey_Escape},
        {Enter, Enter, ImGuiKey_Enter},
        {Tab, Tab, ImGuiKey_Tab},
        {Backspace, Backspace, ImGuiKey_Backspace},
        {Insert, Delete, ImGuiKey_Insert},
        {Right, Right, ImGuiKey_RightArrow},
        {Left, Left, ImGuiKey_LeftArrow},
        {Down, Down, ImGuiKey_DownArrow},
        {Up, Up, ImGuiKey_UpArrow},
        {PageUp, End, ImGuiKey_PageUp},
        {LeftShift, LeftShift, ImGuiKey_LeftShift},
        {LeftControl, LeftControl, ImGuiKey_LeftCtrl},
        {LeftAlt, LeftAlt, ImGuiKey_LeftAlt},
        {Space, Space, ImGuiKey_Space},
    }};
    for (const Run& run : runs) {
        if (key >= run.first && key <= run.last)
            return static_cast<ImGuiKey>(run.start + static_cast<int>(key) - static_cast<int>(run.first));
    }
    return ImGuiKey_None;
}

PointerShape pointer_shape(ImGuiMouseCursor cursor) {
    switch (cursor) {
    case ImGuiMouseCursor_TextInput: return PointerShape::Text;
    case ImGuiMouseCursor_Hand: return PointerShape::Hand;
    case ImGuiMouseCursor_ResizeEW: return PointerShape::LeftRight;
    case ImGuiMouseCursor_ResizeNS: return PointerShape::UpDown;
    default: return PointerShape::Arrow;
    }
}

} // namespace

UiContext::UiContext(detail::Window* window) : window_(window) {
    const auto lock = detail::enter_imgui(nullptr);
    imgui_ = detail::create_imgui_context();
    implot_ = ImPlot::CreateContext();
    fonts_.emplace();
    ImGui::GetIO().ConfigDragClickToInputText = true;
    imgui_->ConfigNavWindowingKeyNext = imgui_->ConfigNavWindowingKeyPrev = 0; // There is one window.
    if (!window) return;

    ImGuiPlatformIO& platform = ImGui::GetPlatformIO();
    platform.Platform_ClipboardUserData = this;
    platform.Platform_GetClipboardTextFn = [](ImGuiContext* context) {
        UiContext& self = *static_cast<UiContext*>(context->PlatformIO.Platform_ClipboardUserData);
        return (self.pasted_ = self.window_->clipboard()).c_str();
    };
    platform.Platform_SetClipboardTextFn = [](ImGuiContext* context, const char* copied) {
        static_cast<UiContext*>(context->PlatformIO.Platform_ClipboardUserData)->window_->set_clipboard(copied);
    };
}

UiContext::~UiContext() {
    const auto lock = detail::enter_imgui(imgui_);
    ImPlot::DestroyContext(implot_);
    ImGui::DestroyContext(imgui_);
}

void UiContext::feed_key(KeyCode key, bool down) {
    ImGuiIO& io = ImGui::GetIO();
    keys_down_[static_cast<std::size_t>(key)] = down;
    const auto either = [&](KeyCode left, KeyCode right) {
        return keys_down_[static_cast<std::size_t>(left)] || keys_down_[static_cast<std::size_t>(right)];
    };
    const bool control = either(KeyCode::LeftControl, KeyCode::RightControl);
    io.AddKeyEvent(ImGuiMod_Ctrl, control);
    io.AddKeyEvent(ImGuiMod_Shift, either(KeyCode::LeftShift, KeyCode::RightShift));
    io.AddKeyEvent(ImGuiMod_Alt, either(KeyCode::LeftAlt, KeyCode::RightAlt));

    // With Ctrl, a key counts as its letter. Without, as its position, so that WASD is a cross on every layout.
    const auto send = [&](KeyCode code) {
        if (imgui_key(code) != ImGuiKey_None) io.AddKeyEvent(imgui_key(code), down);
    };
    if (control || !down) send(window_ ? window_->letter_on(key) : key);
    if (!control || !down) send(key);
}

void UiContext::pass_on_events(glm::vec2 size) {
    ImGuiIO& io = ImGui::GetIO();
    using Kind = DeviceEvent::Kind;
    // ImGui judges a press by the modifiers at the end of its frame, so a change to those waits for the next one.
    for (bool pressed = !imgui_->InputEventsQueue.empty(); !waiting_.empty(); waiting_.pop_front()) {
        const DeviceEvent& event = waiting_.front();
        const auto key = static_cast<KeyCode>(event.code);
        const bool modifies = event.kind == Kind::Key && key >= KeyCode::LeftShift && key <= KeyCode::RightSuper;
        if (modifies && pressed) return;
        pressed |= !modifies && event.kind != Kind::Pointer;

        // The pixel may come back a hair short, and ImGui rounds down.
        const glm::vec2 pixel = event.value * size + 0.01F;
        if (event.kind == Kind::Pointer) io.AddMousePosEvent(pixel.x, pixel.y);
        if (event.kind == Kind::Mouse) io.AddMouseButtonEvent(event.code, event.on);
        if (event.kind == Kind::Wheel) io.AddMouseWheelEvent(0, event.value.x);
        if (event.kind == Kind::Key) feed_key(key, event.on);
        if (event.kind == Kind::Text) io.AddInputCharacter(event.character);
        if (event.kind == Kind::Focus) io.AddFocusEvent(event.on);
    }
}

bool UiContext::behind() const {
    return !waiting_.empty() || !imgui_->InputEventsQueue.empty();
}

void UiContext::frame(Surface surface, float seconds, FunctionRef<void()> lay_out) {
    const auto lock = detail::enter_imgui(imgui_);
    ImPlot::SetCurrentContext(implot_);
    if (std::exchange(scale_, surface.scale) != surface.scale) apply_theme(scale_);
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = to_imgui(surface.size);
    io.DeltaTime = std::max(seconds, 1e-4F);
    if (landmarks_) landmarks_->clear();
    io.UserData = landmarks_ ? &*landmarks_ : nullptr;
    fonts_->update();
    pass_on_events(surface.size);

    ImGui::NewFrame();
    lay_out();
    ImGui::Render();
    busy_ = behind() || ImGui::IsAnyMouseDown() || keys_down_.any();
    if (window_) window_->set_pointer_shape(pointer_shape(ImGui::GetMouseCursor()));
}

const Landmarks& UiContext::landmarks() {
    return landmarks_ ? *landmarks_ : landmarks_.emplace();
}

} // namespace orrery::editor
