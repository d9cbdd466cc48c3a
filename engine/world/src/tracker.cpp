#include <orrery/world/detail/tracker.h>

#include <orrery/world/watch.h>

namespace orrery::detail {

Tracker::Tracker(Pool& pool, Kind kind) : pool_(&pool), kind_(kind) {
    pool.attach(*this);
}

Tracker::~Tracker() {
    if (pool_) pool_->detach(*this);
}

void Tracker::latch() {
    rows_.clear();
    std::swap(rows_, pending_rows_);
    removed_.clear();
    std::swap(removed_, pending_removed_);
    // Room for the whole pool, untouched until it is needed, so that a tick with more removals than any before it
    // does not allocate.
    const std::size_t rows = kind_ == Kind::Removed && pool_ ? std::bit_ceil(pool_->rows()) : 0;
    pending_removed_.reserve(std::max(removed_.capacity(), rows));
}

void Tracker::unlatch() {
    rows_.each_word([&](std::uint32_t index, std::uint64_t bits) { pending_rows_.insert_word(index, bits); });
    pending_removed_.insert(pending_removed_.begin(), removed_.begin(), removed_.end());
}

std::vector<Entity> Tracker::pending() const {
    std::vector<Entity> entities = pending_removed_;
    pending_rows_.each_word([&](std::uint32_t word, std::uint64_t bits) {
        each_row(word, bits, [&](Row row) { entities.push_back(pool_->entities()[row]); });
    });
    return entities;
}

void Tracker::set_pending(std::span<const Entity> entities) {
    if (kind_ == Kind::Removed) return pending_removed_.assign(entities.begin(), entities.end());
    pending_rows_.clear();
    for (const Entity entity : entities) {
        if (const Row row = entity ? pool_->find_row(entity) : no_row; row != no_row) pending_rows_.insert(row);
    }
}

void Tracker::copy_to(Copy& copy) const {
    copy.name = name;
    copy.kind = kind_;
    copy.rows.copy_from(pending_rows_);
    copy.removed.assign(pending_removed_.begin(), pending_removed_.end());
}

void Tracker::restore(const Copy& copy) {
    pending_rows_.copy_from(copy.rows);
    pending_removed_.assign(copy.removed.begin(), copy.removed.end());
}

std::vector<std::unique_ptr<Tracker>> track_filters(std::span<Term> terms) {
    std::vector<std::unique_ptr<Tracker>> trackers;
    for (Term& term : terms) {
        if (!is_filter(term.role)) continue;
        const Tracker::Kind kind = term.role == Role::Changed ? Tracker::Kind::Changed : Tracker::Kind::Added;
        term.tracker = trackers.emplace_back(std::make_unique<Tracker>(*term.pool, kind)).get();
    }
    return trackers;
}

} // namespace orrery::detail
