#include "arena.h"

#include <algorithm>
#include <cstring>

namespace orrery::detail {

std::span<const std::byte> EventRange::take_run() {
    const std::size_t size = log->type_.size;
    const EventLog::Run& found = *(std::ranges::upper_bound(log->runs_, begin, {}, &EventLog::Run::first) - 1);
    const std::uint64_t first = std::exchange(begin, std::min(end, found.first + found.count));
    return {found.events + (first - found.first) * size, (begin - first) * size};
}

EventCursor::EventCursor(EventLog& log) : log_(log), next_(log.delivered_), shown_{&log} {
    log.cursors_.push_back(this);
}

EventCursor::~EventCursor() {
    std::erase(log_.cursors_, this);
}

const EventRange& EventCursor::latch() {
    const std::uint64_t first = std::max(next_, log_.oldest_);
    shown_ = {&log_, first, log_.delivered_, std::exchange(missed_, 0) + (first - next_)};
    next_ = log_.delivered_;
    return shown_;
}

void EventCursor::unlatch(std::uint64_t done) {
    next_ -= shown_.end - shown_.begin - done;
    missed_ += shown_.missed;
    shown_ = {&log_};
}

void Outbox::make_room() {
    Arena& arena = log_.arena_;
    const BlockIndex block = arena.take(*lane_, log_);
    if (last_ != no_block) in_full_blocks_ += log_.per_block_;
    (last_ != no_block ? arena.header(last_).link : first_) = block;
    last_ = block;
    next_ = arena.payload(block);
    end_ = next_ + std::size_t{log_.per_block_} * log_.type_.size;

    // Those that stay fill the channel, so the result is that of keeping everything, in bounded memory.
    if (in_full_blocks_ < std::uint64_t{log_.options.limit} + log_.per_block_) return;
    arena.give_back(std::exchange(first_, arena.header(first_).link));
    in_full_blocks_ -= log_.per_block_;
    let_go_ += log_.per_block_;
}

void Outbox::clear() {
    while (first_ != no_block) log_.arena_.give_back(std::exchange(first_, log_.arena_.header(first_).link));
    last_ = no_block;
    next_ = end_ = nullptr;
    in_full_blocks_ = let_go_ = 0;
}

EventLog::EventLog(EventType type, Arena& arena)
    : type_(type), arena_(arena), per_block_(static_cast<std::uint32_t>(Arena::block_bytes / type.size)) {
    runs_.reserve(256);
}

std::uint64_t EventLog::needed() const {
    std::uint64_t first = delivered_;
    for (const EventCursor* cursor : cursors_) first = std::min(first, cursor->next_);
    return std::max(first, oldest_);
}

void EventLog::append(const std::byte* events, std::uint64_t count) {
    copy_in(events, count);
    sent_ += count;
    enforce_limit();
}

void EventLog::take(Outbox& outbox) {
    if (outbox.empty()) return;
    const std::uint64_t start = end_;
    end_ += outbox.let_go_;
    while (outbox.first_ != no_block) {
        const BlockIndex block = outbox.first_;
        std::byte* const events = arena_.payload(block);
        const auto count =
            block == outbox.last_ ? static_cast<std::uint32_t>((outbox.next_ - events) / type_.size) : per_block_;
        // Copying the short ones keeps every block but the last half full, however long a slow reader holds them.
        const bool adopted = count * 2 >= per_block_;
        adopted ? void(runs_.push_back({std::exchange(end_, end_ + count), events, count, block}))
                : copy_in(events, count);
        outbox.first_ = arena_.header(block).link;
        if (!adopted) arena_.give_back(block);
    }
    sent_ += end_ - start;
    enforce_limit();
    outbox.clear();
}

void EventLog::copy_in(const std::byte* events, std::uint64_t count) {
    while (count > 0) {
        if (runs_.empty() || runs_.back().count == per_block_ || runs_.back().first + runs_.back().count != end_) {
            const BlockIndex block = arena_.take(lane_, *this);
            runs_.push_back({end_, arena_.payload(block), 0, block});
        }
        Run& last = runs_.back();
        const auto fitting = static_cast<std::uint32_t>(std::min<std::uint64_t>(count, per_block_ - last.count));
        std::memcpy(last.events + std::size_t{last.count} * type_.size, events, std::size_t{fitting} * type_.size);
        events += std::size_t{fitting} * type_.size;
        last.count += fitting;
        end_ += fitting;
        count -= fitting;
    }
}

void EventLog::enforce_limit() {
    const std::uint64_t depth = end_ - needed();
    max_depth_ = std::max(max_depth_, std::min<std::uint64_t>(depth, options.limit));
    if (depth > options.limit) {
        // Also in a reliable channel, whose readers must not reach for what an outbox has let go.
        oldest_ = end_ - options.limit;
        delivered_ = std::max(delivered_, oldest_);
        lossy() ? void(dropped_ += depth - options.limit) : overflowed.store(true, std::memory_order_relaxed);
    }
    if (runs_.size() >= trim_at_) trim();
}

void EventLog::lose(std::uint64_t count) {
    sent_ += count;
    dropped_ += count;
    for (EventCursor* cursor : cursors_) cursor->missed_ += count;
}

void EventLog::deliver(std::uint64_t until) {
    // Without the test, readers that find nothing new would race.
    if (until > delivered_) delivered_ = until;
}

void EventLog::trim() {
    const std::uint64_t first_needed = needed();
    std::erase_if(runs_, [&](const Run& run) {
        const auto shows = [&](const EventCursor* cursor) {
            return cursor->shown_.begin < run.first + run.count && run.first < cursor->shown_.end;
        };
        if (run.first + run.count > first_needed || std::ranges::any_of(cursors_, shows)) return false;
        arena_.give_back(run.block);
        return true;
    });
    trim_at_ = 2 * runs_.size() + 64;
}

void EventLog::settle() {
    for (EventCursor* cursor : cursors_) cursor->shown_ = {this};
    if (!runs_.empty()) trim();
}

std::string EventLog::failure() const {
    if (!overflowed.load(std::memory_order_relaxed)) return {};
    std::string text = "the reliable channel " + std::string(type_.key->name) + " is past its limit of " +
                       std::to_string(options.limit) + " events";
    const auto slowest = std::ranges::min_element(cursors_, {}, &EventCursor::next_);
    if (slowest != cursors_.end() && (*slowest)->next_ < oldest_) {
        const std::string& name = (*slowest)->name;
        text += ", which wait for " + (name.empty() ? "a listener" : '"' + name.substr(0, name.rfind('#')) + '"');
    }
    return text + "; read it more often, raise the limit, or make it lossy";
}

ChannelReport EventLog::report() const {
    return {std::string(type_.key->name), options, sent_, dropped_, end_ - needed(), max_depth_, max_age};
}

std::vector<ReaderPlace> EventLog::places() const {
    std::vector<ReaderPlace> places;
    for (const EventCursor* cursor : cursors_) {
        const std::uint64_t first = std::max(cursor->next_, oldest_);
        const std::uint64_t missed = cursor->missed_ + (first - cursor->next_);
        if (!cursor->name.empty() && (first < delivered_ || missed > 0))
            places.push_back({cursor->name, end_ - first, missed});
    }
    std::ranges::sort(places, {}, &ReaderPlace::name);
    return places;
}

void EventLog::reset() {
    oldest_ = delivered_ = end_;
    for (EventCursor* cursor : cursors_) cursor->next_ = end_, cursor->missed_ = 0;
    overflowed.store(false, std::memory_order_relaxed);
    settle();
}

void EventLog::restore_places(std::span<const ReaderPlace> places) {
    for (EventCursor* cursor : cursors_) {
        const auto place = std::ranges::find(places, cursor->name, &ReaderPlace::name);
        const bool known = place != places.end() && !cursor->name.empty();
        // Nothing was needed before the cursor's present place, which is the start of what has been appended.
        cursor->next_ = known ? std::min(end_ - std::min(place->behind, end_ - cursor->next_), delivered_) : delivered_;
        cursor->missed_ = known ? place->missed : 0;
    }
}

} // namespace orrery::detail
