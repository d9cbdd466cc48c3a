#include <orrery/schedule/fixed_step.h>

#include <orrery/core/assert.h>
#include <orrery/core/detail/tick_step.h>

#include <algorithm>
#include <cmath>

namespace orrery {

FixedStep::FixedStep(double step_seconds, std::uint32_t budget) : budget_(budget) {
    ORRERY_CHECK(budget > 0, "give a catch-up budget of at least one tick");
    set_step(step_seconds);
}

void FixedStep::set_step(double step_seconds) {
    ORRERY_CHECK(detail::is_tick_step(step_seconds), "give a step of 1e-9 to 1e9 seconds");
    step_ = step_seconds;
}

std::uint32_t FixedStep::advance(double frame_seconds) {
    const double elapsed = frame_seconds * scale_ / step_;
    if (!paused_ && std::isfinite(elapsed) && elapsed > 0) owed_ += elapsed;

    // Frames that add up to a whole tick must not fall a rounding error short of it.
    const double whole = std::floor(owed_ + 1e-9);
    owed_ = std::max(0.0, owed_ - whole);
    const auto due = static_cast<std::uint32_t>(std::min(whole, static_cast<double>(budget_)));
    dropped_ += (whole - due) * step_;

    const std::uint32_t stepped = std::min(single_steps_, budget_ - due);
    single_steps_ -= stepped;
    return due + stepped;
}

void FixedStep::set_time_scale(double scale) {
    ORRERY_CHECK(std::isfinite(scale) && scale >= 0, "give a time scale that is finite and not negative");
    scale_ = scale;
}

} // namespace orrery
