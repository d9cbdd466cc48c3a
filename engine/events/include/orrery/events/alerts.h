#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/core/result.h>

#include <chrono>
#include <functional>
#include <memory>
#include <string_view>

namespace orrery {

/// What follows the breaker's report.
enum class FloodPolicy : std::uint8_t {
    Stop,     ///< The run ends in order after the current tick, and fails.
    CallBack, ///< `AlertOptions::on_flood` is called, and the run goes on.
    Abort,    ///< SIGABRT, and a core dump where the system keeps them.
};

struct AlertOptions {
    /// The token bucket: how many alerts pass each second, and how many at once.
    double per_second = 10;
    std::uint32_t burst = 10;
    /// More than this many in one second that get no token, repeats included, trip the breaker.
    std::uint32_t flood = 1000;
    FloodPolicy policy = FloodPolicy::Stop;
    /// Called on the thread that tripped it. It must not throw.
    std::function<void(std::string_view report)> on_flood;
    /// The file descriptor that the report is written to.
    int report_to = 2;
    /// Called from any thread. The default is the steady clock.
    std::function<std::chrono::nanoseconds()> clock;
};

struct Alert {
    enum class Kind : std::uint8_t { Warning, Quit, Fatal };

    /// Longer texts are cut.
    static constexpr std::size_t max_text = 240;

    Kind kind;
    std::string_view text; ///< Lasts for the call that is given it.
    std::uint32_t count;   ///< How often it was raised while it waited.
};

struct AlertReport {
    std::uint64_t raised = 0;
    std::uint64_t coalesced = 0;
    std::uint64_t dropped = 0; ///< For want of a token or a slot, or because the breaker was open.
    std::uint64_t floods = 0;
};

/// P0: news about the process, not the simulation. It follows the wall clock, so it is outside the state hash and no
/// system can read it. Any thread or system may call `raise`, `quit` and `fatal`, which neither lock nor allocate.
class Alerts {
public:
    /// Aborts unless `per_second` is from 0.001 to 1e9 and `burst` is above 0, and on `CallBack` without `on_flood`.
    explicit Alerts(AlertOptions options = {});
    ~Alerts();
    Alerts(const Alerts&) = delete;
    Alerts& operator=(const Alerts&) = delete;

    /// A repeat of an alert that still waits only adds to its count. Any other needs a token.
    void raise(std::string_view text) noexcept;

    /// These two are latched: no flood or full bucket loses them. Of several fatal alerts, the first keeps its text.
    void quit() noexcept;
    void fatal(std::string_view text) noexcept;

    /// Closes the breaker. While it is open, every `raise` is dropped.
    void reset_breaker() noexcept;

    AlertReport report() const;

    // For the loop, on one thread.

    /// Hands over what waits: warnings in order, then a fatal alert, then quit.
    void drain(FunctionRef<void(const Alert&)> visit);

    /// A failure after a fatal alert, and while the breaker is open under `FloodPolicy::Stop`.
    Result<> health() const;

    /// For the engine, in ticks that are repeated: the same alerts, through which `raise` does nothing.
    Alerts muted() const { return {state_, true}; }

private:
    struct State;

    Alerts(std::shared_ptr<State> shared, bool mute) : state_(std::move(shared)), muted_(mute) {}

    std::shared_ptr<State> state_;
    bool muted_ = false;
};

} // namespace orrery
