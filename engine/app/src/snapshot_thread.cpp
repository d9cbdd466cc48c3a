#include "snapshot_thread.h"

#include <orrery/scene/model.h>

namespace orrery::detail {
namespace {

void survey(const Snapshot& snapshot, SnapshotReport& report) {
    const SnapshotTable<WorldTransform> transforms = snapshot.table<WorldTransform>();
    Hasher hasher;
    report.tick = snapshot.tick();
    report.meshes = 0;
    snapshot.table<MeshInstance>().each(
        [&](Entity entity, const MeshInstance&) { report.meshes += transforms.find(entity) ? 1 : 0; });
    transforms.each([&](Entity, const WorldTransform& transform) { hasher.add_bytes(&transform, sizeof transform); });
    report.checksum = hasher.digest();
    report.bounds = {};
    snapshot.table<WorldBounds>().each([&](Entity, const WorldBounds& bounds) { report.bounds.enclose(bounds); });
}

} // namespace

SnapshotThread::SnapshotThread(SnapshotExchange& exchange, std::vector<Reader> readers)
    : exchange_(exchange),
      readers_(std::move(readers)),
      thread_([this](const std::stop_token& stop) { read_until(stop); }) {}

void SnapshotThread::read_until(const std::stop_token& stop) {
    try {
        for (std::uint64_t seen = 0; const SnapshotLease snapshot = exchange_.lease_after(seen, stop);) {
            seen = snapshot.sequence();
            survey(*snapshot, report_);
            for (const Reader& reader : readers_) reader(*snapshot);
            ++report_.read;
        }
        return;
    } catch (...) {
        failure_ = describe_exception(std::current_exception());
    }
    failed_.store(true, std::memory_order_relaxed);
}

Result<SnapshotReport> SnapshotThread::finish() {
    thread_.request_stop();
    thread_.join();
    if (failed())
        return Error{"a reader of snapshots failed on tick " + std::to_string(report_.tick) + ": " + failure_};
    report_.published = exchange_.published();
    return report_;
}

} // namespace orrery::detail
