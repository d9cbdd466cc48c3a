#pragma once

#include <orrery/events/detail/log.h>

#include <memory>

namespace orrery {

/// As a system's parameter: sends events. Readers that run later in the tick see them in that tick, and the others in
/// the next, in (system, shard, sequence) order. Writers do not conflict with each other.
template <class T>
class Writer {
public:
    explicit Writer(detail::Outbox& outbox) : outbox_(&outbox) {}

    void send(const T& event) const { outbox_->push(event); }

private:
    detail::Outbox* outbox_;
};

namespace detail {

/// The sending end of an outside thread. It outlasts its `Sender`, and serves the channel's next one.
struct Producer : Lane {
    enum class WhenFull : std::uint8_t { Overflow, Refuse };

    explicit Producer(EventLog& target, class Bus& owner) : log(target), bus(owner) {}

    /// False if as many events wait as the channel's limit.
    bool make_room(WhenFull when_full);

    // The sender's.
    alignas(cache_line) std::byte* next = nullptr;
    std::byte* end = nullptr;
    std::atomic<std::uint32_t>* published = nullptr; ///< Of the block.
    std::uint32_t in_block = 0;
    std::uint64_t in_earlier_blocks = 0;
    EventLog& log;
    Bus& bus;

    // Plain counts, which order nothing.
    alignas(cache_line) std::atomic<std::uint64_t> received = 0;
    std::atomic<std::uint64_t> dropped = 0;

    bool in_use = false; ///< Under the bus's mutex.
};

} // namespace detail

/// Sends events from any thread, also one that the engine did not start, without a lock. They enter at the next tick
/// boundary, in the order in which this sender sent them. One thread uses it at a time; make one for each.
/// It may outlive its `Events`.
template <class T>
class Sender {
public:
    explicit Sender(std::shared_ptr<detail::Producer> producer) : producer_(std::move(producer)) {}
    Sender(Sender&&) noexcept = default;
    Sender& operator=(Sender&&) noexcept = default;

    /// If the channel's limit of this sender's events still waits to enter, a reliable channel fails, and a lossy one
    /// drops this event.
    void send(const T& event) { push(event, WhenFull::Overflow); }

    /// The same, but it then sends nothing and returns false, so that a fast thread can wait for the world.
    [[nodiscard]] bool try_send(const T& event) { return push(event, WhenFull::Refuse); }

private:
    using WhenFull = detail::Producer::WhenFull;

    bool push(const T& event, WhenFull when_full) {
        detail::Producer& producer = *producer_;
        if (producer.next == producer.end && !producer.make_room(when_full)) [[unlikely]]
            return false;
        ::new (std::exchange(producer.next, producer.next + sizeof(T))) T(event);
        // Pairs with the acquire in Bus::take_from_senders.
        producer.published->store(++producer.in_block, std::memory_order_release);
        return true;
    }

    std::shared_ptr<detail::Producer> producer_;
};

} // namespace orrery
