#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/events/detail/buckets.h>
#include <orrery/events/events.h>
#include <orrery/events/outside_events.h>

#include <list>

namespace orrery::detail {

/// The simulation's part of a bus, between two ticks.
struct BusCopy {
    std::vector<LogCopy> logs;
    Buckets buckets;
    EventBudget budget;
    std::uint64_t tick = 0;
};

/// What the schedule needs of `Events`, and users do not. Only `log`, `lease` and `announce` are for any thread.
class Bus {
public:
    Bus();
    ~Bus();

    /// Makes the channel if it is new.
    EventLog& log(EventType type);
    /// The channels, by name: the order in which outside threads made them must decide nothing. Brought up to date
    /// by each call, which ends the last span.
    std::span<EventLog* const> logs();

    /// Makes sure of a lane for each worker.
    void add_workers(unsigned count);
    Lane& lane(unsigned worker) { return *lanes_[worker]; }

    /// Between ticks: frees what all have read, and makes room for the senders of lossy channels. What the simulation
    /// could see waits for the next tick, so it does not matter to the state how often this is called.
    void receive();
    /// Lets in what outside threads have sent, as far as it fits, and starts the tick's budget.
    void begin_tick(std::uint64_t tick);
    /// Spends the budget and calls the handlers. Fails, from then on, if a reliable channel has overflowed.
    Result<> barrier();

    bool budgeted() const { return budget_.events_per_tick != 0; }
    /// Delivers or holds what has been appended to a log. Without a budget it touches only that log.
    void offer(EventLog& log);

    /// From now on, each channel that is configured as `ChannelPriority::Render` gets a cursor in `render_cursors`.
    void follow_render_channels() { follows_render_ = true; }
    std::list<EventCursor>& render_cursors() { return render_cursors_; }

    Buckets& buckets() { return buckets_; }
    /// Forgets every event, except those that outside threads have sent and that are yet to enter.
    void reset(std::uint64_t tick);

    /// From now on, `entered` holds what came in at the start of the last tick that was not a repeat, or of start-up.
    void keep_entered() { keeps_entered_ = true; }
    const OutsideEvents& entered() const { return entered_; }
    /// A copy of these enters at the start of the next tick, before all that the senders have sent. What is fed
    /// outside a repeat waits for a tick outside it.
    void feed(const OutsideEvents& events) { (repeating_ ? fed_again_ : fed_).add_all(events); }
    /// While set, what the senders send is thrown away.
    void set_discarding(bool discarding) { discarding_ = discarding; }
    /// While set, what the senders send waits, and the readers outside the simulation hear nothing.
    void set_repeating(bool repeating);

    void copy_to(BusCopy& copy);
    void restore(const BusCopy& copy);

private:
    friend class orrery::Events;
    friend struct Producer;
    struct Channel;
    struct Intake;

    Channel& channel(EventType type);
    Producer& lease(EventType type, bool each_frame);
    void announce(BlockIndex block, ChannelPriority priority);
    void take_from_senders(bool for_tick);
    void take_in(EventLog& target, std::span<const std::byte> events, std::uint64_t lost, bool for_tick);
    void enter(OutsideEvents& events);
    void offer_entered();
    bool waits_for_tick(const EventLog& log) const { return budgeted() || log.simulated(); }
    static void call_handlers(Channel& channel);

    std::unique_ptr<Arena> arena_;
    std::unique_ptr<Intake> intake_;
    std::vector<std::unique_ptr<Lane>> lanes_;

    std::mutex mutex_; // Guards the two lists and what `Channel` says.
    std::vector<std::unique_ptr<Channel>> channels_;
    std::vector<std::unique_ptr<Producer>> producers_;
    std::atomic<std::size_t> channel_count_ = 0; // A hint that it is time to take the mutex.

    // The app's thread's own.
    std::vector<EventLog*> sorted_;
    std::vector<Channel*> handled_;
    std::list<EventCursor> render_cursors_;
    bool follows_render_ = false;
    Buckets buckets_;
    EventBudget budget_;
    std::uint64_t allowance_ = 0;
    std::uint64_t tick_ = 0;
    OutsideEvents waiting_; // The newest of lossy channels, since the last tick.
    OutsideEvents fed_;
    OutsideEvents fed_again_;
    OutsideEvents entered_;
    bool keeps_entered_ = false;
    bool discarding_ = false;
    bool repeating_ = false;
};

} // namespace orrery::detail
