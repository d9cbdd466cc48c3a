#pragma once

#include <orrery/core/result.h>
#include <orrery/events/reader.h>
#include <orrery/events/writer.h>

#include <functional>

namespace orrery {

namespace detail {
class Bus;
/// Handles a round of events, and counts each in `begun` first.
using EventHandler = std::function<void(const EventRange& range, std::uint64_t& begun)>;
} // namespace detail

/// Limits how many events are delivered in a tick. The rest wait in their buckets.
struct EventBudget {
    /// 0 for no limit.
    std::uint32_t events_per_tick = 0;
    /// A bucket that has waited this many ticks ranks with the one above it. None waits more than `2 * aging + 3`.
    std::uint32_t aging = 4;
};

/// The channels of one schedule. Systems use them through `Reader`, `Writer` and `Inbox`. Call this where the world
/// may be used directly, apart from `sender`.
class Events {
public:
    Events();
    ~Events();
    Events(const Events&) = delete;
    Events& operator=(const Events&) = delete;

    /// Sets a channel's options. Without this it is reliable game logic. Aborts on a limit of 0, or once the channel
    /// has had an event or a `Sender`.
    template <class T>
    void configure(const ChannelOptions& options) {
        configure(detail::event_type<T>(), options);
    }

    /// Under a budget, events are delivered only at barriers, to the bucket that ranks first by priority and age.
    void set_budget(const EventBudget& budget);
    EventBudget budget() const;

    /// Queues an event.
    template <class T>
    void send(const T& event) {
        send(detail::event_type<T>(), std::addressof(event), false);
    }

    /// Delivers an event at once, after any that its channel still held, and calls the handlers before it returns.
    /// Within a handler of the same type it only queues.
    template <class T>
    void trigger(const T& event) {
        send(detail::event_type<T>(), std::addressof(event), true);
    }

    /// Calls `handler` with each event from now on: within `trigger`, and else at the first barrier after its delivery.
    /// Each handler has all the events of a round before the next handler has any. One that throws gets the
    /// events after that one in the next round.
    template <class T>
    void on(std::function<void(const T&)> handler) {
        auto handle_all = [handler = std::move(handler)](const detail::EventRange& range, std::uint64_t& begun) {
            for (const T& event : Reader<T>(range)) ++begun, handler(event);
        };
        add_handler(detail::event_type<T>(), std::move(handle_all));
    }

    template <class T>
    [[nodiscard]] Listener<T> listener() {
        return Listener<T>(add_listener(detail::event_type<T>()));
    }

    /// Any thread may call this, at any time.
    template <class T>
    [[nodiscard]] Sender<T> sender() {
        return Sender<T>(add_producer(detail::event_type<T>(), false));
    }

    /// A sender for what happens each frame. Its channel is lossy, so that a pause cannot fill it: with a limit of
    /// 4,096 unless it has been configured. Aborts if it was configured as reliable.
    template <class T>
    [[nodiscard]] Sender<T> frame_sender() {
        return Sender<T>(add_producer(detail::event_type<T>(), true));
    }

    /// One row for each channel, in order of name.
    std::vector<ChannelReport> report() const;

    /// For the engine.
    detail::Bus& bus() const { return *bus_; }

private:
    void configure(detail::EventType type, const ChannelOptions& options);
    void send(detail::EventType type, const void* event, bool at_once);
    void add_handler(detail::EventType type, detail::EventHandler handler);
    std::shared_ptr<detail::EventCursor> add_listener(detail::EventType type);
    std::shared_ptr<detail::Producer> add_producer(detail::EventType type, bool each_frame);

    std::shared_ptr<detail::Bus> bus_; // Senders and listeners share it.
};

} // namespace orrery
