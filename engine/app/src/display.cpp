#include "display.h"

#include "hud.h"
#include "orbit.h"

#include <orrery/assets/write_png.h>
#include <orrery/platform/detail/read_file.h>
#include <orrery/platform/file.h>

namespace orrery::detail {
namespace {

/// Moves a value out of its result.
template <class T>
Result<> take(T& target, Result<T> result) {
    if (!result) return result.error();
    target = *std::move(result);
    return {};
}

} // namespace

Result<std::unique_ptr<Display>> Display::open(const RunOptions& options, const RendererOptions& rendering,
                                               bool show_statistics) {
    const Result<rhi::VulkanFunction> vulkan = rhi::vulkan_entry_point();
    if (!vulkan) return vulkan.error();
    auto display = std::make_unique<Display>();
    display->vsync_ = options.vsync;
    display->statistics_at_first_ = show_statistics;
    Result<> made = take(display->window_, Window::open(options.title, {options.width, options.height}, *vulkan));
    if (!made) return made.error();
    const Window& window = *display->window_;
    made = take(display->device_, rhi::create_vulkan_device({.validate = options.validate,
                                                             .instance_extensions = window.vulkan_extensions(),
                                                             .create_surface = [&](void* instance) {
                                                                 return window.create_surface(instance);
                                                             }}));
    if (made) made = take(display->renderer_, Renderer::create(*display->device_, rendering));
    if (made)
        made = take(display->overlay_, Overlay::create(*display->device_, display->device_->info().window_format));
    if (!made) return made.error();
    display->report_.device = display->device_->info().name;
    return display;
}

void Display::wait(double seconds) {
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    do {
        window_->wait(std::chrono::duration<double>(end - Clock::now()).count());
        // At once, since the view may be drawn many times within this wait.
        events_.clear();
        window_->take_events(events_);
        const WindowState window = window_->state();
        const std::scoped_lock lock(mutex_);
        router_.route(events_, window.size);
    } while (Clock::now() < end && !closed());
}

void Display::feed(Controls* controls) {
    window_->capture_pointer(controls && controls->pointer_captured());
    const std::scoped_lock lock(mutex_);
    router_.feed(controls);
}

bool Display::closed() const {
    if (window_->state().closing) return true;
    const std::scoped_lock lock(mutex_);
    return router_.for_view().key_presses[WindowState::Escape] > 0;
}

void Display::exchange(Schedule& schedule, FixedStep& clock) {
    const std::scoped_lock lock(mutex_);
    const Requests requests = std::exchange(requests_, {});
    if (requests.toggle_pause) clock.set_paused(!clock.paused());
    for (std::uint32_t step = 0; step < requests.steps; ++step) clock.single_step();
    // A stopped clock still lets the last tick come fully into view.
    ticks_per_second_ = (clock.time_scale() > 0 ? clock.time_scale() : 1) / schedule.step();
    if (Clock::now() < next_status_ && status_->paused == clock.paused()) return;
    next_status_ = Clock::now() + std::chrono::milliseconds(250);

    std::vector<SystemTime> totals = schedule.system_times();
    RunStatus status{schedule.world().entity_count(), clock.paused(), totals};
    for (SystemTime& system : status.systems) {
        const auto earlier = std::ranges::find(earlier_times_, system.name, &SystemTime::name);
        if (earlier == earlier_times_.end() || earlier->runs >= system.runs) continue;
        const auto sum = [](const SystemTime& time) { return time.mean_us * static_cast<double>(time.runs); };
        system.mean_us = (sum(system) - sum(*earlier)) / static_cast<double>(system.runs - earlier->runs);
    }
    earlier_times_ = std::move(totals);
    status_ = std::make_shared<RunStatus>(std::move(status));
}

Result<bool> Display::begin_frame() {
    const glm::uvec2 size = window_->state().size;
    if (const Result<> acquired = take(picture_, device_->acquire({size.x, size.y}, vsync_)); !acquired)
        return acquired.error();
    return static_cast<bool>(picture_);
}

void Display::move_origin(glm::dvec3 origin) {
    const glm::dvec3 offset = origin - std::exchange(origin_, origin);
    drawn_view_ = drawn_view_.shifted(offset);
    if (view_) view_ = view_->shifted(offset);
}

void Display::steer(const Snapshot& snapshot, const WindowState& window) {
    const WindowState before = std::exchange(earlier_window_, window);
    const bool home = window.key_presses[WindowState::Home] != before.key_presses[WindowState::Home];
    if (home) steered_ = false;
    if (const std::optional<View> moved = orbit(drawn_view_, before, window); moved) steered_ = true, view_ = moved;
    if (steered_) return;

    // The renderer keeps everything in view by measuring it in each frame. A crowd is measured once instead.
    constexpr std::uint64_t crowd = 200;
    bool has_camera = false;
    snapshot.table<Camera>().each([&](Entity, const Camera&) { has_camera = true; });
    const bool afresh = home || has_camera || window.size != before.size || report_.last_frame.drawn < crowd;
    view_ = afresh ? std::nullopt : std::optional(drawn_view_);
}

Result<> Display::draw(const Snapshot& snapshot, std::optional<float> fraction) {
    const Clock::time_point now = Clock::now();
    const float seconds = std::chrono::duration<float>(now - std::exchange(last_frame_, now)).count();
    move_origin(snapshot.origin());
    if (!picture_) return renderer_->reclaim(snapshot), Result<>{};

    std::unique_lock lock(mutex_);
    const std::shared_ptr<const RunStatus> status = status_;
    const float own_fraction = time_.advance(snapshot.tick(), seconds * ticks_per_second_);
    const WindowState steering = router_.for_view();
    const bool captured = router_.pointer_captured();
    lock.unlock();

    steer(snapshot, steering);
    WindowState window = window_->state();
    if (captured) window.pointer = glm::vec2(-1);
    const bool shown = (steering.key_presses[WindowState::F1] % 2 == 0) == statistics_at_first_;
    const Overlay::Panel panel{window, *status, report_.last_frame, seconds, shown};
    const rhi::Size size = device_->size_of(picture_);
    const float blend = fraction.value_or(own_fraction);
    const auto prepare = [&](const View& view) -> Result<> {
        const Result<Requests> requests = overlay_->prepare({snapshot, view, blend, size, &panel});
        if (!requests) return requests.error();
        const std::scoped_lock guard(mutex_);
        requests_.toggle_pause ^= requests->toggle_pause;
        requests_.steps += requests->steps;
        router_.set_panel(overlay_->panel_area());
        return {};
    };
    const Result<DrawnFrame> drawn =
        renderer_->draw(snapshot, {.target = picture_,
                                   .size = size,
                                   .format = device_->info().window_format,
                                   .fraction = blend,
                                   .seconds = seconds,
                                   .view = view_,
                                   .prepare_overlay = std::cref(prepare),
                                   .overlay = [this](rhi::CommandList& list) { overlay_->record(list); }});
    if (!drawn) return drawn.error();
    drawn_view_ = drawn->view;
    ++report_.frames;
    report_.width = size.width;
    report_.height = size.height;
    report_.last_frame = drawn->statistics;
    return {};
}

Result<> Display::present() {
    return std::exchange(picture_, {}) ? device_->present() : Result<>{};
}

Result<> Screenshot::check(const std::filesystem::path& path) {
    // A pipe or a device has nothing to lose.
    if (std::error_code absent; std::filesystem::is_regular_file(path, absent)) {
        constexpr std::string_view signature = "\x89PNG";
        const Result<std::string> old = read_file_start(path, signature.size());
        if (!old) return Error{old.error().message + ", so it might not be a PNG picture, and is not replaced"};
        if (!old->empty() && *old != signature)
            return Error{path.string() + ": is not a PNG picture, and would be lost; remove it, or give another name"};
    }
    return check_writable(path);
}

Result<Screenshot> Screenshot::prepare(const RunOptions& options, const RendererOptions& rendering) {
    Screenshot shot;
    Result<> made = check(options.screenshot);
    if (made) made = detail::take(shot.device_, rhi::create_vulkan_device({.validate = options.validate}));
    if (made) made = detail::take(shot.renderer_, Renderer::create(*shot.device_, rendering));
    if (!made) return made.error();
    if (const std::uint32_t most = shot.device_->info().max_texture_size;
        std::max(options.width, options.height) > most)
        return Error{options.screenshot.string() + ": " + shot.device_->info().name + " draws at most " +
                     std::to_string(most) + " pixels a side"};
    return shot;
}

Result<RenderReport> Screenshot::take(const Snapshot& snapshot, const RunOptions& options,
                                      const std::optional<View>& view) {
    Frame frame{.size = {options.width, options.height}, .view = view};
    std::unique_ptr<Overlay> overlay;
    if (Overlay::available() && has_hud(snapshot)) {
        if (const Result<> made = detail::take(overlay, Overlay::create(*device_, frame.format)); !made)
            return Error{options.screenshot.string() + ": " + made.error().message};
        frame.prepare_overlay = [&](const View& seen) {
            const Result<Requests> prepared = overlay->prepare({snapshot, seen, frame.fraction, frame.size});
            return prepared ? Result<>{} : prepared.error();
        };
        frame.overlay = [&](rhi::CommandList& list) { overlay->record(list); };
    }
    const Result<Image> picture = renderer_->capture(snapshot, frame);
    if (!picture) return Error{options.screenshot.string() + ": " + picture.error().message};
    if (const Result<> written = write_png(options.screenshot, *picture); !written) return written.error();
    return RenderReport{device_->info().name, 1, options.width, options.height};
}

} // namespace orrery::detail
