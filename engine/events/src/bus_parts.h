#pragma once

#include "arena.h"
#include "index_queue.h"

#include <orrery/events/detail/bus.h>

#include <list>

namespace orrery::detail {

struct Bus::Channel {
    struct Handler {
        Handler(EventLog& log, EventHandler function) : cursor(log), call(std::move(function)) {}

        EventCursor cursor;
        EventHandler call;
    };

    Channel(EventType type, Arena& arena) : log(type, arena) {}

    EventLog log;
    std::list<Handler> handlers;
    bool in_handlers = false;
    // Under the bus's mutex.
    bool configured = false;
    bool has_sender = false;
};

/// The way in for outside threads: each announces a block in its channel's bucket when it begins to fill it.
struct Bus::Intake {
    struct Open {
        BlockIndex block;
        std::uint32_t received;
    };

    std::array<IndexQueue, Buckets::count> queues;
    /// A bit for each queue that has stopped being empty. This and the queues are sequentially consistent, so a bit
    /// that a sender finds set is cleared, and the queue drained, only after its push.
    alignas(cache_line) std::atomic<std::uint32_t> notified = 0;
    /// Whether any sender has dropped an event. Released after the count, and acquired before the counts are taken.
    std::atomic<bool> any_dropped = false;
    alignas(cache_line) std::vector<Open> open; ///< Blocks that have more to give, oldest first.
};

} // namespace orrery::detail
