#include <orrery/world/detail/row_set.h>

namespace orrery::detail {

void RowSet::grow(std::size_t rows) {
    const std::size_t pages = (rows + std::size_t{64} * page_words - 1) / (std::size_t{64} * page_words);
    if (pages <= pages_.size()) return;
    words_.resize(pages * page_words);
    pages_.resize(pages);
}

void RowSet::insert_range_shared(Row first, std::uint32_t count) {
    for (const Row end = first + count; first < end; first = (first / 64 + 1) * 64) {
        insert_word_shared(first / 64, low_bits(end - first) << first % 64);
    }
}

void RowSet::clear() {
    for (auto page = pages_.begin(); (page = std::find(page, pages_.end(), Page::Used)) != pages_.end(); ++page) {
        std::fill_n(words_.begin() + (page - pages_.begin()) * page_words, page_words, 0);
        *page = Page::Empty;
    }
}

} // namespace orrery::detail
