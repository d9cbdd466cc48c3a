#include "slot_sorter.h"

namespace orrery::detail {
namespace {

/// Sorting one slot costs about as much as clearing and reading this many words.
constexpr std::size_t words_per_sorted = 16;

/// How many entities are written at a time, whether or not there are so many: a branch for each would mispredict.
constexpr std::size_t burst = 8;

void set_bit(Entity* words, std::uint32_t slot) {
    words[slot / 64] = Entity(words[slot / 64].bits() | std::uint64_t{1} << slot % 64);
}

} // namespace

void SlotSorter::flush() {
    const std::span slots(buffer_.data(), std::exchange(buffered_, 0));
    flushed_ += slots.size();
    if (flushed_ <= words() / words_per_sorted) {
        for (const Slot slot : slots) found_.push_back(trie_.entity(slot));
        return;
    }
    if (!first_word_) {
        first_word_ = found_.size();
        found_.resize(*first_word_ + words(), Entity(0));
        for (std::size_t index = 0; index < *first_word_; ++index)
            set_bit(found_.data() + *first_word_, found_[index].index());
    }
    Entity* const bits = found_.data() + *first_word_;
    for (const Slot slot : slots) set_bit(bits, slot);
}

void SlotSorter::finish() {
    flush();
    if (!first_word_) return std::ranges::sort(found_, {}, &Entity::index), void();

    // The bits move up, out of the way of the entities.
    const std::size_t count = words();
    found_.resize(flushed_ + burst + count);
    Entity* next = found_.data();
    const Entity* const moved =
        std::copy_backward(next + *first_word_, next + *first_word_ + count, next + found_.size());
    const std::uint32_t* const generations = trie_.generations().data();
    for (std::size_t word = 0; word < count; ++word) {
        std::uint64_t bits = moved[word].bits();
        Entity* const end = next + std::popcount(bits);
        while (bits != 0) {
            // Past the last bit this reads the next word's first generation, which is why there is one to spare.
            for (std::size_t step = 0; step < burst; ++step, bits &= bits - 1) {
                const std::size_t slot = word * 64 + std::countr_zero(bits);
                *next++ = Entity(static_cast<Slot>(slot), generations[slot]);
            }
        }
        next = end;
    }
    found_.resize(flushed_);
}

} // namespace orrery::detail
