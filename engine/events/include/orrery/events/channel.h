#pragma once

// Each type of event has one channel. An event is trivially copyable, and at most 1,024 bytes: refer to anything
// larger by handle.

#include <cstdint>
#include <string>

namespace orrery {

/// The bucket that a channel's events wait in under a budget. P0 is not a channel: see `Alerts`.
enum class ChannelPriority : std::uint8_t {
    Physics = 1,
    Logic = 2,
    Render = 3, ///< These also travel with the snapshots.
};

enum class ChannelOverflow : std::uint8_t {
    Fail,       ///< Reliable: the run stops, with an error that names the channel.
    DropOldest, ///< Lossy: the newest stay, and each reader is told how many it missed.
};

struct ChannelOptions {
    ChannelPriority priority = ChannelPriority::Logic;
    ChannelOverflow overflow = ChannelOverflow::Fail;
    /// The most events that may wait for the slowest reader.
    std::uint32_t limit = 1U << 20;

    friend bool operator==(const ChannelOptions&, const ChannelOptions&) = default;
};

/// A channel's counters since the start.
struct ChannelReport {
    std::string name;
    ChannelOptions options;
    std::uint64_t sent = 0;
    std::uint64_t dropped = 0;
    std::uint64_t depth = 0; ///< Events that wait for delivery or for the slowest reader.
    std::uint64_t max_depth = 0;
    std::uint64_t max_age = 0; ///< The most ticks that a budget has held an event back.
};

} // namespace orrery
