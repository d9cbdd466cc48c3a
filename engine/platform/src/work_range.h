#pragma once

#include <atomic>
#include <cstdint>

namespace orrery::detail {

/// Consecutive items of a job, [begin, end). What an item stands for is the job's business.
struct Items {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    std::uint32_t size() const { return end - begin; }
    bool empty() const { return begin == end; }
};

/// Items that wait for a worker. Only its owner adds to it, at the back; anyone takes from the front.
///
/// One word says all, so a thief reads nothing of a job until it owns part of it, and that part keeps the job alive.
/// Nor is there an ABA problem: whatever happened in between, a word that holds the same range offers the same items.
class WorkRange {
public:
    Items peek() const { return unpack(word_.load()); }

    /// For the owner, when the range is empty.
    void assign(Items items) { word_.store(pack(items)); }

    /// For the owner: adds the `count` items that follow the last one.
    void extend(std::uint32_t count) { word_.fetch_add(pack({0, count})); }

    /// Each returns what it took, which is nothing only if the range was empty.
    Items take_one() {
        return take([](std::uint32_t /*size*/) { return 1U; });
    }
    Items take_half() {
        return take([](std::uint32_t size) { return size - size / 2; });
    }
    Items take_all() {
        return take([](std::uint32_t size) { return size; });
    }

private:
    static std::uint64_t pack(Items items) { return std::uint64_t{items.end} << 32 | items.begin; }
    static Items unpack(std::uint64_t word) {
        return {static_cast<std::uint32_t>(word), static_cast<std::uint32_t>(word >> 32)};
    }

    Items take(auto share) {
        std::uint64_t word = word_.load();
        for (Items items = unpack(word); !items.empty(); items = unpack(word)) {
            const std::uint32_t count = share(items.size());
            if (word_.compare_exchange_weak(word, word + count)) return {items.begin, items.begin + count};
        }
        return {};
    }

    // Adding releases the items, and all that they depend on, to whoever acquires them by taking. Sequentially
    // consistent, because adding and peeking also pair with the counts in `Parking`.
    std::atomic<std::uint64_t> word_ = 0;
};

} // namespace orrery::detail
