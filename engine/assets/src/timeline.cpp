// Going back in time, and repeating the arrivals of another run. A rewind undoes nothing: the assets stay as they are,
// and only seem to go through their states again.

#include "store.h"

#include <orrery/assets/detail/asset_access.h>

#include <algorithm>

namespace orrery::detail {

void AssetStore::set_rewind_window(std::uint32_t ticks) {
    forget_past();
    last_tick_.reset();
    rewind_window_ = ticks;
}

void AssetStore::forget_past() {
    past_.clear();
    future_.clear();
    any_unused_ = false;
    for (const auto& [serial, entry] : wholes_) {
        Origin& origin = *entry->origin;
        if (origin.seems) show(*entry, std::nullopt);
        if (origin.attempt) origin.attempt->held_until = 0;
        origin.unused_since.reset();
    }
}

void AssetStore::remember(const Happening& happening) {
    if (rewind_window_ > 0) past_.push_back(happening);
}

void AssetStore::remember_reports() {
    for (const AssetChanged& change : unreported_) {
        const Entry* const whole = whole_of(change.bits);
        remember({.tick = now(), .in_advance = true, .whole = whole ? whole->bits : change.bits, .report = change});
    }
    const auto in_window = [&](const Happening& happening) { return happening.tick + rewind_window_ >= now(); };
    past_.erase(past_.begin(), std::ranges::find_if(past_, in_window));
}

void AssetStore::rewind(std::uint64_t tick) {
    if (tick >= now()) return;
    for (const AssetChanged& change : std::exchange(unreported_, {}))
        past_.push_back({.tick = now() + 1, .in_advance = true, .whole = change.bits, .report = change});
    const auto undone = std::ranges::find_if(past_, [&](const Happening& happening) { return happening.tick > tick; });
    for (auto happening = past_.end(); happening != undone;) {
        // Before it was asked for nobody has its handle, so it may as well seem to be loading.
        if (Entry* const whole = find((--happening)->whole); whole && !happening->report)
            show(*whole, happening->from == LoadState::Absent ? LoadState::Loading : happening->from);
    }
    future_.insert(future_.begin(), undone, past_.end());
    past_.erase(undone, past_.end());

    for (const std::uint64_t bits : in_flight_) {
        const Entry* const entry = find(bits);
        if (Attempt* const attempt = entry && entry->origin ? entry->origin->attempt.get() : nullptr)
            attempt->held_until = std::max(attempt->held_until, clock);
    }
    clock -= std::min(clock, now() - tick);
    last_tick_ = tick;
}

bool AssetStore::hidden(const Entry& entry) {
    return entry.whole && entry.whole->origin->seems.value_or(LoadState::Ready) != LoadState::Ready;
}

void AssetStore::show(Entry& whole, std::optional<LoadState> seems) {
    whole.origin->seems = seems;
    const auto update = [&](const Entry& entry) {
        const void* const value = hidden(entry) ? nullptr : entry.value.get();
        if (std::exchange(slots[Handle<void>(entry.bits).index()].value, value) != value) forget_pin(entry);
    };
    update(whole);
    for (const std::uint64_t part : whole.origin->parts) update(*find(part));
}

/// Makes those of the undone happenings that are due happen now, in order.
void AssetStore::repeat(FunctionRef<bool(const Happening&)> is_due) {
    const std::size_t first = past_.size();
    std::erase_if(future_, [&](const Happening& happening) {
        if (!is_due(happening)) return false;
        past_.push_back(happening);
        if (happening.tick >= now()) past_.back().tick = now(), past_.back().in_advance = advancing_;
        return true;
    });
    for (const Happening& happening : std::span(past_).subspan(first)) {
        if (happening.report) {
            reported_.push_back(*happening.report);
        } else if (Entry* const whole = find(happening.whole)) {
            const bool more = std::ranges::any_of(
                future_, [&](const Happening& later) { return later.whole == happening.whole && !later.report; });
            show(*whole, more ? std::optional(happening.to) : std::nullopt);
        }
    }
}

void AssetStore::repeat_due() {
    // First what was asked for in the last tick by a task or from outside, neither of which asks again.
    repeat([&](const Happening& happening) { return happening.tick < now(); });
    repeat([&](const Happening& happening) { return happening.tick == now() && happening.in_advance; });
}

void AssetStore::catch_up(Entry* whole) {
    if (!whole || !whole->origin->seems) return;
    repeat([&](const Happening& happening) { return happening.whole == whole->bits && !happening.report; });
    for (const std::uint64_t bits : whole->origin->dependencies) catch_up(whole_of(bits));
}

/// A request or a load, for an asset that a rewind has set back.
void AssetStore::ask_again(Entry& whole, const Terms& terms) {
    if (terms.blocking) return catch_up(&whole);
    const auto next = std::ranges::find_if(
        future_, [&](const Happening& happening) { return happening.whole == whole.bits && !happening.report; });
    if (next == future_.end() || next->to != LoadState::Loading) return;
    const bool as_before = next->tick == now();
    repeat([&, first = true](const Happening& happening) mutable {
        return happening.whole == whole.bits && !happening.report && std::exchange(first, false);
    });
    if (as_before) return;
    // This is another future, and it need not wait for the tick at which the first one asked.
    if (Attempt* const attempt = whole.origin->attempt.get()) {
        attempt->held_until = 0;
        if (attempt->terms.due && terms.due) attempt->terms.due = terms.due;
    }
    hasten(&whole);
}

/// Moves all that is to come for an asset, and those that it needs, to the next tick.
void AssetStore::hasten(Entry* whole) {
    bool moved = false;
    for (Happening& happening : future_) {
        if (!whole || happening.whole != whole->bits || happening.tick <= now() + 1) continue;
        happening.tick = now() + 1;
        happening.in_advance = moved = true;
    }
    if (!moved) return;
    for (const std::uint64_t bits : whole->origin->dependencies) hasten(whole_of(bits));
}

/// Marks the unmarked assets that a checkpoint may still name. Until they go, each tick looks for a use of them.
void AssetStore::spare_recently_used(std::uint64_t tick) {
    any_unused_ = false;
    for (const auto& [serial, entry] : wholes_) {
        Origin& origin = *entry->origin;
        // A use that is simulated again is not a new one.
        if (origin.marked && origin.unused_since <= tick) origin.unused_since.reset();
        if (!origin.marked && !origin.seems && !origin.unused_since) origin.unused_since = tick;
        any_unused_ = any_unused_ || origin.unused_since;
    }
    for (const auto& [serial, entry] : wholes_) {
        const Origin& origin = *entry->origin;
        if (origin.seems || (origin.unused_since && tick <= *origin.unused_since + rewind_window_)) mark(entry->bits);
    }
}

void AssetStore::note_step(const Entry& entry, LoadStep::Kind kind) {
    // What a blocking load does, it does again by itself.
    if (noting_steps && advancing_)
        noted_steps.push_back({kind, entry.name, kind == LoadStep::Kind::Failed ? entry.origin->error : ""});
}

void AssetStore::take_dictated_steps() {
    for (const LoadStep& step : std::exchange(dictated_steps, {})) {
        Entry* const entry = named(step.name);
        if (!entry || !entry->origin || entry->origin->state != LoadState::Loading) continue;
        Attempt& attempt = *entry->origin->attempt;
        if (step.kind == LoadStep::Kind::Opened) {
            while (!attempt.accepted) threads_.finish(*attempt.job), accept(*entry);
        } else if (step.kind == LoadStep::Kind::Failed) {
            threads_.finish(*attempt.job);
            attempt.job->release_claims();
            conclude(*entry, Error{step.error});
        } else if (step.kind == LoadStep::Kind::Loaded) {
            settle(*entry, true);
            if (!entry->value && dictation_outcome) dictation_outcome = Error{entry->origin->error};
        }
    }
}

void set_rewind_window(Assets& assets, std::uint32_t ticks) {
    AssetAccess::store(assets).set_rewind_window(ticks);
}

void rewind_assets(Assets& assets, std::uint64_t tick) {
    AssetAccess::store(assets).rewind(tick);
}

void note_load_steps(Assets& assets, bool on) {
    AssetAccess::store(assets).noting_steps = on;
    AssetAccess::store(assets).noted_steps.clear();
}

std::vector<LoadStep> take_load_steps(Assets& assets) {
    return std::exchange(AssetAccess::store(assets).noted_steps, {});
}

void follow_load_steps(Assets& assets, bool on) {
    AssetAccess::store(assets).following_steps = on;
    AssetAccess::store(assets).dictated_steps.clear();
}

void dictate_load_steps(Assets& assets, std::vector<LoadStep> steps) {
    AssetAccess::store(assets).dictated_steps = std::move(steps);
}

Result<> take_dictation_outcome(Assets& assets) {
    return std::exchange(AssetAccess::store(assets).dictation_outcome, {});
}

} // namespace orrery::detail
