#include "bus_parts.h"

#include <algorithm>

namespace orrery {
namespace detail {

Bus::Bus() : arena_(std::make_unique<Arena>()), intake_(std::make_unique<Intake>()) {}

Bus::~Bus() = default;

Bus::Channel& Bus::channel(EventType type) {
    const std::scoped_lock lock(mutex_);
    for (const auto& known : channels_) {
        if (known->log.type().key == type.key) return *known;
    }
    channels_.push_back(std::make_unique<Channel>(type, *arena_));
    channel_count_.store(channels_.size(), std::memory_order_relaxed);
    return *channels_.back();
}

EventLog& Bus::log(EventType type) {
    return channel(type).log;
}

std::span<EventLog* const> Bus::logs() {
    if (sorted_.size() != channel_count_.load(std::memory_order_relaxed)) {
        const std::scoped_lock lock(mutex_);
        sorted_.clear();
        for (const auto& known : channels_) sorted_.push_back(&known->log);
        std::ranges::stable_sort(sorted_, {}, [](const EventLog* each) { return each->type().key->name; });
    }
    return sorted_;
}

void Bus::add_workers(unsigned count) {
    while (lanes_.size() < count) lanes_.push_back(std::make_unique<Lane>());
}

void Bus::offer(EventLog& log) {
    if (log.delivered() == log.end()) return;
    budgeted() && !log.outside_budget ? buckets_.hold(log, tick_) : log.deliver(log.end());
}

Result<> Bus::barrier() {
    const auto check = [&]() -> Result<> {
        for (const EventLog* each : logs()) {
            if (each->overflowed.load(std::memory_order_relaxed)) return Error{each->failure()};
        }
        return {};
    };
    if (Result<> sound = check(); !sound) return sound;
    if (allowance_ > 0) allowance_ -= buckets_.serve(allowance_, tick_, budget_.aging);
    if (handled_.empty()) return {};
    // By index, since a handler may add another.
    for (std::size_t index = 0; index < handled_.size(); ++index) { // NOLINT(modernize-loop-convert)
        call_handlers(*handled_[index]);
    }
    return check();
}

void Bus::call_handlers(Channel& channel) {
    // All latch first, so that what one sends reaches each of them in the next round.
    for (Channel::Handler& handler : channel.handlers) handler.cursor.latch();
    channel.in_handlers = true;
    auto handler = channel.handlers.begin();
    std::uint64_t begun = 0;
    try {
        for (; handler != channel.handlers.end(); ++handler, begun = 0) {
            if (const EventRange& range = handler->cursor.shown(); range.begin < range.end) handler->call(range, begun);
        }
    } catch (...) {
        for (; handler != channel.handlers.end(); ++handler, begun = 0) handler->cursor.unlatch(begun);
        channel.in_handlers = false;
        throw;
    }
    channel.in_handlers = false;
}

void Bus::reset(std::uint64_t tick) {
    tick_ = tick;
    buckets_.clear();
    for (EventLog* each : logs()) each->reset();
}

void Bus::set_repeating(bool repeating) {
    repeating_ = repeating;
    fed_again_.clear();
    for (EventLog* each : logs()) each->set_repeating(repeating);
}

void Bus::copy_to(BusCopy& copy) {
    const std::span<EventLog* const> all = logs();
    copy.logs.resize(all.size());
    for (std::size_t index = 0; index < all.size(); ++index) all[index]->copy_to(copy.logs[index]);
    copy.buckets = buckets_;
    copy.budget = budget_;
    copy.tick = tick_;
}

void Bus::restore(const BusCopy& copy) {
    buckets_ = copy.buckets;
    budget_ = copy.budget;
    tick_ = copy.tick;
    // Both are in the same order, and no channel ever goes.
    auto saved = copy.logs.begin();
    for (EventLog* each : logs()) {
        if (saved == copy.logs.end() || saved->log != each) {
            each->restore({});
            continue;
        }
        each->restore(*saved);
        buckets_.renumber(*each, each->end() - saved++->end);
    }
}

} // namespace detail

Events::Events() : bus_(std::make_shared<detail::Bus>()) {}

// Here, since a handler may hold a sender, which holds the bus.
Events::~Events() {
    for (detail::Bus::Channel* channel : bus_->handled_) channel->handlers.clear();
}

void Events::configure(detail::EventType type, const ChannelOptions& options) {
    detail::Bus::Channel& channel = bus_->channel(type);
    const std::scoped_lock lock(bus_->mutex_);
    ORRERY_CHECK(options.limit > 0, "give a channel a limit of at least one event");
    ORRERY_CHECK(options.priority >= ChannelPriority::Physics && options.priority <= ChannelPriority::Render,
                 "a channel's priority is Physics, Logic or Render; for P0, raise an alert");
    channel.configured = true;
    if (options == channel.log.options) return;
    ORRERY_CHECK(!channel.has_sender && channel.log.end() == 0,
                 "configure the channel " + std::string(type.key->name) + " before its first event or sender");
    channel.log.options = options;
    bus_->render_cursors_.remove_if([&](const detail::EventCursor& cursor) { return &cursor.log() == &channel.log; });
    if (bus_->follows_render_ && options.priority == ChannelPriority::Render)
        bus_->render_cursors_.emplace_back(channel.log);
}

EventBudget Events::budget() const {
    return bus_->budget_;
}

void Events::set_budget(const EventBudget& budget) {
    bus_->budget_ = budget;
    bus_->allowance_ = std::min<std::uint64_t>(bus_->allowance_, budget.events_per_tick);
    if (!bus_->budgeted()) bus_->buckets_.serve(~std::uint64_t{0}, bus_->tick_, budget.aging);
}

void Events::send(detail::EventType type, const void* event, bool at_once) {
    detail::Bus::Channel& channel = bus_->channel(type);
    channel.log.append(static_cast<const std::byte*>(event), 1);
    if (!at_once || channel.in_handlers) return bus_->offer(channel.log);
    channel.log.deliver(channel.log.end());
    detail::Bus::call_handlers(channel);
}

void Events::add_handler(detail::EventType type, detail::EventHandler handler) {
    detail::Bus::Channel& channel = bus_->channel(type);
    if (channel.handlers.empty()) bus_->handled_.push_back(&channel);
    const std::string name = "handler#" + std::to_string(channel.handlers.size());
    channel.handlers.emplace_back(channel.log, std::move(handler)).cursor.name = name;
}

std::shared_ptr<detail::EventCursor> Events::add_listener(detail::EventType type) {
    return {new detail::EventCursor(bus_->log(type)),
            [bus = bus_](const detail::EventCursor* cursor) { delete cursor; }};
}

std::shared_ptr<detail::Producer> Events::add_producer(detail::EventType type, bool each_frame) {
    return {&bus_->lease(type, each_frame), [bus = bus_](detail::Producer* producer) {
                const std::scoped_lock lock(bus->mutex_);
                producer->in_use = false;
            }};
}

std::vector<ChannelReport> Events::report() const {
    std::vector<ChannelReport> rows;
    for (const detail::EventLog* log : bus_->logs()) rows.push_back(log->report());
    return rows;
}

} // namespace orrery
