#pragma once

#include <orrery/core/detail/cache_line.h>
#include <orrery/core/type_key.h>

#include <memory>
#include <span>

namespace orrery::detail {

/// The last events of one type, as the publisher writes them, numbered from the start of the run.
class EventRing {
public:
    /// Memory is touched only as it fills.
    EventRing(TypeKey type, std::size_t event_size, std::size_t capacity);

    TypeKey type() const { return type_; }
    std::uint64_t begin() const { return begin_; }
    std::uint64_t end() const { return end_; }
    const void* at(std::uint64_t number) const { return bytes() + number % capacity_ * event_size_; }

    void append(std::span<const std::byte> events);
    /// Counts events that never came. Those before them are given up too.
    void skip(std::uint64_t count);
    /// Copies what `newer` has gained since the last call.
    void follow(const EventRing& newer);
    EventRing empty_copy() const { return {type_, event_size_, capacity_}; }

private:
    struct alignas(cache_line) Line {
        std::byte bytes[cache_line];
    };

    std::byte* bytes() const { return reinterpret_cast<std::byte*>(lines_.get()); }

    TypeKey type_;
    std::size_t event_size_;
    std::size_t capacity_;
    std::unique_ptr<Line[]> lines_;
    std::uint64_t begin_ = 0;
    std::uint64_t end_ = 0;
};

} // namespace orrery::detail
