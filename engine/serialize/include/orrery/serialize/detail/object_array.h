#pragma once

#include <orrery/world/detail/pool.h>

#include <new>
#include <utility>

namespace orrery::detail {

/// Owns objects of a type that is known only by its description.
class ObjectArray {
public:
    ObjectArray(const ComponentType& type, std::size_t capacity)
        : type_(&type), bytes_(static_cast<std::byte*>(::operator new(capacity * type.size, alignment()))) {}
    ObjectArray(ObjectArray&& other) noexcept
        : type_(other.type_), bytes_(std::exchange(other.bytes_, nullptr)), count_(std::exchange(other.count_, 0)) {}
    ObjectArray& operator=(ObjectArray&&) = delete;
    ~ObjectArray() {
        clear();
        ::operator delete(bytes_, alignment());
    }

    /// Calls `construct(address)` for the next object, within the capacity, and returns the address.
    template <class Construct>
    void* emplace(Construct construct) {
        construct(at(count_));
        return at(count_++);
    }

    void clear() {
        while (type_->destroy && count_ > 0) type_->destroy(at(--count_));
        count_ = 0;
    }

    void* at(std::size_t index) const { return bytes_ + index * type_->size; }

private:
    std::align_val_t alignment() const { return std::align_val_t{type_->alignment}; }

    const ComponentType* type_;
    std::byte* bytes_;
    std::size_t count_ = 0;
};

} // namespace orrery::detail
