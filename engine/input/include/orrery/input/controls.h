#pragma once

#include <orrery/input/binding.h>
#include <orrery/input/input.h>

#include <memory>
#include <optional>

namespace orrery {

class Schedule;

/// An action that never enters the simulation, such as quick save or pause. Frame hooks read it from `Controls`.
class FrameAction {
public:
    constexpr explicit FrameAction(std::string_view name) : action_(name) {}

    [[nodiscard]] constexpr FrameAction for_player(std::uint8_t number) const {
        return FrameAction(action_.for_player(number));
    }

private:
    friend class Controls;

    constexpr explicit FrameAction(InputAction action) : action_(action) {}

    InputAction action_;
};

/// Turns what devices do into actions. It is outside the simulation: use it on the app's thread, between ticks.
///
///     constexpr InputAction jump{"jump"};
///     app.controls().bind(jump, KeyCode::Space).bind(jump, GamepadButton::South);
///     app.add_system("jump", [](const Input& input) { if (input.pressed(jump)) ... });
class Controls {
public:
    /// A tick takes one press of an action. This many more can wait for the next ticks, and the rest are dropped.
    static constexpr std::size_t max_waiting_presses = 64;

    /// Installs `input_plugin`. The schedule must outlive this.
    explicit Controls(Schedule& schedule);
    ~Controls();
    Controls(const Controls&) = delete;
    Controls& operator=(const Controls&) = delete;

    /// Adds a way to work the action. It is held while any of them is, and takes the largest of their values. A
    /// gamepad is that of the action's player. What is down already holds the action, but does not press it.
    /// Aborts if the binding's scale is not finite, or its dead zone is not from 0 to below 1.
    Controls& bind(InputAction action, const InputBinding& binding);
    Controls& bind(FrameAction action, const InputBinding& binding);
    /// Removes all its bindings, which releases it.
    Controls& unbind(InputAction action);
    Controls& unbind(FrameAction action);
    std::vector<InputBinding> bindings(InputAction action) const;
    std::vector<InputBinding> bindings(FrameAction action) const;
    /// Whether any action is bound to this. The three forms of the wheel count as one.
    bool uses(DeviceButton button) const;
    bool uses(MouseAxis axis) const;

    /// The gamepad that a player has. One that is plugged in goes to the first player who has none.
    std::optional<std::uint8_t> gamepad_of(std::uint8_t player) const;
    /// Aborts unless both are below `DeviceEvent::max_gamepads`.
    void swap_gamepads(std::uint8_t player, std::uint8_t other);

    /// Hides the pointer and keeps it in the window, so that its motion has no bounds.
    void capture_pointer(bool captured);
    bool pointer_captured() const;

    // For an autopilot. Each lasts for the next tick only, so what it does follows from the state that it reads.

    /// Holds the action, which presses it unless the last tick held it too.
    void hold(InputAction action) { set(action, 1); }
    /// Presses the action, also if the last tick held it.
    void press(InputAction action);
    /// Gives the action a value, as a device beside the others. From a length of 0.5 on, that holds it. One that is
    /// not finite counts as none.
    void set(InputAction action, float value) { set(action, {value, 0}); }
    void set(InputAction action, glm::vec2 value);

    // For frame hooks: as `Input` is for a tick, also while paused.

    bool pressed(FrameAction action) const { return frame().pressed(action.action_); }
    bool released(FrameAction action) const { return frame().released(action.action_); }
    bool held(FrameAction action) const { return frame().held(action.action_); }
    float axis(FrameAction action) const { return frame().axis(action.action_); }
    glm::vec2 vector(FrameAction action) const { return frame().vector(action.action_); }
    /// The last button that went down since the frame before, bound or not: for a screen that says "press a key".
    std::optional<DeviceButton> last_button() const;

    // For the loop, which `App` has, and for tests.

    /// Ignores a repeat, a code that it does not know, and a value that is not finite.
    void feed(const DeviceEvent& event);
    /// While paused, an `InputAction` collects no presses or motion. What is down at the next tick counts as pressed
    /// then.
    void set_paused(bool paused);
    /// Once in each frame, before the hooks: brings the frame actions up to date.
    void begin_frame();
    /// Once just before each tick that is not replayed or simulated again: sends what `Input` lacks.
    void flush();

private:
    struct State;

    const Input& frame() const;

    std::unique_ptr<State> state_;
};

} // namespace orrery
