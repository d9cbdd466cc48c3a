#pragma once

#include <cstdint>

namespace orrery {

/// Turns frames of any length into whole ticks. It reads no clock: the caller says how much time has passed.
class FixedStep {
public:
    static constexpr std::uint32_t default_budget = 8;

    /// `budget` is the most ticks that one frame may run. Time beyond that is dropped, so a slow frame cannot make
    /// the next one slower. Aborts on a budget of 0, and as `set_step` does.
    explicit FixedStep(double step_seconds, std::uint32_t budget = default_budget);

    /// Returns how many ticks to run for a frame of this length. A negative or non-finite one counts as none.
    std::uint32_t advance(double frame_seconds);

    /// How far the display is past the last tick, in [0, 1).
    double fraction() const { return owed_; }

    /// The simulated time that the budget has dropped so far.
    double dropped_seconds() const { return dropped_; }

    /// While paused, frames run only the ticks that `single_step` asks for.
    void set_paused(bool paused) { paused_ = paused; }
    bool paused() const { return paused_; }
    void single_step() { ++single_steps_; }

    /// An `App` sets this to its schedule's step. Aborts unless it is from 1e-9 to 1e9.
    void set_step(double step_seconds);
    double step() const { return step_; }

    /// Whether no frame will run a tick until something changes.
    bool stopped() const { return (paused_ || scale_ == 0) && single_steps_ == 0; }

    /// Simulated seconds for each second of display. It changes how often ticks run, never their length. Aborts unless
    /// it is finite and not negative.
    void set_time_scale(double scale);
    double time_scale() const { return scale_; }

private:
    double step_ = 0;
    std::uint32_t budget_;
    double scale_ = 1;
    double owed_ = 0; // In ticks.
    double dropped_ = 0;
    std::uint32_t single_steps_ = 0;
    bool paused_ = false;
};

} // namespace orrery
