#include <orrery/snapshot/detail/event_ring.h>

#include <algorithm>
#include <cstring>

namespace orrery::detail {

EventRing::EventRing(TypeKey type, std::size_t event_size, std::size_t capacity)
    : type_(type),
      event_size_(event_size),
      capacity_(capacity),
      lines_(std::make_unique_for_overwrite<Line[]>(capacity * event_size / cache_line + 1)) {}

void EventRing::append(std::span<const std::byte> events) {
    while (!events.empty()) {
        const std::size_t place = end_ % capacity_;
        const std::size_t size = std::min(events.size(), (capacity_ - place) * event_size_);
        std::memcpy(bytes() + place * event_size_, events.data(), size);
        events = events.subspan(size);
        end_ += size / event_size_;
    }
    if (end_ - begin_ > capacity_) begin_ = end_ - capacity_;
}

void EventRing::skip(std::uint64_t count) {
    if (count > 0) begin_ = end_ += count;
}

void EventRing::follow(const EventRing& newer) {
    end_ = std::max(end_, newer.begin_);
    while (end_ < newer.end_) {
        const std::size_t count = std::min<std::size_t>(newer.end_ - end_, capacity_ - end_ % capacity_);
        append({static_cast<const std::byte*>(newer.at(end_)), count * event_size_});
    }
    begin_ = newer.begin_;
}

} // namespace orrery::detail
