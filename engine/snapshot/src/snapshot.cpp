#include <orrery/snapshot/snapshot.h>

#include <algorithm>
#include <cstring>

namespace orrery {

void SnapshotColumn::resize(std::size_t rows) {
    entities_.resize(rows);
    values_.resize(rows * value_size_);
}

void SnapshotColumn::write(std::size_t first_row, std::span<const Entity> entities, const void* values) {
    if (entities.empty()) return;
    std::memcpy(&values_[first_row * value_size_], values, entities.size() * value_size_);
    if (std::memcmp(&entities_[first_row], entities.data(), entities.size_bytes()) == 0) return;
    auto row = static_cast<std::uint32_t>(first_row);
    for (const Entity entity : entities) {
        if (entity) {
            if (entity.index() >= rows_.size()) rows_.resize(std::size_t{entity.index()} + 1);
            rows_[entity.index()] = row;
        }
        entities_[row++] = entity;
    }
}

SnapshotColumn& Snapshot::column(TypeKey type, std::size_t value_size) {
    const auto found = std::ranges::find(columns_, type, &SnapshotColumn::type);
    return found != columns_.end() ? *found : columns_.emplace_back(type, value_size);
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
