#pragma once

#include <orrery/events/alerts.h>
#include <orrery/events/events.h>

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace orrery::detail {
class EventLog;
}

namespace orrery::editor {

/// The counters of the channels and buckets, and how many events each had in the last ticks.
class EventHistory {
public:
    static constexpr std::size_t kept_ticks = 600;

    struct Row {
        /// The mean over the last 60 ticks.
        float rate() const;

        ChannelReport report;
        std::uint64_t held = 0;      ///< Of those that are queued, the ones that the budget has yet to deliver.
        std::vector<float> per_tick; ///< The last is of `last_tick`. A newer channel has fewer.
        std::uint64_t counted = 0;   ///< How many of those sent have gone into that.
    };

    struct Bucket {
        /// The sums of its channels, but the greatest of their peaks. For P0, the alerts.
        Row total;
        std::vector<const Row*> channels; ///< By name.
    };

    /// Call it after every tick. What was sent since the last one counts for this one.
    void record(std::uint64_t tick, const Events& events, const Alerts& alerts);
    /// Brings the counters and the budget up to date.
    void refresh(const Events& events, const Alerts& alerts);

    /// P0 to P3.
    std::span<const Bucket, 4> buckets() const { return buckets_; }
    std::uint64_t last_tick() const { return last_tick_; }
    const EventBudget& budget() const { return budget_; }

private:
    void read_counters(const Events& events, const Alerts& alerts);

    std::map<const detail::EventLog*, Row> channels_; // No channel ever goes.
    std::array<Bucket, 4> buckets_;
    std::uint64_t last_tick_ = 0;
    EventBudget budget_;
};

} // namespace orrery::editor
