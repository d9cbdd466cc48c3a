#include <orrery/snapshot/snapshot.h>

#include <algorithm>
#include <cstring>

namespace orrery {
namespace detail {

void SnapshotColumn::assign(std::size_t first_row, const void* values, std::size_t count) {
    if (count == 0) return;
    if (!type_.assign) return std::memcpy(at(first_row), values, count * type_.size), void();
    for (std::size_t index = 0; index < count; ++index)
        type_.assign(at(first_row + index), static_cast<const std::byte*>(values) + index * type_.size);
}

void SnapshotColumn::reserve(std::size_t rows) {
    if (rows <= capacity_) return;
    SnapshotColumn larger(type_);
    larger.capacity_ = std::max(rows, capacity_ * 2);
    larger.values_ = std::make_unique_for_overwrite<Line[]>(larger.capacity_ * type_.size / cache_line + 1);
    larger.entities_.reserve(larger.capacity_);
    larger.resize(entities_.size());
    larger.assign(0, at(0), entities_.size());
    std::ranges::copy(entities_, larger.entities_.begin());
    entities_.swap(larger.entities_);
    values_.swap(larger.values_);
    capacity_ = larger.capacity_;
}

void SnapshotColumn::shrink(std::size_t rows) {
    for (std::size_t row = rows; type_.destroy && row < entities_.size(); ++row) type_.destroy(at(row));
    if (rows < entities_.size()) entities_.resize(rows);
}

void SnapshotColumn::resize(std::size_t rows) {
    shrink(rows);
    reserve(rows);
    for (; type_.construct && entities_.size() < rows; entities_.emplace_back()) type_.construct(at(entities_.size()));
    entities_.resize(rows);
}

void SnapshotColumn::write(std::size_t first_row, const Entity* entities, const void* values, std::size_t count) {
    assign(first_row, values, count);
    if (count == 0 || std::memcmp(&entities_[first_row], entities, count * sizeof(Entity)) == 0) return;
    auto row = static_cast<std::uint32_t>(first_row);
    for (const Entity entity : std::span(entities, count)) {
        if (entity) {
            if (entity.index() >= rows_.size()) rows_.resize(std::size_t{entity.index()} + 1);
            rows_[entity.index()] = row;
        }
        entities_[row++] = entity;
    }
}

void SnapshotColumn::set(Entity entity, const void* value) {
    std::uint32_t row = find(entity);
    if (row == no_row) {
        row = rows();
        resize(std::size_t{row} + 1);
    }
    write(row, &entity, value, 1);
}

} // namespace detail

using detail::PosePage;
using detail::SnapshotColumn;

void Snapshot::set_pose(Entity entity, const Affine& previous, const Affine& current, std::uint64_t snapped) {
    ORRERY_CHECK(entity && !pose_memory_,
                 "set the pose of an entity that is not null, in a snapshot with no publisher");
    const std::size_t place = entity.index() / PosePage::lanes;
    const std::uint32_t lane = entity.index() % PosePage::lanes;
    if (place >= poses_.size()) poses_.resize(place + 1);
    detail::PoseEntry& entry = poses_[place];
    const auto new_page = [&] { return own_pages_.emplace_back(std::make_unique<PosePage>()).get(); };
    if (!entry.current) entry = {new_page(), new_page(), ~0U};
    entry.previous->matrices[lane] = {previous};
    entry.current->matrices[lane] = {current};
    entry.current->generations[lane] = entity.generation();
    entry.current->snapped[lane] = static_cast<std::uint32_t>(snapped);
}

void Snapshot::erase(Entity entity) {
    ORRERY_CHECK(!pose_memory_, "erase only from a snapshot with no publisher");
    if (poses().get(entity))
        poses_[entity.index() / PosePage::lanes].current->generations[entity.index() % PosePage::lanes] =
            PosePage::vacant;
    for (SnapshotColumn& column : columns_) {
        if (const std::uint32_t row = column.find(entity); row != SnapshotColumn::no_row) column.clear_row(row);
    }
}

void Snapshot::set_asset(detail::PinnedAsset asset) {
    const Handle<void> handle(asset.bits);
    ORRERY_CHECK(handle, "set an asset under a handle that is not null");
    if (handle.index() >= own_assets_.size()) own_assets_.resize(std::size_t{handle.index()} + 1);
    own_assets_[handle.index()] = std::move(asset);
    ++assets_version_;
}

void Snapshot::set_assets(std::shared_ptr<const detail::AssetPins> pins, std::uint64_t version) {
    pins_ = std::move(pins);
    assets_version_ = version;
}

const detail::PinnedAsset* Snapshot::find_asset(std::uint64_t bits, TypeKey type) const {
    const std::size_t index = Handle<void>(bits).index();
    const detail::PinnedAsset* const found = index < own_assets_.size() ? &own_assets_[index]
                                             : pins_                    ? pins_->at(index)
                                                                        : nullptr;
    return found && found->bits == bits && found->type == type ? found : nullptr;
}

SnapshotColumn& Snapshot::column(const detail::ColumnType& type) {
    const auto found = std::ranges::find(columns_, type.key, &SnapshotColumn::type);
    return found != columns_.end() ? *found : columns_.emplace_back(type);
}

void Snapshot::follow(const detail::EventRing& events) {
    const auto found = std::ranges::find(events_, events.type(), &detail::EventRing::type);
    (found != events_.end() ? *found : events_.emplace_back(events.empty_copy())).follow(events);
}

const detail::EventRing* Snapshot::find_events(TypeKey type) const {
    const auto found = std::ranges::find(events_, type, &detail::EventRing::type);
    return found != events_.end() ? &*found : nullptr;
}

const SnapshotColumn* Snapshot::find(TypeKey type) const {
    const auto found = std::ranges::find(columns_, type, &SnapshotColumn::type);
    return found != columns_.end() ? &*found : nullptr;
}

} // namespace orrery
