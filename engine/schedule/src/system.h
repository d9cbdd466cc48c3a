#pragma once

#include <orrery/schedule/detail/graph.h>
#include <orrery/schedule/schedule.h>

#include <array>
#include <optional>

namespace orrery::detail {

using Clock = std::chrono::steady_clock;

/// What one call of a system leaves behind. It has cache lines of its own.
struct Shard {
    explicit Shard(CommandMemory& memory) : commands(memory) {}

    CommandList commands;
    std::vector<std::unique_ptr<Outbox>> outboxes;
    Clock::time_point start;
    Clock::time_point end;
    unsigned worker = 0;
};

/// An asset without which a system is parked.
struct Need {
    AnyAssetHold asset;
    std::filesystem::path path; ///< Until it has been requested.
    TypeKey type = nullptr;
};

struct System {
    bool exclusive() const { return body->signature.takes_world; }
    bool parallel() const { return shard_size.has_value(); }
    bool by_rows() const { return parallel() && !body->signature.inbox_first; }

    // As declared.
    std::string name;
    std::unique_ptr<Callable> body;
    std::vector<std::unique_ptr<Callable>> conditions;
    std::vector<Need> needs;
    Phase phase = Phase::Gameplay;
    std::vector<std::string> after;
    std::vector<std::string> before;
    std::optional<std::uint32_t> shard_size;
    std::uint32_t period = 1;
    std::uint32_t offset = 0;
    bool then_barrier = false;
    bool opens_phase = false; ///< Documented to come first, so strict mode has nothing to say of it.
    std::uint64_t name_hash = 0;
    std::uint32_t trace_name = 0;
    bool planned = false;

    // For the current tick.
    Time time;
    const Assets* assets = nullptr; ///< If it has needs.
    Driver driver{};
    std::uint32_t shard_count = 1;
    bool runs = false;
    std::vector<std::unique_ptr<Shard>> shards;

    // Since it was added.
    std::uint64_t run_count = 0;
    std::uint32_t last_shard_count = 0;
    Clock::duration total_time{};
    Clock::duration longest_time{};
    std::array<Clock::duration, RecentTime::window> recent_times{}; ///< A ring, by `run_count`.
};

} // namespace orrery::detail
