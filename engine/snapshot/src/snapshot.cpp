#include <orrery/snapshot/snapshot.h>

#include <algorithm>
#include <cstring>

namespace orrery {
namespace detail {

SnapshotColumn::~SnapshotColumn() {
    free_values();
}

void SnapshotColumn::free_values() {
    if (type_.destroy) type_.destroy(values_, capacity_);
    CacheLineAllocator<std::byte>().deallocate(values_, capacity_);
}

void SnapshotColumn::assign(std::byte* to, const void* from, std::size_t count) const {
    if (count == 0) return;
    if (type_.assign) {
        type_.assign(to, from, count);
    } else {
        std::memcpy(to, from, count * type_.size);
    }
}

void SnapshotColumn::resize(std::size_t rows) {
    if (rows > capacity_) {
        const std::size_t capacity = std::max(rows, capacity_ * 2);
        std::byte* const values = CacheLineAllocator<std::byte>().allocate(capacity * type_.size);
        if (type_.construct) type_.construct(values, capacity);
        assign(values, values_, entities_.size());
        free_values();
        values_ = values;
        capacity_ = capacity;
    }
    entities_.resize(rows);
}

void SnapshotColumn::write(std::size_t first_row, const Entity* entities, const void* values, std::size_t count) {
    assign(values_ + first_row * type_.size, values, count);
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
    if (row == no_row) resize((row = rows()) + 1);
    write(row, &entity, value, 1);
}

} // namespace detail

using detail::SnapshotColumn;

void Snapshot::set_pose(Entity entity, const Affine& previous, const Affine& current, std::uint64_t snapped) {
    set(entity, WorldTransform{current});
    set(entity, detail::PoseHistory{previous, snapped});
}

void Snapshot::erase(Entity entity) {
    for (SnapshotColumn& column : columns_) {
        if (const std::uint32_t row = column.find(entity); row != SnapshotColumn::no_row) column.clear_row(row);
    }
}

void Snapshot::set_asset(detail::PinnedAsset asset) {
    const std::size_t index = Handle<void>(asset.bits).index();
    if (index >= assets_.size()) assets_.resize(index + 1);
    assets_[index] = std::move(asset);
    ++assets_version_;
}

const detail::PinnedAsset* Snapshot::find_asset(std::uint64_t bits, TypeKey type) const {
    const std::size_t index = Handle<void>(bits).index();
    if (index >= assets_.size()) return nullptr;
    return assets_[index].bits == bits && assets_[index].type == type ? &assets_[index] : nullptr;
}

SnapshotColumn& Snapshot::column(const detail::ColumnType& type) {
    const auto found = std::ranges::find(columns_, type.key, &SnapshotColumn::type);
    return found != columns_.end() ? *found : columns_.emplace_back(type);
}

void Snapshot::follow(const EventRing& events) {
    const auto found = std::ranges::find(events_, events.type(), &EventRing::type);
    (found != events_.end() ? *found : events_.emplace_back(events.empty_copy())).follow(events);
}

const EventRing* Snapshot::find_events(TypeKey type) const {
    const auto found = std::ranges::find(events_, type, &EventRing::type);
    return found != events_.end() ? &*found : nullptr;
}

const SnapshotColumn* Snapshot::find(TypeKey type) const {
    const auto found = std::ranges::find(columns_, type, &SnapshotColumn::type);
    return found != columns_.end() ? &*found : nullptr;
}

} // namespace orrery
