#pragma once

#include <orrery/input/controls.h>
#include <orrery/rhi/types.h>
#include <orrery/window/detail/window.h>

#include <span>

namespace orrery::detail {

/// Shares a window's events out: first to the overlay's panel, then to the game, and what that has not bound to the
/// orbit camera and the window's own keys.
class EventRouter {
public:
    /// In pixels.
    void set_panel(rhi::Rect area) { panel_ = area; }

    void route(std::span<const DeviceEvent> events, glm::uvec2 window_size) {
        view_.size = window_size;
        for (const DeviceEvent& event : events) {
            // A release goes to everyone, so that nothing stays down.
            const bool press = event.kind == Kind::Mouse && event.on;
            const bool turn = event.kind == Kind::Wheel;
            if ((press || turn) && over_panel()) continue;
            waiting_.push_back(event);
            const bool taken = turn ? wheel_bound_ : press && event.code < bound_.size() && bound_[event.code];
            if (event.kind != Kind::Key && !taken && !((press || turn) && captured_)) view_.count(event);
        }
    }

    /// Hands over what has been routed to the game, and learns what that has bound. Null for a game without controls.
    void feed(Controls* controls) {
        const auto bound = [&](auto source) { return controls && controls->uses(source); };
        for (const DeviceEvent& event : waiting_) {
            if (controls) controls->feed(event);
            if (event.kind == Kind::Key && !bound(static_cast<KeyCode>(event.code))) view_.count(event);
        }
        waiting_.clear();
        for (std::size_t button = 0; button < bound_.size(); ++button)
            bound_[button] = bound(static_cast<MouseButton>(button));
        wheel_bound_ = bound(MouseAxis::Wheel);
        captured_ = controls && controls->pointer_captured();
    }

    /// The totals of what is left for the view.
    const WindowState& for_view() const { return view_; }
    bool pointer_captured() const { return captured_; }

private:
    using Kind = DeviceEvent::Kind;

    bool over_panel() const {
        const glm::vec2 within = view_.pointer - glm::vec2(panel_.x, panel_.y);
        return !captured_ && within.x >= 0 && within.y >= 0 && within.x < static_cast<float>(panel_.width) &&
               within.y < static_cast<float>(panel_.height);
    }

    std::vector<DeviceEvent> waiting_;
    WindowState view_;
    rhi::Rect panel_{};
    std::array<bool, 3> bound_{}; // By mouse button.
    bool wheel_bound_ = false;
    bool captured_ = false;
};

} // namespace orrery::detail
