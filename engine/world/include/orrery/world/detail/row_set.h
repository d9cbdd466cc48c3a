#pragma once

#include <orrery/core/detail/cache_line.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

namespace orrery::detail {

/// A position in a pool.
using Row = std::uint32_t;
inline constexpr Row no_row = ~Row{0};

/// Calls `visit(row)` for each bit of a word, lowest first.
template <class Visit>
void each_row(std::uint32_t word_index, std::uint64_t bits, Visit visit) {
    for (; bits != 0; bits &= bits - 1) visit(word_index * 64 + static_cast<Row>(std::countr_zero(bits)));
}

/// A word whose lowest `count` bits are set, for any count.
constexpr std::uint64_t low_bits(std::uint32_t count) {
    return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// A set of rows: one bit each, in words of 64, under a summary with a bit for each word that may be in use.
class RowSet {
public:
    /// Makes room for rows below `rows`.
    void grow(std::size_t rows);

    bool contains(Row row) const { return (words_[row / 64] >> row % 64 & 1) != 0; }
    void insert(Row row) { insert_word(row / 64, std::uint64_t{1} << row % 64); }
    void erase(Row row) { words_[row / 64] &= ~(std::uint64_t{1} << row % 64); }
    void assign(Row row, bool present) { present ? insert(row) : erase(row); }

    std::uint64_t word(std::uint32_t index) const { return words_[index]; }

    void insert_word(std::uint32_t index, std::uint64_t bits) {
        words_[index] |= bits;
        summary_[index / 64] |= std::uint64_t{1} << index % 64;
    }

    /// Like `insert_word`, while other threads insert too.
    void insert_word_shared(std::uint32_t index, std::uint64_t bits) {
        set_shared(words_[index], bits);
        set_shared(summary_[index / 64], std::uint64_t{1} << index % 64);
    }

    /// Inserts `count` consecutive rows, while other threads insert too.
    void insert_range_shared(Row first, std::uint32_t count);

    /// The first word in [from, end) that is not zero, or else `end`.
    std::uint32_t next_word(std::uint32_t from, std::uint32_t end) const {
        while (from < end) {
            const std::uint64_t used = summary_[from / 64] >> from % 64;
            from = used == 0 ? (from / 64 + 1) * 64 : from + std::countr_zero(used);
            if (used == 0 || from >= end) continue;
            if (words_[from] != 0) return from;
            ++from;
        }
        return end;
    }

    /// Calls `visit(index, bits)` for each word in [first, end) that is not zero, in order. `first` is a multiple
    /// of 64.
    template <class Visit>
    void each_word(std::uint32_t first, std::uint32_t end, Visit visit) const {
        for (; first < end; first += 64) {
            each_row(first / 64, summary_[first / 64] & low_bits(end - first), [&](std::uint32_t index) {
                if (words_[index] != 0) visit(index, words_[index]);
            });
        }
    }

    template <class Visit>
    void each_word(Visit visit) const {
        each_word(0, static_cast<std::uint32_t>(words_.size()), visit);
    }

    void clear();
    /// Takes the rows of `other`, at a cost that follows their number. It never shrinks.
    void copy_from(const RowSet& other);

private:
    /// Relaxed: the set is read only after the end of the writing task, which the task graph orders.
    static void set_shared(std::uint64_t& target, std::uint64_t bits) {
        const std::atomic_ref word(target);
        if (~bits == 0) {
            word.store(bits, std::memory_order_relaxed); // No other insertion can be lost under a full word.
        } else if ((word.load(std::memory_order_relaxed) & bits) != bits) {
            word.fetch_or(bits, std::memory_order_relaxed);
        }
    }

    AlignedVector<std::uint64_t> words_;
    AlignedVector<std::uint64_t> summary_;
};

} // namespace orrery::detail
