#include <orrery/events/detail/buckets.h>

#include <algorithm>
#include <functional>

namespace orrery::detail {

void Buckets::hold(const Batch& batch) {
    Bucket& target = bucket(batch.log->options.priority);
    next_serial_ = batch.serial + 1;
    if (target.batches.empty()) {
        target.since = batch.tick;
    } else if (Batch& last = target.batches.back(); last.log == batch.log && last.tick == batch.tick) {
        last.end = batch.end;
        return;
    }
    if (target.batches.size() == target.batches.capacity()) {
        // Also those that a lossy channel has dropped: nothing serves them during a pause.
        std::erase_if(target.batches, [](const Batch& old) { return old.end <= old.log->delivered(); });
        target.served = 0;
        if (2 * target.batches.size() > target.batches.capacity()) target.batches.reserve(4 * target.batches.size());
    }
    target.batches.push_back(batch);
}

std::uint64_t Buckets::serve(std::uint64_t allowance, std::uint64_t tick, std::uint32_t aging) {
    // A tie goes to the one that has waited longer, and then to the higher priority.
    using Rank = std::array<std::uint64_t, 3>;
    std::array<Rank, count> heap;
    auto heap_end = heap.begin();
    for (std::size_t priority = 1; priority < count; ++priority) {
        const Bucket& waiting = buckets_[priority];
        if (waiting.batches.empty()) continue;
        *heap_end++ = {waiting.since + priority * aging, waiting.since, priority};
        std::push_heap(heap.begin(), heap_end, std::greater{});
    }

    std::uint64_t spent = 0;
    while (heap_end != heap.begin() && spent < allowance) {
        std::pop_heap(heap.begin(), heap_end--, std::greater{});
        Bucket& chosen = buckets_[heap_end->back()];
        chosen.since = tick;
        for (const Batch& batch : chosen.waiting()) {
            // A lossy channel may have dropped the batch, or a trigger delivered it.
            EventLog& log = *batch.log;
            const std::uint64_t paid = std::min(batch.end - std::min(batch.end, log.delivered()), allowance - spent);
            if (paid > 0) log.max_age = std::max(log.max_age, tick - std::min(tick, batch.tick));
            log.deliver(log.delivered() + paid);
            spent += paid;
            if (log.delivered() < batch.end) break;
            ++chosen.served;
        }
        if (chosen.waiting().empty()) chosen.clear();
    }
    return spent;
}

void Buckets::renumber(const EventLog& log, std::uint64_t by) {
    for (Batch& batch : bucket(log.options.priority).batches) {
        if (batch.log == &log) batch.end += by;
    }
}

void Buckets::clear() {
    for (Bucket& each : buckets_) each.clear();
}

} // namespace orrery::detail
