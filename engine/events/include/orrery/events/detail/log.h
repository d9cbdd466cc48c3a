#pragma once

// The type-erased core of a channel. Its events are numbered in the order of delivery, and a cursor is such a number:
//
//        dropped or read by all  │  delivered  │  held back by the budget
//     ───────────────────────────┴──▲──────▲───┴──────────────────────────┤
//                            needed()  cursors  delivered()              end()

#include <orrery/core/detail/cache_line.h>
#include <orrery/core/type_key.h>
#include <orrery/events/channel.h>

#include <atomic>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace orrery::detail {

class Arena;
class EventLog;

using BlockIndex = std::uint32_t;
inline constexpr BlockIndex no_block = ~BlockIndex{0};
inline constexpr std::size_t max_event_size = 1024;

struct EventType {
    TypeKey key;
    std::uint32_t size;
};

template <class T>
constexpr EventType event_type() {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= max_event_size && alignof(T) <= cache_line,
                  "an event is plain data of at most 1,024 bytes; refer to anything larger by handle");
    return {type_key<T>, sizeof(T)};
}

/// The arena's blocks that one producer owns. They come back to it, so they stay on the NUMA node of its first touch.
struct Lane {
    alignas(cache_line) BlockIndex spare = no_block;
    /// A stack. Pushes release and the owner's exchange acquires, so a block is rewritten only after its last reading.
    alignas(cache_line) std::atomic<BlockIndex> returned = no_block;
};

/// What a reader is shown at once.
struct EventRange {
    bool empty() const { return begin == end; }
    /// The first events that lie side by side, which it then moves past. It is not empty.
    std::span<const std::byte> take_run();

    const EventLog* log = nullptr;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t missed = 0;
    const std::byte* aside = nullptr; ///< If set, the events lie here, and not in the log.
};

/// One reader's place in a log, from the events that are delivered next. It must not outlive the log.
class alignas(cache_line) EventCursor {
public:
    explicit EventCursor(EventLog& log);
    ~EventCursor();
    EventCursor(const EventCursor&) = delete;
    EventCursor& operator=(const EventCursor&) = delete;

    /// Moves past all that is delivered, and shows it until the next call or `EventLog::settle`.
    const EventRange& latch();
    /// Makes the next `latch` show all this again, but for the first `done` events.
    void unlatch(std::uint64_t done = 0);

    const EventRange& shown() const { return shown_; }
    EventLog& log() const { return log_; }

    /// Drops all that it has yet to see.
    void skip();

    /// Set for a reader that is part of the simulation: saves then hold what it has yet to see. A reader without one
    /// is not rewound: it keeps what it had yet to see, and is deaf while ticks are repeated.
    std::string name;

private:
    friend class EventLog;

    void set_aside();

    EventLog& log_;
    std::uint64_t next_;
    std::uint64_t missed_ = 0; // Not yet told, and besides those that lie between `next_` and the oldest event.
    EventRange shown_;
    AlignedVector<std::byte> aside_; // Unseen events that a restore has taken out of the log. They precede `next_`.
    AlignedVector<std::byte> shown_aside_;
};

/// What one shard of one system sends to one channel, until the log takes it.
class alignas(cache_line) Outbox {
public:
    explicit Outbox(EventLog& log) : log_(log) {}
    ~Outbox() { clear(); }
    Outbox(const Outbox&) = delete;
    Outbox& operator=(const Outbox&) = delete;

    /// Before each use: the lane of the thread that is about to send.
    void use(Lane& lane) { lane_ = &lane; }

    template <class T>
    void push(const T& event) {
        if (next_ == end_) [[unlikely]]
            make_room();
        ::new (std::exchange(next_, next_ + sizeof(T))) T(event);
    }

    bool empty() const { return first_ == no_block; }
    void clear();

private:
    friend class EventLog;

    void make_room();

    std::byte* next_ = nullptr;
    std::byte* end_ = nullptr;
    EventLog& log_;
    Lane* lane_ = nullptr;
    BlockIndex first_ = no_block;
    BlockIndex last_ = no_block;
    std::uint64_t in_full_blocks_ = 0;
    std::uint64_t let_go_ = 0; // The oldest, which could never have fitted the channel.
};

/// Where the named readers of a log stand, counted back from its end.
struct ReaderPlace {
    std::string name;
    std::uint64_t behind = 0;
    std::uint64_t missed = 0;
};

/// What the simulation has yet to see of a log.
struct LogCopy {
    EventLog* log = nullptr;
    std::vector<std::byte> events;
    std::uint64_t end = 0;
    std::uint64_t held = 0; ///< How many of the last are not delivered.
    std::vector<ReaderPlace> places;
};

/// Cursors may latch and read at once. Whatever changes the log needs it to itself.
class EventLog {
public:
    EventLog(EventType type, Arena& arena);
    EventLog(const EventLog&) = delete;
    EventLog& operator=(const EventLog&) = delete;

    const EventType& type() const { return type_; }
    std::uint32_t per_block() const { return per_block_; }
    bool lossy() const { return options.overflow == ChannelOverflow::DropOldest; }

    std::uint64_t needed() const;
    std::uint64_t delivered() const { return delivered_; }
    std::uint64_t end() const { return end_; }

    void append(const std::byte* events, std::uint64_t count);
    /// Appends an outbox's events, in their own blocks where those are well filled, and empties it.
    void take(Outbox& outbox);
    /// Counts events that were dropped before they came here.
    void lose(std::uint64_t count);
    void deliver(std::uint64_t until);

    /// Ends what the cursors show, and gives back the blocks that nobody needs.
    void settle();

    /// Why a reliable channel has failed; empty if it has not.
    std::string failure() const;
    ChannelReport report() const;

    std::vector<ReaderPlace> places() const;
    /// Forgets every event and the failure. Each cursor goes to the end.
    void reset();
    /// After `reset` and `append`: moves the cursors that are named here back, and all others to `delivered()`.
    void restore_places(std::span<const ReaderPlace> places);

    void copy_to(LogCopy& copy);
    /// Numbers never go back, so the events get new ones.
    void restore(const LogCopy& copy);
    /// While set, the readers without a name hear nothing, and nothing counts in the report.
    void set_repeating(bool repeating);

    /// Whether a system, a handler or a task reads it.
    bool simulated() const;

    ChannelOptions options;
    bool awaited = false;  ///< By a task, now or earlier.
    bool entering = false; ///< Outside events have been appended, and are yet to be offered.
    /// Its events neither wait for a budget nor use one up.
    bool outside_budget = false;
    std::uint64_t max_age = 0;
    /// Any thread sets it. It orders nothing: the barrier that reads it late reads it at the next.
    std::atomic<bool> overflowed = false;
    /// Lets the readers of one stage take the same outboxes, of which only the first finds anything.
    std::mutex taking;

private:
    friend class EventCursor;
    friend struct EventRange;
    friend class Outbox;

    struct Run {
        std::uint64_t first;
        std::byte* events;
        std::uint32_t count;
        BlockIndex block;
    };

    void copy_in(const std::byte* events, std::uint64_t count);
    void enforce_limit();
    void trim();
    bool deaf(const EventCursor& cursor) const { return repeating_ && cursor.name.empty(); }

    EventType type_;
    Arena& arena_;
    std::uint32_t per_block_;
    std::vector<Run> runs_;
    std::vector<EventCursor*> cursors_;
    std::uint64_t oldest_ = 0; // Those before it are dropped.
    std::uint64_t delivered_ = 0;
    std::uint64_t end_ = 0;
    std::uint64_t sent_ = 0;
    std::uint64_t dropped_ = 0;
    std::uint64_t max_depth_ = 0;
    std::size_t trim_at_ = 0;
    bool repeating_ = false;
    Lane lane_;
};

/// Calls `visit(const void*)` for each event.
template <class Visit>
void each_event(EventRange range, Visit visit) {
    const std::size_t size = range.log->type().size;
    while (!range.empty()) {
        const std::span<const std::byte> run = range.take_run();
        for (std::size_t offset = 0; offset < run.size(); offset += size) visit(&run[offset]);
    }
}

} // namespace orrery::detail
