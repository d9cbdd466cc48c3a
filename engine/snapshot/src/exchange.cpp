#include <orrery/snapshot/exchange.h>

#include <orrery/core/assert.h>

#include <algorithm>
#include <utility>

namespace orrery {

SnapshotLease::~SnapshotLease() {
    if (exchange_) exchange_->release(slot_);
}

SnapshotLease::SnapshotLease(SnapshotLease&& other) noexcept
    : exchange_(std::exchange(other.exchange_, nullptr)), slot_(other.slot_), sequence_(other.sequence_) {}

SnapshotLease& SnapshotLease::operator=(SnapshotLease&& other) noexcept {
    SnapshotLease taken(std::move(other));
    std::swap(exchange_, taken.exchange_);
    std::swap(slot_, taken.slot_);
    std::swap(sequence_, taken.sequence_);
    return *this;
}

const Snapshot& SnapshotLease::operator*() const {
    ORRERY_CHECK(exchange_, "this lease holds no snapshot; test it before use");
    return exchange_->slots_[slot_].snapshot;
}

SnapshotExchange::SnapshotExchange(std::size_t slots) {
    ORRERY_CHECK(slots >= 2 && slots <= max_slots, "use from 2 to 8 snapshot slots");
    slots_ = std::vector<Slot>(slots);
}

SnapshotExchange::~SnapshotExchange() {
    ORRERY_CHECK(std::ranges::none_of(slots_, &Slot::leases), "release every snapshot lease before its exchange ends");
}

void SnapshotExchange::publish(FunctionRef<void(Snapshot&, std::size_t)> fill) {
    std::unique_lock lock(mutex_);
    // The oldest, so that all slots are in use and none has to catch up from far behind.
    std::size_t chosen = max_slots;
    released_.wait(lock, [&] {
        for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
            if (slots_[slot].leases > 0 || (sequence_ > 0 && slot == newest_)) continue;
            if (chosen == max_slots || slots_[slot].sequence < slots_[chosen].sequence) chosen = slot;
        }
        return chosen != max_slots;
    });
    lock.unlock();

    // Readers lease only the newest, so nobody can reach this slot now.
    fill(slots_[chosen].snapshot, chosen);

    lock.lock();
    slots_[chosen].sequence = ++sequence_;
    const auto unpinned = unpin_if_free(std::exchange(newest_, chosen));
    lock.unlock();
    published_.notify_all();
}

std::uint64_t SnapshotExchange::published() const {
    const std::scoped_lock lock(mutex_);
    return sequence_;
}

SnapshotLease SnapshotExchange::lease() {
    const std::scoped_lock lock(mutex_);
    return sequence_ > 0 ? lease_newest() : SnapshotLease{};
}

SnapshotLease SnapshotExchange::lease_after(std::uint64_t sequence, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    return published_.wait(lock, stop, [&] { return sequence_ > sequence; }) ? lease_newest() : SnapshotLease{};
}

SnapshotLease SnapshotExchange::lease_newest() {
    ++slots_[newest_].leases;
    return {*this, newest_, sequence_};
}

void SnapshotExchange::release(std::size_t slot) {
    std::shared_ptr<const detail::AssetPins> unpinned;
    const std::scoped_lock lock(mutex_);
    --slots_[slot].leases;
    unpinned = unpin_if_free(slot);
    released_.notify_one();
}

/// The caller lets go of the result after the mutex, since that may free large assets.
std::shared_ptr<const detail::AssetPins> SnapshotExchange::unpin_if_free(std::size_t slot) {
    return slot != newest_ && slots_[slot].leases == 0 ? std::move(slots_[slot].snapshot.pins_) : nullptr;
}

} // namespace orrery
