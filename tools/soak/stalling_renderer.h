#pragma once

#include "tally.h"

#include <orrery/core/random.h>
#include <orrery/render/renderer.h>
#include <orrery/rhi/null_device.h>

#include <condition_variable>
#include <mutex>

namespace soak {

/// The real renderer, on a device that completes no frame until it is waited for. Now and then it holds a snapshot
/// while the game runs on, and only then draws it, with whatever has been unloaded meanwhile.
class StallingRenderer {
public:
    StallingRenderer(orrery::RandomStream random, Tally& tally) : random_(random), tally_(tally) {}

    orrery::Result<> open();

    /// On the second thread. Throws if a frame fails, or if the snapshot changes while it is held.
    void read(const orrery::Snapshot& snapshot);

    /// On the app's thread, for each tick.
    void note_tick();

    /// Once the second thread has ended. Fails if the device was misused.
    orrery::Result<> close();

private:
    void stall(const orrery::Snapshot& snapshot);

    orrery::RandomStream random_;
    Tally& tally_;
    orrery::rhi::NullDevice device_{orrery::rhi::Completion::OnWait};
    std::unique_ptr<orrery::Renderer> renderer_;
    orrery::Frame frame_;
    std::uint64_t next_stall_ = 0;

    std::mutex mutex_;
    std::condition_variable resumed_;
    std::uint64_t ticks_to_stall_ = 0;
};

} // namespace soak
