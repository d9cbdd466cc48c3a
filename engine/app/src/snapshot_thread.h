#pragma once

#include <orrery/app/run.h>
#include <orrery/snapshot/exchange.h>

#include <atomic>
#include <functional>
#include <thread>

namespace orrery::detail {

class Display;

/// The second thread: it leases the newest snapshot, calls the game's readers, and draws it if there is a display.
class SnapshotThread {
public:
    using Reader = std::function<void(const Snapshot&)>;

    SnapshotThread(SnapshotExchange& exchange, std::vector<Reader> readers, Display* display, Latency latency);
    ~SnapshotThread();
    SnapshotThread(const SnapshotThread&) = delete;
    SnapshotThread& operator=(const SnapshotThread&) = delete;

    std::thread& thread() { return thread_; }

    /// Whether a reader has thrown, or drawing has failed.
    bool failed() const { return failed_.load(std::memory_order_relaxed); }

    /// Ends a frame of the app. With `Latency::SameFrame`, waits until the thread has handled it.
    void end_frame(float fraction);

    /// Waits until the last snapshot has been read, and ends the thread.
    Result<SnapshotReport> finish();

private:
    void run();
    /// False once it is time to stop.
    bool await_frame(std::optional<float>& fraction);
    void handle_frame(std::optional<float> fraction);
    void read(const SnapshotLease& snapshot);
    void join();

    SnapshotExchange& exchange_;
    std::vector<Reader> readers_;
    Display* display_;
    Latency latency_;

    // The thread's own, until the join.
    std::uint64_t seen_ = 0;
    SnapshotReport report_;
    std::string culprit_ = "a reader of snapshots";
    std::string failure_;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::optional<float> wanted_;      // The fraction of a frame that the app waits for.
    std::atomic<bool> failed_ = false; // Set under the mutex. Relaxed elsewhere, where it is only a hint to stop.
    std::stop_source stop_;
    std::thread thread_;
};

} // namespace orrery::detail
