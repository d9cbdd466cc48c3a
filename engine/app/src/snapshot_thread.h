#pragma once

#include <orrery/app/run.h>
#include <orrery/snapshot/exchange.h>

#include <atomic>
#include <functional>
#include <thread>

namespace orrery::detail {

/// The second thread: it leases the newest snapshot, goes through what would be drawn, and calls the game's readers.
class SnapshotThread {
public:
    using Reader = std::function<void(const Snapshot&)>;

    SnapshotThread(SnapshotExchange& exchange, std::vector<Reader> readers);

    /// Whether a reader has thrown.
    bool failed() const { return failed_.load(std::memory_order_relaxed); }

    /// Waits until the last snapshot has been read, and ends the thread.
    Result<SnapshotReport> finish();

private:
    void read_until(const std::stop_token& stop);

    SnapshotExchange& exchange_;
    std::vector<Reader> readers_;
    SnapshotReport report_;
    std::string failure_;
    std::atomic<bool> failed_ = false; // Relaxed: only a hint to stop. The join is what hands over `failure_`.
    std::jthread thread_;
};

} // namespace orrery::detail
