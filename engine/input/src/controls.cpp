// The devices' side keeps no record of what it has sent. Each tick it works out what the actions should be, and sends
// where the world's `Input` differs. So a load, a rewind or the end of a replay needs no step of its own.

#include <orrery/input/controls.h>

#include "devices.h"

#include <orrery/schedule/schedule.h>

namespace orrery {
namespace {

// A trigger that trembles at the one threshold would press again and again.
constexpr float press_from = 0.5F;
constexpr float release_below = 0.4F;

glm::vec2 longer(glm::vec2 first, glm::vec2 second) {
    return glm::dot(second, second) > glm::dot(first, first) ? second : first;
}

bool is(const InputBinding& binding, MouseAxis axis) {
    return binding.kind == InputBinding::Kind::Mouse && binding.mouse_axis == axis;
}

/// One action, from the devices to the next tick or frame.
struct ActionTrack {
    /// Follows the devices. Only what the player did `presses`: a change of bindings does not.
    void look(const detail::Devices& devices, bool presses) {
        float strength = 0;
        value = {};
        for (const InputBinding& binding : bindings) {
            const glm::vec2 reading = devices.read(binding, action.player);
            if (binding.kind != InputBinding::Kind::Mouse) strength = std::max(strength, glm::length(reading));
            value = longer(value, reading * binding.scale);
        }
        const bool was_down = std::exchange(down, strength >= (down ? release_below : press_from));
        if (presses && down && !was_down) add_press(value);
    }

    void add_press(glm::vec2 with) {
        if (waiting < waiting_values.size()) waiting_values[waiting++] = with;
    }

    void turn_wheel(float notches) {
        wheel += notches;
        // A touchpad turns it by fractions.
        part_notch = (part_notch * notches < 0 ? 0 : part_notch) + notches;
        const float whole = std::trunc(part_notch);
        part_notch -= whole;
        const MouseAxis way = whole > 0 ? MouseAxis::WheelUp : MouseAxis::WheelDown;
        const auto bound = std::ranges::find_if(bindings, [&](const InputBinding& it) { return is(it, way); });
        if (bound == bindings.end()) return;
        const auto count = static_cast<std::size_t>(std::min(std::abs(whole), float{Controls::max_waiting_presses}));
        for (std::size_t notch = 0; notch < count; ++notch) add_press({bound->scale.x, 0});
    }

    /// What the action is in the next tick or frame. `was_held` is what the last one had.
    ActionChanged take(bool was_held) {
        ActionChanged next{action, value, down};
        if (waiting > 0) {
            // A press that is over already has the value that it began with.
            if (waiting > 1 || !down) next.value = waiting_values[0];
            next.held = next.pressed = true;
            std::shift_left(waiting_values.begin(), waiting_values.begin() + static_cast<std::ptrdiff_t>(waiting--), 1);
        }
        for (const InputBinding& binding : bindings) {
            if (is(binding, MouseAxis::Motion)) next.value = longer(next.value, motion * binding.scale);
            if (is(binding, MouseAxis::Wheel)) next.value = longer(next.value, {wheel * binding.scale.x, 0});
        }
        const bool piloted = glm::length(pilot) >= press_from;
        next.held |= piloted || pilot_presses;
        next.pressed |= pilot_presses || (piloted && !was_held);
        // Adding zero turns -0 into 0, which hashes differently.
        next.value = longer(longer(next.value, pilot), {pilot_presses && !piloted ? 1 : 0, 0}) + 0.0F;
        motion = pilot = {};
        wheel = 0;
        pilot_presses = false;
        return next;
    }

    InputAction action;
    std::vector<InputBinding> bindings;
    glm::vec2 value{0};
    bool down = false;
    std::array<glm::vec2, Controls::max_waiting_presses> waiting_values{};
    std::size_t waiting = 0;
    float part_notch = 0;
    // Since the last `take`.
    glm::vec2 motion{0};
    float wheel = 0;
    glm::vec2 pilot{0};
    bool pilot_presses = false;
};

/// In order of action, so that the order of events does not depend on which was named first.
class ActionTracks {
public:
    auto begin() { return tracks_.begin(); }
    auto end() { return tracks_.end(); }

    ActionTrack& operator[](InputAction action) {
        const auto place = std::ranges::lower_bound(tracks_, action, {}, &ActionTrack::action);
        return place != tracks_.end() && place->action == action ? *place : *tracks_.insert(place, ActionTrack{action});
    }

    void bind(InputAction action, const InputBinding& binding, const detail::Devices& devices) {
        ORRERY_CHECK(detail::is_finite(binding.scale), "give a binding a finite scale");
        ORRERY_CHECK(binding.dead_zone >= 0 && binding.dead_zone < 1, "give a dead zone from 0 to below 1");
        ORRERY_CHECK(binding.gamepad_axis <= GamepadAxis::RightTrigger, "bind one of the named gamepad axes");
        ActionTrack& track = (*this)[action];
        if (std::ranges::count(track.bindings, binding) == 0) track.bindings.push_back(binding);
        track.look(devices, false);
    }

    void unbind(InputAction action, const detail::Devices& devices) {
        ActionTrack& track = (*this)[action];
        track.bindings.clear();
        track.look(devices, false);
    }

    std::vector<InputBinding> bindings(InputAction action) const {
        const auto found = std::ranges::find(tracks_, action, &ActionTrack::action);
        return found != tracks_.end() ? found->bindings : std::vector<InputBinding>();
    }

    bool any_binding(FunctionRef<bool(const InputBinding&)> test) const {
        return std::ranges::any_of(tracks_,
                                   [&](const ActionTrack& it) { return std::ranges::any_of(it.bindings, test); });
    }

    void look(const detail::Devices& devices, bool presses) {
        for (ActionTrack& track : tracks_) track.look(devices, presses);
    }

    void follow(const DeviceEvent& event, const detail::Devices& devices) {
        using Kind = DeviceEvent::Kind;
        for (ActionTrack& track : tracks_) {
            if (event.kind == Kind::Pointer) track.motion += event.motion;
            if (event.kind == Kind::Wheel) track.turn_wheel(event.value.x);
            track.look(devices, event.kind != Kind::Focus);
        }
    }

private:
    std::vector<ActionTrack> tracks_;
};

std::optional<DeviceButton> button_pressed(const DeviceEvent& event) {
    using Kind = DeviceEvent::Kind;
    if (event.on && event.kind == Kind::Key) return static_cast<KeyCode>(event.code);
    if (event.on && event.kind == Kind::Mouse) return static_cast<MouseButton>(event.code);
    if (event.on && event.kind == Kind::Gamepad) return static_cast<GamepadButton>(event.code);
    return std::nullopt;
}

} // namespace

struct Controls::State {
    bool any_binding(FunctionRef<bool(const InputBinding&)> test) const {
        return for_ticks.any_binding(test) || for_frames.any_binding(test);
    }

    Schedule& schedule;
    Sender<ActionChanged> sender;
    detail::Devices devices;
    ActionTracks for_ticks;
    ActionTracks for_frames;
    Input frame;
    std::optional<DeviceButton> newest_button;
    std::optional<DeviceButton> frame_button;
    bool paused = false;
    bool captured = false;
};

Controls::Controls(Schedule& schedule) {
    schedule.add_plugin(input_plugin());
    state_ = std::make_unique<State>(schedule, schedule.events().sender<ActionChanged>());
}

Controls::~Controls() = default;

Controls& Controls::bind(InputAction action, const InputBinding& binding) {
    state_->for_ticks.bind(action, binding, state_->devices);
    return *this;
}

Controls& Controls::bind(FrameAction action, const InputBinding& binding) {
    state_->for_frames.bind(action.action_, binding, state_->devices);
    return *this;
}

Controls& Controls::unbind(InputAction action) {
    state_->for_ticks.unbind(action, state_->devices);
    return *this;
}

Controls& Controls::unbind(FrameAction action) {
    state_->for_frames.unbind(action.action_, state_->devices);
    return *this;
}

std::vector<InputBinding> Controls::bindings(InputAction action) const {
    return state_->for_ticks.bindings(action);
}

std::vector<InputBinding> Controls::bindings(FrameAction action) const {
    return state_->for_frames.bindings(action.action_);
}

bool Controls::uses(DeviceButton button) const {
    return state_->any_binding([&](const InputBinding& binding) {
        using enum InputBinding::Kind;
        const int count = binding.kind == Button        ? 1
                          : binding.kind == TwoButtons  ? 2
                          : binding.kind == FourButtons ? 4
                                                        : 0;
        return std::count(binding.buttons.begin(), binding.buttons.begin() + count, button) > 0;
    });
}

bool Controls::uses(MouseAxis axis) const {
    const auto source = [](MouseAxis form) {
        return form == MouseAxis::WheelUp || form == MouseAxis::WheelDown ? MouseAxis::Wheel : form;
    };
    return state_->any_binding([&](const InputBinding& binding) {
        return binding.kind == InputBinding::Kind::Mouse && source(binding.mouse_axis) == source(axis);
    });
}

std::optional<std::uint8_t> Controls::gamepad_of(std::uint8_t player) const {
    return state_->devices.gamepad_of(player);
}

void Controls::swap_gamepads(std::uint8_t player, std::uint8_t other) {
    state_->devices.swap_gamepads(player, other);
    state_->for_ticks.look(state_->devices, false);
    state_->for_frames.look(state_->devices, false);
}

void Controls::capture_pointer(bool captured) {
    state_->captured = captured;
}

bool Controls::pointer_captured() const {
    return state_->captured;
}

void Controls::press(InputAction action) {
    state_->for_ticks[action].pilot_presses = true;
}

void Controls::set(InputAction action, glm::vec2 value) {
    state_->for_ticks[action].pilot = detail::is_finite(value) ? value : glm::vec2(0);
}

const Input& Controls::frame() const {
    return state_->frame;
}

std::optional<DeviceButton> Controls::last_button() const {
    return state_->frame_button;
}

void Controls::feed(const DeviceEvent& event) {
    State& state = *state_;
    if (!state.devices.apply(event)) return;
    if (const std::optional<DeviceButton> button = button_pressed(event)) state.newest_button = button;
    state.for_frames.follow(event, state.devices);
    if (!state.paused) state.for_ticks.follow(event, state.devices);
}

void Controls::set_paused(bool paused) {
    if (std::exchange(state_->paused, paused) && !paused) state_->for_ticks.look(state_->devices, true);
}

void Controls::begin_frame() {
    State& state = *state_;
    state.frame_button = std::exchange(state.newest_button, std::nullopt);
    state.frame.forget_edges();
    for (ActionTrack& track : state.for_frames) state.frame.apply(track.take(false));
}

void Controls::flush() {
    State& state = *state_;
    ORRERY_CHECK(!state.schedule.running(), "a system cannot use Controls; read Input, or use them in a frame hook");
    const Input at_rest;
    const Input* const found = state.schedule.world().find_resource<Input>();
    const Input& input = found ? *found : at_rest;
    // A save may hold an action that nothing here has named.
    for (const Input::Entry& entry : input.entries_) state.for_ticks[entry.action];
    if (state.paused) state.for_ticks.look(state.devices, true);
    for (ActionTrack& track : state.for_ticks) {
        const Input::Entry last = input.find(track.action);
        const ActionChanged next = track.take(last.held);
        if (next.pressed || next.held != last.held || next.value != last.value) state.sender.send(next);
    }
}

} // namespace orrery
