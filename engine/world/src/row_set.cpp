#include <orrery/world/detail/row_set.h>

namespace orrery::detail {

void RowSet::grow(std::size_t rows) {
    const std::size_t words = (rows + 511) / 512 * 8; // Whole cache lines.
    if (words <= words_.size()) return;
    summary_.resize((words + 63) / 64);
    words_.resize(words);
}

void RowSet::insert_range_shared(Row first, std::uint32_t count) {
    const auto set_range = [](AlignedVector<std::uint64_t>& words, std::uint32_t begin, std::uint32_t end) {
        for (; begin < end; begin = (begin / 64 + 1) * 64)
            set_shared(words[begin / 64], low_bits(end - begin) << begin % 64);
    };
    if (count == 0) return;
    set_range(words_, first, first + count);
    set_range(summary_, first / 64, (first + count + 63) / 64);
}

void RowSet::clear() {
    for (std::uint32_t group = 0; group < summary_.size(); ++group) {
        each_row(group, summary_[group], [&](std::uint32_t index) { words_[index] = 0; });
        summary_[group] = 0;
    }
}

void RowSet::copy_from(const RowSet& other) {
    clear();
    grow(other.words_.size() * 64);
    other.each_word([&](std::uint32_t index, std::uint64_t bits) { insert_word(index, bits); });
}

} // namespace orrery::detail
