// What the store does at a tick boundary: unloading, hot reload and arrivals.

#include "store.h"

#include <algorithm>
#include <set>

namespace orrery::detail {
namespace {

namespace fs = std::filesystem;

using Kind = AssetChanged::Kind;

template <class Visit>
void each_needed(const Origin& origin, Visit visit) {
    std::ranges::for_each(origin.dependencies, visit);
    std::ranges::for_each(origin.wanted, visit);
    if (origin.attempt) std::ranges::for_each(origin.attempt->dependencies, visit);
}

/// Adds up files. `fraction` is a sum until `result`.
struct ProgressSum : LoadProgress {
    explicit ProgressSum(std::size_t finished_files)
        : LoadProgress{finished_files, finished_files, static_cast<float>(finished_files)} {}

    void add(const Origin& origin) {
        const bool loading = origin.state == LoadState::Loading;
        ++total;
        if (!loading) ++finished;
        fraction += loading ? origin.attempt->job->progress() : 1;
    }

    LoadProgress result() const { return {finished, total, total == 0 ? 1 : fraction / static_cast<float>(total)}; }
};

} // namespace

std::span<const AssetChanged> AssetStore::advance(std::uint64_t tick, Assets::FindUses find_uses) {
    clock += last_tick_ && tick > *last_tick_ ? tick - *last_tick_ : 1;
    if (last_tick_ != tick - 1) forget_past();
    last_tick_ = tick;
    advancing_ = true;
    reported_.clear();
    repeat_due();

    // First, so that no tick waits for a load that nobody wants.
    unload_unused(tick, find_uses);
    if (following_steps) {
        take_dictated_steps();
    } else {
        if (watcher_ && watcher_->any_changes()) notice_changes();
        start_reloads();
        settle_in_flight();
        start_reloads();
    }
    forget_ended();
    advancing_ = false;

    remember_reports();
    if (reported_.empty()) {
        reported_.swap(unreported_);
    } else {
        reported_.insert(reported_.end(), unreported_.begin(), unreported_.end());
        unreported_.clear();
    }
    return reported_;
}

void AssetStore::settle_in_flight() {
    // NOLINTNEXTLINE(modernize-loop-convert): settling appends dependencies.
    for (std::size_t index = 0; index < in_flight_.size(); ++index) {
        Entry* const entry = find(in_flight_[index]);
        if (!entry || !entry->origin || !entry->origin->attempt) continue;
        const Attempt& attempt = *entry->origin->attempt;
        const std::optional<std::uint64_t> due = attempt.terms.due;
        if (clock > attempt.held_until && (!due || *due <= clock)) settle(*entry, due.has_value());
    }
}

void AssetStore::forget_ended() {
    std::erase_if(in_flight_, [&](std::uint64_t bits) {
        const Entry* const entry = find(bits);
        return !entry || !entry->origin || !entry->origin->attempt;
    });
}

void AssetStore::unload_unused(std::uint64_t tick, Assets::FindUses find_uses) {
    const bool dropped =
        dropped_->load(std::memory_order_relaxed) && dropped_->exchange(false, std::memory_order_acquire);
    maybe_unused_ = maybe_unused_ || dropped;
    const bool unloading = maybe_unused_ && tick % unload_period == 0;
    if (!unloading && !(dropped && (loading_ > 0 || any_held_only)) && !any_unused_) return;

    const bool all_held = mark_from([&](const Origin& origin) {
        return origin.kept || origin.holds->holds.load(std::memory_order_relaxed) > 0 ||
               (!unloading && origin.state != LoadState::Loading && !origin.unused_since && !origin.held_only);
    });
    if (all_held && unloading) maybe_unused_ = false;
    const auto may_be_named = [](const auto& whole) {
        return !whole.second->origin->marked && !whole.second->origin->held_only;
    };
    if (!all_held && std::ranges::any_of(wholes_, may_be_named)) find_uses([&](std::uint64_t bits) { mark(bits); });
    if (rewind_window_ > 0) spare_recently_used(tick);
    erase_unmarked(false);
}

/// Marks the roots and what they need, and no others. Returns whether that is everything.
bool AssetStore::mark_from(FunctionRef<bool(const Origin&)> is_root) {
    unmarked_ = wholes_.size();
    for (const auto& [serial, entry] : wholes_) entry->origin->marked = false;
    for (const auto& [serial, entry] : wholes_) {
        if (is_root(*entry->origin)) mark(entry->bits);
    }
    return unmarked_ == 0;
}

void AssetStore::mark(std::uint64_t bits) {
    const auto reach = [&](std::uint64_t reached) {
        const Entry* const whole = whole_of(reached);
        if (!whole || std::exchange(whole->origin->marked, true)) return;
        --unmarked_;
        to_mark_.push_back(whole->origin.get());
    };
    for (reach(bits); !to_mark_.empty();) {
        const Origin& origin = *to_mark_.back();
        to_mark_.pop_back();
        each_needed(origin, reach);
    }
}

void AssetStore::erase_unmarked(bool silent) {
    if (unmarked_ == 0) return;
    // Depth first, and erased in the reverse of the order of leaving, so that each goes before what it needs.
    std::vector<Entry*> left;
    std::vector<std::pair<Entry*, bool>> open;
    for (const auto& [serial, entry] : wholes_) {
        if (!entry->origin->marked) open.emplace_back(entry, false);
    }
    while (!open.empty()) {
        const auto [entry, leaving] = open.back();
        open.pop_back();
        if (leaving) left.push_back(entry);
        if (std::exchange(entry->origin->marked, true)) continue;
        open.emplace_back(entry, true);
        each_needed(*entry->origin, [&](std::uint64_t bits) {
            if (Entry* const needed = whole_of(bits)) open.emplace_back(needed, false);
        });
    }
    std::ranges::reverse(left);
    for (Entry* const entry : left) {
        if (!silent) {
            for (const std::uint64_t part : entry->origin->parts) report(*find(part), Kind::Unloaded);
            report(*entry, Kind::Unloaded);
        }
        erase(*entry);
    }
}

Result<> AssetStore::watch(bool on) {
    if (!on) {
        watcher_.reset();
        return watch_outcome_ = {};
    }
    if (!watcher_) {
        Result<std::unique_ptr<FileWatcher>> watcher = FileWatcher::create();
        if (!watcher) return watcher.error();
        watcher_ = *std::move(watcher);
        for (const auto& [serial, entry] : wholes_) set_files(*entry->origin, std::exchange(entry->origin->files, {}));
        const FileWatcher::Moment now = watcher_->now();
        for (const auto& [serial, entry] : wholes_) entry->origin->read_at = now;
    }
    return std::exchange(watch_outcome_, {});
}

void AssetStore::set_files(Origin& origin, Paths files) {
    std::ranges::sort(files);
    files.erase(std::ranges::unique(files).begin(), files.end());
    origin.files.swap(files);
    if (!watcher_) return;
    for (const fs::path& file : origin.files) {
        if (!file.is_absolute() || std::ranges::binary_search(files, file)) continue;
        if (Result<> watched = watcher_->watch(file); !watched) watch_outcome_ = std::move(watched);
    }
    for (const fs::path& file : files) {
        if (!std::ranges::binary_search(origin.files, file)) watcher_->unwatch(file);
    }
}

void AssetStore::notice_changes() {
    const Paths changed = watcher_->take_changes();
    if (changed.empty()) return;
    for (const auto& [serial, entry] : wholes_) {
        Origin& origin = *entry->origin;
        for (const fs::path& file : origin.files) {
            // The asset may have been read after the change.
            if (!std::ranges::binary_search(changed, file) || !watcher_->touched_since(file, origin.read_at)) continue;
            if (std::ranges::count(origin.triggers, file) == 0) origin.triggers.push_back(file);
            make_stale(*entry);
        }
    }
}

void AssetStore::make_stale(Entry& entry) {
    if (!std::exchange(entry.origin->stale, true)) stale_.push_back(entry.bits);
}

void AssetStore::start_reloads() {
    std::erase_if(stale_, [&](std::uint64_t bits) {
        Entry* const entry = find(bits);
        if (!watcher_ && entry && entry->origin) entry->origin->stale = false;
        if (!entry || !entry->origin || !entry->origin->stale) return true;
        if (entry->origin->state == LoadState::Loading) return false;
        begin(*entry, {.begun = ++serial_});
        return true;
    });
}

void AssetStore::wait_for_io() {
    threads_.wait_until_idle();
    if (watcher_) watcher_->now();
}

void AssetStore::reject_reload(Entry& entry, const Error& reason) {
    const auto change = std::ranges::find(reported_, AssetChanged{entry.bits, entry.type, Kind::Reloaded});
    if (change == reported_.end()) return;
    change->kind = Kind::ReloadFailed;
    entry.origin->error = reason.message;
    --entry.version;
}

LoadProgress AssetStore::progress() const {
    ProgressSum sum(loaded_);
    for (const auto& [serial, entry] : wholes_) {
        if (entry->origin->state == LoadState::Loading) sum.add(*entry->origin);
    }
    return sum.result();
}

LoadProgress AssetStore::progress(const Entry& entry) const {
    if (!entry.whole) return {1, 1, 1};
    ProgressSum sum(0);
    std::set<const Entry*> seen{entry.whole};
    for (std::vector<const Entry*> open{entry.whole}; !open.empty();) {
        const Origin& origin = *open.back()->origin;
        open.pop_back();
        sum.add(origin);
        each_needed(origin, [&](std::uint64_t bits) {
            const Entry* const needed = whole_of(bits);
            if (needed && seen.insert(needed).second) open.push_back(needed);
        });
    }
    return sum.result();
}

} // namespace orrery::detail
