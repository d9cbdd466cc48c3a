#pragma once

#include <orrery/assets/detail/pins.h>
#include <orrery/snapshot/detail/column.h>
#include <orrery/snapshot/detail/event_ring.h>
#include <orrery/snapshot/drawn.h>

#include <algorithm>
#include <deque>
#include <optional>
#include <span>

namespace orrery {

namespace detail {
class PoseWriter;
}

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
    const T* get(Entity entity) const {
        const std::uint32_t row = column_ ? column_->find(entity) : detail::SnapshotColumn::no_row;
        return row != detail::SnapshotColumn::no_row ? &value(row) : nullptr;
    }

private:
    const T& value(std::uint32_t row) const { return static_cast<const T*>(column_->values())[row]; }

    const detail::SnapshotColumn* column_;
};

/// An entity's world matrix at the tick before and at this tick. Teleports and pose cuts are worked into `previous`,
/// so drawing only ever blends from one to the other. They are equal if it rests, is new, or has snapped.
struct SnapshotPose {
    const Affine& previous;
    const Affine& current;
    std::uint64_t snapped; ///< The last tick on which it appeared, was teleported or was restored.
};

/// The pose of every active entity with a `Transform`, but for those under `RenderingSuspended`. Lasts as long as the
/// lease.
class SnapshotPoses {
public:
    SnapshotPoses(std::span<const detail::PoseEntry> entries, std::uint64_t tick) : entries_(entries), tick_(tick) {}

    /// Calls `visit(entity, pose)` for each, in order of index.
    template <class Visit>
    void each(Visit visit) const {
        for (std::uint32_t place = 0; place < entries_.size(); ++place) {
            const detail::PoseEntry& entry = entries_[place];
            for (std::uint32_t lane = 0; entry.current && lane < lanes; ++lane) {
                if (const Entity entity(place * lanes + lane, entry.current->generations[lane]); entity)
                    visit(entity, pose(entry, lane));
            }
        }
    }

    /// Empty if the entity had no `Transform`, was inactive or suspended, or did not live at that tick.
    std::optional<SnapshotPose> get(Entity entity) const {
        if (!entity || entity.index() / lanes >= entries_.size()) return std::nullopt;
        const detail::PoseEntry& entry = entries_[entity.index() / lanes];
        const std::uint32_t lane = entity.index() % lanes;
        if (!entry.current || entry.current->generations[lane] != entity.generation()) return std::nullopt;
        return pose(entry, lane);
    }

private:
    static constexpr std::uint32_t lanes = detail::PosePage::lanes;

    SnapshotPose pose(const detail::PoseEntry& entry, std::uint32_t lane) const {
        const detail::PosePage& before = (entry.moved >> lane & 1) != 0 ? *entry.previous : *entry.current;
        const std::uint32_t age = static_cast<std::uint32_t>(tick_) - entry.current->snapped[lane];
        return {before.matrices[lane], entry.current->matrices[lane],
                age <= tick_ ? tick_ - age : entry.current->snapped[lane]};
    }

    std::span<const detail::PoseEntry> entries_;
    std::uint64_t tick_;
};

/// The current half of the poses.
template <>
class SnapshotTable<WorldTransform> {
public:
    explicit SnapshotTable(SnapshotPoses poses) : poses_(poses) {}

    template <class Visit>
    void each(Visit visit) const {
        poses_.each([&](Entity entity, const SnapshotPose& pose) { visit(entity, current(pose)); });
    }

    const WorldTransform* get(Entity entity) const {
        const std::optional<SnapshotPose> pose = poses_.get(entity);
        return pose ? &current(*pose) : nullptr;
    }

private:
    static const WorldTransform& current(const SnapshotPose& pose) {
        return static_cast<const WorldTransform&>(pose.current);
    }

    SnapshotPoses poses_;
};

/// The published components as one tick left them. It does not change while it is leased, whatever happens to the
/// world or to the assets, and any number of threads may read it.
class Snapshot {
public:
    /// The tick whose results this holds; 0 for the state after start-up.
    std::uint64_t tick() const { return tick_; }

    /// The world's epoch, which every restore advances.
    std::uint64_t epoch() const { return epoch_; }

    /// The absolute position of the world's (0, 0, 0). All positions in the snapshot are relative to it, previous poses
    /// too. A reader that keeps a position from one snapshot to another subtracts the change in this.
    glm::dvec3 origin() const { return origin_; }

    /// Empty if `T` is not published.
    template <class T>
    SnapshotTable<T> table() const {
        if constexpr (std::is_same_v<T, WorldTransform>) {
            return SnapshotTable<T>(poses());
        } else {
            return SnapshotTable<T>(find(type_key<T>));
        }
    }

    SnapshotPoses poses() const { return {poses_, tick_}; }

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
    void set_origin(glm::dvec3 origin) { origin_ = origin; }
    void set_lines(std::span<const DebugLine> lines) { lines_.assign(lines.begin(), lines.end()); }

    /// Adds or overwrites the entity's `T`.
    template <class T>
    void set(Entity entity, const T& value) {
        if constexpr (std::is_same_v<T, WorldTransform>) {
            set_pose(entity, value, value);
        } else {
            column(detail::ColumnType::of<T>()).set(entity, &value);
        }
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

    // For the engine.
    detail::SnapshotColumn& column(const detail::ColumnType& type);
    void follow(const detail::EventRing& events);
    void set_assets(std::shared_ptr<const detail::AssetPins> pins, std::uint64_t version);

private:
    template <class T>
    friend class SnapshotEvents;
    friend class SnapshotExchange;
    friend class detail::PoseWriter;

    const detail::SnapshotColumn* find(TypeKey type) const;
    const detail::EventRing* find_events(TypeKey type) const;
    const detail::PinnedAsset* find_asset(std::uint64_t bits, TypeKey type) const;
    void set_asset(detail::PinnedAsset asset);

    std::uint64_t tick_ = 0;
    std::uint64_t epoch_ = 0;
    glm::dvec3 origin_{0};
    std::deque<detail::SnapshotColumn> columns_;
    std::vector<detail::EventRing> events_;
    std::vector<DebugLine> lines_;
    std::vector<detail::PoseEntry> poses_;
    std::shared_ptr<const void> pose_memory_; // Lets the publisher's pages outlast it.
    std::shared_ptr<const detail::AssetPins> pins_;
    std::uint64_t assets_version_ = 0;

    // What was set by hand.
    std::vector<std::unique_ptr<detail::PosePage>> own_pages_;
    std::vector<detail::PinnedAsset> own_assets_; // By handle index.
};

/// A snapshot reader's cursor in a channel of `ChannelPriority::Render`. Each snapshot holds the channel's last events,
/// up to its limit, so skipping snapshots loses none until the reader is that far behind.
template <class T>
class SnapshotEvents {
public:
    /// Calls `visit(event)` for each that is new since the last call, in order. Returns how many were missed.
    template <class Visit>
    std::uint64_t read(const Snapshot& snapshot, Visit visit) {
        const detail::EventRing* const ring = snapshot.find_events(type_key<T>);
        if (!ring) return 0;
        const std::uint64_t missed = std::max(next_, ring->begin()) - next_;
        for (next_ += missed; next_ < ring->end();) visit(*static_cast<const T*>(ring->at(next_++)));
        return missed;
    }

private:
    std::uint64_t next_ = 0;
};

} // namespace orrery
