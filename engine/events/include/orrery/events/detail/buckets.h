#pragma once

#include <orrery/events/detail/log.h>

#include <array>

namespace orrery::detail {

/// Decides which held events a budget pays for. A bucket ranks by the tick since which it has waited, plus `aging`
/// ticks for each step down in priority; the lowest is served until it is empty or the budget is spent.
class Buckets {
public:
    static constexpr std::size_t count = 4;

    /// Events of one log that were sent together.
    struct Batch {
        EventLog* log;
        std::uint64_t end; ///< Past the last one's number.
        std::uint64_t tick;
        std::uint64_t serial;
    };

    /// Queues the log's events up to `batch.end`. Batches come in order of serial.
    void hold(const Batch& batch);
    void hold(EventLog& log, std::uint64_t tick) { hold({&log, log.end(), tick, next_serial_}); }

    /// Delivers at most `allowance` events, and returns how many.
    std::uint64_t serve(std::uint64_t allowance, std::uint64_t tick, std::uint32_t aging);

    std::span<const Batch> batches(ChannelPriority priority) const { return bucket(priority).waiting(); }
    std::uint64_t waiting_since(ChannelPriority priority) const { return bucket(priority).since; }
    void set_waiting_since(ChannelPriority priority, std::uint64_t tick) { bucket(priority).since = tick; }
    void clear();
    /// Moves the batches of a log whose events have been given higher numbers.
    void renumber(const EventLog& log, std::uint64_t by);

private:
    struct Bucket {
        std::span<const Batch> waiting() const { return std::span(batches).subspan(served); }
        void clear() { batches.clear(), served = 0; }

        std::vector<Batch> batches; ///< Empty unless some are waiting.
        std::size_t served = 0;     ///< These stay until their room is needed, so that serving moves nothing.
        std::uint64_t since = 0;    ///< When it was last served, or stopped being empty.
    };

    Bucket& bucket(ChannelPriority priority) { return buckets_[static_cast<std::size_t>(priority)]; }
    const Bucket& bucket(ChannelPriority priority) const { return buckets_[static_cast<std::size_t>(priority)]; }

    std::array<Bucket, count> buckets_; // The first stays empty: no budget holds an alert back.
    std::uint64_t next_serial_ = 0;
};

} // namespace orrery::detail
