#pragma once

#include <orrery/core/function_ref.h>
#include <orrery/snapshot/snapshot.h>

#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace orrery {

class SnapshotExchange;

/// Keeps one snapshot readable and unchanged until it is destroyed, which must be before its exchange is.
class SnapshotLease {
public:
    SnapshotLease() = default;
    ~SnapshotLease();
    SnapshotLease(SnapshotLease&& other) noexcept;
    SnapshotLease& operator=(SnapshotLease&& other) noexcept;

    explicit operator bool() const { return exchange_ != nullptr; }
    const Snapshot& operator*() const;
    const Snapshot* operator->() const { return &**this; }

    /// Which publication this is, from 1. A gap shows how many the reader skipped.
    std::uint64_t sequence() const { return sequence_; }

private:
    friend class SnapshotExchange;

    SnapshotLease(SnapshotExchange& exchange, std::size_t slot, std::uint64_t sequence)
        : exchange_(&exchange), slot_(slot), sequence_(sequence) {}

    SnapshotExchange* exchange_ = nullptr;
    std::size_t slot_ = 0;
    std::uint64_t sequence_ = 0;
};

/// Hands snapshots from one writing thread to readers on any other.
///
/// The writer needs a slot that is neither the newest nor leased. With two slots it waits for a reader that still
/// holds the older one; with three and one lease at a time it never waits. Each further lease needs a further slot.
class SnapshotExchange {
public:
    static constexpr std::size_t max_slots = 8;

    /// Aborts unless there are from 2 to `max_slots` slots.
    explicit SnapshotExchange(std::size_t slots = 3);
    /// Aborts while a lease lives.
    ~SnapshotExchange();

    std::size_t slots() const { return slots_.size(); }

    /// Calls `fill(snapshot, slot)` on a free slot, which still holds what was last written to it, and then makes that
    /// the newest. A slot gives up the publisher's assets as soon as it is neither the newest nor leased.
    void publish(FunctionRef<void(Snapshot&, std::size_t slot)> fill);

    /// How many snapshots have been published.
    std::uint64_t published() const;

    /// The newest snapshot; empty before the first.
    [[nodiscard]] SnapshotLease lease();

    /// The newest snapshot, once there is one past `sequence`. Empty if `stop` is requested and there is none.
    [[nodiscard]] SnapshotLease lease_after(std::uint64_t sequence, const std::stop_token& stop);

private:
    friend class SnapshotLease;

    struct alignas(detail::cache_line) Slot {
        Snapshot snapshot;
        std::uint64_t sequence = 0;
        unsigned leases = 0;
    };

    SnapshotLease lease_newest();
    void release(std::size_t slot);
    std::shared_ptr<const detail::AssetPins> unpin_if_free(std::size_t slot);

    // Guards everything but the snapshots, and is never held while one is written or read.
    mutable std::mutex mutex_;
    std::condition_variable_any published_;
    std::condition_variable released_;
    std::vector<Slot> slots_;
    std::size_t newest_ = 0;
    std::uint64_t sequence_ = 0;
};

} // namespace orrery
