// Events from outside threads: both ends of their way in.

#include "bus_parts.h"

#include <algorithm>

namespace orrery::detail {

Producer& Bus::lease(EventType type, bool each_frame) {
    constexpr std::uint32_t frame_limit = 4096;
    Channel& target = channel(type);
    const std::scoped_lock lock(mutex_);
    if (each_frame && !target.log.lossy()) {
        ORRERY_CHECK(!target.configured && !target.has_sender && target.log.end() == 0,
                     "a pause would fill the reliable channel " + std::string(type.key->name) +
                         ", since it is fed each frame; configure it with ChannelOverflow::DropOldest");
        target.log.options = {.overflow = ChannelOverflow::DropOldest, .limit = frame_limit};
    }
    target.has_sender = true;
    const auto idle = std::ranges::find_if(
        producers_, [&](const auto& producer) { return !producer->in_use && &producer->log == &target.log; });
    Producer& producer =
        idle != producers_.end() ? **idle : *producers_.emplace_back(std::make_unique<Producer>(target.log, *this));
    producer.in_use = true;
    return producer;
}

bool Producer::make_room(WhenFull when_full) {
    const std::uint64_t waiting = in_earlier_blocks + in_block - received.load(std::memory_order_relaxed);
    if (waiting >= log.options.limit) {
        if (when_full == WhenFull::Refuse) return false;
        if (log.lossy()) {
            dropped.fetch_add(1, std::memory_order_relaxed);
            bus.intake_->any_dropped.store(true, std::memory_order_release);
        } else {
            log.overflowed.store(true, std::memory_order_relaxed);
        }
        return false;
    }
    if (!published || in_block == log.per_block()) {
        const BlockIndex block = bus.arena_->take(*this, log);
        in_earlier_blocks += std::exchange(in_block, 0);
        next = bus.arena_->payload(block);
        published = &bus.arena_->header(block).published;
        published->store(0, std::memory_order_relaxed); // The push publishes it.
        bus.announce(block, log.options.priority);
    }
    end = next + std::min<std::uint64_t>(log.per_block() - in_block, log.options.limit - waiting) * log.type().size;
    return true;
}

void Bus::announce(BlockIndex block, ChannelPriority priority) {
    const auto bucket = static_cast<std::size_t>(priority);
    intake_->queues[bucket].push(block, arena_->header(block).link);
    if ((intake_->notified.load() & 1U << bucket) == 0) intake_->notified.fetch_or(1U << bucket);
}

void Bus::receive() {
    for (EventLog* each : logs()) each->settle();
    if (repeating_) return;
    take_from_senders(false);
    offer_entered();
}

void Bus::begin_tick(std::uint64_t tick) {
    tick_ = tick;
    allowance_ = budget_.events_per_tick;
    for (EventLog* each : logs()) each->settle();
    if (repeating_) {
        enter(fed_again_);
    } else {
        entered_.clear();
        enter(fed_);
        discarding_ ? waiting_.clear() : enter(waiting_);
        take_from_senders(true);
    }
    offer_entered();
}

void Bus::enter(OutsideEvents& events) {
    for (const OutsideEvents::Channel& channel : events.channels()) {
        if (!channel.empty()) take_in(log(channel.type), channel.bytes, channel.lost, true);
    }
    events.clear();
}

void Bus::take_in(EventLog& target, std::span<const std::byte> events, std::uint64_t lost, bool for_tick) {
    const std::size_t size = target.type().size;
    if (!for_tick && waits_for_tick(target)) {
        OutsideEvents::Channel& kept = waiting_.add(target.type(), events, lost);
        // Not before there are twice too many, so that each event is moved once. The log drops the rest.
        const std::size_t most = target.options.limit * size;
        if (kept.bytes.size() < 2 * most) return;
        kept.lost += (kept.bytes.size() - most) / size;
        kept.bytes.erase(kept.bytes.begin(), kept.bytes.end() - static_cast<std::ptrdiff_t>(most));
        return;
    }
    if (for_tick && keeps_entered_ && !repeating_) entered_.add(target.type(), events, lost);
    target.lose(lost);
    target.append(events.data(), events.size() / size);
    target.entering |= !events.empty();
}

// By name and once for each channel, so that a budget's order does not depend on how the senders' blocks fell.
void Bus::offer_entered() {
    for (EventLog* each : logs()) {
        if (std::exchange(each->entering, false)) offer(*each);
    }
}

void Bus::take_from_senders(bool for_tick) {
    std::vector<Intake::Open>& open = intake_->open;
    for (std::uint32_t bits = intake_->notified.exchange(0); bits != 0; bits &= bits - 1) {
        intake_->queues[std::countr_zero(bits)].drain(
            [&](BlockIndex block) -> BlockIndex& { return arena_->header(block).link; },
            [&](BlockIndex block) { open.push_back({block, 0}); });
    }

    // A sender fills one block before it announces the next, so none of its events can pass another.
    auto kept = open.begin();
    for (Intake::Open entry : open) {
        EventLog& target = arena_->type(entry.block);
        std::uint32_t count = arena_->header(entry.block).published.load(std::memory_order_acquire) - entry.received;
        if (!target.lossy() && !discarding_) {
            const std::uint64_t room = target.options.limit - (target.end() - target.needed());
            count = !for_tick && waits_for_tick(target)
                        ? 0
                        : static_cast<std::uint32_t>(std::min<std::uint64_t>(count, room));
        }
        if (count > 0) {
            const std::size_t size = target.type().size;
            if (!discarding_)
                take_in(target, {arena_->payload(entry.block) + entry.received * size, count * size}, 0, for_tick);
            static_cast<Producer&>(arena_->sender(entry.block)).received.fetch_add(count, std::memory_order_relaxed);
            entry.received += count;
        }
        entry.received == target.per_block() ? arena_->give_back(entry.block) : void(*kept++ = entry);
    }
    open.erase(kept, open.end());

    if (!intake_->any_dropped.exchange(false, std::memory_order_acquire)) return;
    const std::scoped_lock lock(mutex_);
    for (const auto& producer : producers_) {
        const std::uint64_t lost = producer->dropped.exchange(0, std::memory_order_relaxed);
        if (lost > 0 && !discarding_) take_in(producer->log, {}, lost, for_tick);
    }
}

} // namespace orrery::detail
