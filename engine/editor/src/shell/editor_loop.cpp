#include "editor_loop.h"

#include "canvas.h"

#include <orrery/assets/write_png.h>

#include <chrono>

namespace orrery {
namespace editor {
namespace {

/// A window, or the pretence of one, and the device that draws for it.
class Screen {
public:
    explicit Screen(const RunOptions& options) : options_(options) {}

    Result<> open() {
        rhi::DeviceOptions wanted{.validate = options_.validate};
        if (!options_.headless) {
            const Result<rhi::VulkanFunction> vulkan = rhi::vulkan_entry_point();
            if (!vulkan) return vulkan.error();
            Result<std::unique_ptr<detail::Window>> opened =
                detail::Window::open(options_.title, {options_.width, options_.height}, *vulkan);
            if (!opened) return opened.error();
            window_ = *std::move(opened);
            wanted.instance_extensions = window_->vulkan_extensions();
            wanted.create_surface = [this](void* instance) { return window_->create_surface(instance); };
        }
        Result<std::unique_ptr<rhi::Device>> made = rhi::create_vulkan_device(wanted);
        if (!made) return made.error();
        device_ = *std::move(made);
        return {};
    }

    detail::Window* window() const { return window_.get(); }
    rhi::Device& device() const { return *device_; }

    Surface surface() const {
        if (!window_) return {{options_.width, options_.height}};
        const detail::WindowState state = window_->state();
        return {state.size, state.scale};
    }

    /// Waits for the next frame, gathers its events, and returns its length. An editor that is left alone draws seldom.
    double next_frame(bool busy, std::vector<DeviceEvent>& events) {
        constexpr double idle_after = 1;
        constexpr double idle_frame = 0.25;
        const double length = 1 / options_.fps;
        events.clear();
        if (!window_) return length;
        if (busy) stirred_ = Clock::now();
        const bool idle = seconds_since(stirred_) > idle_after;
        // With vsync, presenting sets the pace, unless the display has no such thing.
        const double shortest = options_.vsync ? length / 4 : length;
        do {
            window_->wait((idle ? idle_frame : shortest) - seconds_since(last_frame_));
            window_->take_events(events);
        } while (seconds_since(last_frame_) < shortest);
        if (!events.empty()) stirred_ = Clock::now();
        const Clock::time_point now = Clock::now();
        return std::chrono::duration<double>(now - std::exchange(last_frame_, now)).count();
    }

    /// Keeps the window in step with the editor.
    void follow(Shell& shell) {
        if (!window_) return;
        if (window_->state().closing) window_->stay_open(), shell.request_quit();
        window_->capture_pointer(shell.captures_pointer());
        const Document& document = shell.space().document;
        const std::string title =
            document.path().filename().string() + (document.dirty() ? " * - " : " - ") + options_.title;
        if (std::exchange(title_, title) != title) window_->set_title(title);
    }

private:
    using Clock = std::chrono::steady_clock;

    static double seconds_since(Clock::time_point then) {
        return std::chrono::duration<double>(Clock::now() - then).count();
    }

    const RunOptions& options_;
    std::unique_ptr<detail::Window> window_;
    std::unique_ptr<rhi::Device> device_;
    Clock::time_point last_frame_ = Clock::now();
    Clock::time_point stirred_ = last_frame_;
    std::string title_;
};

/// Returns whether the document is in a file.
Result<bool> open_first_document(Workspace& space, const detail::EditorRun& run, const EditorOptions& options) {
    std::filesystem::path file = options.open;
    // A save that the app has loaded stays as it is, and what is made of it is a new scene.
    if (!run.options.load.empty()) file = run.from_save ? "" : run.options.load;
    if (file.empty()) return false;
    const Result<Document::Warnings> warnings = space.document.open(file);
    if (!warnings) return warnings.error();
    for (const std::string& warning : *warnings) space.log(Message::Kind::Warning, warning);
    return true;
}

Result<> write_screenshot(Canvas& canvas, glm::uvec2 size, const std::string& path) {
    if (path.empty()) return {};
    const Result<Image> picture = canvas.capture(size);
    return picture ? write_png(path, *picture) : Error{path + ": " + picture.error().message};
}

} // namespace

Result<> run_editor(App& app, detail::EditorRun& run, const EditorOptions& options,
                    const std::function<void(Shell&)>& after_frame) {
    const RunOptions& flags = run.options;
    Workspace space(app, options.save_as.empty() ? std::filesystem::path(flags.title + ".scene.json") : options.save_as,
                    options);
    const Result<bool> titled = open_first_document(space, run, options);
    if (!titled) return titled.error();
    Screen screen(flags);
    if (Result<> opened = screen.open(); !opened) return opened;
    Shell shell(space, !*titled, options, run.tick, screen.window());
    const Result<std::unique_ptr<Canvas>> made = Canvas::create(screen.device(), run.rendering, shell.ui().imgui());
    if (!made) return made.error();
    Canvas& canvas = **made;

    glm::uvec2 size{flags.width, flags.height};
    std::vector<DeviceEvent> events;
    const auto frame = [&]() -> Result<> {
        const double seconds = screen.next_frame(shell.busy(), events);
        Surface surface = screen.surface();
        const bool visible = surface.size.x > 0 && surface.size.y > 0;
        size = surface.size = visible ? surface.size : size;
        shell.frame(events, surface, seconds);
        screen.follow(shell);
        if (!visible) return {};
        if (Result<> drawn = canvas.draw_scene(space, shell.fraction(), static_cast<float>(seconds)); !drawn)
            return drawn;
        return screen.window() ? canvas.present(size, flags.vsync) : canvas.draw_unseen(size);
    };

    // ImGui measures what it lays out, so the first frames differ from those to come.
    constexpr std::uint64_t frames_to_settle = 4;
    const std::uint64_t frames = flags.ticks.value_or(flags.headless ? frames_to_settle : UINT64_MAX);
    const auto warn = [&](const std::string& warning) { space.log(Message::Kind::Warning, warning); };
    RunReport& report = run.report;
    Result<> done;
    for (; done && report.frames < frames && !shell.ended() && !run.interrupted(warn); ++report.frames) {
        done = frame();
        if (after_frame) after_frame(shell);
    }
    for (std::uint64_t count = report.frames; done && count < frames_to_settle && !flags.screenshot.empty(); ++count)
        done = frame();
    if (done) done = write_screenshot(canvas, size, flags.screenshot);
    report.render = {screen.device().info().name, report.frames, size.x, size.y, space.stage.statistics};

    const Result<bool> autosaved = shell.finish();
    if (!autosaved) return Error{"the unsaved changes are lost: " + autosaved.error().message};
    if (*autosaved)
        run.warn(space.document.path().string() + ": has unsaved changes, which the editor will offer to recover");
    return done;
}

} // namespace editor

void add_editor(App& app, const EditorOptions& options) {
    detail::EditorAccess::set_editor(
        app, [&app, options](detail::EditorRun& run) { return editor::run_editor(app, run, options); });
}

} // namespace orrery
