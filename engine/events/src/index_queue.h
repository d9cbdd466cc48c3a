#pragma once

#include <orrery/core/detail/cache_line.h>

#include <atomic>
#include <cstdint>
#include <utility>

namespace orrery::detail {

/// A lock-free queue of indices, for any number of producers and one consumer. It is linked through a number that
/// each element lends it, so it is never full and never allocates.
class alignas(cache_line) IndexQueue {
public:
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    void push(std::uint32_t index, std::uint32_t& link) {
        link = newest_.load(std::memory_order_relaxed);
        // Pairs with the exchange in `drain`. The consumer takes all at once, so an index that comes back does no harm.
        while (!newest_.compare_exchange_weak(link, index)) {}
    }

    /// Calls `visit(index)` for each, oldest first. From then on the element may be pushed again.
    template <class LinkOf, class Visit>
    void drain(LinkOf link_of, Visit visit) {
        std::uint32_t oldest = none;
        for (std::uint32_t index = newest_.exchange(none); index != none;) {
            const std::uint32_t older = std::exchange(link_of(index), oldest);
            oldest = std::exchange(index, older);
        }
        while (oldest != none) visit(std::exchange(oldest, link_of(oldest)));
    }

private:
    std::atomic<std::uint32_t> newest_ = none;
};

} // namespace orrery::detail
