#include "snapshot_thread.h"

#include "display.h"

#include <orrery/platform/detail/zone.h>
#include <orrery/scene/model.h>

namespace orrery::detail {
namespace {

void survey(const Snapshot& snapshot, SnapshotReport& report) {
    const SnapshotTable<WorldTransform> transforms = snapshot.table<WorldTransform>();
    Hasher hasher;
    report.meshes = 0;
    snapshot.table<MeshInstance>().each(
        [&](Entity entity, const MeshInstance&) { report.meshes += transforms.get(entity) ? 1 : 0; });
    transforms.each([&](Entity, const WorldTransform& transform) { hasher.add_bytes(&transform, sizeof transform); });
    report.checksum = hasher.digest();
    report.bounds = {};
    snapshot.table<WorldBounds>().each([&](Entity, const WorldBounds& bounds) { report.bounds.enclose(bounds); });
}

} // namespace

SnapshotThread::SnapshotThread(SnapshotExchange& exchange, std::vector<Reader> readers, Display* display,
                               Latency latency)
    : exchange_(exchange), readers_(std::move(readers)), display_(display), latency_(latency), thread_([this] {
          run();
      }) {}

SnapshotThread::~SnapshotThread() {
    join();
}

void SnapshotThread::run() try {
    for (std::optional<float> fraction; await_frame(fraction);) {
        handle_frame(fraction);
        if (!fraction) continue;
        const std::scoped_lock lock(mutex_);
        wanted_.reset();
        changed_.notify_all();
    }
    const SnapshotLease last = exchange_.lease();
    read(last);
    if (display_) survey(*last, report_); // Without one, `read` has.
} catch (...) {
    failure_ = describe_exception(std::current_exception());
    const std::scoped_lock lock(mutex_);
    failed_.store(true, std::memory_order_relaxed);
    changed_.notify_all();
}

bool SnapshotThread::await_frame(std::optional<float>& fraction) {
    if (latency_ == Latency::OneFrame) return !stop_.stop_requested();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, stop_.get_token(), [&] { return wanted_.has_value(); });
    fraction = wanted_;
    return fraction.has_value();
}

void SnapshotThread::handle_frame(std::optional<float> fraction) {
    if (!display_) return read(fraction ? exchange_.lease() : exchange_.lease_after(seen_, stop_.get_token()));

    const auto require = [&](const Result<>& result) {
        if (result) return;
        culprit_ = "drawing";
        throw_failure(result.error());
    };
    // No snapshot is held while it waits for the display.
    const Result<bool> visible = display_->begin_frame();
    if (!visible) require(visible.error());
    {
        ORRERY_ZONE("draw");
        const SnapshotLease snapshot = exchange_.lease();
        read(snapshot);
        require(display_->draw(*snapshot, fraction));
    }
    require(display_->present());
    if (!*visible) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

void SnapshotThread::read(const SnapshotLease& snapshot) {
    if (!snapshot || std::exchange(seen_, snapshot.sequence()) == snapshot.sequence()) return;
    ORRERY_ZONE("read snapshot");
    report_.tick = snapshot->tick();
    if (!display_) survey(*snapshot, report_); // It stands in for drawing.
    for (const Reader& reader : readers_) reader(*snapshot);
    ++report_.read;
}

void SnapshotThread::end_frame(float fraction) {
    if (latency_ == Latency::OneFrame) return;
    std::unique_lock lock(mutex_);
    wanted_ = fraction;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !wanted_ || failed(); });
}

void SnapshotThread::join() {
    stop_.request_stop();
    if (thread_.joinable()) thread_.join();
}

Result<SnapshotReport> SnapshotThread::finish() {
    join();
    if (failed()) return Error{culprit_ + " failed on tick " + std::to_string(report_.tick) + ": " + failure_};
    report_.published = exchange_.published();
    return report_;
}

} // namespace orrery::detail
