#include "playback.h"

#include <algorithm>
#include <numeric>

namespace orrery::editor {
namespace {

// A checkpoint is a copy of the world, so a large world gets fewer.
constexpr std::size_t fewest_stops = 4;
constexpr std::size_t most_stops = 360;
constexpr std::size_t most_stopped_entities = 1'000'000;

} // namespace

Playback::Playback(App& app, Document& document, std::uint32_t checkpoint_ticks)
    : app_(app), document_(document), checkpoint_ticks_(std::max(checkpoint_ticks, 1U)) {}

Result<> Playback::play() {
    if (!playing()) {
        if (Result<> started = document_.play(); !started) return started;
        if (Result<> kept = add_stop(); !kept) return std::ignore = stop(), kept;
    }
    paused_ = false;
    return {};
}

Result<> Playback::step() {
    if (Result<> started = play(); !started) return started;
    pause();
    ++steps_;
    return {};
}

Result<> Playback::stop() {
    stops_.clear();
    tick_times_.clear();
    steps_ = 0;
    app_.clock().set_paused(false);
    return document_.stop();
}

Result<> Playback::scrub(std::uint64_t tick) {
    pause();
    // So that there is a way back to the present.
    const std::uint64_t now = app_.schedule().ticks();
    const bool edited = document_.edits().version() != kept_version_ && document_.edits().undo_label();
    if (playing() && (edited || stops_.empty() || now > stops_.back().tick)) {
        drop_stops_from(now);
        if (Result<> kept = add_stop(tick); !kept) return kept;
    }
    const auto found = std::ranges::find(stops_, tick, &Stop::tick);
    if (found == stops_.end()) return Error{"the timeline has no checkpoint of tick " + std::to_string(tick)};
    return found->checkpoint.restore();
}

void Playback::drop_stops_from(std::uint64_t tick) {
    while (!stops_.empty() && stops_.back().tick >= tick) stops_.pop_back();
    while (!tick_times_.empty() && tick_times_.back().tick > tick) tick_times_.pop_back();
}

Result<> Playback::after_tick(double microseconds) {
    const std::uint64_t tick = app_.schedule().ticks();
    drop_stops_from(tick);
    if (!tick_times_.empty() && tick_times_.back().tick == tick) tick_times_.pop_back();
    tick_times_.push_back({tick, static_cast<float>(microseconds)});
    if (!stops_.empty() && tick - stops_.back().tick < checkpoint_ticks_) return {};
    return add_stop();
}

Result<> Playback::add_stop(std::optional<std::uint64_t> spared) {
    Stop next{app_.schedule().ticks(), app_.world().entity_count(), SimulationCheckpoint(app_.schedule())};
    std::size_t entities = std::transform_reduce(stops_.begin(), stops_.end(), next.entities, std::plus(),
                                                 [](const Stop& stop) { return stop.entities; });
    while (stops_.size() >= fewest_stops && (stops_.size() >= most_stops || entities > most_stopped_entities) &&
           stops_.front().tick != spared) {
        entities -= stops_.front().entities;
        next.checkpoint = std::move(stops_.front().checkpoint); // For its memory.
        stops_.pop_front();
    }
    if (Result<> taken = next.checkpoint.take(); !taken) return taken;
    stops_.push_back(std::move(next));
    kept_version_ = document_.edits().version();
    while (!tick_times_.empty() && tick_times_.front().tick < stops_.front().tick) tick_times_.pop_front();
    return {};
}

} // namespace orrery::editor
