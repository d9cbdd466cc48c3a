#pragma once

#include <orrery/core/cache_line.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

namespace orrery::detail {

/// A position in a pool.
using Row = std::uint32_t;
inline constexpr Row no_row = ~Row{0};

/// A set of rows: one bit each, in words of 64, under a summary that lets a scan skip 1,024 rows at a time.
class RowSet {
public:
    /// Makes room for rows below `rows`.
    void grow(std::size_t rows);

    bool contains(Row row) const { return (words_[row / 64] >> row % 64 & 1) != 0; }
    void insert(Row row) { insert_word(row / 64, std::uint64_t{1} << row % 64); }
    void erase(Row row) { words_[row / 64] &= ~(std::uint64_t{1} << row % 64); }
    void assign(Row row, bool present) { present ? insert(row) : erase(row); }

    std::uint64_t word(std::uint32_t index) const { return words_[index]; }
    std::uint32_t word_count() const { return static_cast<std::uint32_t>(words_.size()); }

    void insert_word(std::uint32_t index, std::uint64_t bits) {
        words_[index] |= bits;
        pages_[index / page_words] = Page::Used;
    }

    /// Like `insert_word`, while other threads insert too.
    /// Relaxed: the set is read only after the end of the writing task, which the task graph orders.
    void insert_word_shared(std::uint32_t index, std::uint64_t bits) {
        const std::atomic_ref word(words_[index]);
        if (~bits == 0) {
            word.store(bits, std::memory_order_relaxed); // No other insertion can be lost under a full word.
        } else if ((word.load(std::memory_order_relaxed) & bits) != bits) {
            word.fetch_or(bits, std::memory_order_relaxed);
        }
        const std::atomic_ref page(pages_[index / page_words]);
        if (page.load(std::memory_order_relaxed) == Page::Empty) page.store(Page::Used, std::memory_order_relaxed);
    }

    /// Inserts `count` consecutive rows, while other threads insert too.
    void insert_range_shared(Row first, std::uint32_t count);

    /// The first word in [from, end) that is not zero, or else `end`.
    std::uint32_t next_word(std::uint32_t from, std::uint32_t end) const {
        while (from < end) {
            if (pages_[from / page_words] == Page::Empty) {
                from = (from / page_words + 1) * page_words;
            } else if (words_[from] != 0) {
                return from;
            } else {
                ++from;
            }
        }
        return end;
    }

    /// Calls `visit(index, bits)` for each word that is not zero, in order.
    template <class Visit>
    void each_word(Visit visit) const {
        const std::uint32_t end = word_count();
        for (std::uint32_t index = next_word(0, end); index < end; index = next_word(index + 1, end)) {
            visit(index, words_[index]);
        }
    }

    void clear();

private:
    // Not a plain byte, whose stores the compiler must assume to alias everything.
    enum class Page : std::uint8_t { Empty, Used };
    static constexpr std::uint32_t page_words = 16;

    AlignedVector<std::uint64_t> words_;
    std::vector<Page> pages_;
};

/// Calls `visit(row)` for each bit of a word, lowest first.
template <class Visit>
void each_row(std::uint32_t word_index, std::uint64_t bits, Visit visit) {
    for (; bits != 0; bits &= bits - 1) visit(word_index * 64 + static_cast<Row>(std::countr_zero(bits)));
}

/// A word whose lowest `count` bits are set, for any count.
constexpr std::uint64_t low_bits(std::uint32_t count) {
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

} // namespace orrery::detail
