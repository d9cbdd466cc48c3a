#include "arena.h"

#include <algorithm>
#include <cstring>

namespace orrery::detail {

std::span<const std::byte> EventRange::take_run() {
    const std::size_t size = log->type_.size;
    if (aside) return {aside, (end - std::exchange(begin, end)) * size};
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
    if (log_.deaf(*this)) return shown_ = {&log_};
    if (!aside_.empty()) [[unlikely]] {
        set_aside();
        shown_aside_.clear();
        shown_aside_.swap(aside_);
        const std::uint64_t count = shown_aside_.size() / log_.type_.size;
        return shown_ = {&log_, next_ - count, next_, std::exchange(missed_, 0), shown_aside_.data()};
    }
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

void EventCursor::skip() {
    next_ = log_.delivered_;
    missed_ = 0;
    aside_.clear();
}

void EventCursor::set_aside() {
    EventRange rest{&log_, std::max(next_, log_.oldest_), log_.delivered_};
    missed_ += rest.begin - std::exchange(next_, rest.end);
    while (!rest.empty()) {
        const std::span<const std::byte> run = rest.take_run();
        aside_.insert(aside_.end(), run.begin(), run.end());
    }
    const std::size_t most = std::size_t{log_.options.limit} * log_.type_.size;
    if (aside_.size() <= most) return;
    missed_ += (aside_.size() - most) / log_.type_.size;
    aside_.erase(aside_.begin(), aside_.end() - static_cast<std::ptrdiff_t>(most));
    if (!log_.lossy()) log_.overflowed.store(true, std::memory_order_relaxed);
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
    for (const EventCursor* cursor : cursors_) {
        if (!deaf(*cursor)) first = std::min(first, cursor->next_);
    }
    return std::max(first, oldest_);
}

void EventLog::append(const std::byte* events, std::uint64_t count) {
    copy_in(events, count);
    if (!repeating_) sent_ += count;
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
    if (!repeating_) sent_ += end_ - start;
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
        if (!lossy()) overflowed.store(true, std::memory_order_relaxed);
        if (lossy() && !repeating_) dropped_ += depth - options.limit;
    }
    if (runs_.size() >= trim_at_) trim();
}

void EventLog::lose(std::uint64_t count) {
    if (!repeating_) sent_ += count, dropped_ += count;
    for (EventCursor* cursor : cursors_) {
        if (!deaf(*cursor)) cursor->missed_ += count;
    }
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
    for (EventCursor* cursor : cursors_) cursor->skip();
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

void EventLog::copy_to(LogCopy& copy) {
    EventRange rest{this, delivered_, end_};
    const auto is_named = [](const EventCursor* cursor) { return !cursor->name.empty(); };
    copy.places.resize(std::ranges::count_if(cursors_, is_named));
    auto place = copy.places.begin();
    for (const EventCursor* cursor : cursors_) {
        if (!is_named(cursor)) continue;
        const std::uint64_t first = std::max(cursor->next_, oldest_);
        place->name = cursor->name;
        place->behind = end_ - first;
        place++->missed = cursor->missed_ + (first - cursor->next_);
        rest.begin = std::min(rest.begin, first);
    }
    copy.log = this;
    copy.end = end_;
    copy.held = end_ - delivered_;
    for (copy.events.clear(); !rest.empty();) {
        const std::span<const std::byte> run = rest.take_run();
        copy.events.insert(copy.events.end(), run.begin(), run.end());
    }
}

void EventLog::restore(const LogCopy& copy) {
    for (EventCursor* cursor : cursors_) {
        if (cursor->name.empty() && !repeating_) cursor->set_aside();
    }
    oldest_ = delivered_ = end_;
    settle();
    copy_in(copy.events.data(), copy.events.size() / type_.size);
    delivered_ = end_ - copy.held;
    for (EventCursor* cursor : cursors_) {
        const auto place = std::ranges::find(copy.places, cursor->name, &ReaderPlace::name);
        cursor->next_ = place != copy.places.end() ? end_ - place->behind : delivered_;
        if (!cursor->name.empty()) cursor->missed_ = place != copy.places.end() ? place->missed : 0;
    }
}

void EventLog::set_repeating(bool repeating) {
    if (std::exchange(repeating_, repeating) == repeating) return;
    for (EventCursor* cursor : cursors_) {
        if (cursor->name.empty()) repeating ? cursor->set_aside() : void(cursor->next_ = delivered_);
    }
}

bool EventLog::simulated() const {
    return awaited || std::ranges::any_of(cursors_, [](const EventCursor* cursor) { return !cursor->name.empty(); });
}

} // namespace orrery::detail
