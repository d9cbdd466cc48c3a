#pragma once

#include "box_trie.h"

namespace orrery::detail {

/// Turns distinct slots, in any order, into entities in order of index. Few are sorted, and many go through a bit for
/// each slot of the trie. The bits live in the result itself, so that a query needs no memory of its own.
class SlotSorter {
public:
    using Slot = BoxTrie::Slot;

    /// `found` is empty.
    SlotSorter(const BoxTrie& trie, std::vector<Entity>& found) : trie_(trie), found_(found) {}

    /// Where to write up to a leaf's capacity of slots, of which `keep` then says how many count.
    Slot* room() {
        if (buffered_ > buffer_.size() - BoxTrie::leaf_capacity) flush();
        return buffer_.data() + buffered_;
    }
    void keep(std::size_t count) { buffered_ += count; }

    void finish();

private:
    std::size_t words() const { return trie_.generations().size() / 64; }
    void flush();

    const BoxTrie& trie_;
    std::vector<Entity>& found_;
    std::size_t flushed_ = 0;
    std::optional<std::size_t> first_word_; // Where in `found_` the bits are, once there are any.
    std::size_t buffered_ = 0;
    std::array<Slot, 1024> buffer_;
};

} // namespace orrery::detail
