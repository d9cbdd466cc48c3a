#include <orrery/testing/allocations.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace {

// Relaxed: a tally that orders nothing.
std::atomic<std::size_t> allocations;

void* allocate(std::size_t size, std::align_val_t alignment = std::align_val_t{alignof(std::max_align_t)}) noexcept {
    allocations.fetch_add(1, std::memory_order_relaxed);
    void* memory = nullptr;
    const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
    return posix_memalign(&memory, boundary, std::max<std::size_t>(size, 1)) == 0 ? memory : nullptr;
}

void* or_throw(void* memory) {
    return memory ? memory : throw std::bad_alloc();
}

} // namespace

// Every form is replaced, because a sanitizer's own forms do not forward to the basic one.
// clang-format off
using std::align_val_t, std::nothrow_t, std::size_t;
void* operator new(size_t size) { return or_throw(allocate(size)); }
void* operator new[](size_t size) { return or_throw(allocate(size)); }
void* operator new(size_t size, align_val_t alignment) { return or_throw(allocate(size, alignment)); }
void* operator new[](size_t size, align_val_t alignment) { return or_throw(allocate(size, alignment)); }
void* operator new(size_t size, const nothrow_t&) noexcept { return allocate(size); }
void* operator new[](size_t size, const nothrow_t&) noexcept { return allocate(size); }
void* operator new(size_t size, align_val_t alignment, const nothrow_t&) noexcept { return allocate(size, alignment); }
void* operator new[](size_t size, align_val_t alignment, const nothrow_t&) noexcept { return allocate(size, alignment); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t) noexcept { std::free(memory); }
void operator delete(void* memory, align_val_t) noexcept { std::free(memory); }
void operator delete[](void* memory, align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, size_t, align_val_t) noexcept { std::free(memory); }
void operator delete[](void* memory, size_t, align_val_t) noexcept { std::free(memory); }
// clang-format on

namespace orrery::testing {

std::size_t allocations_so_far() {
    return allocations.load(std::memory_order_relaxed);
}

std::size_t count_allocations(FunctionRef<void()> work) {
    const std::size_t before = allocations_so_far();
    work();
    return allocations_so_far() - before;
}

} // namespace orrery::testing
