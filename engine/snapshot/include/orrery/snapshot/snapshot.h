#pragma once

#include <orrery/core/transform.h>
#include <orrery/snapshot/column.h>
#include <orrery/snapshot/drawn.h>
#include <orrery/snapshot/event_ring.h>

#include <deque>
#include <optional>
#include <span>

namespace orrery {

/// The `T` of every active entity in a snapshot. Lasts as long as the lease.
template <class T>
class SnapshotTable {
public:
    explicit SnapshotTable(const detail::SnapshotColumn* column) : column_(column) {}

    /// Calls `visit(entity, value)` for each, in an order that does not depend on the slot.
    template <class Visit>
    void each(Visit visit) const {
        if (!column_) return;
        for (std::uint32_t row = 0; row < column_->rows(); ++row) {
            if (const Entity entity = column_->entity(row)) visit(entity, value(row));
        }
    }

    /// Null if the entity had no `T`, was inactive, or did not live at that tick.
    const T* find(Entity entity) const {
        const std::uint32_t row = column_ ? column_->find(entity) : detail::SnapshotColumn::no_row;
        return row != detail::SnapshotColumn::no_row ? &value(row) : nullptr;
    }

private:
    const T& value(std::uint32_t row) const { return static_cast<const T*>(column_->values())[row]; }

    const detail::SnapshotColumn* column_;
};

/// An entity's world matrix at the tick before and at this tick. Teleports and pose cuts are worked into `previous`,
/// so drawing only ever blends from one to the other. They are equal if it rests, is new, or has snapped.
struct Pose {
    const Affine& previous;
    const Affine& current;
    std::uint64_t snapped; ///< The last tick on which it appeared, was teleported or was restored.
};

namespace detail {

struct PoseHistory {
    Affine previous;
    std::uint64_t snapped;
};

struct PinnedAsset {
    std::uint64_t bits = Handle<void>{}.bits();
    TypeKey type = nullptr;
    std::shared_ptr<const void> value;
};

} // namespace detail

/// The pose of every active entity with a `Transform`. Lasts as long as the lease.
class SnapshotPoses {
public:
    /// Empty if the entity had no `Transform`, was inactive, or did not live at that tick.
    std::optional<Pose> find(Entity entity) const {
        const WorldTransform* const current = current_.find(entity);
        if (!current) return std::nullopt;
        const detail::PoseHistory* const history = history_.find(entity);
        return history ? Pose{history->previous, *current, history->snapped} : Pose{*current, *current, 0};
    }

private:
    friend class Snapshot;

    SnapshotPoses(SnapshotTable<WorldTransform> current, SnapshotTable<detail::PoseHistory> history)
        : current_(current), history_(history) {}

    SnapshotTable<WorldTransform> current_;
    SnapshotTable<detail::PoseHistory> history_;
};

/// The published components as one tick left them. It does not change while it is leased, whatever happens to the
/// world or to the assets, and any number of threads may read it.
class Snapshot {
public:
    /// The tick whose results this holds; 0 for the state after start-up.
    std::uint64_t tick() const { return tick_; }

    /// The world's epoch, which every restore advances.
    std::uint64_t epoch() const { return epoch_; }

    /// Empty if `T` is not published.
    template <class T>
    SnapshotTable<T> table() const {
        return SnapshotTable<T>(find(type_key<T>));
    }

    SnapshotPoses poses() const { return {table<WorldTransform>(), table<detail::PoseHistory>()}; }

    /// The lines that are alive at this tick.
    std::span<const DebugLine> lines() const { return lines_; }

    /// The version of a mesh, material, image or skin that this snapshot pins. Null if it was not ready.
    template <class T>
    const T* asset(Handle<T> handle) const {
        const detail::PinnedAsset* const found = find_asset(handle.bits(), type_key<T>);
        return found ? static_cast<const T*>(found->value.get()) : nullptr;
    }

    /// The same, to keep beyond the lease. A reload gives another object.
    template <class T>
    std::shared_ptr<const T> pin(Handle<T> handle) const {
        const detail::PinnedAsset* const found = find_asset(handle.bits(), type_key<T>);
        return found ? std::static_pointer_cast<const T>(found->value) : nullptr;
    }

    /// Two snapshots of one exchange with the same number give the same answers to `asset`.
    std::uint64_t assets_version() const { return assets_version_; }

    // For filling a snapshot by hand, without a world. Do not mix these with a publisher.

    void set_tick(std::uint64_t tick) { tick_ = tick; }
    void set_epoch(std::uint64_t epoch) { epoch_ = epoch; }
    void set_lines(std::span<const DebugLine> lines) { lines_.assign(lines.begin(), lines.end()); }

    /// Adds or overwrites the entity's `T`.
    template <class T>
    void set(Entity entity, const T& value) {
        column(detail::ColumnType::of<T>()).set(entity, &value);
    }

    /// Sets the entity's `WorldTransform` too.
    void set_pose(Entity entity, const Affine& previous, const Affine& current, std::uint64_t snapped = 0);

    /// Takes the entity out of every table.
    void erase(Entity entity);

    /// Pins an asset under a handle, or with null lets it go. Gives `assets_version` its next number.
    template <class T>
    void set_asset(Handle<T> handle, std::type_identity_t<std::shared_ptr<const T>> value) {
        set_asset({handle.bits(), type_key<T>, std::move(value)});
    }

    // For the publisher.
    detail::SnapshotColumn& column(const detail::ColumnType& type);
    void follow(const EventRing& events);

private:
    template <class T>
    friend class SnapshotEvents;

    const detail::SnapshotColumn* find(TypeKey type) const;
    const EventRing* find_events(TypeKey type) const;
    const detail::PinnedAsset* find_asset(std::uint64_t bits, TypeKey type) const;
    void set_asset(detail::PinnedAsset asset);

    std::uint64_t tick_ = 0;
    std::uint64_t epoch_ = 0;
    std::deque<detail::SnapshotColumn> columns_;
    std::vector<EventRing> events_;
    std::vector<DebugLine> lines_;
    std::vector<detail::PinnedAsset> assets_; // By handle index.
    std::uint64_t assets_version_ = 0;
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
