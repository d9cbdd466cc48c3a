#include "stalling_renderer.h"

#include <orrery/core/hash.h>
#include <orrery/world/components.h>

#include <chrono>
#include <stdexcept>

namespace soak {
namespace {

using namespace orrery;

std::uint64_t checksum(const Snapshot& snapshot) {
    Hasher hasher;
    snapshot.table<WorldTransform>().each([&](Entity entity, const WorldTransform& transform) {
        hasher.add_bytes(&entity, sizeof entity);
        hasher.add_bytes(&transform, sizeof transform);
    });
    return hasher.digest();
}

} // namespace

Result<> StallingRenderer::open() {
    device_.keep_calls(false);
    Result<std::unique_ptr<Renderer>> renderer = Renderer::create(device_, {.shadow_size = 64});
    if (!renderer) return renderer.error();
    renderer_ = *std::move(renderer);
    frame_.size = {64, 36};
    const Result<rhi::Texture> target = device_.create_texture({.size = frame_.size, .target = true});
    if (!target) return target.error();
    frame_.target = *target;
    return {};
}

void StallingRenderer::read(const Snapshot& snapshot) {
    if (snapshot.tick() >= next_stall_) stall(snapshot);
    frame_.fraction = random_.unit();
    const Result<DrawnFrame> drawn = renderer_->draw(snapshot, frame_);
    if (!drawn) throw std::runtime_error(drawn.error().message);
    if (drawn->statistics.drawn > 0) ++tally_.frames;
}

void StallingRenderer::stall(const Snapshot& snapshot) {
    const std::uint64_t before = checksum(snapshot);
    std::unique_lock lock(mutex_);
    ticks_to_stall_ = 1 + random_.below(150);
    next_stall_ = snapshot.tick() + ticks_to_stall_ + random_.below(300);
    // The ticks may never come: the run can end, or be waiting for this very snapshot.
    resumed_.wait_for(lock, std::chrono::milliseconds(30), [&] { return ticks_to_stall_ == 0; });
    lock.unlock();
    if (checksum(snapshot) != before) throw std::runtime_error("a snapshot changed while it was held");
    ++tally_.stalls;
}

void StallingRenderer::note_tick() {
    const std::scoped_lock lock(mutex_);
    if (ticks_to_stall_ == 0) return;
    if (--ticks_to_stall_ == 0) resumed_.notify_one();
}

Result<> StallingRenderer::close() {
    renderer_.reset();
    device_.destroy(frame_.target);
    const std::vector<std::string> mistakes = device_.mistakes();
    return mistakes.empty() ? Result<>{} : Error{"the device was misused: " + mistakes.front()};
}

} // namespace soak
