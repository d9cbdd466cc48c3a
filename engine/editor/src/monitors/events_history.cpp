#include "events_history.h"

#include <orrery/events/detail/bus.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace orrery::editor {

float EventHistory::Row::rate() const {
    const std::span<const float> recent = std::span(per_tick).last(std::min<std::size_t>(per_tick.size(), 60));
    return recent.empty() ? 0 : std::reduce(recent.begin(), recent.end()) / static_cast<float>(recent.size());
}

void EventHistory::record(std::uint64_t tick, const Events& events, const Alerts& alerts) {
    read_counters(events, alerts);
    // After going back, the ticks that came later are no longer history. After a jump ahead, none is.
    const std::uint64_t undone = tick <= last_tick_ + 1 ? last_tick_ + 1 - tick : kept_ticks;
    last_tick_ = tick;
    const auto add = [&](Row& row) {
        row.per_tick.resize(row.per_tick.size() - std::min<std::uint64_t>(undone, row.per_tick.size()));
        if (row.per_tick.size() == kept_ticks) row.per_tick.erase(row.per_tick.begin());
        row.per_tick.push_back(static_cast<float>(row.report.sent - std::exchange(row.counted, row.report.sent)));
    };
    for (auto& [log, row] : channels_) add(row);
    for (Bucket& bucket : buckets_) add(bucket.total);
}

void EventHistory::refresh(const Events& events, const Alerts& alerts) {
    read_counters(events, alerts);
    budget_ = events.budget();
}

void EventHistory::read_counters(const Events& events, const Alerts& alerts) {
    for (Bucket& bucket : buckets_) {
        bucket.total.report = {};
        bucket.total.held = 0;
        bucket.channels.clear();
    }
    const AlertReport raised = alerts.report();
    buckets_[0].total.report.sent = raised.raised;
    buckets_[0].total.report.dropped = raised.dropped;
    for (const detail::EventLog* const log : events.bus().logs()) {
        Row& row = channels_[log];
        row.report = log->report();
        row.held = log->end() - log->delivered();
        Bucket& bucket = buckets_[static_cast<std::size_t>(row.report.options.priority)];
        bucket.channels.push_back(&row);
        bucket.total.held += row.held;
        ChannelReport& total = bucket.total.report;
        total.sent += row.report.sent;
        total.dropped += row.report.dropped;
        total.depth += row.report.depth;
        total.max_depth = std::max(total.max_depth, row.report.max_depth);
        total.max_age = std::max(total.max_age, row.report.max_age);
    }
}

} // namespace orrery::editor
