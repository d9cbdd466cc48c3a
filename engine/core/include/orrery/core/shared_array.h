#pragma once

#include <orrery/core/assert.h>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace orrery {

/// An immutable array whose copies share one block, so that data that a file uses many times is held once.
/// It converts to `std::span<const T>`, and any thread may read or copy it.
template <class T>
class SharedArray {
public:
    using value_type = T;
    using const_iterator = const T*;

    SharedArray() = default;
    SharedArray(std::initializer_list<T> values) : SharedArray(std::vector<T>(values)) {}
    SharedArray(std::vector<T> values) : size_(values.size()) {
        if (values.empty()) return;
        const auto block = std::make_shared<const std::vector<T>>(std::move(values));
        data_ = {block, block->data()};
    }

    /// Part of what `owner` keeps alive. With a null owner it borrows, and `values` must outlast every copy.
    SharedArray(const std::shared_ptr<const void>& owner, std::span<const T> values)
        : data_(owner, values.empty() ? nullptr : values.data()), size_(values.size()) {}

    const T* data() const { return data_.get(); }
    std::size_t size() const { return data_ ? size_ : 0; } // Moving clears only the pointer.
    bool empty() const { return !data_; }

    const T* begin() const { return data(); }
    const T* end() const { return data() + size(); }
    const T& front() const { return (*this)[0]; }
    const T& back() const { return (*this)[size_ - 1]; }
    const T& operator[](std::size_t index) const {
        ORRERY_ASSERT(index < size(), "keep the index of a SharedArray below its size");
        return data()[index];
    }

private:
    std::shared_ptr<const T> data_;
    std::size_t size_ = 0;
};

} // namespace orrery
