#include "arena.h"

namespace orrery::detail {

BlockIndex Arena::take(Lane& lane, EventLog& type) {
    if (lane.spare == no_block) lane.spare = lane.returned.exchange(no_block, std::memory_order_acquire);
    BlockIndex block = lane.spare;
    if (block != no_block) {
        lane.spare = header(block).link;
    } else {
        block = claimed_.fetch_add(1, std::memory_order_relaxed);
        if (segment_of(block) >= segment_count_.load(std::memory_order_acquire)) add_segment(segment_of(block));
        at(block, &Segment::senders) = &lane;
    }
    // Neighbours in this array belong to other threads, so it is written only when it must be.
    if (EventLog*& known = at(block, &Segment::types); known != &type) known = &type;
    header(block).link = no_block;
    return block;
}

void Arena::give_back(BlockIndex block) const {
    std::atomic<BlockIndex>& stack = sender(block).returned;
    BlockIndex& link = header(block).link;
    link = stack.load(std::memory_order_relaxed);
    while (!stack.compare_exchange_weak(link, block, std::memory_order_release, std::memory_order_relaxed)) {}
}

void Arena::add_segment(unsigned last) {
    const std::scoped_lock lock(growing_);
    for (unsigned index = segment_count_.load(std::memory_order_relaxed); index <= last; ++index) {
        const std::size_t blocks = std::size_t{first_segment_blocks} << index;
        segments_.at(index) = {std::make_unique<EventLog*[]>(blocks), std::make_unique<Lane*[]>(blocks),
                               std::make_unique<Header[]>(blocks), std::make_unique_for_overwrite<Payload[]>(blocks)};
        segment_count_.store(index + 1, std::memory_order_release);
    }
}

} // namespace orrery::detail
