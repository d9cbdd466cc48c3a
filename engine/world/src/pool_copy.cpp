// A pool's way into a checkpoint and back.

#include "pool_copy.h"

#include "arrange.h"

#include <ranges>

namespace orrery::detail {
namespace {

std::align_val_t alignment_of(const ComponentType& type) {
    return std::align_val_t{std::max(type.alignment, cache_line)};
}

} // namespace

void copy_objects(const ComponentType& type, void* to, std::size_t had, const void* from, std::size_t count) noexcept {
    if (!type.destroy) return count > 0 ? void(std::memcpy(to, from, count * type.size)) : void();
    for (std::size_t index = 0; index < std::max(had, count); ++index) {
        void* const target = static_cast<std::byte*>(to) + index * type.size;
        const bool assigns = index < had && index < count && type.copy_assign;
        if (index < had && !assigns) type.destroy(target);
        if (index >= count) continue;
        (assigns ? type.copy_assign : type.copy_construct)(target,
                                                           static_cast<const std::byte*>(from) + index * type.size);
    }
}

void Copies::assign(const void* from, std::size_t count) {
    if (count > capacity_) {
        release();
        const std::size_t capacity = count + count / 2;
        bytes_ = ::operator new(capacity * type_.size, alignment_of(type_));
        capacity_ = capacity;
    }
    copy_objects(type_, bytes_, std::exchange(count_, count), from, count);
}

void Copies::release() {
    copy_objects(type_, bytes_, std::exchange(count_, 0), nullptr, 0);
    ::operator delete(std::exchange(bytes_, nullptr), alignment_of(type_));
    capacity_ = 0;
}

void Pool::copy_to(PoolCopy& copy, bool same_rows) const {
    copy.values.assign(column_, rows());
    std::size_t named = 0;
    each_tracker([&](const Tracker& tracker) {
        if (tracker.name.empty()) return;
        if (named == copy.trackers.size()) copy.trackers.emplace_back();
        tracker.copy_to(copy.trackers[named++]);
    });
    copy.trackers.resize(named);
    if (same_rows) return;

    copy_into(copy.entities, std::span(entities(), rows()));
    copy.holes.clear();
    for (Row row = next_hole(); copy.holes.size() < holes_; row = entities()[row].index()) copy.holes.push_back(row);
    copy.runs = runs_;
    copy.hidden.copy_from(hidden_);
    copy.hidden_count = hidden_count_;
}

void Pool::restore(const PoolCopy& copy, bool same_rows, std::uint32_t unused) {
    const auto saved = [&](const Tracker& tracker) -> const Tracker::Copy* {
        const auto found = std::ranges::find(copy.trackers, tracker.name, &Tracker::Copy::name);
        return found != copy.trackers.end() && found->kind == tracker.kind_ ? &*found : nullptr;
    };
    for (Tracker* tracker : removal_trackers_) {
        if (const Tracker::Copy* const own = saved(*tracker)) {
            tracker->restore(*own);
        } else {
            std::copy_if(entities(), entities() + rows(), std::back_inserter(tracker->pending_removed_),
                         [](Entity entity) { return static_cast<bool>(entity); });
        }
    }

    const Row had = rows();
    restore_values(copy);
    if (!same_rows) {
        policy() == entt::deletion_policy::in_place ? restore_stable_rows(copy, unused)
                                                    : restore_packed_rows(copy.entities);
        runs_ = copy.runs;
        hidden_.copy_from(copy.hidden);
        hidden_count_ = copy.hidden_count;
    }

    for (Tracker* tracker : row_trackers_) {
        RowSet& pending = tracker->pending_rows_;
        tracker->rows_.clear();
        if (const Tracker::Copy* const own = saved(*tracker)) {
            tracker->restore(*own);
        } else if (tracker->kind_ == Tracker::Kind::Rows) {
            pending.insert_range_shared(0, std::max(had, rows()));
        } else {
            pending.clear();
            pending.insert_range_shared(0, rows());
            for (const Row hole : copy.holes) pending.erase(hole);
        }
    }
}

void Pool::restore_values(const PoolCopy& copy) {
    reserve_rows(copy.values.size());
    copy_objects(type_, column_, rows(), copy.values.data(), copy.values.size());
}

void Pool::restore_packed_rows(std::span<const Entity> wanted) {
    arrange(
        *this, wanted, [&](std::size_t row) { return wanted[row]; },
        [&](Entity entity) { basic_sparse_set::try_emplace(entity, true); });
    while (size() > wanted.size()) swap_and_pop(begin());
}

// EnTT can neither swap a hole nor be told of one, so for a moment each holds a stand-in.
void Pool::restore_stable_rows(const PoolCopy& copy, std::uint32_t unused) {
    const std::span<const Entity> wanted = copy.entities;
    for (; holes_ > 0; --holes_) basic_sparse_set::try_emplace(Entity(unused++, 0), false);
    arrange(
        *this, wanted, [&](std::size_t row) { return wanted[row] ? wanted[row] : Entity(unused++, 0); },
        [&](Entity entity) { basic_sparse_set::try_emplace(entity, true); });
    for (auto row = static_cast<Row>(wanted.size()); row < rows(); ++row) in_place_pop(end() - (row + 1));
    compact(); // Its only holes are at the end, so nothing moves.
    for (const Row hole : copy.holes | std::views::reverse) vacate(hole);
}

} // namespace orrery::detail
