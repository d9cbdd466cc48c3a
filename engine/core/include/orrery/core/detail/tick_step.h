#pragma once

namespace orrery::detail {

/// Whether a tick can last so many seconds. Within this range a step is a float above zero, and no time overflows.
constexpr bool is_tick_step(double seconds) {
    return seconds >= 1e-9 && seconds <= 1e9;
}

} // namespace orrery::detail
