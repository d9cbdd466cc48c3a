#include "rig.h"

#include "shell/canvas.h"
#include "shell/shell.h"

#include <orrery/app/detail/editor_run.h>
#include <orrery/assets/write_png.h>

#include <imgui_internal.h>

#include <bit>
#include <chrono>
#include <ranges>
#include <stdexcept>

namespace orrery::editor {
namespace {

constexpr Surface rig_surface{{1280, 720}};
constexpr double rig_frame = 1.0 / 60;

} // namespace

struct Rig::State {
    Result<double> tick() {
        if (Controls* const controls = detail::EditorAccess::controls(app)) controls->flush();
        const auto start = std::chrono::steady_clock::now();
        if (const Result<> ticked = app.schedule().tick(*workers); !ticked) return ticked.error();
        return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    }

    void frame(std::span<const DeviceEvent> events = {}) { shell->frame(events, rig_surface, rig_frame); }

    /// ImGui takes some events one to a frame, and an action waits a frame.
    void send(std::span<const DeviceEvent> events) {
        frame(events);
        while (shell->ui().behind()) frame();
        frame();
    }
    void send(const DeviceEvent& event) { send(std::span(&event, 1)); }

    testing::TemporaryFolder folder;
    App app;
    std::unique_ptr<WorkerPool> workers = *WorkerPool::create(1);
    std::optional<Workspace> space;
    std::optional<Shell> shell;
    std::unique_ptr<rhi::Device> device;
    std::unique_ptr<Canvas> canvas;
    glm::vec2 pointer{0};
};

Rig::Rig(const std::function<void(App&)>& prepare, const EditorOptions& options) : state_(std::make_unique<State>()) {
    App& app = state_->app;
    app.assets().set_root(folder());
    if (prepare) prepare(app);
    if (const Result<> started = app.schedule().start(*state_->workers); !started)
        throw std::runtime_error(started.error().message);
    state_->space.emplace(app, folder() / "test.scene.json", options);
    state_->shell.emplace(space(), false, options, [this] { return state_->tick(); }, nullptr);
    std::ignore = state_->shell->ui().landmarks();
    frames(3);
}

Rig::~Rig() = default;

Workspace& Rig::space() {
    return *state_->space;
}

std::filesystem::path Rig::folder() const {
    return state_->folder.path();
}

void Rig::frames(unsigned count) {
    for (; count > 0; --count) state_->frame();
}

bool Rig::shows(std::string_view landmark) const {
    return state_->shell->ui().landmarks().contains(landmark);
}

Landmark Rig::find(std::string_view landmark) const {
    const Landmarks& all = state_->shell->ui().landmarks();
    if (const auto found = all.find(landmark); found != all.end()) return found->second;
    std::string message = std::string(landmark) + " is not shown. These are:";
    for (const auto& [name, place] : all) message += "\n  " + name;
    throw std::runtime_error(message);
}

glm::vec2 Rig::middle(std::string_view landmark) const {
    const Landmark place = find(landmark);
    return (place.low + place.high) / 2.0F;
}

std::ptrdiff_t Rig::ink(ImU32 color) const {
    std::ptrdiff_t count = 0;
    for (const ImDrawList* list : state_->shell->ui().imgui()->Viewports[0]->DrawDataP.CmdLists)
        count += std::ranges::count(list->VtxBuffer, color, &ImDrawVert::col);
    return count;
}

void Rig::move(glm::vec2 pixel) {
    state_->send(
        DeviceEvent::pointer(pixel / glm::vec2(rig_surface.size), pixel - std::exchange(state_->pointer, pixel)));
}

void Rig::press(MouseButton button) {
    state_->send(DeviceEvent::button(button, true));
}

void Rig::release(MouseButton button) {
    state_->send(DeviceEvent::button(button, false));
    frames(1);
}

void Rig::scroll(float notches) {
    state_->send(DeviceEvent::wheel(notches));
}

void Rig::click(glm::vec2 pixel, MouseButton button) {
    move(pixel);
    state_->shell->ui().imgui()->IO.MouseClickedTime[static_cast<int>(button)] = -1e6;
    press(button);
    release(button);
}

void Rig::double_click(std::string_view landmark) {
    click(landmark);
    press();
    release();
}

void Rig::drag(glm::vec2 from, glm::vec2 to, MouseButton button) {
    move(from);
    state_->shell->ui().imgui()->IO.MouseClickedTime[static_cast<int>(button)] = -1e6;
    press(button);
    for (const float part : {0.25F, 0.5F, 0.75F, 1.0F}) move(glm::mix(from, to, part));
    release(button);
}

void Rig::hold(KeyCode key, bool down) {
    state_->send(DeviceEvent::button(key, down));
}

void Rig::keys(std::initializer_list<KeyCode> chord) {
    for (const KeyCode key : chord) hold(key, true);
    for (const KeyCode key : std::views::reverse(chord)) hold(key, false);
}

void Rig::at_once(std::initializer_list<DeviceEvent> events) {
    state_->send(events);
}

void Rig::type(std::string_view utf8) {
    std::vector<DeviceEvent> events;
    for (const char letter : utf8) {
        const auto byte = static_cast<unsigned char>(letter);
        const int ones = std::countl_one(byte);
        const char32_t bits = byte & (0x7FU >> ones);
        if (ones == 1) {
            events.back().character = events.back().character << 6U | bits;
        } else {
            events.push_back(DeviceEvent::text(bits));
        }
    }
    state_->send(events);
}

Result<> Rig::picture(const std::filesystem::path& path) {
    State& state = *state_;
    if (!state.canvas) {
        Result<std::unique_ptr<rhi::Device>> device = rhi::create_vulkan_device();
        if (!device) return device.error();
        state.device = *std::move(device);
        Result<std::unique_ptr<Canvas>> canvas = Canvas::create(*state.device, {}, state.shell->ui().imgui());
        if (!canvas) return canvas.error();
        state.canvas = *std::move(canvas);
    }
    // Twice, so that the viewport has seen what was drawn.
    for (int pass = 0; pass < 2; ++pass) {
        state.frame();
        if (Result<> drawn = state.canvas->draw_scene(space(), state.shell->fraction(), 0); !drawn) return drawn;
    }
    const Result<Image> image = state.canvas->capture(rig_surface.size);
    return image ? write_png(path, *image) : image.error();
}

bool Rig::ended() const {
    return state_->shell->ended();
}

} // namespace orrery::editor
