#pragma once

#include <orrery/core/cache_line.h>
#include <orrery/core/entity.h>
#include <orrery/core/type_key.h>
#include <orrery/snapshot/event_ring.h>

#include <algorithm>
#include <deque>
#include <span>

namespace orrery {

/// A copy of one component type, row for row, as the publisher writes it.
class SnapshotColumn {
public:
    SnapshotColumn(TypeKey type, std::size_t value_size) : type_(type), value_size_(value_size) {}

    TypeKey type() const { return type_; }

    /// Keeps the rows that remain. New ones are empty.
    void resize(std::size_t rows);

    /// Overwrites consecutive rows. A null entity leaves its row empty.
    void write(std::size_t first_row, std::span<const Entity> entities, const void* values);
    void clear_row(std::size_t row) { entities_[row] = {}; }

private:
    template <class T>
    friend class SnapshotTable;

    TypeKey type_;
    std::size_t value_size_;
    std::vector<Entity> entities_;
    AlignedVector<std::byte> values_;
    std::vector<std::uint32_t> rows_; // By entity index. An entry counts only if that row still holds the entity.
};

/// The `T` of every active entity in a snapshot. Lasts as long as the lease.
template <class T>
class SnapshotTable {
public:
    explicit SnapshotTable(const SnapshotColumn* column) : column_(column) {}

    /// Calls `visit(entity, value)` for each.
    template <class Visit>
    void each(Visit visit) const {
        if (!column_) return;
        for (std::size_t row = 0; row < column_->entities_.size(); ++row) {
            if (const Entity entity = column_->entities_[row]) visit(entity, value(row));
        }
    }

    /// Null if the entity had no `T`, was inactive, or did not live at that tick.
    const T* find(Entity entity) const {
        if (!column_ || entity.index() >= column_->rows_.size()) return nullptr;
        const std::uint32_t row = column_->rows_[entity.index()];
        return row < column_->entities_.size() && column_->entities_[row] == entity ? &value(row) : nullptr;
    }

private:
    const T& value(std::size_t row) const { return reinterpret_cast<const T*>(column_->values_.data())[row]; }

    const SnapshotColumn* column_;
};

/// The published components as one tick left them. It does not change while it is leased, whatever the world does.
class Snapshot {
public:
    /// The tick whose results this holds; 0 for the state after start-up.
    std::uint64_t tick() const { return tick_; }

    /// Empty if `T` is not published.
    template <class T>
    SnapshotTable<T> table() const {
        return SnapshotTable<T>(find(type_key<T>));
    }

    // For the publisher.
    void set_tick(std::uint64_t tick) { tick_ = tick; }
    SnapshotColumn& column(TypeKey type, std::size_t value_size);
    void follow(const EventRing& events);

private:
    template <class T>
    friend class SnapshotEvents;

    const SnapshotColumn* find(TypeKey type) const;
    const EventRing* find_events(TypeKey type) const;

    std::uint64_t tick_ = 0;
    std::deque<SnapshotColumn> columns_;
    std::vector<EventRing> events_;
};

/// A snapshot reader's cursor in a channel of `Priority::Render`. Each snapshot holds the channel's last events, up to
/// its limit, so skipping snapshots loses none until the reader is that far behind.
template <class T>
class SnapshotEvents {
public:
    /// Calls `visit(event)` for each that is new since the last call, in order. Returns how many were missed.
    template <class Visit>
    std::uint64_t read(const Snapshot& snapshot, Visit visit) {
        const EventRing* const ring = snapshot.find_events(type_key<T>);
        if (!ring) return 0;
        const std::uint64_t missed = std::max(next_, ring->begin()) - next_;
        for (next_ += missed; next_ < ring->end();) visit(*static_cast<const T*>(ring->at(next_++)));
        return missed;
    }

private:
    std::uint64_t next_ = 0;
};

} // namespace orrery
