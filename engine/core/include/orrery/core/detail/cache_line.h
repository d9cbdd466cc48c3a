#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace orrery::detail {

/// Data that different threads write is kept this far apart.
inline constexpr std::size_t cache_line = 64;

template <class T>
struct CacheLineAllocator {
    using value_type = T;

    CacheLineAllocator() = default;
    template <class U>
    CacheLineAllocator(CacheLineAllocator<U> /*other*/) {}

    T* allocate(std::size_t count) {
        return static_cast<T*>(::operator new(count * sizeof(T), std::align_val_t{cache_line}));
    }
    void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, std::align_val_t{cache_line}); }

    friend bool operator==(CacheLineAllocator, CacheLineAllocator) = default;
};

/// A vector that starts on a cache line.
template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

} // namespace orrery::detail
